policy: claim-resize
cluster: [class]

requests:
  - name: over 100 times
    old: bound-claim
    new:
      spec.resources.requests.storage: 1001Gi
    expect: deny
    says: [100 times, at most 1000Gi]

  - name: exactly 100 times
    old: bound-claim
    new:
      spec.resources.requests.storage: 1000Gi
    expect: allow

  - name: a volume that was made larger
    old:
      - bound-claim
      - spec.resources.requests.storage: 1Mi
    new: grown
    expect: allow

  - name: another factor
    old: bound-claim
    new: grown
    settings:
      resize:
        maxGrowthFactor: 1
    expect: deny

  - name: a class's maximum
    old: bound-claim
    new: grown
    settings: &limit
      resize:
        classes:
          disk:
            maxSize: 15Gi
    expect: deny
    says: [15Gi that StorageClass "disk"]

  - name: exactly that
    old: bound-claim
    new:
      spec.resources.requests.storage: 15Gi
    settings: *limit
    expect: allow

  - name: on creation
    new: [claim, grown]
    settings: *limit
    expect: deny

  - name: without reading the class
    new: [claim, grown]
    cluster: []
    settings: *limit
    expect: deny

  - name: in a template
    new: [set, template-grown]
    settings: *limit
    expect: deny
    says: [Volume claim template "data"]

  - name: through the default class
    new:
      - claim
      - grown
      - spec.storageClassName: null
    cluster: [default-class]
    settings: *limit
    expect: deny

  - name: another edit of a claim that is over it
    old: [bound-claim, grown]
    new: relabelled
    settings: *limit
    expect: allow

  - name: growing that claim is worse
    old: [bound-claim, grown]
    new:
      spec.resources.requests.storage: 21Gi
    settings: *limit
    expect: deny

  - name: a driver's maximum
    new: &huge
      - claim
      - spec.resources.requests.storage: 65Ti
    expect: deny
    says: [64Ti that driver ebs.csi.aws.com]

  - name: a class's maximum replaces it
    new: *huge
    settings:
      resize:
        classes:
          disk:
            maxSize: 1Pi
    expect: allow

  - name: an unknown driver
    new: *huge
    cluster: [unknown-class]
    expect: allow

  - name: a size within every limit needs no class
    new:
      - claim
      - spec.resources.requests.storage: 16Ti
    cluster: []
    expect: allow

  - name: an operator's resource grows implausibly
    old: cloudnative-pg
    new: {spec.storage.size: 10Ti}
    cluster: [unknown-class]
    expect: deny

upgrades:
  - name: over 100 times
    old: claim
    new:
      spec.resources.requests.storage: 10Ti
    expect: error
