use crate::{model::Hook, rules::prelude::*};

pub(crate) static RULE: Rule = Rule {
    id: "claim-removed",
    policy: Policy::ClaimProtection,
    summary: "An upgrade drops a claim from the release, which deletes it",
    explanation: "Helm and Argo CD delete what a release no longer renders, or renders as a hook, and with the usual \
        reclaim policy the volume goes too. The classic way in is to set `existingClaim` to the chart's own claim: the \
        claim is still mounted, so it lingers in Terminating and vanishes at the next restart.",
    remedy: "Annotate the live claim with `helm.sh/resource-policy: keep` before the upgrade, or with \
        `argocd.argoproj.io/sync-options: Prune=false`. If the data may go, waive the rule on the deployed claim.",
    leaves_alone: "Claims that have either annotation, or Flux's `kustomize.toolkit.fluxcd.io/prune: disabled`, in their \
        deployed or live form.",
    severity: Some(Severity::Error),
    watches: &[Watch::manifests(Kind::Claim)],
    loses_data: true,
    steps: &[StepKind::Keep],
    ..Rule::DEFAULTS
};

pub(crate) fn check(change: &Change, cx: Context) {
    let Some(old) = change.before().filter(|old| old.is_pruned_when_dropped()) else { return };
    let (cause, field) = match change.after().map(Hook::of) {
        Some(Some(hook)) => ("it becomes a hook, which takes it out of the release", hook.field()),
        Some(None) => return,
        None => ("the new release no longer has it", Field::at("metadata.name")),
    };
    let mut message = format!("{old} will be deleted, and its data with it: {cause}");
    let user = cx.release().users_of(old.namespace(), old.name()).last().and_then(Workload::of);
    if let Some(user) = user {
        message += &format!(", even though it is still mounted by {}", user.object);
    }

    let mut finding = cx.finding(old, field, message).label("this claim is deleted");
    if let Some((user, mount)) =
        user.and_then(|user| Some((user, user.mounts().find(|mount| mount.claim == old.name())?)))
    {
        finding = finding.related(user.object, user.mount_field(mount), "but it is still mounted here");
    }
    cx.report(match change.after() {
        Some(_) => finding.advice("Keep it an ordinary claim: remove the hook annotations."),
        None => finding
            .advice("Keep it in the release, or have Helm and Argo CD leave it behind before you upgrade:")
            .plan(Step::on(old, Deed::Keep)),
    });
}
