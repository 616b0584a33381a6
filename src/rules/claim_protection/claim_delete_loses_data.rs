use crate::rules::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "claim-delete-loses-data",
    policy: Policy::ClaimProtection,
    summary: "A PVC is deleted, and its volume's reclaim policy deletes the data too",
    explanation: "Dynamically provisioned volumes have the reclaim policy Delete unless their StorageClass says \
        otherwise, so an uninstall, a prune or a forced apply that deletes the PVC destroys the disk. The deletion is \
        denied if the PVC has the label `statewarden/protect: \"true\"`, and otherwise gets a warning. Deleting the \
        namespace is never blocked.",
    remedy: "Set the volume's reclaim policy to Retain first, with the printed command. To delete a protected PVC, \
        remove its label.",
    leaves_alone: "Volumes with Retain, unbound PVCs, temporary hook PVCs (`hook-succeeded`), and the PVCs of \
        ephemeral volumes.",
    action: Some(Action::Warn),
    watches: &[Watch::on(Kind::Claim, &[Operation::Delete])],
    reads: &[Kind::Volume],
    loses_data: true,
    steps: &[StepKind::RetainVolume],
    ..Rule::DEFAULTS
};

pub(crate) fn check(change: &Change, cx: Context) {
    let Some(claim) = change.deleted() else { return };
    let is_ephemeral = claim.controller().is_some_and(|owner| owner["kind"] == "Pod");
    if claim.is_terminating() || is_ephemeral || change.hook().is_some_and(|hook| hook.is_scratch) {
        return;
    }
    let Some(name) = Claim::of(claim).and_then(Claim::volume_name) else { return };
    // Always fresh: the policy is often set to Retain a moment before the claim is deleted.
    let Some(volume) = cx.confirm(Kind::Volume, "", name).found() else { return };
    if volume.at("spec.persistentVolumeReclaimPolicy") != "Delete" {
        return;
    }

    let message = format!("Deleting {claim} destroys its data, as volume {name:?} has reclaim policy Delete");
    let finding = cx.finding(claim, "spec.volumeName", message).protected_if(claim.is_protected());
    let advice = if claim.is_protected() {
        "It is protected: remove its label statewarden/protect if the data is not needed, or retain the volume first:"
    } else {
        "To keep the data, retain the volume while the PVC still exists:"
    };
    cx.report(finding.advice(advice).plan([FixStep::retain_volume(name)]));
}
