use super::{advise_ordinary_claim, keep_existing_claim};
use crate::{
    Applier,
    deployer::{Hook, Occasion},
    inspect::warning_against_stopping,
    model::{PodLifetime, immutable},
    rule::{ErrorText, manifests},
    rules::prelude::*,
};

pub(crate) static RULE: Rule = Rule {
    id: "hook-left-over",
    policy: Policy::HookClaims,
    summary: "A hook from an earlier run is still there, so the next one fails or does not run",
    explanation: "A delete policy such as `hook-succeeded` takes the place of the default, `before-hook-creation`. A \
        hook that failed or was interrupted then stays. Helm 3 fails on it with \"already exists\" at every later \
        upgrade. Helm 4's server-side apply and Argo CD apply the manifest over it: a Job or a pod is then refused if \
        it has changed, and otherwise does not run again.\n\n\
        The hook must be in the cluster, under `--live` or `--with`. Without one, it is a warning if the deployed \
        render has it and no policy deletes it after a successful run.\n\n\
        Helm does not mark a hook as part of its release. So when a PVC stops being a hook, Helm refuses to take it \
        over, unless it has `--take-ownership` or a HelmRelease runs it. The printed commands hand the PVC over.",
    remedy: "Add `before-hook-creation` to the hook's delete policy. For this one deploy, deleting what is left over \
        is enough. Do neither for a PVC or a Secret that holds something: make that an ordinary object.",
    leaves_alone: "Hooks with no delete policy, which means `before-hook-creation`; those with a generated name; those \
        that do not run on this deploy; and anything but a Job or a pod, if the tool applies over the old hook. Hooks \
        of kinds that statewarden does not know are found only by [`server-refuses`](server-refuses.md).",
    errors: &[
        ErrorText::new("Helm 3", "warning: Hook … failed: … already exists"),
        ErrorText::new("Helm", "exists and cannot be imported into the current release").sometimes(),
    ],
    severity: Some(Severity::Error),
    watches: manifests![
        Job,
        Pod,
        ServiceAccount,
        Role,
        RoleBinding,
        ClusterRole,
        ClusterRoleBinding,
        ConfigMap,
        Secret,
        Claim,
        Service,
        Deployment,
        StatefulSet,
        DaemonSet,
        CronJob
    ],
    steps: &[StepKind::Delete, StepKind::RetainVolume, StepKind::Unhook, StepKind::HandOver],
    fails: Fails::Deploy,
    ..Rule::DEFAULTS
};

pub(crate) fn check(change: &Change, cx: Context) {
    let (Some(old), Some(new), Some(applier)) = (change.before(), change.after(), change.applier()) else { return };
    let Some(hook) = change.hook() else { return check_former_hook(change, old, cx) };
    if hook.is_deleted_before_each_run {
        return;
    }
    if !hook.runs_next(cx.release().is_upgrade()) || new.at("metadata.name").is_empty() || old.is_terminating() {
        return;
    }
    let is_seen = change.live().is_some();
    if !is_seen && !stays_after_success(old, change) {
        return;
    }
    let Some((outcome, fails, is_sure)) = outcome(old, new, &hook, applier, change, cx) else { return };

    let state = if is_seen { "is left over from an earlier run" } else { "stays after each run" };
    let field = Field::at("metadata.annotations").key(hook.renewal.key);
    let finding = cx.finding(new, field, format!("{new} is a hook that {state}, {outcome}"));
    let finding = finding.label(format!("lacks {}", hook.renewal.value)).recurring().advisory_if(!is_seen || !is_sure);
    cx.report(advise(finding.failing(fails), change, &hook, cx));
}

/// A PVC that becomes an ordinary object meets what its last run as a hook has left.
fn check_former_hook(change: &Change, old: &Object, cx: Context) {
    let (deployers, is_seen) = (change.deployers, change.live().is_some());
    let Some(hook) = [Some(old), change.deployed()].into_iter().flatten().find_map(|it| deployers.hook(it)) else {
        return;
    };
    let is_left = is_seen || (!hook.is_scratch && hook.runs_next(false));
    let is_refused = hook.runner.tool().refuses_to_adopt(old, deployers.options);
    if !old.is(Kind::Claim) || !is_left || !is_refused || old.is_terminating() {
        return;
    }
    let (claim, tool) = (change.object(), hook.runner);
    let condition = match (deployers.known(), is_seen) {
        (None, _) => ", if that tool deploys it",
        (Some(_), false) => ", unless it has been handed to the release",
        (Some(_), true) => "",
    };
    let message =
        format!("{claim} was a hook, so it is in no release and {tool} will refuse to take it over{condition}");
    let finding = cx.finding(claim, "metadata.name", message).label("this is no longer a hook").key("adoption");
    let finding = keep_existing_claim(finding, change, &hook, "Do not delete it, as that loses its data.");
    cx.report(finding.advisory_if(!condition.is_empty()));
}

fn stays_after_success(deployed: &Object, change: &Change) -> bool {
    let has_run = |hook: &Hook| hook.event(Occasion::Install).is_some();
    deployed.at("spec.ttlSecondsAfterFinished").is_null()
        && change.deployers.hook(deployed).is_some_and(|hook| has_run(&hook) && !hook.is_scratch)
}

/// What the tool will do, as a clause, what that fails, and whether it is known to work that way.
fn outcome(
    old: &Object,
    new: &Object,
    hook: &Hook,
    applier: Applier,
    change: &Change,
    cx: Context,
) -> Option<(String, Fails, bool)> {
    let (tool, fails_with) = (hook.runner, |applier| hook.runner.tool().only_creates_hooks(applier));
    if fails_with(applier) {
        return Some((format!("so {tool} will fail with \"already exists\""), Fails::Deploy, true));
    }
    if !runs_once(new) {
        let may_fail = change.deployers.known().is_none() && fails_with(Applier::Client);
        return may_fail
            .then(|| (format!("so {tool} will fail on it unless it applies server-side"), Fails::Deploy, false));
    }
    let has_failed = old.condition("Failed")["status"] == "True" || old.at("status.phase") == "Failed";
    let is_refused =
        change.applied_over(old).is_some_and(|new| immutable::is_invalid(old, &new, cx.settings().kube_version));
    Some(match (is_refused, has_failed) {
        (true, _) => (format!("and cannot be changed, so {tool} will fail on it"), Fails::Deploy, true),
        (false, true) => {
            (format!("so {tool} will not run it again, and will report its old failure again"), Fails::Deploy, true)
        }
        (false, false) => (format!("so {tool} will not run it again"), Fails::Nothing, true),
    })
}

fn runs_once(object: &Object) -> bool {
    !object.is(Kind::CronJob)
        && Workload::of(object)
            .is_some_and(|it| matches!(it.lifetime(), PodLifetime::ToCompletion | PodLifetime::Single))
}

fn advise(finding: Finding, change: &Change, hook: &Hook, cx: Context) -> Finding {
    let object = change.object();
    if object.is(Kind::Claim) {
        return advise_ordinary_claim(finding, change, hook);
    }
    if let Some(warning) = change.live().and_then(|live| warning_against_stopping(live, cx)) {
        return finding.advice(warning);
    }
    let addition = format!("{} to its {}", hook.renewal.value, hook.renewal.key);
    let owns_claims = object.series().iter().any(|series| series.goes_with_owner);
    if object.is(Kind::Secret) || object.is(Kind::ConfigMap) || owns_claims {
        return finding.advice(format!(
            "If what it holds must last, such as a generated password, make it an ordinary object. If not, add \
             {addition}, which deletes it and its contents before each run."
        ));
    }
    match change.live() {
        Some(live) if !live.at("status.active").is_empty() || Pod(live).is_running() => finding.advice(format!(
            "It is still running: let it end, or stop it. Add {addition}, so that each run replaces the last."
        )),
        Some(live) => finding
            .advice(format!(
                "Add {addition}. Or, for this one deploy, save what you need from it, such as its logs, and delete it:"
            ))
            .plan(FixStep::on(live, FixAction::Delete)),
        None => finding.advice(format!("Add {addition}.")),
    }
}
