use super::advise_ordinary_claim;
use crate::{
    inspect::{holders_of, holds},
    rule::ErrorText,
    rules::prelude::*,
};

pub(crate) static RULE: Rule = Rule {
    id: "hook-claim-in-use",
    policy: Policy::HookClaims,
    summary: "A hook PVC is deleted while a pod holds it, which hangs the upgrade",
    explanation: "A scheduled pod keeps its PVC in Terminating, even after the pod has finished. Helm 3 then times \
        out. Helm 4 can report success, and the PVC vanishes when the pod is next replaced. Denying the deletion fails \
        the upgrade in a second instead, with the PVC intact.",
    remedy: "Make it an ordinary PVC, with the printed commands. If its data is not needed, delete the pods that hold \
        it first.",
    leaves_alone: "Pods that are being deleted or were never scheduled, and a temporary PVC (`hook-succeeded`) whose \
        pods have finished.",
    errors: &[
        ErrorText::new("Helm 4", "resource PersistentVolumeClaim/… still exists"),
        ErrorText::new("Argo CD", "waiting for deletion of /PersistentVolumeClaim/"),
        ErrorText::PVC_STILL_EXISTS.sometimes(),
    ],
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
        "{claim} is a hook, and is in use by {}: deleting it now would leave it in Terminating and hang the upgrade",
        prose::named("pod", &names)
    );
    let mut finding = advise_ordinary_claim(cx.finding(claim, hook.field.clone(), message), change, &hook);
    finding.fix.advice.insert_str(0, "To delete it and its data, first delete the pods that use it. ");
    cx.report(finding);
}
