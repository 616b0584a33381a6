policy: data-continuity

requests:
  - name: a claim beside the data directory
    new: [mysql, {app.volumeMounts.0.mountPath: /data}]
    expect: warn
    says: ["MySQL keeps it in /var/lib/mysql", "dump its data first"]

  - name: on a protected set
    new: [mysql, {app.volumeMounts.0.mountPath: /data}, protected]
    expect: deny

  - name: a protected set that has long been so
    old: [mysql, {app.volumeMounts.0.mountPath: /data}, protected]
    new: {spec.template.metadata.annotations.checksum: two}
    expect: warn

  - name: a claim gives way to an emptyDir
    old: [recreating, protected]
    new: on-scratch
    expect: deny
    says: ['temporary volume "data"']

  - name: a doubt is never denied
    new:
      - mysql
      - protected
      - {app.volumeMounts: [{name: data, mountPath: /data}, {name: conf, mountPath: /etc/mysql/conf.d}]}
      - {spec.template.spec.volumes: [{name: conf, configMap: {name: my}}]}
    settings: {onUnknown: deny}
    expect: warn

  - name: an operator's resource
    old: [prometheus, protected]
    new: {spec.storage: null}
    expect: deny

  - name: a restart without a claim is left to the CLI
    old: [engine, {app.image: "vaultwarden/server:1.32.0"}, on-scratch, unmounted]
    new: {spec.template.metadata.annotations.checksum: two}
    expect: allow

  - name: the data directory on its claim
    new: mysql
    expect: allow

upgrades:
  - name: a claim beside the data directory
    new: [mysql, {app.volumeMounts.0.mountPath: /data}]
    expect: error
    says: ["Mount the PVC at /var/lib/mysql."]

  - name: PostgreSQL 18 on the mount of 17
    new: [postgres, {app.image: "postgres:18.1"}]
    expect: error
    says: ["Mount the PVC at /var/lib/postgresql."]

  - name: which a failing step says itself
    old: postgres
    new: {app.image: "postgres:18.1"}
    expect: nothing

  - name: and a declared one does not
    old: postgres
    new: [{app.image: "postgres:18.1"}, {metadata.annotations: {statewarden/data-version: "18"}}]
    expect: error

  - name: a set that has long been so
    old: [mysql, {app.volumeMounts.0.mountPath: /data}]
    new: relabelled
    expect: warning

  - name: and is now restarted
    old: [mysql, {app.volumeMounts.0.mountPath: /data}]
    new: {spec.template.metadata.annotations.checksum: two}
    expect: error

  - name: mending the mount restarts it too
    old: [mysql, {app.volumeMounts.0.mountPath: /data}]
    new: {app.volumeMounts.0.mountPath: /var/lib/mysql}
    expect: warning
    says: ["dump it before this deploy"]

  - name: a flag that leads to the claim
    new: [mysql, {app.volumeMounts.0.mountPath: /data}, {app.args: [--datadir=/data/db]}]
    expect: nothing

  - name: a configuration file that may
    new:
      - mysql
      - {app.volumeMounts: [{name: data, mountPath: /data}, {name: conf, mountPath: /etc/mysql/conf.d}]}
      - {spec.template.spec.volumes: [{name: conf, configMap: {name: my}}]}
    expect: note
    says: ["it usually uses /var/lib/mysql"]

  - name: which is not said again
    old:
      - mysql
      - {app.volumeMounts: [{name: data, mountPath: /data}, {name: conf, mountPath: /etc/mysql/conf.d}]}
      - {spec.template.spec.volumes: [{name: conf, configMap: {name: my}}]}
    new: {spec.template.metadata.annotations.checksum: two}
    expect: nothing

  - name: variables that may
    new: [postgres, {app.volumeMounts.0.mountPath: /data}, unseen-variables]
    expect: note

  - name: unless the input shows that they do not
    new: [postgres, {app.volumeMounts.0.mountPath: /data}, {app.envFrom: [{secretRef: {name: keys}}]}]
    cluster: [old-password]
    expect: error

  - name: another publisher's image
    new: [engine, {app.image: "linuxserver/mariadb:10.11.8"}, {app.volumeMounts.0.mountPath: /config}]
    expect: note
    says: ["setting `engines`"]

  - name: Bitnami's Redis chart
    new: [engine, {app.image: "bitnami/redis:7.2.5"}, {app.command: [sh, -c, run.sh]}]
    expect: nothing

  - name: a client
    new: [postgres, {app.command: [sh, -c, run.sh]}, {app.volumeMounts.0.mountPath: /backup}]
    expect: nothing

  - name: data on a hostPath
    new:
      - mysql
      - {app.volumeMounts: [{name: data, mountPath: /backup}, {name: host, mountPath: /var/lib/mysql}]}
      - {spec.template.spec.volumes: [{name: host, hostPath: {path: /srv}}]}
    expect: nothing

  - name: the image's VOLUME hides the claim
    new: [postgres, {app.volumeMounts.0.mountPath: /var/lib/postgresql}]
    expect: warning
    says: ["under containerd", 'with subPath "data"']

  - name: a directory beside that VOLUME
    new:
      - postgres
      - {app.volumeMounts.0.mountPath: /var/lib/postgresql}
      - {app.env: [{name: PGDATA, value: /var/lib/postgresql/db}]}
    expect: nothing

  - name: a tag that may be 18
    new: [postgres, {app.image: "postgres:latest"}, {app.volumeMounts.0.mountPath: /var/lib/postgresql}]
    expect: nothing

  - name: RabbitMQ in a Deployment
    new: [recreating, {app.image: "rabbitmq:4.1.3"}, {app.volumeMounts.0.mountPath: /var/lib/rabbitmq}]
    expect: warning
    says: ["named after the pod"]

  - name: with a fixed hostname
    new:
      - recreating
      - {app.image: "rabbitmq:4.1.3"}
      - {app.volumeMounts.0.mountPath: /var/lib/rabbitmq}
      - {spec.template.spec.hostname: queue}
    expect: nothing

  - name: any program on an emptyDir
    old: recreating
    new: on-scratch
    expect: error
    says: ['/data was on PVC "data"']

  - name: or on nothing
    old: recreating
    new: unmounted
    expect: error
    says: ["no volume"]

  - name: a path that a variable no longer names
    old: [recreating, {app.env: [{name: KEYS, value: /data/keys}]}]
    new: [unmounted, {app.env: null}]
    expect: warning
    says: ["no longer name it"]

  - name: or an argument
    old: [recreating, {app.args: [--store=/data]}]
    new: [unmounted, {app.args: [--store=/database]}]
    expect: warning

  - name: one that is still named
    old: [recreating, {app.env: [{name: KEYS, value: /data/keys}]}]
    new: unmounted
    expect: error

  - name: any program on a share
    old: recreating
    new: {spec.template.spec.volumes: [{name: data, nfs: {server: nas, path: /}}]}
    expect: nothing

  - name: a mount that moves
    old: recreating
    new: {app.volumeMounts.0.mountPath: /srv}
    expect: nothing

  - name: a mount that was only read
    old: [recreating, {app.volumeMounts.0.readOnly: true}]
    new: unmounted
    expect: nothing

  - name: a container that goes
    old: recreating
    new: [unmounted, {app.name: other, app.image: "other:1"}]
    expect: nothing

  - name: an engine with no claim is restarted
    old: [engine, {app.image: "vaultwarden/server:1.32.0"}, on-scratch, unmounted]
    new: {spec.template.metadata.annotations.checksum: two}
    expect: warning
    says: ["no PVC holds /data"]

  - name: or left running
    old: [engine, {app.image: "vaultwarden/server:1.32.0"}, on-scratch, unmounted]
    new: relabelled
    expect: nothing

  - name: with an outside database
    old:
      - engine
      - {app.image: "vaultwarden/server:1.32.0"}
      - on-scratch
      - unmounted
      - {app.env: [{name: DATABASE_URL, value: "postgresql://db/vault"}]}
    new: {spec.template.metadata.annotations.checksum: two}
    expect: nothing

  - name: a cache
    old: [redis, on-scratch]
    new: {spec.template.metadata.annotations.checksum: two}
    expect: nothing

  - name: an operator's resource
    old: prometheus
    new: {spec.storage: {volumeClaimTemplate: null, emptyDir: {}}}
    expect: error
    says: ["prometheus-k8s-db-prometheus-k8s-0"]

  - name: a list of directories
    new: [engine, {app.image: "apache/kafka:4.0.0", app.env: [{name: KAFKA_LOG_DIRS, value: "/data,/more"}]}]
    expect: nothing

  - name: Kafka's default beside variables
    new:
      - engine
      - {app.image: "apache/kafka:4.0.0"}
      - {app.volumeMounts.0.mountPath: /var/lib/kafka/data}
      - {app.env: [{name: KAFKA_PROCESS_ROLES, value: "broker"}]}
    expect: error
    says: ["/tmp/kafka-logs", "set KAFKA_LOG_DIRS to a folder in /var/lib/kafka/data"]

  - name: and without any
    new: [engine, {app.image: "apache/kafka-native:4.0.0"}, {app.volumeMounts.0.mountPath: /data}]
    expect: error
    says: ["/tmp/kraft-combined-logs"]

  - name: MinIO's range of drives
    new: [minio, {app.args: [server, "/data{1...4}"]}, {app.volumeMounts.0.mountPath: /data1}]
    expect: nothing

  - name: MinIO's variable beats its argument
    new: [minio, {app.env: [{name: MINIO_VOLUMES, value: "/export"}]}, {app.volumeMounts.0.mountPath: /export}]
    expect: nothing

  - name: Bitnami's MinIO has a VOLUME
    new: [engine, {app.image: "bitnamilegacy/minio:2025.4.22"}, {app.volumeMounts.0.mountPath: /bitnami/minio}]
    expect: warning
    says: ["under containerd"]

  - name: Bitnami's Grafana takes the official directory
    new: [engine, {app.image: "bitnami/grafana:11.4.0"}, {app.volumeMounts.0.mountPath: /var/lib/grafana}]
    expect: nothing

  - name: Bitnami's Gitea
    new: [engine, {app.image: "bitnami/gitea:1.23.1"}, {app.volumeMounts.0.mountPath: /data}]
    expect: error
    says: ["/bitnami/gitea"]

  - name: Bitnami's Prometheus
    new: [engine, {app.image: "bitnami/prometheus:2.55.1"}, {app.volumeMounts.0.mountPath: /prometheus}]
    expect: error
    says: ["/opt/bitnami/prometheus/data"]

  - name: Gitea's repositories are in no database
    new:
      - engine
      - {app.image: "gitea/gitea:1.23.1-rootless"}
      - {app.volumeMounts.0.mountPath: /data}
      - {app.env: [{name: GITEA__database__HOST, value: "db"}]}
    expect: error
    says: ["/var/lib/gitea"]

  - name: Vaultwarden's relative folder
    new:
      - engine
      - {app.image: "vaultwarden/server:1.32.0"}
      - {app.volumeMounts.0.mountPath: /data}
      - {app.env: [{name: DATA_FOLDER, value: "vault"}]}
    expect: error
    says: ["keeps it in /vault"]

  - name: Vaultwarden's database may be on the PVC
    new:
      - engine
      - {app.image: "vaultwarden/server:1.32.0"}
      - {app.volumeMounts.0.mountPath: /db}
      - {app.env: [{name: DATABASE_URL, value: "/db/db.sqlite3"}]}
    expect: note

  - name: Sonarr keeps its state in PostgreSQL
    new:
      - engine
      - {app.image: "ghcr.io/home-operations/sonarr:4.0.15"}
      - {app.volumeMounts.0.mountPath: /media}
      - {app.env: [{name: SONARR__POSTGRES__HOST, value: "db"}]}
    expect: nothing

  - name: Grafana with no claim is restarted
    old: [engine, {app.image: "grafana/grafana:12.1.0"}, {app.volumeMounts.0.mountPath: /var/lib/grafana}, on-scratch]
    new: {spec.template.metadata.annotations.checksum: two}
    expect: note
    says: ["dashboards, alerts and users"]

  - name: Grafana with an outside database
    old:
      - engine
      - {app.image: "grafana/grafana:12.1.0"}
      - {app.volumeMounts.0.mountPath: /var/lib/grafana}
      - on-scratch
      - {app.env: [{name: GF_DATABASE_HOST, value: "db"}]}
    new: {spec.template.metadata.annotations.checksum: two}
    expect: nothing

  - name: which its file names
    old:
      - engine
      - {app.image: "grafana/grafana:12.1.0"}
      - {app.volumeMounts.0.mountPath: /var/lib/grafana}
      - on-scratch
      - {app.volumeMounts.1: {name: settings, mountPath: /etc/grafana/grafana.ini, subPath: grafana.ini}}
      - {spec.template.spec.volumes.1: {name: settings, configMap: {name: settings}}}
    new: {spec.template.metadata.annotations.checksum: two}
    cluster:
      - {apiVersion: v1, kind: ConfigMap, metadata: {namespace: shop, name: settings}, data: {grafana.ini: "[database]\nhost = db"}}
    expect: nothing

  - name: or does not
    old:
      - engine
      - {app.image: "grafana/grafana:12.1.0"}
      - {app.volumeMounts.0.mountPath: /var/lib/grafana}
      - on-scratch
      - {app.volumeMounts.1: {name: settings, mountPath: /etc/grafana/grafana.ini, subPath: grafana.ini}}
      - {spec.template.spec.volumes.1: {name: settings, configMap: {name: settings}}}
    new: {spec.template.metadata.annotations.checksum: two}
    cluster:
      - {apiVersion: v1, kind: ConfigMap, metadata: {namespace: shop, name: settings}, data: {grafana.ini: "[database]\nwal = true\n[smtp]\nhost = mail"}}
    expect: note

  - name: the variable that named the path moves to a ConfigMap
    old: &told [deployment, {app.env: [{name: DATA_DIR, value: /data}]}]
    new: [&unmounted {app.volumeMounts: null, spec.template.spec.volumes: null, app.env: null}, {app.envFrom: [{configMapRef: {name: keys}}]}]
    render: [[config-map, {data.DATA_DIR: /data}]]
    expect: error

  - name: it names another path
    old: *told
    new: [*unmounted, {app.env: [{name: DATA_DIR, value: /tmp/data}]}]
    expect: error

  - name: it goes, and an emptyDir takes the PVC's place
    old: *told
    new: {app.env: null, spec.template.spec.volumes: [{name: data, emptyDir: {}}]}
    expect: error
