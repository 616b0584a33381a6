use super::advise_ordinary_claim;
use crate::{
    inspect::{holders_of, holds},
    rules::prelude::*,
};

pub(crate) static RULE: Rule = Rule {
    id: "hook-claim-in-use",
    policy: Policy::HookClaims,
    summary: "A hook claim is deleted while a pod holds it, which hangs the upgrade",
    explanation: "A scheduled pod keeps its claim in Terminating, even after the pod has finished. Helm 3 then times out. \
        Helm 4 can report success, and the claim vanishes when the pod is next replaced. Denying the deletion fails the \
        upgrade in a second instead, with the claim intact.",
    remedy: "Make it an ordinary claim, with the printed commands. If its data may go, delete the pods that hold it first.",
    leaves_alone: "Pods that are being deleted or were never scheduled, and a scratch claim (`hook-succeeded`) whose pods \
        have finished.",
    action: Some(Action::Deny),
    watches: &[Watch::on(Kind::Claim, &[Operation::Delete])],
    reads: &[Kind::Pod],
    lists: &[Kind::Pod],
    steps: &[StepKind::RetainVolume, StepKind::Unhook, StepKind::HandOver],
    ..Rule::DEFAULTS
};

pub(crate) fn check(change: &Change, cx: Context) {
    let Some(claim) = change.deleted() else { return };
    let Some(hook) = change.hook() else { return };
    let blocks = |pod: &Object| holds(pod, claim) && !(hook.is_scratch && pod.has_finished());

    let mut holders = holders_of(claim, cx);
    holders.retain(blocks);
    // The list lags, and a hook's pod is often deleted just before its claim.
    let still_blocks =
        |pod: &Object| cx.confirm(Kind::Pod, pod.namespace(), pod.name()).found().is_some_and(|pod| blocks(&pod));
    let Some(confirmed) = holders.iter().position(still_blocks) else { return };

    let names: Vec<_> = holders[confirmed..].iter().map(Object::name).collect();
    let message = format!(
        "{claim} is a hook claim held by {}: deleted now, it would hang in Terminating and take the upgrade with it",
        prose::named("pod", &names)
    );
    let mut finding = advise_ordinary_claim(cx.finding(claim, hook.field.clone(), message), change, &hook);
    finding.fix.advice.insert_str(0, "Its data goes with it; if that is meant, delete what holds it first. ");
    cx.report(finding);
}
