policy: data-continuity

requests:
  - name: a password
    old: [postgres, {app.env: [{name: POSTGRES_PASSWORD, value: hunter2}]}]
    new: {app.env: [{name: POSTGRES_PASSWORD, value: hunter2-again}]}
    expect: warn
    says: ["another password in POSTGRES_PASSWORD"]
    never: ["hunter2"]

  - name: a module reads no Secret
    old: [postgres, {app.env: [{name: POSTGRES_PASSWORD, value: hunter2}]}]
    new: password-from-keys
    cluster: [new-password]
    expect: allow

  - name: no claim
    old: [postgres, on-scratch, {app.env: [{name: POSTGRES_PASSWORD, value: hunter2}]}]
    new: {app.env: [{name: POSTGRES_PASSWORD, value: hunter2-again}]}
    expect: allow

upgrades:
  - name: a Secret of the release
    old: [postgres, password-from-keys]
    new: {}
    deployed: [old-password]
    render: [new-password]
    expect: warning
    says: ["stringData.password"]
    never: ["hunter2"]

  - name: one that is drawn on each render
    old: [postgres, password-from-keys]
    new: {}
    deployed: [old-password]
    render: [new-password]
    again: [[postgres, password-from-keys], [secret, {stringData.password: hunter2-third}]]
    expect: error
    says: ["on each render", "existingSecret"]
    never: ["hunter2"]

  - name: a literal that is
    old: [postgres, {app.env: [{name: POSTGRES_PASSWORD, value: hunter2}]}]
    new: {app.env: [{name: POSTGRES_PASSWORD, value: hunter2-again}]}
    again: [[postgres, {app.env: [{name: POSTGRES_PASSWORD, value: hunter2-third}]}]]
    expect: error

  - name: one that a second render repeats
    old: [postgres, password-from-keys]
    new: {}
    deployed: [old-password]
    render: [new-password]
    again: [[postgres, password-from-keys], new-password]
    expect: warning

  - name: a Secret whose live state is given
    old: [postgres, password-from-keys]
    new: {}
    cluster: [old-password]
    render: [new-password]
    expect: warning

  - name: or is not
    old: [postgres, password-from-keys]
    new: {}
    render: [new-password]
    expect: note

  - name: the same value in base64
    old: [postgres, {app.env: [{name: POSTGRES_PASSWORD, value: hunter2}]}]
    new: password-from-keys
    render: [[secret, {data.password: aHVudGVyMg==}]]
    expect: nothing

  - name: the same value in a file that ends its line
    old: [postgres, {app.env: [{name: POSTGRES_PASSWORD, value: hunter2}]}]
    new:
      - {app.env: [{name: POSTGRES_PASSWORD_FILE, value: /keys/pw}]}
      - {app.volumeMounts: [{name: data, mountPath: /var/lib/postgresql/data}, {name: keys, mountPath: /keys}]}
      - {spec.template.spec.volumes: [{name: keys, secret: {secretName: keys, items: [{key: password, path: pw}]}}]}
    render: [[secret, {stringData.password: "hunter2\n"}]]
    expect: nothing

  - name: another value in that file
    old: [postgres, {app.env: [{name: POSTGRES_PASSWORD, value: hunter2}]}]
    new:
      - {app.env: [{name: POSTGRES_PASSWORD_FILE, value: /keys/pw}]}
      - {app.volumeMounts: [{name: data, mountPath: /var/lib/postgresql/data}, {name: keys, mountPath: /keys}]}
      - {spec.template.spec.volumes: [{name: keys, secret: {secretName: keys, items: [{key: password, path: pw}]}}]}
    render: [new-password]
    expect: warning

  - name: through envFrom
    old: [postgres, {app.envFrom: [{prefix: POSTGRES_, secretRef: {name: keys}}]}]
    new: {}
    deployed: [[secret, {stringData.USER: shop}]]
    render: [[secret, {stringData.USER: store}]]
    expect: warning
    says: ["another user in POSTGRES_USER"]

  - name: the same value under another name
    old: [bitnami-postgres, {app.env: [{name: POSTGRESQL_PASSWORD, value: hunter2}]}]
    new: {app.env: [{name: POSTGRES_PASSWORD, value: hunter2}]}
    expect: nothing

  - name: a database that is added
    old: postgres
    new: {app.env: [{name: POSTGRES_DB, value: shop}]}
    expect: warning

  - name: a default that is spelt out
    old: postgres
    new: {app.env: [{name: POSTGRES_USER, value: postgres}]}
    expect: nothing

  - name: a value that is dropped
    old: [postgres, {app.env: [{name: POSTGRES_PASSWORD, value: hunter2}]}]
    new: {app.env: null}
    expect: nothing

  - name: a Secret outside the input
    old: [postgres, password-from-keys]
    new: {spec.template.metadata.annotations.checksum: two}
    expect: nothing

  - name: another such Secret
    old: [postgres, password-from-keys]
    new: {app.env.0.valueFrom.secretKeyRef.name: other}
    expect: note
    says: ["--with"]

  - name: Redis's password is applied on each start
    old: [redis, {app.env: [{name: REDIS_PASSWORD, value: hunter2}]}]
    new: {app.env: [{name: REDIS_PASSWORD, value: other}]}
    expect: nothing

  - name: RabbitMQ can be told to
    old: [rabbitmq, {app.env: [{name: RABBITMQ_PASSWORD, value: hunter2}]}]
    new: {app.env: [{name: RABBITMQ_PASSWORD, value: other},
      {name: RABBITMQ_UPDATE_PASSWORD, value: "yes"},
      {name: RABBITMQ_SECURE_PASSWORD, value: "yes"}]}
    expect: nothing

  - name: a directory that starts empty
    old: [postgres, {app.env: [{name: POSTGRES_PASSWORD, value: hunter2}]}]
    new: [{app.env: [{name: POSTGRES_PASSWORD, value: other}]}, in-subfolder]
    expect: nothing

  - name: variables that multiply each other
    old: postgres
    new: {app.env: [{name: A, value: x}, {name: B, value: $(A)$(A)$(A)$(A)$(A)},
      {name: POSTGRES_DB, value: $(B)$(B)$(B)$(B)$(B)}]}
    expect: nothing

  - name: a Secret that is dropped is read from its render, as the cluster shows no data
    old: [postgres, password-from-keys]
    new: {app.env: [{name: POSTGRES_PASSWORD, value: hunter2-again}]}
    deployed: [old-password]
    cluster: [class, [postgres, password-from-keys, stored], [secret, stored, {data: null, stringData: null}]]
    live: true
    expect: warning
    says: ["another password"]

  - name: Nextcloud's database moves
    old:
      - engine
      - {app.image: "nextcloud:30.0.1"}
      - {app.volumeMounts.0.mountPath: /var/www/html}
      - {app.env: [{name: POSTGRES_HOST, value: "db"}]}
    new: {app.env: [{name: POSTGRES_HOST, value: "db-rw"}]}
    expect: warning
    says: ["database host in POSTGRES_HOST", "config/config.php"]

  - name: and it is told so on every start
    old:
      - engine
      - {app.image: "nextcloud:30.0.1"}
      - {app.volumeMounts.0.mountPath: /var/www/html}
      - {app.env: [{name: POSTGRES_HOST, value: "db"}]}
    new: {app.env: [{name: POSTGRES_HOST, value: "db-rw"}, {name: NC_dbhost, value: "db-rw"}]}
    expect: nothing

  - name: Nextcloud's data directory
    old: [engine, {app.image: "nextcloud:30.0.1"}, {app.volumeMounts.0.mountPath: /var/www/html}]
    new: {app.env: [{name: NEXTCLOUD_DATA_DIR, value: "/srv/data"}]}
    expect: warning

  - name: InfluxDB 1's password
    old:
      - engine
      - {app.image: "influxdb:1.8.10"}
      - {app.volumeMounts.0.mountPath: /var/lib/influxdb}
      - {app.env: [{name: INFLUXDB_ADMIN_PASSWORD, value: "hunter2"}]}
    new: {app.env: [{name: INFLUXDB_ADMIN_PASSWORD, value: "hunter2-again"}]}
    expect: warning

  - name: OpenSearch's
    old:
      - engine
      - {app.image: "opensearchproject/opensearch:2.19.1"}
      - {app.volumeMounts.0.mountPath: /usr/share/opensearch/data}
      - {app.env: [{name: OPENSEARCH_INITIAL_ADMIN_PASSWORD, value: "hunter2"}]}
    new: {app.env: [{name: OPENSEARCH_INITIAL_ADMIN_PASSWORD, value: "hunter2-again"}]}
    expect: warning
