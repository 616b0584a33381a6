policy: data-continuity

requests:
  - name: a major version, while the old one is ready
    old: [postgres, ready]
    new: to-17
    expect: deny
    says:
      - "database files are incompatible with server"
      - "keep the image postgres:16.4"
      - "pg_dumpall"
      - 'statewarden/data-version: "17"'

  - name: a Deployment
    old:
      - recreating
      - {app.volumeMounts.0.mountPath: /var/lib/postgresql/data}
      - {app.image: "postgres:16.4"}
      - ready
      - {app.readinessProbe: {tcpSocket: {port: 1}}}
    new: to-17
    cluster: [claim]
    expect: deny
    says: ['PVC "data"']

  - name: a DaemonSet
    old:
      - daemon-set
      - {app.volumeMounts.0.mountPath: /var/lib/postgresql/data}
      - {app.image: "postgres:16.4"}
      - {app.readinessProbe: {tcpSocket: {port: 1}}}
      - {status: {desiredNumberScheduled: 2, updatedNumberScheduled: 2, numberReady: 2}}
    new: to-17
    cluster: [shared-claim]
    expect: deny

  - name: variables that cannot be seen leave the usual directory on its claim
    old: [postgres, ready, unseen-variables]
    new: to-17
    expect: deny

  - name: without a readiness probe, ready proves nothing
    old: [postgres, ready, {app.readinessProbe: null}]
    new: to-17
    expect: warn

  - name: the old version is not ready, as after a failed step down
    old: [postgres, ready, {status.readyReplicas: 0}]
    new: to-17
    expect: warn

  - name: the ready pods are of an earlier template
    old: [postgres, ready, {status.updatedReplicas: 0}]
    new: to-17
    expect: warn

  - name: the status is of an earlier generation
    old: [postgres, ready, {metadata.generation: 2}]
    new: to-17
    expect: warn

  - name: a step down is never denied
    old: [postgres, ready, to-17]
    new: {app.image: "postgres:16.4"}
    expect: warn

  - name: nor is it for a protected set whose directory moves back
    old: [postgres, ready, protected, {app.image: "postgres:18.1"}, {app.volumeMounts.0.mountPath: /var/lib/postgresql}]
    new: {app.image: "postgres:17.2"}
    expect: warn

  - name: a move to a fork may undo the move from it
    old: [redis, ready, {app.image: "redis:7.4.1"}]
    new: {app.image: "valkey/valkey:8.0.1"}
    expect: warn

  - name: unless that could not have worked
    old: [redis, ready, {app.image: "redis:7.4.1"}]
    new: {app.image: "valkey/valkey:9.0.1"}
    expect: deny
    says: ["Can't handle RDB format version"]

  - name: the declared version
    old: [postgres, ready]
    new: [to-17, {metadata.annotations: {statewarden/data-version: "17"}}]
    expect: allow

  - name: declared on the pods
    old: [postgres, ready]
    new: [to-17, {spec.template.metadata.annotations: {statewarden/data-version: "17.2"}}]
    expect: allow

  - name: the declaration excuses no later step
    old: [postgres, ready, to-17, {metadata.annotations: {statewarden/data-version: "17"}}]
    new: {app.image: "bitnami/postgresql:18.0.0"}
    expect: deny
    says: ['statewarden/data-version: "18"']

  - name: nor does one that both versions fit
    old: [rabbitmq, ready, {app.image: "rabbitmq:4.1.3"}, {metadata.annotations: {statewarden/data-version: "4"}}]
    new: {app.image: "rabbitmq:4.3.0"}
    expect: deny
    says: ["deploy 4.2, then 4.3.0"]

  - name: a new init container on the claim
    old: [postgres, ready]
    new: [to-17, converter]
    expect: warn
    says: ['unless init container "convert" converts it first']

  - name: one that was there already
    old: [postgres, ready, converter]
    new: to-17
    expect: deny

  - name: data that containerd may have kept off the claim
    old: [postgres, ready, {app.volumeMounts.0.mountPath: /var/lib/postgresql}]
    new: to-17
    expect: warn

  - name: a minor release
    old: [postgres, ready]
    new: {app.image: "postgres:16.6"}
    expect: allow

  - name: no claim
    old: [postgres, ready, on-scratch]
    new: to-17
    expect: allow

  - name: a return to the folder that the newer version had
    old: [postgres, ready, in-subfolder]
    new: [to-17, {app.volumeMounts.0.subPath: null}]
    expect: warn

  - name: 18, mounted as its image asks
    old: [postgres, ready]
    new: {app.image: "postgres:18.1", app.volumeMounts.0.mountPath: /var/lib/postgresql}
    expect: deny
    says: ["which is another place in that PVC"]

  - name: a wall within one series
    old: [minio, ready, {app.image: "minio/minio:RELEASE.2022-05-26T05-48-41Z"}]
    new: {app.image: "minio/minio:RELEASE.2022-12-12T19-27-27Z"}
    expect: deny

  - name: an operator's resource is only warned
    old: rabbitmq-cluster
    new: {spec.image: "rabbitmq:4.1.3"}
    expect: warn
    says: [required feature flag]

  - name: a patch release that Meilisearch refuses
    old: [engine, {app.image: "getmeili/meilisearch:v1.15.1"}, {app.volumeMounts.0.mountPath: /meili_data}, ready]
    new: {app.image: "getmeili/meilisearch:v1.15.2"}
    expect: deny
    says: ["MEILI_EXPERIMENTAL_DUMPLESS_UPGRADE=true"]

  - name: one that it is told to upgrade to
    old:
      - engine
      - {app.image: "getmeili/meilisearch:v1.15.1"}
      - {app.volumeMounts.0.mountPath: /meili_data}
      - ready
      - {app.env: [{name: MEILI_EXPERIMENTAL_DUMPLESS_UPGRADE, value: "true"}]}
    new: {app.image: "getmeili/meilisearch:v1.15.2"}
    expect: allow

upgrades:
  - name: a major version
    old: postgres
    new: to-17
    expect: error
    says: ["from PostgreSQL 16.4 to PostgreSQL 17.2", "containers[0].image"]

  - name: before 10, a major version has two numbers
    old: [postgres, {app.image: "postgres:9.5.25"}]
    new: {app.image: "postgres:9.6.24"}
    expect: error

  - name: 18 also moves the directory
    old: [postgres]
    new: {app.image: "postgres:18.1"}
    expect: error
    says: ["looks for it in /var/lib/postgresql/18/docker, which is not on a PVC", "in 18+"]

  - name: a major version that the table does not know
    old: [postgres, {app.image: "postgres:21.1"}, {app.env: [{name: PGDATA, value: /var/lib/postgresql/data}]}]
    new: {app.image: "postgres:22.0"}
    expect: error

  - name: a mirror, with a digest
    old: [postgres, {app.image: "localhost:5000/library/postgres:16"}]
    new: {app.image: "localhost:5000/library/postgres:17@sha256:ab"}
    expect: error

  - name: Bitnami's other repository
    old: [bitnami-postgres]
    new: {app.image: "docker.io/bitnamilegacy/postgresql:17.0.0-debian-12-r1"}
    expect: error

  - name: a derived image
    old: [postgres, {app.image: "pgvector/pgvector:0.8.0-pg16"}]
    new: {app.image: "pgvector/pgvector:0.8.0-pg17"}
    expect: error

  - name: an extension's version
    old: [postgres, {app.image: "timescale/timescaledb:1.7.5-pg12"}]
    new: {app.image: "timescale/timescaledb:2.0.0-pg12"}
    expect: nothing

  - name: an image that upgrades by itself
    old: [postgres]
    new: {app.image: "pgautoupgrade/pgautoupgrade:17-bookworm"}
    expect: nothing

  - name: a tag that is a build number
    old: [postgres, {app.image: "acme/postgres:20250101"}]
    new: {app.image: "acme/postgres:20250301"}
    expect: nothing

  - name: a floating tag
    old: [postgres]
    new: {app.image: "postgres:latest"}
    expect: nothing

  - name: another publisher's image, with its own layout
    old: [mongo, {app.image: "acme/mongodb:5.0.1"}, {app.volumeMounts.0.mountPath: /srv}]
    new: {app.image: "acme/mongodb:7.0.1"}
    expect: error

  - name: an image of your own
    old: [postgres, {app.image: "example.com/acme/db:16"}]
    new: {app.image: "example.com/acme/db:17"}
    expect: error
    settings: {engines: {acme/db: postgresql}}

  - name: one that only has the name
    old: [postgres, {app.image: "acme/postgres:16"}]
    new: {app.image: "acme/postgres:17"}
    expect: nothing
    settings: {engines: {acme/postgres: none}}

  - name: MongoDB skips two versions
    old: [mongo]
    new: {app.image: "mongo:8.0.4"}
    expect: error
    says: ["deploy 6.0, then 7.0, then 8.0.4", "setFeatureCompatibilityVersion"]

  - name: the next version
    old: [mongo]
    new: {app.image: "mongo:6.0.16"}
    expect: nothing

  - name: a version newer than the table
    old: [mongo]
    new: {app.image: "mongo:10.0.1"}
    expect: nothing

  - name: MySQL skips a stop
    old: [mysql, {app.image: "mysql:5.7.44"}]
    new: {app.image: "mysql:8.4.2"}
    expect: error
    says: ["deploy 8.0, then 8.4.2"]

  - name: a short tag that may mean the stop
    old: [mysql, {app.image: "mysql:5.7.44"}]
    new: {app.image: "mysql:8"}
    expect: nothing

  - name: MariaDB on the data of MySQL 8
    old: [mysql]
    new: {app.image: "mariadb:11.4.3"}
    expect: error
    says: ["MySQL-8.0 tablespace"]

  - name: MariaDB may skip versions
    old: [mysql, {app.image: "mariadb:10.3.39"}]
    new: {app.image: "mariadb:11.4.3"}
    expect: nothing

  - name: RabbitMQ skips a minor
    old: [rabbitmq]
    new: {app.image: "rabbitmq:4.1.3-management"}
    expect: error
    says: ["deploy 3.13, then 4.1.3", "enable_feature_flag all"]

  - name: Elasticsearch needs only the last stop of each major
    old: [elasticsearch]
    new: {app.image: "docker.elastic.co/elasticsearch/elasticsearch:9.1.2"}
    expect: error
    says: ["deploy 7.17, then 8.19, then 9.1.2"]

  - name: Nextcloud skips a major
    old: [engine, {app.image: "nextcloud:27.1.0-apache"}, {app.volumeMounts.0.mountPath: /var/www/html}]
    new: {app.image: "nextcloud:30.0.1-apache"}
    expect: error
    says: ["deploy 28, then 29, then 30.0.1"]

  - name: GitLab skips stops
    old: [engine, {app.image: "gitlab/gitlab-ce:16.9.1-ce.0"}, {app.volumeMounts.0.mountPath: /var/opt/gitlab}]
    new: {app.image: "gitlab/gitlab-ce:17.5.0-ce.0"}
    expect: error
    says: ["deploy 16.11, then 17.1, then 17.3, then 17.5.0"]

  - name: MinIO on one drive
    old: [minio]
    new: {app.image: "minio/minio:RELEASE.2024-05-10T01-41-38Z"}
    expect: error
    says: ["found backend type fs", "mc mirror"]

  - name: MinIO on several
    old: [minio, {app.args: [server, "http://db-{0...3}.db/data"]}]
    new: {app.image: "minio/minio:RELEASE.2024-05-10T01-41-38Z"}
    expect: nothing

  - name: Kafka in ZooKeeper mode
    old:
      - engine
      - {app.image: "bitnami/kafka:3.9.0"}
      - {app.volumeMounts.0.mountPath: /bitnami/kafka}
      - {app.env: [{name: KAFKA_CFG_ZOOKEEPER_CONNECT, value: zk}]}
    new: {app.image: "bitnami/kafka:4.0.0"}
    expect: error
    says: ["migration to KRaft"]

  - name: InfluxDB 1 to 2
    old: [engine, {app.image: "influxdb:1.8.10"}, {app.volumeMounts.0.mountPath: /var/lib/influxdb}]
    new: {app.image: "influxdb:2.7.10"}
    expect: error
    says: ["looks for it in /var/lib/influxdb2/engine", "influxd upgrade"]

  - name: a step down may be a revert
    old: [postgres, to-17]
    new: {app.image: "postgres:16.4"}
    expect: nothing

  - name: unless the higher version is ready
    old: [postgres, to-17]
    new: {app.image: "postgres:16.4"}
    cluster: [[postgres, to-17, stored, ready]]
    expect: error

  - name: a declaration without quotes
    old: postgres
    new: [to-17, {metadata.annotations: {statewarden/data-version: 17}}]
    expect: nothing

  - name: a declaration of another version
    old: postgres
    new: [to-17, {metadata.annotations: {statewarden/data-version: "18"}}]
    expect: error

  - name: a workload that was stopped
    old: [postgres, {spec.replicas: 0}]
    new: [to-17, {spec.replicas: 1}]
    expect: warning

  - name: a new hook on the claim
    old: postgres
    new: to-17
    render: [[job, upgrade-hook, {spec.template.spec.volumes.0.persistentVolumeClaim.claimName: data-db-0}]]
    expect: warning
    says: ["unless Job shop/backup converts it first"]

  - name: a Job that was there already
    old: [recreating, {app.volumeMounts.0.mountPath: /var/lib/postgresql/data}, {app.image: "postgres:16.4"}]
    new: to-17
    deployed: [job]
    render: [job]
    expect: error

  - name: a hook that was there already, with a new tag
    old: postgres
    new: to-17
    deployed: [&hook [job, upgrade-hook, {spec.template.spec.volumes.0.persistentVolumeClaim.claimName: data-db-0}]]
    render: [[*hook, new-image]]
    expect: error

  - name: the same, cleaned up since it ran
    old: postgres
    new: to-17
    deployed: [*hook]
    render: [[*hook, new-image]]
    live: true
    cluster: [[postgres, stored]]
    expect: error

  - name: the same, under a new name
    old: postgres
    new: to-17
    deployed: [*hook]
    render: [[*hook, new-image, {metadata.name: backup-2}]]
    expect: error

  - name: a hook with another command
    old: postgres
    new: to-17
    deployed: [*hook]
    render: [[*hook, {app.command: [pg_upgrade]}]]
    expect: warning

  - name: a new hook that only changes owners
    old: postgres
    new: to-17
    render: [[*hook, {app.command: [chown, -R, "999", /data]}]]
    expect: error

  - name: an init container with a new tag
    old: [postgres, converter]
    new: [to-17, {spec.template.spec.initContainers.0.image: "tools:2"}]
    expect: error

  - name: one with another image's entrypoint
    old: [postgres, converter]
    new: [to-17, {spec.template.spec.initContainers.0.image: "upgrader:1"}]
    expect: warning

  - name: one with the same command in another image, and another owner
    old: &scripted
      - postgres
      - converter
      - spec.template.spec.initContainers.0.command: [sh, -c, "chown 70 /v; prepare $TARGET"]
        spec.template.spec.initContainers.0.env: [{name: TARGET, value: "16"}, {name: CHART, value: "1"}]
    new:
      - to-17
      - spec.template.spec.initContainers.0: {name: prepare, image: "shell:2", command: [sh, -c, "chown 999 /v; prepare $TARGET"]}
        spec.template.spec.initContainers.0.env.1.value: "2"
    expect: error

  - name: one with another command
    old: *scripted
    new: [to-17, {spec.template.spec.initContainers.0.command: [sh, -c, "chown 70 /v && pg_upgrade --link"]}]
    expect: warning

  - name: one whose command reads a variable that changes
    old: *scripted
    new: [to-17, {spec.template.spec.initContainers.0.env.0.value: "17"}]
    expect: warning

  - name: one that comes to mount the claim
    old: [postgres, converter, {spec.template.spec.initContainers.0.volumeMounts: null}]
    new: [to-17, converter]
    expect: warning

  - name: a new one that only changes owners and modes
    old: postgres
    new:
      - to-17
      - converter
      - spec.template.spec.initContainers.0.command:
          - /bin/bash
          - -ec
          - |
            # The server runs as another user; see the values.
            mkdir -p /v/data && chmod 700 /v/data 2>/dev/null || true
            if [ -d /v/data ]; then chown `id -u`:$(id -G | cut -d " " -f2) /v; fi
            find /v -mindepth 1 -not -name "lost+found" | \
              xargs -r chown -R $(OWNER)
            find /v -type f -exec chmod 600 {} \;
    expect: error

  - name: the same through arguments alone
    old: postgres
    new: [to-17, converter, {spec.template.spec.initContainers.0.args: [chown, -R, "999:999", /v]}]
    expect: error

  - name: a new one that does more through find
    old: postgres
    new:
      - to-17
      - converter
      - spec.template.spec.initContainers.0.command: [sh, -c, "chown 999 /v; find /v -name PG_VERSION -exec convert {} +"]
    expect: warning

  - name: a new command
    old: postgres
    new: [to-17, {app.command: [sh, -c, run.sh]}]
    expect: warning

  - name: a directory from a Secret that is not in the input
    old: [postgres, {app.env: [{name: PGDATA, valueFrom: {secretKeyRef: {name: keys, key: dir}}}]}]
    new: to-17
    expect: warning

  - name: a client with a command of its own
    old: [postgres, {app.command: [sh, -c, run.sh]}, {app.volumeMounts.0.mountPath: /backup}]
    new: to-17
    expect: nothing

  - name: a sidecar that moves ahead of its server
    old:
      - postgres
      - {spec.template.spec.containers.1: {name: dump, image: "postgres:16.4", args: [sleep, infinity]}}
      - {spec.template.spec.containers.1.volumeMounts: [{name: data, mountPath: /var/lib/postgresql/data}]}
    new: {spec.template.spec.containers.1.image: "postgres:17.2"}
    expect: nothing

  - name: a renamed container
    old: postgres
    new: [to-17, {app.name: postgres}]
    expect: error

  - name: a renamed workload on the same claim
    deployed: [[recreating, {app.volumeMounts.0.mountPath: /var/lib/postgresql/data}, {app.image: "postgres:16.4"}]]
    render: [[recreating, {app.volumeMounts.0.mountPath: /var/lib/postgresql/data}, to-17, {metadata.name: pg}]]
    expect: error

  - name: a new claim
    old: [recreating, {app.volumeMounts.0.mountPath: /var/lib/postgresql/data}, {app.image: "postgres:16.4"}]
    new: [to-17, mounts-logs]
    expect: nothing

  - name: a Job
    old: [job, {app.volumeMounts.0.mountPath: /var/lib/postgresql/data}, {app.image: "postgres:16.4"}]
    new: to-17
    expect: nothing

  - name: an operator that converts nothing
    old: crunchy
    new: {spec.postgresVersion: 17}
    expect: error
    says: [PGUpgrade, 'statewarden/data-version: "17"']

  - name: an operator's resource that is annotated as ready
    old: crunchy
    new: {spec.postgresVersion: 17, metadata.annotations: {statewarden/data-version: "17"}}
    expect: nothing

  - name: Meilisearch's next minor
    old: [engine, {app.image: "getmeili/meilisearch:v1.13.3"}, {app.volumeMounts.0.mountPath: /meili_data}]
    new: {app.image: "getmeili/meilisearch:v1.14.0"}
    expect: error
    says: ["incompatible with your current engine version"]

  - name: Meilisearch is told to upgrade by a variable
    old: [engine, {app.image: "getmeili/meilisearch:v1.13.3"}, {app.volumeMounts.0.mountPath: /meili_data}]
    new:
      - {app.image: "getmeili/meilisearch:v1.14.0"}
      - {app.env: [{name: MEILI_EXPERIMENTAL_DUMPLESS_UPGRADE, value: "true"}]}
    expect: nothing

  - name: or by a flag
    old: [engine, {app.image: "getmeili/meilisearch:v1.13.3"}, {app.volumeMounts.0.mountPath: /meili_data}]
    new: [{app.image: "getmeili/meilisearch:v1.52.0"}, {app.args: [/bin/meilisearch, --upgrade-db]}]
    expect: nothing

  - name: or perhaps by a Secret
    old:
      - engine
      - {app.image: "getmeili/meilisearch:v1.13.3"}
      - {app.volumeMounts.0.mountPath: /meili_data}
      - unseen-variables
    new: {app.image: "getmeili/meilisearch:v1.14.0"}
    expect: nothing

  - name: the option that 1.51 renamed
    old:
      - engine
      - {app.image: "getmeili/meilisearch:v1.50.0"}
      - {app.volumeMounts.0.mountPath: /meili_data}
      - {app.env: [{name: MEILI_EXPERIMENTAL_DUMPLESS_UPGRADE, value: "true"}]}
    new: {app.image: "getmeili/meilisearch:v1.51.0"}
    expect: error
    says: ["MEILI_UPGRADE_DB=true"]

  - name: data too old for that option
    old: [engine, {app.image: "getmeili/meilisearch:v1.11.1"}, {app.volumeMounts.0.mountPath: /meili_data}]
    new:
      - {app.image: "getmeili/meilisearch:v1.13.3"}
      - {app.env: [{name: MEILI_EXPERIMENTAL_DUMPLESS_UPGRADE, value: "true"}]}
    expect: error
    says: ["POST /dumps"]

  - name: a patch release of Meilisearch before 1.13.2
    old: [engine, {app.image: "getmeili/meilisearch:v1.12.1"}, {app.volumeMounts.0.mountPath: /meili_data}]
    new: {app.image: "getmeili/meilisearch:v1.12.8"}
    expect: nothing

  - name: a dump is not imported over a database
    old: [engine, {app.image: "getmeili/meilisearch:v1.11.1"}, {app.volumeMounts.0.mountPath: /meili_data}]
    new: [{app.image: "getmeili/meilisearch:v1.13.3"}, {app.env: [{name: MEILI_IMPORT_DUMP, value: "dumps/a.dump"}]}]
    expect: error

  - name: but into a new folder
    old: [engine, {app.image: "getmeili/meilisearch:v1.11.1"}, {app.volumeMounts.0.mountPath: /meili_data}]
    new:
      - {app.image: "getmeili/meilisearch:v1.13.3"}
      - {app.env: [{name: MEILI_IMPORT_DUMP, value: "dumps/a.dump"}, {name: MEILI_DB_PATH, value: "new.ms"}]}
    expect: nothing

  - name: GitLab skips a stop before 13.12
    old: [engine, {app.image: "gitlab/gitlab-ce:12.10.14-ce.0"}, {app.volumeMounts.0.mountPath: /var/opt/gitlab}]
    new: {app.image: "gitlab/gitlab-ce:13.12.15-ce.0"}
    expect: error
    says: ["deploy 13.0, then 13.1, then 13.8, then 13.12.15"]

  - name: Bitnami's InfluxDB is told to upgrade
    old: [engine, {app.image: "bitnami/influxdb:1.8.5"}, {app.volumeMounts.0.mountPath: /bitnami/influxdb}]
    new: [{app.image: "bitnami/influxdb:2.7.11"}, {app.env: [{name: INFLUXDB_INIT_MODE, value: "upgrade"}]}]
    expect: nothing

  - name: or is not
    old: [engine, {app.image: "bitnami/influxdb:1.8.5"}, {app.volumeMounts.0.mountPath: /bitnami/influxdb}]
    new: {app.image: "bitnami/influxdb:2.7.11"}
    expect: error

  - name: OpenSearch 3 gets Elasticsearch's data
    old: elasticsearch
    new: [{app.image: "opensearchproject/opensearch:3.1.0"}, {app.volumeMounts.0.mountPath: /usr/share/opensearch/data}]
    expect: error

  - name: Forgejo gets the data of a Gitea that it has parted from
    old: [engine, {app.image: "gitea/gitea:1.23.8"}, {app.volumeMounts.0.mountPath: /data}]
    new: {app.image: "codeberg.org/forgejo/forgejo:11.0.1"}
    expect: error
    says: ["migrate each repository"]

  - name: or of an earlier one
    old: [engine, {app.image: "gitea/gitea:1.22.6"}, {app.volumeMounts.0.mountPath: /data}]
    new: {app.image: "codeberg.org/forgejo/forgejo:10.0.3"}
    expect: nothing

  - name: Jellyfin skips to 10.11
    old: [engine, {app.image: "jellyfin/jellyfin:10.8.13"}, {app.volumeMounts.0.mountPath: /config}]
    new: {app.image: "jellyfin/jellyfin:10.11.5"}
    expect: error
    says: ["deploy 10.10.7, then 10.11.5"]

  - name: and in linuxserver's image
    old: [engine, {app.image: "linuxserver/jellyfin:10.8.13-1-ls10"}, {app.volumeMounts.0.mountPath: /config}]
    new: {app.image: "linuxserver/jellyfin:10.11.5ubu2404-ls14"}
    expect: error

  - name: Immich skips its change of migrations
    old:
      - engine
      - {app.image: "ghcr.io/immich-app/immich-server:v1.125.7"}
      - {app.volumeMounts.0.mountPath: /usr/src/app/upload}
    new: {app.image: "ghcr.io/immich-app/immich-server:v2.1.0"}
    expect: error
    says: ["deploy 1.132, then 2.1.0", "Invalid upgrade path"]

  - name: or has been through it
    old:
      - engine
      - {app.image: "ghcr.io/immich-app/immich-server:v1.135.3"}
      - {app.volumeMounts.0.mountPath: /usr/src/app/upload}
    new: {app.image: "ghcr.io/immich-app/immich-server:v2.1.0"}
    expect: nothing

  - name: Paperless-ngx skips to 3
    old:
      - engine
      - {app.image: "ghcr.io/paperless-ngx/paperless-ngx:2.19.6"}
      - {app.volumeMounts.0.mountPath: /usr/src/paperless/media}
    new: {app.image: "ghcr.io/paperless-ngx/paperless-ngx:3.0.5"}
    expect: error
    says: ["deploy 2.20.15, then 3.0.5"]

  - name: or has the migration that 3 looks for
    old:
      - engine
      - {app.image: "ghcr.io/paperless-ngx/paperless-ngx:2.20.5"}
      - {app.volumeMounts.0.mountPath: /usr/src/paperless/media}
    new: {app.image: "ghcr.io/paperless-ngx/paperless-ngx:3.0.5"}
    expect: nothing
