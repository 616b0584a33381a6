use crate::{Quantity, rule::ErrorText, rules::prelude::*};

pub(crate) static RULE: Rule = Rule {
    id: "volume-released",
    policy: Policy::ClaimProtection,
    summary: "A PersistentVolume is left over from a deleted PVC, and no other PVC can bind to it",
    explanation: "A retained volume keeps its data and its cost when its PVC is deleted. A new PVC of the same name \
        does not get it, and starts empty. A volume with the reclaim policy Delete is still there only because its \
        driver has not deleted it yet. It is reported in the namespace of its old PVC.",
    remedy: "To use the data, remove `uid` from the volume's `claimRef`, and create a PVC of the old name with \
        `volumeName` set to the volume. Delete the volume only if its data is not needed.",
    leaves_alone: "A volume with the policy Delete, for the first `stuck.afterSeconds`.",
    errors: &[ErrorText::new("kube-controller-manager", "already bound to a different claim").event("FailedBinding")],
    severity: Some(Severity::Warning),
    watches: &[Watch::manifests(Kind::Volume)],
    reads: &[Kind::Claim],
    loses_data: true,
    steps: &[StepKind::RetainVolume],
    ..Rule::DEFAULTS
};

pub(crate) fn scan(change: &Change, cx: Context) {
    let volume = change.object();
    let Some(phase @ ("Released" | "Failed")) = volume.at("status.phase").text() else { return };
    let Some((namespace, name)) = volume.claim_reference() else { return };
    let since = volume.at("status.lastPhaseTransitionTime").time();
    let is_about_to_be_deleted =
        phase == "Released" && !volume.is_retained() && cx.age(since).is_some() && cx.overdue(since).is_none();
    if is_about_to_be_deleted || cx.settings().exempts_namespace(namespace) {
        return;
    }

    let size = Quantity::of(volume.at("spec.capacity.storage")).map(|size| format!(" ({size})")).unwrap_or_default();
    let ago = cx.age(since).map(|age| format!(" {} ago", prose::duration(age))).unwrap_or_default();
    let is_replaced = cx.quietly().get(Kind::Claim, namespace, name).found().is_some();
    let since_then = if is_replaced { "; the PVC that now has that name does not use it" } else { "" };
    let message =
        format!("{volume}{size} is {phase}: it holds the data of PVC {namespace}/{name}, deleted{ago}{since_then}");
    let finding = cx.finding(volume, "status.phase", message);
    cx.report(if volume.is_retained() {
        finding.advice(
            "To use the data, remove the uid from its claimRef, and create that PVC with volumeName set to this \
             volume. Deleting the volume leaves its disk at the storage backend; setting its reclaim policy to Delete \
             destroys the data.",
        )
    } else {
        finding
            .advice(
                "Its driver has yet to delete it, and may do so at any moment. If the data is needed, retain it now:",
            )
            .plan([FixStep::retain_volume(volume.name())])
    });
}
