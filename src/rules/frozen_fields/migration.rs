//! How to make a change that the API server refuses as an update.

use crate::{
    Quantity,
    inspect::can_expand,
    model::{Frozen, diff::Difference, normal, placement},
    rules::prelude::*,
};

/// Beyond this many claims or pods, a list of commands is no help to read.
const MOST_COMMANDS: usize = 50;

pub(super) fn advise(finding: Finding, old: &Object, new: &Object, edits: &[Difference], cx: Context) -> Finding {
    if let Some(owner) = new.controller() {
        return finding
            .advice(format!("Its {} decides what happens next.", owner["kind"].text().unwrap_or("controller")));
    }
    let workloads = Workload::of(old).zip(Workload::of(new));
    match (new.frozen(), workloads) {
        (Frozen::StatefulSet, Some((old, new))) => match stateful_set_steps(old, new, edits, cx) {
            Ok(steps) => finding.advice(steps.advice).plan(steps.commands),
            Err(obstacle) => finding.advice(format!("Undo that edit. Recreating the StatefulSet is not enough: {obstacle}.")),
        },
        (Frozen::Claim, _) => {
            finding.advice("Put the live value back, or copy the data to a new claim under another name. Deleting this claim loses its data.")
        }
        (Frozen::Job, _) => {
            finding.advice("Give the Job a new name for each release, or make it a hook, so that it is created anew.")
        }
        (Frozen::Selector, Some((_, new))) if !selects_own_pods(new) => {
            finding.advice("Undo that edit. The new selector does not match the pod template's labels either.")
        }
        (Frozen::Selector | Frozen::Service, _) => finding
            .advice("Undo that edit. Or, at the cost of an outage, delete the object and then apply again:")
            .plan(Step::on(new, Deed::Delete)),
        (Frozen::Nothing | Frozen::StatefulSet, _) => finding.advice("Undo that edit."),
    }
}

struct Steps {
    advice: String,
    commands: Vec<Step>,
}

/// The steps to replace a StatefulSet under its running pods, or what stands in their way.
fn stateful_set_steps(old: Workload, new: Workload, edits: &[Difference], cx: Context) -> Result<Steps, String> {
    let set = new.object;
    if !selects_own_pods(new) {
        return Err("its new selector does not match its own pod template".to_owned());
    }
    let pods: Vec<_> = old.pod_names().take(MOST_COMMANDS + 1).collect();
    let mut commands = Vec::new();
    for template in Claim::templates_in(old.object) {
        let successor = Claim::templates_in(set).find(|successor| successor.name() == template.name()).ok_or_else(|| {
            format!("without template {:?} its pods would leave that data behind and start on empty claims; copy it over first", template.name())
        })?;
        commands.extend(grow_claims(template, successor, &pods, cx)?);
    }
    let grows = !commands.is_empty();
    commands.extend(Step::on(set, Deed::OrphanSet));
    let relabelling = relabel_pods(old, new, &pods)?;

    let mut advice = vec![if grows {
        "Undo that edit, or grow each claim, delete the set while keeping its pods and claims, and then apply again."
    } else {
        "Undo that edit, or delete the set while keeping its pods and claims, and then apply again."
    }];
    if !relabelling.is_empty() {
        advice.push(
            "That alone is not enough: the new selector does not match the old pods, so they are relabelled too.",
        );
    }
    if edits.iter().any(outlives_recreation) {
        advice.push(
            "That is not enough for existing claims: they keep their spec, and only new replicas get the new one.",
        );
    }
    commands.extend(relabelling);
    if pods.len() > MOST_COMMANDS && commands.len() > 1 {
        advice.push("The set has too many replicas to print the commands for each.");
        commands.clear();
    }
    Ok(Steps { advice: advice.join(" "), commands })
}

fn selects_own_pods(workload: Workload) -> bool {
    let selector = workload.object.at("spec.selector");
    selector.is_null() || placement::selects(selector, workload.pod_labels())
}

fn grow_claims(old: Claim, new: Claim, pods: &[String], cx: Context) -> Result<Vec<Step>, String> {
    let Some((was, size)) = old.size().zip(new.size()).filter(|(was, size)| was != size) else { return Ok(Vec::new()) };
    if size < was {
        return Err(format!("a claim cannot shrink, so those of template {:?} would stay at {was}", old.name()));
    }
    let (cx, namespace) = (cx.quietly(), new.object.namespace());
    let mut commands = Vec::new();
    for name in pods.iter().map(|pod| format!("{}-{pod}", old.name())) {
        let stored = cx.get(Kind::Claim, namespace, &name).found();
        let claim = stored.as_ref().and_then(Claim::of).unwrap_or(old);
        if claim.size().unwrap_or(Quantity::ZERO) >= size {
            continue;
        }
        if can_expand(claim, cx) == Some(false) {
            return Err(format!(
                "the class of claim {name:?} cannot expand, so it would stay at {was}; set allowVolumeExpansion first"
            ));
        }
        commands.push(Step::new(Kind::Claim, namespace, &name, Deed::GrowClaim(size)));
    }
    Ok(commands)
}

/// A new StatefulSet cannot adopt pods that its selector misses, nor create its own under their names.
fn relabel_pods(old: Workload, new: Workload, pods: &[String]) -> Result<Vec<Step>, String> {
    let selector = new.object.at("spec.selector");
    if normal::selector(selector) == normal::selector(old.object.at("spec.selector"))
        || placement::selects(selector, old.pod_labels())
    {
        return Ok(Vec::new());
    }
    let missing: Vec<_> =
        selector["matchLabels"].entries().filter(|(key, value)| old.pod_labels()[key] != **value).collect();
    let relabelled =
        Json::map(old.pod_labels().entries().chain(missing.clone()).map(|(key, value)| (key, value.clone())));
    if !placement::selects(selector, &relabelled) {
        return Err("its new selector does not match the old pods, which would have to be deleted".to_owned());
    }
    let labels = Json::map(missing.iter().map(|(key, value)| (*key, (*value).clone())));
    let relabel =
        |pod: &String| Step::new(Kind::Pod, new.object.namespace(), pod, Deed::RelabelPod { labels: labels.clone() });
    Ok(pods.iter().map(relabel).collect())
}

fn outlives_recreation(edit: &Difference) -> bool {
    matches!(&edit.field.keys()[..], ["spec", "volumeClaimTemplates", "spec", rest @ ..] if rest != ["resources", "requests", "storage"])
}
