mod now;

use std::time::SystemTime;

pub(crate) use now::scan;

use crate::{
    Answer, Unknown,
    inspect::warning_against_stopping,
    missed_lookup::MissedLookup,
    model::{UpdateStrategy, ownership, series},
    rule::ErrorText,
    rules::prelude::*,
};

pub(crate) static RULE: Rule = Rule {
    id: "rollout-stuck",
    policy: Policy::FrozenFields,
    summary: "A rollout waits for ever for a pod that is not ready",
    explanation: "Under `podManagementPolicy: OrderedReady`, the default, a StatefulSet replaces no pod while any of \
        its pods is not ready. So the deploy that should fix a crashing pod, or the revert of a bad one, reports \
        success and never reaches it. See [kubernetes#67250](https://github.com/kubernetes/kubernetes/issues/67250). \
        Grafana's rollout-operator, which rolls the `OnDelete` sets with the label `rollout-group`, waits likewise while \
        as many pods are not ready as `rollout-max-unavailable` allows. The rule needs the pods: at admission it reads them for StatefulSets with PVCs, and in the CLI they come from \
        `--live` or `--with`.\n\n\
        [`scan`](../live.md#scan) reports an error for a StatefulSet, or any other workload with PVCs, that is stuck \
        now: a pod keeps failing, has not been ready for `stuck.afterSeconds`, or waits for a volume that a pod on \
        another node holds (Multi-Attach).",
    remedy: "Apply the new template first, and then delete the pod that the finding names. Its PVCs stay, and it comes \
        back with that template.",
    leaves_alone: "`podManagementPolicy: Parallel`, `OnDelete` with no operator, and a rollout that is making progress: a pod that is \
        starting or stopping, with no sign of an error. In a scan, a pod whose PVC is at fault is left to the finding \
        about that PVC.",
    errors: &[
        ErrorText::new("kubectl rollout status", "Waiting for … pods to be ready").sometimes(),
        ErrorText::new("kubectl rollout status, Argo CD", "waiting for statefulset rolling update to complete")
            .sometimes(),
        ErrorText::new("Helm 4", "resource StatefulSet/… not ready").sometimes(),
        ErrorText::PROGRESS_DEADLINE,
        ErrorText::new("kube-controller-manager", r#"ReplicaSet "…" has timed out progressing"#),
        ErrorText::MULTI_ATTACH.sometimes(),
    ],
    action: Some(Action::Warn),
    severity: Some(Severity::Warning),
    watches: &[
        Watch::on(Kind::StatefulSet, &[Operation::Update]),
        Watch::manifests(Kind::Deployment),
        Watch::manifests(Kind::DaemonSet),
        Watch::manifests(Kind::Rollout),
    ],
    reads: &[Kind::Pod, Kind::Claim],
    steps: &[StepKind::ReplacePod, StepKind::ReplaceStrategy],
    ..Rule::DEFAULTS
};

/// A manifest may name any number of replicas.
const MOST_PODS: usize = 500;

pub(crate) fn check(change: &Change, cx: Context) {
    let Some((old, set)) = change.updated_workload() else { return };
    let Some(limit) = pods_that_block(set) else { return };
    let status = old.object.at("status");
    let count = |key| status[key].int().unwrap_or(0);
    let unready = status.is_map().then(|| count("replicas").saturating_sub(count("readyReplicas")).max(0));
    if unready == Some(0) || (change.requester().is_some() && !set.has_claims()) || !set.rolls_from(old) {
        return;
    }
    // Without a status nothing says that there are pods, so those outside the input are not missed.
    let pods = unready_pods(old, set, unready, if unready.is_some() { cx } else { cx.as_precaution() });
    let stuck: Vec<_> = pods.iter().rev().map(Pod).filter(|pod| is_stuck(*pod, old, change, cx)).collect();
    let Some(first) = stuck.first().filter(|_| stuck.len() >= limit) else { return };

    let (object, names) = (set.object, stuck.iter().map(|pod| pod.0.name()).collect::<Vec<_>>());
    let reason = first.failure().map(|failure| format!(" ({failure})")).unwrap_or_default();
    let message = format!(
        "{object} will not roll out its new template while {} {} not ready{reason}",
        prose::named("pod", &names),
        if names.len() == 1 { "is" } else { "are" }
    );
    let finding = match UpdateStrategy::of(object) {
        UpdateStrategy::ByOperator { .. } => {
            cx.finding(object, "metadata.labels.rollout-group", message).label("Grafana's rollout-operator waits")
        }
        _ => cx.finding(object, "spec.podManagementPolicy", message).label("OrderedReady waits for every pod"),
    };
    cx.report(advise_replacing(finding, "Once the new template is applied", set, &stuck, cx));
}

/// How many pods that are not ready keep all others, and themselves, from being replaced. None if no number does.
fn pods_that_block(set: Workload) -> Option<usize> {
    if !set.object.is(Kind::StatefulSet) || set.rolled_pods() == 0 {
        return None;
    }
    match UpdateStrategy::of(set.object) {
        UpdateStrategy::ByOperator { max_unavailable } => max_unavailable.try_into().ok(),
        _ => (set.object.at("spec.podManagementPolicy") != "Parallel").then_some(1),
    }
}

/// From the highest ordinal down, as a rollout goes, until `count` are found. The controller does not wait for one that it
/// scales away.
fn unready_pods(old: Workload, set: Workload, count: Option<i64>, cx: Context) -> Vec<Object> {
    let (was, now, object) = (old.ordinals(), set.ordinals(), set.object);
    let mut pods = Vec::new();
    for (asked, ordinal) in (was.start.max(now.start)..was.end.min(now.end)).rev().enumerate() {
        if asked == MOST_PODS {
            let cause = if count.is_some() { Unknown::TooMany } else { Unknown::OutsideInput };
            cx.note(MissedLookup { kind: Kind::Pod, subject: "its other pods".into(), cause: Some(cause) });
            break;
        }
        let answer = cx.get(Kind::Pod, object.namespace(), &format!("{}-{ordinal}", object.name()));
        let is_last = answer == Answer::Unknown(Unknown::TooMany);
        pods.extend(answer.found().filter(|pod| Pod(pod).is_unready()));
        if is_last || count == i64::try_from(pods.len()).ok() {
            break;
        }
    }
    pods
}

fn is_stuck(pod: Pod, set: Workload, change: &Change, cx: Context) -> bool {
    let revision = |key| &set.object.at("status")[key];
    let is_being_rolled =
        revision("currentRevision") != revision("updateRevision") && pod.revision() == revision("updateRevision");
    let is_starting = !pod.is_running() || is_being_rolled;
    let is_overdue =
        || cx.overdue(pod.unready_since()).is_some() || is_overdue_at(ownership::last_write(change.object()), pod, cx);
    !is_starting || pod.failure().is_some() || pod.lack_of_node().is_some() || is_overdue()
}

/// A module has no clock, but the API server has put the time of the request in the object.
fn is_overdue_at(time: Option<SystemTime>, pod: Pod, cx: Context) -> bool {
    let wait = time.zip(pod.unready_since()).and_then(|(time, since)| time.duration_since(since).ok());
    wait.is_some_and(|wait| cx.settings().stuck.is_long(wait))
}

/// `when` opens the sentence that says to delete the pods.
fn advise_replacing(finding: Finding, when: &str, set: Workload, pods: &[Pod], cx: Context) -> Finding {
    let object = set.object;
    if let Some(warning) = pods.iter().find_map(|pod| warning_against_stopping(pod.0, cx)) {
        return finding.advice(warning);
    }
    let position = |pod: &Pod| Some(series::split(pod.0.name())?.1 - set.ordinals().start);
    let lowest = pods.iter().filter_map(position).min().unwrap_or(0);
    // `newVersionedStatefulSetPod` goes by the partition or, without `rollingUpdate`, by how many pods are old.
    let is_unpartitioned = object.at("spec.updateStrategy.type") == "RollingUpdate"
        && object.at("spec.updateStrategy.rollingUpdate").is_null();
    let comes_back_old = match UpdateStrategy::of(object) {
        UpdateStrategy::RollingUpdate { .. } if is_unpartitioned => lowest < set.replicas() - 1,
        UpdateStrategy::RollingUpdate { partition } => lowest < partition,
        UpdateStrategy::OnDelete | UpdateStrategy::ByOperator { .. } | UpdateStrategy::Paused => false,
    };
    let (finding, condition) = if comes_back_old {
        let (map, partition) = ("spec.updateStrategy.rollingUpdate", if is_unpartitioned { 0 } else { lowest });
        (
            finding.yaml("", &[(Field::at(map).key("partition"), &partition.to_string())]),
            format!("Set `partition: {partition}` in {map} too, or a deleted pod comes back with its old template. "),
        )
    } else {
        (finding, String::new())
    };
    let steps = pods.iter().filter_map(|pod| FixStep::on(pod.0, FixAction::ReplacePod));
    finding.advice(format!("{condition}{when}, delete each pod that is not ready. Its PVCs stay:")).plan(steps)
}
