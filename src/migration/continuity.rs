//! Whether the new pods will be able to use the data that a migration brings them.

use std::rc::Rc;

use super::{Consent, Halt, succession::Succession};
use crate::{
    Change, Kind,
    change::States,
    context::Context,
    engines,
    model::{Json, Process},
    release::Side,
};

const POD: &str = "spec.template.spec";

/// The upgrade as it would be had the old pods always had the new names, which the rules on data can judge.
pub(super) fn as_if_in_place(moving: &Succession) -> Change {
    let (old, new) = (moving.old, moving.new);
    let renamed = |mount: &Json| match moving.links.iter().find(|link| mount["name"] == link.from.volume.as_str()) {
        Some(link) => mount.with("name", link.to.volume.as_str()),
        None => mount.clone(),
    };
    let containers = |list: &str| -> Json {
        let remounted = |container: &Json| {
            container.with("volumeMounts", container["volumeMounts"].items().iter().map(renamed).collect::<Json>())
        };
        old.pod_spec()[list].items().iter().map(remounted).collect()
    };
    let is_left = |volume: &&Json| moving.links.iter().any(|link| volume["name"] == link.from.volume.as_str());
    let is_taken = |volume: &&Json| moving.links.iter().any(|link| volume["name"] == link.to.volume.as_str());
    let kept = old.pod_spec()["volumes"].items().iter().filter(|volume| !is_left(volume));
    let volumes: Json = kept.chain(new.pod_spec()["volumes"].items().iter().filter(is_taken)).cloned().collect();
    let pod = old
        .pod_spec()
        .with("containers", containers("containers"))
        .with("initContainers", containers("initContainers"));

    let json = (new.object.json().with(POD, pod.with("volumes", volumes)))
        .with("metadata.annotations", old.object.at("metadata.annotations").clone())
        .with("spec.replicas", old.replicas())
        .with("status", old.object.at("status").clone());
    Change {
        states: States::Update { old: new.object.with_json(json), new: new.object.clone() },
        ..moving.arrival.clone()
    }
}

/// Fails if the pods get other hostnames, and a program in them has written the old ones into its data.
pub(super) fn ensure_hostnames_may_change(moving: &Succession, consent: &Consent, cx: Context) -> Result<(), Halt> {
    let (old, new) = (moving.old.object, moving.new.object);
    // A Deployment's pods have no lasting names of their own.
    let has_names = old.is(Kind::StatefulSet) || new.is(Kind::StatefulSet);
    let keeps_names = moving.is_in_place() && old.at("spec.serviceName").text() == new.at("spec.serviceName").text();
    if consent.new_hostnames || keeps_names || !has_names {
        return Ok(());
    }
    let sources = move |kind, name: &str| cx.release().object(kind, old.namespace(), name, Side::Before);
    let processes = Process::all_in(moving.old, &(Rc::new(sources) as _));
    let keeper =
        |process: &Process| engines::hostname_keeper(process, cx.settings().engine_in(process.container.image()));
    let Some(program) = processes.iter().find_map(keeper) else { return Ok(()) };
    Err(Halt(format!(
        "The pods of {old} will get other hostnames, and {program} keeps its members' names in its data: it may start \
         empty, or not find its peers. Keep the old names, or follow its own way of renaming a member and pass \
         --allow-new-hostnames."
    )))
}
