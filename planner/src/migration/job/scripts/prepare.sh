#!/bin/sh
# Readies the volumes for PostgreSQL's upgrade. A server writes even while it is only read, so the old one gets a copy
# of its own files in /scratch. Every other file of /source goes to its place in /target, and the settings also go to
# /scratch for the new server. The directories are paths in a volume.
: "${OLD_DIRECTORY=}" "${NEW_DIRECTORY=}" "${OLD_VERSION:?}"
old=/source$OLD_DIRECTORY new=/target$NEW_DIRECTORY

# What the server keeps in its directory, and what it leaves there only for a while.
lasting='PG_VERSION base global pg_clog pg_commit_ts pg_dynshmem pg_logical pg_multixact pg_notify pg_replslot pg_serial
  pg_snapshots pg_stat pg_stat_tmp pg_subtrans pg_tblspc pg_twophase pg_vectors pg_wal pg_xact pg_xlog backup_label
  tablespace_map'
passing='backup_label.old backup_manifest current_logfiles postmaster.opts postmaster.pid recovery.signal
  tablespace_map.old'

has_entries() {
  [ -n "$(ls -A "$1" 2>/dev/null)" ]
}

ensure_upgradable() {
  ensure_source_is_readable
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
  ensure_fit /source /target
}

# Without root, only the new user can make a directory that is its own, and so it has to copy all that is in it.
is_left_to_new_user() {
  [ "$(id -u)" != 0 ] && [ "${NEW_USER:-$(id -u)}" != "$(id -u)" ] &&
    case $NEW_DIRECTORY/ in "$OLD_DIRECTORY"/*) ;; *) false ;; esac
}

copy_other_files() {
  whole=${length:?}
  measure "$old"
  length=$((whole - length))
  for name in $lasting $passing; do set -- "$@" --exclude="$OLD_DIRECTORY/$name"; done
  if ! is_left_to_new_user; then
    copy /source /target "$@"
  elif [ -n "$OLD_DIRECTORY" ]; then
    copy /source /target --exclude="$OLD_DIRECTORY"
  fi
}

copy_servers_files() {
  mkdir /scratch/data
  ensure_fit "$old" /scratch/data
  for name in $lasting; do set -- "$@" --include="/$name"; done
  copy "$old" /scratch/data "$@" --exclude='/*'
}

# Those are the files of settings, and whatever one of them names by a relative path.
copy_settings() {
  mkdir /scratch/settings
  named=$(cat "$old"/*.conf "$old"/conf.d/*.conf 2>/dev/null | grep -v '^[[:space:]]*log_directory' |
    sed -n "s|^[^#']*'\(\./\)\{0,1\}\([^/']*\).*|\2|p")
  for entry in "$old"/* "$old"/.[!.]*; do
    name=${entry##*/}
    for own in $lasting $passing lost+found; do [ "$name" != "$own" ] || continue 2; done
    case $name in
      *.conf | conf.d | *.crt | *.key) ;;
      *) is_left_to_new_user || echo "$named" | grep -qxF -e "$name" || continue ;;
    esac
    if [ -e "$entry" ] || [ -L "$entry" ]; then cp -RPp "$entry" /scratch/settings/; fi
  done
  find /scratch/settings ! -type l -exec chmod a+rX {} +
}

# The new server has to own its directory, and to get through the folders above it.
give_to_new_user() {
  former=$(stat -c %u "$old" 2>/dev/null || echo 0)
  owner=${NEW_USER:-$former}
  for folder in "$new" ${NEW_SETTINGS:+"/target$NEW_SETTINGS"}; do
    mkdir -p "$folder"
    chown "$owner" "$folder"
    each_in "$folder" -user "$former" -exec chown -h "$owner" {} +
    while folder=${folder%/*} && [ -n "$folder" ]; do
      [ "$former" = 0 ] || [ "$(stat -c %u "$folder")" != "$former" ] || chown "$owner" "$folder"
    done
  done
}

if [ -n "${TRIAL:-}" ]; then
  rsync --version >/dev/null || fail "The image has no rsync."
  ensure_target_is_empty
  ensure_target_keeps_owners
  [ ! -d /source ] || ensure_upgradable
else
  ensure_upgradable
  copy_other_files
  copy_servers_files
  copy_settings
  mkfifo -m 666 /exchange/ready /exchange/done

  # An old image that is rolled back then stops, where it would make a new database and take writes.
  case $OLD_DIRECTORY/ in "$NEW_DIRECTORY"/*) ;; *)
    mkdir -p "/target$OLD_DIRECTORY"
    echo "PostgreSQL's data has moved to $NEW_DIRECTORY of this volume." >"/target$OLD_DIRECTORY/MOVED"
    ;;
  esac
fi
[ "$(id -u)" != 0 ] || give_to_new_user
