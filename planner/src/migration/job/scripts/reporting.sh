#!/bin/sh
# How each of a Job's scripts tells `statewarden migrate` of its progress and of its end.
set -eu

fail() {
  echo "$*" >/dev/termination-log
  echo "$*" >&2
  exit 1
}

# How many bytes this container's processes of one name have read.
read_by() {
  for process in /proc/[0-9]*; do
    if read -r name <"$process/comm" && [ "$name" = "$1" ]; then cat "$process/io" || :; fi
  done 2>/dev/null | awk '$1 == "rchar:" { sum += $2 } END { printf "%.0f\n", sum }'
}

# report STAGE TOTAL COMMAND...: logs a line each second, with the bytes done as COMMAND prints them.
report() {
  [ -z "${reporter:-}" ] || kill "$reporter"
  (
    stage=$1 total=$2
    shift 2
    while :; do
      echo "progress $stage $total $("$@")"
      sleep 1
    done
  ) &
  reporter=$!
}
