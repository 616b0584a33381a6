policy: frozen-fields

upgrades:
  - name: a set that never came back
    scan: [&orphan [db-pod, {metadata.ownerReferences: null}]]
    expect: warning
    says: [outlived StatefulSet db, holds PVC data-db-0]

  - name: a new set that does not select it
    scan: [*orphan, [set, new-selector]]
    expect: error
    says: [label pod db-0 --overwrite app=web tier=data]

  - name: a selector that no label can meet
    scan:
      - *orphan
      - [set, {spec.selector: {matchLabels: null, matchExpressions: [{key: app, operator: DoesNotExist}]}}]
    expect: error
    says: [Its PVCs stay]

  - name: a new set that is about to adopt it
    scan: [*orphan, set]
    expect: nothing

  - name: a Deployment's ReplicaSet
    scan: [&replicas [deployment, {kind: ReplicaSet, metadata.labels.pod-template-hash: 5c8d7}], deployed-pod]
    expect: warning
    says: [ReplicaSet shop/web has outlived its workload]

  - name: one that keeps a deleted claim
    scan: [*replicas, [bound-claim, terminating]]
    expect: warning
    says: [Do not stop]
    never: [delete it]

  - name: one without pods
    scan: [[*replicas, {spec.replicas: 0}]]
    expect: nothing

  - name: pods with an owner, and one that never had any
    scan: [db-pod, pod]
    expect: nothing
