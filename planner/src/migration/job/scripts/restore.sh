#!/bin/bash
# Restores the old server's roles and databases into a new data directory, and compares the two.
#
# The new image's pg_dump reads the old server, as it knows what the new one accepts. No dump is stored, and no
# statement is logged, as some hold the hashes of passwords.
: "${NEW_DIRECTORY=}"
data=/target$NEW_DIRECTORY

[[ -z ${EXPECTED_PGDATA:-} || ${PGDATA:-$EXPECTED_PGDATA} == "$EXPECTED_PGDATA"?(/) ]] ||
  fail "The new image, or its envFrom, sets a PGDATA other than $EXPECTED_PGDATA. Set PGDATA in the container's env too."
command -v initdb pg_dumpall >/dev/null || fail "The new image has no initdb on its PATH."
mkdir -p "$data"
become_owner_of "$data"
[[ -z ${TRIAL:-} ]] || exit 0

exec 3</exchange/ready 4>/exchange/done
read -r PGUSER <&3 || fail "The old server did not start."
# A role's or a database's own settings must not hold the restore up.
export PGUSER PGDATABASE=template1 PGOPTIONS='-c statement_timeout=0 -c default_transaction_read_only=off -c role=none'

# ask old|new [FLAG...]: runs the SQL on standard input.
ask() {
  psql --host "/exchange/$1" --no-psqlrc --quiet --no-align --tuples-only --set ON_ERROR_STOP=1 --set VERBOSITY=terse "${@:2}"
}

# refuse_any QUERY REASON
refuse_any() {
  local found
  found=$(ask old <<<"select string_agg(distinct name::text, ', ') from ($1) as found(name)")
  [[ -z $found ]] || fail "${2/NAMES/"$found"}"
}

ensure_restorable() {
  local database available
  refuse_any "select datname from pg_database where not datallowconn and datname <> 'template0'" \
    "Database NAMES allows no connections, and so cannot be dumped. Allow them, or drop it."
  refuse_any "select gid from pg_prepared_xacts" "The prepared transaction NAMES would be lost. Commit it, or roll it back."
  if [[ $(ask old <<<"select to_regclass('pg_subscription') is not null") == t ]]; then
    refuse_any "select subname from pg_subscription" "The server has the subscription NAMES, and replication is not upgraded."
  fi
  available=$(ask new <<<"select string_agg(quote_literal(name), ',') from pg_available_extensions")
  for database in "${databases[@]}"; do
    PGDATABASE=$database refuse_any "select extname from pg_extension where extname not in ($available)" \
      "Database $database has the extension NAMES, which the new image lacks. Use an image with it, or drop it."
    PGDATABASE=$database refuse_any "select extname from pg_extension where extname in ('timescaledb', 'citus')" \
      "Database $database has the extension NAMES, which a plain restore damages. Follow its own way of upgrading."
  done
}

# The size so far, and then what changes while an index is built or a constraint is checked.
restored() {
  echo "$(($(du -sk "$data/base" 2>/dev/null | cut -f 1) * 1024)) $(($(read_by postgres) >> 20))"
}

restore() {
  local database through dump=(--host /exchange/old --quote-all-identifiers)
  pg_dumpall "${dump[@]}" --globals-only --database template1 | grep -avxF "CREATE ROLE \"${PGUSER//\"/\"\"}\";" |
    ask new --output /dev/null
  for database in "${databases[@]}"; do
    # initdb's own two are made anew like the others, with their encodings and settings.
    [[ $database == template1 ]] && through=postgres || through=template1
    PGDATABASE=$database pg_dump "${dump[@]}" --create --clean --if-exists | PGDATABASE=$through ask new --output /dev/null
  done
}

# inventory old|new: a line for each role, database and table. An extension fills its own tables, and a restore
# refreshes materialized views.
inventory() {
  local database
  ask "$1" <<'END'
select format('role %s, %s', rolname, md5(concat(rolpassword, rolsuper, rolcanlogin))) from pg_authid where rolname !~ '^pg_';
select format('database %s, %s %s %s', datname, pg_encoding_to_char(encoding), datcollate, datctype) from pg_database;
END
  for database in "${databases[@]}"; do
    PGDATABASE=$database ask "$1" <<'END'
select format('large objects of %s, %s', current_database(), count(*)) from pg_largeobject_metadata;
select format('select %L || count(*) from only %I.%I', format('table %s.%s.%s, ', current_database(), nspname, relname), nspname, relname)
from pg_class c join pg_namespace n on n.oid = relnamespace
where relkind = 'r' and nspname !~ '^pg_' and nspname <> 'information_schema'
  and not exists (select from pg_depend where classid = 'pg_class'::regclass and objid = c.oid and deptype = 'e')
\gexec
END
  done
}

# Prints a file of settings, with those that the new server would stop at as comments. Notes their names down.
adapted() {
  local line name library
  while IFS= read -r line || [[ -n $line ]]; do
    name=''
    [[ ! $line =~ ^[[:space:]]*([[:alpha:]_][[:alnum:]_.]*) ]] || name=${BASH_REMATCH[1]}
    echo "$line" >/exchange/new/one.conf
    if [[ -z $name || $name == include* ]]; then
      echo "$line"
    elif [[ $name != data_directory ]] && postgres -D "$data" -c config_file=/exchange/new/one.conf -C "$name" &>/exchange/new/value ||
      [[ $name == *.* ]]; then
      [[ $name != shared_preload_libraries ]] || for library in $(tr -d '"' </exchange/new/value | tr , ' '); do
        has_library "${library##*/}" || fail "The settings preload $library, which the new image lacks."
      done
      echo "$line"
    else
      echo "#$line"
      echo "$name" >>/exchange/new/dropped
    fi
  done <"$1"
}

# Bitnami's image keeps two files elsewhere, which other images need.
keep_settings() {
  local file
  echo "listen_addresses = '*'" >>"$data/postgresql.conf"
  printf '%s\n' 'local all all trust' "host all all all $1" >"$data/pg_hba.conf"
  mkdir /exchange/new/settings
  for file in /scratch/settings/{postgresql.conf,postgresql.auto.conf,conf.d/*.conf}; do
    [[ ! -f $file ]] || adapted "$file" >"/exchange/new/settings/${file##*/}"
  done
  cp -RP /scratch/settings/. "$data/"
  for file in /scratch/settings/{postgresql.conf,postgresql.auto.conf,conf.d/*.conf}; do
    [[ ! -f $file ]] || cat "/exchange/new/settings/${file##*/}" >"$data/${file#/scratch/settings/}"
  done
  chmod -R go-rwx "$data"
}

ask old <<<'select datname from pg_database where datallowconn order by oid' >/exchange/databases
mapfile -t databases </exchange/databases
IFS='|' read -r encoding collation characters checksums method size < <(ask old <<'END'
select pg_encoding_to_char(encoding), datcollate, datctype, current_setting('data_checksums'),
  case when exists (select from pg_authid where rolpassword like 'md5%') then 'md5' else 'scram-sha-256' end,
  (select sum(pg_database_size(oid)) from pg_database)
from pg_database where datname = 'template0'
END
)
flags=(--username "$PGUSER" --auth trust --no-sync --encoding "$encoding" --lc-collate "$collation" --lc-ctype "$characters")
[[ $checksums == off ]] || flags+=(--data-checksums)

# What an earlier try has left.
find "$data" -mindepth 1 -maxdepth 1 -exec rm -rf {} +
initdb "${flags[@]}" "$data" >/dev/null
scheduled=postgres
for database in "${databases[@]}"; do
  [[ -z $(PGDATABASE=$database ask old <<<"select 1 from pg_extension where extname = 'pg_cron'") ]] || scheduled=$database
done
start "$data" /exchange/new full_page_writes=off max_wal_size=128MB max_parallel_workers=0 "cron.database_name='${scheduled//\'/\'\'}'"
ensure_restorable

report restoring "$size" restored 3>&- 4>&-
restore
report comparing 0 read_by postgres 3>&- 4>&-
inventory old >/exchange/old.txt &
counter=$!
inventory new >/exchange/new.txt
wait $counter
differences=$(sort /exchange/{old,new}.txt | uniq -u | sed 's/, [^,]*$//' | uniq | sed -n 1,5p)
[[ -z $differences ]] || fail "The restored server differs from the old one in: $differences"

report analysing 0 read_by postgres 3>&- 4>&-
vacuumdb --host /exchange/new --all --analyze-only --quiet
pg_ctl stop --silent -w -t 86400 -D "$data"
keep_settings "$method"
initdb --sync-only "$data" >/dev/null

{
  echo "Compared the rows of $(grep -c '^table ' /exchange/new.txt) tables in ${#databases[@]} databases."
  [[ ! -s /exchange/new/dropped ]] ||
    echo "The new version refuses these settings, which are now comments: $(sort -u /exchange/new/dropped | xargs)."
} >/dev/termination-log
