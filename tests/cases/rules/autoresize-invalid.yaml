policy: claim-resize
cluster: [autoresizing-class]

requests:
  - name: good values
    new:
      - claim
      - autoresized
      - metadata.annotations:
          resize.topolvm.io/threshold: 12.5%
          resize.topolvm.io/increase: 5Gi
          resize.topolvm.io/inodes-threshold: 100%
    expect: allow

  - name: an empty value is the default
    new:
      - claim
      - autoresized
      - metadata.annotations:
          resize.topolvm.io/threshold: ""
    expect: allow

  - name: no annotations
    new: claim
    cluster: [fixed-class]
    expect: allow

  - name: a limit with a wrong unit
    new:
      - claim
      - &wrong
        metadata.annotations:
          resize.topolvm.io/storage_limit: 100GB
    expect: deny
    says: ['"100GB"', such as 100Gi]

  - name: a limit with a space
    new:
      - claim
      - metadata.annotations:
          resize.topolvm.io/storage_limit: "100Gi "
    expect: deny

  - name: over 100%
    new:
      - claim
      - autoresized
      - metadata.annotations:
          resize.topolvm.io/increase: 150%
    expect: deny

  - name: a threshold of 0
    new:
      - claim
      - autoresized
      - metadata.annotations:
          resize.topolvm.io/threshold: "0"
    expect: deny

  - name: inodes as a quantity
    new:
      - claim
      - autoresized
      - metadata.annotations:
          resize.topolvm.io/inodes-threshold: "1000"
    expect: deny

  - name: in a template
    new:
      - set
      - spec.volumeClaimTemplates.0.metadata.annotations:
          resize.topolvm.io/storage_limit: lots
    expect: deny

  - name: a class that cannot expand
    new: [claim, autoresized]
    cluster: [fixed-class]
    expect: deny
    says: [cannot expand]

  - name: a default class that cannot
    new:
      - claim
      - autoresized
      - spec.storageClassName: null
    cluster:
      - - default-class
        - allowVolumeExpansion: false
    expect: deny

  - name: no limit
    new:
      - claim
      - metadata.annotations:
          resize.topolvm.io/increase: 10%
    expect: warn
    says: [no limit]

  - name: a limit of 0
    new:
      - claim
      - metadata.annotations:
          resize.topolvm.io/storage_limit: "0"
    cluster: [fixed-class]
    expect: warn
    says: [limit is 0]

  - name: a limit that is reached
    new:
      - claim
      - metadata.annotations:
          resize.topolvm.io/storage_limit: 10Gi
    expect: warn
    says: [reached]

  - name: a class that is not enabled
    new: [claim, autoresized]
    cluster: [class]
    expect: warn
    says: [not enabled]

  - name: Block mode
    new:
      - claim
      - autoresized
      - spec.volumeMode: Block
    expect: warn
    says: [Block]

  - name: an old problem
    old: [bound-claim, *wrong]
    new: grown
    expect: warn

  - name: a new one on an old claim
    old: [bound-claim, autoresized]
    new: *wrong
    expect: deny

upgrades:
  - name: a wrong unit
    new: [claim, *wrong]
    expect: error
