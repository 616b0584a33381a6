use crate::{Answer, rule::ErrorText, rules::prelude::*};

pub(crate) static RULE: Rule = Rule {
    id: "claim-lost",
    policy: Policy::ClaimProtection,
    summary: "A PVC has lost its volume, or is about to",
    explanation: "A PVC is Lost when its PersistentVolume has been deleted, or now belongs to another PVC. Running \
        pods keep it, but no new one can mount it. A volume that is being deleted stays only for as long as its PVC \
        does.",
    remedy: "If the disk still exists at the storage backend, create the volume again under its old name and the PVC \
        binds by itself. Otherwise restore a backup into a new PVC.",
    leaves_alone: "PVCs that are being deleted themselves. It is only a warning if nothing mounts the PVC and its \
        volume is bound to another one: that is what [`migrate`](../migrate.md) leaves until `--resume`.",
    errors: &[
        ErrorText::new("kube-controller-manager", "Bound claim has lost its PersistentVolume").event("ClaimLost"),
        ErrorText::new("kube-controller-manager", "Bound claim has lost reference to PersistentVolume")
            .event("ClaimLost"),
        ErrorText::new("kube-controller-manager", "Data on the volume is lost!").event("ClaimLost"),
        ErrorText::new("kube-controller-manager", "Two claims are bound to the same volume").event("ClaimMisbound"),
        ErrorText::new("kube-scheduler", "bound to non-existent persistentvolume").event("FailedScheduling"),
        ErrorText::new("kube-scheduler", "pvc(s) bound to non-existent pv(s)").event("FailedScheduling"),
    ],
    severity: Some(Severity::Error),
    watches: &[Watch::manifests(Kind::Claim)],
    reads: &[Kind::Volume],
    loses_data: true,
    steps: &[StepKind::RetainVolume],
    ..Rule::DEFAULTS
};

pub(crate) fn scan(change: &Change, cx: Context) {
    let Some(claim) = Claim::of(change.object()).filter(|claim| !claim.object.is_terminating()) else { return };
    let (object, name) = (claim.object, claim.volume_name().unwrap_or_default());
    let is_lost = object.at("status.phase") == "Lost";
    let finding = |what: String| cx.finding(object, "spec.volumeName", format!("{} {what}", claim.with_size()));

    cx.report(match cx.quietly().get(Kind::Volume, "", name) {
        Answer::Found(volume) if is_lost => {
            let (namespace, owner) = volume.claim_reference().unwrap_or_default();
            let advice = "If `statewarden migrate` moved it, deploy and run it with --resume. Otherwise mount that PVC, or set \
                 the volume's claimRef back. Deleting this PVC leaves the volume as it is.";
            let is_mounted = !cx.release().users_of(object.namespace(), object.name()).is_empty()
                || cx.release().inventory(object.namespace()).is_some_and(|inventory| inventory.pods_mounting(object.name()).next().is_some());
            finding(format!("is Lost: its volume {name:?} now belongs to PVC {namespace}/{owner}")).advice(advice).advisory_if(!is_mounted)
        }
        Answer::Found(volume) if volume.is_terminating() && !volume.is_retained() => {
            finding(format!("may soon lose its data: its volume {name:?} is being deleted, and stays only as long as the PVC does"))
                .advice("The deletion cannot be cancelled. Keep the PVC, take a backup, and retain the disk behind the \
                     volume:")
                .plan([FixStep::retain_volume(name)])
        }
        answer if is_lost => {
            let state = if answer == Answer::Absent { "no longer exists" } else { "is gone, or belongs to another PVC" };
            finding(format!("is Lost, so no new pod can mount it: its volume {name:?} {state}")).advice(
                "Copy the data out of any pod that still runs on it. If the disk is still at the storage backend, \
                 create the volume again under that name; if not, restore a backup. Deleting the PVC gives its pods an \
                 empty one.",
            )
        }
        _ => return,
    });
}
