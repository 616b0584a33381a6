policy: claim-resize

upgrades:
  - name: a set that was recreated with a larger template
    scan: [&larger [set, template-grown], db-0, [db-1, grown], class]
    expect: warning
    says: [data-db-0 (10Gi) is smaller than the 20Gi, patch pvc data-db-0]

  - name: a class that cannot expand
    scan: [*larger, db-0, fixed-class]
    expect: warning
    says: [allowVolumeExpansion]
    never: [kubectl]

  - name: a backup that is named like the set's claims
    scan: [*larger, [bound-claim, {metadata.name: data-db-20241201}], class]
    expect: nothing

  - name: a volume that is large enough
    scan: [*larger, [db-0, {status.capacity.storage: 50Gi}], class]
    expect: nothing

  - name: claims as large as their template, or larger
    scan: [set, db-0, [db-1, grown], class]
    expect: nothing
