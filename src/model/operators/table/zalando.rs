use super::prelude::*;

pub(crate) static POSTGRESQL: Operator = Operator {
    title: "Zalando's postgres-operator",
    release: "2.0.1",
    sources: "zalando/postgres-operator: `cluster.go`, `sync.go`, `volumes.go` and `majorversionupgrade.go` in \
        `pkg/cluster`. The facts are of its default configuration, which statewarden does not read.",
    images: &["zalando/postgres-operator", "acid/postgres-operator"],
    fields: spec! {
        numberOfInstances: Exact,
        postgresql: keys! { version: Exact },
        volume: keys! { size: Exact, storageClass: Exact, subPath: Any },
    },
    topology,
    facts: &[&[
        on(Upgrade, Ignored)
            .when("before 1.13", |_| true)
            .in_releases(|release, _| release.precedes(v("1.13")))
            .effect("runs the old version on, unless its major_version_upgrade_mode is set")
            .advice("Set major_version_upgrade_mode to manual in the operator's configuration, after a backup."),
        on(Upgrade, Risky)
            .effect("stops the cluster for pg_upgrade in its next maintenance window, with no way back")
            .advice("First take a backup that the old version can restore."),
        on(Downgrade, Ignored).effect("runs the data's own version on"),
        on(BlockedGrowth, STALLS)
            .effect("fails on the PVCs in each periodic sync, and so repairs nothing else")
            .advice("Keep the old size, or allow expansion in the StorageClass."),
        on(Growth, Handled),
        on(Shrinking, Ignored).effect("leaves existing PVCs at their size"),
        on(OtherClass, Ignored).effect("replaces the StatefulSet, and leaves existing PVCs as they are"),
        on(OtherTemplate, Ignored).effect("replaces the StatefulSet, and leaves existing PVCs as they are"),
        on(Setting("spec.volume.subPath"), Relocates)
            .when("", |edit| edit.old.at("spec.volume.subPath").text() != edit.new.at("spec.volume.subPath").text())
            .effect("restarts the pods on an empty folder")
            .inferred(),
        on(ScaleDown, Handled).effect("keeps the PVCs"),
        on(Deletion, Deletes),
        on(Creation, Handled).inferred(),
    ]],
};

fn topology(resource: &FieldValue) -> Topology {
    let (spec, name) = (resource.then("spec"), name_of(resource));
    let (volume, replicas) = (spec.then("volume"), spec.then("numberOfInstances"));
    let series = ClaimSeries::new("pgdata", format!("pgdata-{name}"), volume.field.clone());
    let series = series.numbered(0, &replicas).deleted_by_operator(true).seeded(spec["clone"].is_map());
    let storage = Storage::new(series, volume.then("size"), volume.then("storageClass")).with_rest(&volume);
    let program = Program::numbered("PostgreSQL", spec.then("postgresql.version"));
    Topology::new(Some(program), [Group::only(&spec, replicas, [storage]).in_set(name.to_owned())])
}
