use super::advise_ordinary_claim;
use crate::{
    deployer::{Hook, Occasion},
    rule::ErrorText,
    rules::prelude::*,
};

pub(crate) static RULE: Rule = Rule {
    id: "hook-claim-recreated",
    policy: Policy::HookClaims,
    summary: "A PVC is a hook, so each upgrade deletes it and its data",
    explanation: "Helm and Argo CD delete a hook's object before they run it again, unless a delete policy without \
        `before-hook-creation` says otherwise. `helm.sh/resource-policy: keep` does not prevent that. The upgrade gets \
        an empty volume, or fails because the old PVC is still terminating. Argo CD also deletes a hook with the policy \
        `HookFailed` whenever a sync fails, which gets a warning.\n\n\
        Its creation only gets a warning: by then the old PVC has gone, and a denial would block the rollback too. Its \
        deletion is denied if it has the label `statewarden/protect: \"true\"`.",
    remedy: "Remove the hook annotations, so that it is an ordinary PVC. To keep the PVC that exists, run the printed \
        commands or [`statewarden migrate`](../migrate.md) first: they mark it as part of the release. For scratch \
        space, use an ephemeral volume.",
    leaves_alone: "Temporary PVCs that also have `hook-succeeded`, test and delete hooks, and whatever Flux or kubectl \
        deploys, as they have no hooks. Only Argo CD runs an install hook again, so that is an error under Argo CD, \
        nothing under Helm, and a warning if the deployer is unknown.",
    errors: &[ErrorText::PVC_STILL_EXISTS, ErrorText::PVC_BEING_DELETED.sometimes()],
    action: Some(Action::Warn),
    severity: Some(Severity::Error),
    watches: &[Watch::on(Kind::Claim, &[Operation::Create, Operation::Delete])],
    loses_data: true,
    steps: &[StepKind::RetainVolume, StepKind::Unhook, StepKind::HandOver],
    ..Rule::DEFAULTS
};

pub(crate) fn check(change: &Change, cx: Context) {
    let Some(claim) = change.after().or(change.deleted()) else { return };
    let Some(hook) = change.hook() else { return };
    if hook.is_scratch || !(hook.is_deleted_before_each_run || hook.is_deleted_on_failure) {
        return;
    }
    let finding = |message| {
        let finding = cx.finding(claim, hook.field.clone(), message).label("this makes it a hook");
        match becomes_hook(change) {
            true => finding.set_off_if(true).advice("Keep it an ordinary PVC by removing its hook annotations."),
            false => advise_ordinary_claim(finding.set_off_if(true), change, &hook),
        }
    };
    let (upgrades, tool) = (hook.runs_on_upgrade(), hook.runner);
    let mut hooks = change.deployers.possible().filter_map(|deployer| deployer.tool().hook(claim));

    if !hook.is_deleted_before_each_run {
        if upgrades && change.after().is_some() {
            let message = format!("{claim} is a hook that {tool} will delete, with its data, whenever a sync fails");
            cx.report(finding(message).advisory());
        }
    } else if change.is_deletion() {
        if upgrades || hook.event(Occasion::Install).is_some() {
            let message = format!("{claim} is a hook: it loses its data when {tool} deletes it to run it again");
            cx.report(finding(message).protected_if(claim.is_protected()));
        }
    } else if upgrades {
        let verb = if becomes_hook(change) { "becomes" } else { "is" };
        let message = format!("{claim} {verb} a hook, so {tool} will delete it and its data on every upgrade");
        cx.report(finding(message).recurring());
    } else if let Some(Hook { runner, .. }) = hooks.find(Hook::runs_on_upgrade) {
        let message = format!("{claim} is an install hook: {runner} would delete it and its data on every sync");
        cx.report(finding(message).advisory());
    }
}

/// Whether this rule reports the PVC as an error, so that no other needs to.
pub(in crate::rules) fn is_error_for(change: &Change, cx: Context) -> bool {
    let is_enforced = !matches!(cx.settings().chosen(&RULE), Some(Action::Off | Action::Warn));
    let is_recreated = |hook: Hook| hook.is_deleted_before_each_run && !hook.is_scratch && hook.runs_on_upgrade();
    is_enforced
        && change.after().is_some()
        && change.hook().is_some_and(is_recreated)
        && !RULE.is_waived_on(change.object())
}

/// Then the existing PVC has no annotations to take off.
fn becomes_hook(change: &Change) -> bool {
    change.before().is_some_and(|old| change.deployers.hook(old).is_none())
}
