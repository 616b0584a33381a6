use super::advise_ordinary_claim;
use crate::{model::Hook, rules::prelude::*};

pub(crate) static RULE: Rule = Rule {
    id: "hook-claim-recreated",
    policy: Policy::HookClaims,
    summary: "A claim is a hook, so each upgrade deletes it and its data",
    explanation: "Helm and Argo CD delete a hook's object before they run it again, unless a delete policy without \
        `before-hook-creation` says otherwise. `helm.sh/resource-policy: keep` does not prevent that. The upgrade gets an \
        empty volume, or fails because the old claim is still terminating.\n\n\
        Its creation is only warned about: by then the old claim has gone, and a denial would block the rollback too. Its \
        deletion is denied if it has the label `statewarden/protect: \"true\"`.",
    remedy: "Remove the hook annotations, so that it is an ordinary claim. To keep the claim that exists, run the printed \
        commands first: they mark it as part of the release. For scratch space, use an ephemeral volume.",
    leaves_alone: "Scratch claims that also have `hook-succeeded`, and test and delete hooks. An install-only hook is a \
        warning, as only Argo CD runs it again.",
    action: Some(Action::Warn),
    severity: Some(Severity::Error),
    watches: &[Watch::on(Kind::Claim, &[Operation::Create, Operation::Delete])],
    loses_data: true,
    steps: &[StepKind::Unhook, StepKind::HandOver],
    ..Rule::DEFAULTS
};

pub(crate) fn check(change: &Change, cx: Context) {
    let Some(claim) = change.after().or(change.deleted()) else { return };
    let Some(hook) = Hook::of(claim) else { return };
    if !hook.is_deleted_before_each_run() || hook.is_scratch() {
        return;
    }
    let (upgrades, tool) = (hook.runs_on_upgrade(), hook.tool());
    if !upgrades && !hook.runs_on("pre-install") && !hook.runs_on("post-install") {
        return;
    }

    let is_deleted = change.deleted().is_some();
    let message = match (is_deleted, upgrades) {
        (true, _) => format!("{claim} is a {tool} hook, and deleting it before the hook runs again loses its data"),
        (false, true) => format!("{claim} is a hook, so {tool} will delete it and its data on every upgrade"),
        (false, false) => format!("{claim} is an install hook: Argo CD would delete it and its data on every sync"),
    };
    let finding = cx.finding(claim, hook.field(), message).label("a hook is deleted before each run").set_off_if(true);
    let finding = advise_ordinary_claim(finding, claim, hook);
    cx.report(if is_deleted || upgrades {
        finding.protected_if(is_deleted && claim.is_protected())
    } else {
        finding.advisory()
    });
}
