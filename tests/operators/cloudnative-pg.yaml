version: 1.30.0-86-ga95a534db
resource:
  apiVersion: postgresql.cnpg.io/v1
  kind: Cluster
  metadata: {name: db}
  spec:
    imageName: ghcr.io/cloudnative-pg/postgresql:16.9-system-bookworm
    instances: 2
    storage: {size: 10Gi, storageClass: expands}
scenarios:
  - name: patch-up
    edit: {spec: {imageName: "ghcr.io/cloudnative-pg/postgresql:16.10-system-bookworm"}}
    outcome: handled
  - name: patch-down
    edit: {spec: {imageName: "ghcr.io/cloudnative-pg/postgresql:16.8-system-bookworm"}}
    outcome: handled
  # The replica's PVC is deleted once the primary is upgraded, and a new one is cloned.
  - name: major-up
    edit: &major-up {spec: {imageName: "ghcr.io/cloudnative-pg/postgresql:17.6-system-bookworm"}}
    outcome: deletes
    revert: refused
    model: handled # Only the replica's PVC goes. It warns of the upgrade.
  - name: major-up-with-one-instance
    before: &one-instance {spec: {instances: 1}}
    edit: *major-up
    outcome: handled
    revert: refused
  - name: major-skipped
    before: *one-instance
    edit: {spec: {imageName: "ghcr.io/cloudnative-pg/postgresql:18.1-system-bookworm"}}
    outcome: handled
    revert: refused
  - name: major-up-to-15
    before: {spec: {instances: 1, imageName: "ghcr.io/cloudnative-pg/postgresql:14.19-system-bookworm"}}
    edit: {spec: {imageName: "ghcr.io/cloudnative-pg/postgresql:15.14-system-bookworm"}}
    outcome: refused
    reason: Invalid
    way_out:
      - {spec: {imageName: "ghcr.io/cloudnative-pg/postgresql:16.9-system-bookworm"}}
  # No pg_upgrade runs, so this shows only that the operator does not object.
  - name: major-up-with-another-debian
    before: *one-instance
    edit: {spec: {imageName: "ghcr.io/cloudnative-pg/postgresql:17.6-system-trixie"}}
    outcome: handled
    revert: refused
  # No instance runs, and only the failed Job's pod is left.
  - name: major-up-that-fails
    edit: &failing {spec: {imageName: "ghcr.io/cloudnative-pg/postgresql:17.6-system-bookworm-crashing"}}
    outcome: strands
    model: handled # No manifest shows that the Job will fail.
    way_out: [revert]
  - name: major-down
    edit: {spec: {imageName: "ghcr.io/cloudnative-pg/postgresql:15.14-system-bookworm"}}
    outcome: refused
    reason: Invalid
    way_out: [revert]
  # The same two manifests. The webhook goes by `status.pgDataImageInfo`, which moves only when an upgrade succeeds.
  - name: major-down-after-an-upgrade
    before: *major-up
    created_with: &old-major {spec: {imageName: "ghcr.io/cloudnative-pg/postgresql:16.9-system-bookworm"}}
    edit: *old-major
    outcome: refused
    reason: Invalid
    way_out: [revert]
  - name: major-down-after-a-failed-upgrade
    before: *failing
    created_with: *old-major
    edit: *old-major
    outcome: handled
    stored: {status: {pgDataImageInfo: {majorVersion: 16}}}
  # The operator's default fills in, which is of a later major.
  - name: image-removed
    edit: {spec: {imageName: null}}
    outcome: deletes
    revert: refused
    model: handled # Only the replica's PVC goes. It warns of the upgrade.
  - name: image-removed-with-one-instance
    before: *one-instance
    edit: {spec: {imageName: null}}
    outcome: handled
    revert: refused
  - name: catalog-major-up
    before:
      spec:
        imageName: null
        imageCatalogRef: {apiGroup: postgresql.cnpg.io, kind: ImageCatalog, name: catalog, major: 16}
    edit: {spec: {imageCatalogRef: {major: 17}}}
    outcome: deletes
    revert: refused
    model: handled # Only the replica's PVC goes. It warns of the upgrade.
  - name: catalog-major-down
    before:
      spec:
        imageName: null
        imageCatalogRef: {apiGroup: postgresql.cnpg.io, kind: ImageCatalog, name: catalog, major: 17}
    edit: {spec: {imageCatalogRef: {major: 16}}}
    outcome: refused
    reason: Invalid
    way_out: [revert]
  - name: catalog-major-missing
    before:
      spec:
        imageName: null
        imageCatalogRef: {apiGroup: postgresql.cnpg.io, kind: ImageCatalog, name: catalog, major: 17}
    edit: {spec: {imageCatalogRef: {major: 18}}}
    outcome: stalls
    model: handled # It does not read the catalog. It warns of the upgrade.
    way_out: [revert]

  - name: grown
    edit: &grown {spec: {storage: {size: 20Gi}}}
    outcome: handled
    revert: refused
  # The resource goes on saying that it is healthy and Ready.
  - name: grown-on-fixed-class
    before: &fixed {spec: {storage: {storageClass: fixed}}}
    edit: *grown
    outcome: stalls
    revert: refused
    scan_finds_it: true
    way_out:
      - &no-resizing {spec: {storage: {resizeInUseVolumes: false}}}
  # Turning resizing off does not let the size come down again. Only this annotation does.
  - name: grown-on-fixed-class-and-taken-back
    before: *fixed
    edit: *grown
    outcome: stalls
    revert: refused
    scan_finds_it: true
    way_out:
      - &unchecked {metadata: {annotations: {cnpg.io/validation: disabled}}}
      - {spec: {storage: {size: 10Gi}}}
      - {metadata: {annotations: {cnpg.io/validation: null}}}
    keeps_pods: true
  - name: grown-until-the-class-expands
    before: {spec: {storage: {storageClass: fixed-for-now}}}
    edit: *grown
    outcome: stalls
    revert: refused
    scan_finds_it: true
    way_out:
      - kubectl: >-
          patch storageclass fixed-for-now --patch '{"allowVolumeExpansion": true}'
      - kubectl: wait pvc --all --for=jsonpath='{.status.capacity.storage}'=20Gi --timeout=3m
  - name: grown-without-resizing
    before: *no-resizing
    edit: *grown
    outcome: ignored
    revert: refused
    way_out:
      - {spec: {storage: {resizeInUseVolumes: true}}}
  - name: shrunk
    edit: &shrunk {spec: {storage: {size: 5Gi}}}
    outcome: refused
    reason: Invalid
    way_out: [revert]
  - name: shrunk-without-resizing
    before: *no-resizing
    edit: *shrunk
    outcome: refused
    reason: Invalid
    way_out: [revert]
  - name: shrunk-as-resizing-is-turned-off
    edit: {spec: {storage: {size: 5Gi, resizeInUseVolumes: false}}}
    outcome: refused
    reason: Invalid
    way_out: [revert]
  - name: shrunk-without-validation
    before: *unchecked
    edit: *shrunk
    outcome: ignored
    way_out: [revert]
  - name: major-down-without-validation
    before: *unchecked
    edit: {spec: {imageName: "ghcr.io/cloudnative-pg/postgresql:15.14-system-bookworm"}}
    outcome: stalls
    way_out: [revert]
  - name: class-changed
    edit: {spec: {storage: {storageClass: other}}}
    outcome: ignored
    way_out: [revert]
  - name: class-changed-instance-by-instance
    edit: {spec: {storage: {storageClass: other}}}
    outcome: ignored
    way_out:
      - kubectl: delete pvc/db-2 pod/db-2 --wait=false
      - kubectl: >-
          patch cluster/db --subresource=status --type=merge --patch
          "{\"status\": {\"targetPrimary\": $(kubectl --namespace "$NAMESPACE" get cluster/db -o jsonpath='"{.status.instanceNames[1]}"')}}"
      - kubectl: delete pvc/db-1 pod/db-1 --wait=false
    replaces_claims: true
  - name: template-grown
    before: &template {spec: {storage: {size: null, pvcTemplate: {resources: {requests: {storage: 10Gi}}}}}}
    edit: {spec: {storage: {pvcTemplate: {resources: {requests: {storage: 20Gi}}}}}}
    outcome: handled
    revert: refused
  - name: template-shrunk
    before: *template
    edit: {spec: {storage: {pvcTemplate: {resources: {requests: {storage: 5Gi}}}}}}
    outcome: refused
    reason: Invalid
    way_out: [revert]
  - name: template-access-mode-changed
    edit: {spec: {storage: {pvcTemplate: {accessModes: [ReadWriteMany]}}}}
    outcome: ignored
    way_out: [revert]
  - name: template-volume-named
    before: *one-instance
    edit: {spec: {storage: {pvcTemplate: {volumeName: restored}}}}
    outcome: ignored
    way_out: [revert]
  - name: storage-removed
    edit: {spec: {storage: null}}
    outcome: refused
    reason: Invalid
    way_out: [revert]

  - name: wal-added
    edit: &wal {spec: {walStorage: {size: 10Gi, storageClass: expands}}}
    outcome: handled
    revert: refused
  - name: wal-removed
    before: *wal
    edit: {spec: {walStorage: null}}
    outcome: refused
    reason: Invalid
    way_out: [revert]
  - name: wal-grown
    before: *wal
    edit: {spec: {walStorage: {size: 20Gi}}}
    outcome: handled
    revert: refused
  - name: wal-grown-on-fixed-class
    before: &fixed-wal {spec: {walStorage: {size: 10Gi, storageClass: fixed}}}
    edit: {spec: {walStorage: {size: 20Gi}}}
    outcome: stalls
    revert: refused
    scan_finds_it: true
    way_out:
      - *no-resizing
  # Only the setting under `storage` is read.
  - name: wal-grown-on-fixed-class-without-its-resizing
    before: {spec: {walStorage: {size: 10Gi, storageClass: fixed, resizeInUseVolumes: false}}}
    edit: {spec: {walStorage: {size: 20Gi}}}
    outcome: stalls
    revert: refused
    scan_finds_it: true
    way_out:
      - *no-resizing
  - name: wal-shrunk
    before: *wal
    edit: {spec: {walStorage: {size: 5Gi}}}
    outcome: refused
    reason: Invalid
    way_out: [revert]
  - name: wal-class-changed
    before: *wal
    edit: {spec: {walStorage: {storageClass: other}}}
    outcome: ignored
    way_out: [revert]
  - name: tablespace-added
    edit: &tablespace {spec: {tablespaces: [{name: archive, storage: {size: 10Gi, storageClass: expands}}]}}
    outcome: handled
    revert: refused
  - name: tablespace-removed
    before: *tablespace
    edit: {spec: {tablespaces: null}}
    outcome: refused
    reason: Invalid
    way_out: [revert]
  - name: tablespace-renamed
    before: *tablespace
    edit: {spec: {tablespaces: [{name: cold, storage: {size: 10Gi, storageClass: expands}}]}}
    outcome: refused
    reason: Invalid
    way_out: [revert]
  - name: tablespace-grown
    before: *tablespace
    edit: {spec: {tablespaces: [{name: archive, storage: {size: 20Gi, storageClass: expands}}]}}
    outcome: handled
    revert: refused
  - name: tablespace-shrunk
    before: *tablespace
    edit: {spec: {tablespaces: [{name: archive, storage: {size: 5Gi, storageClass: expands}}]}}
    outcome: refused
    reason: Invalid
    way_out: [revert]

  - name: scaled-up
    edit: {spec: {instances: 3}}
    outcome: handled
  - name: scaled-down
    edit: *one-instance
    outcome: deletes
    model: handled # Only a replica's PVC goes.
  - name: scaled-to-zero
    edit: {spec: {instances: 0}}
    outcome: refused
    reason: Invalid
    way_out:
      - &hibernated {metadata: {annotations: {cnpg.io/hibernation: "on"}}}
      - revert
  - name: hibernated
    edit: *hibernated
    outcome: strands
    model: handled # Stopping is what was asked for.
    way_out: [revert]
  - name: deleted
    edit: delete
    outcome: deletes
  - name: recreated
    edit: recreate
    outcome: deletes
