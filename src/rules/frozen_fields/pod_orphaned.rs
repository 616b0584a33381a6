use crate::{
    inspect::warning_against_stopping,
    model::{placement, series},
    rules::prelude::*,
};

pub(crate) static RULE: Rule = Rule {
    id: "pod-orphaned",
    policy: Policy::FrozenFields,
    summary: "Pods were left running when their workload was deleted, and nothing has taken them over",
    explanation: "`--cascade=orphan` keeps the pods for a new workload to adopt. If none comes, or its selector misses \
        them, they run on with no updates, and nothing recreates a StatefulSet's pod that is deleted. They hold their \
        PVCs, and a new StatefulSet cannot create its own pods under their names, which is an error. A Deployment \
        leaves its ReplicaSet in the same way.",
    remedy: "Deploy the workload again, with a selector that matches the pods. If it is there and does not match, give the \
        pods its labels with the printed command.",
    leaves_alone: "Pods that never had a workload, pods that have ended, and pods without a PVC that were not a \
        StatefulSet's.",
    severity: Some(Severity::Warning),
    watches: &[Watch::manifests(Kind::Pod), Watch::manifests(Kind::ReplicaSet)],
    reads: &[Kind::StatefulSet],
    steps: &[StepKind::RelabelPod],
    ..Rule::DEFAULTS
};

pub(crate) fn scan(change: &Change, cx: Context) {
    let Some(workload) = change.workload() else { return };
    let object = workload.object;
    if !object.at("metadata.ownerReferences").is_empty() || !Pod(object).is_alive() || workload.replicas() == 0 {
        return;
    }
    let claims: Vec<_> = workload.mounts().map(|mount| mount.claim).collect();
    let holding =
        if claims.is_empty() { String::new() } else { format!(", and holds {}", prose::named("PVC", &claims)) };
    let finding = |message| cx.finding(object, "metadata.ownerReferences", message);
    let unless_unsafe = |advice: &str| warning_against_stopping(object, cx).unwrap_or_else(|| advice.to_owned());
    let set_name =
        object.label("statefulset.kubernetes.io/pod-name").text().and_then(series::split).map(|(set, _)| set);

    let Some(set_name) = set_name else {
        let had_workload =
            ["pod-template-hash", "controller-revision-hash"].iter().any(|key| !object.label(key).is_null());
        if had_workload && !claims.is_empty() {
            let advice =
                "Deploy the workload again with a selector that matches it. Or delete it, which keeps its PVCs.";
            cx.report(finding(format!("{object} has outlived its workload{holding}")).advice(unless_unsafe(advice)));
        }
        return;
    };
    let Some(set) = cx.quietly().get(Kind::StatefulSet, object.namespace(), set_name).found() else {
        let message =
            format!("{object} has outlived StatefulSet {set_name}{holding}: nothing will recreate it if it is deleted");
        return cx.report(
            finding(message).advice("Deploy the StatefulSet again under that name, and it adopts the pod as it is."),
        );
    };
    let (selector, labels) = (set.at("spec.selector"), object.at("metadata.labels"));
    if placement::selects(selector, labels) {
        return;
    }
    let message = format!(
        "{object} is left from an earlier StatefulSet{holding}: {set} does not select it, and cannot create its own \
         pod of that name"
    );
    let finding = finding(message).graded(Severity::Error);
    let wanted = &selector["matchLabels"];
    cx.report(if placement::selects(selector, &labels.merged(wanted)) {
        let step = FixStep::on(object, FixAction::RelabelPod { labels: wanted.clone() });
        finding.advice("Give it the labels that the StatefulSet selects, and it is adopted:").plan(step)
    } else {
        finding.advice(unless_unsafe("Delete the pod. Its PVCs stay, and the StatefulSet creates it again."))
    });
}
