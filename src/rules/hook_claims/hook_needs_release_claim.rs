use crate::{
    deployer::{Hook, HookOrder, Occasion, Stage},
    model::Mount,
    rule::ErrorText,
    rules::prelude::*,
};

pub(crate) static RULE: Rule = Rule {
    id: "hook-needs-release-claim",
    policy: Policy::HookClaims,
    summary: "A hook mounts a PVC that the release creates only after the hook has run",
    explanation: "Helm runs `pre-install` and `pre-upgrade` hooks, and waits for them, before it creates any ordinary \
        object. Argo CD does so for `PreSync` hooks, and for any hook in an earlier sync wave. A hook whose pod mounts \
        a new PVC of the same release stays Pending until the release times out.",
    remedy: "Run the hook at `post-install`, `post-upgrade` or `PostSync`, or do its work in an init container. Where \
        only waves or weights order the two, give the PVC the lower one.",
    leaves_alone: "PVCs that are created no later than the hook, or are not part of the release. Where the PVC already \
        exists it is a warning: only a fresh install would hang.",
    errors: &[
        ErrorText::PVC_NOT_FOUND.sometimes(),
        ErrorText::new("Helm", "failed pre-install: … timed out waiting for the condition").sometimes(),
        ErrorText::new("Helm", "pre-upgrade hooks failed: … timed out waiting for the condition").sometimes(),
        ErrorText::new("Argo CD", "waiting for completion of hook").sometimes(),
    ],
    severity: Some(Severity::Error),
    watches: &[Watch::manifests(Kind::Job), Watch::manifests(Kind::Pod)],
    fails: Fails::Deploy,
    ..Rule::DEFAULTS
};

pub(crate) fn check(change: &Change, cx: Context) {
    let Some(workload) = change.workload() else { return };
    let Some(hook) = change.hook() else { return };
    if change.has_manifest() {
        workload.mounts().for_each(|mount| check_mount(workload, &hook, mount, cx));
    }
}

fn check_mount(workload: Workload, hook: &Hook, mount: Mount, cx: Context) {
    let object = workload.object;
    let Some(claim_change) = cx.release().change(Kind::Claim, object.namespace(), mount.claim) else { return };
    let Some(claim) = claim_change.after() else { return };
    let comes_late =
        |occasion| order_of(claim, hook, occasion).zip(hook.order_on(occasion)).is_some_and(|(its, own)| its > own);

    let upcoming = if cx.release().is_upgrade() { Occasion::Upgrade } else { Occasion::Install };
    let hangs_now = claim_change.before().is_none() && comes_late(upcoming);
    if !hangs_now && !comes_late(Occasion::Install) {
        return;
    }
    let (occasion, when) =
        if hangs_now { (upcoming, "will hang") } else { (Occasion::Install, "would hang a fresh install") };
    let Some((event, claim_order)) = hook.event(occasion).zip(order_of(claim, hook, occasion)) else { return };

    let advice = if claim_order.stage == event.stage {
        format!("Give the PVC a lower {} than the hook's.", hook.order_key)
    } else {
        format!("Run the hook at {}, or do its work in an init container.", event.later)
    };
    let message = format!(
        "{object} {when}: it is a {} hook, and PVC {:?} is created only after it has run",
        event.name, mount.claim
    );
    let finding = cx
        .finding(object, workload.mount_field(mount), message)
        .label(format!("mounted at {}", event.name))
        .related(claim, "metadata.name", "but this is created after the hook")
        .advice(advice);
    cx.report(finding.advisory_if(!hangs_now));
}

/// When the tool that runs `hook` creates the claim, if it does on this occasion.
fn order_of(claim: &Object, hook: &Hook, occasion: Occasion) -> Option<HookOrder> {
    let tool = hook.runner.tool();
    match tool.hook(claim) {
        Some(own) => own.order_on(occasion),
        None => Some(HookOrder { stage: Stage::During, order: tool.wave(claim) }),
    }
}
