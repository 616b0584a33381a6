use super::with_template;
use crate::{
    inspect::{RwoMount, worst_rwo_mount},
    model::group_of,
    rule::ErrorText,
    rules::prelude::*,
};

pub(crate) static RULE: Rule = Rule {
    id: "rwo-replicas",
    policy: Policy::RwoRollout,
    summary: "Several pods of one workload share a PVC that only one node can use",
    explanation: "Pods that land on a different node from the first cannot attach a ReadWriteOnce volume, and never \
        start. No rollout strategy helps. The rule covers Deployments, Argo Rollouts, StatefulSets with a fixed \
        `claimName`, DaemonSets, `kubectl scale`, and autoscalers whose `maxReplicas` is above 1. It denies only on \
        evidence that the volume attaches.",
    remedy: "Run one replica, give each pod a PVC of its own through a StatefulSet's `volumeClaimTemplates`, or move \
        to a ReadWriteMany PVC.",
    leaves_alone: "Volume claim templates, ReadWriteMany and ReadOnlyMany PVCs, and a PVC that no container mounts. It \
        only warns if the pods are pinned to one node or follow a single pod by affinity, or if the volume does not \
        attach: the pods then start, but all write to the same files.",
    errors: &[ErrorText::MULTI_ATTACH.sometimes(), ErrorText::ONE_POD_ONLY.sometimes()],
    action: Some(Action::Deny),
    severity: Some(Severity::Error),
    watches: &[
        Watch::writes(Kind::Deployment),
        Watch::writes(Kind::StatefulSet),
        Watch::writes(Kind::DaemonSet),
        Watch::writes(Kind::Rollout),
        Watch::writes(Kind::Autoscaler),
        Watch::scale(Kind::Deployment, |replicas| replicas > 1),
        Watch::scale(Kind::StatefulSet, |replicas| replicas > 1),
        Watch::scale(Kind::Rollout, |replicas| replicas > 1),
    ],
    reads: &[
        Kind::Deployment,
        Kind::StatefulSet,
        Kind::Rollout,
        Kind::Claim,
        Kind::Volume,
        Kind::StorageClass,
        Kind::CsiDriver,
        Kind::Pod,
    ],
    lists: &[Kind::StorageClass, Kind::Pod],
    fails: Fails::Readiness,
    ..Rule::DEFAULTS
};

const ALTERNATIVES: &str =
    "give each pod its own PVC with a StatefulSet's volumeClaimTemplates, or use a ReadWriteMany PVC";

pub(crate) fn check(change: &Change, cx: Context) {
    match (change.after(), change.workload()) {
        (_, Some(workload)) if workload.object.is(Kind::DaemonSet) => check_daemon_set(workload, cx),
        (_, Some(workload)) => check_replicas(workload, change, cx),
        (Some(autoscaler), None) => check_autoscaler(autoscaler, cx),
        (None, None) => {}
    }
}

fn check_replicas(workload: Workload, change: &Change, cx: Context) {
    let replicas = workload.replicas();
    if replicas <= 1 {
        return;
    }
    let whole = with_template(workload.object, cx);
    let Some(rwo) = whole.as_ref().and_then(|whole| shared_mount(whole, cx)) else { return };
    let message = format!("{} runs {replicas} replicas, {}", workload.object, consequence(&rwo));
    let finding = cx
        .finding(workload.object, "spec.replicas", message)
        .label(format!("{replicas} pods mount the PVC"))
        .advice(format!("Run 1 replica, {ALTERNATIVES}."));
    cx.report(graded(finding, &rwo).magnitude(replicas).set_off_if(change.starts_rollout()));
}

fn check_daemon_set(workload: Workload, cx: Context) {
    if workload.placement().is_pinned() || cx.settings().single_node {
        return;
    }
    let Some(rwo) = worst_rwo_mount(workload, false, cx) else { return };
    let message = format!("{} runs a pod on every node, {}", workload.object, consequence(&rwo));
    let finding =
        cx.finding(workload.object, workload.mount_field(rwo.mount), message).label("every node's pod mounts this");
    cx.report(graded(finding, &rwo).advice("Use a hostPath or ephemeral volume, or a ReadWriteMany PVC."));
}

fn check_autoscaler(autoscaler: &Object, cx: Context) {
    let replicas = autoscaler.at("spec.maxReplicas").int().unwrap_or(0);
    if replicas <= 1 {
        return;
    }
    let Some((kind, name)) = scale_target(autoscaler) else { return };
    let Some(target) = cx.require(kind, autoscaler.namespace(), name) else { return };
    if cx.is_waived_on(&target) {
        return;
    }
    let whole = with_template(&target, cx);
    let Some(rwo) = whole.as_ref().and_then(|whole| shared_mount(whole, cx)) else { return };
    let message = format!("{autoscaler} can scale {kind} {name} to {replicas} replicas, {}", consequence(&rwo));
    let finding =
        cx.finding(autoscaler, "spec.maxReplicas", message).label(format!("up to {replicas} pods mount the PVC"));
    cx.report(graded(finding, &rwo).magnitude(replicas).advice(format!("Set maxReplicas to 1, {ALTERNATIVES}.")));
}

fn shared_mount<'a>(object: &'a Object, cx: Context) -> Option<RwoMount<'a>> {
    let workload = Workload::of(object)?;
    worst_rwo_mount(workload, workload.placement().is_pinned(), cx)
}

fn scale_target(autoscaler: &Object) -> Option<(Kind, &str)> {
    let reference = autoscaler.at("spec.scaleTargetRef");
    let kind = Kind::find(reference["apiVersion"].text().map_or("apps", group_of), reference["kind"].text()?)?;
    [Kind::Deployment, Kind::StatefulSet, Kind::Rollout].contains(&kind).then_some((kind, reference["name"].text()?))
}

fn consequence(rwo: &RwoMount) -> String {
    let outcome = if rwo.blocks() { "some pods will never start" } else { "all the pods will use the same files" };
    format!("but {}: {outcome}", rwo.restriction())
}

fn graded(finding: Finding, rwo: &RwoMount) -> Finding {
    rwo.cite_in(finding).advisory_if(!rwo.blocks())
}
