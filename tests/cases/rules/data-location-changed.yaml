policy: data-continuity

requests:
  - name: a new subPath
    old: [postgres, ready]
    new: in-subfolder
    expect: warn
    says: ["will start PostgreSQL empty", 'folder "db"', "its data is in the root"]

  - name: any other program
    old: set
    new: in-subfolder
    expect: warn
    says: ['will see folder "db" of PVC "data-db-0" at /data']

  - name: the same place
    old: [postgres, {app.env: [{name: PGDATA, value: /var/lib/postgresql/data/db}]}]
    new: [{app.env: null}, in-subfolder]
    expect: allow

upgrades:
  - name: a new subPath
    old: postgres
    new: in-subfolder
    expect: error
    says: ["volumeMounts[0].subPath"]

  - name: a new variable
    old: postgres
    new: {app.env: [{name: PGDATA, value: /var/lib/postgresql/data/pgdata}]}
    expect: error
    says: ["env[0].name", 'folder "pgdata"']

  - name: a new flag
    old: mysql
    new: {app.args: [--datadir, /var/lib/mysql/db]}
    expect: error

  - name: a mount one level up
    old: bitnami-postgres
    new: {app.volumeMounts.0.mountPath: /bitnami}
    expect: error
    says: ['folder "postgresql/data"', "volumeMounts[0].mountPath"]

  - name: a variable made of others
    old: postgres
    new: {app.env: [{name: ROOT, value: /var/lib/postgresql/data}, {name: PGDATA, value: $(ROOT)/$(ROOT)}]}
    expect: error

  - name: a variable from a ConfigMap
    old: [postgres, {app.envFrom: [{configMapRef: {name: keys}}]}]
    new: {}
    deployed: [[config-map, {data.TZ: UTC}]]
    render: [[config-map, {data.PGDATA: /var/lib/postgresql/data/db}]]
    expect: error
    says: ['folder "db"']

  - name: one from a Secret, which is not printed
    old: [postgres, {app.env: [{name: PGDATA, valueFrom: {secretKeyRef: {name: keys, key: dir}}}]}]
    new: {}
    deployed: [[secret, {stringData.dir: /var/lib/postgresql/data/hunter2}]]
    render: [[secret, {stringData.dir: /var/lib/postgresql/data/hunter2-again}]]
    expect: error
    never: ["hunter2"]

  - name: one from a Secret that is not in the input
    old: [postgres, {app.env: [{name: PGDATA, valueFrom: {secretKeyRef: {name: keys, key: dir}}}]}]
    new: in-subfolder
    expect: warning

  - name: the server named as the command
    old: [mongo, {app.command: [mongod, --replSet, rs0]}]
    new: in-subfolder
    expect: error

  - name: a script
    old: [mongo, {app.command: [sh, -c, run.sh]}]
    new: in-subfolder
    expect: warning
    says: ["may start MongoDB empty"]

  - name: a configuration file
    old:
      - mysql
      - {app.volumeMounts: [{name: data, mountPath: /var/lib/mysql}, {name: conf, mountPath: /etc/mysql/conf.d}]}
      - {spec.template.spec.volumes: [{name: conf, configMap: {name: my}}]}
    new: in-subfolder
    expect: warning

  - name: another publisher's image
    old: [mysql, {app.image: "acme/mysql:8.0.39"}]
    new: in-subfolder
    expect: warning

  - name: one that is built on a known image
    old: [mysql, {app.image: "acme/db:8.0.39"}]
    new: in-subfolder
    settings: {engines: {acme/db: library/mysql}}
    expect: error

  - name: a new init container
    old: postgres
    new: [in-subfolder, converter]
    expect: warning

  - name: an init container that only gets a new tag
    old: [postgres, converter]
    new: [in-subfolder, {spec.template.spec.initContainers.0.image: "tools:2"}]
    expect: error

  - name: RabbitMQ's node name
    old: rabbitmq
    new: {app.env: [{name: RABBITMQ_NODENAME, value: rabbit@localhost}]}
    expect: error
    says: ['folder "mnesia/rabbit@db-0"']

  - name: the same node name, spelt out
    old: rabbitmq
    new: {app.env: [{name: POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}, {name: RABBITMQ_NODENAME, value: rabbit@$(POD)}]}
    expect: nothing

  - name: arguments that drop Prometheus' own
    old: [engine, {app.image: "prom/prometheus:v3.1.0"}, {app.volumeMounts.0.mountPath: /prometheus}]
    new: {app.args: [--web.enable-lifecycle]}
    expect: error
    says: ['folder "data"']

  - name: another image, mounted at its own directory
    old: bitnami-postgres
    new: [{app.image: "postgres:16.4"}, {app.volumeMounts.0.mountPath: /var/lib/postgresql/data}]
    expect: error

  - name: with the subPath that keeps the place
    old: bitnami-postgres
    new:
      - {app.image: "postgres:16.4"}
      - {app.volumeMounts.0.mountPath: /var/lib/postgresql/data}
      - {app.volumeMounts.0.subPath: data}
    expect: nothing

  - name: another spelling
    old: [postgres, in-subfolder]
    new: [{app.volumeMounts.0.mountPath: /var/lib/postgresql/data/}, {app.volumeMounts.0.subPath: ./db/}]
    expect: nothing

  - name: a step that fails says both
    old: postgres
    new: [{app.image: "postgres:18.1"}, {app.volumeMounts.0.mountPath: /var/lib/postgresql}]
    expect: nothing

  - name: unless that rule is waived
    old: postgres
    new:
      - {app.image: "postgres:18.1"}
      - {app.volumeMounts.0.mountPath: /var/lib/postgresql}
      - {metadata.annotations: {statewarden/ignore: engine-step-fails}}
    expect: error

  - name: a declared step
    old: postgres
    new:
      - {app.image: "postgres:18.1"}
      - {app.volumeMounts.0.mountPath: /var/lib/postgresql}
      - {metadata.annotations: {statewarden/data-version: "18"}}
    expect: warning

  - name: the revert of a failed step
    old: [postgres, {app.image: "postgres:18.1"}, {app.volumeMounts.0.mountPath: /var/lib/postgresql}]
    new: [{app.image: "postgres:17.2"}, {app.volumeMounts.0.mountPath: /var/lib/postgresql/data}]
    expect: warning

  - name: a mount that was hidden is mended
    old: [postgres, {app.volumeMounts.0.mountPath: /var/lib/postgresql}]
    new: {app.volumeMounts.0.mountPath: /var/lib/postgresql/data}
    expect: warning

  - name: the files that matter have mounts of their own
    old:
      - engine
      - {app.image: "nextcloud:30.0.1"}
      - {app.volumeMounts: [{name: data, mountPath: /var/www/html}, {name: data, mountPath: /var/www/html/data, subPath: data}]}
    new: in-subfolder
    expect: warning

  - name: another program's subPath
    old: [set, in-subfolder]
    new: {app.volumeMounts.0.subPath: null}
    expect: warning
    says: ['no longer its files in folder "db"']

  - name: another program's mount path
    old: set
    new: {app.volumeMounts.0.mountPath: /srv}
    expect: nothing

  - name: from Bitnami's MongoDB to the official one, on the same files
    old: [engine, {app.image: "bitnami/mongodb:7.0.9", app.volumeMounts.0.mountPath: /bitnami/mongodb}]
    new: {app.image: "mongo:7.0.9", app.volumeMounts.0: {mountPath: /data/db, subPath: data/db}}
    expect: nothing

  - name: pgautoupgrade 18 moves the data from the root of its mount
    old: postgres
    new: {app.image: "pgautoupgrade/pgautoupgrade:18-bookworm", app.volumeMounts.0.mountPath: /var/lib/postgresql}
    expect: nothing

  - name: but not from a folder in it
    old: [postgres, {app.env: [{name: PGDATA, value: /var/lib/postgresql/data/pgdata}]}]
    new:
      - {app.image: "pgautoupgrade/pgautoupgrade:18-bookworm", app.volumeMounts.0.mountPath: /var/lib/postgresql}
      - {app.env: null}
    expect: error

  - name: nor to a directory that is not its default
    old: postgres
    new:
      - {app.image: "pgautoupgrade/pgautoupgrade:18-bookworm", app.volumeMounts.0.mountPath: /var/lib/postgresql}
      - {app.env: [{name: PGDATA, value: /var/lib/postgresql/pgdata}]}
    expect: error

  - name: pgautoupgrade finds Bitnami's directory
    old: bitnami-postgres
    new: {app.image: "pgautoupgrade/pgautoupgrade:18-bookworm"}
    expect: nothing

  - name: a relative path is taken from the working directory
    old: [engine, {app.image: "getmeili/meilisearch:v1.13.3"}, {app.volumeMounts.0.mountPath: /meili_data}]
    new: {app.env: [{name: MEILI_DB_PATH, value: "./index"}]}
    expect: error
    says: ["folder \"index\""]

  - name: a new folder that is filled from a dump
    old: [engine, {app.image: "getmeili/meilisearch:v1.13.3"}, {app.volumeMounts.0.mountPath: /meili_data}]
    new: {app.env: [{name: MEILI_DB_PATH, value: "new.ms"}, {name: MEILI_IMPORT_DUMP, value: "dumps/a.dump"}]}
    expect: nothing

  - name: Jellyfin's images differ in their directory
    old: [engine, {app.image: "linuxserver/jellyfin:10.10.7"}, {app.volumeMounts.0.mountPath: /config}]
    new: {app.image: "jellyfin/jellyfin:10.10.7"}
    expect: error
    says: ["its data is in folder \"data\""]

  - name: Immich's mount moves to its new default
    old:
      - engine
      - {app.image: "ghcr.io/immich-app/immich-server:v2.1.0"}
      - {app.volumeMounts.0.mountPath: /usr/src/app/upload}
    new: {app.volumeMounts.0.mountPath: /data}
    expect: nothing

  - name: Bitnami's etcd ignores its variable
    old: [engine, {app.image: "bitnami/etcd:3.5.17"}, {app.volumeMounts.0.mountPath: /bitnami/etcd}]
    new: {app.env: [{name: ETCD_DATA_DIR, value: "/bitnami/etcd/other"}]}
    expect: nothing

  - name: and so does its RabbitMQ
    old: [engine, {app.image: "bitnami/rabbitmq:4.0.5"}, {app.volumeMounts.0.mountPath: /bitnami/rabbitmq}]
    new: {app.env: [{name: RABBITMQ_MNESIA_BASE, value: "/bitnami/rabbitmq/other"}]}
    expect: nothing

  - name: no file moves the directory of Bitnami's MariaDB
    old:
      - engine
      - {app.image: "bitnami/mariadb:11.4.4"}
      - {app.volumeMounts.0.mountPath: /bitnami/mariadb}
      - {app.volumeMounts.1: {name: settings, mountPath: /opt/bitnami/mariadb/conf}}
      - {spec.template.spec.volumes: [{name: settings, configMap: {name: settings}}]}
    new: in-subfolder
    expect: error
