use crate::{
    inspect::Disk,
    model::{Hook, Mount},
    rules::prelude::*,
};

pub(crate) static RULE: Rule = Rule {
    id: "rwo-shared-claim",
    policy: Policy::RwoRollout,
    summary: "Two workloads mount one claim that only one node can use",
    explanation: "Whichever pod lands on another node than the first cannot attach the volume. A backup CronJob that \
        shares its application's claim is the usual case: it works while both happen to share a node, and then its pods \
        pile up and no backup runs.",
    remedy: "Give one workload a required pod affinity to the other on `kubernetes.io/hostname`, or use a ReadWriteMany claim.",
    leaves_alone: "Workloads that are tied to the same node, hooks that run one after the other, finished Jobs, workloads \
        scaled to 0, and volumes that do not attach.",
    severity: Some(Severity::Warning),
    watches: &[
        Watch::manifests(Kind::Deployment),
        Watch::manifests(Kind::StatefulSet),
        Watch::manifests(Kind::DaemonSet),
        Watch::manifests(Kind::Job),
        Watch::manifests(Kind::CronJob),
    ],
    reads: &[Kind::Claim, Kind::Volume, Kind::StorageClass, Kind::CsiDriver],
    lists: &[Kind::StorageClass],
    ..Rule::DEFAULTS
};

pub(crate) fn check(change: &Change, cx: Context) {
    let Some(workload) = change.workload() else { return };
    if runs_pods(workload) {
        workload.mounts().for_each(|mount| check_mount(workload, mount, cx));
    }
}

/// Only the later of two users is reported, so that a pair makes one finding.
fn check_mount(workload: Workload, mount: Mount, cx: Context) {
    let object = workload.object;
    let users = cx.release().users_of(object.namespace(), mount.claim).iter();
    let earlier = users.take_while(|user| (user.kind(), user.name()) != (object.kind(), object.name()));
    let mut rivals =
        earlier.filter_map(Workload::of).filter(|other| runs_pods(*other) && !take_turns(object, other.object));
    let Some(first) = rivals.next() else { return };
    let is_tied = |other: &Workload| workload.placement().is_tied_to(other.placement());
    let pinned = is_tied(&first) || rivals.any(|other| is_tied(&other));

    let Some(disk) = Disk::of(workload, mount, pinned, cx) else { return };
    if !disk.blocks() {
        return;
    }
    let message =
        format!("{object} may never start while {} runs: both mount one claim, but {}", first.object, disk.limit());
    let finding =
        cx.finding(object, workload.mount_field(mount), message).label(format!("{} mounts this too", first.object));
    let advice =
        "Give one a required podAffinity to the other on kubernetes.io/hostname, or use a ReadWriteMany claim.";
    cx.report(disk.cite_in(finding).key(mount.claim).advice(advice));
}

/// A CronJob answers for its Jobs.
fn runs_pods(workload: Workload) -> bool {
    let object = workload.object;
    let has_ended = |condition: &Json| {
        (condition["type"] == "Complete" || condition["type"] == "Failed") && condition["status"] == "True"
    };
    let is_spent = object.is(Kind::Job)
        && (object.controller().is_some() || object.at("status.conditions").items().iter().any(has_ended));
    workload.replicas() > 0 && !is_spent && !object.at("spec.suspend").is_true()
}

/// Hooks wait for each other, and one that never meets an upgrade runs before the release is there or after it has gone.
fn take_turns(a: &Object, b: &Object) -> bool {
    let runs_alone =
        |hook: Hook| !hook.runs_on_upgrade() && (hook.runs_on("pre-install") || hook.runs_on("post-delete"));
    match (Hook::of(a), Hook::of(b)) {
        (Some(_), Some(_)) => true,
        (a, b) => a.or(b).is_some_and(runs_alone),
    }
}
