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

# All but the server's own files: its settings, certificates and logs.
shopt -s dotglob
for entry in "$data"/*; do
  case ${entry##*/} in
    PG_VERSION | base | global | pg_clog | pg_commit_ts | pg_dynshmem | pg_logical | pg_multixact | pg_notify) ;;
    pg_replslot | pg_serial | pg_snapshots | pg_stat | pg_stat_tmp | pg_subtrans | pg_tblspc | pg_twophase) ;;
    pg_vectors | pg_wal | pg_xact | pg_xlog | backup_label* | tablespace_map*) ;;
    postmaster.pid | postmaster.opts | current_logfiles | backup_manifest | recovery.signal) rm "$entry" ;;
    *) mv "$entry" /scratch/settings/ ;;
  esac
done
find /scratch/settings -mindepth 1 ! -type l -exec chmod a+rX {} +

report recovering 0 read_by postgres 3>&- 4>&-
touch $data/postgresql.conf
superuser=$(echo 'select rolname from pg_authid where oid = 10' |
  postgres --single -D $data -c fsync=off -c max_prepared_transactions=100 template1 |
  sed -n 's/.*1: rolname = "\(.*\)"[[:space:]]*(typeid.*/\1/p')
start $data /exchange/old max_worker_processes=0 max_prepared_transactions=100
kill "${reporter:?}"
echo "$superuser" >&3
read -r <&4 || :
