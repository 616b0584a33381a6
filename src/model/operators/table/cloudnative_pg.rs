use super::prelude::*;

pub(crate) static CLUSTER: Operator = Operator {
    title: "CloudNativePG",
    release: "1.30",
    sources: "cloudnative-pg/cloudnative-pg: `internal/webhook/v1/cluster_webhook.go`, \
        `pkg/reconciler/persistentvolumeclaim/`, and the page PostgreSQL Upgrades.",
    images: &["cloudnative-pg/cloudnative-pg"],
    fields: spec! {
        instances: Exact,
        imageName: Any,
        imageCatalogRef: keys! { major: Exact },
        postgresUID: Exact,
        postgresGID: Exact,
        storage: STORAGE,
        walStorage: STORAGE,
        tablespaces: List(&keys! { name: Exact, storage: STORAGE }),
    },
    topology,
    facts: &[VERSIONS, VOLUMES, LIFE],
};

const STORAGE: FieldType =
    keys! { size: Exact, storageClass: Exact, resizeInUseVolumes: Exact, pvcTemplate: CLAIM_SPEC };

const NEW_CLUSTER: &str = "If the upgrade has failed, go ahead: the stored Cluster shows that. Otherwise keep the version, or \
    create another Cluster that imports this one's \
    databases with bootstrap.initdb.import.";
const NEW_INSTANCES: &str = "New instances do get it. Replace one instance at a time, by deleting its PVCs and then its \
    pod, the primary last and after a switchover. Never do that to the only instance: add one first.";

const VERSIONS: &[Fact] = &[
    on(Upgrade, INVALID)
        .when("to another major version, before 1.26", changes_major)
        .in_releases(|release, _| release.precedes(v("1.26")))
        .effect("upgrades major versions only from its release 1.26")
        .advice("Upgrade the operator first, in a separate change."),
    on(Upgrade, INVALID)
        .when("to a major version below 16", |edit| {
            changes_major(edit) && edit.new.version().is_some_and(|to| to.major() < 16)
        })
        .effect("upgrades only to PostgreSQL 16 or later")
        .advice("Go straight to 16 or later, which may skip versions."),
    on(Upgrade, Fails)
        .when("to another major version and Debian release", |edit| changes_major(edit) && changes_debian(edit))
        .effect("stops every instance, and then cannot run the old server on the new image's Debian release")
        .advice(
            "Use an image of the old Debian release for this step. If the upgrade has already failed, go back to the \
             old image.",
        ),
    on(Upgrade, Risky)
        .when("to another major version", changes_major)
        .effect("stops every instance for pg_upgrade, and clones the replicas again, with no way back")
        .advice(
            "First take a backup. It needs CloudNativePG 1.26 or later, and an image of the same Debian release with \
             every extension in use. Take a new base backup afterwards.",
        ),
    OTHER_C_LIBRARY,
    on(Upgrade, Handled),
    on(Downgrade, STALLS)
        .when("to another major version, under `cnpg.io/validation: disabled`", |edit| {
            changes_major(edit) && is_unchecked(edit)
        })
        .effect("cannot go down, and applies nothing more"),
    on(Downgrade, INVALID)
        .when("to another major version", changes_major)
        .effect("goes back only from an upgrade that has failed")
        .advice(NEW_CLUSTER),
    OTHER_C_LIBRARY.also(Downgrade),
    on(Downgrade, Handled),
    on(OtherImage, Risky)
        .when("when `imageName` is removed", |edit| edit.new.program().is_some_and(|it| it.written.is_null()))
        .effect("fills in its default image, and upgrades the data if that has a newer major version")
        .advice("Name the image."),
    OTHER_C_LIBRARY.also(OtherImage),
    on(OtherImage, Handled).when("with the same version", |edit| edit.versions().is_some()),
    on(Setting("spec.imageCatalogRef.name"), Unknown)
        .when("", |edit| !changes_major(edit))
        .advice("Check that both catalogs have images of the same Debian release."),
    on(Setting("spec.postgresUID"), INVALID).when("", |edit| changes_id(edit, "spec.postgresUID")),
    on(Setting("spec.postgresGID"), INVALID).when("", |edit| changes_id(edit, "spec.postgresGID")),
];

const OTHER_C_LIBRARY: Fact = on(Upgrade, Risky)
    .when("to another Debian release", changes_debian)
    .effect("rolls out another C library, which may sort text differently and so leave indexes wrong")
    .advice("Keep the Debian release. Or run REINDEX DATABASE in each database afterwards.");

const VOLUMES: &[Fact] = &[
    on(Growth, Ignored)
        .when("under `resizeInUseVolumes: false`", |edit| {
            edit.new.at("spec.storage.resizeInUseVolumes") == &Json::Bool(false)
        })
        .effect("leaves existing PVCs at their size")
        .advice(NEW_INSTANCES),
    on(BlockedGrowth, STALLS_FOR_GOOD)
        .effect("fails on the PVCs before it gets to the pods, and refuses the old size as a shrink")
        .advice(
            "Keep the size, or allow expansion in the StorageClass. Or set `resizeInUseVolumes: false` in \
             spec.storage, which also ends the stall: then only new instances get the size.",
        )
        .sets("spec.storage.resizeInUseVolumes", "false"),
    on(Growth, Handled),
    on(Shrinking, Ignored)
        .when("under `cnpg.io/validation: disabled`", is_unchecked)
        .effect("leaves existing PVCs at their size"),
    on(Shrinking, INVALID).advice(
        "Keep the size. To take back growth that never reached the PVCs, deploy the annotation cnpg.io/validation: \
         disabled, then the old size, and then remove the annotation.",
    ),
    on(Unreadable, INVALID)
        .when("when the size is left out", |edit| edit.new.storage().is_some_and(|it| it.size.is_null())),
    on(OtherClass, Ignored).effect("leaves existing PVCs as they are").advice(NEW_INSTANCES),
    on(OtherTemplate, Ignored).effect("leaves existing PVCs as they are").advice(NEW_INSTANCES),
    on(StorageAdded, Handled),
    on(StorageRenamed, INVALID).effect("never drops a WAL volume or a tablespace"),
    on(StorageRemoved, INVALID).effect("never drops a WAL volume or a tablespace"),
];

const LIFE: &[Fact] = &[
    on(ScaleDown, INVALID)
        .when("to 0", scales_to_zero)
        .advice("Keep the instances. To stop them, set the annotation cnpg.io/hibernation: \"on\"."),
    on(ScaleDown, Handled).effect("deletes a replica with its PVCs"),
    on(Deletion, Deletes),
    on(Creation, Handled).effect("adopts PVCs that have its labels"),
];

fn topology(cluster: &FieldValue) -> Topology {
    let (spec, name) = (cluster.then("spec"), name_of(cluster));
    let is_restored =
        ["recovery", "pg_basebackup", "initdb.import"].iter().any(|way| spec["bootstrap"].at(way).is_map());
    // Each new instance takes a new number.
    let storage = |role: &str, suffix: String, volume: FieldValue| {
        let template = volume.then("pvcTemplate");
        let size = volume.then("size").or_else(template.then("resources.requests.storage"));
        let class = volume.then("storageClass").or_else(template.then("storageClassName"));
        let primary = cluster.at("status.currentPrimary").text().map_or_else(|| format!("{name}-1"), str::to_owned);
        let example = Some(primary + &suffix);
        let series = ClaimSeries::new(role, name.to_owned(), volume.field).ending(suffix).seeded(is_restored);
        Storage { example, ..Storage::new(series.going_with_owner(true), size, class).with_rest(&template) }
    };
    let mut volumes = vec![storage("data", String::new(), spec.then("storage"))];
    if spec["walStorage"].is_map() {
        volumes.push(storage("wal", "-wal".to_owned(), spec.then("walStorage")));
    }
    for tablespace in spec.then("tablespaces").each() {
        let role = tablespace.then("name");
        volumes.push(storage(role.word(), format!("-tbs-{}", role.word()), tablespace.then("storage")));
    }
    let program = match spec.then("imageCatalogRef.major") {
        major if major.is_null() => Program::tagged("PostgreSQL", spec.then("imageName")),
        major => Program::numbered("PostgreSQL", major),
    };
    let program = program.running(cluster.at("status.pgDataImageInfo.majorVersion"));
    Topology::new(Some(program), [Group::only(&spec, spec.then("instances").or(1), volumes)])
}

fn changes_debian(edit: &ResourceEdit) -> bool {
    let [from, to] = [&edit.old, &edit.new].map(|side| side.program()?.image()?.debian_release());
    from.zip(to).is_some_and(|(from, to)| from != to)
}

fn is_unchecked(edit: &ResourceEdit) -> bool {
    edit.new.annotation("cnpg.io/validation") == "disabled"
}

fn changes_id(edit: &ResourceEdit, path: &str) -> bool {
    let [from, to] = edit.values(path).map(|id| id.int().unwrap_or(26));
    from != to
}
