policy: claim-protection

upgrades:
  - name: a renamed set
    old: set
    new: &renamed
      metadata.name: db-primary
    expect: error
    says: [renamed to db-primary, data-db-0, data-db-primary-0]

  - name: the likeliest of two
    old:
      - set
      - metadata.name: a-db
    render:
      - - set
        - metadata.name: b-db
      - - set
        - metadata.name: a-cache
    expect: error
    says: [renamed to b-db]

  - name: by either end
    old:
      - set
      - metadata.name: shop-db
    render:
      - - set
        - metadata.name: shop-x
      - - set
        - metadata.name: s-db
    expect: error
    says: [renamed to shop-x]

  - name: two go and one comes
    deployed:
      - - set
        - metadata.name: cache
      - set
    render: [[set, *renamed]]
    expect: error warning
    says: [db is renamed, cache is removed]

  - name: two go and two come
    deployed:
      - - set
        - metadata.name: cache
      - set
    render:
      - [set, *renamed]
      - - set
        - metadata.name: cache-2
    expect: error error

  - name: a renamed template
    old: set
    new:
      spec.volumeClaimTemplates.0.metadata.name: files
    expect: error
    says: ['"data" to "files"']

  - name: a removed set
    old: set
    render: [service]
    expect: warning
    says: [stay behind]

  - name: a new set with other templates
    old: set
    new:
      - *renamed
      - spec.volumeClaimTemplates.0.metadata.name: files
    expect: warning

  - name: a new set in another namespace
    old: set
    new:
      metadata.namespace: other
    expect: warning

  - name: a set that was there before
    deployed: [set, [set, *renamed]]
    render: [[set, *renamed]]
    expect: warning

  - name: a removed set that Helm keeps
    old: [set, kept]
    render: [service]
    expect: nothing

  - name: one whose claims are deleted
    old:
      - set
      - spec.persistentVolumeClaimRetentionPolicy.whenDeleted: Delete
    render: [service]
    expect: nothing

  - name: one without templates
    old: set-with-fixed-claim
    new: *renamed
    expect: nothing

  - name: its claim is mounted by its successor
    old: set
    render:
      - - recreating
        - spec.template.spec.volumes.0.persistentVolumeClaim.claimName: data-db-0
    expect: nothing

  - name: the data was moved first
    old: set
    new: *renamed
    cluster:
      - - bound-claim
        - metadata.name: data-db-primary-0
    expect: nothing

  - name: no rename
    old: set
    new: new-image
    expect: nothing
