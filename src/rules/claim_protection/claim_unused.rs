use crate::{model::series, rules::prelude::*};

pub(crate) static RULE: Rule = Rule {
    id: "claim-unused",
    policy: Policy::ClaimProtection,
    summary: "A PVC holds a volume that nothing mounts",
    explanation: "After a StatefulSet, a volume claim template or a PVC is renamed, the pods start on a new, empty \
        volume, and the old PVC stays bound. Nothing fails, and the data looks lost. The finding names a newer PVC in \
        use that looks like its successor, if there is one. It needs permission to list pods and every kind of \
        workload.",
    remedy: "If a rename left it behind, save what has been written since, and go back to the old name. [`statewarden \
        migrate`](../migrate.md) makes the rename with the data. Delete the PVC only if its data is not needed.",
    leaves_alone: "PVCs that a pod mounts or a workload's pod template names, those with an owner, and hooks. Those of \
        a StatefulSet's scaled-down replicas get a note.",
    severity: Some(Severity::Warning),
    watches: &[Watch::manifests(Kind::Claim)],
    reads: &[Kind::Pod, Kind::Volume],
    loses_data: true,
    ..Rule::DEFAULTS
};

pub(crate) fn scan(change: &Change, cx: Context) {
    let Some(claim) = Claim::of(change.object()).filter(|claim| claim.is_bound()) else { return };
    let (object, namespace, name) = (claim.object, claim.object.namespace(), claim.name());
    let Some(inventory) = cx.release().inventory(namespace).filter(|inventory| inventory.knows_workloads) else {
        return;
    };
    let is_named =
        || cx.release().users_of(namespace, name).iter().filter_map(Workload::of).any(|user| !user.is_spent());
    let is_mounted = inventory.pods_mounting(name).any(|pod| !pod.0.has_finished());
    let has_owner = !object.at("metadata.ownerReferences").is_empty();
    if is_mounted || has_owner || object.is_terminating() || change.hook().is_some() || is_named() {
        return;
    }
    let volume = claim.volume_name().and_then(|volume| cx.quietly().get(Kind::Volume, "", volume).found());
    let deletion = if volume.is_some_and(|volume| volume.is_retained()) {
        "Deleting the PVC leaves its data on a Released volume."
    } else {
        "Deleting the PVC deletes its data for good."
    };
    let finding = |what: String| cx.finding(object, "metadata.name", format!("{} {what}", claim.with_size()));

    if let Some((set, (_, ordinal))) = cx.release().set_of(object).and_then(Workload::of).zip(series::split(name)) {
        if !set.ordinals().contains(&ordinal) {
            let finding = finding(format!("is kept for a replica that {} does not run now", set.object));
            cx.report(
                finding.advice(format!("That replica gets it back if it returns. {deletion}")).graded(Severity::Note),
            );
        }
        return;
    }
    let successor = inventory
        .successor_of(object)
        .map(|other| format!(": the newer PVC {:?} may have taken its place", other.name()));
    let finding = finding(format!("is not used by any pod or workload{}", successor.unwrap_or_default()));
    cx.report(finding.advice(format!(
        "If a rename left it behind, the workload started empty: save what it has written since, and go back to the old name. {deletion}"
    )));
}
