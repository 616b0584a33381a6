use super::prelude::*;

pub(crate) static SINGLE: Operator = Operator {
    title: "VictoriaMetrics' operator",
    release: "0.74",
    sources: "VictoriaMetrics/operator: `reconcile` and `finalize` in `internal/controller/operator/factory`.",
    images: &["victoriametrics/operator"],
    fields: spec! { image: IMAGE, storage: CLAIM_SPEC, storageDataPath: Any, storageMetadata: Any, removePvcAfterDelete: Exact },
    topology: |resource| {
        single(resource, "VictoriaMetrics", "vmsingle", resource.at("spec.removePvcAfterDelete").is_true())
    },
    facts: &[
        ONE_CLAIM,
        SHARED,
        &[on(Deletion, Deletes).when("under `removePvcAfterDelete`", is_set_to_delete), on(Deletion, Strands)],
    ],
};

pub(crate) static LOGS_SINGLE: Operator = Operator {
    topology: |resource| single(resource, "VictoriaLogs", "vlsingle", true),
    facts: &[ONE_CLAIM, SHARED, &[on(Deletion, Deletes)]],
    ..SINGLE
};

pub(crate) static CLUSTER: Operator = Operator {
    fields: spec! { clusterVersion: Any, vmstorage: NODES },
    topology: |resource| cluster(resource, "VictoriaMetrics", "vmstorage"),
    facts: &[STORAGE_NODES, SHARED],
    ..SINGLE
};

pub(crate) static LOGS_CLUSTER: Operator = Operator {
    fields: spec! { clusterVersion: Any, vlstorage: NODES },
    topology: |resource| cluster(resource, "VictoriaLogs", "vlstorage"),
    ..CLUSTER
};

const IMAGE: FieldType = keys! { tag: Any };
const NODES: FieldType = keys! {
    image: IMAGE,
    replicaCount: Exact,
    storage: keys! { volumeClaimTemplate: CLAIM },
    persistentVolumeClaimRetentionPolicy: RETENTION_POLICY,
};

const UNAPPLIED: Fact = on(Shrinking, Ignored).effect("leaves existing PVCs as they are");

const SHARED: &[Fact] = &[
    on(Upgrade, Handled),
    on(Downgrade, Handled),
    on(OtherImage, Handled),
    UNAPPLIED.also(BlockedGrowth),
    on(Growth, Handled),
    UNAPPLIED,
    UNAPPLIED.also(OtherClass),
    UNAPPLIED.also(OtherTemplate),
    on(StorageRenamed, Strands).effect("starts the pods on empty PVCs"),
    UNPERSISTED,
    on(MadePersistent, Handled).effect("starts the pods on empty PVCs"),
    on(Creation, Handled),
];

const ONE_CLAIM: &[Fact] = &[
    OWN_VOLUME,
    OWN_VOLUME.also(Setting("spec.volumes")).when("for a volume `data` beside `storage`", |edit| {
        has_own_volume(&edit.new.json) && !has_own_volume(&edit.old.json) && !edit.new.series().is_empty()
    }),
    on(ScaleDown, Handled),
];

const OWN_VOLUME: Fact = on(MadeEphemeral, Unknown)
    .when("for a volume `data` of the user's own", |edit| has_own_volume(&edit.new.json))
    .advice("Check that the volume named data has what was on the operator's PVC.");

const STORAGE_NODES: &[Fact] = &[
    on(BlockedGrowth, STALLS)
        .when("from 0.68.4", |_| true)
        .in_releases(|release, _| !release.precedes(v("0.68.4")))
        .effect("waits for the PVCs in each pass, and rolls nothing out")
        .inferred(),
    on(GroupRemoved, Deletes).when("under `whenDeleted: Delete`", is_set_to_delete).effect("deletes that StatefulSet"),
    on(GroupRemoved, Strands).effect("deletes that StatefulSet"),
    on(ScaleDown, Deletes)
        .when("under `whenScaled: Delete`", |edit| {
            edit.new.in_group("persistentVolumeClaimRetentionPolicy.whenScaled") == "Delete"
        })
        .effect("moves no data off those nodes")
        .inferred(),
    on(ScaleDown, Handled).when("to 0", scales_to_zero),
    on(ScaleDown, Strands)
        .effect("moves no data off those nodes")
        .unless("it is replicated, or past its retention")
        .advice("First take the nodes out of the insert path, and wait out the retention period.")
        .inferred(),
    on(Deletion, Deletes).when("under `whenDeleted: Delete`", is_set_to_delete),
    on(Deletion, Strands),
];

fn single(resource: &FieldValue, title: &'static str, prefix: &str, goes: bool) -> Topology {
    let (spec, name) = (resource.then("spec"), name_of(resource));
    let claim = spec.then("storage");
    let stem = if spec["useLegacyNaming"].is_true() { name.to_owned() } else { format!("{prefix}-{name}") };
    let series = ClaimSeries::new("data", stem, claim.field.clone()).single().going_with_owner(goes);
    let storage = Some(Storage::of_spec(series, &claim)).filter(|storage| !storage.size.is_null());
    let program = Program::numbered(title, spec.then("image.tag").or_else(spec.then("componentVersion")));
    Topology::new(Some(program), [Group::only(&spec, spec.then("replicaCount").or(1), storage)])
}

fn cluster(resource: &FieldValue, title: &'static str, key: &str) -> Topology {
    let (spec, name) = (resource.then("spec"), name_of(resource));
    let nodes = spec.then(key);
    let set = if spec["useLegacyNaming"].is_true() { format!("{name}-{key}") } else { format!("{key}-{name}") };
    let (replicas, template) = (nodes.then("replicaCount").or(1), nodes.then("storage.volumeClaimTemplate"));
    let claim = template.then("metadata.name").or(format!("{key}-db").as_str());
    let series =
        ClaimSeries::new("data", format!("{}-{set}", claim.word()), claim.field.clone()).numbered(0, &replicas);
    let series = series.going_with_owner(is_deleted_by(&nodes["persistentVolumeClaimRetentionPolicy"]));
    let is_persistent = nodes["storage"].is_map() && !nodes.at("storage.emptyDir").is_map();
    let storage = is_persistent.then(|| Storage::of_spec(series, &template.then("spec")));
    let version = nodes.then("image.tag").or_else(nodes.then("componentVersion")).or_else(spec.then("clusterVersion"));
    let group = nodes.is_map().then(|| Group::titled(key.to_owned(), &nodes, replicas, storage).in_set(set));
    Topology::new(Some(Program::numbered(title, version)), group)
}

fn has_own_volume(resource: &Json) -> bool {
    resource.at("spec.volumes").items().iter().any(|volume| volume["name"] == "data" && volume["emptyDir"].is_null())
}
