use crate::{inspect::operator, model::operators::Outcome, rule::and_operators, rules::prelude::*};

pub(crate) static RULE: Rule = Rule {
    id: "operator-ignores",
    policy: Policy::FrozenFields,
    summary: "An operator will accept an edit to a resource's storage or version, and not carry it out",
    explanation: "The deploy succeeds and the manifest says one thing, while the PVCs stay as they were. A disk that was \
        meant to grow then fills up. [Operators](../operators.md) lists the edits.",
    remedy: "Undo the edit, or make it in the way that the finding gives.",
    leaves_alone: "An edit that goes back to what the StatefulSet or the PVCs are seen to have.",
    action: Some(Action::Warn),
    severity: Some(Severity::Warning),
    watches: and_operators!([], &[Operation::Update], Outcome::Ignored),
    reads: &[Kind::StatefulSet, Kind::Claim, Kind::StorageClass],
    lists: &[Kind::StorageClass],
    ..Rule::DEFAULTS
};

pub(crate) fn check(change: &Change, cx: Context) {
    for reaction in operator::reactions(change, cx, |outcome| outcome == Outcome::Ignored) {
        cx.report(reaction.finding(change.object(), ", which will not take effect", cx));
    }
}
