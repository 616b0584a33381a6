policy: claim-protection

requests:
  - name: an operator's resource
    old: postgres-cluster
    expect: warn
    says: ["deletes PVC shop/db-*"]

  - name: a protected one
    old: [postgres-cluster, protected]
    expect: deny
    says: ["remove the label"]

  - name: one that keeps its claims
    old:
      - {apiVersion: kafka.strimzi.io/v1beta2, kind: KafkaNodePool, metadata: {namespace: shop, name: db},
        spec: {storage: {type: persistent-claim}}}
      - protected
    expect: allow

  - name: a Namespace
    old: namespace
    expect: allow

  - name: a protected Namespace
    old: [namespace, protected]
    expect: deny
    says: ["every PVC in it"]

  - name: one that is exempt
    old: [namespace, protected]
    settings: {exempt: {namespaces: [shop]}}
    expect: allow

  - name: one that is being deleted already
    old: [namespace, protected, terminating]
    expect: allow

  - name: an instance set is renamed
    old: crunchy
    new: &set-renamed {spec.instances.0.name: primary}
    expect: warn
    says: [db-main-*-pgdata]

  - name: the same, protected
    old: [crunchy, protected]
    new: *set-renamed
    expect: deny

  - name: the same, as it drops its protection
    old: [crunchy, protected]
    new: [*set-renamed, {metadata.labels: null}]
    expect: deny

  - name: a set is removed beside one that stays
    old: [crunchy, second-instance-set]
    new: {spec.instances: [{name: spare, dataVolumeClaimSpec: {storageClassName: disk, resources: {requests: {storage: 10Gi}}}}]}
    expect: warn

  - name: an Application, whose PVC is only kept from pruning
    old: [application, with-data]
    cluster: [[bound-claim, stored, kept-by-argo]]
    expect: warn
    says: [shop/data, Delete=false]

  - name: one whose PVC is kept from deletion
    old: [application, with-data]
    cluster: [[bound-claim, stored, {metadata.annotations: {argocd.argoproj.io/sync-options: Delete=false}}]]
    expect: allow

  - name: one whose PVC is protected
    old: [application, with-data]
    cluster: [[bound-claim, stored, protected]]
    expect: deny

  - name: one whose protected PVC has a retained volume
    old: [application, with-data]
    cluster: [[bound-claim, stored, protected], [volume, retained]]
    expect: warn
    says: [retained]

  - name: one without a finalizer
    old: [application, with-data, protected, {metadata.finalizers: null}]
    cluster: [[bound-claim, stored]]
    expect: allow

  - name: one whose PVC is gone
    old: [application, with-data, protected]
    expect: allow

  - name: one for another cluster, whose PVC is not the one here
    old: [application, with-data, {spec.destination.name: edge}]
    cluster: [[bound-claim, stored, protected]]
    expect: warn
    says: [PersistentVolumeClaim shop/data, could not be checked]

  - name: a protected Kustomization
    old: [kustomization, data-in-inventory, protected]
    cluster: [[bound-claim, stored]]
    expect: deny
    says: ["kustomize.toolkit.fluxcd.io/prune: disabled"]

  - name: one that orphans
    old: [kustomization, data-in-inventory, protected, {spec.deletionPolicy: Orphan}]
    cluster: [[bound-claim, stored]]
    expect: allow

  - name: one with a StatefulSet that takes its PVCs along
    old: &with-set [kustomization, {status.inventory.entries: [{id: shop_db_apps_StatefulSet}]}]
    cluster: [[set, stored, goes-when-deleted]]
    expect: warn
    says: [shop/data-db-0]

  - name: one with a StatefulSet that leaves them
    old: *with-set
    cluster: [set]
    expect: allow

  - name: one with a HelmRelease, which a module may not read
    old: &with-release [kustomization, {status.inventory.entries: [{id: shop_db_helm.toolkit.fluxcd.io_HelmRelease}]}]
    expect: warn
    says: [HelmRelease shop/db]

  - name: a HelmRelease whose chart keeps the PVC
    old: [helm-release, data-in-inventory]
    cluster: [[bound-claim, stored, kept]]
    expect: allow

  - name: one whose PVC was annotated by hand, which an uninstall does not see
    old: [helm-release, data-in-inventory]
    cluster:
      - - bound-claim
        - stored
        - kept
        - metadata.managedFields:
            - manager: kubectl-annotate
              operation: Update
              fieldsV1: {"f:metadata": {"f:annotations": {"f:helm.sh/resource-policy": {}}}}
    expect: warn
    says: [in the chart]

  - name: one without an inventory
    old: helm-release
    expect: warn
    says: [could not be checked]

  - name: the same, protected
    old: [helm-release, protected]
    expect: deny

  - name: the CRD of Applications
    old: application-definition
    expect: warn
    says: [every Application]

  - name: an operator's protected CRD
    old: [cluster-definition, protected]
    expect: deny

  - name: any other CRD
    old: [cluster-definition, protected, {spec.group: example.com}]
    expect: allow

  - name: a Kustomization whose PVC another has adopted
    old: [kustomization, data-in-inventory, protected]
    cluster: [[bound-claim, stored, in-kustomization, {metadata.labels: {kustomize.toolkit.fluxcd.io/name: data}}]]
    expect: allow

  - name: an Application whose PVC another has adopted
    old: [application, with-data, protected]
    cluster: [[bound-claim, stored, {metadata.annotations: {argocd.argoproj.io/tracking-id: "data:/PersistentVolumeClaim:shop/data"}}]]
    expect: allow

  - name: an Application with a database of a kind that no rule knows, and an ingress
    old:
      - application
      - status.resources:
          - {group: example.com, kind: RedisFailover, namespace: shop, name: db}
          - {group: traefik.io, kind: IngressRoute, namespace: shop, name: web}
    expect: warn
    says: [RedisFailover shop/db]
    never: [IngressRoute]

upgrades:
  - name: a Namespace takes a kept claim
    deployed: [namespace, [claim, kept]]
    settings: {deployer: helm}
    expect: error
    says: ["PVC shop/data", "helm.sh/resource-policy: keep"]

  - name: and those of a StatefulSet outside the release
    deployed: [namespace]
    cluster: [set]
    expect: error
    says: ["PVC shop/data-db-0", "for Flux"]

  - name: one that is kept itself
    deployed: [[namespace, kept], claim]
    settings: {deployer: helm}
    expect: nothing

  - name: by one tool alone
    deployed: [[namespace, kept], claim]
    expect: warning
    says: ["if Argo CD or Flux deploys it"]

  - name: one without claims
    deployed: [namespace]
    cluster: [[namespace, stored]]
    live: true
    expect: nothing

  - name: one whose claims cannot be seen
    deployed: [namespace]
    expect: note

  - name: a renamed database
    deployed: [postgres-cluster]
    render: [[postgres-cluster, {metadata.name: main}]]
    expect: error
    says: ["is renamed to main, which starts empty"]

  - name: with its claims in sight
    deployed: [postgres-cluster]
    cluster: [[claim, {metadata: {name: db-4, ownerReferences: [{apiVersion: postgresql.cnpg.io/v1, kind: Cluster, name: db}]}}]]
    expect: error
    says: ["PVC shop/db-4"]

  - name: under kubectl
    deployed: [postgres-cluster]
    settings: {deployer: kubectl}
    expect: nothing

  - name: Cluster API's kind of the same name
    deployed: [[postgres-cluster, {apiVersion: cluster.x-k8s.io/v1beta1}]]
    expect: nothing

  - name: Zalando
    deployed:
      - {apiVersion: acid.zalan.do/v1, kind: postgresql, metadata: {namespace: shop, name: db},
        spec: {numberOfInstances: 2}}
    expect: error
    says: ["shop/pgdata-db-0"]

  - name: Crunchy
    deployed:
      - {apiVersion: postgres-operator.crunchydata.com/v1beta1, kind: PostgresCluster, metadata: {namespace: shop, name: db},
        spec: {instances: [{name: a}]}}
    expect: error
    says: ["shop/db-a-*"]

  - name: ECK
    deployed:
      - {apiVersion: elasticsearch.k8s.elastic.co/v1, kind: Elasticsearch, metadata: {namespace: shop, name: db},
        spec: {nodeSets: [{name: all}]}}
    expect: error

  - name: ECK told to keep them
    deployed:
      - [{apiVersion: elasticsearch.k8s.elastic.co/v1, kind: Elasticsearch, metadata: {namespace: shop, name: db},
        spec: {nodeSets: [{name: all}]}}, {spec.volumeClaimDeletePolicy: DeleteOnScaledownOnly}]
    expect: nothing

  - name: RabbitMQ
    deployed:
      - {apiVersion: rabbitmq.com/v1beta1, kind: RabbitmqCluster, metadata: {namespace: shop, name: db},
        spec: {replicas: 3}}
    expect: error
    says: ["shop/persistence-db-server-0"]

  - name: RabbitMQ without storage
    deployed:
      - [{apiVersion: rabbitmq.com/v1beta1, kind: RabbitmqCluster, metadata: {namespace: shop, name: db},
        spec: {replicas: 3}}, {spec.persistence.storage: 0Gi}]
    expect: nothing

  - name: Strimzi told to delete them
    deployed:
      - [{apiVersion: kafka.strimzi.io/v1beta2, kind: KafkaNodePool, metadata: {namespace: shop, name: db},
        spec: {storage: {type: persistent-claim}}}, {spec.storage.deleteClaim: true}]
    expect: error

  - name: a Prometheus that is removed with its claims
    deployed: [[prometheus, goes-when-deleted]]
    expect: error

  - name: one that is renamed is left to claims-stranded
    deployed: [[prometheus, goes-when-deleted]]
    render: [[prometheus, {metadata.name: main}]]
    expect: nothing

  - name: a CRD with resources
    deployed: [cluster-definition]
    cluster: [postgres-cluster]
    expect: error
    says: ["PVC shop/db-*"]

  - name: a CRD without any
    deployed: [cluster-definition]
    expect: nothing

  - name: an unknown CRD whose resources own claims
    deployed: [[cluster-definition, {spec: {group: example.com, names: {kind: Database}}}]]
    cluster: [[claim, owned]]
    expect: error

  - name: a renamed node pool that deletes its claims
    old:
      apiVersion: kafka.strimzi.io/v1
      kind: KafkaNodePool
      metadata: {namespace: shop, name: brokers, labels: {strimzi.io/cluster: events}}
      spec.storage: {type: persistent-claim, deleteClaim: true}
    new:
      metadata.name: nodes
    expect: error
    says: [data-events-brokers-*, is renamed to nodes]

  - name: a HelmRelease is removed with the owners of PVCs
    deployed: &owners [[set, goes-when-deleted], postgres-cluster]
    old_unit: helm-release
    expect: error

  - name: one that orphans spares those
    deployed: *owners
    old_unit: &orphaning [helm-release, {spec.uninstall.deletionPropagation: orphan}]
    expect: nothing

  - name: but not a PVC of its own
    old: claim
    old_unit: *orphaning
    expect: error

  - name: nor those that an operator deletes itself
    old: {apiVersion: acid.zalan.do/v1, kind: postgresql, metadata: {namespace: shop, name: db}}
    old_unit: *orphaning
    expect: error

  - name: another release has adopted the PVC
    old: claim
    cluster: &adopted [[bound-claim, stored, in-helm-release]]
    old_unit: helm-release
    expect: warning
    says: [Helm 4.3]

  - name: which a controller with Helm 3 does not look at
    old: claim
    cluster: *adopted
    old_unit: [helm-release, {apiVersion: helm.toolkit.fluxcd.io/v2beta2}]
    expect: error

  - name: the PVC is marked as the release's own
    old: claim
    cluster: *adopted
    old_unit: [helm-release, {spec.releaseName: shop}]
    expect: error

  - name: under a name that Flux has shortened
    old: claim
    cluster:
      - - bound-claim
        - stored
        - in-helm-release
        - metadata.annotations: {meta.helm.sh/release-name: shop-a-release-with-a-name-that-is-far-t-0123456789ab}
    old_unit: [helm-release, {spec.targetNamespace: shop, metadata.name: a-release-with-a-name-that-is-far-too-long-for-helm}]
    expect: error

  - name: an Application that keeps by default is removed
    old: claim
    old_unit: &keeping [application, {spec.syncPolicy.syncOptions: [Delete=false]}]
    expect: nothing

  - name: the PVC's own option outranks that
    old: [claim, {metadata.annotations: {argocd.argoproj.io/sync-options: Delete=true}}]
    old_unit: *keeping
    expect: error
    says: ["Prune=false,Delete=false"]

  - name: an operator's resource that Argo CD replaces by force
    old: [postgres-cluster, forced-by-argo]
    new: []
    unit: application
    expect: error
    says: [shop/db-*, "Force=true,Replace=true"]

  - name: a Namespace is only updated
    old: [namespace, forced-by-argo]
    new: []
    deployed: [claim]
    render: [claim]
    unit: application
    expect: nothing

  - name: a HelmRelease begins to uninstall on failure
    old: claim
    new: []
    old_unit: helm-release
    unit: &uninstalling [helm-release, {spec.upgrade.remediation: {strategy: uninstall, retries: 2}}]
    expect: warning
    says: [is uninstalled if an upgrade fails, shop/data, rollback]

  - name: and an object of it is refused
    deployed: [claim, set]
    render: [claim, [set, template-grown]]
    unit: *uninstalling
    expect: error warning
    says: [StatefulSet shop/db will fail the upgrade, shop/data, frozen-field-changed]

  - name: or it never becomes ready
    deployed: [claim, postgres]
    render: &crashing [claim, [postgres, to-17]]
    unit: *uninstalling
    expect: error warning
    says: [engine-step-fails]

  - name: which is no failure if Helm does not wait
    deployed: [claim, postgres]
    render: *crashing
    unit: [*uninstalling, {spec.upgrade.disableWait: true}]
    expect: warning

  - name: only the last failure is remediated
    old: claim
    new: shrunk
    unit: [*uninstalling, {spec.upgrade.remediation: {retries: 0, remediateLastFailure: true}}]
    expect: error warning

  - name: without retries nothing is remediated
    old: claim
    new: shrunk
    unit: [*uninstalling, {spec.upgrade.remediation.retries: null}]
    expect: nothing

  - name: nor where a failed upgrade is only tried again
    old: claim
    new: shrunk
    unit: [*uninstalling, {spec.upgrade.strategy.name: RetryOnFailure}]
    expect: nothing

  - name: the uninstall reads the failed revision's keep annotation
    old: claim
    new: [shrunk, kept]
    unit: *uninstalling
    expect: nothing

  - name: so one that the change removes keeps nothing
    old: [claim, kept]
    new: [shrunk, unrecorded]
    unit: *uninstalling
    expect: error warning

  - name: a set's PVCs outlive the uninstall
    old: set
    new: template-grown
    unit: *uninstalling
    expect: nothing

  - name: unless they go with it
    old: [set, goes-when-deleted]
    new: template-grown
    unit: *uninstalling
    expect: error warning

  - name: a PVC that comes with the failed upgrade has no data yet
    old: set
    new: template-grown
    render: [claim]
    unit: *uninstalling
    expect: warning

  - name: a left-over hook that fails the upgrade
    deployed: [claim, &kept-hook [job, upgrade-hook, {metadata.annotations: {helm.sh/hook-delete-policy: hook-failed}}]]
    render: [claim, *kept-hook]
    cluster: [[*kept-hook, stored]]
    unit: [*uninstalling, {spec.upgrade.serverSideApply: disabled}]
    expect: error warning

  - name: and one that only does not run again
    deployed: [claim, *kept-hook]
    render: [claim, *kept-hook]
    cluster: [[*kept-hook, stored]]
    unit: *uninstalling
    expect: warning

  - name: force answers the operator's refusal
    old: [cloudnative-pg, forced-by-flux]
    new: {spec.storage.size: 5Gi}
    settings: {deployer: flux}
    expect: error
    says: [which the operator refuses]

  - name: force, and a refusal that depends on the class
    old: [eck, forced-by-flux]
    new: {spec.nodeSets.0.volumeClaimTemplates.0.spec.resources.requests.storage: 20Gi}
    cluster: [fixed-class]
    settings: {deployer: flux}
    expect: error

  - name: force without a refusal
    old: [cloudnative-pg, forced-by-flux]
    new: {spec.instances: 2}
    settings: {deployer: flux}
    expect: note
    says: [server-side dry run]

  - name: a resource of an unknown kind owns a PVC
    deployed: [other-database]
    cluster: [[bound-claim, owned]]
    settings: {deployer: helm}
    expect: error
    says: [PVC shop/data]

  - name: one of the same name in another API group does
    deployed: [[other-database, {apiVersion: example.org/v1}]]
    cluster: [[bound-claim, owned]]
    settings: {deployer: helm}
    expect: nothing

  - name: its PVCs are seen to have no owner
    deployed: [rabbitmq-cluster]
    cluster: [[bound-claim, stored, {metadata.name: persistence-db-server-0}]]
    settings: {deployer: helm}
    expect: nothing

  - name: a removed Application is followed through its live status
    deployed: [application]
    cluster: [[application, stored, with-data], [bound-claim, stored]]
    settings: {deployer: argocd}
    expect: error
    says: [shop/data]

  - name: a PVC in its status is outside the input
    deployed: [[application, stored, with-data]]
    settings: {deployer: argocd}
    expect: warning
    says: [--live]

  - name: nothing deletes the Application
    deployed: [[application, stored, with-data]]
    cluster: [claim]
    settings: {deployer: kubectl}
    expect: nothing

  - name: a Kustomization lists itself, and a HelmRelease whose PVC has its labels
    deployed: [kustomization]
    live: true
    cluster:
      - - kustomization
        - stored
        - status.inventory.entries:
            - id: flux_apps_kustomize.toolkit.fluxcd.io_Kustomization
            - id: shop_db_helm.toolkit.fluxcd.io_HelmRelease
      - [helm-release, stored, {status.inventory.entries: [{id: shop_data__PersistentVolumeClaim}]}]
      - [bound-claim, stored]
    settings: {deployer: flux}
    expect: error

  - name: a HelmRelease without an inventory is followed by its labels
    deployed: [helm-release]
    cluster: [[bound-claim, {metadata.labels: {helm.toolkit.fluxcd.io/name: db, helm.toolkit.fluxcd.io/namespace: shop}}]]
    settings: {deployer: flux}
    expect: error

  - name: a CRD from a chart's crds folder outlives its HelmRelease
    deployed:
      - [helm-release, stored, {status.inventory.entries: [{id: _clusters.postgresql.cnpg.io_apiextensions.k8s.io_CustomResourceDefinition}]}]
    cluster: [cluster-definition, postgres-cluster]
    settings: {deployer: flux}
    expect: nothing

  - name: the CRD of Applications goes, and one of them has a PVC
    deployed: [application-definition]
    cluster: [[application, stored, with-data], bound-claim]
    settings: {deployer: helm}
    expect: error
    says: [every Application, shop/data]

  - name: the same, with none in the input
    deployed: [application-definition]
    settings: {deployer: helm}
    expect: warning

  - name: the same, with none in the cluster
    deployed: [application-definition]
    live: true
    cluster: [[application-definition, stored]]
    settings: {deployer: helm}
    expect: nothing

  - name: a Namespace whose only PVC has a retained volume
    deployed: [namespace, claim, local-volume]
    settings: {deployer: flux}
    expect: warning

  - name: one that has a StatefulSet too
    deployed: [namespace, claim, local-volume, set]
    settings: {deployer: flux}
    expect: error

  - name: an operator's resource whose class retains volumes
    deployed: [cloudnative-pg]
    cluster: [&retaining [class, {reclaimPolicy: Retain}]]
    settings: {deployer: flux}
    expect: warning
    says: [set to be retained]

  - name: but one of its volumes is seen not to be
    deployed: [zalando]
    cluster: [*retaining, [bound-claim, stored, {metadata.name: pgdata-db-1}], volume]
    settings: {deployer: flux}
    expect: error

  - name: an Application lists a resource of an unknown kind that owns a PVC
    deployed: [[application, stored, {status.resources: [{group: example.com, kind: Database, namespace: shop, name: db}]}]]
    cluster: [[bound-claim, owned]]
    settings: {deployer: argocd}
    expect: error

  - name: a Kustomization lists a Namespace whose PVCs are outside the input
    deployed: [[kustomization, stored, {status.inventory.entries: [{id: _shop__Namespace}]}]]
    cluster: [[namespace, stored]]
    settings: {deployer: flux}
    expect: warning
