policy: claim-protection

requests:
  - name: deletion
    old: &deleting
      - set
      - spec.persistentVolumeClaimRetentionPolicy.whenDeleted: Delete
    expect: warn
    says: ["whenDeleted: Delete", --cascade=orphan]

  - name: protected deletion
    old: [*deleting, protected]
    expect: deny

  - name: protected through a template
    old:
      - *deleting
      - spec.volumeClaimTemplates.0.metadata.labels:
          statewarden/protect: "true"
    expect: deny

  - name: an orphan delete
    old: [*deleting, protected]
    request: orphaning
    expect: allow

  - name: going already
    old: [*deleting, protected, terminating]
    expect: allow

  - name: the garbage collector
    old: [*deleting, protected]
    request: by-garbage-collector
    expect: allow

  - name: Retain
    old: [set, protected]
    expect: allow

  - name: no templates
    old:
      - *deleting
      - spec.volumeClaimTemplates: null
    expect: allow

  - name: scaled to 0
    old: &scaling
      - set
      - spec.persistentVolumeClaimRetentionPolicy.whenScaled: Delete
    new:
      spec.replicas: 0
    expect: warn
    says: ["whenScaled: Delete"]

  - name: through the subresource
    old: [*scaling, protected]
    scale: 0
    expect: deny
    says: ['"whenScaled":"Retain"']

  - name: scaled to 1
    old: [*scaling, protected]
    new:
      spec.replicas: 1
    expect: allow

  - name: at 0 already
    old:
      - *scaling
      - protected
      - spec.replicas: 0
    new: new-image
    expect: allow

  - name: scaling under whenDeleted
    old: [*deleting, protected]
    scale: 0
    expect: allow

upgrades:
  - name: a removed set
    old: *deleting
    render: [service]
    expect: error

  - name: one that only some deployers would delete
    old: [*deleting, kept]
    render: [service]
    expect: warning

  - name: one whose volumes are retained
    old: *deleting
    render: [service]
    cluster:
      - &first [volume, retained, {spec.claimRef: {namespace: shop, name: data-db-0, uid: a}}]
      - [volume, retained, {metadata.name: pv-2, spec.claimRef: {namespace: shop, name: data-db-1, uid: b}}]
    expect: warning
    says: [though their volumes are retained]

  - name: only one of them is
    old: *scaling
    new:
      spec.replicas: 0
    cluster: [*first]
    expect: error

  - name: a protected one
    old: [*deleting, protected]
    render: [service]
    expect: error

  - name: whatever the action
    old: [*deleting, protected]
    render: [service]
    settings:
      rules:
        retention-deletes-claims: warn
    expect: error

  - name: one that Helm keeps
    old: [*deleting, kept]
    render: [service]
    settings: {deployer: helm}
    expect: nothing

  - name: scaled to 0
    old: *scaling
    new:
      spec.replicas: 0
    expect: error
    never: [kubectl]

  - name: a prune is stopped by the deployer's marker
    old: *deleting
    render: [service]
    settings: {deployer: argocd}
    expect: error
    says: [annotate statefulset db argocd.argoproj.io/sync-options=Prune=false]

  - name: a forced recreation
    old: [*deleting, forced-by-flux]
    new: template-grown
    settings: {deployer: flux}
    expect: error
    says: [will lose all its PVCs]

  - name: by a deployer that is unknown
    old: [*deleting, forced-by-flux]
    new: template-grown
    expect: warning

  - name: force that nothing sets off
    old: [*deleting, forced-by-flux]
    new: new-image
    settings: {deployer: flux}
    expect: nothing

  - name: an Application that orphans what it prunes
    old: [set, goes-when-deleted]
    render: [service]
    unit: [application, {spec.syncPolicy.syncOptions: [PrunePropagationPolicy=orphan]}]
    expect: nothing
