policy: frozen-fields
cluster: [class, db-0, db-1]

requests:
  - name: a larger template
    old: set
    new: template-grown
    expect: deny
    says:
      - 'spec.volumeClaimTemplates[0].spec.resources.requests.storage from "10Gi" to "20Gi"'
      - grow each PVC
      - |-
        kubectl -n shop patch pvc data-db-0 --type=merge -p '{"spec":{"resources":{"requests":{"storage":"20Gi"}}}}'
          kubectl -n shop patch pvc data-db-1 --type=merge -p '{"spec":{"resources":{"requests":{"storage":"20Gi"}}}}'
          kubectl -n shop delete statefulset db --cascade=orphan
    never: [data-db-2, not enough, keep their spec, relabel them, scaled-down, replicas]

  - name: ordinals start elsewhere
    old:
      - set
      - spec.ordinals.start: 5
    new: template-grown
    cluster:
      - class
      - [bound-claim, {metadata.name: data-db-5}]
      - [bound-claim, {metadata.name: data-db-6}]
    expect: deny
    says: [data-db-5, data-db-6]
    never: [data-db-0]

  - name: a claim that is large enough is skipped
    old: set
    new: template-grown
    cluster:
      - class
      - db-1
      - - bound-claim
        - grown
        - metadata.name: data-db-0
    expect: deny
    says: [data-db-1]
    never: [data-db-0]

  - name: too many replicas to print
    old:
      - set
      - spec.replicas: 51
    new: template-grown
    expect: deny
    says: [too many]
    never: [kubectl]

  - name: which one command does not mind
    old:
      - set
      - spec.replicas: 51
    new:
      spec.serviceName: other
    expect: deny
    says: [--cascade=orphan]

  - name: a class that cannot expand
    old: set
    new: template-grown
    cluster: [fixed-class, db-0]
    expect: deny
    says: [cannot expand]
    never: [kubectl]

  - name: a default class that cannot
    old:
      - set
      - spec.volumeClaimTemplates.0.spec.storageClassName: null
    new: template-grown
    cluster:
      - - default-class
        - allowVolumeExpansion: false
      - [db-0, {spec.storageClassName: null, spec.volumeName: null}]
    expect: deny
    says: [cannot expand]

  - name: a smaller template
    old: [set, template-grown]
    new:
      spec.volumeClaimTemplates.0.spec.resources.requests.storage: 1Gi
    expect: deny
    says: [cannot shrink]
    never: [kubectl]

  - name: a renamed template
    old: set
    new:
      spec.volumeClaimTemplates.0.metadata.name: db
    expect: deny
    says: ['from ["data"] to ["db"]', empty PVCs]
    never: [kubectl]

  - name: another class
    old: set
    new:
      spec.volumeClaimTemplates.0.spec.storageClassName: fast
    expect: deny
    says: [Existing PVCs keep their spec, --cascade=orphan]

  - name: an empty class is not an absent one
    old:
      - set
      - spec.volumeClaimTemplates.0.spec.storageClassName: null
    new:
      spec.volumeClaimTemplates.0.spec.storageClassName: ""
    expect: deny

  - name: nor is an empty selector
    old: set
    new:
      spec.volumeClaimTemplates.0.spec.selector: {}
    expect: deny

  - name: two fields
    old: set
    new:
      spec.serviceName: other
      spec.podManagementPolicy: Parallel
    expect: deny
    says: ['"db" to "other"', '"OrderedReady" to "Parallel"']
    never: [grow, relabel]

  - name: a selector that misses the old pods
    old: set
    new: new-selector
    cluster: [class, [pod, {metadata.name: db-1}]]
    expect: deny
    says: [does not match the old pods, "label pod db-1 --overwrite tier=data"]
    never: [app=web, db-0]

  - name: a selector that the old pods match
    old:
      - set
      - spec.template.metadata.labels.tier: data
    new: new-selector
    expect: deny
    never: [label pod, not enough, keep their spec, relabel them]

  - name: a selector with an expression
    old: set
    new:
      - new-selector
      - spec.template.metadata.labels.app: null
      - spec.selector:
          matchLabels: null
          matchExpressions: [{key: tier, operator: Exists}, {key: app, operator: DoesNotExist}]
    cluster: [[web-pod, {metadata.name: db-0}]]
    expect: deny
    says: [label pod db-0 --overwrite app- tier=data]

  - name: a selector that misses its own template
    old: set
    new:
      spec.selector.matchLabels.tier: data
    expect: deny
    never: [kubectl]

  - name: no delete if the new set would be denied
    old:
      - set
      - spec.template.spec.volumes:
          - name: logs
            persistentVolumeClaim:
              claimName: logs
        spec.template.spec.containers.0.volumeMounts.0.name: logs
    new:
      spec.serviceName: other
    cluster: [class, other-claim]
    expect: deny
    says: [rwo-replicas would deny]
    never: [kubectl]

  - name: unless that rule is off
    old:
      - set
      - spec.template.spec.volumes:
          - name: logs
            persistentVolumeClaim:
              claimName: logs
        spec.template.spec.containers.0.volumeMounts.0.name: logs
    new:
      spec.serviceName: other
    cluster: [class, other-claim]
    settings:
      rules:
        rwo-replicas: "off"
    expect: deny
    says: [--cascade=orphan]

  - name: the history limit
    old: set
    new: &history
      spec.revisionHistoryLimit: 3
    settings:
      kubeVersion: "1.33"
    expect: allow

  - name: the history limit before 1.33
    old: set
    new: *history
    settings:
      kubeVersion: "1.32.3"
    expect: deny
    says: [from 10 to 3]

  - name: what may change
    old: set
    new:
      - new-image
      - spec.replicas: 3
        spec.minReadySeconds: 5
    expect: allow

  - name: what is equal after defaulting
    old: set
    new:
      spec.podManagementPolicy: OrderedReady
      spec.volumeClaimTemplates.0:
        apiVersion: v1
        kind: PersistentVolumeClaim
        metadata:
          labels: {}
        spec:
          volumeMode: Filesystem
          resources:
            requests:
              storage: "10737418240"
        status:
          phase: Pending
    expect: allow

  - name: a scale-up from 0 hides nothing
    old:
      - set
      - spec.replicas: 0
    new: [template-grown, two-replicas]
    expect: deny
    says: [data-db-0]

  - name: nor does a restore
    old: set
    new: [template-grown, restored]
    expect: deny

  - name: an operator needs the server's own answer
    old: [set, owned]
    new: template-grown
    expect: warn
    says: [Its Database decides]
    never: [kubectl]

  - name: text that Flux deletes on
    old: set
    new:
      spec.volumeClaimTemplates.0.metadata.annotations.note: "an immutable field is immutable"
    expect: deny
    never: [is immutable, immutable field]

  - name: a chart version is kept
    old: [set, chart-1]
    new: [chart-2, new-image]
    expect: mutate
    patch: chart-1
    says: [helm.sh/chart]

  - name: one that is removed is kept too
    old: [set, chart-1]
    new:
      spec.volumeClaimTemplates.0.metadata.labels: null
    expect: mutate
    patch: chart-1

  - name: one that is added is left out
    old:
      - set
      - spec.volumeClaimTemplates.0.metadata.labels.app: db
    new: chart-1
    expect: mutate
    patch:
      spec.volumeClaimTemplates.0.metadata.labels:
        helm.sh/chart: null

  - name: any other label is denied
    old: [set, chart-1]
    new:
      - chart-2
      - spec.volumeClaimTemplates.0.metadata.labels.heritage: Helm
    expect: deny

  - name: a size is never put back
    old: [set, chart-1]
    new: [chart-2, template-grown]
    expect: deny

  - name: a claim's class
    old: bound-claim
    new:
      spec.storageClassName: fast
    expect: deny
    says: [loses its data]
    never: [kubectl]

  - name: its modes
    old: bound-claim
    new:
      spec.accessModes: [ReadWriteMany]
    expect: deny

  - name: its volume mode
    old: bound-claim
    new:
      spec.volumeMode: Block
    expect: deny

  - name: its limit
    old: bound-claim
    new:
      spec.resources.limits.storage: 1Ti
    expect: deny

  - name: its volume
    old: bound-claim
    new:
      spec.volumeName: null
    expect: deny
    says: [to unset]

  - name: its size is another rule's
    old: bound-claim
    new: grown
    expect: allow

  - name: binding it
    old: [claim, pending]
    new:
      spec.volumeName: pv-1
    expect: allow

  - name: setting its unset class
    old: &classless
      - claim
      - spec.storageClassName: null
    new:
      spec.storageClassName: disk
    expect: allow

  - name: its attributes class
    old: bound-claim
    new: &gold
      spec.volumeAttributesClassName: gold
    expect: allow

  - name: its attributes class while unbound
    old: [claim, pending]
    new: *gold
    expect: deny

  - name: dropping one that is not in effect yet
    old: [bound-claim, *gold]
    new:
      spec.volumeAttributesClassName: null
    expect: allow

  - name: dropping one that is
    old: &golden
      - bound-claim
      - *gold
      - status.currentVolumeAttributesClassName: gold
    new:
      spec.volumeAttributesClassName: null
    expect: deny

  - name: replacing it
    old: *golden
    new:
      spec.volumeAttributesClassName: silver
    expect: allow

  - name: its class annotation
    old: &annotated
      - *classless
      - metadata.annotations:
          volume.beta.kubernetes.io/storage-class: disk
    new: unrecorded
    expect: deny

  - name: moving that into the field
    old: *annotated
    new:
      - unrecorded
      - spec.storageClassName: disk
    expect: allow

  - name: another class in the field
    old: *annotated
    new:
      spec.storageClassName: fast
    expect: deny

  - name: changing the annotation as well
    old: *annotated
    new:
      spec.storageClassName: disk
      metadata.annotations:
        volume.beta.kubernetes.io/storage-class: fast
    expect: deny

  - name: adding the annotation
    old: *classless
    new:
      metadata.annotations:
        volume.beta.kubernetes.io/storage-class: disk
    expect: deny

  - name: a source that the server mirrors
    old: &cloned
      - bound-claim
      - spec.dataSource: &source
          kind: PersistentVolumeClaim
          name: a
        spec.dataSourceRef: *source
    new:
      spec.dataSourceRef: null
    expect: allow

  - name: either way
    old: *cloned
    new:
      spec.dataSource: null
    expect: allow

  - name: but not across namespaces
    old:
      - bound-claim
      - spec.dataSourceRef:
          kind: VolumeSnapshot
          name: a
          namespace: b
    new:
      spec.dataSourceRef.name: c
    expect: deny
    never: [spec.dataSource.name]

  - name: a new source
    old: bound-claim
    new:
      spec.dataSource:
        apiGroup: snapshot.storage.k8s.io
        kind: VolumeSnapshot
        name: a
    expect: deny

  - name: a custom source that it already had
    old:
      - bound-claim
      - spec.dataSource: &custom
          apiGroup: example.com
          kind: Backup
          name: a
        spec.dataSourceRef: *custom
    new:
      spec.dataSourceRef: null
    expect: allow

  - name: a custom source that it had by reference alone
    old:
      - bound-claim
      - spec.dataSourceRef: *custom
    new:
      spec.dataSourceRef: null
      spec.dataSource: *custom
    expect: allow

  - name: an empty group is not an absent one
    old: *cloned
    new:
      spec.dataSource.apiGroup: ""
    expect: deny

  - name: a source that the server drops
    old: bound-claim
    new:
      spec.dataSource:
        kind: Backup
        name: a
    expect: allow

  - name: a Deployment is left to the server
    old: stateless
    new: new-selector
    expect: allow

  - name: the claim of a scaled-down replica grows too
    old: set
    new: template-grown
    cluster: [class, db-0, db-1, db-2]
    expect: deny
    says: [patch pvc data-db-2]

  - name: claims that are missing, unbound or going do not
    old: [set, {spec.replicas: 4}]
    new: template-grown
    cluster: [class, db-0, [db-1, pending], [db-2, terminating]]
    expect: deny
    says: [data-db-0]
    never: [data-db-1, data-db-2, data-db-3]

  - name: no plan where someone else scaled a set that deletes claims
    old: &scaled-by-hand
      - set
      - goes-when-scaled
      - metadata.managedFields:
          - {manager: kubectl, operation: Update, subresource: scale, fieldsV1: {"f:spec": {"f:replicas": {}}}}
    new: template-grown
    request: by-helm
    expect: deny
    says: ["whenScaled: Retain or replicas: 2"]
    never: [kubectl]

  - name: a plan where the requester wrote the replicas
    old: [*scaled-by-hand, {metadata.managedFields.0.manager: helm}]
    new: template-grown
    request: by-helm
    expect: deny
    says: [--cascade=orphan]

  - name: force needs the server's own refusal
    old: [set, in-kustomization, forced-by-flux]
    new: template-grown
    expect: warn
    says: [has Flux delete and create it]

  - name: but not where that would delete claims
    old: [set, in-kustomization, forced-by-flux, goes-when-deleted]
    new: template-grown
    expect: deny

  - name: nor for a claim itself
    old: [bound-claim, in-kustomization, forced-by-flux]
    new:
      spec.storageClassName: fast
    expect: deny

upgrades:
  - name: a chart version
    old: [set, chart-1]
    new: chart-2
    expect: error
    says: ['labels["helm.sh/chart"] from "db-1.0.0" to "db-1.1.0"']

  - name: it points at a field that the manifest has
    old: set
    new:
      spec.serviceName: null
      spec.volumeClaimTemplates.0.spec.storageClassName: null
    expect: error
    says: ["\nspec.serviceName was \"db\""]

  - name: or else its label names the key
    old: set
    new:
      spec.volumeClaimTemplates.0.spec.storageClassName: null
    expect: error
    says: [storageClassName storageClassName was]

  - name: it points at a second field
    old: set
    new:
      spec.serviceName: other
      spec.podManagementPolicy: Parallel
    expect: error
    says: ["\nspec.podManagementPolicy was"]

  - name: a field that is dropped goes back to its default
    old:
      - set
      - spec.podManagementPolicy: Parallel
    new:
      spec.podManagementPolicy: null
    expect: error

  - name: nulls and numbers
    old: set
    new:
      spec.volumeClaimTemplates.0.metadata.annotations: (null)
      spec.volumeClaimTemplates.0.spec.resources.requests.storage: 10737418240
    expect: nothing

  - name: a key that the server does not know
    old: set
    new:
      spec.volumeClaimTemplates.0.spec.size: 1
    expect: nothing

  - name: a hook is created anew
    old: [job, upgrade-hook]
    new: new-image
    expect: nothing

  - name: so is a generated name
    old:
      - job
      - metadata:
          name: null
          generateName: backup-
    new: new-image
    expect: nothing

  - name: a Deployment's selector
    old: stateless
    new: new-selector
    expect: error
    says: ["kubectl -n shop delete deployment web"]

  - name: one that misses its own template
    old: stateless
    new:
      spec.selector.matchLabels.tier: data
    expect: error
    never: [kubectl]

  - name: a DaemonSet's selector
    old: [daemon-set, new-selector]
    new:
      spec.selector.matchLabels.tier: null
    expect: error

  - name: the beta API's selector could change
    old: &beta
      - stateless
      - apiVersion: extensions/v1beta1
        spec.selector: null
    new: new-selector
    expect: nothing

  - name: it was the template's labels
    old: *beta
    new:
      apiVersion: apps/v1
      spec.selector.matchLabels.app: web
    expect: nothing

  - name: all of them
    old:
      - *beta
      - spec.template.metadata.labels.chart: a
    new:
      apiVersion: apps/v1
      spec.selector.matchLabels.app: web
    expect: error

  - name: a Job's image
    old: job
    new: new-image
    expect: error
    says: ['"app:1" to "app:2"', new name]

  - name: a Job's label
    old: job
    new:
      spec.template.metadata.labels.chart: b
    expect: error
    says: ['unset to "b"']

  - name: a Job's environment stays private
    old: job
    new:
      spec.template.spec.containers.0.env.0.value: swordfish
    expect: error
    says: [differs]
    never: [hunter2, swordfish]

  - name: a Job that spells out defaults
    old: job
    new:
      spec.completions: 1
      spec.template.spec:
        securityContext: {}
        dnsPolicy: ClusterFirst
        hostNetwork: false
      spec.template.spec.containers.0:
        imagePullPolicy: IfNotPresent
        resources: {}
        terminationMessagePolicy: File
    expect: nothing

  - name: a container's empty security context is no default
    old: job
    new:
      spec.template.spec.containers.0.securityContext: {}
    expect: error

  - name: a Job's completions
    old: job
    new:
      spec.completions: 2
    expect: error

  - name: those of an indexed Job
    old:
      - job
      - spec.completionMode: Indexed
        spec.completions: 1
    new:
      spec.completions: 2
      spec.parallelism: 2
    expect: nothing

  - name: a suspended Job may be steered
    old:
      - job
      - spec.suspend: true
    new: pinned
    expect: nothing

  - name: a running one may not
    old: job
    new: pinned
    expect: error

  - name: a live Job keeps its controller's labels
    new: job
    cluster:
      - - job
        - stored
        - spec.selector.matchLabels.controller-uid: a
          spec.template.metadata.labels.controller-uid: a
    expect: nothing

  - name: a Service becomes headless
    old: service
    new: &headless
      spec.clusterIP: None
    expect: error
    says: [that the cluster set]

  - name: a headless one stays so
    old: [service, *headless]
    new:
      spec.clusterIP: null
    expect: nothing

  - name: and so cannot get a node port
    old: [service, *headless]
    new:
      spec.clusterIP: null
      spec.type: NodePort
    expect: error

  - name: even if it keeps saying so
    old: [service, *headless]
    new:
      spec.type: LoadBalancer
    expect: error
    says: [spec.type]

  - name: any other can
    old: service
    new:
      spec.type: NodePort
    expect: nothing

  - name: a blank address
    old: service
    new:
      spec.clusterIP: ""
    expect: nothing

  - name: an external name has no address
    old:
      - service
      - spec.type: ExternalName
    new:
      - *headless
      - spec.type: null
    expect: nothing

  - name: an address that may be the live one
    old: service
    new:
      spec.clusterIP: 10.0.0.1
    expect: note
    says: [its live spec.clusterIP]

  - name: the default class is written out
    old: *classless
    new:
      spec.storageClassName: disk
    cluster: [default-class]
    expect: nothing

  - name: another class than the default
    old: *classless
    new:
      spec.storageClassName: fast
    cluster: [default-class]
    expect: error

  - name: a class where the default is unknown
    old: *classless
    new:
      spec.storageClassName: fast
    expect: note

  - name: a null clears the class
    old:
      - claim
      - spec.storageClassName: (null)
    new: []
    cluster: [default-class]
    expect: error

  - name: if there is a default
    old:
      - claim
      - spec.storageClassName: (null)
    new: []
    expect: note

  - name: dropping the class clears it
    old: claim
    new:
      spec.storageClassName: null
    cluster: [default-class]
    expect: error

  - name: a blank volume name clears the bound one
    old:
      - claim
      - spec.volumeName: ""
    new: []
    expect: error

  - name: dropping that blank does not
    old:
      - claim
      - spec.volumeName: ""
    new:
      spec.volumeName: null
    expect: nothing

  - name: a live claim keeps what the cluster set
    new: *classless
    cluster: [[bound-claim, stored]]
    expect: nothing

  - name: claims outside the input are taken to exist
    old: set
    new: template-grown
    cluster: [class]
    expect: error
    says: [data-db-0, data-db-1, scaled-down replicas]

  - name: a claim beyond a gap in the ordinals
    old: set
    new: template-grown
    cluster: [class, [set, stored], db-0, [db-2, {metadata.name: data-db-7}]]
    live: true
    expect: error
    says: [data-db-0, data-db-7]
    never: [data-db-1, scaled-down]

  - name: claims that are only named like the set's
    old: set
    new: template-grown
    cluster:
      - class
      - [set, stored]
      - db-0
      - [bound-claim, {metadata.name: data-db-20241201}]
      - [db-1, {metadata.name: data-db-01}]
    live: true
    expect: error
    says: [data-db-0]
    never: [data-db-2024, data-db-01, data-db-1]

  - name: a set that is partway through a partitioned rollout
    old: &staged [set, {spec.updateStrategy.rollingUpdate.partition: 1}]
    new: template-grown
    cluster: [class, [*staged, stored, {status: {currentRevision: db-a, updateRevision: db-b}}]]
    live: true
    expect: error
    says: [finish or undo that rollout first]
    never: [kubectl]

  - name: a partition, and a new pod template in the same change
    old: *staged
    new: [template-grown, {app.image: "app:2"}]
    expect: error
    says: [leaves the pod template as it is]
    never: [kubectl]

  - name: a partition whose rollout cannot be seen
    old: *staged
    new: template-grown
    expect: error
    says: [First finish any rollout, --cascade=orphan]

  - name: a template that goes back to the size of its claims
    old: [set, template-grown]
    new: {spec.volumeClaimTemplates.0.spec.resources.requests.storage: 10Gi}
    cluster: [class, [set, template-grown, stored], db-0, db-1]
    live: true
    expect: error
    says: [--cascade=orphan]
    never: [shrink]

  - name: a manifest without replicas comes back with one
    old: &unscaled [set, {spec.replicas: null}]
    new: template-grown
    cluster: [class, [set, stored]]
    expect: error
    says: ["write replicas: 2", --cascade=orphan]

  - name: which whenScaled would pay for with claims
    old: [*unscaled, goes-when-scaled]
    new: template-grown
    cluster: [class, [set, stored, goes-when-scaled]]
    expect: error
    says: ["whenScaled: Delete would delete"]
    never: [kubectl]

  - name: as would a rollback to the old policy
    old: [*unscaled, goes-when-scaled]
    new: [template-grown, {spec.persistentVolumeClaimRetentionPolicy.whenScaled: Retain}]
    cluster: [class, [set, stored, goes-when-scaled]]
    expect: error
    never: [kubectl]

  - name: a manifest that has the replicas is safe
    old: [set, goes-when-scaled]
    new: template-grown
    expect: error
    says: [--cascade=orphan]

  - name: a controller would create the old set again
    old: set
    new: template-grown
    settings: {deployer: argocd}
    expect: error
    says: [once the change is in Git]

  - name: a Job that Flux forces
    old: [job, forced-by-flux]
    new: new-image
    settings: {deployer: flux}
    expect: nothing

  - name: Helm does not read that
    old: [job, forced-by-flux]
    new: new-image
    settings: {deployer: helm}
    expect: error

  - name: an unknown deployer may
    old: [job, forced-by-flux]
    new: new-image
    expect: warning
    says: [if that tool deploys it]

  - name: a Job that Argo CD replaces by force
    old: [job, forced-by-argo]
    new: new-image
    settings: {deployer: argocd}
    expect: nothing

  - name: Replace alone is an update
    old: [job, {metadata.annotations: {argocd.argoproj.io/sync-options: Replace=true}}]
    new: new-image
    settings: {deployer: argocd}
    expect: error error

  - name: force stops a set's pods
    old: [set, forced-by-flux]
    new: template-grown
    settings: {deployer: flux}
    expect: warning
    says: [stop all its pods]

  - name: but only after a refusal
    old: [set, forced-by-flux]
    new: new-image
    settings: {deployer: flux}
    expect: nothing

  - name: what Flux creates only once
    old: &once [job, {metadata.annotations: {kustomize.toolkit.fluxcd.io/ssa: IfNotPresent}}]
    new: new-image
    settings: {deployer: flux}
    expect: nothing

  - name: if it is Flux
    old: *once
    new: new-image
    expect: warning
    says: [Flux leaves it alone]

  - name: what Argo CD skips
    old: [job, {metadata.annotations: {argocd.argoproj.io/hook: Skip}}]
    new: new-image
    settings: {deployer: argocd}
    expect: nothing

  - name: Flux runs no hooks
    old: [job, upgrade-hook]
    new: new-image
    settings: {deployer: flux}
    expect: error

  - name: a claim that Helm adopts keeps the fields that kubectl set
    new: [claim, {spec.storageClassName: null}]
    cluster:
      - - bound-claim
        - stored
        - metadata.annotations:
            kubectl.kubernetes.io/last-applied-configuration: '{"spec":{"storageClassName":"disk"}}'
    settings: {deployer: helm}
    expect: nothing

  - name: a Job's failure policy
    old: &failing
      - job
      - spec.podFailurePolicy.rules: [{action: Ignore, onPodConditions: [{type: DisruptionTarget}]}]
    new:
      spec.podFailurePolicy.rules.0.action: FailJob
    expect: error

  - name: with its default written out
    old: *failing
    new:
      spec.podFailurePolicy.rules.0.onPodConditions.0.status: "True"
    expect: nothing

  - name: a Job's other frozen fields
    old: &indexed [job, {spec.completionMode: Indexed, spec.completions: 2}]
    new:
      spec.backoffLimitPerIndex: 1
      spec.managedBy: example.com/queue
      spec.successPolicy.rules: [{succeededCount: 1}]
    expect: error
    says: [backoffLimitPerIndex, managedBy, successPolicy]

  - name: an indexed Job's completions without its parallelism
    old: *indexed
    new:
      spec.completions: 3
    expect: error

  - name: fifty replicas
    old:
      - set
      - spec.replicas: 50
    new: template-grown
    expect: error
    says: [data-db-49]

  - name: a suspended Job's resources, before 1.36
    old: &suspended [job, {spec.suspend: true}]
    new: &resized {app.resources.limits.memory: 1Gi}
    settings: {kubeVersion: "1.35"}
    expect: error

  - name: a suspended Job's resources, from 1.36
    old: *suspended
    new: *resized
    settings: &resizing {kubeVersion: "1.36"}
    expect: nothing

  - name: its resources and nodes, once it has run and stopped
    render: [[*suspended, *resized, pinned]]
    cluster:
      - &paused
        - *suspended
        - stored
        - status: {startTime: "2026-03-01T12:00:00Z", conditions: [{type: Suspended, status: "True"}]}
    settings: *resizing
    expect: nothing

  - name: the same while a pod of it is active
    render: [[*suspended, *resized]]
    cluster: [[*paused, {status.active: 1}]]
    settings: *resizing
    expect: error

  - name: its image, from 1.36
    old: *suspended
    new: new-image
    settings: *resizing
    expect: error

  - name: a running Job's resources, from 1.36
    old: job
    new: *resized
    settings: *resizing
    expect: error

  - name: a suspended Job's nodes, before 1.23
    old: *suspended
    new: pinned
    settings: {kubeVersion: "1.22"}
    expect: error

  - name: a field that an older server drops
    old: job
    new: {spec.managedBy: example.com/queue}
    settings: {kubeVersion: "1.29"}
    expect: nothing

  - name: the same field on a server that has it
    old: job
    new: {spec.managedBy: example.com/queue}
    settings: {kubeVersion: "1.31"}
    expect: error

  - name: a set's minReadySeconds on 1.22
    old: set
    new: {spec.minReadySeconds: 10}
    settings: {kubeVersion: "1.22.4"}
    expect: error

  - name: a suspended Job's first node affinity
    old: *suspended
    new: {spec.template.spec.affinity.nodeAffinity.preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1}]}
    expect: nothing

  - name: Helm's force replaces a bound PVC that has not changed
    old: claim
    new: []
    replace: true
    settings: {deployer: helm}
    expect: error
    says: [--force-replace, spec.volumeName, Deploy without --force, Do not delete the PVC]
    never: [kubectl, Put the live value back]

  - name: and its default class too, where the cluster shows that
    old: [claim, {spec.storageClassName: null}]
    new: []
    cluster: [[bound-claim, stored]]
    replace: true
    settings: {deployer: helm}
    expect: error
    says: [spec.storageClassName, spec.volumeName]

  - name: an edit of its own is reported beside the replacement
    old: claim
    new: {spec.storageClassName: fast}
    replace: true
    expect: error error
    says: ['from "disk" to "fast"']

  - name: a replaced PVC that names its volume
    old: [claim, {spec.volumeName: pv-1}]
    new: grown
    replace: true
    expect: nothing

  - name: a replaced PVC that has no volume yet
    old: claim
    new: []
    cluster: [[claim, stored, pending]]
    replace: true
    expect: nothing

  - name: replaced workloads, and a Service that keeps its address
    deployed: [set, recreating, service]
    render: [[set, new-image], [recreating, new-image], service]
    replace: true
    expect: nothing

  - name: a replaced Job
    old: job
    new: []
    replace: true
    settings: {deployer: helm}
    expect: error
    says: [spec.selector]

  - name: one that may have been cleaned up
    old: [job, {spec.ttlSecondsAfterFinished: 60}]
    new: []
    replace: true
    settings: {deployer: helm}
    expect: warning

  - name: an Application that replaces
    old: claim
    new: []
    unit: [application, {spec.syncPolicy.syncOptions: [Replace=true, ServerSideApply=true]}]
    expect: error
    says: [the Application's Replace=true]

  - name: one that replaces only what has changed
    old: claim
    new: []
    unit: &selective [application, {spec.syncPolicy.syncOptions: [Replace=true, ApplyOutOfSyncOnly=true]}]
    expect: nothing

  - name: such as a PVC that grows
    old: claim
    new: grown
    unit: *selective
    expect: error

  - name: Replace is taken off the manifest alone
    old: [claim, replaced-by-argo]
    new: unrecorded
    unit: application
    expect: error
    says: [and then from the live object]

  - name: Replace and an unknown deployer
    old: claim
    new: replaced-by-argo
    expect: warning
    says: [if Argo CD deploys it]

  - name: a forced HelmRelease of a beta version
    old: claim
    new: []
    unit: [helm-release, &forcing {spec.upgrade.force: true}, {apiVersion: helm.toolkit.fluxcd.io/v2beta1}]
    expect: error
    says: [upgrade.force]

  - name: one that upgrades client-side
    old: claim
    new: []
    unit: [helm-release, *forcing, {spec.upgrade.serverSideApply: disabled}]
    expect: error

  - name: one that was installed client-side
    old: claim
    new: []
    unit: [helm-release, *forcing, {spec.install.serverSideApply: false}]
    expect: error

  - name: one whose PVC shows that
    old: claim
    new: []
    cluster: [[bound-claim, stored, patched-by-helm]]
    unit: [helm-release, *forcing]
    expect: error

  - name: one whose PVC shows server-side apply, whatever an install would now do
    old: claim
    new: []
    cluster: [[bound-claim, stored, applied-by-helm]]
    unit: [helm-release, *forcing, {spec.install.serverSideApply: false}]
    expect: nothing

  - name: one that moves to server-side apply
    old: claim
    new: []
    cluster: [[bound-claim, stored, patched-by-helm]]
    unit: [helm-release, *forcing, {spec.upgrade.serverSideApply: enabled}]
    expect: nothing

  - name: one of which nothing tells
    old: claim
    new: []
    unit: [helm-release, *forcing]
    expect: warning
    says: [if its release is applied client-side]

  - name: Argo CD has to be told to create the set again
    old: set
    new: template-grown
    unit: application
    expect: error
    says: [and then sync the Application]
    never: [apply again]

  - name: so has a HelmRelease, which may also put the old one back
    old: set
    new: template-grown
    unit: [helm-release, {spec.driftDetection.mode: enabled}]
    expect: error
    says: [flux reconcile helmrelease, Suspend the HelmRelease]

  - name: a live object shows its HelmRelease too
    old: recreating
    new: new-selector
    cluster: [[recreating, stored, in-helm-release, {metadata.labels: {helm.toolkit.fluxcd.io/name: db}}]]
    expect: error
    says: [flux reconcile helmrelease]

  - name: a StorageClass's parameters, whose values may be secret
    old: [class, {parameters: {password: hunter2}}]
    new: {parameters.password: hunter3}
    cluster: []
    expect: error
    says: [parameters.password differs, kubectl delete storageclass disk]

  - name: it leaves its reclaim policy to the default
    old: [class, {reclaimPolicy: Retain}]
    new: {reclaimPolicy: null}
    cluster: []
    expect: error
    says: ['from "Retain" to "Delete"']

  - name: its provisioner and binding mode
    old: class
    new: {provisioner: csi.example.com, volumeBindingMode: WaitForFirstConsumer}
    cluster: []
    expect: error
    says: [provisioner from, volumeBindingMode from]

  - name: it spells out the defaults, and changes what may change
    old: class
    new: {reclaimPolicy: Delete, volumeBindingMode: Immediate, allowVolumeExpansion: false, mountOptions: [noatime]}
    cluster: []
    expect: nothing

  - name: Flux creates it again by force
    old: [class, forced-by-flux]
    new: {reclaimPolicy: Retain}
    cluster: []
    settings: {deployer: flux}
    expect: nothing

  - name: it corrects a policy that the server never took
    old: [class, {reclaimPolicy: Retains}]
    new: {reclaimPolicy: Retain}
    cluster: []
    expect: nothing
