policy: claim-resize
cluster: [autoresizing-class]

requests:
  - name: a smaller request
    old: bound-claim
    new: shrunk
    expect: deny
    says: [from 10Gi to 5Gi, Set the request to 10Gi]

  - name: 10G is less than 10Gi
    old: bound-claim
    new:
      spec.resources.requests.storage: 10G
    expect: deny

  - name: the same size in other words
    old: bound-claim
    new:
      spec.resources.requests.storage: "10737418240"
    expect: allow

  - name: while unbound
    old: [claim, pending]
    new: shrunk
    expect: deny

  - name: an autoresized claim keeps its size
    old: [bound-claim, autoresized]
    new: shrunk
    expect: mutate
    patch: &kept
      spec.resources.requests.storage: 10Gi
    says: [Commit 10Gi]

  - name: even if the apply drops the annotation
    old: [bound-claim, autoresized]
    new: [shrunk, unrecorded]
    expect: mutate
    patch: *kept

  - name: so does Trident's
    old:
      - bound-claim
      - metadata.annotations:
          trident.netapp.io/autogrowPolicy: fast
    new: shrunk
    expect: mutate
    patch: *kept

  - name: unless it is turned off
    old:
      - bound-claim
      - metadata.annotations:
          trident.netapp.io/autogrowPolicy: none
    new: shrunk
    expect: deny

  - name: a limit of 0 is off too
    old:
      - bound-claim
      - metadata.annotations:
          resize.topolvm.io/storage_limit: "0"
    new: shrunk
    expect: deny

  - name: taking a resize back
    old: [bound-claim, grown]
    new: &back
      spec.resources.requests.storage: 11Gi
    settings:
      kubeVersion: "1.32"
    expect: allow

  - name: before 1.32
    old: [bound-claim, grown]
    new: *back
    settings:
      kubeVersion: "1.31.4"
    expect: deny

  - name: all the way back
    old: [bound-claim, grown]
    new: *kept
    expect: deny

upgrades:
  - name: a smaller render
    old: claim
    new: shrunk
    expect: error
    fix: *kept

  - name: the live claim has grown
    old: claim
    new: []
    cluster:
      - - bound-claim
        - grown
        - autoresized
        - stored
        - status.capacity.storage: 20Gi
    expect: error
    fix: grown
