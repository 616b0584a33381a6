use super::{single_surging_pod, stays_on_one_node, strategy_repair};
use crate::{inspect::worst_rwo_mount, model::RollingUpdate, rule::ErrorText, rules::prelude::*};

pub(crate) static RULE: Rule = Rule {
    id: "rwo-rollout-deadlock",
    policy: Policy::RwoRollout,
    summary: "A Deployment's rolling update will hang, as its old pod holds a ReadWriteOnce PVC that the new one needs",
    explanation: "A rolling update keeps the old pod until the new one is ready, as the default `maxUnavailable` of \
        25% rounds down to 0 for one replica. If the new pod lands on another node, it cannot attach a ReadWriteOnce \
        volume until the old pod stops, so each waits for the other. The hang looks random because it depends on the \
        node.\n\n\
        At admission a strategy with the default `maxSurge` and `maxUnavailable` is repaired, as `rolloutFix` says, \
        and the repair is recorded in the annotation `statewarden/mutated`. It is undone when the PVC is removed or \
        becomes shareable, or when a request sets `rollingUpdate`, but never over a strategy that a manifest may have \
        set since. Other values are denied, since someone chose them, but only on evidence that the volume \
        attaches.\n\n\
        An Argo Rollout waits in the same way under blue-green, with traffic routing, and in a canary step that runs \
        both pods. It is denied, and never repaired.",
    remedy: "Set `strategy: {type: Recreate}`. Server-side apply refuses that switch on an existing Deployment whose \
        manifest never set `rollingUpdate`; `rollingUpdate: {maxSurge: 0, maxUnavailable: 1}` always applies, and is \
        what `--fix` writes unless you pass `--apply client`. A Rollout needs `canary: {maxSurge: 0, maxUnavailable: \
        1}`, without traffic routing or experiments.",
    leaves_alone: "ReadWriteMany and ReadOnlyMany PVCs, ephemeral volumes, volumes that do not attach, strategies that \
        stop the old pod first, and, unless the PVC is ReadWriteOncePod, a PVC that no container mounts and pods that \
        stay pinned to one node. In the CLI, a PVC that names no volume is paired with the static ones of its class. \
        Where nothing else tells, a driver or a class with a name such as `nfs-client` or `local-path` is taken not to \
        attach, and gets the warning of `rwo-rollout-overlap`.",
    errors: &[
        ErrorText::MULTI_ATTACH,
        ErrorText::new("kubelet", "timeout expired waiting for volumes to attach or mount")
            .event("FailedMount")
            .sometimes(),
        ErrorText::new("kubelet", "Unable to attach or mount volumes").event("FailedMount").sometimes(),
        ErrorText::new("kube-controller-manager", "Volume is already used by pod(s)").event("FailedAttachVolume"),
        ErrorText::new(
            "kube-controller-manager",
            "Volume is already exclusively attached to one node and can't be attached to another",
        )
        .event("FailedAttachVolume"),
        ErrorText::ONE_POD_ONLY,
        ErrorText::new("kubectl rollout status", "old replicas are pending termination").sometimes(),
        ErrorText::PROGRESS_DEADLINE.sometimes(),
    ],
    action: Some(Action::Mutate),
    severity: Some(Severity::Error),
    watches: &[Watch::writes(Kind::Deployment), Watch::writes(Kind::Rollout)],
    reads: &[Kind::Deployment, Kind::Claim, Kind::Volume, Kind::StorageClass, Kind::CsiDriver, Kind::Pod],
    lists: &[Kind::StorageClass, Kind::Pod],
    steps: &[StepKind::EditManifest],
    fails: Fails::Readiness,
    ..Rule::DEFAULTS
};

pub(crate) fn check(change: &Change, cx: Context) {
    let Some((object, surge)) = &single_surging_pod(change, cx) else { return };
    let Some((deployment, cause)) = Workload::of(object).zip(surge.cause_of_wait.as_ref()) else { return };
    let Some(rwo) = worst_rwo_mount(deployment, stays_on_one_node(change, deployment), cx) else { return };
    if !rwo.blocks() {
        return;
    }

    let message =
        format!("{object} will hang on its next rollout: its old pod waits for the new one, but {}", rwo.restriction());
    // Coming down to one replica fixes more than it breaks.
    let was_worse = change.updated_workload().is_some_and(|(old, new)| {
        old.replicas() > 1 && new.mounts().all(|mount| old.mounts().any(|other| other.claim == mount.claim))
    });
    let finding =
        cx.finding(object, surge.field, message).label(cause).old_if(was_worse).set_off_if(change.starts_rollout());

    let mut finding = strategy_repair::advise(rwo.cite_in(finding), change);
    // Other numbers are someone's choice.
    if object.is(Kind::Deployment) && RollingUpdate::of(object) == Some(RollingUpdate::default_for(object)) {
        let repair = strategy_repair::repair(object, &rwo, cx);
        finding = finding.edits(strategy_repair::manifest_edits(change, cx)).repair(Some(repair));
    }
    cx.report(finding);
}
