policy: data-continuity

requests:
  - name: a step with no way back
    old: [mysql, ready]
    new: {app.image: "mysql:8.4.2"}
    expect: warn
    says: ["a rollback may find", "take a backup", "--default-authentication-plugin"]

  - name: the rollback of an upgrade that never started
    old: [postgres, to-17]
    new: {app.image: "postgres:16.4"}
    expect: warn
    says: ["go ahead"]

  - name: no setting makes it a denial
    old: [mysql, ready]
    new: {app.image: "mysql:8.4.2"}
    settings: {rules: {engine-step-risky: deny}}
    expect: warn

  - name: a patch release
    old: [mysql, ready]
    new: {app.image: "mysql:8.0.40"}
    expect: allow

  - name: a patch release with another C library
    old: postgres
    new: {app.image: "postgres:16.6-alpine"}
    expect: warn

  - name: a patch release on another Debian release
    old: [postgres, {app.image: "postgres:16.9"}]
    new: {app.image: "postgres:16.10"}
    expect: warn

upgrades:
  - name: a step that needs preparation
    old: [mongo]
    new: {app.image: "mongo:6.0.16"}
    expect: warning
    says: ["setFeatureCompatibilityVersion"]

  - name: a revert
    old: [postgres, {app.image: "postgres:17.2"}]
    new: {app.image: "postgres:16.4"}
    expect: warning
    says: ['cannot open the data in PVC "data-db-0" if PostgreSQL 17.2 has run on it']

  - name: a step down that may start
    old: [mysql, {app.image: "mariadb:11.4.3"}]
    new: {app.image: "mariadb:10.11.9"}
    expect: warning
    says: ["may not open"]

  - name: a patch down that is supported
    old: [mysql]
    new: {app.image: "mysql:8.0.36"}
    expect: nothing

  - name: one that is not
    old: [mysql]
    new: {app.image: "mysql:8.0.30"}
    expect: warning

  - name: a new format
    old: [redis]
    new: {app.image: "redis:7.4.1"}
    expect: warning

  - name: the same format
    old: [redis, {app.image: "redis:8.0.1"}]
    new: {app.image: "redis:8.2.1"}
    expect: nothing

  - name: a fork with the same format
    old: [redis]
    new: {app.image: "valkey/valkey:8.0.1"}
    expect: nothing

  - name: a short tag that may have the newer format
    old: [redis, {app.image: "redis:7"}]
    new: {app.image: "valkey/valkey:8.0.1"}
    expect: warning

  - name: Prometheus from 2.55
    old: [engine, {app.image: "prom/prometheus:v2.55.1"}, {app.volumeMounts.0.mountPath: /prometheus}]
    new: {app.image: "prom/prometheus:v3.1.0"}
    expect: nothing

  - name: Prometheus from before that
    old: [engine, {app.image: "prom/prometheus:v2.53.0"}, {app.volumeMounts.0.mountPath: /prometheus}]
    new: {app.image: "prom/prometheus:v3.1.0"}
    expect: warning

  - name: a skip that is only unsupported
    old: [engine, {app.image: "quay.io/coreos/etcd:v3.4.13"}, {app.command: [etcd, --data-dir, /data/etcd]}]
    new: {app.image: "quay.io/coreos/etcd:v3.6.4"}
    expect: warning
    says: ["deploy 3.5.32, then 3.6.4"]

  - name: Kafka in a mode that is not shown
    old: [engine, {app.image: "bitnami/kafka:3.9.0"}, {app.volumeMounts.0.mountPath: /bitnami/kafka}]
    new: {app.image: "bitnami/kafka:4.0.0"}
    expect: warning
    says: ["if that was written in ZooKeeper mode"]

  - name: Kafka in KRaft mode
    old:
      - engine
      - {app.image: "bitnami/kafka:3.9.0"}
      - {app.volumeMounts.0.mountPath: /bitnami/kafka}
      - {app.env: [{name: KAFKA_CFG_PROCESS_ROLES, value: broker}]}
    new: {app.image: "bitnami/kafka:4.0.0"}
    expect: nothing

  - name: a floating tag
    old: [postgres]
    new: {app.image: "postgres:latest"}
    expect: warning
    says: ["to postgres:latest, and the tags do not show"]

  - name: one that stays
    old: [postgres, {app.image: "postgres:latest"}]
    new: {app.image: "mirror.example.com/postgres:latest"}
    expect: nothing

  - name: a version newer than the table
    old: [mongo, {app.image: "mongo:7.0.1"}]
    new: {app.image: "mongo:10.0.1"}
    expect: warning
    says: ["knows MongoDB up to 9.0", "deploy 8.0, then 10.0.1"]

  - name: a patch release of one
    old: [mongo, {app.image: "mongo:10.0.1"}]
    new: {app.image: "mongo:10.0.2"}
    expect: nothing

  - name: an image that upgrades by itself
    old: [postgres]
    new: {app.image: "pgautoupgrade/pgautoupgrade:17-bookworm"}
    expect: warning
    says: ["a rollback may find"]

  - name: another C library
    old: [postgres]
    new: {app.image: "postgres:16.4-alpine"}
    expect: warning
    says: ["REINDEX"]

  - name: another Debian release
    old: [postgres, {app.image: "postgres:16.4-bookworm"}]
    new: {app.image: "postgres:16.10-trixie"}
    expect: warning
    says: ["REINDEX"]

  - name: away from Bitnami's image
    old: bitnami-postgres
    new: [{app.image: "postgres:16.4"}, {app.env: [{name: PGDATA, value: /bitnami/postgresql/data}]}]
    expect: warning
    says: ["pg_hba.conf"]

  - name: a step that fails is reported once
    old: postgres
    new: to-17
    expect: nothing

  - name: a declared step
    old: mysql
    new: [{app.image: "mysql:8.4.2"}, {metadata.annotations: {statewarden/data-version: "8.4"}}]
    expect: nothing

  - name: a program whose versions are not judged
    old: [engine, {app.image: "vaultwarden/server:1.30.0"}]
    new: {app.image: "vaultwarden/server:1.32.0"}
    expect: nothing

  - name: RabbitMQ skips the one minor that brought no required flag
    old: [rabbitmq, {app.image: "rabbitmq:3.11.28"}]
    new: {app.image: "rabbitmq:3.13.7"}
    expect: warning
    says: ["deploy 3.12, then 3.13.7"]

  - name: plain tags move to trixie
    old: [postgres, {app.image: "postgres:17.4"}]
    new: {app.image: "postgres:17.7"}
    expect: warning
    says: ["Debian bookworm, as the old one was, and not on trixie"]

  - name: and to bookworm
    old: [postgres, {app.image: "postgres:14.7"}]
    new: {app.image: "postgres:14.9"}
    expect: warning
    says: ["Debian bullseye"]

  - name: the tag that was current then was built again
    old: [postgres, {app.image: "postgres:16.8"}]
    new: {app.image: "postgres:16.9"}
    expect: warning

  - name: plain tags before the move
    old: [postgres, {app.image: "postgres:16.4"}]
    new: {app.image: "postgres:16.8"}
    expect: nothing

  - name: plain tags after it
    old: [postgres, {app.image: "postgres:16.10"}]
    new: {app.image: "postgres:16.11"}
    expect: nothing

  - name: a series that ended before it
    old: [postgres, {app.image: "postgres:12.19"}]
    new: {app.image: "postgres:12.22"}
    expect: nothing

  - name: a series that began after it
    old: [postgres, {app.image: "postgres:18.0"}]
    new: {app.image: "postgres:18.1"}
    expect: nothing

  - name: a plain tag is pinned to its release
    old: [postgres, {app.image: "postgres:16.9"}]
    new: {app.image: "postgres:16.10-bookworm"}
    expect: nothing

  - name: a floating tag gets the newest release
    old: [postgres, {app.image: "postgres:16.4"}]
    new: {app.image: "postgres:16"}
    expect: warning

  - name: a floating tag may have had any
    old: [postgres, {app.image: "postgres:16"}]
    new: {app.image: "postgres:16.10"}
    expect: nothing

  - name: Alpine across the move
    old: [postgres, {app.image: "postgres:16.9-alpine"}]
    new: {app.image: "postgres:16.10-alpine"}
    expect: nothing

  - name: pgvector stays on bookworm
    old: [postgres, {app.image: "postgres:16.10"}]
    new: {app.image: "pgvector/pgvector:pg16"}
    expect: warning

  - name: Bitnami's next Debian release
    old: [bitnami-postgres, {app.image: "bitnami/postgresql:16.1.0-debian-11-r25"}]
    new: {app.image: "bitnamilegacy/postgresql:16.4.0-debian-12-r2"}
    expect: warning
    says: ["Debian bullseye"]

  - name: MariaDB goes back past its redo log's format
    old: [mysql, {app.image: "mariadb:11.4.3"}]
    new: {app.image: "mariadb:10.6.20"}
    expect: warning
    says: ["which cannot open"]

  - name: Meilisearch upgrades its data
    old:
      - engine
      - {app.image: "getmeili/meilisearch:v1.13.3"}
      - {app.volumeMounts.0.mountPath: /meili_data}
      - {app.env: [{name: MEILI_EXPERIMENTAL_DUMPLESS_UPGRADE, value: "true"}]}
    new: {app.image: "getmeili/meilisearch:v1.14.0"}
    expect: warning
    says: ["a rollback may find"]

  - name: or may be told to
    old:
      - engine
      - {app.image: "getmeili/meilisearch:v1.13.3"}
      - {app.volumeMounts.0.mountPath: /meili_data}
      - unseen-variables
    new: {app.image: "getmeili/meilisearch:v1.14.0"}
    expect: warning
    says: ["unless MEILI_EXPERIMENTAL_DUMPLESS_UPGRADE is true"]

  - name: Meilisearch goes back a patch release
    old: [engine, {app.image: "getmeili/meilisearch:v1.15.2"}, {app.volumeMounts.0.mountPath: /meili_data}]
    new: {app.image: "getmeili/meilisearch:v1.15.1"}
    expect: warning
    says: ["which cannot open"]

  - name: OpenSearch gets the data of the Elasticsearch that it came from
    old: elasticsearch
    new:
      - {app.image: "opensearchproject/opensearch:1.3.20"}
      - {app.volumeMounts.0.mountPath: /usr/share/opensearch/data}
    expect: warning
    says: ["a rollback may find"]

  - name: Gitea's next minor
    old: [engine, {app.image: "gitea/gitea:1.22.6"}, {app.volumeMounts.0.mountPath: /data}]
    new: {app.image: "gitea/gitea:1.23.1"}
    expect: warning
    says: ["a rollback may find"]

  - name: and the way back
    old: [engine, {app.image: "gitea/gitea:1.23.1"}, {app.volumeMounts.0.mountPath: /data}]
    new: {app.image: "gitea/gitea:1.22.6"}
    expect: warning
    says: ["which cannot open"]

  - name: a minor release of Forgejo
    old: [engine, {app.image: "codeberg.org/forgejo/forgejo:11.0.1"}, {app.volumeMounts.0.mountPath: /data}]
    new: {app.image: "codeberg.org/forgejo/forgejo:11.1.0"}
    expect: nothing

  - name: Grafana's next major
    old: [engine, {app.image: "grafana/grafana:11.6.1"}, {app.volumeMounts.0.mountPath: /var/lib/grafana}]
    new: {app.image: "grafana/grafana:12.0.0"}
    expect: warning

  - name: and its next minor
    old: [engine, {app.image: "grafana/grafana:12.0.0"}, {app.volumeMounts.0.mountPath: /var/lib/grafana}]
    new: {app.image: "grafana/grafana:12.1.0"}
    expect: nothing

  - name: Immich's next minor
    old: [engine, {app.image: "ghcr.io/immich-app/immich-server:v2.1.0"}, {app.volumeMounts.0.mountPath: /data}]
    new: {app.image: "ghcr.io/immich-app/immich-server:v2.2.0"}
    expect: nothing

  - name: Immich goes back
    old: [engine, {app.image: "ghcr.io/immich-app/immich-server:v2.2.0"}, {app.volumeMounts.0.mountPath: /data}]
    new: {app.image: "ghcr.io/immich-app/immich-server:v2.1.0"}
    expect: warning
    says: ["may not open"]

  - name: Qdrant skips a minor
    old: [engine, {app.image: "qdrant/qdrant:v1.15.5"}, {app.volumeMounts.0.mountPath: /qdrant/storage}]
    new: {app.image: "qdrant/qdrant:v1.17.0"}
    expect: warning
    says: ["deploy 1.16, then 1.17.0"]

  - name: Sonarr's next major
    old: [engine, {app.image: "linuxserver/sonarr:version-3.0.10.1567"}, {app.volumeMounts.0.mountPath: /config}]
    new: {app.image: "linuxserver/sonarr:4.0.15.2941-ls290"}
    expect: warning
    says: ["Sonarr 3.0.10 to Sonarr 4.0.15"]

  - name: Radarr's next minor
    old: [engine, {app.image: "ghcr.io/home-operations/radarr:5.26.2"}, {app.volumeMounts.0.mountPath: /config}]
    new: {app.image: "ghcr.io/home-operations/radarr:5.27.5"}
    expect: nothing

  - name: Prowlarr's next major
    old: [engine, {app.image: "ghcr.io/home-operations/prowlarr:1.37.0"}, {app.volumeMounts.0.mountPath: /config}]
    new: {app.image: "ghcr.io/home-operations/prowlarr:2.0.5"}
    expect: warning
