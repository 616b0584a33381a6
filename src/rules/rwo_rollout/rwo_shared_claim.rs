use super::sharing::Sharing;
use crate::{
    deployer::{Deployers, Hook, Occasion, Stage},
    inspect::RwoMount,
    model::Mount,
    rule::{ErrorText, manifests},
    rules::prelude::*,
};

pub(crate) static RULE: Rule = Rule {
    id: "rwo-shared-claim",
    policy: Policy::RwoRollout,
    summary: "Two workloads mount one PVC that only one node can use",
    explanation: "Whichever pod lands on a different node from the first cannot attach the volume. A backup CronJob \
        that shares its application's PVC is the usual case: it works while both happen to share a node, and then its \
        pods pile up and no backup runs.",
    remedy: "Give one workload a required pod affinity to the other on `kubernetes.io/hostname`, or use a \
        ReadWriteMany PVC.",
    leaves_alone: "Workloads that are tied to the same node, hooks that run one after the other, finished Jobs, workloads \
        scaled to 0, and volumes that do not attach.",
    errors: &[ErrorText::MULTI_ATTACH.sometimes(), ErrorText::ONE_POD_ONLY.sometimes()],
    severity: Some(Severity::Warning),
    watches: manifests![Deployment, StatefulSet, DaemonSet, Job, CronJob, Rollout],
    reads: &[Kind::Claim, Kind::Volume, Kind::StorageClass, Kind::CsiDriver],
    lists: &[Kind::StorageClass],
    ..Rule::DEFAULTS
};

pub(crate) fn check(change: &Change, cx: Context) {
    let Some(workload) = change.workload() else { return };
    if !workload.runs_pods() {
        return;
    }
    let object = workload.object;
    let sharing = |mount: Mount| {
        let users = Some(cx.release().users_of(object.namespace(), mount.claim)).filter(|users| users.len() > 1)?;
        Some(cx.release().memo("sharing", &[object.namespace(), mount.claim].join("/"), || Sharing::new(users)))
    };
    let runs_alongside = |other: &Object| !take_turns(object, other, change.deployers);
    let is_pinned = |mount: Mount| {
        let sharing = sharing(mount).filter(|sharing| sharing.before(object).any(runs_alongside))?;
        Some(sharing.partners_before(object).any(runs_alongside))
    };
    for rwo in RwoMount::all_of(workload, is_pinned, cx).filter(RwoMount::blocks) {
        let Some(sharing) = sharing(rwo.mount) else { continue };
        let Some(other_user) = sharing.before(object).find(|other| runs_alongside(other)) else { continue };
        let message = format!(
            "{object} may never start while {other_user} runs: both mount the same volume, but {}",
            rwo.restriction()
        );
        let finding =
            cx.finding(object, workload.mount_field(rwo.mount), message).label(format!("{other_user} mounts this too"));
        let advice =
            "Give one a required podAffinity to the other on kubernetes.io/hostname, or use a ReadWriteMany PVC.";
        cx.report(rwo.cite_in(finding).key(rwo.mount.claim).advice(advice));
    }
}

/// Hooks wait for each other, and one that never meets an upgrade runs before the release is there or after it has gone.
fn take_turns(a: &Object, b: &Object, deployers: Deployers) -> bool {
    let runs_alone = |hook: Hook| {
        let runs = |occasion, stage| hook.event(occasion).is_some_and(|event| event.stage == stage);
        !hook.runs_on_upgrade() && (runs(Occasion::Install, Stage::Before) || runs(Occasion::Removal, Stage::After))
    };
    match (deployers.hook(a), deployers.hook(b)) {
        (Some(_), Some(_)) => true,
        (a, b) => a.or(b).is_some_and(runs_alone),
    }
}
