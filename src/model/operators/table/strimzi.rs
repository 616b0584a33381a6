use super::prelude::*;

pub(crate) static KAFKA: Operator = Operator {
    title: "Strimzi",
    release: "1.2",
    sources: "strimzi/strimzi-kafka-operator: `StorageDiff`, `KafkaPool`, `NodePoolUtils`, `PvcReconciler` and \
        `KRaftVersionChangeCreator` in `cluster-operator`, and `kafka-versions.yaml`. A Kafka's own storage counts only \
        where nothing in it shows node pools, as before 0.46.",
    images: &["strimzi/operator"],
    fields: spec! {
        kafka: keys! { version: Any, metadataVersion: Any, replicas: Exact, storage: STORAGE },
        zookeeper: keys! { replicas: Exact, storage: STORAGE },
    },
    topology: kafka,
    facts: &[
        &[
            UNSUPPORTED,
            on(Upgrade, Handled),
            UNSUPPORTED.also(Downgrade),
            on(Downgrade, STALLS)
                .when("below the metadata version", is_below_metadata)
                .effect("applies nothing while the version is below that of the cluster's metadata")
                .advice(
                    "Keep the version. Pin spec.kafka.metadataVersion before an upgrade that you may want to undo.",
                ),
            on(Downgrade, Handled),
            on(OtherImage, Handled),
            on(Status, STALLS)
                .when("with a version that it cannot run", |edit| {
                    let causes = ["UnsupportedKafkaVersionException", "KafkaUpgradeException"];
                    let is_stall =
                        |it: &Json| it["type"] == "NotReady" && causes.iter().any(|cause| it["reason"] == *cause);
                    edit.new.at("status.conditions").items().iter().any(is_stall)
                })
                .effect("cannot go to spec.kafka.version, and applies nothing")
                .advice("Go back to the version in status.kafkaVersion, or upgrade the operator."),
            on(GroupRemoved, Handled).when("of ZooKeeper, under `strimzi.io/kraft: enabled`", |edit| {
                edit.old.group().is_some_and(|group| group.title == "ZooKeeper")
                    && edit.new.annotation("strimzi.io/kraft") == "enabled"
            }),
            on(GroupRemoved, Unknown).when("in a move to node pools", |edit| has_pools(&edit.new.json)).advice(
                "Check that a KafkaNodePool named kafka has the same replicas and storage, and so takes the PVCs over.",
            ),
            on(Setting("spec.kafka.metadataVersion"), Unknown).when("to above the version", |edit| {
                let metadata = edit.new.at("spec.kafka.metadataVersion").scalar().and_then(|it| Version::leading(&it));
                metadata.zip(edit.new.version()).is_some_and(|(metadata, version)| version.precedes(metadata))
            }),
            unchecked_scale_down(Deletes)
                .when(SKIPS_AND_DELETES, |edit| skips_check(&edit.new.json) && is_set_to_delete(edit)),
            unchecked_scale_down(Strands).when(SKIPS, |edit| skips_check(&edit.new.json)),
        ],
        NODES,
        &[
            on(Deletion, Deletes).when("under `deleteClaim: true`, without node pools", is_set_to_delete),
            on(Deletion, Strands),
        ],
    ],
};

pub(crate) static NODE_POOL: Operator = Operator {
    fields: spec! { replicas: Exact, roles: List(&OneOf(&["broker", "controller"])), storage: STORAGE },
    topology: node_pool,
    facts: &[
        &[
            STATIC_QUORUM,
            STATIC_QUORUM.also(ScaleUp),
            STATIC_QUORUM.also(Setting("spec.roles")).when("of the role `controller`", |edit| {
                is_controller(&edit.old.json) != is_controller(&edit.new.json)
            }),
            STATIC_QUORUM
                .also(Addition)
                .when("of controllers, beside others", |edit| is_controller(&edit.new.json))
                .beside(OTHER_CONTROLLERS),
            unchecked_scale_down(Deletes).when(SKIPS_AND_DELETES, is_set_to_delete).beside(SKIPPING_KAFKA),
            unchecked_scale_down(Strands).when(SKIPS, |_| true).beside(SKIPPING_KAFKA),
            on(StorageRenamed, Strands)
                .when("by another `strimzi.io/cluster`", |edit| {
                    cluster_of(&edit.old.json) != cluster_of(&edit.new.json)
                })
                .effect("names the PVCs after the Kafka")
                .advice("Keep the Kafka's name, and the pool's label."),
        ],
        NODES,
        &[on(Deletion, Deletes).when("under `deleteClaim: true`", is_set_to_delete), on(Deletion, Strands)],
    ],
    ..KAFKA
};

const VOLUME: &[(&str, FieldType)] = &[
    ("type", OneOf(&["ephemeral", "persistent-claim", "jbod"])),
    ("id", Exact),
    ("size", Exact),
    ("class", Exact),
    ("deleteClaim", Exact),
];
const STORAGE: FieldType = FieldType::Map(&[VOLUME, &[("volumes", List(&FieldType::Map(&[VOLUME])))]]);

/// The oldest and the newest series of Kafka that each release of the operator runs.
const SUPPORTED: &[[&str; 3]] = &[
    ["0.38", "3.5", "3.6"],
    ["0.39", "3.5", "3.6"],
    ["0.40", "3.6", "3.7"],
    ["0.41", "3.6", "3.7"],
    ["0.42", "3.6", "3.7"],
    ["0.43", "3.7", "3.8"],
    ["0.44", "3.7", "3.8"],
    ["0.45", "3.8", "3.9"],
    ["0.46", "3.9", "4.0"],
    ["0.47", "3.9", "4.0"],
    ["0.48", "4.0", "4.1"],
    ["0.49", "4.0", "4.1"],
    ["0.50", "4.0", "4.1"],
    ["0.51", "4.1", "4.2"],
    ["1.0", "4.1", "4.2"],
    ["1.1", "4.2", "4.3"],
    ["1.2", "4.2", "4.3"],
];

const UNSUPPORTED: Fact = on(Upgrade, STALLS)
    .when("to a version that its release lacks", |_| true)
    .in_releases(|release, edit| {
        let series = SUPPORTED.iter().map(|row| row.map(v)).find(|[own, ..]| own.overlaps(release));
        series
            .zip(edit.new.version())
            .is_some_and(|([_, oldest, newest], to)| to.precedes(oldest) || newest.precedes(to))
    })
    .effect("does not have that version in its release, and applies nothing")
    .advice("Keep the version until the operator has been upgraded to a release that has the new one.");

const STATIC_QUORUM: Fact = on(ScaleDown, STALLS)
    .when("of controllers", |edit| is_controller(&edit.old.json))
    .effect("cannot change the members of a controller quorum, and its manual says not to try")
    .advice("Keep the controllers as they are. To add or remove brokers, use a pool with only that role.");

const UNAPPLIED: Fact = on(Shrinking, Ignored)
    .effect("keeps the old storage, and ignores every other edit of it too")
    .advice("Undo that edit. To change the storage, add a node pool, move the partitions there, and remove this one.");

const MOVE_PARTITIONS: &str = "Keep it, with its id. To remove it, first move its partitions off with Cruise Control, and \
    then remove it under a waiver.";

/// What holds for a pool, and for the nodes of a Kafka that has none.
const NODES: &[Fact] = &[
    on(BlockedGrowth, Ignored)
        .effect("leaves the PVCs at their size, and takes a later revert for a shrink")
        .advice("Keep the size, or allow expansion in the StorageClass."),
    on(Growth, Handled),
    UNAPPLIED,
    UNAPPLIED.also(OtherClass),
    UNAPPLIED.also(OtherTemplate),
    UNAPPLIED.also(MadePersistent).when("with another `type`", changes_type),
    UNAPPLIED.also(MadeEphemeral).when("with another `type`", changes_type),
    UNAPPLIED.also(StorageRenamed).when("with another `type`", changes_type),
    UNAPPLIED.also(StorageRemoved).when("with another `type`", changes_type),
    on(StorageAdded, Handled),
    on(StorageRenamed, Deletes)
        .when("under `deleteClaim: true`", is_set_to_delete)
        .effect(UNCHECKED)
        .advice(MOVE_PARTITIONS),
    on(StorageRenamed, Strands).effect(UNCHECKED).advice(MOVE_PARTITIONS),
    on(StorageRemoved, Deletes)
        .when("under `deleteClaim: true`", is_set_to_delete)
        .effect(UNCHECKED)
        .advice(MOVE_PARTITIONS),
    on(StorageRemoved, Strands).effect(UNCHECKED).advice(MOVE_PARTITIONS),
    on(MadeEphemeral, Deletes)
        .when("under `deleteClaim: true`", is_set_to_delete)
        .effect(UNCHECKED)
        .advice(MOVE_PARTITIONS),
    UNPERSISTED,
    on(ScaleDown, Handled).effect("keeps the brokers that hold partitions"),
    on(Creation, Unknown).advice(
        "Unless a pool's status.clusterId is left, the nodes get a new id and refuse their data. Create it with \
         strimzi.io/pause-reconciliation, set that id from meta.properties on a volume, and unpause.",
    ),
];

const UNCHECKED: &str = "does not check for partitions on it";

const OTHER_CONTROLLERS: Neighbour = Neighbour {
    kind: "KafkaNodePool",
    may_be_new: false,
    cluster_of,
    fits: |pool, edit| is_controller(pool) && name_of(pool) != name_of(&edit.new.json),
};

const SKIPPING_KAFKA: Neighbour =
    Neighbour { kind: "Kafka", may_be_new: true, cluster_of, fits: |kafka, _| skips_check(kafka) };

const SKIPS: &str = "under `strimzi.io/skip-broker-scaledown-check`";
const SKIPS_AND_DELETES: &str = "under `strimzi.io/skip-broker-scaledown-check` and `deleteClaim: true`";

const fn unchecked_scale_down(outcome: Outcome) -> Fact {
    on(ScaleDown, outcome)
        .effect("is told not to check for partitions on those brokers")
        .advice("Remove the annotation strimzi.io/skip-broker-scaledown-check from the Kafka.")
}

fn kafka(resource: &FieldValue) -> Topology {
    let group = |(key, title): (&str, &str)| {
        let nodes = resource.then("spec").then(key);
        let storage =
            volumes(&nodes, &format!("{}-{key}", name_of(resource)), |series| series.numbered(0, &nodes["replicas"]));
        let is_read = nodes["storage"].is_map() && (key == "zookeeper" || !has_pools(resource));
        is_read.then(|| Group::titled(title.to_owned(), &nodes, nodes.then("replicas"), storage))
    };
    let program =
        Program::numbered("Kafka", resource.then("spec.kafka.version")).running(resource.at("status.kafkaVersion"));
    Topology::new(Some(program), [("kafka", "its brokers"), ("zookeeper", "ZooKeeper")].into_iter().filter_map(group))
}

/// Node ids are drawn across all the pools of a cluster.
fn node_pool(pool: &FieldValue) -> Topology {
    let spec = pool.then("spec");
    let mut storage = volumes(&spec, &format!("{}-{}", cluster_of(pool), name_of(pool)), |series| series);
    for volume in &mut storage {
        volume.example = pool.at("status.nodeIds").items().first().and_then(Json::int).map(|id| volume.series.name(id));
    }
    Topology::new(None, [Group::only(&spec, spec.then("replicas"), storage)])
}

fn volumes(nodes: &FieldValue, pods: &str, numbered: impl Fn(ClaimSeries) -> ClaimSeries) -> Vec<Storage> {
    let storage = nodes.then("storage");
    let is_jbod = storage["type"] == "jbod";
    let volumes = if is_jbod { storage.then("volumes").each().collect() } else { vec![storage] };
    let persistent = |volume: FieldValue| {
        let name = match volume["id"].int() {
            Some(id) if is_jbod => format!("data-{id}"),
            _ => "data".to_owned(),
        };
        let series = numbered(ClaimSeries::new(&name, format!("{name}-{pods}"), volume.field.clone()));
        let series = series.going_with_owner(volume["deleteClaim"].is_true());
        Storage::new(series, volume.then("size"), volume.then("class")).with_rest(&volume)
    };
    volumes.into_iter().filter(|volume| volume["type"] == "persistent-claim").map(persistent).collect()
}

fn has_pools(kafka: &Json) -> bool {
    let is_enabled = |key: &str| kafka.at("metadata.annotations")[key] == "enabled";
    is_enabled("strimzi.io/node-pools")
        || is_enabled("strimzi.io/kraft")
        || !kafka.at("status.kafkaNodePools").is_empty()
}

fn cluster_of(resource: &Json) -> &str {
    let label = resource.at("metadata.labels")["strimzi.io/cluster"].text();
    if resource["kind"] == "Kafka" { name_of(resource) } else { label.unwrap_or_default() }
}

fn skips_check(kafka: &Json) -> bool {
    kafka.at("metadata.annotations")["strimzi.io/skip-broker-scaledown-check"].says_true()
}

fn is_controller(pool: &Json) -> bool {
    pool.at("spec.roles").contains("controller")
}

/// That of the storage as a whole, or of the volume with the same id.
fn changes_type(edit: &ResourceEdit) -> bool {
    let (was, now) = (edit.old.in_group("storage"), edit.new.in_group("storage"));
    let is_retyped =
        |old: &Json| now["volumes"].items().iter().any(|new| new["id"] == old["id"] && new["type"] != old["type"]);
    was["type"] != now["type"] || was["volumes"].items().iter().any(is_retyped)
}

/// Unless it is pinned, the metadata version follows that of the brokers.
fn is_below_metadata(edit: &ResourceEdit) -> bool {
    let written = ["status.kafkaMetadataVersion", "spec.kafka.metadataVersion", "spec.kafka.version"];
    let metadata = written.iter().find_map(|path| Version::leading(&edit.old.at(path).scalar()?));
    let has_zookeeper = edit.old.at("spec.zookeeper").is_map();
    !has_zookeeper && metadata.zip(edit.new.version()).is_some_and(|(metadata, to)| to.precedes(metadata.cut(2)))
}
