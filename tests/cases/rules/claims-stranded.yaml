policy: claim-protection

requests:
  - name: a volume leaves a node pool
    old: node-pool
    new: {spec.storage.volumes.1.id: 2}
    expect: warn
    says: [data-1-events-db-*]

  - name: a volume joins it
    old: node-pool
    new: {spec.storage.volumes.2: {id: 2, type: persistent-claim, size: 10Gi}}
    expect: allow

upgrades:
  - name: a renamed set
    old: set
    new: &renamed
      metadata.name: db-primary
    expect: error
    says: [renamed to db-primary, data-db-0, data-db-primary-0]

  - name: the likeliest of two
    old:
      - set
      - metadata.name: a-db
    render:
      - - set
        - metadata.name: b-db
      - - set
        - metadata.name: a-cache
    expect: error
    says: [renamed to b-db]

  - name: by either end
    old:
      - set
      - metadata.name: shop-db
    render:
      - - set
        - metadata.name: shop-x
      - - set
        - metadata.name: s-db
    expect: error
    says: [renamed to shop-x]

  - name: two go and one comes
    deployed:
      - - set
        - metadata.name: cache
      - set
    render: [[set, *renamed]]
    expect: error warning
    says: [db is renamed, cache is removed]

  - name: two go and two come
    deployed:
      - - set
        - metadata.name: cache
      - set
    render:
      - [set, *renamed]
      - - set
        - metadata.name: cache-2
    expect: error error

  - name: a renamed template
    old: set
    new:
      spec.volumeClaimTemplates.0.metadata.name: files
    expect: error
    says: ['"data" to "files"']

  - name: a removed set
    old: set
    render: [service]
    expect: warning
    says: [stay behind]

  - name: a new set with other templates
    old: set
    new:
      - *renamed
      - spec.volumeClaimTemplates.0.metadata.name: files
    expect: warning

  - name: a set that moves to another namespace
    old: set
    new: &moved
      metadata.namespace: other
    expect: error
    says: [moves to namespace other, leave the data in data-db-0]

  - name: and whose old claims are deleted
    old: [set, goes-when-deleted]
    new: *moved
    expect: error
    says: [deleted with their data]

  - name: and whose bound claim is only in the old namespace
    old: set
    new: *moved
    cluster: [db-0]
    expect: error

  - name: a move to a claim that is bound
    old: set
    new: *moved
    cluster: [[db-0, *moved]]
    expect: warning

  - name: a move to claims with a source
    old: set
    new: [*moved, {spec.volumeClaimTemplates.0.spec.dataSource: {kind: VolumeSnapshot, name: db}}]
    expect: warning

  - name: a move to a volume that waits there
    old: set
    new: *moved
    render: [[volume, {spec.claimRef: {namespace: other, name: data-db-0}}]]
    expect: warning

  - name: a move to two namespaces, of which one has the data
    old: set
    new: *moved
    render: [[set, {metadata.namespace: third}]]
    cluster: [[db-0, {metadata.namespace: third}]]
    expect: warning

  - name: a copy in another namespace
    deployed: [set]
    render: [set, [set, *moved]]
    expect: nothing

  - name: a move that leaves the old set running
    old: [set, kept]
    new: *moved
    settings: {deployer: helm}
    expect: nothing

  - name: a namesake that was there before
    deployed: [set, [set, *moved]]
    render: [[set, *moved]]
    expect: warning

  - name: a namesake that runs another program
    old: set
    new: [*moved, {app.image: "cache:1"}]
    expect: warning

  - name: a Prometheus that moves
    old: prometheus
    new: *moved
    expect: error

  - name: a set that was there before
    deployed: [set, [set, *renamed]]
    render: [[set, *renamed]]
    expect: warning

  - name: a removed set that Helm keeps
    old: [set, kept]
    render: [service]
    settings: {deployer: helm}
    expect: nothing

  - name: one whose claims are deleted
    old:
      - set
      - spec.persistentVolumeClaimRetentionPolicy.whenDeleted: Delete
    render: [service]
    expect: nothing

  - name: one without templates
    old: set-with-fixed-claim
    new: *renamed
    expect: nothing

  - name: its claim is mounted by its successor
    old: set
    render:
      - - recreating
        - spec.template.spec.volumes.0.persistentVolumeClaim.claimName: data-db-0
    expect: nothing

  - name: the data was moved first
    old: set
    new: *renamed
    cluster:
      - - bound-claim
        - metadata.name: data-db-primary-0
    expect: nothing

  - name: no rename
    old: set
    new: new-image
    expect: nothing

  - name: a successor's claim that is not bound is empty too
    old: set
    new: *renamed
    cluster: [[claim, pending, {metadata.name: data-db-primary-0}]]
    expect: error

  - name: a successor that restores from a snapshot
    old: set
    new:
      - *renamed
      - spec.volumeClaimTemplates.0.spec.dataSource: {kind: VolumeSnapshot, name: nightly}
    expect: nothing

  - name: a rename under whenDeleted deletes the claims
    old: [set, goes-when-deleted]
    new: *renamed
    expect: error
    says: [are deleted with their data]
    never: [leave the data in]

  - name: the first ordinal moves up
    old: set
    new:
      spec.ordinals.start: 1
    expect: error
    says: [leave the data in data-db-0, looks for data-db-2]

  - name: or down
    old: [set, {spec.ordinals.start: 5}]
    new:
      spec.ordinals: null
    expect: error
    says: [leave the data in data-db-5, looks for data-db-0]

  - name: under whenScaled that deletes them
    old: [set, goes-when-scaled]
    new:
      spec.ordinals.start: 2
    expect: error
    says: [are deleted]

  - name: a set hands its first ordinal to another
    old: set
    new:
      spec.ordinals.start: 1
      spec.replicas: 1
    expect: nothing

  - name: a renamed Prometheus
    old: prometheus
    new:
      metadata.name: main
    expect: error
    says: [prometheus-k8s-db-prometheus-k8s-0, prometheus-main-db-prometheus-main-0]

  - name: its template gets a name
    old: prometheus
    new:
      spec.storage.volumeClaimTemplate.metadata.name: data
    expect: error
    says: [will look for data-prometheus-k8s-0]

  - name: one without storage
    old: [prometheus, {spec.storage: null}]
    new:
      metadata.name: main
    expect: nothing

  - name: a renamed Kafka
    old:
      apiVersion: kafka.strimzi.io/v1beta2
      kind: Kafka
      metadata: {namespace: shop, name: events}
      spec.kafka: {replicas: 3, storage: {type: jbod, volumes: [{id: 0, type: persistent-claim}]}}
    new:
      metadata.name: bus
    expect: error
    says: [data-0-events-kafka-0, data-0-bus-kafka-0]

  - name: a renamed node pool that deletes its claims, which owner-deletes-claims reports
    old:
      apiVersion: kafka.strimzi.io/v1
      kind: KafkaNodePool
      metadata: {namespace: shop, name: brokers, labels: {strimzi.io/cluster: events}}
      spec.storage: {type: persistent-claim, deleteClaim: true}
    new:
      metadata.name: nodes
    expect: nothing

  - name: a renamed Percona XtraDB cluster
    old:
      apiVersion: pxc.percona.com/v1
      kind: PerconaXtraDBCluster
      metadata: {namespace: shop, name: db}
      spec.pxc: {size: 3, volumeSpec: {persistentVolumeClaim: {resources: {requests: {storage: 6Gi}}}}}
    new: *renamed
    expect: error
    says: [datadir-db-pxc-0]

  - name: a renamed Percona MongoDB
    old:
      apiVersion: psmdb.percona.com/v1
      kind: PerconaServerMongoDB
      metadata: {namespace: shop, name: db}
      spec.replsets: [{name: rs0, size: 3, volumeSpec: {persistentVolumeClaim: {resources: {requests: {storage: 3Gi}}}}}]
    new: *renamed
    expect: error
    says: [mongod-data-db-rs0-0]

  - name: a renamed MariaDB
    old:
      apiVersion: k8s.mariadb.com/v1alpha1
      kind: MariaDB
      metadata: {namespace: shop, name: db}
      spec.storage.size: 1Gi
    new: *renamed
    expect: error
    says: [storage-db-0]

  - name: an uninstall that orphans leaves behind the PVCs that a set owns
    old: [set, goes-when-deleted]
    old_unit: [helm-release, {spec.uninstall.deletionPropagation: orphan}]
    expect: warning
    says: [will stay behind]
