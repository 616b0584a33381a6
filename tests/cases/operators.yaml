# Edits of the resource that a fixture names, each with every finding that `check` must give. `before` is a layer over the
# fixture, and `edit` one over that; without `edit`, Helm removes the resource. The cluster has the class `disk`, which
# expands unless `with` says otherwise, and `release` adds a Deployment with that image.

cloudnative-pg:
  - {edit: {spec.imageName: "postgresql:16.10-standard-bookworm", spec.storage.size: 20Gi, spec.instances: 2}}
  - {edit: &pg-18 {spec.imageName: "postgresql:18.1-standard-bookworm"}, finds: warning engine-step-risky}
  - {edit: *pg-18, release: "ghcr.io/cloudnative-pg/cloudnative-pg:1.26.0", finds: warning engine-step-risky}
  - {edit: *pg-18, release: "ghcr.io/cloudnative-pg/cloudnative-pg:1.25.1", finds: error operator-refuses}
  - {edit: {spec.imageName: "postgresql:17.6-standard-trixie"}, finds: error engine-step-fails}
  - {edit: {spec.imageName: "postgresql:16.9-standard-trixie"}, finds: warning engine-step-risky}
  - {edit: {spec.imageName: "postgresql:15.9"}, finds: error operator-refuses}
  - {edit: {spec.imageName: null}, finds: warning engine-step-risky}
  - {edit: {spec.imageName: null, spec.imageCatalogRef.major: 16}}
  - {edit: {spec.imageName: "postgresql:latest"}, finds: note not-checked}
  - {edit: {spec.storage.size: 10240Mi, spec.postgresUID: 26}}
  - {edit: {spec.storage: {size: null, pvcTemplate: {resources: {requests: {storage: 10Gi}}}}}}
  - {edit: {spec.storage.pvcTemplate.volumeName: other}, finds: warning operator-ignores}
  - {edit: {spec.walStorage.size: 1Gi}}
  - {before: {spec.walStorage.size: 1Gi}, edit: {spec.walStorage: null}, finds: error operator-refuses}
  - {edit: {spec.storage.size: "${SIZE}"}, finds: note value-unknown}
  - {edit: {spec.storage: {storageClass: null, storageClassName: disk}}, finds: "warning operator-ignores, note not-checked"}
  - {finds: error owner-deletes-claims}
  - {before: {spec.imageCatalogRef: {name: old, major: 16}}, edit: {spec.imageCatalogRef.name: new}, finds: note not-checked}

zalando:
  - {edit: {spec.postgresql.version: "18"}, finds: warning engine-step-risky}
  - {edit: {spec.postgresql.version: "17"}, release: "zalando/postgres-operator:v1.12.2", finds: warning operator-ignores}
  - {edit: {spec.postgresql.version: "15"}, finds: warning operator-ignores}
  - {edit: {spec.volume.size: 20Gi, spec.numberOfInstances: 0}}
  - {edit: {spec.volume.size: 20Gi}, with: [fixed-class], finds: error operator-stalls}
  - {edit: {spec.volume.size: 5Gi}, finds: warning operator-ignores}
  - {edit: {spec.volume.subPath: data}, finds: warning data-location-changed}
  - {finds: error owner-deletes-claims}
  - {before: {spec.dockerImage: "spilo-17:4.0-p2"}, edit: {spec.dockerImage: "spilo-14:2.1-p7"}, finds: note not-checked}

crunchy:
  - {edit: &pg-17 {spec.postgresVersion: 17}, finds: error engine-step-fails}
  - before: {spec.shutdown: true, metadata.annotations: {postgres-operator.crunchydata.com/allow-upgrade: next}}
    edit: [*pg-17, {spec.shutdown: false}]
  - {before: {spec.shutdown: true, spec.image: "crunchy-postgres:ubi9-16.9-2520"}, edit: *pg-17, finds: error engine-step-fails}
  - {edit: [*pg-17, {spec.shutdown: false}], finds: warning engine-step-fails}
  - edit: *pg-17
    with: [[crunchy, {kind: PGUpgrade, spec: null}, {spec: {postgresClusterName: db, toPostgresVersion: 17}}]]
    finds: warning engine-step-fails
  - {before: {status.postgresVersion: 17}, edit: *pg-17}
  - {edit: {spec.postgresVersion: 15}, finds: warning engine-step-fails}
  - {edit: {spec.image: "crunchy-postgres:ubi9-16.9-2520"}}
  - {edit: {spec.image: "crunchy-postgres:ubi9-17.5-2520"}, finds: error engine-step-fails}
  - {edit: second-instance-set}
  - {before: {spec.instances.0.name: null}, edit: {spec.instances.0.name: "00"}}
  - {edit: {spec.instances.0.name: other}, finds: error owner-deletes-claims}
  - {edit: {spec.backups.pgbackrest.repos.0: {volume: null, s3: {bucket: b}}}, finds: error owner-deletes-claims}
  - {edit: {spec.backups: null}, finds: error operator-stalls}
  - {edit: {spec.instances.0.name: "${SET}"}, finds: note value-unknown}
  - {edit: {spec.postGISVersion: "3.5"}}
  - before: {spec.instances.0.walVolumeClaimSpec.resources.requests.storage: 1Gi}
    edit: {spec.instances.0: {walVolumeClaimSpec: null, tablespaceVolumes: [{name: cold, dataVolumeClaimSpec: {}}]}}

percona-postgres:
  - {edit: *pg-17, finds: warning engine-step-fails}
  - {edit: {spec.image: "percona/percona-postgresql-operator:2.6.0-ppg16.8-postgres"}}
  - {edit: {spec.instances.0.name: other}, finds: error claims-stranded}
  - {edit: {spec.backups.pgbackrest.repos.0.name: repo2}, finds: error owner-deletes-claims}
  - {edit: {spec.instances.0.dataVolumeClaimSpec.resources.requests.storage: 5Gi}, finds: warning operator-ignores}
  - {finds: warning claims-stranded}
  - {before: {metadata.finalizers: [percona.com/delete-pvc]}, finds: error owner-deletes-claims}
  - {edit: {spec.backups.enabled: false}, finds: error operator-stalls}
  - edit: {spec.backups.enabled: false, metadata.annotations: {pgv2.percona.com/authorizeBackupRemoval: "true"}}
    finds: error owner-deletes-claims

xtradb:
  - {edit: {spec.pxc.image: "percona/percona-xtradb-cluster:8.0.42-33.1"}, finds: warning engine-step-risky}
  - {edit: {spec.pxc.image: "percona/percona-xtradb-cluster:8.4.7-7.1"}, finds: error engine-step-fails}
  - {edit: &less {spec.pxc.volumeSpec.persistentVolumeClaim.resources.requests.storage: 5Gi}, finds: warning operator-ignores}
  - {edit: *less, release: "percona/percona-xtradb-cluster-operator:1.17.0", finds: error operator-stalls}
  - {edit: {spec.pxc.volumeSpec: {persistentVolumeClaim: null, emptyDir: {}}}, finds: error data-not-persisted}
  - {edit: {spec.pxc.size: 5}}
  - {edit: {spec.pxc.size: 1}, finds: error operator-stalls}
  - {edit: {spec.pxc.size: 1, spec.unsafeFlags.pxcSize: true}}
  - {before: {metadata.finalizers: [percona.com/delete-pxc-pvc]}, finds: error owner-deletes-claims}
  - {before: {metadata.finalizers: [delete-pxc-pvc]}, finds: warning claims-stranded}
  - {before: {metadata.finalizers: [delete-pxc-pvc], spec.crVersion: 1.14.0}, finds: error owner-deletes-claims}
  - {edit: {spec.upgradeOptions.apply: 8.4-recommended}, finds: note not-checked}
  - before: {spec.pxc.volumeSpec: {persistentVolumeClaim: null, hostPath: {path: /data}}}
    edit: {spec.pxc.volumeSpec: {hostPath: null, emptyDir: {}}}
    finds: note not-checked

percona-mongodb:
  - {edit: {spec.image: "percona/percona-server-mongodb:8.0.19-7"}, finds: error engine-step-fails}
  - {edit: &more {spec.replsets.0.volumeSpec.persistentVolumeClaim.resources.requests.storage: 20Gi}, finds: warning operator-ignores}
  - {before: {spec.storageScaling.enableVolumeScaling: true}, edit: *more}
  - {before: {spec.storageScaling.enableVolumeScaling: false}, edit: *more, finds: warning operator-ignores}
  - {edit: {spec.replsets.0.name: main}, finds: error operator-stalls}
  - {edit: {spec.replsets.0.size: 1}, finds: error operator-stalls}
  - {before: {metadata.finalizers: [delete-psmdb-pvc]}, finds: error owner-deletes-claims}

mariadb:
  - {edit: {spec.image: "mariadb:11.4.7", spec.storage.size: 20Gi}}
  - {edit: {spec.image: "mariadb:11.8.2"}, finds: warning engine-step-risky}
  - {edit: {spec.storage.size: 20Gi}, with: [fixed-class], finds: error operator-stalls}
  - {edit: {spec.storage.ephemeral: true}, finds: error operator-refuses}
  - {edit: {spec.replicas: 1}, finds: error operator-refuses}
  - {edit: {spec.database: other}, finds: error operator-refuses}
  - {finds: warning claims-stranded}
  - {before: {spec.storage.pvcRetentionPolicy.whenDeleted: Delete}, finds: error owner-deletes-claims}
  - {edit: {spec.storage: {storageClassName: null, volumeClaimTemplate: {storageClassName: disk}}}, finds: error operator-refuses}
  - {before: {spec.database: app}, edit: {spec.database: "${NAME}"}}

mongodb-community:
  - {edit: {spec.version: 7.0.14}, finds: warning engine-step-risky}
  - {edit: {spec.version: 8.0.4}, finds: error engine-step-fails}
  - {before: {spec.featureCompatibilityVersion: "5.0"}, edit: {spec.version: 7.0.14}, finds: warning engine-step-fails}
  - {edit: {spec.statefulSet.spec.volumeClaimTemplates.0.spec.resources.requests.storage: 20Gi}, finds: error operator-stalls}
  - before: {spec.statefulSet.spec.volumeClaimTemplates.0.spec.dataSourceRef: {kind: Snapshot, name: old}}
    edit: {spec.statefulSet.spec.volumeClaimTemplates.0.spec.dataSourceRef: null}
    finds: warning operator-ignores
  - {edit: {spec.statefulSet.spec.volumeClaimTemplates.1: {metadata: {name: logs-volume}}, spec.members: 1}}
  - {finds: warning claims-stranded}
  - {before: {spec.featureCompatibilityVersion: "6.0"}, edit: {spec.featureCompatibilityVersion: "5.0"}, finds: note not-checked}

mongodb-enterprise:
  - {edit: {spec.podSpec.persistence.single.storage: 20Gi}}
  - {edit: {spec.podSpec.persistence.single.storage: 5Gi}, finds: error operator-stalls}
  - {edit: {spec.persistent: false}, finds: error operator-stalls}
  - {before: {spec: {type: ShardedCluster, shardCount: 3}}, edit: {spec.shardCount: 2}}
  - {edit: {spec.mongodsPerShardCount: 3, spec.configSrv.agent.logLevel: INFO}}

kafka:
  - {edit: &kafka-4-3 {spec.kafka.version: 4.3.0}}
  - {edit: *kafka-4-3, release: "quay.io/strimzi/operator:1.2.0"}
  - {edit: *kafka-4-3, release: "quay.io/strimzi/operator:1.0.0", finds: error operator-stalls}
  - {edit: {spec.kafka.version: 4.0.0}, finds: error operator-stalls}
  - {before: {spec.kafka.metadataVersion: 4.0-IV3}, edit: {spec.kafka.version: 4.0.0}}
  - before: &own-storage
      apiVersion: kafka.strimzi.io/v1beta2
      spec.kafka: {replicas: 3, storage: {type: persistent-claim, size: 10Gi, deleteClaim: true}}
    finds: error owner-deletes-claims
  - {before: [*own-storage, &pools {metadata.annotations: {strimzi.io/node-pools: enabled}}]}
  - {before: *own-storage, edit: *pools, finds: note not-checked}
  - {before: *own-storage, edit: {spec.kafka.storage: {type: ephemeral}}, finds: warning operator-ignores}
  - before: [*own-storage, &skips {metadata.annotations: {strimzi.io/skip-broker-scaledown-check: "true"}}]
    edit: {spec.kafka.replicas: 1}
    finds: error owner-deletes-claims

node-pool:
  - {edit: {spec.storage.volumes.0.size: 20Gi, spec.replicas: 2}}
  - {edit: {spec.storage.volumes.0.size: 5Gi}, finds: warning operator-ignores}
  - {edit: &one-volume {spec.storage.volumes: [{id: 0, type: persistent-claim, size: 10Gi, class: disk}]}, finds: error claims-stranded}
  - {before: {spec.storage.volumes.1.deleteClaim: true}, edit: *one-volume, finds: error owner-deletes-claims}
  - {before: {spec.storage.volumes.1.deleteClaim: true}, edit: {spec.storage.volumes.1.id: 2}, finds: error owner-deletes-claims}
  - {edit: {spec.storage.volumes.1.type: ephemeral}, finds: warning operator-ignores}
  - {before: {spec.roles: [controller]}, edit: {spec.replicas: 5}, finds: error operator-stalls}
  - {before: {spec.roles: [controller, broker]}, edit: {spec.roles: [controller]}}
  - {edit: {spec.replicas: 1}, with: [[kafka, *skips, {metadata.name: events}]], finds: error claims-stranded}
  - {edit: {spec.replicas: 1}, with: [[kafka, *skips]]}
  - {edit: {metadata.labels: {strimzi.io/cluster: other}}, finds: error claims-stranded}
  - {edit: {spec.storage.volumes.0.selector.disk: fast}, finds: warning operator-ignores}

rabbitmq-cluster:
  - {edit: {spec.image: "rabbitmq:3.13.7"}, finds: warning engine-step-risky}
  - {edit: {spec.image: "rabbitmq:4.1.3"}, finds: error engine-step-fails}
  - {before: {spec.persistence.storage: 0}, edit: {spec.image: "rabbitmq:4.1.3"}}
  - {edit: {spec.persistence.storage: null}}
  - {edit: {spec.override.statefulSet.spec.replicas: 1}, finds: error operator-stalls}
  - {edit: {spec.override.statefulSet.spec.template.spec.containers: [{name: rabbitmq, image: "rabbitmq:3.11"}]}, finds: note not-checked}

eck:
  - {edit: {spec.version: 8.17.4, spec.nodeSets.0.volumeClaimTemplates.0.spec.resources.requests.storage: 20Gi}}
  - {edit: {spec.version: 9.0.1}, finds: error operator-refuses}
  - {before: {spec.version: 8.18.2}, edit: {spec.version: 9.0.1}, finds: warning engine-step-risky}
  - {before: {spec.version: 8.18.2}, edit: {spec.version: 9.1.0}, finds: error engine-step-fails}
  - {edit: {spec.version: 8.17.0}, finds: error operator-refuses}
  - {edit: {spec.nodeSets.0.name: warm, spec.nodeSets.0.volumeClaimTemplates.0.spec.storageClassName: fast}}
  - {edit: {spec.nodeSets.0.count: 1}}
  - edit: &on-scratch {spec.nodeSets.0: {volumeClaimTemplates: null, podTemplate: {spec: {volumes: [{name: elasticsearch-data, emptyDir: {}}]}}}}
    finds: error operator-refuses
  - {before: {spec.nodeSets.0.volumeClaimTemplates: null}, edit: *on-scratch, finds: warning operator-stalls}
  - {edit: [*on-scratch, {spec.nodeSets.0.name: warm}], finds: error owner-deletes-claims}
  - before: {spec.nodeSets.1: {name: masters, count: 3}}
    edit: [*on-scratch, {spec.nodeSets.0.name: warm}]
    finds: error owner-deletes-claims
  - edit: {spec.nodeSets.1: {name: gateway, config: {node.roles: []}, podTemplate: {spec: {volumes: [{name: elasticsearch-data}]}}}}
    before: {spec.nodeSets.1: {name: old, count: 1}}
  - {edit: {spec.nodeSets.0.volumeClaimTemplates.0.metadata.labels.team: a}, finds: error operator-refuses}
  - {edit: {spec.nodeSets.0.volumeClaimTemplates.0.spec.volumeMode: Filesystem}, finds: error operator-refuses}
  - before: {spec.nodeSets.0.volumeClaimTemplates: null}
    edit: {spec.nodeSets.0.volumeClaimTemplates: [{metadata: {name: elasticsearch-data}, spec: {resources: {requests: {storage: 1Gi}}}}]}
    finds: error operator-refuses
  - {edit: {spec.image: "elasticsearch:7.17.9"}, finds: note not-checked}
  - {before: {spec.image: "elasticsearch:8.17.1"}, edit: {spec.image: "elasticsearch:8.17.2", spec.version: 8.17.2}}

opensearch:
  - {edit: {spec.general.version: 3.1.0}, finds: warning engine-step-risky}
  - {edit: {spec.general.version: 2.18.0}, finds: error operator-stalls}
  - {edit: {spec.nodePools.0.diskSize: 20Gi}}
  - {edit: {spec.nodePools.0.persistence.pvc.storageClass: fast}, finds: error operator-refuses}
  - {edit: &renamed {spec.nodePools.0.component: hot}, finds: error claims-stranded}
  - {before: {spec.confMgmt: {}}, edit: *renamed}
  - {edit: {spec.nodePools.0.replicas: 2}, finds: warning claims-stranded}
  - before: {apiVersion: opensearch.opster.io/v1}
    edit: {spec.nodePools.0.replicas: 5}
    release: "opensearchproject/opensearch-operator:3.0.0-alpha"
    finds: error operator-refuses
  - before: {spec.confMgmt.smartScaler: true}
    edit: [*renamed, {spec.nodePools.0.persistence: {pvc: null, emptyDir: {}}}]
    finds: error data-not-persisted

clickhouse:
  - {edit: {spec.templates.podTemplates.0.spec.containers.0.image: "clickhouse/clickhouse-server:25.3.2"}}
  - {edit: {spec.configuration.clusters.0.layout: {shardsCount: null, shards: [{}, {name: "1"}]}}}
  - {edit: {spec.configuration.clusters.0.layout.shardsCount: 1}, finds: error owner-deletes-claims}
  - {edit: {spec.configuration.clusters.0.layout.replicasCount: 1}, finds: warning owner-deletes-claims}
  - {edit: {spec.defaults.templates.dataVolumeClaimTemplate: null}, finds: error owner-deletes-claims}
  - edit:
      spec.defaults.templates.dataVolumeClaimTemplate: null
      spec.templates.podTemplates.0.spec.containers.0.volumeMounts: [{name: data, mountPath: /var/lib/clickhouse}]
  - {before: {spec.useTemplates: [{name: base}]}, edit: {spec.useTemplates: null}, finds: note not-checked}
  - before: {spec.configuration.clusters.0.layout.shardsCount: 1000000000}
    edit: {spec.configuration.clusters.0.layout.shardsCount: 1000}
    finds: note not-checked
  - edit: {spec.templates.podTemplates.0.spec.containers.0.volumeMounts: [{name: data, mountPath: /data}]}
    finds: warning data-location-changed

prometheus:
  - {before: {spec.version: v3.4.0}, edit: {spec.version: v3.5.0, spec.replicas: 1, spec.shards: 2}}
  - {before: {spec.shards: 2}, edit: {spec.shards: 1}, finds: warning claims-stranded}
  - {before: [goes-when-deleted, {spec.shards: 2}], edit: {spec.shards: 1}, finds: error owner-deletes-claims}
  - {before: goes-when-deleted, edit: {spec.serviceName: other}, finds: error owner-deletes-claims}
  - {before: [goes-when-deleted, {kind: ThanosRuler}], finds: warning claims-stranded}
  - {before: goes-when-deleted, edit: {spec.serviceName: prometheus-operated}}
  - {before: goes-when-deleted, edit: {spec.serviceName: other, spec.paused: true}, finds: warning owner-deletes-claims}
  - {before: [goes-when-deleted, {spec.shards: 2}], edit: {spec.shards: 1, spec.paused: true}, finds: warning owner-deletes-claims}
  - {before: {spec.version: v3.1.0}, edit: {spec.image: "prom/prometheus:v2.40.0"}, finds: warning engine-step-risky}

vm-single:
  - {edit: {spec.storage.resources.requests.storage: 20Gi, spec.image.tag: v1.120.0}}
  - {edit: {spec.storage.resources.requests.storage: 20Gi}, with: [fixed-class], finds: warning operator-ignores}
  - {edit: {spec.storage: null}, finds: error data-not-persisted}
  - {finds: warning claims-stranded}
  - {before: {spec.removePvcAfterDelete: true}, finds: error owner-deletes-claims}
  - {before: {apiVersion: operator.victoriametrics.com/v1, kind: VLSingle}, finds: error owner-deletes-claims}

vm-cluster:
  - {edit: {spec.vmstorage.storage.volumeClaimTemplate.metadata.name: data}, finds: error claims-stranded}
  - {edit: {spec.vmstorage.replicaCount: 1}, finds: warning claims-stranded}
  - {edit: {spec.vmstorage: null}, finds: error claims-stranded}
  - before: {spec.vmstorage.claimTemplates: [{metadata: {name: old}}]}
    edit: {spec.vmstorage.claimTemplates.0.metadata.name: new}
    finds: note not-checked
