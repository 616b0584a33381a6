use super::pairs;
use crate::{engines, model::Container, release::Side, rule::ErrorText, rules::prelude::*};

pub(crate) static RULE: Rule = Rule {
    id: "quorum-at-risk",
    policy: Policy::DataContinuity,
    summary: "A rollout or a scale-down takes away the majority that a cluster needs",
    explanation: "etcd, ZooKeeper, Consul, Vault, RabbitMQ, Kafka's controllers and the master nodes of Elasticsearch and \
        OpenSearch work only while more than half their members do. Without a readiness probe, a pod counts as ready as \
        soon as its container starts, so a rollout stops the next member before the last has joined, and all are down \
        within seconds. A cluster that keeps nothing on disk may never form again.\n\n\
        The rule also reports a strategy that stops half the members or more at once, and a scale-down to half or fewer. \
        It looks at three members or more.",
    remedy: "Add a readiness probe that passes only once the member has joined, or set `minReadySeconds`. Scale down by \
        less than half at a time, and remove each member from the cluster with its own tools first.",
    leaves_alone: "Rollouts under `OnDelete`, or with a partition that lets one pod change; a scale to 0; a startup probe \
        or a readiness gate in place of the probe; Kafka's brokers, and nodes that cannot be master.",
    errors: &[
        ErrorText::new("etcd", "etcdserver: no leader").sometimes(),
        ErrorText::new("Elasticsearch", "master not discovered or elected yet").sometimes(),
    ],
    action: Some(Action::Warn),
    severity: Some(Severity::Warning),
    watches: &[
        Watch::on(Kind::StatefulSet, &[Operation::Update]),
        Watch::on(Kind::Deployment, &[Operation::Update]),
        Watch::scale(Kind::StatefulSet, |replicas| replicas > 0),
    ],
    reads: &[Kind::StatefulSet],
    ..Rule::DEFAULTS
};

pub(crate) fn check(change: &Change, cx: Context) {
    let Some((old, new)) = change.updated_workload() else { return };
    let (was, now, object) = (old.replicas(), new.replicas(), new.object);
    if was < 3 || now < 1 {
        return;
    }
    let members = pairs::resolve(new, Side::After, cx);
    let voter = members
        .iter()
        .find_map(|member| Some((engines::voter(&member.process, member.known_image)?, member.process.container)));
    let Some((program, container)) = voter else { return };
    let is_majority = |left: i64, of: i64| left > of / 2;

    if !is_majority(now, was) {
        let message = format!(
            "{object} goes from {was} members of {program} to {now}, which leaves no majority, so the cluster stops"
        );
        let advice = format!(
            "Go no lower than {} in one step. Before its pod stops, remove each member from the cluster with \
             {program}'s own tools.",
            was / 2 + 1
        );
        return cx.report(cx.finding(object, "spec.replicas", message).label(format!("was {was}")).advice(advice));
    }
    if now < 3 || new.rolled_pods() < 2 || !new.rolls_from(old) {
        return;
    }
    let (down, field) = new.pods_down_at_once();
    if !is_majority(now.saturating_sub(down), now) {
        let message =
            format!("{object} stops {down} of its {now} members of {program} at once, which leaves no majority");
        cx.report(cx.finding(object, field, message).advice("Replace one pod at a time."));
    } else if !waits_until_ready(container) {
        let message = format!(
            "{object} will restart its {now} members of {program} within seconds, without waiting for each to join: the cluster loses its majority"
        );
        let finding = cx.finding(object, container.field().key("name"), message).label("has no readiness probe");
        cx.report(
            finding.advice("Add a readinessProbe that passes once the member has joined, or set minReadySeconds."),
        );
    }
}

/// Whether anything holds the rollout up after a new pod's container has started.
fn waits_until_ready(container: Container) -> bool {
    let workload = container.workload;
    ["readinessProbe", "startupProbe"].iter().any(|key| !container.at(key).is_empty())
        || !workload.pod_spec()["readinessGates"].is_empty()
        || !workload.object.at("spec.minReadySeconds").is_empty()
}
