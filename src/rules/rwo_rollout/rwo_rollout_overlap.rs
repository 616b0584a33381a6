use super::{single_surging_pod, stays_on_one_node, strategy_repair};
use crate::{
    inspect::{Contention, RwoMount, worst_rwo_mount},
    rule::ErrorText,
    rules::prelude::*,
};

pub(crate) static RULE: Rule = Rule {
    id: "rwo-rollout-overlap",
    policy: Policy::RwoRollout,
    summary: "During a rollout, two pods can write to one ReadWriteOnce PVC",
    explanation: "ReadWriteOnce limits a volume to one node, not to one pod. When a surge pod lands beside the old one, \
        because both are pinned or by chance, the rollout completes but both use the volume at once. Databases then wait \
        on a lock or corrupt their files.",
    remedy: "Set `strategy: {type: Recreate}`, the only strategy that waits until the old pod has gone. If the \
        application copes with two writers, waive the rule.",
    leaves_alone: "`maxSurge: 0`, ReadWriteMany and ReadOnlyMany PVCs, read-only volumes, and ReadWriteOncePod, which \
        never admits a second pod.",
    errors: &[
        ErrorText::new("Prometheus", "lock DB directory: resource temporarily unavailable"),
        ErrorText::new("MySQL", "Unable to lock ./ibdata1"),
        ErrorText::new("MongoDB", "Unable to lock the lock file"),
    ],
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
    let rwo = if surge.cause_of_wait.is_some() {
        // Whatever blocks, or cannot be read, is for `rwo-rollout-deadlock` to report.
        worst_rwo_mount(deployment, stays_on_one_node(change, deployment), cx.quietly())
    } else {
        // The new pod may land on the old one's node by chance.
        RwoMount::all_of(deployment, |mount| (!mount.read_only).then_some(true), cx).find(|rwo| !rwo.blocks())
    };
    let Some(rwo) = rwo else { return };
    if rwo.contention != Contention::Overlap || rwo.mount.read_only {
        return;
    }

    let message = format!("{object} can run its old and new pod at once during a rollout, but {}", rwo.restriction());
    let finding = cx.finding(object, surge.field, message).label("the new pod starts before the old one has gone");
    cx.report(strategy_repair::advise(rwo.cite_in(finding), change));
}
