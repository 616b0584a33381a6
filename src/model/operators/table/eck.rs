use super::prelude::*;

pub(crate) static ELASTICSEARCH: Operator = Operator {
    title: "ECK",
    release: "3.5",
    sources: "elastic/cloud-on-k8s: `validation`, `version` and `driver/stateful` in `pkg/controller/elasticsearch`. Its \
        webhook skips the checks of volumes under an ElasticsearchAutoscaler, which statewarden does not read.",
    images: &[],
    fields: spec! {
        version: Any,
        volumeClaimDeletePolicy: OneOf(&["DeleteOnScaledownOnly", "DeleteOnScaledownAndClusterDeletion"]),
        nodeSets: List(&keys! { name: Exact, count: Exact, volumeClaimTemplates: List(&CLAIM) }),
    },
    topology,
    facts: &[&[
        on(Upgrade, INVALID)
            .when("to 8 from before 7.17, or to 9 from before 8.18", skips_stop)
            .effect("goes to 8 only from 7.17, and to 9 only from 8.18")
            .advice(
                "Deploy the last minor release of each major version in turn, waiting each time until it is ready.",
            ),
        on(Upgrade, LeftToEngine),
        on(Downgrade, LeftToEngine).when("under `eck.k8s.elastic.co/disable-downgrade-validation`", |edit| {
            edit.new.annotation("eck.k8s.elastic.co/disable-downgrade-validation").says_true()
        }),
        on(Downgrade, INVALID).effect("allows no step down, even of a patch release").advice(
            "Keep the version. If no node has started on it, the annotation \
             eck.k8s.elastic.co/disable-downgrade-validation: \"true\" lets you go back.",
        ),
        on(OtherImage, LeftToEngine),
        ONLY_GROWS.also(BlockedGrowth).effect("checks that the StorageClass can expand"),
        on(Growth, Handled),
        ONLY_GROWS.also(Shrinking),
        ONLY_GROWS,
        ONLY_GROWS.also(OtherTemplate),
        ONLY_GROWS.also(StorageAdded),
        ONLY_GROWS.also(StorageRenamed),
        ONLY_GROWS.also(StorageRemoved),
        UNNOTICED,
        ONLY_GROWS.also(MadeEphemeral),
        UNNOTICED.also(MadePersistent),
        ONLY_GROWS.also(MadePersistent),
        on(GroupRemoved, Deletes)
            .when("for data nodes without PVCs", |edit| drains_to_scratch(edit, holds_shards))
            .effect("moves the shards to nodes that lose them with their pods")
            .advice("Give the new node set a volume claim template named elasticsearch-data."),
        on(GroupRemoved, Handled).effect("moves the shards off it, and then deletes its PVCs"),
        on(ScaleDown, Handled).effect("moves the shards off those nodes, and then deletes their PVCs"),
        on(Deletion, Deletes).when("without `volumeClaimDeletePolicy: DeleteOnScaledownOnly`", is_set_to_delete),
        on(Deletion, Strands),
        on(Creation, Handled).effect("uses those that fit a node, and deletes the rest").inferred(),
    ]],
};

const DATA: &str = "elasticsearch-data";

const RENAME_SET: &str = "Give the node set a new name in the same change. The operator then creates new nodes, and moves \
    the shards to them.";
const ONLY_GROWS: Fact =
    on(OtherClass, INVALID).effect("lets a node set's volume claim templates only grow").advice(RENAME_SET);
const UNNOTICED: Fact =
    UNCHANGEABLE.also(MadeEphemeral).when("with the default template", |edit| !changes_default(edit)).inferred();

fn topology(resource: &FieldValue) -> Topology {
    let spec = resource.then("spec");
    let goes = spec["volumeClaimDeletePolicy"] != "DeleteOnScaledownOnly";
    let node_set = |nodes: FieldValue| {
        let (name, count, templates) =
            (nodes.then("name"), nodes.then("count").or(0), nodes.then("volumeClaimTemplates"));
        let set = format!("{}-es-{}", name_of(resource), name.word());
        // The webhook compares the list as it is written.
        let as_written = |(template, position): (FieldValue, i64)| {
            let rest = template.without("spec.resources.requests").without("spec.storageClassName");
            of_template(&template, &set, &count).compared_as(&template, rest.with("position", position + 1))
        };
        let mut storage: Vec<_> = templates.each().zip(0..).map(as_written).collect();
        let has_own_volume = nodes.at("podTemplate.spec.volumes").items().iter().any(|volume| volume["name"] == DATA);
        if storage.is_empty() && !has_own_volume {
            let series = ClaimSeries::new(DATA, format!("{DATA}-{set}"), templates.field.clone()).numbered(0, &count);
            storage.push(Storage::new(series, templates.unset().or("1Gi"), templates.unset()));
        }
        let storage = storage.into_iter().map(|storage| storage.going_with_owner(goes));
        Group::named("node set", name.word(), &nodes, count, storage).in_set(set)
    };
    let program = Program::numbered("Elasticsearch", spec.then("version")).running(resource.at("status.version"));
    Topology::new(Some(program), spec.then("nodeSets").each().map(node_set))
}

fn changes_default(edit: &ResourceEdit) -> bool {
    edit.old.in_group("volumeClaimTemplates").is_empty() != edit.new.in_group("volumeClaimTemplates").is_empty()
}

/// A node has every role unless it is told otherwise.
fn holds_shards(set: &Group) -> bool {
    let config = &set.source["config"];
    let roles = config.get("node.roles").or(config["node"].get("roles"));
    roles.is_none_or(|roles| roles.items().iter().filter_map(Json::text).any(|role| role.starts_with("data")))
}

fn skips_stop(edit: &ResourceEdit) -> bool {
    let from = edit.old.program().and_then(|program| program.running.or(program.version));
    from.zip(edit.new.version()).is_some_and(|(from, to)| match to.major() {
        8 => from.precedes(v("7.17")),
        9 => from.precedes(v("8.18")),
        _ => false,
    })
}
