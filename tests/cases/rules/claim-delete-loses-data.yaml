policy: claim-protection
cluster: [volume]

requests:
  - name: reclaim policy Delete
    old: bound-claim
    expect: warn
    says: [destroys its data, "kubectl patch pv pv-1"]
    never: [protected]

  - name: protected
    old: [bound-claim, protected]
    expect: deny
    says: [remove its label]

  - name: a label that says no
    old:
      - bound-claim
      - metadata.labels:
          statewarden/protect: "false"
    expect: warn

  - name: writing out the default keeps it protected
    old: [bound-claim, protected]
    settings:
      rules:
        claim-delete-loses-data: warn
    expect: deny

  - name: set to deny
    old: bound-claim
    settings:
      rules:
        claim-delete-loses-data: deny
    expect: deny

  - name: Retain
    old: [bound-claim, protected]
    cluster:
      - - volume
        - spec.persistentVolumeReclaimPolicy: Retain
    expect: allow

  - name: unbound
    old: [claim, protected]
    expect: allow

  - name: going already
    old: [bound-claim, protected, terminating]
    expect: allow

  - name: scratch
    old: [hook-claim, bound, scratch]
    expect: allow

  - name: an ephemeral volume's
    old:
      - bound-claim
      - owned
      - metadata.ownerReferences.0.kind: Pod
    expect: allow

  - name: an operator's
    old: [bound-claim, owned, protected]
    expect: warn

  - name: an orphan delete deletes a claim all the same
    old: [bound-claim, protected]
    request: orphaning
    expect: deny

  - name: the namespace is deleted
    old: [bound-claim, protected]
    request: by-namespace-controller
    expect: allow
