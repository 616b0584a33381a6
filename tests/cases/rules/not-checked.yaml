policy: claim-protection

upgrades:
  - name: a new chart version
    old: helm-release
    new: {spec.chart.spec.version: 13.0.0}
    expect: warning
    says: ["statewarden repo"]

  - name: one that is removed
    deployed: [helm-release]
    expect: warning
    says: ["is removed"]

  - name: a new label
    old: helm-release
    new: relabelled
    expect: nothing

  - name: a new one
    new: helm-release
    expect: nothing
