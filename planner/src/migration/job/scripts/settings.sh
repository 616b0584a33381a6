#!/bin/bash
# Carries the old server's settings over to the new one, whose directory is $work until the end.

# The files that have been adapted, in the order in which a server reads them.
adapted=()
dropped=()

# adapt FILE...: makes a comment of each setting that the new server would stop at, also in the files that they include.
adapt() {
  local file line name library includes include="^[[:space:]]*include(_if_exists|_dir)?[[:space:]=]+'?([^/'#][^'#]*)"
  for file; do
    [[ -f $file && ! -L $file && -w $file && " ${adapted[*]} " != *" $file "* ]] || continue
    adapted+=("$file") includes=()
    while IFS= read -r line || [[ -n $line ]]; do
      [[ ! $line =~ $include ]] || includes+=("${file%/*}/${BASH_REMATCH[2]}"{,/*.conf})
      name=''
      [[ ! $line =~ ^[[:space:]]*([[:alpha:]_][[:alnum:]_.]*) ]] || name=${BASH_REMATCH[1]}
      if [[ -n $name && $name != include* && $name != *.* ]] && ! is_accepted "$name" "$line"; then
        dropped+=("$name") line="#$line"
      elif [[ $name == shared_preload_libraries ]]; then
        for library in $(tr -d '"' </exchange/new/value | tr , ' '); do
          has_library "${library##*/}" || fail "The settings preload $library, which the new image lacks."
        done
      fi
      echo "$line"
    done <"$file" >/exchange/new/adapted
    cat /exchange/new/adapted >"$file"
    adapt "${includes[@]}"
  done
}

# is_accepted NAME LINE: leaves the value in a file.
is_accepted() {
  echo "$2" >/exchange/new/one.conf
  [[ $1 != data_directory ]] && postgres -D "${work:?}" -c config_file=/exchange/new/one.conf -C "$1" &>/exchange/new/value
}

# The running server tells what it makes of a file that it has not loaded. It lacks the workload's other mounts.
ensure_rules_are_accepted() {
  local refused
  [[ -f $1 ]] || return 0
  cat "$1" >/exchange/new/hba.conf
  refused=$(ask new <<<"select string_agg(line_number::text, ', ') from pg_hba_file_rules
    where type is null and coalesce(error, '') !~ 'could not open|could not translate'")
  [[ -z $refused ]] || fail "The new version refuses pg_hba.conf, in line $refused. Go back with --abort, and edit that first."
}

# Before the restore, which may take hours. Leaves them in $kept.
check_settings() {
  local volumes=${NEW_SETTINGS:+/target$NEW_SETTINGS}
  cp -RP /scratch/settings "${kept:?}"
  chmod -R go-rwx "$kept"
  adapt "$kept"/{postgresql.conf,conf.d/*.conf}
  own_files=("${adapted[@]}")
  adapt "$kept"/postgresql*.conf
  ensure_rules_are_accepted "$kept/pg_hba.conf"
  [[ -n $volumes ]] || return 0

  # Bitnami's image deletes two files from the data directory, and takes those in a folder beside it instead.
  adapt "$volumes"/{postgresql.conf,conf.d/*.conf}
  ensure_rules_are_accepted "$volumes/pg_hba.conf"
  if [[ -f $kept/postgresql.conf && ! -e $volumes/postgresql.conf ]]; then
    mkdir -p "$volumes/conf.d"
    sed '/^[[:space:]]*include/d' "${own_files[@]}" /dev/null >"$volumes/conf.d/kept.conf"
    [[ ! -f $kept/pg_hba.conf || -e $volumes/pg_hba.conf ]] || cp "$kept/pg_hba.conf" "$volumes/"
  fi
}

# write_default_settings METHOD: for data from Bitnami's image, which has none in its directory.
write_default_settings() {
  local method=${POSTGRES_HOST_AUTH_METHOD:-$1}
  echo "listen_addresses = '*'" >>"$work/postgresql.conf"
  printf '%s\n' 'local all all trust' "host all all all $method" >"$work/pg_hba.conf"
  [[ -e $kept/pg_hba.conf || -n ${BITNAMI_APP_NAME:-} ]] ||
    remark "The old image kept its settings outside the data. The new server has the defaults, and lets every role in by $method."
}

remark_on_settings() {
  ((${#dropped[@]} == 0)) ||
    remark "The new version refuses these settings, which are now comments: $(printf '%s\n' "${dropped[@]}" | sort -u | xargs)."
  ! grep -qsiE "^[[:space:]]*archive_mode[[:space:]=]+'?(on|always|true|yes|1)" "${adapted[@]}" /dev/null ||
    remark "The server archives its WAL. Earlier backups cannot go on to the new WAL: take a base backup after the deploy."
}
