use crate::{
    model::{ROLLOUT_PAUSED, UpdateStrategy},
    rule::ErrorText,
    rules::prelude::*,
};

pub(crate) static RULE: Rule = Rule {
    id: "update-not-rolled",
    policy: Policy::FrozenFields,
    summary: "A StatefulSet's pod template changes, but its update strategy restarts no pod",
    explanation: "Under `OnDelete`, or with a partition that covers every replica, the upgrade reports success while \
        all the pods keep running the old template. The change then takes effect whenever a pod happens to be \
        replaced.",
    remedy: "Delete the pods one at a time, or lower the partition. If this is how you roll out, waive the rule.",
    leaves_alone: "Updates that leave the template alone, StatefulSets scaled to 0, partitions that let some pods \
        update, and those with the label `rollout-group`, which Grafana's rollout-operator rolls unless it is paused.",
    errors: &[ErrorText::new("kubectl rollout status", "rollout status is only available for … strategy type")],
    action: Some(Action::Warn),
    severity: Some(Severity::Note),
    watches: &[Watch::on(Kind::StatefulSet, &[Operation::Update])],
    ..Rule::DEFAULTS
};

pub(crate) fn check(change: &Change, cx: Context) {
    let Some((old, set)) = change.updated_workload() else { return };
    if old.replicas() <= 0 || set.replicas() <= 0 {
        return;
    }
    let object = set.object;
    let (field, cause, advice) = match UpdateStrategy::of(object) {
        UpdateStrategy::OnDelete => (
            "spec.updateStrategy.type",
            "its update strategy is OnDelete".to_owned(),
            "Delete its pods one at a time to update them.",
        ),
        UpdateStrategy::Paused => (
            "spec.updateStrategy.type",
            format!("the annotation {ROLLOUT_PAUSED} holds Grafana's rollout-operator back"),
            "Remove that annotation to roll the change out.",
        ),
        UpdateStrategy::RollingUpdate { partition } if partition >= set.replicas() => {
            let cause = format!("partition {partition} covers all its replicas");
            ("spec.updateStrategy.rollingUpdate.partition", cause, "Lower the partition to roll the change out.")
        }
        UpdateStrategy::RollingUpdate { .. } | UpdateStrategy::ByOperator { .. } => return,
    };
    if set.rolls_from(old) {
        let message = format!("{object} gets a new pod template, but no pod will restart: {cause}");
        cx.report(cx.finding(object, field, message).advice(advice));
    }
}
