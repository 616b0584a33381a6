use super::prelude::*;
use crate::model::Image;

pub(crate) static CLUSTER: Operator = Operator {
    title: "Crunchy's PGO",
    release: "6.0.3",
    sources: "CrunchyData/postgres-operator: `instance.go`, `volumes.go`, `postgres.go` and `pgbackrest.go` in \
        `internal/controller/postgrescluster`, and `internal/controller/pgupgrade`.",
    images: &[],
    fields: FIELDS,
    topology: |cluster| {
        let topology = topology(cluster, |series| series.going_with_owner(true));
        let running = |program: Program| program.running(cluster.at("status.postgresVersion"));
        Topology { program: topology.program.map(running), ..topology }
    },
    facts: &[
        &[
            OTHER_IMAGE.also(Upgrade).when("that leaves `image` at the old major version", |edit| {
                let [was, now] = edit.values("spec.image");
                was == now && has_image_of_other_major(edit) && edit.old.at("spec.shutdown").is_true()
            }),
            on(Upgrade, Handled).when("after a PGUpgrade, with the cluster shut down", |edit| {
                edit.old.at("spec.shutdown").is_true() && !edit.old.annotation(ALLOW_UPGRADE).is_null()
            }),
            UNCONVERTED
                .when("with `shutdown: false`, as after a PGUpgrade by hand", |edit| {
                    let [was, now] = edit.values("spec.shutdown");
                    *now == Json::Bool(false) && was != now
                })
                .unless(CONVERTED),
            UNCONVERTED.when("beside a PGUpgrade to that version", |_| true).unless(CONVERTED).beside(Neighbour {
                kind: "PGUpgrade",
                may_be_new: true,
                cluster_of: |resource| resource.at("spec.postgresClusterName").text().unwrap_or(name_of(resource)),
                fits: |upgrade, edit| upgrade.at("spec.toPostgresVersion") == edit.new.at("spec.postgresVersion"),
            }),
            UNCONVERTED,
            on(GroupRemoved, Deletes)
                .when("of an instance set, while another stays", leaves_another_set)
                .effect("deletes its instances at once, even the primary")
                .unless("the set that stays has caught up and holds the primary")
                .advice("First switch over to the set that stays, and check that it has caught up."),
            on(GroupRemoved, Deletes)
                .when("of the last instance set", is_instance_set)
                .effect("deletes its instances at once, the primary too, and does not wait for new ones")
                .advice(SET_BY_SET),
            on(StorageRemoved, Handled).when("of the WAL volume", is_wal).effect("first moves the WAL back"),
            NO_REPLICAS,
            on(ScaleDown, Handled).effect("keeps the primary, and deletes the others with their PVCs"),
            on(Deletion, Deletes),
        ],
        SHARED,
    ],
};

const ALLOW_UPGRADE: &str = "postgres-operator.crunchydata.com/allow-upgrade";

const CONVERTED: &str = "a PGUpgrade has already converted it";
const UNCONVERTED: Fact =
    on(Upgrade, Fails).effect("converts no data, and points the pods at a new, empty folder").advice(
        "Keep the version for now. First create a PGUpgrade, and deploy shutdown: true with the annotation \
         postgres-operator.crunchydata.com/allow-upgrade. Raise the version once that has succeeded.",
    );

pub(super) const SET_BY_SET: &str = "Keep the old set, and add the new one beside it. Once that has caught up, switch \
    over to it, and remove the old set in a later change.";

pub(super) const FIELDS: FieldType = spec! {
    postgresVersion: Exact,
    postGISVersion: Any,
    image: Any,
    instances: List(&keys! {
        name: Exact,
        replicas: Exact,
        dataVolumeClaimSpec: CLAIM_SPEC,
        walVolumeClaimSpec: CLAIM_SPEC,
        tablespaceVolumes: List(&keys! { name: Exact, dataVolumeClaimSpec: CLAIM_SPEC }),
    }),
    backups: keys! {
        pgbackrest: keys! { repos: List(&keys! { name: Exact, volume: keys! { volumeClaimSpec: CLAIM_SPEC } }) },
    },
};

pub(super) const NO_REPLICAS: Fact = on(ScaleDown, INVALID)
    .when("to 0", scales_to_zero)
    .advice("Keep a replica. To stop the cluster, set spec.shutdown or, for Percona's operator, spec.pause.");

const OTHER_IMAGE: Fact = on(Setting("spec.image"), Fails)
    .when("to another major version than `postgresVersion`", has_image_of_other_major)
    .effect("starts pods that exit, as the image's major version is not postgresVersion")
    .advice("Use an image of the major version in postgresVersion.");

const UNAPPLIED: Fact = on(Shrinking, Ignored)
    .effect("leaves existing PVCs as they are, and does not grow them either while the edit stands")
    .advice("Undo that edit. To move the data, add an instance set or a repository with the new storage.");

/// What Percona's fork does too.
pub(super) const SHARED: &[Fact] = &[
    on(Downgrade, Fails)
        .effect("converts no data, and points the pods at the folder of that version")
        .unless("this undoes an edit whose version never ran")
        .advice("Keep the version, or restore a dump into a new cluster.")
        .inferred(),
    OTHER_IMAGE,
    on(BlockedGrowth, Ignored).effect("leaves existing PVCs at their size, with an Event"),
    on(Growth, Handled),
    UNAPPLIED,
    UNAPPLIED.also(OtherClass),
    UNAPPLIED.also(OtherTemplate),
    on(StorageAdded, Handled),
    on(StorageRemoved, Strands).effect("unmounts the tablespace"),
    on(StorageRenamed, Strands).effect("mounts an empty volume in its place"),
    on(GroupRemoved, STALLS)
        .when("of all of `backups`, without `authorizeBackupRemoval`", |edit| {
            let mut annotations = edit.new.at("metadata.annotations").entries();
            let is_authorized =
                annotations.any(|(key, value)| key.ends_with("/authorizeBackupRemoval") && value == "true");
            !has_backups(&edit.new.json) && !is_authorized
        })
        .effect("applies nothing more until the removal of the backups is authorized")
        .advice(
            "Put spec.backups back. Or add the annotation postgres-operator.crunchydata.com/authorizeBackupRemoval: \
             \"true\", which deletes the backups.",
        ),
    on(GroupRemoved, Deletes).effect("deletes the repository's volume, with the backups on it").advice(
        "Keep the repository, and add the new one beside it. Once that has a full backup and the old ones are not \
         needed, remove the old repository under a waiver.",
    ),
    on(Creation, Handled).effect("adopts PVCs that have its labels"),
];

/// `fate` says what a deletion does to the claims.
pub(super) fn topology(cluster: &FieldValue, fate: impl Fn(ClaimSeries) -> ClaimSeries) -> Topology {
    let (spec, has_backups, cluster) = (cluster.then("spec"), has_backups(cluster), name_of(cluster));
    let instance_set = |(position, set): (usize, FieldValue)| {
        let name = set["name"].text().map_or_else(|| format!("{position:02}"), str::to_owned);
        let storage = |role: &str, suffix: &str, claim: FieldValue| {
            let series = ClaimSeries::new(role, format!("{cluster}-{name}"), claim.field.clone());
            Storage::of_spec(fate(series.ending(format!("-{suffix}")).seeded(spec["dataSource"].is_map())), &claim)
        };
        let mut volumes = vec![storage("pgdata", "pgdata", set.then("dataVolumeClaimSpec"))];
        if set["walVolumeClaimSpec"].is_map() {
            volumes.push(storage("pgwal", "pgwal", set.then("walVolumeClaimSpec")));
        }
        for tablespace in set.then("tablespaceVolumes").each() {
            let role = tablespace["name"].text().unwrap_or_default();
            volumes.push(storage(role, &format!("{role}-tablespace"), tablespace.then("dataVolumeClaimSpec")));
        }
        Group::named("instance set", &name, &set, set.then("replicas").or(1), volumes)
    };
    let repository = |repository: FieldValue| {
        let (name, claim) = (repository.then("name"), repository.then("volume.volumeClaimSpec"));
        let series = ClaimSeries::new("backups", format!("{cluster}-{}", name.word()), claim.field.clone());
        let storage = Storage::of_spec(fate(series.single()), &claim);
        Group::named("on-disk backup repository", name.word(), &repository, FieldValue::default(), [storage])
    };
    let (sets, repositories) = (spec.then("instances"), spec.then("backups.pgbackrest.repos"));
    let on_volumes = repositories.each().filter(|repository| has_backups && repository["volume"].is_map());
    let groups = sets.each().enumerate().map(instance_set).chain(on_volumes.map(repository));
    Topology::new(Some(Program::numbered("PostgreSQL", spec.then("postgresVersion"))), groups)
}

/// Percona's fork has a switch for them too.
fn has_backups(cluster: &Json) -> bool {
    !cluster.at("spec.backups").is_empty() && *cluster.at("spec.backups.enabled") != Json::Bool(false)
}

fn has_instances(group: &Group) -> bool {
    !group.replicas.is_null()
}

pub(super) fn is_instance_set(edit: &ResourceEdit) -> bool {
    edit.old.group().is_some_and(has_instances)
}

pub(super) fn leaves_another_set(edit: &ResourceEdit) -> bool {
    is_instance_set(edit) && edit.kept_groups().any(has_instances)
}

pub(super) fn is_wal(edit: &ResourceEdit) -> bool {
    edit.old.storage().is_some_and(|storage| storage.series.role == "pgwal")
}

/// Tags read `ubi9-17.7-2550`, `2.6.0-ppg16.8-postgres` or `17.7-2`.
fn has_image_of_other_major(edit: &ResourceEdit) -> bool {
    let tag = Image::parse(edit.new.at("spec.image").text().unwrap_or_default()).tag;
    let marked = tag.split('-').find_map(|part| Version::leading(part.strip_prefix("ppg")?));
    let of_image = marked.or_else(|| tag.split('-').find_map(Version::leading));
    let of_image = of_image.filter(|version| (10..40).contains(&version.major()));
    of_image.zip(edit.new.version()).is_some_and(|(image, version)| image.major() != version.major())
}
