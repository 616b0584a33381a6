policy: claim-resize
cluster: [class]

requests:
  - name: a class that expands
    old: bound-claim
    new: grown
    expect: allow

  - name: one that does not
    old: bound-claim
    new: grown
    cluster: [fixed-class]
    expect: deny
    says: [from 10Gi to 20Gi, "kubectl patch storageclass disk"]

  - name: one that does not exist
    old: bound-claim
    new: grown
    cluster: []
    expect: deny
    says: [does not exist]

  - name: an empty class
    old:
      - bound-claim
      - spec.storageClassName: ""
    new: grown
    expect: deny

  - name: no class
    old:
      - bound-claim
      - spec.storageClassName: null
    new: grown
    cluster: [default-class]
    expect: deny

  - name: an empty class annotation outranks the field
    old: bound-claim
    new:
      - grown
      - metadata.annotations:
          volume.beta.kubernetes.io/storage-class: ""
    expect: deny
    says: [same update]

  - name: unbound
    old: [claim, pending]
    new: grown
    expect: deny
    says: [not bound]

  - name: the same size in other words
    old: bound-claim
    new:
      spec.resources.requests.storage: 10240Mi
    cluster: [fixed-class]
    expect: allow

upgrades:
  - name: a deployed claim is taken to be bound
    old: claim
    new: grown
    expect: nothing

  - name: a class that does not expand
    old: claim
    new: grown
    cluster: [fixed-class]
    expect: error

  - name: the upgrade makes it expand
    old: claim
    new: grown
    deployed: [fixed-class]
    render: [class]
    cluster: []
    expect: nothing

  - name: a class outside the input
    old: claim
    new: grown
    cluster: []
    expect: note

  - name: the default class
    old:
      - claim
      - spec.storageClassName: null
    new: grown
    cluster:
      - - default-class
        - allowVolumeExpansion: false
    expect: error

  - name: an unknown default
    old:
      - claim
      - spec.storageClassName: null
    new: grown
    expect: note
    says: [default StorageClass]

  - name: a class with the name of k3s's
    old: &local-path [claim, {spec.storageClassName: local-path}]
    new: grown
    expect: warning
    says: [k3s]

  - name: that class is seen to expand
    old: *local-path
    new: grown
    cluster: [[class, {metadata.name: local-path}]]
    expect: nothing
