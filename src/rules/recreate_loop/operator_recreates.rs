use crate::{
    inspect::operator::{self, Reaction},
    model::operators::{EditKind, Outcome},
    rule::{ErrorText, and_operators},
    rules::prelude::*,
};

pub(crate) static RULE: Rule = Rule {
    id: "operator-recreates",
    policy: Policy::RecreateLoop,
    summary: "An operator will delete every pod at once, as its resource changes an immutable field of the StatefulSet",
    explanation: "prometheus-operator cannot update its StatefulSet's volume claim template or service name, which are \
        immutable, so it deletes the StatefulSet with all its pods at once and creates a new one. The existing PVCs keep \
        their old size and StorageClass, while the resource and any GitOps tool report success.",
    remedy: "Grow each PVC with the printed commands. To keep the pods running, set `paused: true` in the same change, \
        delete the StatefulSet with `--cascade=orphan`, and then unpause.",
    leaves_alone: "Templates that are equal after defaulting, and paused resources. Under `whenDeleted: Delete` the \
        PVCs go with the StatefulSet, which `owner-deletes-claims` reports.",
    errors: &[ErrorText::OPERATOR_RECREATES],
    action: Some(Action::Warn),
    severity: Some(Severity::Warning),
    watches: and_operators!([], &[Operation::Update], Outcome::Recreates),
    steps: &[StepKind::GrowClaim],
    ..Rule::DEFAULTS
};

const MOST_COMMANDS: usize = 20;

pub(crate) fn check(change: &Change, cx: Context) {
    let reactions = operator::reactions(change, cx, |outcome| outcome == Outcome::Recreates);
    // The pods go once, however many fields change.
    let Some(reaction) = reactions.iter().min_by_key(|reaction| reaction.edit.kind != EditKind::Growth) else { return };
    let finding = reaction.finding(change.object(), "", cx).label("the operator recreates its StatefulSet for this");
    cx.report(if reaction.edit.kind == EditKind::Growth {
        with_growth(finding, reaction, change.object())
    } else {
        finding
    });
}

fn with_growth(finding: Finding, reaction: &Reaction, resource: &Object) -> Finding {
    let volumes = reaction.edits().filter_map(|edit| Some((edit.old.storage()?, edit.new.storage()?.quantity()?)));
    let claims = volumes.flat_map(|(storage, size)| storage.series.names().map(move |claim| (claim, size)));
    let grow = |(claim, size): (String, _)| {
        FixStep::new(Kind::Claim, resource.namespace(), &claim, FixAction::GrowClaim(size))
    };
    let steps: Vec<_> = claims.take(MOST_COMMANDS + 1).map(grow).collect();
    let more = if steps.len() > MOST_COMMANDS { ", beginning with these" } else { "" };
    let advice = format!("{} Grow each PVC yourself{more}:", reaction.fact.advice);
    finding.advice(advice).plan(steps.into_iter().take(MOST_COMMANDS))
}
