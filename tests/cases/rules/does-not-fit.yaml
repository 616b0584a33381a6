policy: claim-resize
cluster: [quota]

upgrades:
  - name: a PVC grows past the quota
    old: claim
    new: {spec.resources.requests.storage: 30Gi}
    expect: error
    says: [allows 25Gi requests.storage, from 10Gi to 30Gi]

  - name: it grows up to it
    old: claim
    new: {spec.resources.requests.storage: 25Gi}
    expect: nothing

  - name: a StatefulSet's PVCs and another add up, and one finding says so
    render: [claim, set]
    expect: error
    says: [at least 30Gi]

  - name: a StatefulSet gets a third replica
    old: set
    new: {spec.replicas: 3}
    expect: error
    says: [will not get all its PVCs, from 20Gi to 30Gi]

  - name: whose PVC is there already
    old: set
    new: {spec.replicas: 3}
    cluster: [quota, db-0, db-1, db-2]
    expect: nothing

  - name: the release raises its quota too
    deployed: [set, quota]
    render: [[set, {spec.replicas: 3}], [quota, {spec.hard: {requests.storage: 30Gi}}]]
    cluster: []
    expect: nothing

  - name: the release has the quota
    render: [[set, {spec.replicas: 3}], quota]
    cluster: []
    expect: error

  - name: a renamed PVC counts twice until the old one goes
    deployed: [[claim, grown]]
    render: [[other-claim, grown]]
    expect: error

  - name: the quota's status counts PVCs outside the input
    deployed: [service]
    render: [service, claim]
    cluster: [&used [quota, {status.used: {requests.storage: 20Gi}}]]
    expect: error

  - name: which may be those of replicas that come back
    old: [set, {spec.replicas: 0}]
    new: {spec.replicas: 2}
    cluster: [*used]
    expect: warning

  - name: over the quota already, and nothing is added
    old: [set, {spec.replicas: 5}]
    new: new-image
    expect: nothing

  - name: a count for the default class
    render: [[claim, &default {spec.storageClassName: null}], [other-claim, *default]]
    cluster: [default-class, [quota, {spec.hard: {disk.storageclass.storage.k8s.io/persistentvolumeclaims: 1}}]]
    expect: error

  - name: a limit for another class
    new: claim
    cluster: [[quota, {spec.hard: {fast.storageclass.storage.k8s.io/requests.storage: 1Gi}}]]
    expect: nothing

  - name: a quota with a scope
    new: [set, {spec.replicas: 3}]
    cluster: [[quota, {spec.scopeSelector.matchExpressions: [{scopeName: VolumeAttributesClass, operator: Exists}]}]]
    expect: nothing

  - name: an operator grows each replica's PVC
    old: zalando
    new: {spec.volume.size: 15Gi}
    expect: error
    says: [from 20Gi to 30Gi]

  - name: a request rises above every Node
    old: set
    new: &large {app.resources.requests.memory: 32Gi}
    cluster: [node]
    expect: warning
    says: [the largest Node has 30Gi, "containers[0].resources.requests.memory"]

  - name: one Node is large enough
    old: set
    new: *large
    cluster: [node, [node, {metadata.name: node-2, status.allocatable.memory: 64Gi}]]
    expect: nothing

  - name: one Node does not say
    old: set
    new: *large
    cluster: [node, [node, {metadata.name: node-2, status: null}]]
    expect: nothing

  - name: no Node is known
    old: set
    new: *large
    expect: nothing

  - name: it was as large before
    old: [set, *large]
    new: new-image
    cluster: [node]
    expect: nothing

  - name: a workload without PVCs
    old: stateless
    new: *large
    cluster: [node]
    expect: nothing

  - name: a limit stands for a request, and a sidecar adds to it
    old: set
    new:
      app.resources.limits.cpu: 5
      spec.template.spec.initContainers: [&helper {name: a, image: "a:1", restartPolicy: Always, resources: {requests: {cpu: 4}}}]
    cluster: [node]
    expect: warning
    says: [9 cpu]

  - name: an init container that ends does not
    old: set
    new: [{app.resources.limits.cpu: 5, spec.template.spec.initContainers: [*helper]}, {spec.template.spec.initContainers.0.restartPolicy: null}]
    cluster: [node]
    expect: nothing

  - name: an operator's resource
    old: zalando
    new: {spec.resources.requests.cpu: "32"}
    cluster: [node]
    expect: warning
