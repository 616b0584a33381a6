use super::prelude::*;

pub(crate) static CLUSTER: Operator = Operator {
    title: "OpenSearch's operator",
    release: "3.0.0-alpha",
    sources: "opensearch-project/opensearch-k8s-operator: `cluster.go`, `scaler.go` and `upgrade.go` in \
        `pkg/reconcilers`, `webhook/opensearch_cluster_webhook.go`, and its issue 419.",
    images: &["opensearch-operator"],
    fields: spec! {
        general: keys! { version: Any },
        confMgmt: keys! { smartScaler: Exact },
        nodePools: List(&keys! {
            component: Exact,
            replicas: Exact,
            diskSize: Exact,
            persistence: keys! { pvc: keys! { storageClass: Exact } },
        }),
    },
    topology,
    facts: &[&[
        on(Setting("spec"), FORBIDDEN)
            .when("in the group `opensearch.opster.io`, from 3.0", |edit| edit.new.at("apiVersion") == OLD_API)
            .in_releases(|release, _| release.major() >= 3)
            .effect("takes edits only in the API group opensearch.org")
            .advice("First move the resource to opensearch.org/v1, in a separate change."),
        on(Upgrade, STALLS)
            .when("by two major versions", |edit| {
                edit.versions().is_some_and(|(from, to)| to.major() - from.major() > 1)
            })
            .effect("goes up one major version at a time, and restarts no pod until then")
            .advice("Deploy each major version in turn, waiting each time until it is ready."),
        on(Upgrade, LeftToEngine),
        on(Downgrade, STALLS).effect("never goes down, and restarts no pod until then"),
        on(OtherImage, LeftToEngine),
        on(BlockedGrowth, Ignored).effect("leaves existing PVCs at their size"),
        on(Growth, Handled),
        on(Shrinking, Ignored).effect("leaves existing PVCs at their size"),
        BEFORE_3,
        on(OtherClass, REFUSED).advice(POOL_BY_POOL),
        BEFORE_3.also(OtherTemplate),
        on(OtherTemplate, Ignored).effect("replaces the StatefulSet, and leaves existing PVCs as they are"),
        BEFORE_3.also(MadeEphemeral),
        on(MadeEphemeral, REFUSED).when("with a class named", |edit| names_class(edit.old.storage())),
        UNPERSISTED.inferred(),
        BEFORE_3.also(MadePersistent),
        on(MadePersistent, REFUSED)
            .when("with a class named", |edit| names_class(edit.new.storage()))
            .advice(POOL_BY_POOL),
        on(MadePersistent, Recreates).effect("restarts the nodes on empty PVCs").advice(POOL_BY_POOL).inferred(),
        on(GroupRemoved, Unpersisted)
            .when("for data nodes without PVCs", |edit| drains_to_scratch(edit, holds_shards))
            .effect("leaves the shards to nodes that lose them with their pods"),
        on(GroupRemoved, Handled).when("with `smartScaler`", drains).effect("drains each node first"),
        on(GroupRemoved, Strands)
            .effect("deletes its nodes at once, without draining them")
            .advice(SMART_SCALER)
            .sets_first("spec.confMgmt.smartScaler", "true"),
        on(ScaleDown, Handled).when("with `smartScaler`", drains).effect("drains each node first"),
        on(ScaleDown, Strands)
            .effect("removes nodes without draining them")
            .unless("every index has a replica on a node that stays")
            .advice(SMART_SCALER)
            .sets_first("spec.confMgmt.smartScaler", "true"),
        on(Deletion, Strands),
        on(Creation, STALLS).effect("bootstraps a new cluster, which nodes with old data do not join").advice(
            "To use the old data, set status.initialized to true on the new resource, which removes its bootstrap pod. \
             To start empty, give it another name.",
        ),
    ]],
};

const OLD_API: &str = "opensearch.opster.io/v1";
const SMART_SCALER: &str = "First deploy `smartScaler: true` in spec.confMgmt, so that the operator moves the shards.";
const POOL_BY_POOL: &str = "Undo that edit. Add a node pool with the new storage, and then remove this one under \
    `smartScaler: true` in spec.confMgmt.";

/// Its message says "is immutable", which Flux takes as it takes Invalid.
const REFUSED: Outcome = INVALID;

const BEFORE_3: Fact = UNCHANGEABLE
    .when("before 3.0", |_| true)
    .in_releases(|release, _| release.major() < 3)
    .advice(POOL_BY_POOL)
    .inferred();

fn topology(cluster: &FieldValue) -> Topology {
    let pool = |nodes: FieldValue| {
        let (name, replicas, persistence) =
            (nodes.then("component"), nodes.then("replicas"), nodes.then("persistence"));
        let (set, claim) = (format!("{}-{}", name_of(cluster), name.word()), persistence.then("pvc"));
        let series = ClaimSeries::new("data", format!("data-{set}"), persistence.field.clone()).numbered(0, &replicas);
        let storage =
            Storage::new(series, nodes.then("diskSize").or("30Gi"), claim.then("storageClass")).with_rest(&claim);
        let is_persistent = claim.is_map() || !["emptyDir", "hostPath"].iter().any(|key| persistence[key].is_map());
        Group::named("node pool", name.word(), &nodes, replicas, is_persistent.then_some(storage)).in_set(set)
    };
    let program =
        Program::numbered("OpenSearch", cluster.then("spec.general.version")).running(cluster.at("status.version"));
    Topology::new(Some(program), cluster.then("spec.nodePools").each().map(pool))
}

/// In the new API group, the default is true only if `confMgmt` is there.
fn drains(edit: &ResourceEdit) -> bool {
    let management = edit.new.at("spec.confMgmt");
    let by_default = management.is_map() && management["smartScaler"].is_null() && edit.new.at("apiVersion") != OLD_API;
    by_default || management["smartScaler"].is_true()
}

fn holds_shards(pool: &Group) -> bool {
    pool.source["roles"].is_null() || pool.source["roles"].contains("data")
}

fn names_class(storage: Option<&Storage>) -> bool {
    storage.is_some_and(|storage| !storage.class.is_empty())
}
