#!/bin/sh
# Copies /source to /target or, as a TRIAL, finds out whether that will work. A trial may lack /source.

if [ -z "${TRIAL:-}" ]; then
  ensure_source_is_readable
  ensure_fit /source /target
  copy /source /target --delete
  exit
fi

rsync --version >/dev/null || fail "The image has no rsync."
ensure_target_is_empty
ensure_target_keeps_owners
if [ -d /source ]; then
  ensure_source_is_readable
  ensure_fit /source /target
fi
