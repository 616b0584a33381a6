policy: frozen-fields
cluster: [class]

requests:
  - name: growth without the flag for it
    old: xtradb
    new: &grown {spec.pxc.volumeSpec.persistentVolumeClaim.resources.requests.storage: 20Gi}
    expect: warn
    says: [enableVolumeExpansion]

  - name: growth with it
    old: [xtradb, {spec.enableVolumeExpansion: true}]
    new: *grown
    expect: allow

upgrades:
  - name: another class
    old: cloudnative-pg
    new: &fast {spec.storage.storageClass: fast}
    expect: warning
    says: [from StorageClass "disk" to StorageClass "fast"]

  - name: the class that its PVCs have
    old: cloudnative-pg
    new: *fast
    cluster: [[bound-claim, {metadata.name: db-3, spec.storageClassName: fast}]]
    expect: nothing

  - name: one finding for all the hosts
    old: clickhouse
    new: {spec.templates.volumeClaimTemplates.0.spec.storageClassName: fast}
    expect: warning
    says: [3 more like it]
