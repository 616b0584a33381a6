use super::prelude::*;
use crate::model::normal;

pub(crate) static PROMETHEUS: Operator = Operator {
    title: "prometheus-operator",
    release: "0.93",
    sources: "prometheus-operator/prometheus-operator: `pkg/k8s/statefulset.go`, and `statefulset.go` and `operator.go` \
        in `pkg/prometheus/server`, `pkg/alertmanager` and `pkg/thanos`.",
    images: &[],
    fields: FIELDS,
    topology: |resource| {
        let program = match Program::tagged("Prometheus", resource.then("spec.image")) {
            program if program.version.is_some() => program,
            _ => Program::numbered("Prometheus", resource.then("spec.tag").or_else(resource.then("spec.version"))),
        };
        Topology { program: Some(program), ..topology(resource, "prometheus", "db", true) }
    },
    facts: &[
        &[
            on(Upgrade, LeftToEngine),
            on(Downgrade, LeftToEngine),
            on(OtherImage, LeftToEngine),
            on(GroupRemoved, Handled).when("under `shardRetentionPolicy.whenScaled: Retain`", |edit| {
                edit.new.at("spec.shardRetentionPolicy.whenScaled") == "Retain"
            }),
        ],
        SHARDS,
        RETENTION_FACTS,
        STATEFUL_SET,
    ],
};

pub(crate) static AGENT: Operator = Operator {
    topology: |resource| topology(resource, "prom-agent", "db", true),
    facts: &[SHARDS, RETENTION_FACTS, STATEFUL_SET],
    ..PROMETHEUS
};

pub(crate) static ALERTMANAGER: Operator = Operator {
    topology: |resource| topology(resource, "alertmanager", "db", true),
    facts: &[RETENTION_FACTS, STATEFUL_SET],
    ..PROMETHEUS
};

pub(crate) static THANOS_RULER: Operator = Operator {
    topology: |resource| topology(resource, "thanos-ruler", "data", false),
    facts: &[STATEFUL_SET],
    ..PROMETHEUS
};

/// Where its resources hold their claim template.
pub(crate) const TEMPLATE: &str = "spec.storage.volumeClaimTemplate";

const SERVICE: &str = "spec.serviceName";
const ORDER: &str = "spec.podManagementPolicy";
const DELETES: &str = "under `whenDeleted: Delete`";
const DELETES_LATER: &str = "while it is paused, under `whenDeleted: Delete`";

const FIELDS: FieldType = spec! {
    version: Any,
    image: Any,
    tag: Any,
    replicas: Exact,
    shards: Exact,
    serviceName: Exact,
    storage: keys! { volumeClaimTemplate: CLAIM },
    persistentVolumeClaimRetentionPolicy: RETENTION_POLICY,
};

const SHARDS: &[Fact] = &[
    LOST.also(GroupRemoved)
        .effect("deletes that StatefulSet")
        .advice("Keep the shards. To keep the PVCs, deploy whenDeleted: Retain before it, in a separate change."),
    LOST_LATER.also(GroupRemoved),
    on(GroupRemoved, Strands)
        .effect("deletes that StatefulSet")
        .unless("its series are kept elsewhere, or not needed")
        .advice("Delete the PVCs when you no longer need them."),
];

/// The live StatefulSet has the old policy, as the update that would bring the new one is refused.
const LOST: Fact = on(Growth, Deletes)
    .when(DELETES, is_lost_now)
    .effect("deletes its StatefulSet to change that, and the PVCs go with it")
    .advice("First deploy `whenDeleted: Retain` in spec.persistentVolumeClaimRetentionPolicy, in a separate change.")
    .sets_first("spec.persistentVolumeClaimRetentionPolicy.whenDeleted", "Retain");

const LOST_LATER: Fact = on(Setting(TEMPLATE), Deletes)
    .when(DELETES_LATER, is_lost_later)
    .effect("deletes its StatefulSet once it is unpaused, and the PVCs go with it")
    .unless("the StatefulSet is deleted with --cascade=orphan before that")
    .advice("Delete the StatefulSet with --cascade=orphan before you unpause.");

const SCALED_AWAY: Fact = on(ScaleDown, Deletes)
    .when("under `whenScaled: Delete`", deletes_when_scaled)
    .advice("To keep the PVCs, set persistentVolumeClaimRetentionPolicy.whenScaled to Retain.");

const RETENTION_FACTS: &[Fact] = &[
    LOST,
    LOST.also(Shrinking),
    LOST.also(OtherClass),
    LOST.also(OtherTemplate),
    LOST.also(StorageRenamed),
    LOST.also(MadeEphemeral),
    LOST.also(Setting(SERVICE)).when(DELETES, |edit| is_lost_now(edit) && changes_service(edit)),
    LOST.also(Setting(ORDER)).when(DELETES, |edit| is_lost_now(edit) && changes_order(edit)),
    LOST_LATER,
    LOST_LATER.also(Setting(SERVICE)).when(DELETES_LATER, |edit| is_lost_later(edit) && changes_service(edit)),
    LOST_LATER.also(Setting(ORDER)).when(DELETES_LATER, |edit| is_lost_later(edit) && changes_order(edit)),
    SCALED_AWAY.when("to 0, under `whenScaled: Delete`", |edit| scales_to_zero(edit) && deletes_when_scaled(edit)),
    SCALED_AWAY.unless("the replicas that stay have the same data"),
    on(Deletion, Deletes).when(DELETES, is_set_to_delete),
];

const PAUSED: Fact = on(Growth, Handled).when("while it is paused", is_paused);
const RECREATED: Fact = on(Growth, Recreates)
    .effect("will delete all its pods at once, and existing PVCs will keep their size and StorageClass")
    .advice("To keep the pods, set `paused: true` with this change, delete the StatefulSet with --cascade=orphan, and unpause.");
const RESTARTED: Fact = RECREATED.effect("will delete all its pods at once");

const STATEFUL_SET: &[Fact] = &[
    PAUSED,
    RECREATED,
    PAUSED.also(Shrinking),
    RECREATED.also(Shrinking),
    PAUSED.also(OtherClass),
    RECREATED.also(OtherClass),
    PAUSED.also(OtherTemplate),
    RECREATED.also(OtherTemplate),
    on(StorageRenamed, Strands).effect("starts the pods on empty PVCs"),
    UNPERSISTED,
    RESTARTED.also(MadePersistent).advice("What the pods have stored so far is not copied to the PVCs."),
    RESTARTED.also(Setting(SERVICE)).when("", |edit| !is_paused(edit) && changes_service(edit)),
    RESTARTED.also(Setting(ORDER)).when("", |edit| !is_paused(edit) && changes_order(edit)),
    on(Setting("spec.storage.disableMountSubPath"), Relocates)
        .when("", |edit| {
            let [from, to] = edit.values("spec.storage.disableMountSubPath").map(Json::is_true);
            from != to && [&edit.old, &edit.new].iter().all(|side| !side.series().is_empty())
        })
        .effect("mounts another folder of each PVC")
        .inferred(),
    on(ScaleDown, Handled),
    on(Deletion, Strands),
    on(Creation, Handled),
];

fn topology(resource: &FieldValue, prefix: &str, suffix: &str, has_retention: bool) -> Topology {
    let (spec, template) = (resource.then("spec"), resource.then(TEMPLATE));
    let is_persistent =
        spec["storage"].is_map() && !["emptyDir", "ephemeral"].iter().any(|key| spec["storage"][key].is_map());
    let (first_set, replicas) = (format!("{prefix}-{}", name_of(resource)), spec.then("replicas").or(1));
    let name = template.then("metadata.name").or(format!("{first_set}-{suffix}").as_str());
    let goes = has_retention && is_deleted_by(&spec["persistentVolumeClaimRetentionPolicy"]);
    let shard = |shard| {
        let (title, set) = match shard {
            0 => (String::new(), first_set.clone()),
            _ => (format!("shard {shard}"), format!("{first_set}-shard-{shard}")),
        };
        let series = ClaimSeries::new(suffix, format!("{}-{set}", name.word()), name.field.clone());
        let storage = Storage::of_spec(series.numbered(0, &replicas).going_with_owner(goes), &template.then("spec"));
        // The operator passes the template's labels and annotations on too.
        let metadata = normal::claim_template(&template)["metadata"].without("name");
        let rest = Json::map([("metadata", metadata), ("spec", storage.rest.json.clone())]);
        let storage = storage.compared_as(&template, rest);
        Group::titled(title, &spec.then("shards"), replicas.clone(), is_persistent.then_some(storage)).in_set(set)
    };
    Topology::new(None, (0..spec["shards"].int().unwrap_or(1).max(1)).map(shard))
}

fn is_paused(edit: &ResourceEdit) -> bool {
    edit.new.at("spec.paused").is_true()
}

fn is_lost_now(edit: &ResourceEdit) -> bool {
    is_set_to_delete(edit) && !is_paused(edit)
}

fn is_lost_later(edit: &ResourceEdit) -> bool {
    is_set_to_delete(edit) && is_paused(edit)
}

fn deletes_when_scaled(edit: &ResourceEdit) -> bool {
    edit.new.at("spec.persistentVolumeClaimRetentionPolicy.whenScaled") == "Delete" && !edit.old.series().is_empty()
}

fn changes_service(edit: &ResourceEdit) -> bool {
    let default = match edit.new.at("kind").text() {
        Some("PrometheusAgent") => "prometheus-agent-operated",
        Some("Alertmanager") => "alertmanager-operated",
        Some("ThanosRuler") => "thanos-ruler-operated",
        _ => "prometheus-operated",
    };
    let [from, to] = edit.values(SERVICE).map(|name| name.text().unwrap_or(default));
    from != to
}

fn changes_order(edit: &ResourceEdit) -> bool {
    let [from, to] = edit.values(ORDER).map(|policy| policy == "OrderedReady");
    from != to
}
