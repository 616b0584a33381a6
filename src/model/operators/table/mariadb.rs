use super::prelude::*;

pub(crate) static MARIADB: Operator = Operator {
    title: "mariadb-operator",
    release: "26.6",
    sources: "mariadb-operator/mariadb-operator: `internal/webhook/v1alpha1/mariadb_webhook.go`, \
        `api/v1alpha1/mariadb_types.go` and `internal/controller/mariadb_controller_storage.go`.",
    images: &[],
    fields: spec! {
        image: Any,
        replicas: Exact,
        storage: keys! {
            size: Exact,
            storageClassName: Exact,
            ephemeral: Exact,
            resizeInUseVolumes: Exact,
            volumeClaimTemplate: CLAIM_SPEC,
            pvcRetentionPolicy: RETENTION_POLICY,
        },
    },
    topology,
    facts: &[&[
        on(Upgrade, LeftToEngine),
        on(Downgrade, LeftToEngine),
        on(OtherImage, LeftToEngine),
        on(Growth, Ignored)
            .when("under `resizeInUseVolumes: false`", |edit| {
                edit.new.at("spec.storage.resizeInUseVolumes") == &Json::Bool(false)
            })
            .effect("leaves existing PVCs at their size")
            .advice("Grow each PVC yourself, or restore a backup into a new resource."),
        on(BlockedGrowth, STALLS_FOR_GOOD)
            .effect("fails on the PVCs before it gets to the StatefulSet, and refuses the old size as a shrink")
            .advice(
                "Keep the size, or allow expansion in the StorageClass. Once it has stalled, set \
                 `resizeInUseVolumes: false` in spec.storage.",
            )
            .sets_when("spec.storage.resizeInUseVolumes", "false", "once it has stalled"),
        on(Growth, Handled),
        on(Shrinking, FORBIDDEN).advice(RESTORE),
        on(OtherClass, INVALID)
            .when("in `storageClassName`", |edit| {
                let [from, to] = edit.values("spec.storage.storageClassName");
                from.text() != to.text()
            })
            .advice(RESTORE),
        on(OtherClass, Ignored).effect("leaves existing PVCs as they are").advice(RESTORE),
        on(OtherTemplate, Ignored).effect("leaves existing PVCs as they are").advice(RESTORE),
        on(Setting("spec.storage.storageClassName"), INVALID).when("even if the template keeps the class", |edit| {
            let [from, to] = [&edit.old, &edit.new].map(|side| side.topology.storage().next().map(|it| &it.class.json));
            let [was, now] = edit.values("spec.storage.storageClassName").map(Json::text);
            from == to && was != now
        }),
        on(MadeEphemeral, INVALID),
        on(MadePersistent, INVALID).advice(RESTORE),
        on(Setting("spec.database"), INVALID)
            .when("", |edit| is_known(edit, "spec.database"))
            .advice("Undo that edit, and add a Database resource instead."),
        on(Setting("spec.username"), INVALID)
            .when("", |edit| is_known(edit, "spec.username"))
            .advice("Undo that edit, and add a User resource instead."),
        on(ScaleDown, FORBIDDEN)
            .when("below 2, with Galera or replication", |edit| {
                let is_clustered =
                    ["galera", "replication"].iter().any(|way| edit.new.at("spec")[way]["enabled"].is_true());
                is_clustered && edit.new.replicas().is_some_and(|replicas| replicas < 2)
            })
            .advice("Keep at least two replicas."),
        on(ScaleDown, Deletes)
            .when("to 0, under `whenScaled: Delete`", |edit| {
                scales_to_zero(edit) && edit.old.at("spec.storage.pvcRetentionPolicy.whenScaled") == "Delete"
            })
            .advice("Keep a replica. The StatefulSet keeps the retention policy with which it was created."),
        on(ScaleDown, Handled),
        on(Deletion, Deletes).when("under `whenDeleted: Delete`", is_set_to_delete),
        on(Deletion, Strands),
        on(Creation, Handled),
    ]],
};

const RESTORE: &str = "Undo that edit. To move the data, create another MariaDB from a backup, with bootstrapFrom.";

fn topology(resource: &FieldValue) -> Topology {
    let (spec, name) = (resource.then("spec"), name_of(resource));
    let (volume, replicas) = (spec.then("storage"), spec.then("replicas").or(1));
    let template = volume.then("volumeClaimTemplate");
    let series = ClaimSeries::new("storage", format!("storage-{name}"), volume.field.clone())
        .numbered(0, &replicas)
        .going_with_owner(is_deleted_by(&volume["pvcRetentionPolicy"]))
        .seeded(spec["bootstrapFrom"].is_map());
    let size = volume.then("size").or_else(template.then("resources.requests.storage"));
    let class = volume.then("storageClassName").or_else(template.then("storageClassName"));
    let is_persistent = volume.is_map() && !volume["ephemeral"].is_true();
    let storage = is_persistent.then(|| Storage::new(series, size, class).with_rest(&template));
    let program = Program::tagged("MariaDB", spec.then("image"));
    Topology::new(Some(program), [Group::only(&spec, replicas, storage).in_set(name.to_owned())])
}

/// Whether neither value holds a variable. These are not among the fields, as another kind's may hold a password.
fn is_known(edit: &ResourceEdit, path: &str) -> bool {
    !edit.values(path).iter().any(|value| value.text().is_some_and(|text| text.contains('$')))
}
