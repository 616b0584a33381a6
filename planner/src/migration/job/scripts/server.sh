#!/bin/bash
# What both of the PostgreSQL containers do, each in one of the workload's own images.
set -o pipefail
export TMPDIR=/exchange HOME=/exchange
# The workload's envFrom is meant for its clients too.
unset PGHOST PGHOSTADDR PGPORT PGUSER PGDATABASE PGSERVICE PGOPTIONS PGCLIENTENCODING

# become_owner_of DIRECTORY: as the images' entrypoints do.
become_owner_of() {
  if [[ $EUID == 0 ]]; then
    chown -R postgres "$1" || fail "The image starts as root, and cannot give the data to a user postgres. Set runAsUser."
    exec "$(command -v gosu su-exec | head -n 1)" postgres bash -c "$BASH_EXECUTION_STRING"
  fi
  chmod 700 "$1" || fail "User $EUID cannot own the data directory. Set fsGroup, and keep the data in a folder of the volume."
  if id -un &>/dev/null; then return; fi
  # initdb looks its user up.
  local library
  for library in "${NSS_WRAPPER_LIB:-}" {/usr,}/lib{/*,}/libnss_wrapper.so; do
    [[ -s $library ]] || continue
    NSS_WRAPPER_PASSWD=$(mktemp) NSS_WRAPPER_GROUP=$(mktemp)
    echo "postgres:x:$EUID:$(id -g)::/:/bin/false" >"$NSS_WRAPPER_PASSWD"
    export LD_PRELOAD=$library NSS_WRAPPER_PASSWD NSS_WRAPPER_GROUP
    return
  done
}

has_library() {
  [[ -e "$(pg_config --pkglibdir)/${1%.so}.so" ]]
}

# start DIRECTORY SOCKETS SETTING...: with no network, no archiving and nothing scheduled.
start() {
  local directory=$1 sockets=$2 library libraries=''
  shift 2
  # These extensions refuse to be loaded later.
  for library in pg_cron pg_search pg_squeeze pgaudit vchord vectors; do
    if has_library $library; then libraries+=${libraries:+,}$library; fi
  done
  mkdir "$sockets"
  echo 'local all all trust' >"$sockets/hba.conf"
  printf '%s\n' "listen_addresses=''" "unix_socket_directories='$sockets'" "hba_file='$sockets/hba.conf'" fsync=off \
    autovacuum=off huge_pages=off max_locks_per_transaction=1024 log_min_error_statement=panic log_error_verbosity=terse \
    "shared_preload_libraries='$libraries'" cron.launch_active_jobs=off "$@" >"$sockets/server.conf"
  pg_ctl start --silent -w -t 86400 -D "$directory" -l "$sockets/log" -o "-c config_file=$sockets/server.conf" 3>&- 4>&- ||
    fail "PostgreSQL did not start: $(tail -n 5 "$sockets/log")"
}
