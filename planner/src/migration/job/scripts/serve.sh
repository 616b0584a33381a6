#!/bin/bash
# Runs the old server on the copy of its data, for as long as the new image reads from it.
data=/scratch/data

if [[ -n ${TRIAL:-} ]]; then
  command -v postgres pg_ctl >/dev/null || fail "The old image has no postgres on its PATH."
  exit
fi

become_owner_of $data
# Either pipe closes when the container at its other end stops, however it does.
exec 3>/exchange/ready 4</exchange/done

report recovering 0 read_by postgres 3>&- 4>&-
touch $data/postgresql.conf
# The first superuser, who may have been locked out since: t or f for whether it may log in, and then its name.
superuser=$(postgres --single -D $data -c fsync=off -c max_prepared_transactions=100 -c default_transaction_read_only=off \
  template1 <<'END' | sed -n 's/.*1: superuser = "\(.*\)"[[:space:]]*(typeid.*/\1/p'
select concat(rolcanlogin, rolname) as superuser from pg_authid where oid = 10
update pg_authid set rolcanlogin = true where oid = 10
END
)
start $data /exchange/old max_worker_processes=0 max_prepared_transactions=100
kill "${reporter:?}"
echo "$superuser" >&3
read -r <&4 || :
