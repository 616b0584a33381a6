# A case writes an object as a list of layers, applied in order. A layer is the name of an entry below, or a map from
# dotted paths to JSON merge patches. A number in a path picks a list item, null removes a field, and "(null)" sets it
# to null. A path that starts with `app.` leads into the first container.
# The `old` object of a request also gets the layer `stored`.

# Objects

claim:
  apiVersion: v1
  kind: PersistentVolumeClaim
  metadata: {namespace: shop, name: data}
  spec: {accessModes: [ReadWriteOnce], storageClassName: disk, resources: {requests: {storage: 10Gi}}}
bound-claim: [claim, bound]
other-claim: [claim, {metadata.name: logs}]
shared-claim: [claim, {spec.accessModes: [ReadWriteMany]}]
db-0: [bound-claim, {metadata.name: data-db-0, metadata.labels.app: web}]
db-1: [bound-claim, {metadata.name: data-db-1, metadata.labels.app: web}]
db-2: [bound-claim, {metadata.name: data-db-2, metadata.labels.app: web}]
hook-claim: [claim, upgrade-hook]
volume:
  apiVersion: v1
  kind: PersistentVolume
  metadata: {name: pv-1}
  spec: {accessModes: [ReadWriteOnce], persistentVolumeReclaimPolicy: Delete, csi: {driver: ebs.csi.aws.com}}
class:
  apiVersion: storage.k8s.io/v1
  kind: StorageClass
  metadata: {name: disk}
  provisioner: ebs.csi.aws.com
  allowVolumeExpansion: true
default-class: [class, {metadata.annotations: {storageclass.kubernetes.io/is-default-class: "true"}}]
fixed-class: [class, {allowVolumeExpansion: null}]
unknown-class: [class, {provisioner: csi.example.com}]
driver: {apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata.name: csi.example.com, spec.attachRequired: true}

pods:
  apiVersion: apps/v1
  metadata.namespace: shop
  spec:
    selector: {matchLabels: {app: web}}
    template:
      metadata: {labels: {app: web}}
      spec: {containers: [{name: app, image: "app:1", env: [{name: TOKEN, value: hunter2}]}]}
using-data: {spec.template.spec.containers.0.volumeMounts: [{name: data, mountPath: /data}]}
mounting: [using-data, {spec.template.spec.volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]}]
stateless: [pods, {kind: Deployment, metadata.name: web, spec.replicas: 1}]
deployment: [stateless, mounting]
rolling: [deployment, default-numbers]
recreating: [deployment, {spec.strategy.type: Recreate}]
daemon-set: [pods, mounting, {kind: DaemonSet, metadata.name: agent}]
job:
  - pods
  - mounting
  - {apiVersion: batch/v1, kind: Job, metadata.name: backup, spec.selector: null}
  - {spec.template.metadata.labels.app: backup, spec.template.spec.restartPolicy: Never}
cron-job:
  apiVersion: batch/v1
  kind: CronJob
  metadata: {namespace: shop, name: backup}
  spec.jobTemplate.spec.template.spec.volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]
set:
  - pods
  - using-data
  - {kind: StatefulSet, metadata.name: db, spec.replicas: 2, spec.serviceName: db}
  - spec.volumeClaimTemplates:
      - metadata: {name: data}
        spec: {accessModes: [ReadWriteOnce], storageClassName: disk, resources: {requests: {storage: 10Gi}}}
set-with-fixed-claim: [set, mounting, {spec.volumeClaimTemplates: null}]
pod:
  apiVersion: v1
  kind: Pod
  metadata: {namespace: shop, name: web-1}
  spec: {nodeName: node-1, volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]}
  status: {phase: Running}
web-pod: [pod, {metadata.labels.app: web}]
second-web-pod: [web-pod, {metadata.name: web-2, spec.nodeName: node-2}]
db-pod:
  - pod
  - metadata.name: db-0
    metadata.labels: {app: web, statefulset.kubernetes.io/pod-name: db-0, controller-revision-hash: one}
    metadata.ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, name: db, controller: true}]
    spec.volumes.0.persistentVolumeClaim.claimName: data-db-0
    status.conditions: [{type: Ready, status: "True", lastTransitionTime: "2026-03-01T12:00:00Z"}]
second-db-pod:
  - db-pod
  - metadata.name: db-1
    metadata.labels: {statefulset.kubernetes.io/pod-name: db-1}
    spec.volumes.0.persistentVolumeClaim.claimName: data-db-1
deployed-pod:
  - web-pod
  - metadata.ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web-5c8d7, controller: true}]
    metadata.labels.pod-template-hash: 5c8d7
    status.conditions: [{type: Ready, status: "True", lastTransitionTime: "2026-03-01T12:00:00Z"}]
rollout: [deployment, {apiVersion: argoproj.io/v1alpha1, kind: Rollout}]
blue-green: [rollout, {spec.strategy.blueGreen.activeService: web}]
autoscaler:
  apiVersion: autoscaling/v2
  kind: HorizontalPodAutoscaler
  metadata: {namespace: shop, name: web}
  spec: {maxReplicas: 3, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}
service: {apiVersion: v1, kind: Service, metadata: {namespace: shop, name: web}, spec.ports: [{port: 80}]}
secret: {apiVersion: v1, kind: Secret, metadata: {namespace: shop, name: keys}}
config-map: {apiVersion: v1, kind: ConfigMap, metadata: {namespace: shop, name: keys}}
event:
  apiVersion: v1
  kind: Event
  metadata.namespace: shop
  involvedObject: {kind: StatefulSet, name: db}
  firstTimestamp: "2026-03-01T11:59:00Z"
warning: {apiVersion: v1, kind: Event, metadata: {namespace: shop, name: warning}, type: Warning}
event-a: [event, {metadata.name: a, involvedObject.uid: a}]
event-b: [event, {metadata.name: b, involvedObject.uid: b}]
event-c: [event, {metadata.name: c, involvedObject.uid: c}]
prometheus:
  apiVersion: monitoring.coreos.com/v1
  kind: Prometheus
  metadata: {namespace: shop, name: k8s}
  spec: {replicas: 2, storage: {volumeClaimTemplate: {spec: {resources: {requests: {storage: 10Gi}}}}}}
operator: [stateless, {metadata.name: operator, spec.template.spec.containers.0.image: "example.com/prometheus-operator:v1"}]
second-operator: [operator, {metadata.namespace: platform}]
namespace: {apiVersion: v1, kind: Namespace, metadata.name: shop}
postgres-cluster: {apiVersion: postgresql.cnpg.io/v1, kind: Cluster, metadata: {namespace: shop, name: db}, spec.instances: 3}
cluster-definition:
  apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata.name: clusters.postgresql.cnpg.io
  spec: {group: postgresql.cnpg.io, names: {kind: Cluster}}
helm-release:
  apiVersion: helm.toolkit.fluxcd.io/v2
  kind: HelmRelease
  metadata: {namespace: shop, name: db}
  spec.chart.spec: {chart: postgresql, version: 12.1.0}
application:
  apiVersion: argoproj.io/v1alpha1
  kind: Application
  metadata: {namespace: argocd, name: shop, finalizers: [resources-finalizer.argocd.argoproj.io]}
  spec.syncPolicy.automated.prune: true
kustomization:
  apiVersion: kustomize.toolkit.fluxcd.io/v1
  kind: Kustomization
  metadata: {namespace: flux, name: apps}
  spec.prune: true
application-definition:
  - cluster-definition
  - {metadata.name: applications.argoproj.io, spec: {group: argoproj.io, names: {kind: Application}}}
local-volume:
  apiVersion: v1
  kind: PersistentVolume
  metadata: {name: disk-a}
  spec: {accessModes: [ReadWriteOnce], storageClassName: disk, capacity: {storage: 10Gi}, local: {path: /mnt/a}}
quota: {apiVersion: v1, kind: ResourceQuota, metadata: {namespace: shop, name: storage}, spec.hard: {requests.storage: 25Gi}}
node: {apiVersion: v1, kind: Node, metadata.name: node-1, status.allocatable: {cpu: "8", memory: 30Gi}}

# Traits

with-data: {status.resources: [{version: v1, kind: PersistentVolumeClaim, namespace: shop, name: data}]}
data-in-inventory: {status.inventory.entries: [{id: shop_data__PersistentVolumeClaim}, {id: shop_web_apps_Deployment}]}
under-rollout-operator: {metadata.labels.rollout-group: db, spec: {podManagementPolicy: Parallel, updateStrategy: {type: OnDelete}}}
stored: {metadata: {uid: uid-1, resourceVersion: "7", creationTimestamp: "2026-03-01T12:00:00Z"}}
bound:
  spec.volumeName: pv-1
  status: {phase: Bound, capacity: {storage: 10Gi}}
pending: {status.phase: Pending}
fresh: {metadata.creationTimestamp: "2026-03-01T12:59:00Z"}
unready: {status.conditions.0.status: "False"}
only-just: {status.conditions.0.lastTransitionTime: "2026-03-01T12:59:00Z"}
starting: [unready, only-just, pending, {status.containerStatuses: [{state: {waiting: {reason: ContainerCreating}}}]}]
crashing: [unready, only-just, {status.containerStatuses: [{restartCount: 2, state: {waiting: {reason: CrashLoopBackOff}}}]}]
released:
  spec: {capacity: {storage: 10Gi}, claimRef: {namespace: shop, name: data, uid: gone}}
  status: {phase: Released, lastPhaseTransitionTime: "2026-02-20T12:00:00Z"}
terminating: {metadata: {deletionTimestamp: "2026-03-01T12:05:00Z", finalizers: [kubernetes.io/pvc-protection]}}
owned: {metadata.ownerReferences: [{apiVersion: example.com/v1, kind: Database, name: db, uid: owner, controller: true}]}
protected: {metadata.labels: {statewarden/protect: "true"}}
kept: {metadata.annotations: {helm.sh/resource-policy: keep}}
kept-by-argo: {metadata.annotations: {argocd.argoproj.io/sync-options: Prune=false}}
kept-by-flux: {metadata.annotations: {kustomize.toolkit.fluxcd.io/prune: disabled}}
forced-by-argo: {metadata.annotations: {argocd.argoproj.io/sync-options: "Force=true,Replace=true"}}
forced-by-flux: {metadata.annotations: {kustomize.toolkit.fluxcd.io/force: enabled}}
replaced-by-argo: {metadata.annotations: {argocd.argoproj.io/sync-options: Replace=true}}
presync-hook: {metadata.annotations: {argocd.argoproj.io/hook: PreSync}}
deleted-on-failure: {metadata.annotations: {argocd.argoproj.io/hook-delete-policy: HookFailed}}
patched-by-helm: {metadata.managedFields: [{manager: helm-controller, operation: Update, fieldsV1: {"f:spec": {}}}]}
applied-by-helm: {metadata.managedFields: [{manager: helm-controller, operation: Apply, fieldsV1: {"f:spec": {}}}]}
in-helm-release: {metadata.annotations: {meta.helm.sh/release-name: shop, meta.helm.sh/release-namespace: shop}}
in-kustomization: {metadata.labels: {kustomize.toolkit.fluxcd.io/name: apps, kustomize.toolkit.fluxcd.io/namespace: flux}}
retained: {spec.persistentVolumeReclaimPolicy: Retain}
goes-when-deleted: {spec.persistentVolumeClaimRetentionPolicy.whenDeleted: Delete}
goes-when-scaled: {spec.persistentVolumeClaimRetentionPolicy.whenScaled: Delete}
mounts-logs: {spec.template.spec.volumes.0.persistentVolumeClaim.claimName: logs}
restored: {metadata.labels: {velero.io/restore-name: nightly}}
upgrade-hook: {metadata.annotations: {helm.sh/hook: "pre-install, pre-upgrade"}}
install-hook: {metadata.annotations: {helm.sh/hook: pre-install}}
scratch: {metadata.annotations: {helm.sh/hook-delete-policy: "hook-succeeded,before-hook-creation"}}
autoresized: {metadata.annotations: {resize.topolvm.io/storage_limit: 100Gi}}
autoresizing-class: [class, {metadata.annotations: {resize.topolvm.io/enabled: "true"}}]
grown: {spec.resources.requests.storage: 20Gi}
shrunk: {spec.resources.requests.storage: 5Gi}
resize-failed:
  spec.resources.requests.storage: 15Gi
  status.conditions: [{type: ControllerResizeError, status: "True", message: quota exceeded}]
template-grown: {spec.volumeClaimTemplates.0.spec.resources.requests.storage: 20Gi}
chart-1: {spec.volumeClaimTemplates.0.metadata.labels: {helm.sh/chart: db-1.0.0}}
chart-2: {spec.volumeClaimTemplates.0.metadata.labels: {helm.sh/chart: db-1.1.0}}
new-image: {spec.template.spec.containers.0.image: "app:2"}
new-selector: {spec.selector.matchLabels.tier: data, spec.template.metadata.labels.tier: data}
relabelled: {metadata.labels.team: storage}
two-replicas: {spec.replicas: 2}
pinned: {spec.template.spec.nodeSelector: {kubernetes.io/hostname: node-1}}
follows-web:
  spec.template.spec.affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution:
    - {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: web}}}
two-claims:
  spec.template.spec.containers.0.volumeMounts: [{name: data, mountPath: /data}, {name: logs, mountPath: /logs}]
  spec.template.spec.volumes:
    - {name: data, persistentVolumeClaim: {claimName: data}}
    - {name: logs, persistentVolumeClaim: {claimName: logs}}
unmounted: {spec.template.spec.containers.0.volumeMounts: null}
following: [follows-web, {metadata.name: api, spec.selector.matchLabels.app: api, spec.template.metadata.labels.app: api}]
secret-volume:
  spec.template.spec.volumes: [{name: keys, secret: {secretName: keys}}]
  spec.template.spec.containers.0.volumeMounts: [{name: keys, mountPath: /keys}]
default-numbers: {spec.strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 25%, maxUnavailable: 25%}}}
zero-downtime: {spec.strategy.rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}
one-and-one: {spec.strategy.rollingUpdate: {maxSurge: 1, maxUnavailable: 1}}
no-surge: {spec.strategy.rollingUpdate: {maxSurge: 0, maxUnavailable: 1}}
to-recreate: {spec.strategy.type: Recreate, spec.strategy.rollingUpdate: null}
repaired: [to-recreate, {metadata.annotations: {statewarden/mutated: rwo-rollout-deadlock=recreate}}]
repaired-no-surge: [no-surge, {metadata.annotations: {statewarden/mutated: rwo-rollout-deadlock=noSurge}}]
unrecorded: {metadata.annotations: null}
owns-strategy:
  metadata.managedFields:
    - manager: helm
      operation: Apply
      fieldsV1: {"f:spec": {"f:strategy": {"f:type": {}, "f:rollingUpdate": {"f:maxSurge": {}, "f:maxUnavailable": {}}}}}

# Engines, and layers over their container

engine: [set, {spec.replicas: 1}, {app.readinessProbe: {tcpSocket: {port: 1}}}]
postgres: [engine, {app.image: "postgres:16.4", app.volumeMounts.0.mountPath: /var/lib/postgresql/data}]
bitnami-postgres: [engine, {app.image: "bitnami/postgresql:16.4.0", app.volumeMounts.0.mountPath: /bitnami/postgresql}]
mysql: [engine, {app.image: "mysql:8.0.39", app.volumeMounts.0.mountPath: /var/lib/mysql}]
mongo: [engine, {app.image: "mongo:5.0.26", app.volumeMounts.0.mountPath: /data/db}]
redis: [engine, {app.image: "redis:7.2.5"}]
rabbitmq: [engine, {app.image: "rabbitmq:3.12.14-management", app.volumeMounts.0.mountPath: /var/lib/rabbitmq}]
elasticsearch:
  - engine
  - app.image: docker.elastic.co/elasticsearch/elasticsearch:7.10.2
    app.volumeMounts.0.mountPath: /usr/share/elasticsearch/data
minio: [engine, {app.image: "minio/minio:RELEASE.2021-04-22T15-44-28Z", app.args: [server, /data]}]
ready: {status: {observedGeneration: 1, replicas: 1, updatedReplicas: 1, readyReplicas: 1}, metadata.generation: 1}
to-17: {app.image: "postgres:17.2"}
in-subfolder: {app.volumeMounts.0.subPath: db}
converter:
  spec.template.spec.initContainers: [{name: convert, image: "tools:1", volumeMounts: [{name: data, mountPath: /v}]}]
unseen-variables: {app.envFrom: [{secretRef: {name: elsewhere}}]}
password-from-keys: {app.env: [{name: POSTGRES_PASSWORD, valueFrom: {secretKeyRef: {name: keys, key: password}}}]}
old-password: [secret, {stringData.password: hunter2}]
new-password: [secret, {stringData.password: hunter2-again}]
on-scratch: {spec.template.spec.volumes: [{name: data, emptyDir: {}}], spec.volumeClaimTemplates: null}

# Operators' resources, and layers over them

resource: {metadata: {namespace: shop, name: db}}
cloudnative-pg:
  - postgres-cluster
  - spec: {imageName: "ghcr.io/cloudnative-pg/postgresql:16.9-standard-bookworm", storage: {size: 10Gi, storageClass: disk}}
zalando:
  - resource
  - {apiVersion: acid.zalan.do/v1, kind: postgresql}
  - spec: {numberOfInstances: 2, postgresql: {version: "16"}, volume: {size: 10Gi, storageClass: disk}}
crunchy:
  - resource
  - {apiVersion: postgres-operator.crunchydata.com/v1beta1, kind: PostgresCluster}
  - spec:
      postgresVersion: 16
      instances:
        - name: main
          replicas: 2
          dataVolumeClaimSpec: &ten-gibibytes {storageClassName: disk, resources: {requests: {storage: 10Gi}}}
      backups: {pgbackrest: {repos: [{name: repo1, volume: {volumeClaimSpec: *ten-gibibytes}}]}}
second-instance-set: {spec.instances.1: {name: spare, dataVolumeClaimSpec: *ten-gibibytes}}
percona-postgres: [crunchy, {apiVersion: pgv2.percona.com/v2, kind: PerconaPGCluster}]
xtradb:
  - resource
  - {apiVersion: pxc.percona.com/v1, kind: PerconaXtraDBCluster, spec.crVersion: 1.19.0}
  - spec.pxc: {size: 3, image: "percona/percona-xtradb-cluster:5.7.44-31.65", volumeSpec: {persistentVolumeClaim: *ten-gibibytes}}
percona-mongodb:
  - resource
  - {apiVersion: psmdb.percona.com/v1, kind: PerconaServerMongoDB, spec.image: "percona/percona-server-mongodb:6.0.9-7"}
  - spec.replsets: [{name: rs0, size: 3, volumeSpec: {persistentVolumeClaim: *ten-gibibytes}}]
mariadb:
  - resource
  - {apiVersion: k8s.mariadb.com/v1alpha1, kind: MariaDB}
  - spec: {image: "mariadb:11.4.5", replicas: 3, galera: {enabled: true}, storage: {size: 10Gi, storageClassName: disk}}
mongodb-community:
  - resource
  - {apiVersion: mongodbcommunity.mongodb.com/v1, kind: MongoDBCommunity, spec: {members: 3, version: 6.0.5}}
  - spec.statefulSet.spec.volumeClaimTemplates: [{metadata: {name: data-volume}, spec: *ten-gibibytes}]
mongodb-enterprise:
  - resource
  - {apiVersion: mongodb.com/v1, kind: MongoDB, spec: {type: ReplicaSet, members: 3, version: 6.0.5-ent}}
  - spec.podSpec.persistence.single: {storage: 10Gi, storageClass: disk}
kafka: [resource, {apiVersion: kafka.strimzi.io/v1, kind: Kafka, spec.kafka.version: 4.1.0}]
node-pool:
  - resource
  - {apiVersion: kafka.strimzi.io/v1, kind: KafkaNodePool, metadata.labels: {strimzi.io/cluster: events}}
  - spec: {replicas: 3, roles: [broker], storage: {type: jbod, volumes: []}}
  - spec.storage.volumes.0: &jbod-volume {id: 0, type: persistent-claim, size: 10Gi, class: disk}
  - {spec.storage.volumes.1: *jbod-volume, spec.storage.volumes.1.id: 1}
rabbitmq-cluster:
  - resource
  - {apiVersion: rabbitmq.com/v1beta1, kind: RabbitmqCluster}
  - spec: {replicas: 3, image: "rabbitmq:3.12.14", persistence: {storage: 10Gi, storageClassName: disk}}
rabbitmq-set:
  - set
  - {metadata.name: db-server, spec.replicas: 3, spec.volumeClaimTemplates.0.metadata.name: persistence}
eck:
  - resource
  - {apiVersion: elasticsearch.k8s.elastic.co/v1, kind: Elasticsearch, spec.version: 8.17.1}
  - spec.nodeSets: [{name: hot, count: 3, volumeClaimTemplates: [{metadata: {name: elasticsearch-data}, spec: *ten-gibibytes}]}]
opensearch:
  - resource
  - {apiVersion: opensearch.org/v1, kind: OpenSearchCluster, spec.general.version: 2.19.2}
  - spec.nodePools: [{component: data, replicas: 3, diskSize: 10Gi, persistence: {pvc: {storageClass: disk}}}]
clickhouse:
  - resource
  - {apiVersion: clickhouse.altinity.com/v1, kind: ClickHouseInstallation}
  - spec.configuration.clusters: [{name: main, layout: {shardsCount: 2, replicasCount: 2}}]
    spec.defaults.templates: {dataVolumeClaimTemplate: data, podTemplate: server}
    spec.templates.volumeClaimTemplates: [{name: data, spec: *ten-gibibytes}]
    spec.templates.podTemplates: [{name: server, spec: {containers: [{name: clickhouse, image: "clickhouse/clickhouse-server:25.3.1"}]}}]
vm-single: [resource, {apiVersion: operator.victoriametrics.com/v1beta1, kind: VMSingle, spec.storage: *ten-gibibytes}]
vm-cluster:
  - resource
  - {apiVersion: operator.victoriametrics.com/v1beta1, kind: VMCluster}
  - spec.vmstorage: {replicaCount: 2, storage: {volumeClaimTemplate: {spec: *ten-gibibytes}}}
other-database:
  - resource
  - {apiVersion: example.com/v1, kind: Database, spec: {version: "1.0", replicas: 1, storage: {size: 10Gi}}}

# Layers over a request

audit: {userInfo.username: null}
by-helm: {options.fieldManager: helm}
by-operator: {userInfo.username: "system:serviceaccount:operators:db"}
by-controller: {userInfo.username: "system:serviceaccount:kube-system:statefulset-controller"}
by-garbage-collector: {userInfo.username: "system:serviceaccount:kube-system:generic-garbage-collector"}
by-namespace-controller: {userInfo.username: "system:serviceaccount:kube-system:namespace-controller"}
orphaning: {options.propagationPolicy: Orphan}
