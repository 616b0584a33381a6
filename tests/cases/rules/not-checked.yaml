policy: claim-protection

requests:
  - name: a version of a database that is not in the table of engines
    old: clickhouse
    new: {spec.templates.podTemplates.0.spec.containers.0.image: "clickhouse/clickhouse-server:26.1"}
    expect: warn
    says: [from ClickHouse 25.3.1 to ClickHouse 26.1]

  - name: an edit that is known
    old: clickhouse
    new: {spec.configuration.clusters.0.layout.shardsCount: 3}
    expect: allow

upgrades:
  - name: a new chart version
    old: helm-release
    new: {spec.chart.spec.version: 13.0.0}
    expect: warning
    says: ["statewarden repo"]

  - name: one that is removed
    deployed: [helm-release]
    expect: warning
    says: ["is removed"]

  - name: a new label
    old: helm-release
    new: relabelled
    expect: nothing

  - name: a new one
    new: helm-release
    expect: nothing

  - name: the storage of another operator's database
    old: other-database
    new: {spec.storage.size: 5Gi}
    expect: note
    says: [changes spec.storage.size]

  - name: its version
    old: other-database
    new: {spec.version: "2.0"}
    expect: note

  - name: its removal
    deployed: [other-database]
    settings: {deployer: helm}
    expect: note

  - name: anything else of it
    old: other-database
    new: {spec.replicas: 2}
    expect: nothing

  - name: a resource without storage
    old: [other-database, {spec.storage: null}]
    new: {spec.version: "2.0"}
    expect: nothing

  - name: one that is named after a database
    old: [other-database, {kind: InnoDBCluster, spec.storage: null}]
    new: {spec.version: "2.0"}
    expect: note

  - name: storage that the table does not read
    old: [xtradb, {spec.proxysql.volumeSpec.persistentVolumeClaim.resources.requests.storage: 2Gi}]
    new: {spec.proxysql.volumeSpec.persistentVolumeClaim.resources.requests.storage: 1Gi}
    expect: note

  - name: a move to the new API group
    deployed: [[opensearch, {apiVersion: opensearch.opster.io/v1}]]
    render: [opensearch]
    settings: {deployer: helm}
    expect: note
    says: [opensearch.org]

  - name: two groups swap their sizes
    old: [other-database, {spec.pools: [{name: a, storage: 1Gi}, {name: b, storage: 2Gi}]}]
    new: {spec.pools: [{name: a, storage: 2Gi}, {name: b, storage: 1Gi}]}
    expect: note

  - name: they swap only their places
    old: [other-database, {spec.pools: [{name: a, storage: 1Gi}, {name: b, storage: 2Gi}]}]
    new: {spec.pools: [{name: b, storage: 2Gi}, {name: a, storage: 1Gi}]}
    expect: nothing

  - name: one of two equal groups goes
    old: [other-database, {spec.pools: [{storage: 1Gi}, {storage: 1Gi}]}]
    new: {spec.pools: [{storage: 1Gi}]}
    expect: note

  - name: a removed Application whose status lists what it deployed
    deployed: [[application, stored, with-data]]
    expect: nothing
