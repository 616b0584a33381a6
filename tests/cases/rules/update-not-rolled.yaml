policy: frozen-fields

requests:
  - name: OnDelete
    old: &manual
      - set
      - spec.updateStrategy.type: OnDelete
    new: new-image
    expect: warn
    says: [OnDelete]

  - name: a partition over every replica
    old:
      - set
      - spec.updateStrategy.rollingUpdate.partition: 2
    new: new-image
    expect: warn
    says: [partition 2]

  - name: a canary partition
    old:
      - set
      - spec.updateStrategy.rollingUpdate.partition: 1
    new: new-image
    expect: allow

  - name: the same template
    old: *manual
    new:
      spec.replicas: 3
    expect: allow

  - name: from no pods
    old:
      - *manual
      - spec.replicas: 0
    new: [new-image, two-replicas]
    expect: allow

  - name: to no pods
    old: *manual
    new:
      - new-image
      - spec.replicas: 0
    expect: allow

  - name: a rolling update
    old: set
    new: new-image
    expect: allow

upgrades:
  - name: OnDelete
    old: *manual
    new: new-image
    expect: note

  - name: the first beta API's default
    old:
      - set
      - apiVersion: apps/v1beta1
    new: new-image
    expect: note

  - name: Grafana's rollout-operator rolls it
    old: [set, under-rollout-operator]
    new: new-image
    expect: nothing

  - name: unless it is paused
    old: [set, under-rollout-operator, {metadata.annotations: {grafana.com/rollout-paused: "true"}}]
    new: new-image
    expect: note
    never: [Delete]
