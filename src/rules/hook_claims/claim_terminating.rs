use crate::{change::Requester, inspect::holders_of, rule::ErrorText, rules::prelude::*};

pub(crate) static RULE: Rule = Rule {
    id: "claim-terminating",
    policy: Policy::HookClaims,
    summary: "A change relies on a PVC that is being deleted",
    explanation: "A terminating PVC is deleted as soon as no pod uses it, and no new pod can use it until then. Helm 4 \
        applies a hook PVC onto the terminating one and reports success; a workload that starts to mount one stays \
        Pending.\n\n\
        Creating a PVC while one of that name is terminating only gets a warning, as the API server refuses that \
        itself.\n\n\
        [`scan`](../live.md#scan) reports a PVC that is being deleted while a pod holds it, or for longer than \
        `stuck.afterSeconds`.",
    remedy: "To finish the deletion, delete the pods that use the PVC, and retry. To save its data, first set its \
        volume's reclaim policy to Retain with the printed command, and later bind a new PVC to that volume. A \
        deletion cannot be cancelled.",
    leaves_alone: "Edits to finalizers, labels and annotations that someone other than the deployer sets, and \
        workloads that already mounted the PVC.",
    errors: &[
        ErrorText::PVC_BEING_DELETED,
        ErrorText::new("kubelet", "error processing PVC …: PVC is being deleted"),
        ErrorText::new("kube-controller-manager", "failed error: pvc … is being deleted"),
        ErrorText::PVC_STILL_EXISTS.sometimes(),
        ErrorText::new("kubectl", "Detected changes to resource … which is currently being deleted").sometimes(),
    ],
    action: Some(Action::Deny),
    severity: Some(Severity::Error),
    watches: &[
        Watch::writes(Kind::Claim),
        Watch::writes(Kind::Deployment),
        Watch::writes(Kind::StatefulSet),
        Watch::writes(Kind::DaemonSet),
        Watch::writes(Kind::Job),
        Watch::writes(Kind::CronJob),
    ],
    reads: &[Kind::Claim, Kind::Pod],
    lists: &[Kind::Pod],
    steps: &[StepKind::RetainVolume],
    fails: Fails::Readiness,
    ..Rule::DEFAULTS
};

pub(crate) fn check(change: &Change, cx: Context) {
    let cx = cx.as_precaution();
    match (change.workload(), change.before(), change.after()) {
        (Some(workload), ..) => check_mounts(workload, change, cx),
        (None, None, Some(new)) if change.requester().is_some() => check_creation(new, cx),
        (None, Some(old), Some(new)) => check_hook_run(old, new, change, cx),
        (None, ..) => {}
    }
}

pub(crate) fn scan(change: &Change, cx: Context) {
    let Some(claim) = Claim::of(change.object()).filter(|claim| claim.object.is_terminating()) else { return };
    let (object, since, cx) = (claim.object, claim.object.at("metadata.deletionTimestamp").time(), cx.quietly());
    let inventory = cx.release().inventory(object.namespace());
    let pods = inventory.into_iter().flat_map(|inventory| inventory.pods_mounting(object.name()));
    let holders: Vec<_> = pods.filter(|pod| pod.node().is_some()).collect();
    if holders.iter().all(|pod| pod.0.is_terminating()) && cx.overdue(since).is_none() {
        return;
    }
    let names: Vec<_> = holders.iter().map(|pod| pod.0.name()).collect();
    let finalizers: Vec<_> = object.at("metadata.finalizers").items().iter().filter_map(Json::text).collect();
    let held_by = if names.is_empty() { prose::named("finalizer", &finalizers) } else { prose::named("pod", &names) };
    let wait = cx.for_how_long(since);
    let volume = claim.volume_name().map(|name| (name, cx.get(Kind::Volume, "", name).found()));
    let at_risk = volume.filter(|(_, volume)| !volume.as_ref().is_some_and(Object::is_retained));

    let data_outcome = if at_risk.is_some() { ", along with its data" } else { "" };
    let message = format!(
        "{} has been Terminating{wait}, held by {held_by}, and will be deleted as soon as nothing holds \
         it{data_outcome}",
        claim.with_size()
    );
    let finding = cx.finding(object, "metadata.deletionTimestamp", message);
    cx.report(match at_risk {
        Some((volume, _)) => finding
            .advice(
                "The deletion cannot be cancelled. To save the data, retain the volume before any pod restarts; a new \
                 PVC can then bind to it:",
            )
            .plan([FixStep::retain_volume(volume)]),
        None => finding.advice(
            "No data is deleted with it. Remove what holds it. If it is still needed, create it again with volumeName \
             set to its volume.",
        ),
    });
}

fn check_mounts(workload: Workload, change: &Change, cx: Context) {
    let object = workload.object;
    let mounted: Vec<_> =
        change.updated_workload().into_iter().flat_map(|(old, _)| old.mounts()).map(|mount| mount.claim).collect();
    let new_mounts = workload.mounts().filter(|mount| !mounted.contains(&mount.claim));
    let blocked = new_mounts.filter_map(|mount| Some((mount, terminating(object.namespace(), mount.claim, cx)?)));
    for (mount, claim) in blocked.take(prose::NAMED) {
        let message =
            format!("{object} mounts PVC {:?}, which is being deleted, so its pods will not start", mount.claim);
        cx.report(advise(cx.finding(object, workload.mount_field(mount), message).key(mount.claim), &claim, cx));
    }
}

fn check_creation(new: &Object, cx: Context) {
    let Some(existing) = terminating(new.namespace(), new.name(), cx) else { return };
    let message = format!("{new} cannot be created yet, as a PVC of that name is still being deleted");
    cx.report(advise(cx.finding(new, "metadata.name", message).advisory(), &existing, cx));
}

fn check_hook_run(old: &Object, new: &Object, change: &Change, cx: Context) {
    let Some(hook) = change.hook() else { return };
    let edits_finalizers = change.updated().is_some() && old.at("metadata.finalizers") != new.at("metadata.finalizers");
    // The hook's own run may well change no more than a label.
    let is_other_manager = |requester: &Requester| !hook.runner.tool().is_own_manager(&requester.field_manager);
    let only_edits_metadata = old.at("spec") == new.at("spec")
        && ["labels", "annotations"].iter().any(|key| old.at("metadata")[key] != new.at("metadata")[key])
        && change.requester().is_some_and(is_other_manager);
    if !old.is_terminating() || edits_finalizers || only_edits_metadata {
        return;
    }
    let message = format!("{new} is applied onto a PVC that is being deleted, and will vanish with it");
    cx.report(advise(cx.finding(new, hook.field, message), old, cx));
}

/// The host's cache may still hold a claim that has just been replaced.
fn terminating(namespace: &str, name: &str, cx: Context) -> Option<Object> {
    if !cx.claim(namespace, name)?.is_terminating() {
        return None;
    }
    cx.confirm(Kind::Claim, namespace, name).found().filter(Object::is_terminating)
}

fn advise(finding: Finding, claim: &Object, cx: Context) -> Finding {
    let holders = holders_of(claim, cx.quietly());
    let free = match holders.iter().map(Object::name).collect::<Vec<_>>().as_slice() {
        [] => "Wait until it has gone, deleting any pod that still holds it, and then retry.".to_owned(),
        names => format!(
            "It is held by {}: to finish the deletion, delete what holds it and retry.",
            prose::named("pod", names)
        ),
    };
    match Claim::of(claim).and_then(Claim::volume_name) {
        Some(volume) => finding
            .advice(format!("{free} To save its data, first retain its volume:"))
            .plan([FixStep::retain_volume(volume)]),
        None => finding.advice(free),
    }
}
