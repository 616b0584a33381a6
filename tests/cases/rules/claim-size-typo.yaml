policy: claim-resize
cluster: [class]

requests:
  - name: thousandths
    new:
      - claim
      - &milli
        spec.resources.requests.storage: 100m
    expect: deny
    says: [less than a byte, Write 100Mi]

  - name: no unit
    new:
      - claim
      - spec.resources.requests.storage: "1"
    expect: deny
    says: [less than a megabyte, as in 1Gi]

  - name: too small a unit
    new:
      - claim
      - spec.resources.requests.storage: 10Ki
    expect: deny
    says: [larger unit]

  - name: one megabyte
    new:
      - claim
      - spec.resources.requests.storage: 1M
    expect: allow

  - name: 1.5Gi
    new:
      - claim
      - spec.resources.requests.storage: 1.5Gi
    expect: allow

  - name: 0.1Gi as the server spells it
    new:
      - claim
      - spec.resources.requests.storage: 107374182400m
    expect: allow

  - name: a named volume
    new:
      - claim
      - *milli
      - spec.volumeName: pv-1
    expect: allow

  - name: no class
    new:
      - claim
      - *milli
      - spec.storageClassName: ""
    expect: allow

  - name: a selector
    new:
      - claim
      - *milli
      - spec.selector.matchLabels.disk: a
    expect: allow

  - name: a template
    new: &template
      - set
      - spec.volumeClaimTemplates.0.spec.resources.requests.storage: "10"
    expect: deny

  - name: an update of that set
    old: *template
    new: new-image
    expect: allow

  - name: the claim that its controller makes
    new: [claim, *milli]
    request: by-controller
    expect: warn

  - name: a class without a provisioner
    new: &one-byte [claim, {spec.resources.requests.storage: "1"}]
    cluster: [[class, {provisioner: kubernetes.io/no-provisioner}]]
    expect: allow

  - name: a class that may be one
    new: *one-byte
    cluster: []
    expect: warn

  - name: the storage of an operator's resource
    new: [cloudnative-pg, {spec.storage.size: 100m}]
    expect: deny
    says: [PVC db-* of Cluster shop/db, 100Mi]

upgrades:
  - name: a number
    new:
      - claim
      - spec.resources.requests.storage: 10
    expect: error

  - name: already deployed
    old: *template
    new: new-image
    expect: warning
