use std::collections::BTreeSet;

use super::near_names::NearNames;
use crate::{
    Answer,
    model::{PodLifetime, is_placeholder},
    rule::{ErrorText, manifests},
    rules::prelude::*,
};

pub(crate) static RULE: Rule = Rule {
    id: "claim-missing",
    policy: Policy::ClaimProtection,
    summary: "A workload mounts a PVC that does not exist",
    explanation: "Its pods stay Pending. If the PVC was pruned or deleted, the next deploy may create an empty one in \
        its place, and the application then starts without its data. The finding names the PVC's old PersistentVolume, \
        if that still exists.\n\n\
        That is for [`scan`](../live.md#scan). In an upgrade, it is a warning if a workload begins to mount a PVC that \
        nothing makes, and whose name is one letter off that of one which is made, or has its words in another order.",
    remedy: "Look for the old volume before anything creates the PVC again. Then create it with `volumeName`, or from \
        a backup.",
    leaves_alone: "Jobs that have ended and, in an upgrade, any other PVC outside the input. A workload that is scaled to 0 or suspended gets a warning.",
    errors: &[ErrorText::PVC_NOT_FOUND],
    severity: Some(Severity::Error),
    watches: manifests![Deployment, StatefulSet, DaemonSet, Job, CronJob, Rollout, Pod],
    reads: &[Kind::Claim, Kind::Volume],
    loses_data: true,
    ..Rule::DEFAULTS
};

pub(crate) fn check(change: &Change, cx: Context) {
    let Some(workload) = change.workload().filter(|_| change.has_manifest()) else { return };
    let (object, namespace) = (workload.object, workload.object.namespace());
    let mounted: BTreeSet<_> =
        change.before().and_then(Workload::of).into_iter().flat_map(Workload::mounts).map(|it| it.claim).collect();
    for mount in workload.mounts().filter(|mount| !mounted.contains(mount.claim) && !is_placeholder(mount.claim)) {
        let is_known = cx.release().change(Kind::Claim, namespace, mount.claim).is_some()
            || cx.quietly().get(Kind::Claim, namespace, mount.claim).found().is_some();
        if is_known {
            continue;
        }
        let names = cx.release().memo("near names", namespace, || NearNames::of(namespace, cx));
        let Some(meant) = names.meant_by(mount.claim) else { continue };
        let message =
            format!("{object} mounts PVC {:?}, which nothing makes, so its pods may stay Pending", mount.claim);
        let finding =
            cx.finding(object, workload.mount_field(mount), message).label(format!("did you mean {meant:?}?"));
        let advice = "Correct the name. If that PVC is made elsewhere, pass it with --with or use --live.";
        cx.report(finding.advice(advice).key(mount.claim).advisory());
    }
}

pub(crate) fn scan(change: &Change, cx: Context) {
    let Some(workload) = change.workload().filter(|workload| !workload.is_spent()) else { return };
    let (object, namespace) = (workload.object, workload.object.namespace());
    let is_pod = workload.lifetime() == PodLifetime::Single;
    if is_pod && !Pod(object).is_alive() {
        return;
    }
    // A pod is reported only for a PVC that no workload's pod template names.
    let mounts = workload.mounts().filter(|mount| !is_pod || cx.release().users_of(namespace, mount.claim).is_empty());
    for mount in mounts.filter(|mount| cx.quietly().get(Kind::Claim, namespace, mount.claim) == Answer::Absent) {
        let message = format!("{object} mounts PVC {:?}, which does not exist, so no new pod can start", mount.claim);
        let advice = match cx.release().volumes_of(namespace, mount.claim).first() {
            Some(volume) => format!(
                "Its data may still be on volume {:?}. Remove the uid from that volume's claimRef, and create the PVC \
                 with volumeName set to that volume. Otherwise the PVC starts empty.",
                volume.name()
            ),
            None => "Fix the name if it is a typo. If the PVC was deleted, restore a backup into it: a new one starts \
                 empty."
                .to_owned(),
        };
        let finding = cx.finding(object, workload.mount_field(mount), message).key(mount.claim);
        cx.report(finding.advice(advice).advisory_if(!workload.runs_pods()));
    }
}
