#!/bin/sh
# Measures, copies and compares folders, with rsync and no more than BusyBox has.

user=$(id -u)
probe=/target/.statewarden-probe

# These belong to the file system. Only an NFS server makes a .snapshot by itself.
snapshots=lost+found
for volume in /source /target; do
  if [ "$(stat -f -c %T "$volume" 2>/dev/null)" = nfs ]; then snapshots=.snapshot; fi
done

# each_in FOLDER EXPRESSION...: runs find on what is in a folder.
each_in() {
  folder=$1
  shift
  find "$folder" -mindepth 1 \( -path "$folder/lost+found" -o -path "$folder/$snapshots" \) -prune -o "$@"
}

# Sets the count of $inodes in a folder, the bytes that are $stored, and the $length of its files with their holes.
measure() {
  # A workload that still runs may delete a file in between.
  sums=$(each_in "$1" -exec stat -c '%h %i %b %B %s %F' {} + 2>/dev/null | awk '
    $6 == "directory" || $1 == 1 || !seen[$2]++ { inodes++; stored += $3 * $4; if ($6 == "regular") size += $5 }
    END { printf "%.0f %.0f %.0f", inodes, stored, size }')
  read -r inodes stored length <<END
$sums
END
}

in_words() {
  awk -v size="$(($1 / 1024))" 'BEGIN { size /= 1024; if (size < 1024) printf "%.1fMi", size; else printf "%.1fGi", size / 1024 }'
}

# ensure_fit FROM TO: what an earlier try has left in TO counts as room. Leaves the bytes of that in $copied.
ensure_fit() {
  report measuring 0 read_by awk
  measure "$2"
  read -r free_blocks block_size free_inodes all_inodes <<END
$(stat -f -c '%a %S %d %c' "$2")
END
  # A network share may claim exabytes, which the shell cannot add to.
  [ "$free_blocks" -lt 1000000000000 ] || free_blocks=1000000000000
  copied=$length room=$((free_blocks * block_size + stored)) free_inodes=$((free_inodes + inodes))
  # Some drivers let a volume fill the node's whole disk.
  [ "$room" -le "${SMALLER_SIZE:-$room}" ] || room=$SMALLER_SIZE
  measure "$1"
  [ "$stored" -le "$room" ] ||
    fail "The data does not fit: it takes $(in_words "$stored"), and the new volume has room for $(in_words "$room")."
  [ "$all_inodes" -eq 0 ] || [ "$inodes" -le "$free_inodes" ] ||
    fail "The data does not fit: it has $inodes files and folders, and the new volume has inodes for $free_inodes."
}

# A claim may have been bound to a volume that somebody made by hand, and has used.
ensure_target_is_empty() {
  rm -rf "$probe"
  found=$(each_in /target ! -type d -print | head -n 1)
  [ -z "$found" ] || fail "The new volume is not empty: it has ${found#/target}. Nothing was written to it."
}

ensure_target_keeps_owners() {
  mkdir "$probe" || fail "The new volume cannot be written as user $user."
  touch "$probe/file"
  [ "$user" != 0 ] || { chown 1:1 "$probe/file" && [ "$(stat -c %u "$probe/file")" = 1 ]; } ||
    fail "The new volume cannot keep the files' owners, as with an NFS export that squashes root. Choose another class."
  rm -r "$probe"
}

# A workload that still runs may delete a file in between, which is no fault.
ensure_source_is_readable() {
  found=$(each_in /source -print 2>&1 >/dev/null | grep -v 'No such file' | head -n 1)
  [ -z "$found" ] || fail "User $user cannot read all of the old volume: ${found#find: }. $(way_to_root)"
  [ "$user" != 0 ] || return 0
  set --
  for group in $(id -G); do set -- "$@" ! -group "$group"; done
  # The kubelet makes a subPath's folder as root, and that one may change hands.
  found=$(each_in /source ! \( -type d -user 0 \) \( ! -user "$user" -o ! -perm -400 -o "$@" \) -print 2>/dev/null | head -n 1)
  [ -z "$found" ] || fail "User $user cannot read ${found#/source}, or keep its owner and group. $(way_to_root)"
}

way_to_root() {
  [ "$user" = 0 ] || echo "The namespace forbids a copy as root. Mend that file and --resume. Or --abort, allow the Pod" \
    "Security level baseline there, and migrate again."
}

# transfer FROM TO FLAG...
transfer() {
  from=$1 to=$2
  shift 2
  # An SELinux label is the node's to give, and --acls sees to system.*. A file that was cut off begins again, as
  # --append with --sparse erases its first part.
  set -- --archive --hard-links --acls -XX --sparse --inplace --numeric-ids \
    --exclude=/lost+found --exclude="/$snapshots" --filter='-x security.selinux' --filter='-x system.*' "$@"
  if [ "$user" = 0 ] || [ "$(stat -c %u "$to")" = "$user" ]; then
    rsync "$@" "$from/" "$to/"
  else
    # Only its owner may set the mode and the time of the folder itself. A pipe would hide that find has failed.
    ls -A "$from" >/dev/null &&
      find "$from" -mindepth 1 -maxdepth 1 -print0 | rsync "$@" --recursive --from0 --files-from=- --no-relative / "$to/"
  fi
}

# Two of rsync's processes read each byte.
moved_beyond() {
  echo $(($1 + $(read_by rsync) / 2))
}

is_identical() {
  report verifying "$length" moved_beyond 0
  differences=$(transfer "$@" --checksum --dry-run --itemize-changes) || fail "The copy could not be verified."
  [ -z "$differences" ]
}

# copy FROM TO FLAG...: after ensure_fit.
copy() {
  report copying "$length" moved_beyond "$copied"
  transfer "$@"
  sync -f "$2" &
  flusher=$!
  if ! is_identical "$@"; then
    # The node of an earlier try went down before it had written all that out.
    report repairing "$length" moved_beyond 0
    transfer "$@" --checksum
    sync -f "$2"
    is_identical "$@" || fail "The copy differs from the original: $(echo "$differences" | head -n 5)"
  fi
  wait "$flusher"
}
