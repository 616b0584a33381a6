policy: rwo-rollout
cluster: [claim, class]

requests:
  - name: the default numbers become Recreate
    new: rolling
    expect: mutate
    patch: repaired
    says: [Deployment shop/web, '"data"', Multi-Attach]

  - name: 0 replicas count as 1
    new:
      - rolling
      - spec.replicas: 0
    expect: mutate
    patch: repaired

  - name: unknown fields survive
    new:
      - rolling
      - spec.future:
          a: [1]
        spec.strategy.future: 2
    expect: mutate
    patch: repaired

  - name: noSurge leaves the type alone
    new: rolling
    settings:
      rolloutFix: noSurge
    expect: mutate
    patch: repaired-no-surge
    says: [maxSurge 0]

  - name: chosen numbers are denied
    new: [rolling, zero-downtime]
    expect: deny
    says: [will hang, Recreate, statewarden/ignore=rwo-rollout-deadlock]
    never: [still refuse]

  - name: 99% rounds down to 0
    new:
      - rolling
      - spec.strategy.rollingUpdate.maxUnavailable: 99%
    expect: deny

  - name: 100% lets the old pod go
    new:
      - rolling
      - spec.strategy.rollingUpdate.maxUnavailable: 100%
    expect: allow

  - name: 0 and 1
    new: [rolling, no-surge]
    expect: allow

  - name: 0 and 25%
    new:
      - rolling
      - spec.strategy.rollingUpdate.maxSurge: 0
    expect: allow

  - name: 1 and 1
    new: [rolling, one-and-one]
    expect: allow

  - name: Recreate
    new: recreating
    expect: allow

  - name: no claim
    new: [stateless, default-numbers]
    expect: allow

  - name: an ephemeral volume
    new:
      - rolling
      - spec.template.spec.volumes:
          - name: tmp
            ephemeral: {}
    expect: allow

  - name: ReadWriteMany
    new: rolling
    cluster: [shared-claim]
    expect: allow

  - name: ReadOnlyMany
    new: rolling
    cluster:
      - - claim
        - spec.accessModes: [ReadWriteOnce, ReadOnlyMany]
    expect: allow

  - name: a bound claim's modes outrank its spec
    new: rolling
    cluster:
      - - bound-claim
        - status.accessModes: [ReadWriteMany]
    expect: allow

  - name: the volume's modes decide
    new: rolling
    cluster:
      - bound-claim
      - - volume
        - spec.accessModes: [ReadWriteMany]
    expect: allow

  - name: one bad claim among good ones
    new: [rolling, two-claims]
    cluster: [shared-claim, other-claim, class]
    expect: mutate
    patch: repaired
    says: ['"logs"']

  - name: a read-only volume attaches too
    new:
      - rolling
      - spec.template.spec.volumes.0.persistentVolumeClaim.readOnly: true
    expect: mutate
    patch: repaired

  - name: pinned by selector
    new: [rolling, pinned]
    expect: allow

  - name: pinned by name
    new:
      - rolling
      - spec.template.spec.nodeName: node-1
    expect: allow

  - name: pinned to themselves
    new: [rolling, follows-web]
    expect: allow

  - name: pinned by affinity
    new: &affinity
      - rolling
      - spec.template.spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms:
          - matchExpressions:
              - key: kubernetes.io/hostname
                operator: In
                values: [node-1]
    expect: allow

  - name: affinity to two hosts is no pin
    new:
      - *affinity
      - spec.template.spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution:
          nodeSelectorTerms:
            - matchExpressions:
                - {key: kubernetes.io/hostname, operator: In, values: [a, b]}
    expect: mutate
    patch: repaired

  - name: affinity to pods on two nodes is no pin
    new: [rolling, following]
    cluster: [claim, class, web-pod, second-web-pod]
    expect: mutate
    patch: repaired

  - name: a pin that stays
    old: [rolling, pinned]
    new: new-image
    expect: allow

  - name: a pin that moves
    old: [rolling, pinned]
    new:
      spec.template.spec.nodeSelector:
        kubernetes.io/hostname: node-2
    expect: mutate
    patch: repaired

  - name: pinning never helps ReadWriteOncePod
    new: [rolling, pinned, zero-downtime]
    cluster:
      - - claim
        - spec.accessModes: [ReadWriteOncePod]
    expect: deny
    says: [ReadWriteOncePod]

  - name: a single node
    new: rolling
    settings:
      singleNode: true
    expect: allow

  - name: a driver that does not attach
    new: rolling
    cluster:
      - claim
      - unknown-class
      - - driver
        - spec.attachRequired: false
    expect: allow

  - name: an NFS volume
    new: rolling
    cluster:
      - bound-claim
      - class
      - - volume
        - spec.csi: null
          spec.nfs.path: /
    expect: allow

  - name: a volume on one host
    new: rolling
    cluster:
      - bound-claim
      - - volume
        - spec.nodeAffinity.required.nodeSelectorTerms:
            - matchExpressions:
                - key: kubernetes.io/hostname
                  operator: In
                  values: [a]
    expect: allow

  - name: a node-local provisioner
    new: rolling
    cluster:
      - claim
      - - class
        - provisioner: rancher.io/local-path
    expect: allow

  - name: Rook's name for CephFS
    new: rolling
    cluster:
      - claim
      - - class
        - provisioner: rook-ceph.cephfs.csi.ceph.com
    expect: mutate
    patch: repaired

  - name: without evidence a repair still applies
    new: rolling
    cluster: [claim, unknown-class]
    expect: mutate
    patch: repaired

  - name: without evidence a denial is a warning
    new: [rolling, zero-downtime]
    cluster: [claim, unknown-class]
    expect: warn
    says: [most likely]

  - name: a CSIDriver is evidence
    new: [rolling, zero-downtime]
    cluster: [claim, unknown-class, driver]
    expect: deny

  - name: an in-tree disk is evidence
    new: [rolling, zero-downtime]
    cluster:
      - bound-claim
      - - volume
        - spec.csi: null
          spec.iscsi.lun: 0
    expect: deny

  - name: a CSI volume that no CSIDriver exempts is evidence
    new: [rolling, zero-downtime]
    cluster:
      - bound-claim
      - - volume
        - spec.csi.driver: csi.example.com
    expect: deny

  - name: the default class is evidence
    new: [rolling, zero-downtime]
    cluster:
      - - claim
        - spec.storageClassName: null
      - default-class
    expect: deny

  - name: a missing claim is unknown
    new: rolling
    cluster: []
    expect: warn
    says: [could not be checked, '"data"', assume.accessMode]

  - name: onUnknown denies
    new: rolling
    cluster: []
    settings:
      onUnknown: deny
    expect: deny
    says: [could not be checked]

  - name: assume stands in
    new: rolling
    cluster: []
    settings:
      assume:
        accessMode: ReadWriteOnce
    expect: mutate
    patch: repaired

  - name: an assumed mode is no evidence
    new: [rolling, zero-downtime]
    cluster: []
    settings:
      assume:
        accessMode: ReadWriteOnce
    expect: warn

  - name: assumed attachment is
    new: [rolling, zero-downtime]
    cluster: []
    settings:
      assume:
        accessMode: ReadWriteOnce
        attaches: true
    expect: deny

  - name: a real claim outranks assume
    new: rolling
    cluster: [shared-claim]
    settings:
      assume:
        accessMode: ReadWriteOnce
    expect: allow

  - name: an image change sets an old problem off
    old: rolling
    new: new-image
    expect: mutate
    patch: repaired

  - name: a label does not
    old: rolling
    new: relabelled
    expect: warn

  - name: old chosen numbers are never denied
    old: [rolling, zero-downtime]
    new: new-image
    expect: warn

  - name: newly chosen numbers are
    old: recreating
    new: [default-numbers, zero-downtime]
    expect: deny

  - name: coming down to one replica is no new problem
    old: [rolling, zero-downtime, two-replicas]
    new:
      spec.replicas: 1
    expect: warn

  - name: coming down onto a new claim is
    old: [stateless, zero-downtime, two-replicas]
    new:
      - mounting
      - spec.replicas: 1
    expect: deny

  - name: an owned Deployment is only warned about
    new: [rolling, owned]
    expect: warn

  - name: a restore is left as it was
    new: [rolling, restored]
    expect: warn

  - name: an audit denies and does not repair
    new: [rolling, stored]
    request: audit
    expect: deny

  - name: a new object without a user is no audit
    new: rolling
    request: audit
    expect: mutate
    patch: repaired

  - name: set to deny
    new: rolling
    settings:
      rules:
        rwo-rollout-deadlock: deny
    expect: deny

  - name: set to warn
    new: rolling
    settings:
      rules:
        rwo-rollout-deadlock: warn
    expect: warn

  - name: set to off
    new: rolling
    settings:
      rules:
        rwo-rollout-deadlock: "off"
    expect: allow

  - name: waived
    new:
      - rolling
      - metadata.annotations:
          statewarden/ignore: "resize-limit, rwo-rollout-deadlock"
    expect: allow

  - name: an exempt namespace
    new: rolling
    settings:
      exempt:
        namespaces: [shop]
    expect: allow

  - name: an exempt user
    new: rolling
    settings:
      exempt:
        users: [deployer]
    expect: allow

  - name: a status update
    old: rolling
    new: new-image
    request:
      subResource: status
    expect: allow

  - name: the repair stays while the claim does
    old: [rolling, repaired]
    new: new-image
    expect: allow

  - name: and while the claim is missing
    old: [rolling, repaired]
    new: new-image
    cluster: []
    expect: allow

  - name: a manifest that sets the type is repaired again
    old: [rolling, repaired]
    new: default-numbers
    expect: mutate
    patch: repaired
    never: [removed]

  - name: undone when the claim goes
    old: [rolling, repaired]
    new:
      spec.template.spec.volumes: null
    expect: mutate
    patch: [default-numbers, unrecorded]
    says: [no longer mounts]

  - name: undone when the claim is shared
    old: [rolling, repaired]
    new: new-image
    cluster: [shared-claim]
    expect: mutate
    patch: [default-numbers, unrecorded]

  - name: undone when numbers are set
    old: [rolling, repaired]
    new: no-surge
    expect: mutate
    patch:
      - spec.strategy.type: RollingUpdate
      - unrecorded
    says: [now sets rollingUpdate]

  - name: numbers that would hang are then denied
    old: [rolling, repaired]
    new: zero-downtime
    expect: deny
    never: [undone]

  - name: noSurge stays too
    old: [rolling, repaired-no-surge]
    new: new-image
    expect: allow

  - name: noSurge is undone
    old: [rolling, repaired-no-surge]
    new:
      spec.template.spec.volumes: null
    expect: mutate
    patch: [default-numbers, unrecorded]

  - name: noSurge gives way to other numbers
    old: [rolling, repaired-no-surge]
    new: one-and-one
    expect: mutate
    patch: unrecorded
    says: [its own strategy]

  - name: a strategy that the manifest has adopted is not undone
    old: [rolling, repaired]
    new:
      - owns-strategy
      - spec.template.spec.volumes: null
        metadata.annotations.note: mine
    request: by-helm
    expect: mutate
    patch:
      metadata.annotations:
        statewarden/mutated: null

  - name: an owned Deployment is not undone
    old: [rolling, repaired, owned]
    new:
      spec.template.spec.volumes: null
    expect: allow

  - name: someone else's record is left alone
    old:
      - stateless
      - metadata.annotations:
          statewarden/mutated: other
    new: new-image
    expect: allow

  - name: a claim that no container mounts
    new: [rolling, unmounted]
    expect: allow

  - name: unless it admits one pod
    new: [rolling, unmounted]
    cluster: [class, [claim, {spec.accessModes: [ReadWriteOncePod]}]]
    expect: mutate
    patch: repaired

  - name: a block device is mounted too
    new: [rolling, unmounted, {spec.template.spec.containers.0.volumeDevices: [{name: data, devicePath: /dev/xvda}]}]
    expect: mutate
    patch: repaired

  - name: a volume that a driver's own key pins to one node
    new: [rolling, zero-downtime]
    cluster:
      - class
      - bound-claim
      - - volume
        - spec.nodeAffinity.required.nodeSelectorTerms:
            - matchExpressions: [{key: topology.hostpath.csi/node, operator: In, values: [node-1]}]
    expect: allow

  - name: the undo leaves a Recreate that another manifest has
    old: [deployment, repaired, owns-strategy]
    new: &stateless
      spec.template.spec.volumes: null
    expect: mutate
    patch: unrecorded
    says: [sets its own strategy]

  - name: and one that a chart may have, under client-side Helm
    old: [deployment, repaired, owns-strategy, {metadata.managedFields.0.operation: Update}]
    new: *stateless
    request: by-helm
    expect: mutate
    patch: unrecorded
    says: [Its strategy stays]

  - name: the advice for an object that exists leads with what always applies
    old: [rolling, no-surge]
    new: zero-downtime
    expect: deny
    says: ["Set `strategy: {rollingUpdate: {maxSurge: 0"]

  - name: a repair adds no namespace to an object that came without one
    new: rolling
    request: {object.metadata.namespace: null}
    expect: mutate
    patch: repaired

  - name: a blue-green Rollout
    new: blue-green
    expect: deny
    says: ["canary: {maxSurge: 0, maxUnavailable: 1}"]

  - name: a Rollout's default canary
    new: &canary [rollout, {spec.strategy.canary: {}}]
    expect: deny

  - name: a Rollout that takes its template from a Deployment
    new:
      - blue-green
      - spec.template: null
        spec.workloadRef: {apiVersion: apps/v1, kind: Deployment, name: web}
    cluster: [claim, class, [deployment, {spec.replicas: 0}]]
    expect: deny

  - name: one that takes it from a PodTemplate
    new: [blue-green, {spec.template: null, spec.workloadRef: {kind: PodTemplate, name: web}}]
    expect: warn
    says: [could not be checked]

  - name: a Rollout whose old pod goes first
    new: &in-turn [*canary, {spec.strategy.canary: {maxSurge: 0, maxUnavailable: 1, steps: [{setWeight: 50}]}}]
    expect: allow

  - name: a Rollout with a Deployment's record of a repair
    old: [*in-turn, {metadata.annotations: {statewarden/mutated: rwo-rollout-deadlock=recreate}}]
    new: new-image
    expect: allow

upgrades:
  - name: an install
    new: deployment
    expect: error
    fix: no-surge
    says: [spec.strategy.type, 25% rounds down to 0, spec.accessModes, server-side]

  - name: client-side the fix is Recreate
    new: rolling
    client: true
    expect: error
    fix: to-recreate
    never: [server-side]

  - name: chosen numbers get no edit
    new: [deployment, zero-downtime]
    expect: error
    fix: []
    says: [maxUnavailable is 0]

  - name: no evidence is needed
    new: deployment
    render:
      - - claim
        - spec.storageClassName: null
    cluster: []
    expect: error

  - name: a claim outside the input
    new: deployment
    cluster: []
    expect: note
    says: [--with]

  - name: onUnknown fails on it
    new: deployment
    cluster: []
    settings:
      onUnknown: deny
    expect: error

  - name: an old problem
    old: deployment
    new: relabelled
    expect: warning

  - name: an old problem that is set off
    old: deployment
    new: new-image
    expect: error
    says: [Once that is deployed]

  - name: spelling out a default starts no rollout
    old: deployment
    new:
      spec.template.spec.dnsPolicy: ClusterFirst
    expect: warning

  - name: the first beta API let one pod go
    new:
      - deployment
      - apiVersion: extensions/v1beta1
    expect: nothing

  - name: the live object is repaired already
    new: [deployment, new-image]
    deployed: [deployment]
    cluster: [claim, class, [deployment, repaired, stored]]
    expect: nothing

  - name: set to warn
    new: deployment
    settings:
      rules:
        rwo-rollout-deadlock: warn
    expect: warning

  - name: set to off
    new: deployment
    settings:
      rules:
        rwo-rollout-deadlock: false
    expect: nothing

  - name: an exempt namespace
    new: deployment
    settings:
      exempt:
        namespaces: [shop]
    expect: nothing

  - name: a scan does not lead with what server-side apply would refuse
    new: [rolling, stored]
    expect: error
    says: ["Set `strategy: {rollingUpdate: {maxSurge: 0"]

  - name: but does with Recreate where Helm patches
    new: [rolling, stored, owns-strategy, {metadata.managedFields.0.operation: Update}]
    expect: error
    says: ["Set `strategy: {type: Recreate}`."]

  - name: a canary step that runs both pods
    new: [*in-turn, {spec.strategy.canary.maxSurge: "25"}]
    expect: error
    says: [spec.strategy.canary.steps]
    fix: {}

  - name: a canary with traffic routing, whatever its numbers
    new: [*in-turn, {spec.strategy.canary.trafficRouting.nginx.stableIngress: web}]
    expect: error

  - name: an experiment
    new: [*in-turn, {spec.strategy.canary.steps: [{experiment: {duration: 1h}}]}]
    expect: error

  - name: a canary that may go below its replicas
    new: [*canary, {spec.strategy.canary: {maxUnavailable: 1, steps: [{setWeight: 100}]}}]
    expect: nothing

  - name: Rook's CephFS, which asks for attachment
    new: deployment
    cluster: [claim, [class, {provisioner: rook-ceph.cephfs.csi.ceph.com}]]
    expect: error
    says: [attaches to one node]
    never: [most likely]

  - name: a CephFS driver that does not
    new: deployment
    cluster:
      - claim
      - [class, {provisioner: cephfs.csi.ceph.com}]
      - [driver, {metadata.name: cephfs.csi.ceph.com, spec.attachRequired: false}]
    expect: nothing

  - name: Longhorn
    new: deployment
    cluster: [claim, [class, {provisioner: driver.longhorn.io}]]
    expect: error
    never: [most likely]

  - name: SMB
    new: deployment
    cluster: [claim, [class, {provisioner: smb.csi.k8s.io}]]
    expect: nothing

  - name: the only volume of the PVC's class is local
    new: deployment
    cluster: [claim, local-volume]
    expect: nothing

  - name: another is attached
    new: deployment
    cluster: [claim, local-volume, [local-volume, {metadata.name: disk-b, spec.local: null, spec.iscsi.lun: 0}]]
    expect: error

  - name: a class with the name of k3s's
    new: deployment
    cluster: [[claim, {spec.storageClassName: local-path}]]
    expect: nothing

  - name: that class is seen to be another
    new: deployment
    cluster: [[claim, {spec.storageClassName: local-path}], [class, {metadata.name: local-path}]]
    expect: error

  - name: an unknown provisioner that is named after NFS
    new: deployment
    cluster: [claim, [class, {provisioner: cluster.local/nfs-subdir-external-provisioner}]]
    expect: nothing

  - name: whose CSIDriver says that it attaches
    new: deployment
    cluster: [claim, [class, {provisioner: nfs.example.com}], [driver, {metadata.name: nfs.example.com}]]
    expect: error

  - name: a class of such a name outside the input
    new: deployment
    cluster: [[claim, {spec.storageClassName: nfs-client}]]
    expect: nothing

  - name: a class without a provisioner
    new: deployment
    cluster: [claim, [class, {provisioner: kubernetes.io/no-provisioner}]]
    expect: nothing
