use crate::{
    Quantity,
    model::{ClaimSeries, PROMETHEUS_TEMPLATE, diff, normal},
    rule::ErrorText,
    rules::prelude::*,
};

pub(crate) static RULE: Rule = Rule {
    id: "operator-recreates",
    policy: Policy::RecreateLoop,
    summary: "A prometheus-operator resource changes its volume claim template, so every pod is deleted",
    explanation: "The operator cannot update its StatefulSet's volume claim template, which is immutable, so it \
        deletes the StatefulSet with all its pods at once and creates a new one. The existing PVCs keep their old size \
        and StorageClass, while the resource and any GitOps tool report success.",
    remedy: "Grow each PVC with the printed commands. To keep the pods running, set `paused: true` in the same change, \
        delete the StatefulSet with `--cascade=orphan`, and then unpause.",
    leaves_alone: "Templates that are equal after defaulting, and paused resources.",
    errors: &[ErrorText::OPERATOR_RECREATES],
    action: Some(Action::Warn),
    severity: Some(Severity::Warning),
    watches: &[
        Watch::on(Kind::Prometheus, &[Operation::Update]),
        Watch::on(Kind::PrometheusAgent, &[Operation::Update]),
        Watch::on(Kind::Alertmanager, &[Operation::Update]),
        Watch::on(Kind::ThanosRuler, &[Operation::Update]),
    ],
    steps: &[StepKind::GrowClaim],
    ..Rule::DEFAULTS
};

const MOST_COMMANDS: usize = 20;

pub(crate) fn check(change: &Change, cx: Context) {
    let Some((old, new)) = change.updated() else { return };
    if new.at("spec.paused").is_true() {
        return;
    }
    let edits = diff::between(&template(old), &template(new), &Field::at(PROMETHEUS_TEMPLATE));
    let Some(first) = edits.first() else { return };
    let message = format!(
        "{new} changes its volume claim template, so the operator will delete all its pods at once, and existing PVCs \
         will keep their size and StorageClass"
    );
    let finding =
        cx.finding(new, first.field.clone(), message).label("the operator recreates its StatefulSet for this");

    let pause = "To keep the pods, set `paused: true` with this change, delete the StatefulSet with --cascade=orphan, and unpause.";
    let size = |resource: &Object| Quantity::of(resource.at(PROMETHEUS_TEMPLATE).at("spec.resources.requests.storage"));
    let Some((_, grown)) = size(old).zip(size(new)).filter(|(was, size)| size > was) else {
        return cx.report(finding.advice(pause));
    };
    let claims: Vec<_> = old.series().iter().flat_map(ClaimSeries::names).take(MOST_COMMANDS + 1).collect();
    let more = if claims.len() > MOST_COMMANDS { ", beginning with these" } else { "" };
    let grow = |claim: &String| FixStep::new(Kind::Claim, new.namespace(), claim, FixAction::GrowClaim(grown));
    let steps = claims.iter().take(MOST_COMMANDS).map(grow);
    cx.report(finding.advice(format!("{pause} Grow each PVC yourself{more}:")).plan(steps));
}

/// The operator fills in ReadWriteOnce, and ignores the status.
fn template(resource: &Object) -> Json {
    let template = normal::claim_template(resource.at(PROMETHEUS_TEMPLATE)).without("status");
    template.with(
        "spec",
        normal::or_default(template["spec"].clone(), "accessModes", Json::from_iter(["ReadWriteOnce".into()])),
    )
}
