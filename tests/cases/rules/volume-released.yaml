policy: claim-protection

upgrades:
  - name: a retained volume
    scan: [&kept [volume, released, retained]]
    expect: warning
    says: [pv-1 (10Gi) is Released, "PVC shop/data, deleted 9 days ago", destroys the data]

  - name: a claim that was made again without it
    scan: [*kept, [bound-claim, {spec.volumeName: pv-2}]]
    expect: warning
    says: [does not use it]

  - name: a volume that its driver has not deleted
    scan: [[volume, released]]
    expect: warning
    says: [patch pv pv-1]

  - name: one that it is about to delete
    scan: [[volume, released, {status.lastPhaseTransitionTime: "2026-03-01T12:59:50Z"}]]
    expect: nothing

  - name: one of an exempt namespace
    scan: [*kept]
    settings: {exempt: {namespaces: [shop]}}
    expect: nothing

  - name: a bound volume
    scan: [[*kept, {status.phase: Bound}]]
    expect: nothing
