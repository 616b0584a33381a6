#!/bin/sh
# Readies the volumes for PostgreSQL's upgrade. A server writes even while it is only read, so the old one gets a copy
# of its directory in /scratch. Every other file of /source goes to /target. The two directories are paths in a volume.
: "${OLD_DIRECTORY=}" "${NEW_DIRECTORY=}" "${OLD_VERSION:?}"
old=/source$OLD_DIRECTORY new=/target$NEW_DIRECTORY

has_entries() {
  [ -n "$(ls -A "$1" 2>/dev/null)" ]
}

ensure_upgradable() {
  [ -s "$old/PG_VERSION" ] || fail "The PVC has no PostgreSQL data in ${OLD_DIRECTORY:-/}. If a Secret or a" \
    "configuration file moves the data directory, set PGDATA in the container's env too."
  version=$(cat "$old/PG_VERSION")
  [ "$version" = "$OLD_VERSION" ] || fail "The data is of PostgreSQL $version, and not of $OLD_VERSION. Deploy the image" \
    "that wrote it first. If that is the new one, annotate the workload with statewarden/data-version: \"$version\"."
  [ ! -e "$old/standby.signal" ] && [ ! -e "$old/recovery.conf" ] || fail "This is a standby, and replication is not upgraded."
  ! has_entries "$old/pg_replslot" || fail "The server has replication slots, and a restore would cut their readers off." \
    "Drop them first, with pg_drop_replication_slot."
  ! has_entries "$old/pg_tblspc" && [ ! -L "$old/pg_wal" ] && [ ! -L "$old/pg_xlog" ] ||
    fail "The server keeps tablespaces or its WAL outside its data directory. Upgrade it by hand."
  if [ "$NEW_DIRECTORY" != "$OLD_DIRECTORY" ] && [ -d "/source$NEW_DIRECTORY" ]; then
    found=$(each_in "/source$NEW_DIRECTORY" -path "$old" -prune -o ! -type d -print | head -n 1)
    [ -z "$found" ] || fail "The new data directory is in use already: the PVC has ${found#/source}. Move that away."
  fi
  ensure_source_is_own
  ensure_fit /source /target
}

if [ -n "${TRIAL:-}" ]; then
  rsync --version >/dev/null || fail "The image has no rsync."
  ensure_target_is_empty
  ensure_target_keeps_owners
  [ ! -d /source ] || ensure_upgradable
else
  ensure_upgradable
  if [ -n "$OLD_DIRECTORY" ]; then
    whole=${length:?}
    measure "$old"
    length=$((whole - length))
    copy /source /target --exclude="$OLD_DIRECTORY"
  fi
  mkdir /scratch/data
  mkdir -m 777 /scratch/settings
  ensure_fit "$old" /scratch/data
  copy "$old" /scratch/data
  mkfifo -m 666 /exchange/ready /exchange/done

  # An old image that is rolled back then stops, where it would make a new database and take writes.
  case $OLD_DIRECTORY/ in "$NEW_DIRECTORY"/*) ;; *)
    mkdir -p "/target$OLD_DIRECTORY"
    echo "PostgreSQL's data has moved to $NEW_DIRECTORY of this volume." >"/target$OLD_DIRECTORY/MOVED"
    ;;
  esac
fi

if [ "$(id -u)" = 0 ]; then
  mkdir -p "$new"
  chown "${NEW_USER:-$(stat -c %u "$old" 2>/dev/null || echo 0)}" "$new"
fi
