#!/bin/bash
# Starts PostgreSQL where the image's own entrypoint is not at hand, and first initialises an empty directory.
set -euo pipefail
export PGDATA=${PGDATA:-${POSTGRESQL_DATA_DIR:-/bitnami/postgresql/data}}
user=${POSTGRES_USER:-postgres}
settings=$PGDATA
# Bitnami's image keeps two files outside the volume.
[[ -z ${BITNAMI_APP_NAME:-} ]] || settings=/opt/bitnami/postgresql/conf

mkdir -p "$PGDATA"
if [[ $EUID == 0 ]]; then
  chown -R postgres "$PGDATA"
  exec gosu postgres bash -c "$BASH_EXECUTION_STRING"
fi
chmod 00700 "$PGDATA"

if ! id -un &>/dev/null; then
  echo "postgres:x:$EUID:$(id -g)::/:/bin/false" >/tmp/passwd
  export LD_PRELOAD=libnss_wrapper.so NSS_WRAPPER_PASSWD=/tmp/passwd NSS_WRAPPER_GROUP=/etc/group
fi

if [[ ! -s $PGDATA/PG_VERSION ]]; then
  read -ra flags <<<"${POSTGRES_INITDB_ARGS:-}"
  initdb --username "$user" --pwfile <(echo "${POSTGRES_PASSWORD:?}") --auth trust --no-sync "${flags[@]}"
  echo "host all all all $(postgres -C password_encryption)" >>"$PGDATA/pg_hba.conf"
  database=${POSTGRES_DB:-$user}
  [[ $database == postgres ]] || postgres --single template1 <<<"create database \"$database\""
  [[ $settings == "$PGDATA" ]] || rm "$PGDATA"/{postgresql,pg_hba}.conf
fi

if [[ $settings != "$PGDATA" ]]; then
  echo "hba_file = '$settings/pg_hba.conf'" >"$settings/postgresql.conf"
  printf '%s\n' 'local all all trust' 'host all all all md5' >"$settings/pg_hba.conf"
fi
exec postgres -c "config_file=$settings/postgresql.conf"
