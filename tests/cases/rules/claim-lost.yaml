policy: claim-protection

upgrades:
  - name: a deleted volume
    scan: [&lost [bound-claim, {status.phase: Lost}]]
    expect: error
    says: [(10Gi) is Lost, volume "pv-1" no longer exists, gives its pods an empty one]

  - name: a volume that serves another claim
    scan: [*lost, &moved [volume, {spec.claimRef: {namespace: shop, name: other}}], deployment]
    expect: error
    says: [belongs to PVC shop/other]

  - name: what a migration leaves until it is resumed
    scan: [*lost, *moved]
    expect: warning
    says: [--resume]

  - name: a volume that is being deleted
    scan: [bound-claim, [volume, terminating]]
    expect: error
    says: [patch pv pv-1]

  - name: a bound claim
    scan: [bound-claim, volume]
    expect: nothing

  - name: a lost claim that is being deleted
    scan: [[*lost, terminating]]
    expect: nothing
