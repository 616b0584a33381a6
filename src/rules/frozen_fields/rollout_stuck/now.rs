//! The rollouts that are stuck already.

use super::{advise_replacing, pods_that_block};
use crate::{
    Answer,
    inspect::warning_against_stopping,
    model::placement,
    release::Inventory,
    rules::{prelude::*, rwo_rollout::strategy_repair},
};

pub(crate) fn scan(change: &Change, cx: Context) {
    let Some(workload) = change.workload() else { return };
    let (object, cx) = (workload.object, cx.quietly());
    if !object.is(Kind::StatefulSet) && !workload.has_claims() {
        return;
    }
    let Some(inventory) = cx.release().inventory(object.namespace()) else { return };
    let is_its_own = |pod: &Pod| placement::selects(object.at("spec.selector"), pod.0.at("metadata.labels"));
    let unready: Vec<_> = inventory
        .pods_of(object.name())
        .filter(|pod| is_its_own(pod) && pod.is_unready() && has_its_claims(*pod, cx))
        .collect();

    let finding = match unready.iter().find_map(|pod| Some((*pod, attached_elsewhere(*pod, inventory, cx)?))) {
        Some((pod, (claim, holder))) => multi_attach(change, pod, claim, holder, is_its_own(&holder), cx),
        None => {
            let stuck: Vec<_> = unready
                .into_iter()
                .filter(|pod| pod.failure().is_some() || cx.overdue(pod.unready_since()).is_some())
                .collect();
            if stuck.is_empty() {
                return;
            }
            not_ready(workload, &stuck, inventory, cx)
        }
    };
    cx.report(finding.graded(Severity::Error));
}

/// A pod that has not started for lack of a PVC is a symptom. Other rules report the cause.
fn has_its_claims(pod: Pod, cx: Context) -> bool {
    let is_faulty = |name| match cx.get(Kind::Claim, pod.0.namespace(), name) {
        Answer::Found(claim) => claim.is_terminating() || claim.at("status.phase") != "Bound",
        answer => answer == Answer::Absent,
    };
    pod.is_running() || !pod.claims().any(is_faulty)
}

/// The claim that a pod waits for, and the pod that holds it on another node and is not about to let go.
fn attached_elsewhere<'a>(pod: Pod<'a>, inventory: &'a Inventory, cx: Context) -> Option<(&'a str, Pod<'a>)> {
    let node = pod.node()?;
    if pod.is_running() || pod.failure().is_some() {
        return None;
    }
    // The Event comes once, and expires.
    let was_refused = inventory.warnings_about(pod.0).any(|message| message.contains("Multi-Attach"));
    if !was_refused && cx.overdue(pod.unready_since()).is_none() {
        return None;
    }
    let is_single_node = |name: &&str| {
        let claim = cx.get(Kind::Claim, pod.0.namespace(), name).found();
        claim.as_ref().and_then(Claim::of).is_some_and(Claim::is_single_node)
    };
    let holds_it = |other: &Pod| other.is_alive() && other.is_running() && other.node() != Some(node);
    pod.claims().filter(is_single_node).find_map(|claim| Some((claim, inventory.pods_mounting(claim).find(holds_it)?)))
}

fn multi_attach(change: &Change, pod: Pod, claim: &str, holder: Pod, is_sibling: bool, cx: Context) -> Finding {
    let object = change.object();
    let message = format!(
        "{object} is stuck: pod {} cannot attach PVC {claim:?}, which pod {} holds on node {} (Multi-Attach error)",
        pod.0.name(),
        holder.0.name(),
        holder.node().unwrap_or_default()
    );
    let finding = cx.finding(object, "status", message);
    if let Some(warning) = warning_against_stopping(holder.0, cx) {
        return finding.advice(warning);
    }
    let is_rollout = is_sibling && change.workload().is_some_and(|workload| workload.replicas() == 1);
    match object.kind() {
        Some(Kind::Deployment) if is_rollout => finding
            .advice("Deleting the old pod does not help. Switch to Recreate, which stops it for the new one, and set that in the manifest too:")
            .plan(FixStep::on(object, FixAction::ReplaceStrategy)),
        Some(Kind::Rollout) if is_rollout => strategy_repair::advise(finding, change),
        _ => finding.advice("Run one pod on the PVC, or give the pods a required affinity on kubernetes.io/hostname."),
    }
}

fn not_ready(workload: Workload, pods: &[Pod], inventory: &Inventory, cx: Context) -> Finding {
    let (object, first) = (workload.object, pods[0]);
    let names: Vec<_> = pods.iter().map(|pod| pod.0.name()).collect();
    let words = || first.lack_of_node().or(inventory.warnings_about(first.0).next()).map(prose::quotation);
    let reason =
        first.failure().map(str::to_owned).or_else(words).map(|reason| format!(": {reason}")).unwrap_or_default();
    let wait = cx.for_how_long(first.unready_since());
    let verb = if names.len() == 1 { "has" } else { "have" };
    let message = format!("{object} is stuck, as {} {verb} not been ready{wait}{reason}", prose::named("pod", &names));
    let finding = cx.finding(object, "status", message);

    const FIND_CAUSE: &str =
        "Find the cause with `kubectl describe pod` and in its log, and fix or revert the template.";
    if pods_that_block(workload).is_none_or(|limit| pods.len() < limit) {
        return finding.advice(FIND_CAUSE);
    }
    let when = if first.revision() == object.at("status.updateRevision") {
        format!("{FIND_CAUSE} The StatefulSet will not replace the pod by itself: once the fix is applied")
    } else {
        "The StatefulSet has a newer template, but does not roll it out while a pod is not ready. If that template is \
         the fix"
            .to_owned()
    };
    advise_replacing(finding, &when, workload, pods, cx)
}
