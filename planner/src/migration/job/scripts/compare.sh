#!/bin/bash
# Finds what a dump would leave out, and compares the restored server with the old one.

# ask old|new [FLAG...]: runs the SQL on standard input.
ask() {
  psql --host "/exchange/$1" --no-psqlrc --quiet --no-align --tuples-only --set ON_ERROR_STOP=1 --set VERBOSITY=terse "${@:2}"
}

# A line for the user, at the end.
remark() {
  echo "$*" >>/exchange/new/remarks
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
  for database in "${databases[@]:?}"; do
    PGDATABASE=$database refuse_any "select extname from pg_extension where extname not in ($available)" \
      "Database $database has the extension NAMES, which the new image lacks. Use an image with it, or drop it."
    PGDATABASE=$database refuse_any "select extname from pg_extension where extname in ('timescaledb', 'citus')" \
      "Database $database has the extension NAMES, which a plain restore damages. Follow its own way of upgrading."
    PGDATABASE=$database refuse_any "select relname from pg_class c where oid >= 16384 and row_to_json(c) ->> 'relhasoids' = 'true'" \
      "In database $database, table NAMES is WITH OIDS, which a restore drops. Make that a column of its own."
    PGDATABASE=$database refuse_any "
      select name from (
        select tableoid, oid, relnamespace, relname from pg_class where relkind not in ('i', 'c')
        union all select tableoid, oid, pronamespace, proname from pg_proc
      ) as own(class, id, namespace, name)
      where id >= 16384 and namespace = 11 and not exists (select from pg_depend where (classid, objid) = (class, id) and deptype in ('e', 'i'))" \
      "Database $database has NAMES in the schema pg_catalog, which no dump includes. Move that to another schema."
  done
}

# inventory old|new: a line for each role, database and table. An extension fills its own tables, so of those only the
# names count.
inventory() {
  local database
  ask "$1" <<'END'
select format('role %s, %s', rolname, md5(concat(rolpassword, rolsuper, rolcanlogin))) from pg_authid where rolname !~ '^pg_';
select format('database %s, %s %s %s %s', datname, pg_encoding_to_char(encoding), datcollate, datctype,
  coalesce(row_to_json(d) ->> 'datlocprovider', 'c')) from pg_database d;
select format('the settings of roles and databases, %s', sum(cardinality(setconfig))) from pg_db_role_setting;
END
  for database in "${databases[@]}"; do
    PGDATABASE=$database ask "$1" --set side="$1" <<'END'
select format('large objects of %s, %s', current_database(), count(*)) from pg_largeobject_metadata;
select case
    when extension is null then format('select %L || count(*) from only %s', format('%s %s, ', kind, name), c.oid::regclass)
    else format('select %L where %L = ''new'' or exists (select from only %s)', 'attached table ' || name, :'side', c.oid::regclass)
  end
from pg_class c join pg_namespace n on n.oid = relnamespace,
  format('%s.%s.%s', current_database(), nspname, relname) as name,
  lateral (select case relkind when 'm' then 'view' else 'table' end, (select min(refobjid::int8) from pg_depend
    where classid = 'pg_class'::regclass and objid = c.oid and deptype = 'e')) as facts(kind, extension)
where relkind in ('r', 'm') and relispopulated and nspname !~ '^pg_' and nspname <> 'information_schema'
\gexec
END
  done
}

# differing [GREP FLAG...]: the first few things that have a line on one side only.
differing() {
  sort /exchange/{old,new}.txt | uniq -u | sed 's/, [^,]*$//' | uniq | { grep "$@" || :; } | sed -n 1,5p
}

compare() {
  local counter found
  inventory old >/exchange/old.txt &
  counter=$!
  inventory new >/exchange/new.txt
  wait $counter
  found=$(differing -avE '^(view|attached table) ')
  [[ -z $found ]] || fail "The restored server differs from the old one in: $found"
  found=$(sed -n '/^attached table /p' /exchange/old.txt | { grep -avxFf /exchange/new.txt || :; } | sed -n 1,5p)
  [[ -z $found ]] || fail "No dump includes the rows of the $found. Detach it: ALTER EXTENSION ... DROP TABLE."
  remark "Compared the count of rows in each table. Tables: $(grep -ac '^table ' /exchange/new.txt || :). Databases: ${#databases[@]}."
  found=$(differing -a '^view ')
  [[ -z $found ]] || remark "A restore refreshes materialized views, and that has changed the count of rows in: $found"
}
