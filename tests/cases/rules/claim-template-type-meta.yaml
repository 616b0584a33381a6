policy: recreate-loop

upgrades:
  - name: a StatefulSet
    new: &typed
      - set
      - spec.volumeClaimTemplates.0:
          apiVersion: v1
          kind: PersistentVolumeClaim
    settings: &affected
      kubeVersion: "1.17.2"
    expect: error
    says: [1.17.2 every update]
    fix:
      spec.volumeClaimTemplates.0:
        apiVersion: null
        kind: null

  - name: every upgrade sets it off
    old: *typed
    new: []
    settings: *affected
    expect: error

  - name: a Prometheus
    new:
      - prometheus
      - spec.storage.volumeClaimTemplate.kind: PersistentVolumeClaim
    settings:
      kubeVersion: "1.17"
    expect: error
    says: [for ever]

  - name: neither field
    new: set
    settings: *affected
    expect: nothing

  - name: 1.17.5
    new: *typed
    settings:
      kubeVersion: "1.17.5"
    expect: nothing

  - name: "1.16"
    new: *typed
    settings:
      kubeVersion: "1.16.9"
    expect: nothing

  - name: today
    new: *typed
    expect: nothing
