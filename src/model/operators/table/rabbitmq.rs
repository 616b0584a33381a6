use super::prelude::*;
use crate::model::Quantity;

pub(crate) static CLUSTER: Operator = Operator {
    title: "RabbitMQ's cluster-operator",
    release: "2.22.3",
    sources: "rabbitmq/cluster-operator: `internal/controller/rabbitmqcluster_controller.go`, \
        `internal/scaling/scaling.go` and `internal/resource/statefulset.go`.",
    images: &[],
    fields: spec! {
        image: Any,
        replicas: Exact,
        persistence: keys! { storage: Exact, storageClassName: Exact },
        override: keys! { statefulSet: keys! { spec: keys! { replicas: Exact, volumeClaimTemplates: List(&CLAIM) } } },
    },
    topology,
    facts: &[&[
        on(Upgrade, LeftToEngine),
        on(Downgrade, LeftToEngine),
        on(OtherImage, LeftToEngine),
        on(BlockedGrowth, STALLS)
            .effect("deletes the StatefulSet, fails on the PVCs, and leaves the pods without one")
            .advice("Keep the old size, or allow expansion in the StorageClass. Going back to it ends the stall."),
        IMMUTABLE.also(Growth).when("in an override, and not in `persistence` too", |edit| {
            let is_in_step = |own: &Storage| own.series.role == "persistence" && own.quantity() == declared_size(edit);
            is_overridden(edit) && !edit.new.storage().is_some_and(is_in_step)
        }).advice("For the template named persistence, give spec.persistence.storage the same size. For another, first grow \
             its PVCs. If it stalls all the same, delete the StatefulSet with --cascade=orphan."),
        on(Growth, Handled),
        on(Setting("spec.persistence.storage"), Ignored)
            .when("beside an override", |edit| {
                let own = edit.new.topology.storage().find(|storage| storage.series.role == "persistence");
                is_overridden(edit) && own.is_some_and(|own| own.quantity() != declared_size(edit))
            })
            .effect("goes by the volume claim template in the override")
            .advice("Give that template the same size."),
        IMMUTABLE
            .also(Setting(OVERRIDES))
            .when("when it is added", |edit| edit.old.at(OVERRIDES).is_empty() && is_overridden(edit)),
        on(Shrinking, STALLS).effect(STOPS),
        IMMUTABLE.when("in an override", is_overridden),
        on(OtherClass, Ignored).effect("leaves existing PVCs as they are").advice(NEW_CLUSTER),
        IMMUTABLE.also(OtherTemplate),
        IMMUTABLE.also(StorageAdded),
        UNCHANGEABLE.also(StorageRenamed),
        UNCHANGEABLE.also(StorageRemoved),
        on(MadeEphemeral, STALLS).effect(STOPS),
        on(MadePersistent, STALLS).effect(STOPS).advice(NEW_CLUSTER),
        on(ScaleDown, Handled).when("to 0", scales_to_zero).effect("keeps the PVCs"),
        on(ScaleDown, STALLS)
            .effect(STOPS)
            .advice("Keep the number of replicas; going back to it ends the stall. For fewer, move to a new cluster."),
        on(ScaleUp, STALLS)
            .when("from 0 to another number than before", |edit| {
                let before = edit.old.annotation("rabbitmq.com/before-zero-replicas-configured").scalar();
                let before = before.and_then(|count| count.parse().ok());
                edit.old.replicas() == Some(0) && before.is_some() && before != edit.new.replicas()
            })
            .effect(STOPS)
            .advice("First go back to the number in the annotation rabbitmq.com/before-zero-replicas-configured."),
        on(Deletion, Deletes).effect("owns each PVC, whatever `whenDeleted` says"),
        on(Creation, Handled),
    ]],
};

const OVERRIDES: &str = "spec.override.statefulSet.spec.volumeClaimTemplates";
const STOPS: &str = "does not carry that out, and applies no later edit to the StatefulSet";
const NEW_CLUSTER: &str = "Undo that edit. For other storage, start a new cluster, import the definitions, and move the \
    messages with a shovel.";

fn topology(cluster: &FieldValue) -> Topology {
    let (spec, set) = (cluster.then("spec"), format!("{}-server", name_of(cluster)));
    let replicas = spec.then("override.statefulSet.spec.replicas").or_else(spec.then("replicas")).or(1);
    let persistence = spec.then("persistence");
    let (size, overrides) = (persistence.then("storage").or("10Gi"), cluster.then(OVERRIDES));
    let storage = if Quantity::of(&size) == Some(Quantity::ZERO) {
        Vec::new()
    } else if overrides.is_empty() {
        let series = ClaimSeries::new("persistence", format!("persistence-{set}"), persistence.field.clone());
        vec![Storage::new(series.numbered(0, &replicas), size, persistence.then("storageClassName"))]
    } else {
        overrides.each().map(|template| of_template(&template, &set, &replicas)).collect()
    };
    let storage = storage.into_iter().map(|storage| storage.going_with_owner(true));
    let program = Program::tagged("RabbitMQ", spec.then("image"));
    Topology::new(Some(program), [Group::only(&spec, replicas, storage).in_set(set)])
}

fn is_overridden(edit: &ResourceEdit) -> bool {
    !edit.new.at(OVERRIDES).is_empty()
}

fn declared_size(edit: &ResourceEdit) -> Option<Quantity> {
    Quantity::of(edit.new.at("spec.persistence.storage")).or(Some(Quantity::bytes(10 << 30)))
}
