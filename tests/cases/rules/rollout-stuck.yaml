policy: frozen-fields

requests:
  - name: a cure for a crashing pod
    old: &degraded
      - set
      - status: {replicas: 2, readyReplicas: 1, currentRevision: one, updateRevision: one}
    new: new-image
    cluster: &first-crashes
      - [db-pod, crashing]
      - second-db-pod
    expect: warn
    says: [pod db-0 is not ready (CrashLoopBackOff), kubectl -n shop delete pod db-0 --wait=false]
    never: [db-1, partition]

  - name: the revert of a bad release
    old: &mid-roll
      - *degraded
      - status.updateRevision: two
    new: new-image
    cluster:
      - db-pod
      - - second-db-pod
        - crashing
        - &updated {metadata.labels.controller-revision-hash: two}
    expect: warn
    says: [delete pod db-1]

  - name: the last pod of a large set
    old: [*degraded, {spec.replicas: 200, status: {replicas: 200, readyReplicas: 199}}]
    new: new-image
    cluster: [[db-pod, crashing, {metadata.name: db-199}]]
    expect: warn
    says: [delete pod db-199]

  - name: the first pod of a large set, beyond a request's lookups
    old: [*degraded, {spec.replicas: 200, status: {replicas: 200, readyReplicas: 199}}]
    new: new-image
    cluster: *first-crashes
    expect: warn
    says: [too many lookups]

  - name: a pod that fails its readiness probe
    old: *degraded
    new: new-image
    cluster: [[db-pod, unready]]
    expect: warn

  - name: a pod that no node can take
    old: *degraded
    new: new-image
    cluster:
      - - db-pod
        - pending
        - status.conditions: [{type: PodScheduled, status: "False", reason: Unschedulable}]
    expect: warn

  - name: a roll whose newest pod is starting
    old: *mid-roll
    new: new-image
    cluster: [db-pod, [second-db-pod, starting, *updated]]
    expect: allow

  - name: a roll whose newest pod runs and is not ready yet
    old: *mid-roll
    new:
      - new-image
      - metadata.managedFields: [{manager: helm, time: "2026-03-01T12:01:00Z"}]
    cluster: &slow [db-pod, [second-db-pod, unready, *updated]]
    expect: allow

  - name: the same, an hour later
    old: *mid-roll
    new:
      - new-image
      - metadata.managedFields: [{manager: helm, time: "2026-03-01T13:00:00Z"}]
    cluster: *slow
    expect: warn

  - name: a pod that is stopping
    old: *mid-roll
    new: new-image
    cluster: [[db-pod, crashing, terminating]]
    expect: allow

  - name: Parallel
    old: [*degraded, {spec.podManagementPolicy: Parallel}]
    new: new-image
    cluster: *first-crashes
    expect: allow

  - name: OnDelete
    old: [*degraded, {spec.updateStrategy.type: OnDelete}]
    new: new-image
    cluster: *first-crashes
    expect: allow

  - name: the same template
    old: *degraded
    new: relabelled
    cluster: *first-crashes
    expect: allow

  - name: a crashing pod that is scaled away
    old: *degraded
    new: [new-image, {spec.replicas: 1}]
    cluster: [db-pod, [second-db-pod, crashing]]
    expect: allow

  - name: a set without claims
    old: &diskless [*degraded, {spec.volumeClaimTemplates: null}]
    new: new-image
    cluster: *first-crashes
    expect: allow

  - name: a strategy without rollingUpdate
    old: [*degraded, {spec.updateStrategy.type: RollingUpdate}]
    new: new-image
    cluster: *first-crashes
    expect: warn
    says: ["partition: 0"]

  - name: a pod below the partition
    old: [*degraded, {spec.updateStrategy.rollingUpdate.partition: 1}]
    new: new-image
    cluster: *first-crashes
    expect: warn
    says: ["partition: 0"]

  - name: a pod that holds a terminating claim
    old: *degraded
    new: new-image
    cluster: [[db-pod, crashing], [db-0, terminating]]
    expect: warn
    says: [Do not stop Pod shop/db-0 yet]
    never: [kubectl]

upgrades:
  - name: a crashing pod beside the renders
    old: set
    new: new-image
    cluster: *first-crashes
    expect: warning
    says: [delete pod db-0]

  - name: a set without claims
    old: *diskless
    new: new-image
    cluster: *first-crashes
    expect: warning

  - name: more pods than are looked at
    old: [*degraded, {spec.replicas: 1000000000}]
    new: new-image
    live: true
    cluster: [[*degraded, stored, {spec.replicas: 1000000000}]]
    expect: note
    says: [its other pods]

  - name: no word of any pod
    old: set
    new: new-image
    expect: nothing

  - name: a status that shows trouble, without the pods
    old: *degraded
    new: new-image
    expect: note
    says: [could not be checked without Pod "db-1" and "db-0"]

  - name: a pod that has been starting for an hour
    render: [[set, new-image]]
    live: true
    cluster:
      - [*degraded, stored]
      - [db-pod, unready, pending]
    expect: warning

  - name: a scan finds a new pod crashing
    scan: [*mid-roll, db-pod, [second-db-pod, crashing, *updated]]
    expect: error
    says: ["pod db-1 has not been ready for 1 minute: CrashLoopBackOff", fix or revert, delete pod db-1]

  - name: a scan finds a cure that has not arrived
    scan: [*mid-roll, [db-pod, crashing], second-db-pod]
    expect: error
    says: [has a newer template, delete pod db-0]

  - name: a scan quotes the kubelet
    scan:
      - recreating
      - bound-claim
      - [deployed-pod, unready, pending]
      - [warning, {involvedObject.uid: web-1, message: "MountVolume.SetUp failed"}]
    expect: error
    says: ['for 1 hour: "MountVolume.SetUp failed"']
    never: [delete pod]

  - name: a scan finds a Multi-Attach error
    scan:
      - deployment
      - bound-claim
      - deployed-pod
      - &surge [deployed-pod, starting, {metadata.name: web-2, spec.nodeName: node-2}]
      - &refusal [warning, {involvedObject.uid: web-2, message: Multi-Attach error for volume "pv-1"}]
    expect: error
    says: [pod web-2 cannot attach PVC "data", web-1 holds on node node-1, '"type":"Recreate"']

  - name: a scan finds one whose Event has expired
    scan: [blue-green, bound-claim, deployed-pod, [*surge, {status.conditions.0.lastTransitionTime: null}]]
    expect: error
    says: [Multi-Attach, "maxSurge: 0"]

  - name: a scan finds one between two workloads
    scan: [deployment, bound-claim, pod, *surge, *refusal]
    expect: error
    says: [required affinity]
    never: [Recreate]

  - name: a scan finds one whose old pod keeps a deleted claim
    scan:
      - deployment
      - bound-claim
      - [other-claim, bound, terminating]
      - - deployed-pod
        - spec.volumes: [{name: a, persistentVolumeClaim: {claimName: data}}, {name: b, persistentVolumeClaim: {claimName: logs}}]
      - *surge
      - *refusal
    expect: error
    says: [PVC "logs" is being deleted]
    never: [Recreate]

  - name: a scan passes one whose old pod is leaving
    scan: [deployment, bound-claim, [deployed-pod, terminating], *surge, *refusal]
    expect: nothing

  - name: a scan passes a pod that is starting
    scan: [set, db-0, [db-pod, starting]]
    expect: nothing

  - name: a scan leaves a pod without its claim to another rule
    scan: [deployment, [deployed-pod, unready, pending]]
    expect: nothing

  - name: a scan passes a Deployment without claims
    scan: [stateless, [deployed-pod, crashing]]
    expect: nothing

  - name: Grafana's rollout-operator waits for a crashing pod
    old: [set, under-rollout-operator]
    new: new-image
    cluster: [[db-pod, crashing], second-db-pod]
    expect: warning
    says: [delete pod db-0]
    never: [db-1]

  - name: unless it may take more pods down
    old: [set, under-rollout-operator, {metadata.annotations: {rollout-max-unavailable: "50"}}]
    new: new-image
    cluster: [[db-pod, crashing], second-db-pod]
    expect: nothing

  - name: half of two is one
    old: [set, under-rollout-operator, {metadata.annotations: {rollout-max-unavailable: 50%}}]
    new: new-image
    cluster: [[db-pod, crashing], second-db-pod]
    expect: warning
