use super::{single_surging_pod, stays_on_one_node, strategy_repair};
use crate::{
    inspect::{Contention, Disk, worst_disk},
    rules::prelude::*,
};

pub(crate) static RULE: Rule = Rule {
    id: "rwo-rollout-overlap",
    policy: Policy::RwoRollout,
    summary: "During a rollout, two pods can write to one single-node volume",
    explanation: "ReadWriteOnce limits a volume to one node, not to one pod. When a surge pod lands beside the old one, \
        because both are pinned or by chance, the rollout completes but both use the volume at once. Databases then wait \
        on a lock or corrupt their files.",
    remedy: "Set `strategy: {type: Recreate}`, the only strategy that waits until the old pod has gone. If the \
        application copes with two writers, waive the rule.",
    leaves_alone: "`maxSurge: 0`, shared claims, read-only volumes, and ReadWriteOncePod, which never admits a second pod.",
    action: Some(Action::Warn),
    severity: Some(Severity::Warning),
    watches: &[Watch::writes(Kind::Deployment), Watch::writes(Kind::Rollout)],
    reads: &[Kind::Deployment, Kind::Claim, Kind::Volume, Kind::StorageClass, Kind::CsiDriver, Kind::Pod],
    lists: &[Kind::StorageClass, Kind::Pod],
    ..Rule::DEFAULTS
};

pub(crate) fn check(change: &Change, cx: Context) {
    let Some((object, surge)) = &single_surging_pod(change, cx) else { return };
    let Some(deployment) = Workload::of(object) else { return };
    let disk = if surge.cause_of_wait.is_some() {
        // Whatever blocks, or cannot be read, is for `rwo-rollout-deadlock` to report.
        worst_disk(deployment, stays_on_one_node(change, deployment), cx.quietly())
    } else {
        // The new pod may land on the old one's node by chance.
        Disk::all_of(deployment, |mount| (!mount.read_only).then_some(true), cx).find(|disk| !disk.blocks())
    };
    let Some(disk) = disk else { return };
    if disk.contention != Contention::Overlap || disk.mount.read_only {
        return;
    }

    let message = format!("{object} can run its old and new pod at once during a rollout, but {}", disk.limit());
    let finding = cx.finding(object, surge.field, message).label("the new pod starts before the old one has gone");
    cx.report(disk.cite_in(finding).advice(strategy_repair::advice(change)));
}
