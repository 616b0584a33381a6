//! A StatefulSet's [`Replacement`] as commands, after which the deploy creates the new set.

use std::ops::Range;

use crate::{
    deployer::helm_release,
    inspect::MOST_CLAIMS,
    model::{diff::Difference, ownership},
    replacement::{Replacement, has_partition},
    rules::prelude::*,
};

pub(super) fn advise(
    finding: Finding,
    old: Workload,
    new: Workload,
    change: &Change,
    edits: &[Difference],
    cx: Context,
) -> Finding {
    const NOT_YET: &str = "Undo that edit. Do not recreate the StatefulSet yet:";
    let replacement = match Replacement::of(old, new, cx.quietly()) {
        Ok(replacement) => replacement,
        Err(obstacle) => {
            return finding.advice(format!("Undo that edit. Recreating the StatefulSet is not enough: {obstacle}."));
        }
    };
    if has_partition(new.object) && new.rolls_from(old) {
        return finding.advice(format!(
            "{NOT_YET} a new one would know only the new pod template, and restart the pods below its partition with \
             it. Make this edit in a deploy that leaves the pod template as it is."
        ));
    }
    let growth = grow_claims(&replacement, old.object.namespace());
    let relabelling = relabel_pods(&replacement, old, cx.quietly());

    let (running, recreated) = (old.ordinals(), recreated_ordinals(new, change));
    let covers = |ordinals: &Range<i64>| ordinals.start <= running.start && running.end <= ordinals.end;
    let keeps_every_pod = running.is_empty() || recreated.as_ref().is_some_and(covers);
    // The old policy counts too, as a rollback would create the set from the old manifest.
    let deletes = |set: Workload| set.object.deletes_claims_when_scaled();
    if !keeps_every_pod && (deletes(old) || deletes(new)) && !old.object.series().is_empty() {
        let replicas = old.replicas();
        return finding.advice(format!(
            "{NOT_YET} a new one may run fewer than today's {replicas} replicas, and whenScaled: Delete would delete \
             the PVCs of the others. First deploy, with no other change, whenScaled: Retain or replicas: {replicas}. \
             This finding will then give the commands."
        ));
    }

    let grow = if growth.is_empty() { "" } else { "grow each PVC, " };
    let mut advice = vec![format!(
        "Undo that edit, or {grow}delete the StatefulSet while keeping its pods and PVCs, and then {}.",
        change.retry()
    )];
    let mut say_if = |applies: bool, sentence: &str| advice.extend(applies.then(|| sentence.to_owned()));
    say_if(replacement.may_miss_claims && !deletes(old), "Grow the PVCs of any scaled-down replicas too.");
    say_if(
        has_partition(old.object) && old.object.at("status.currentRevision").is_null(),
        "First finish any rollout that its partition holds back, as a new StatefulSet would not remember the older \
         revision.",
    );
    say_if(!relabelling.is_empty(), "The new selector does not match the old pods, so the commands relabel them too.");
    say_if(
        edits.iter().any(outlives_recreation),
        "Existing PVCs keep their spec, and only new replicas get the new one.",
    );
    say_if(
        !running.is_empty() && !replacement.added_templates.is_empty(),
        "A running pod cannot get a new PVC, so the rollout then waits: delete the old pods one at a time, from the \
         first.",
    );
    say_if(
        !keeps_every_pod && recreated != Some(new.ordinals()),
        &format!(
            "The new StatefulSet has only the replicas in its manifest, so write replicas: {} there first.",
            new.replicas()
        ),
    );
    say_if(
        change.unit.as_ref().is_some_and(helm_release::corrects_drift),
        "Suspend the HelmRelease until the change is in Git, or it will create the old StatefulSet again.",
    );
    if let Some(deployer) = change.deployers.known().filter(|deployer| deployer.tool().pause().is_some()) {
        advice.push(format!(
            "Do so only once the change is in Git, or {deployer} will create the old StatefulSet again."
        ));
    }

    let is_too_long = growth.len().max(relabelling.len()) > MOST_CLAIMS
        || (!growth.is_empty() && old.replicas() > MOST_CLAIMS as i64);
    if is_too_long {
        advice.push("The StatefulSet has too many replicas to print the commands for each.".to_owned());
        return finding.advice(advice.join(" "));
    }
    let steps = growth.into_iter().chain(FixStep::on(new.object, FixAction::OrphanSet)).chain(relabelling);
    finding.advice(advice.join(" ")).plan(steps)
}

/// An update keeps the count that an autoscaler or a person has set. A new set has only what its author writes.
fn recreated_ordinals(new: Workload, change: &Change) -> Option<Range<i64>> {
    let authored = change.authored();
    if !authored.is_null() {
        let written = |path, default| {
            if authored.at(path).is_null() { default } else { new.object.at(path).int().unwrap_or(default) }
        };
        let first = written("spec.ordinals.start", 0);
        return Some(first..first.saturating_add(written("spec.replicas", 1)));
    }
    let managers = ownership::managers_of(new.object, &Field::at("spec.replicas"));
    let is_requesters = change.requester().is_some_and(|requester| managers.contains(&requester.field_manager));
    (managers.is_empty() || is_requesters).then(|| new.ordinals())
}

fn grow_claims(replacement: &Replacement, namespace: &str) -> Vec<FixStep> {
    let due = replacement.growth.iter().filter_map(|growth| {
        let step = FixStep::new(Kind::Claim, namespace, &growth.claim, FixAction::GrowClaim(growth.size));
        step.is_due(&growth.state).then_some(step)
    });
    due.collect()
}

fn relabel_pods(replacement: &Replacement, old: Workload, cx: Context) -> Vec<FixStep> {
    if replacement.pod_labels.is_empty() {
        return Vec::new();
    }
    let (namespace, set) = (old.object.namespace(), old.object.name());
    let pods = old.ordinals().take(MOST_CLAIMS + 1).map(|ordinal| format!("{set}-{ordinal}"));
    let relabel = |pod: String| {
        let step =
            FixStep::new(Kind::Pod, namespace, &pod, FixAction::RelabelPod { labels: replacement.pod_labels.clone() });
        step.is_due(&cx.get(Kind::Pod, namespace, &pod)).then_some(step)
    };
    pods.filter_map(relabel).collect()
}

fn outlives_recreation(edit: &Difference) -> bool {
    matches!(&edit.field.keys()[..], ["spec", "volumeClaimTemplates", "spec", rest @ ..] if rest != ["resources", "requests", "storage"])
}
