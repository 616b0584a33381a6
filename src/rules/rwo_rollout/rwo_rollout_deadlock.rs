use super::{single_surging_pod, stays_on_one_node, strategy_repair};
use crate::{inspect::worst_disk, model::RollingUpdate, rules::prelude::*};

pub(crate) static RULE: Rule = Rule {
    id: "rwo-rollout-deadlock",
    policy: Policy::RwoRollout,
    summary: "A rolling Deployment will wait for ever for a disk that its old pod holds",
    explanation: "A rolling update keeps the old pod until the new one is ready, as the default `maxUnavailable` of 25% \
        rounds down to 0 for one replica. If the new pod lands on another node, it cannot attach a ReadWriteOnce volume \
        until the old pod goes, so each waits for the other. The hang looks random because it depends on the node.\n\n\
        At admission the default numbers are repaired, as `rolloutFix` says, and the repair is recorded in the annotation \
        `statewarden/mutated`. It is undone when the claim goes or becomes shared, or when a request sets `rollingUpdate`, but \
        never over a strategy that a manifest may have set since. \
        Other numbers are denied, since someone chose them, but only on evidence that the volume attaches.\n\n\
        An Argo Rollout waits in the same way under blue-green, with traffic routing, and in a canary step that runs both \
        pods. It is denied, and never repaired.",
    remedy: "Set `strategy: {type: Recreate}`. Server-side apply refuses that switch on an existing Deployment whose \
        manifest never set the rolling numbers; `rollingUpdate: {maxSurge: 0, maxUnavailable: 1}` always applies, and is \
        what `--fix` writes unless you pass `--apply client`. A Rollout needs `canary: {maxSurge: 0, maxUnavailable: 1}`, \
        without traffic routing or experiments.",
    leaves_alone: "ReadWriteMany and ReadOnlyMany claims, ephemeral volumes, volumes that do not attach, numbers that let \
        the old pod go first, and, unless the claim is ReadWriteOncePod, a claim that no container mounts and pods that stay \
        pinned to one node.",
    action: Some(Action::Mutate),
    severity: Some(Severity::Error),
    watches: &[Watch::writes(Kind::Deployment), Watch::writes(Kind::Rollout)],
    reads: &[Kind::Deployment, Kind::Claim, Kind::Volume, Kind::StorageClass, Kind::CsiDriver, Kind::Pod],
    lists: &[Kind::StorageClass, Kind::Pod],
    steps: &[StepKind::EditManifest],
    ..Rule::DEFAULTS
};

pub(crate) fn check(change: &Change, cx: Context) {
    let Some((object, surge)) = &single_surging_pod(change, cx) else { return };
    let Some((deployment, cause)) = Workload::of(object).zip(surge.cause_of_wait.as_ref()) else { return };
    let Some(disk) = worst_disk(deployment, stays_on_one_node(change, deployment), cx) else { return };
    if !disk.blocks() {
        return;
    }

    let message =
        format!("{object} will hang on its next rollout: its old pod waits for the new one, but {}", disk.limit());
    // Coming down to one replica mends more than it breaks.
    let was_worse = change.updated_workload().is_some_and(|(old, new)| {
        old.replicas() > 1 && new.mounts().all(|mount| old.mounts().any(|other| other.claim == mount.claim))
    });
    let finding = cx
        .finding(object, surge.field, message)
        .label(format!("{cause}: the old pod waits for the new one"))
        .advice(strategy_repair::advice(change))
        .old_if(was_worse)
        .set_off_if(change.starts_rollout());

    let mut finding = disk.cite_in(finding);
    // Other numbers are someone's choice.
    if object.is(Kind::Deployment) && RollingUpdate::of(object) == Some(RollingUpdate::default_for(object)) {
        let repair = strategy_repair::repair(object, &disk, cx);
        finding = finding.edits(strategy_repair::manifest_edits(change, cx)).repair(Some(repair));
    }
    cx.report(finding);
}
