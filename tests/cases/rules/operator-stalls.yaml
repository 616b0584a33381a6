policy: frozen-fields
cluster: [fixed-class]

requests:
  - name: growth that cannot be taken back
    old: cloudnative-pg
    new: &grown {spec.storage.size: 20Gi}
    expect: deny
    says: [cannot expand, "resizeInUseVolumes: false"]

  - name: the way out of that
    old: [cloudnative-pg, *grown]
    new: {spec.storage.resizeInUseVolumes: false}
    expect: allow

  - name: the primary's PVC has another class than is declared
    old: [cloudnative-pg, {status.currentPrimary: db-7}]
    new: *grown
    cluster: [fixed-class, [class, {metadata.name: fast}], [bound-claim, {metadata.name: db-7, spec.storageClassName: fast}]]
    expect: allow

  - name: a class that is only today's default
    old: [cloudnative-pg, {spec.storage.storageClass: null}]
    new: *grown
    cluster: [[default-class, {allowVolumeExpansion: null}]]
    expect: warn

  - name: a stall that a revert ends
    old: rabbitmq-cluster
    new: {spec.replicas: 1}
    expect: warn
    says: [from 3 to 1]

  - name: back to the size that runs
    old: [rabbitmq-cluster, {spec.persistence.storage: 20Gi}]
    new: {spec.persistence.storage: 10Gi}
    cluster: [[bound-claim, {metadata.name: persistence-db-server-0}]]
    expect: allow

  - name: created over old PVCs
    new: opensearch
    cluster: [&old-claim [bound-claim, {metadata.name: data-db-data-0}]]
    expect: warn
    says: [status.initialized]

  - name: created afresh
    new: opensearch
    expect: allow

upgrades:
  - name: growth on a class that cannot expand
    old: cloudnative-pg
    new: *grown
    expect: error

  - name: growth on a class that is not in the input
    old: cloudnative-pg
    new: *grown
    cluster: []
    expect: note
    says: [StorageClass "disk"]

  - name: one that was only inferred
    old: xtradb
    new: {spec.pxc.volumeSpec.persistentVolumeClaim.storageClassName: fast}
    expect: warning
    says: [probably]

  - name: back to the replicas that run
    old: [rabbitmq-cluster, {spec.replicas: 5}]
    new: {spec.replicas: 3}
    cluster: [rabbitmq-set]
    expect: nothing

  - name: another edit of one that is stalled
    old: &stalled [rabbitmq-cluster, {spec.replicas: 1}]
    new: relabelled
    cluster: [[*stalled, stored], rabbitmq-set]
    live: true
    expect: warning

  - name: moved to the new API group, with its PVCs
    deployed: [[opensearch, {apiVersion: opensearch.opster.io/v1}]]
    render: [opensearch]
    cluster: [*old-claim]
    expect: nothing

  - name: moved to the new API group, and to an older version
    deployed: [[opensearch, {apiVersion: opensearch.opster.io/v1}]]
    render: [[opensearch, {spec.general.version: 1.3.0}]]
    expect: error
    says: [If this undoes an edit that never took effect]

  - name: more controllers, in a pool of their own
    deployed: [&controllers [node-pool, {spec.roles: [controller]}]]
    render: [*controllers, &more [*controllers, {metadata.name: more}]]
    expect: error

  - name: both pools in a first install
    render: [*controllers, *more]
    expect: nothing

  - name: stalled on its replicas
    scan: [*stalled, rabbitmq-set]
    expect: error
    says: [from 3 to 1, what runs has 3]

  - name: stalled on its PVCs
    scan: [[cloudnative-pg, *grown], [bound-claim, {metadata.name: db-2}], fixed-class]
    expect: error
    says: [from 10Gi to 20Gi]

  - name: PVCs that were grown beyond it
    scan: [rabbitmq-cluster, [bound-claim, grown, {metadata.name: persistence-db-server-0}], fixed-class]
    expect: nothing

  - name: one that runs as it is declared
    scan: [rabbitmq-cluster, rabbitmq-set]
    expect: nothing

  - name: stalled by its status
    scan: [[kafka, {status.conditions: [{type: NotReady, status: "True", reason: UnsupportedKafkaVersionException}]}]]
    expect: error
