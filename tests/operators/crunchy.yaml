version: 6.0.3
resource:
  apiVersion: postgres-operator.crunchydata.com/v1beta1
  kind: PostgresCluster
  metadata: {name: db}
  spec:
    postgresVersion: 16
    instances:
      - &main
        name: main
        dataVolumeClaimSpec: &disk
          accessModes: [ReadWriteOnce]
          storageClassName: expands
          resources: {requests: {storage: 10Gi}}
    backups:
      pgbackrest:
        repos:
          - &repo1 {name: repo1, volume: {volumeClaimSpec: *disk}}
scenarios:
  # No database starts, so these show only what the operator rolls out. Each major has a data directory of its own.
  - name: major-up
    edit: {spec: {postgresVersion: 17}}
    outcome: handled
    # The makers' procedure, whose Job succeeds at once here.
    way_out:
      - revert
      - {metadata: {annotations: {postgres-operator.crunchydata.com/allow-upgrade: up}}, spec: {shutdown: true}}
      - kubectl: |
          create --filename - <<END
          apiVersion: postgres-operator.crunchydata.com/v1beta1
          kind: PGUpgrade
          metadata: {name: up}
          spec: {postgresClusterName: db, fromPostgresVersion: 16, toPostgresVersion: 17}
          END
      - kubectl: wait postgrescluster/db --for=jsonpath={.status.postgresVersion}=17 --timeout=2m
      - {spec: {postgresVersion: 17, shutdown: false}}
  - name: major-down
    edit: {spec: {postgresVersion: 15}}
    outcome: handled
  - name: image-of-another-major
    before: {spec: {image: "registry.developers.crunchydata.com/crunchydata/crunchy-postgres:ubi9-16.11-2550"}}
    edit: {spec: {image: "registry.developers.crunchydata.com/crunchydata/crunchy-postgres:ubi9-17.7-2550"}}
    outcome: handled
  - name: major-without-an-image
    edit: {spec: {postgresVersion: 14}}
    outcome: stalls
    model: handled # It reports the version as failing, for another reason.
    way_out: [revert]
  - name: major-unknown
    edit: {spec: {postgresVersion: 19}}
    outcome: refused
    reason: Invalid
    model: handled # It reports the version as failing, for another reason.

  - name: grown
    edit:
      spec:
        instances: [{name: main, dataVolumeClaimSpec: &larger {<<: *disk, resources: {requests: {storage: 20Gi}}}}]
    outcome: handled
  - name: grown-on-fixed-class
    before: {spec: {instances: [{name: main, dataVolumeClaimSpec: &fixed {<<: *disk, storageClassName: fixed}}]}}
    edit: {spec: {instances: [{name: main, dataVolumeClaimSpec: &larger-fixed {<<: *larger, storageClassName: fixed}}]}}
    outcome: ignored
    way_out: [revert]
  - name: shrunk
    edit:
      spec:
        instances: [{name: main, dataVolumeClaimSpec: &smaller {<<: *disk, resources: {requests: {storage: 5Gi}}}}]
    outcome: ignored
    way_out: [revert]
  - name: class-changed
    edit: {spec: {instances: [{name: main, dataVolumeClaimSpec: &other {<<: *disk, storageClassName: other}}]}}
    outcome: ignored
    way_out: [revert]
  - name: class-changed-and-grown
    edit: {spec: {instances: [{name: main, dataVolumeClaimSpec: {<<: *larger, storageClassName: other}}]}}
    outcome: ignored
    way_out:
      - {spec: {instances: [{name: main, dataVolumeClaimSpec: *larger}]}}
  - name: class-removed
    edit:
      spec:
        instances:
          - name: main
            dataVolumeClaimSpec: &classless {accessModes: [ReadWriteOnce], resources: {requests: {storage: 10Gi}}}
    outcome: handled
    model: ignored # The PVC keeps its class, which the resource no longer names.
  - name: class-removed-and-grown
    edit:
      spec: {instances: [{name: main, dataVolumeClaimSpec: {<<: *classless, resources: {requests: {storage: 20Gi}}}}]}
    outcome: ignored
  - name: access-mode-changed
    edit: {spec: {instances: [{name: main, dataVolumeClaimSpec: {<<: *disk, accessModes: [ReadWriteMany]}}]}}
    outcome: ignored
    way_out: [revert]
  - name: data-volume-removed
    edit: {spec: {instances: [{name: main}]}}
    outcome: refused
    reason: Invalid
    model: ignored # It does not check the CRD's schema.

  # A WAL volume is removed only after a command in the pod has shown that it is empty, so no scenario does that.
  - name: wal-volume-added
    edit: &with-wal {spec: {instances: [{<<: *main, walVolumeClaimSpec: *disk}]}}
    outcome: handled
  - name: wal-volume-grown
    before: *with-wal
    edit: {spec: {instances: [{<<: *main, walVolumeClaimSpec: *larger}]}}
    outcome: handled
  - name: wal-volume-shrunk
    before: *with-wal
    edit: {spec: {instances: [{<<: *main, walVolumeClaimSpec: *smaller}]}}
    outcome: ignored
  # These need the operator's feature gate TablespaceVolumes.
  - name: tablespace-added
    edit: &with-tablespace
      spec: {instances: [{<<: *main, tablespaceVolumes: [{name: cold, dataVolumeClaimSpec: *disk}]}]}
    outcome: handled
  - name: tablespace-renamed
    before: *with-tablespace
    edit: {spec: {instances: [{<<: *main, tablespaceVolumes: [{name: warm, dataVolumeClaimSpec: *disk}]}]}}
    outcome: strands
    way_out: [revert]
  - name: tablespace-removed
    before: *with-tablespace
    edit: &only-main {spec: {instances: [*main]}}
    outcome: strands
    way_out: [revert]

  - name: set-renamed
    edit: &only-next {spec: {instances: [&next {name: next, dataVolumeClaimSpec: *disk}]}}
    outcome: deletes
  - name: set-added
    edit: &two-sets {spec: {instances: [*main, *next]}}
    outcome: handled
  - name: set-renamed-beside-another
    before: *two-sets
    edit: {spec: {instances: [*main, {<<: *next, name: third}]}}
    outcome: deletes
  - name: set-removed-beside-another
    before: *two-sets
    edit: *only-main
    outcome: deletes
  # The second step of a safe rename: the old set's PVC goes, and the new set keeps its own.
  - name: set-removed-after-another-was-added
    created_with: *only-main
    before: *two-sets
    edit: *only-next
    outcome: deletes
  - name: sets-reordered
    before: *two-sets
    edit: {spec: {instances: [*next, *main]}}
    outcome: handled
  - name: only-set-removed
    edit: {spec: {instances: []}}
    outcome: refused
    reason: Invalid
    model: deletes # It does not check the CRD's schema.
  - name: unnamed-set-named
    before: &only-unnamed {spec: {instances: [&unnamed {dataVolumeClaimSpec: *disk}]}}
    edit: *only-main
    outcome: deletes
  - name: unnamed-set-named-by-its-position
    before: *only-unnamed
    edit: {spec: {instances: [{<<: *main, name: "00"}]}}
    outcome: handled
  - name: set-added-before-an-unnamed-one
    before: *only-unnamed
    edit: {spec: {instances: [*next, *unnamed]}}
    outcome: deletes
  - name: set-renamed-while-paused
    edit: {spec: {paused: true, instances: [*next]}}
    outcome: stalls
    model: deletes # That follows once it is unpaused.
    way_out: [revert]
  - name: more-replicas
    edit: &two-replicas {spec: {instances: [{<<: *main, replicas: 2}]}}
    outcome: handled
  - name: fewer-replicas
    before: *two-replicas
    edit: *only-main
    outcome: deletes
    model: handled # Only a replica's PVC goes.
  - name: no-replicas
    edit: {spec: {instances: [{<<: *main, replicas: 0}]}}
    outcome: refused
    reason: Invalid

  - name: repository-grown
    edit: {spec: {backups: {pgbackrest: {repos: [{name: repo1, volume: {volumeClaimSpec: *larger}}]}}}}
    outcome: handled
  - name: repository-grown-on-fixed-class
    before: {spec: {backups: {pgbackrest: {repos: [{name: repo1, volume: {volumeClaimSpec: *fixed}}]}}}}
    edit: {spec: {backups: {pgbackrest: {repos: [{name: repo1, volume: {volumeClaimSpec: *larger-fixed}}]}}}}
    outcome: ignored
    way_out: [revert]
  - name: repository-shrunk
    edit: {spec: {backups: {pgbackrest: {repos: [{name: repo1, volume: {volumeClaimSpec: *smaller}}]}}}}
    outcome: ignored
    way_out: [revert]
  - name: repository-class-changed
    edit: {spec: {backups: {pgbackrest: {repos: [{name: repo1, volume: {volumeClaimSpec: *other}}]}}}}
    outcome: ignored
    way_out: [revert]
  - name: repository-renamed
    edit: {spec: {backups: {pgbackrest: {repos: [&repo2 {<<: *repo1, name: repo2}]}}}}
    outcome: deletes
  - name: repository-added
    edit: &two-repositories {spec: {backups: {pgbackrest: {repos: [*repo1, *repo2]}}}}
    outcome: handled
  - name: repository-removed-beside-another
    before: *two-repositories
    edit: {spec: {backups: {pgbackrest: {repos: [*repo1]}}}}
    outcome: deletes
  - name: repository-moved-to-a-bucket
    edit: &in-a-bucket
      spec: {backups: {pgbackrest: {repos: [{name: repo1, s3: {bucket: backups, endpoint: s3.invalid, region: none}}]}}}
    outcome: deletes
  - name: only-repository-removed
    edit: {spec: {backups: {pgbackrest: {repos: []}}}}
    outcome: refused
    reason: Invalid
    model: deletes # It does not check the CRD's schema.
  - name: backups-removed
    edit: &no-backups {spec: {backups: null}}
    outcome: stalls
    way_out: [revert]
  - name: backups-removed-with-the-annotation
    edit:
      metadata: &authorized {annotations: {postgres-operator.crunchydata.com/authorizeBackupRemoval: "true"}}
      spec: {backups: null}
    outcome: deletes
  # The annotation ends the stall, at the price of the backups.
  - name: backups-removed-and-then-the-annotation
    created_with: {spec: {backups: {pgbackrest: {repos: [*repo1]}}}}
    before: *no-backups
    edit: {metadata: *authorized}
    outcome: deletes
    model: handled # The annotation asks for just that.
  - name: backups-in-a-bucket-removed
    before: *in-a-bucket
    edit: *no-backups
    outcome: handled

  - name: deleted
    edit: delete
    outcome: deletes
  - name: recreated
    edit: recreate
    outcome: deletes
  # The pause keeps a pass that is under way from owning the PVCs again. The operator no longer hears of the orphaned
  # StatefulSets, so it keeps its finalizer until something else wakes it.
  - name: recreated-over-orphaned-claims
    edit:
      kubectl: |
        get postgrescluster/db --output=json | {
          cluster=$(cat)
          send() { printf %s "$cluster" | kubectl "$@" --filename -; }
          send patch --type=merge --patch '{"spec": {"paused": true}}'
          send wait --for=condition=Progressing=False --timeout=2m
          send delete --cascade=orphan --wait=false
          while send annotate --overwrite woken="$(date +%s)"; do sleep 1; done
          send create
        }
    outcome: handled
