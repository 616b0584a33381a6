#!/bin/bash
# Restores the old server's roles and databases into a new data directory.
#
# The new image's pg_dump reads the old server, as it knows what the new one accepts. No dump is stored, and no
# statement is logged, as some hold the hashes of passwords.
: "${NEW_DIRECTORY=}"
data=/target$NEW_DIRECTORY
# initdb wants an empty directory, and the user's own files may be in this one.
work=$data/.restored kept=$data/.settings

[[ -z ${EXPECTED_PGDATA:-} || ${PGDATA:-$EXPECTED_PGDATA} == "$EXPECTED_PGDATA"?(/) ]] ||
  fail "The new image, or its envFrom, sets a PGDATA other than $EXPECTED_PGDATA. Set PGDATA in the container's env too."
command -v initdb pg_dumpall >/dev/null || fail "The new image has no initdb on its PATH."
mkdir -p "$data"
become_owner_of "$data"
[[ -z ${TRIAL:-} ]] || exit 0

exec 3</exchange/ready 4>/exchange/done
read -r superuser <&3 || fail "The old server did not start."
# A role's or a database's own settings must not hold the restore up, nor its event triggers add to it.
export PGUSER=${superuser:1} PGDATABASE=template1
export PGOPTIONS='-c statement_timeout=0 -c default_transaction_read_only=off -c role=none -c session_replication_role=replica'

# Makes $work like the old directory, and starts a server on it.
initialise() {
  local encoding collation characters provider locale checksums segment last_wal database flags scheduled=postgres
  IFS='|' read -r encoding collation characters provider locale checksums segment last_wal < <(ask old <<'END'
select pg_encoding_to_char(encoding), datcollate, datctype, facts ->> 'datlocprovider',
  coalesce(facts ->> 'datlocale', facts ->> 'daticulocale'), current_setting('data_checksums'),
  rtrim(replace(current_setting('wal_segment_size'), '1GB', '1024'), 'MB'),
  (select max(substr(name, 9, 8)) from pg_ls_dir(case when to_regproc('pg_walfile_name') is null then 'pg_xlog' else 'pg_wal' end) as name
    where name ~ '^[0-9A-F]{24}$')
from pg_database d, row_to_json(d) as facts where datname = 'template0'
END
  )
  flags=(--username "$PGUSER" --auth trust --no-sync --encoding "$encoding" --lc-collate "$collation" --lc-ctype "$characters")
  [[ $checksums == off ]] || flags+=(--data-checksums)
  [[ $segment == 16 ]] || flags+=(--wal-segsize "$segment")
  [[ $provider != i ]] || flags+=(--locale-provider icu --icu-locale "$locale")
  [[ $provider != b ]] || flags+=(--locale-provider builtin --builtin-locale "$locale")
  # An earlier try may have left them.
  rm -rf "$work" "$kept"
  initdb "${flags[@]}" "$work" >/dev/null
  # The WAL goes on after the old one, so that none of its files takes the name of one in an archive.
  pg_resetwal -l "$(printf '00000001%08X00000000' $((16#$last_wal + 1)))" "$work" >/dev/null

  for database in "${databases[@]}"; do
    [[ -z $(PGDATABASE=$database ask old <<<"select 1 from pg_extension where extname = 'pg_cron'") ]] || scheduled=$database
  done
  start "$work" /exchange/new wal_level=minimal max_wal_senders=0 full_page_writes=off max_parallel_workers=0 \
    "min_wal_size=$((2 * segment))MB" "max_wal_size=$((2 * segment))MB" "cron.database_name='${scheduled//\'/\'\'}'"
}

# The size so far, and then what changes while an index is built or a constraint is checked.
restored() {
  echo "$(($(du -sk "$work/base" 2>/dev/null | cut -f 1) * 1024)) $(($(read_by postgres) >> 20))"
}

# replay WHAT: runs the dump on standard input. Of a statement that fails it shows the words before the first value.
replay() {
  local said
  ask new --output /dev/null --echo-errors 2>/exchange/new/errors && return
  ! grep -qs 'No space left on device' /exchange/new/{errors,log} ||
    fail "The new volume is full: a restore needs room for its WAL too. Go back with --abort, and ask for a larger size."
  said=$(sed -n "/STATEMENT:/{s/['(].*//;p;q;};/ERROR:\|FATAL:\|error:/p" /exchange/new/errors | cut -c 1-300)
  fail "The new version cannot restore $1: $said"
}

restore() {
  local database through dump=(--host /exchange/old --quote-all-identifiers)
  pg_dumpall "${dump[@]}" --globals-only --database template1 | grep -avxF "CREATE ROLE \"${PGUSER//\"/\"\"}\";" | replay "the roles"
  for database in "${databases[@]}"; do
    # initdb's own two are made anew like the others, with their encodings and settings.
    [[ $database == template1 ]] && through=postgres || through=template1
    PGDATABASE=$database pg_dump "${dump[@]}" --create --clean --if-exists | PGDATABASE=$through replay "database $database"
  done
  # No dump has the absence of a database, or what ALTER ROLE ALL has set.
  ask old <<'END' | replay "the settings of all roles"
select 'drop database postgres;' where not exists (select from pg_database where datname = 'postgres');
select format('insert into pg_db_role_setting values (0, 0, %L);', setconfig) from pg_db_role_setting where setdatabase = 0 and setrole = 0;
END
}

# move_in FOLDER: its entries take the place of their namesakes in the data directory.
move_in() {
  local entry
  for entry in "$1"/{*,.[!.]*}; do
    [[ -e $entry || -L $entry ]] || continue
    rm -rf "${data:?}/${entry##*/}"
    mv "$entry" "$data/"
  done
  rmdir "$1"
}

ask old <<<'select datname from pg_database where datallowconn order by oid' >/exchange/databases
mapfile -t databases </exchange/databases
method=$(ask old <<<"select case when exists (select from pg_authid where rolpassword like 'md5%') then 'md5' else 'scram-sha-256' end")
initialise
ensure_restorable
check_settings

report restoring "$(ask old <<<'select sum(pg_database_size(oid)) from pg_database')" restored 3>&- 4>&-
restore
report comparing 0 read_by postgres 3>&- 4>&-
compare
report analysing 0 read_by postgres 3>&- 4>&-
vacuumdb --host /exchange/new --maintenance-db template1 --all --analyze-only --quiet
[[ $superuser == t* ]] || ask new <<<'alter role session_user nologin'
pg_ctl stop --silent -w -t 86400 -D "$work"

write_default_settings "$method"
remark_on_settings
move_in "$work"
move_in "$kept"
sync -f "$data"
cat /exchange/new/remarks >/dev/termination-log
