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
    expect: nothing
