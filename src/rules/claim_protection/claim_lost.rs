use crate::{Answer, rules::prelude::*};

pub(crate) static RULE: Rule = Rule {
    id: "claim-lost",
    policy: Policy::ClaimProtection,
    summary: "A claim has lost its volume, or is about to",
    explanation: "A claim is Lost when its PersistentVolume has been deleted, or now belongs to another claim. Pods that \
        run go on, but no new one can mount it. A volume that is being deleted stays only for as long as its claim does. \
        Only [`scan`](../live.md#scan) reports this.",
    remedy: "If the disk still exists at the storage backend, create the volume again under its old name and the claim \
        binds by itself. Otherwise restore a backup into a new claim.",
    leaves_alone: "Claims that are being deleted themselves. One that nothing mounts, and whose volume serves another claim, is a warning: \
        that is what [`migrate`](../migrate.md) leaves until `--resume`.",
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
            let advice = "If `statewarden migrate` moved it, deploy and run it with --resume. Otherwise mount that claim, or \
                          set the volume's claimRef back. Deleting this claim leaves the volume as it is.";
            let is_mounted = !cx.release().users_of(object.namespace(), object.name()).is_empty()
                || cx.release().inventory(object.namespace()).is_some_and(|inventory| inventory.pods_mounting(object.name()).next().is_some());
            finding(format!("is Lost: its volume {name:?} now belongs to claim {namespace}/{owner}")).advice(advice).advisory_if(!is_mounted)
        }
        Answer::Found(volume) if volume.is_terminating() && !volume.is_retained() => {
            finding(format!("will lose its data when it goes: its volume {name:?} is being deleted, and waits only for that"))
                .advice("The deletion cannot be cancelled. Keep the claim, take a backup, and retain the disk behind the volume:")
                .plan([FixStep::retain_volume(name)])
        }
        answer if is_lost => {
            let state = if answer == Answer::Absent { "no longer exists" } else { "is gone, or belongs to another claim" };
            finding(format!("is Lost, so no new pod can mount it: its volume {name:?} {state}")).advice(
                "Copy the data out of any pod that still runs on it. If the disk is still at the storage backend, create the \
                 volume again under that name; if not, restore a backup. Deleting the claim gives its pods an empty one.",
            )
        }
        _ => return,
    });
}
