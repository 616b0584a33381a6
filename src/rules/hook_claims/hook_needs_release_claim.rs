use crate::{
    model::{Hook, Mount},
    rules::prelude::*,
};

pub(crate) static RULE: Rule = Rule {
    id: "hook-needs-release-claim",
    policy: Policy::HookClaims,
    summary: "A hook mounts a claim that the release creates only after the hook has run",
    explanation: "Helm runs `pre-install` and `pre-upgrade` hooks, and waits for them, before it creates any ordinary \
        object. A hook whose pod mounts a new claim of the same release stays Pending until the release times out.",
    remedy: "Run the hook at `post-install` or `post-upgrade`, or do its work in an init container.",
    leaves_alone: "Claims that are hooks themselves or are not part of the release. Where the claim already exists, a \
        `pre-install` hook is a warning: only a fresh install would hang.",
    severity: Some(Severity::Error),
    watches: &[Watch::manifests(Kind::Job), Watch::manifests(Kind::Pod)],
    ..Rule::DEFAULTS
};

pub(crate) fn check(change: &Change, cx: Context) {
    let Some(workload) = change.workload() else { return };
    let Some(hook) = Hook::of(workload.object) else { return };
    if change.has_manifest() {
        workload.mounts().for_each(|mount| check_mount(workload, hook, mount, cx));
    }
}

fn check_mount(workload: Workload, hook: Hook, mount: Mount, cx: Context) {
    let object = workload.object;
    let Some(claim_change) = cx.release().change(Kind::Claim, object.namespace(), mount.claim) else { return };
    let Some(claim) = claim_change.after().filter(|claim| Hook::of(claim).is_none()) else { return };
    let exists = claim_change.before().is_some();
    let upcoming = if cx.release().is_upgrade() { "pre-upgrade" } else { "pre-install" };
    let hangs_now = !exists && hook.runs_on(upcoming);
    if !hangs_now && !hook.runs_on("pre-install") {
        return;
    }

    let (event, when) = if hangs_now { (upcoming, "will hang") } else { ("pre-install", "would hang a fresh install") };
    let message =
        format!("{object} {when}: it is a {event} hook, and claim {:?} is created only after it has run", mount.claim);
    let finding = cx
        .finding(object, workload.mount_field(mount), message)
        .label(format!("mounted at {event}"))
        .related(claim, "metadata.name", "but this is created after the hooks")
        .advice(format!("Run the hook at {}, or do its work in an init container.", event.replace("pre-", "post-")));
    cx.report(if hangs_now { finding } else { finding.advisory() });
}
