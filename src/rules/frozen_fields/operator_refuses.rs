use crate::{
    inspect::operator,
    model::operators::Outcome,
    rule::{ErrorText, and_operators},
    rules::prelude::*,
};

pub(crate) static RULE: Rule = Rule {
    id: "operator-refuses",
    policy: Policy::FrozenFields,
    summary: "An operator's webhook will refuse an edit, after the merge and partway through the release",
    explanation: "CloudNativePG, ECK and others check each edit of their resources at admission. That keeps the \
        database safe, but the release fails halfway, and a GitOps tool applies nothing more of that resource. \
        [Operators](../operators.md) lists the edits.\n\n\
        A deployer's force answers most of these refusals by deleting the resource. Where that deletes its PVCs, \
        [`owner-deletes-claims`](owner-deletes-claims.md) reports it.",
    remedy: "Undo the edit, or make it in the way that the finding gives.",
    leaves_alone: "The webhooks' checks of anything but storage, versions and replicas. For those, \
        [ask the server](../live.md#asking-the-server).",
    errors: &[
        ErrorText::new("CloudNativePG", "can't shrink existing storage"),
        ErrorText::new("CloudNativePG", "can't downgrade from major"),
        ErrorText::new("CloudNativePG", "major upgrades are only supported to version 16 or higher"),
        ErrorText::new("CloudNativePG", "walStorage cannot be disabled once configured"),
    ],
    severity: Some(Severity::Error),
    watches: and_operators!([], &[], Outcome::Refused { .. }),
    ..Rule::DEFAULTS
};

pub(crate) fn check(change: &Change, cx: Context) {
    let Some((_, resource)) = change.updated() else { return };
    for reaction in operator::reactions(change, cx, |outcome| matches!(outcome, Outcome::Refused { .. })) {
        let force =
            change.force_on_refusal().filter(|_| reaction.fact.outcome == Outcome::Refused { is_invalid: true });
        let refuser = if reaction.fact.effect.is_empty() { " by the operator" } else { "" };
        let finding = reaction.finding(resource, &format!(", which will be refused{refuser}"), cx);
        let keeps_claims = || resource.series().iter().all(|series| !series.goes_with_owner);
        cx.report(match force {
            Some(force) if keeps_claims() => {
                let message = format!("{}; but {}", finding.message, force.clause(change.deployers.known()));
                Finding { message, ..finding }.advisory()
            }
            _ => finding.refused(),
        });
    }
}
