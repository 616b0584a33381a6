mod host;

use self::host::Host;
use super::prelude::*;

pub(crate) static INSTALLATION: Operator = Operator {
    title: "Altinity's operator for ClickHouse",
    release: "0.25.6",
    sources: "Altinity/clickhouse-operator: `pkg/controller/chi/worker-deleter.go`, `pkg/model/chi/normalizer` and \
        `pkg/controller/common/storage`. A ClickHouseInstallationTemplate is not read.",
    images: &[],
    fields: spec! {
        configuration: keys! {
            clusters: List(&keys! { name: Exact, layout: keys! { shardsCount: Exact, replicasCount: Exact, shards: Any, replicas: Any } }),
        },
        useTemplates: Any,
        defaults: keys! {
            storageManagement: keys! { reclaimPolicy: RETENTION },
            templates: keys! { dataVolumeClaimTemplate: Any, logVolumeClaimTemplate: Any, volumeClaimTemplate: Any },
        },
        templates: keys! { volumeClaimTemplates: List(&keys! { name: Exact, reclaimPolicy: RETENTION, spec: CLAIM_SPEC }) },
    },
    topology,
    facts: &[&[
        on(Upgrade, Handled)
            .when("within a series", |edit| edit.versions().is_some_and(|(from, to)| from.cut(2) == to.cut(2))),
        on(BlockedGrowth, Ignored).effect("leaves existing PVCs at their size"),
        on(Growth, Handled).effect("restarts one host at a time, unless it provisions the PVCs itself"),
        UNAPPLIED,
        UNAPPLIED.also(OtherClass),
        UNAPPLIED.also(OtherTemplate),
        on(OtherMountPath, Relocates).effect("moves no files").inferred(),
        on(StorageAdded, Handled),
        on(MadePersistent, Handled),
        PURGED,
        on(StorageRenamed, Strands),
        PURGED.also(StorageRemoved),
        on(StorageRemoved, Strands),
        UNPERSISTED.when("behind a volume of the same name in the pod template", is_hidden),
        PURGED.also(MadeEphemeral),
        UNPERSISTED,
        PURGED
            .also(GroupRemoved)
            .when("of a replica, while its shard keeps another", |edit| leaves_another_replica(edit) && is_purged(edit))
            .unless("every table is replicated")
            .advice("Check that every table is replicated."),
        on(GroupRemoved, Handled).when("of a retained replica, while its shard keeps another", leaves_another_replica),
        PURGED.also(GroupRemoved).effect("moves no rows, and deletes every PVC that the spec no longer yields"),
        on(GroupRemoved, Strands).effect("moves no rows"),
        on(Setting(CLEANUP), Unknown)
            .when("away from `Retain`", |edit| edit.old.at(CLEANUP) == "Retain")
            .advice("Check for PVCs that are left from earlier edits: the operator now deletes them."),
        on(Deletion, Deletes).when("without `reclaimPolicy: Retain`", is_set_to_delete),
        on(Deletion, Strands),
        on(Creation, Handled).effect("uses those that fit a host, and deletes the rest unless they are retained"),
    ]],
};

const CLEANUP: &str = "spec.reconcile.cleanup.unknownObjects.pvc";

const UNAPPLIED: Fact = on(Shrinking, Ignored).effect("leaves existing PVCs as they are");

const PURGED: Fact = on(StorageRenamed, Deletes)
    .when("without `reclaimPolicy: Retain`, deployed earlier", is_purged)
    .effect("deletes every PVC that the spec no longer yields")
    .advice(
        "Undo that edit, or move the data first. To keep the PVCs, deploy `reclaimPolicy: Retain` in \
         spec.defaults.storageManagement before it, in a separate change. Nothing then uses their data.",
    )
    .sets_first("spec.defaults.storageManagement.reclaimPolicy", "Retain");

/// A group for each host, which is a StatefulSet of its own.
fn topology(installation: &FieldValue) -> Topology {
    let listed = installation.then("spec.configuration.clusters");
    let clusters = if listed.is_empty() { vec![listed.unset()] } else { listed.each().collect() };
    let hosts = || clusters.iter().flat_map(|cluster| Host::all_in(installation, cluster));
    let program = hosts().next().map(|host| Program::tagged("ClickHouse", host.image()));
    let topology = Topology::new(program, hosts().map(|host| host.group()));
    let lacks_template = hosts().take(topology.groups.len()).any(|host| host.lacks_template());
    topology.partial_if(lacks_template || !installation.at("spec.useTemplates").is_empty())
}

fn is_purged(edit: &ResourceEdit) -> bool {
    let spec = edit.new.at("spec");
    let reconcile = if spec["reconciling"].is_map() { &spec["reconciling"] } else { &spec["reconcile"] };
    let cleanup = reconcile.at("cleanup.unknownObjects.pvc").text().unwrap_or_default();
    is_set_to_delete(edit) && !cleanup.eq_ignore_ascii_case("Retain")
}

fn is_hidden(edit: &ResourceEdit) -> bool {
    let pods = edit.new.at("spec.templates.podTemplates").items().iter();
    let mut volumes = pods.flat_map(|pod| pod.at("spec.volumes").items());
    edit.old.storage().is_some_and(|storage| volumes.any(|volume| volume["name"] == storage.series.role.as_str()))
}

fn leaves_another_replica(edit: &ResourceEdit) -> bool {
    let shard = edit.old.group().and_then(Host::shard_of);
    edit.kept_groups().any(|kept| Host::shard_of(kept) == shard)
}
