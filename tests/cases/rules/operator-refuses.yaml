policy: frozen-fields

upgrades:
  - name: a shrink
    old: cloudnative-pg
    new: {spec.storage.size: 5Gi}
    expect: error
    says: [from 10Gi to 5Gi]

  - name: another class for a node set
    old: eck
    new: {spec.nodeSets.0.volumeClaimTemplates.0.spec.storageClassName: fast}
    expect: error
    says: [a new name]

  - name: back from an upgrade that the status shows to have failed
    old: [cloudnative-pg, {spec.imageName: "postgresql:17.5", status.pgDataImageInfo.majorVersion: 16}]
    new: {spec.imageName: "postgresql:16.9"}
    expect: nothing

  - name: force that keeps the PVCs
    old: [mariadb, forced-by-flux]
    new: {spec.storage.storageClassName: fast}
    settings: {deployer: flux}
    expect: warning
    says: [delete and create it]

  - name: a refusal that force does not answer
    old: [mariadb, forced-by-flux]
    new: {spec.storage.size: 5Gi}
    settings: {deployer: flux}
    expect: error
