policy: data-continuity

requests:
  - name: another user
    old: [postgres, {spec.template.spec.securityContext: {runAsUser: 999}}]
    new: {spec.template.spec.securityContext: {runAsUser: 1001, fsGroup: 1001}}
    expect: warn
    says: ["as user 1001", "belongs to user 999", "fsGroup changes only its group"]

  - name: the image's own user
    old: postgres
    new: {spec.template.spec.securityContext: {runAsUser: 999}}
    expect: allow

  - name: any other program
    old: [recreating, {spec.template.spec.securityContext: {runAsUser: 0}}]
    new: {spec.template.spec.securityContext: {runAsUser: 1000}}
    expect: warn

upgrades:
  - name: an image that used to start as root
    old: postgres
    new: {spec.template.spec.securityContext: {runAsUser: 1001}}
    expect: warning
    says: ["securityContext.runAsUser"]

  - name: Alpine has another user
    old: [postgres, {app.image: "postgres:16.4-alpine"}]
    new: {spec.template.spec.securityContext: {runAsUser: 999}}
    expect: warning
    says: ["belongs to user 70"]

  - name: a container's user beats its pod's
    old: [postgres, {spec.template.spec.securityContext: {runAsUser: 999}}]
    new: [{spec.template.spec.securityContext: {runAsUser: 1001}}, {app.securityContext.runAsUser: 999}]
    expect: nothing

  - name: an entrypoint that starts as root
    old: [postgres, {spec.template.spec.securityContext: {runAsUser: 1001}}]
    new: {spec.template.spec.securityContext: null}
    expect: nothing

  - name: and may not change owners
    old: [postgres, {spec.template.spec.securityContext: {runAsUser: 1001}}]
    new: [{spec.template.spec.securityContext: {runAsUser: 0}}, {app.securityContext.capabilities.drop: [ALL]}]
    expect: warning

  - name: another image
    old: [postgres, {app.env: [{name: PGDATA, value: /var/lib/postgresql/data}]}]
    new: {app.image: "bitnami/postgresql:16.4.0"}
    expect: warning
    says: ["containers[0].image"]

  - name: an init container that changes the owner
    old: [postgres, {spec.template.spec.securityContext: {runAsUser: 999}}]
    new:
      - {spec.template.spec.securityContext: {runAsUser: 1001}}
      - converter
      - {spec.template.spec.initContainers.0: {command: [chown, -R, "1001", /v], securityContext: {runAsUser: 0}}}
    expect: nothing

  - name: one that runs as the pod's user
    old: [postgres, {spec.template.spec.securityContext: {runAsUser: 999}}]
    new:
      - {spec.template.spec.securityContext: {runAsUser: 1001}}
      - converter
      - {spec.template.spec.initContainers.0: {command: [chown, -R, "1001", /v], securityContext: {runAsUser: 0}}}
      - {spec.template.spec.initContainers.0.securityContext: null}
    expect: warning

  - name: fsGroup is enough for MySQL
    old: [mysql, {spec.template.spec.securityContext: {runAsUser: 999}}]
    new: {spec.template.spec.securityContext: {runAsUser: 1001, fsGroup: 1001}}
    expect: nothing

  - name: unless the kubelet skips the files
    old:
      - mysql
      - {spec.template.spec.securityContext: {runAsUser: 999, fsGroup: 1001, fsGroupChangePolicy: OnRootMismatch}}
    new: {spec.template.spec.securityContext: {runAsUser: 1001}}
    expect: warning

  - name: and not for MongoDB
    old: [mongo, {spec.template.spec.securityContext: {runAsUser: 999}}]
    new: {spec.template.spec.securityContext: {runAsUser: 1001, fsGroup: 1001}}
    expect: warning

  - name: an image whose user is not known
    old: [mysql, {app.image: "acme/mysql:8.0.39"}]
    new: {spec.template.spec.securityContext: {runAsUser: 1001}}
    expect: nothing

  - name: any other program
    old: [set, {spec.template.spec.securityContext: {runAsUser: 999}}]
    new: {spec.template.spec.securityContext: {runAsUser: 1001}}
    expect: warning
    says: ['run container "app" as user 1001', "belongs to user 999"]

  - name: one that was root
    old: [recreating, {spec.template.spec.securityContext: {runAsUser: 0}}]
    new: {spec.template.spec.securityContext: {runAsUser: 1000}}
    expect: warning
    says: ["belongs to user 0"]

  - name: one that goes from root to its image's user
    old: [recreating, {spec.template.spec.securityContext: {runAsUser: 0}}]
    new: {spec.template.spec.securityContext: null}
    expect: warning
    says: ["as its image's user"]

  - name: or from a user that may be the image's
    old: [recreating, {spec.template.spec.securityContext: {runAsUser: 1000}}]
    new: {spec.template.spec.securityContext: null}
    expect: nothing

  - name: one that becomes root
    old: [recreating, {spec.template.spec.securityContext: {runAsUser: 1000}}]
    new: {spec.template.spec.securityContext: {runAsUser: 0}}
    expect: nothing

  - name: one whose image chose the user
    old: recreating
    new: {spec.template.spec.securityContext: {runAsUser: 1000}}
    expect: nothing

  - name: one that gets fsGroup
    old: [recreating, {spec.template.spec.securityContext: {runAsUser: 0}}]
    new: {spec.template.spec.securityContext: {runAsUser: 1000, fsGroup: 1000}}
    expect: nothing

  - name: one that only reads
    old: [recreating, {spec.template.spec.securityContext: {runAsUser: 0}}, {app.volumeMounts.0.readOnly: true}]
    new: {spec.template.spec.securityContext: {runAsUser: 1000}}
    expect: nothing

  - name: one that became that user by itself
    old: [recreating, {spec.template.spec.securityContext: {runAsUser: 0}}, {app.env: [{name: PUID, value: "1000"}]}]
    new: {spec.template.spec.securityContext: {runAsUser: 1000}}
    expect: nothing

  - name: or another
    old: [recreating, {app.env: [{name: PUID, value: "568"}]}]
    new: {spec.template.spec.securityContext: {runAsUser: 1000}}
    expect: warning
    says: ["belongs to user 568"]

  - name: or its default
    old:
      - recreating
      - {spec.template.spec.securityContext: {runAsUser: 0}}
      - {app.image: "lscr.io/linuxserver/bazarr:1.5.1"}
    new: {spec.template.spec.securityContext: {runAsUser: 1000}}
    expect: nothing

  - name: one on a new PVC
    old: [recreating, {spec.template.spec.securityContext: {runAsUser: 0}}]
    new:
      - {spec.template.spec.securityContext: {runAsUser: 1000}}
      - {spec.template.spec.volumes.0.persistentVolumeClaim.claimName: logs}
    expect: nothing

  - name: one on a share
    old: [recreating, {spec.template.spec.securityContext: {runAsUser: 0}}]
    new: {spec.template.spec.securityContext: {runAsUser: 1000}}
    cluster: [shared-claim]
    expect: nothing

  - name: or on a class of shares
    old: [recreating, {spec.template.spec.securityContext: {runAsUser: 0}}]
    new: {spec.template.spec.securityContext: {runAsUser: 1000}}
    cluster: [claim, [class, {provisioner: cluster.local/nfs-subdir-external-provisioner}]]
    expect: nothing

  - name: one on a disk
    old: [recreating, {spec.template.spec.securityContext: {runAsUser: 0}}]
    new: {spec.template.spec.securityContext: {runAsUser: 1000}}
    cluster: [claim, class]
    expect: warning

  - name: one whose files a Job gives away
    old: [recreating, {spec.template.spec.securityContext: {runAsUser: 0}}]
    new: {spec.template.spec.securityContext: {runAsUser: 1000}}
    render: [[job, {app.command: [chown, -R, "1000", /data]}]]
    expect: nothing

  - name: Prometheus' distroless image
    old: [engine, {app.image: "prom/prometheus:v3.10.0"}, {app.volumeMounts.0.mountPath: /prometheus}]
    new: {app.image: "prom/prometheus:v3.10.0-distroless"}
    expect: warning
    says: ["as user 65532", "belongs to user 65534"]

  - name: InfluxDB 1.11 is no longer root
    old: [engine, {app.image: "influxdb:1.8.10"}, {app.volumeMounts.0.mountPath: /var/lib/influxdb}]
    new: {app.image: "influxdb:1.11.8"}
    expect: warning
    says: ["as user 1500"]

  - name: Nextcloud's Alpine image changes no owner
    old: [engine, {app.image: "nextcloud:30.0.1"}, {app.volumeMounts.0.mountPath: /var/www/html}]
    new: {app.image: "nextcloud:30.0.1-fpm-alpine"}
    expect: warning
    says: ["as user 82", "belongs to user 33"]

  - name: Nextcloud never ran as root
    old:
      - engine
      - {app.image: "nextcloud:30.0.1"}
      - {app.volumeMounts.0.mountPath: /var/www/html}
      - {spec.template.spec.securityContext: {runAsUser: 0}}
    new: {spec.template.spec.securityContext: {runAsUser: 33}}
    expect: nothing

  - name: MariaDB's UBI image changes none either
    old: [mysql, {app.image: "mariadb:11.4.3"}, {spec.template.spec.securityContext: {runAsUser: 1001}}]
    new: [{app.image: "mariadb:11.4.3-ubi9"}, {spec.template.spec.securityContext: null}]
    expect: warning

  - name: Gitea had the user that its variable named
    old:
      - engine
      - {app.image: "gitea/gitea:1.23.1"}
      - {app.volumeMounts.0.mountPath: /data}
      - {app.env: [{name: USER_UID, value: "568"}]}
    new:
      - {app.image: "gitea/gitea:1.23.1-rootless"}
      - {app.env: [{name: GITEA_WORK_DIR, value: "/data"}]}
      - {spec.template.spec.securityContext: {runAsUser: 568}}
    expect: nothing

  - name: Sonarr leaves linuxserver's image
    old: [engine, {app.image: "linuxserver/sonarr:4.0.15"}, {app.volumeMounts.0.mountPath: /config}]
    new: {app.image: "ghcr.io/home-operations/sonarr:4.0.15"}
    expect: warning
    says: ["belongs to user 911"]
