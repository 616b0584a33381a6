use crate::{
    finding::Evidence,
    inspect::operator::{self, Reaction},
    model::operators::{EditKind, Outcome},
    rule::{ErrorText, and_operators},
    rules::prelude::*,
};

pub(crate) static RULE: Rule = Rule {
    id: "operator-stalls",
    policy: Policy::FrozenFields,
    summary: "An operator will accept an edit, and then the database is down or no later edit applies",
    explanation: "The deploy succeeds, as the API server stores the resource. The operator then fails on it in every \
        pass, so the next image or password never reaches the pods. [Operators](../operators.md) lists the edits: \
        often growth on a StorageClass that cannot expand, a shrink, or fewer replicas.\n\n\
        Admission denies an edit only if the operator would refuse its revert, and otherwise warns. `scan` and `--live` \
        also report a resource that is stalled already, as its StatefulSet or PVCs differ from it in such a way.",
    remedy: "Undo the edit, or take the way out that the finding gives.",
    leaves_alone: "An edit that goes back to what the StatefulSet or the PVCs are seen to have. A stall that was only \
        inferred from the operator's source is a warning.",
    errors: &[
        ErrorText::new("RabbitMQ's cluster-operator", "Cluster Scale down not supported"),
        ErrorText::new("RabbitMQ's cluster-operator", "shrinking persistent volumes is not supported"),
    ],
    action: Some(Action::Deny),
    severity: Some(Severity::Error),
    watches: and_operators!([], &[Operation::Create, Operation::Update], Outcome::Stalls { .. }),
    reads: &[Kind::StatefulSet, Kind::Claim, Kind::StorageClass],
    lists: &[Kind::StorageClass],
    fails: Fails::Readiness,
    ..Rule::DEFAULTS
};

pub(crate) fn check(change: &Change, cx: Context) {
    let Some(resource) = change.after() else { return };
    let coming = operator::reactions(change, cx, |outcome| matches!(outcome, Outcome::Stalls { .. }));
    for reaction in &coming {
        let finding = reaction.finding(resource, ", which is accepted and then stalls", cx).set_off_if(true);
        let is_new_edit =
            matches!(reaction.edit.kind, EditKind::BlockedGrowth | EditKind::Addition | EditKind::Creation);
        let finding = if is_new_edit { finding } else { unless_revert(finding, change) };
        let has_way_back = reaction.fact.outcome == Outcome::Stalls { refuses_revert: false };
        let is_only_likely =
            finding.facts.evidence == Evidence::Shown && (has_way_back || assumes_class(reaction, resource, cx));
        cx.report(if is_only_likely { finding.with_evidence(Evidence::Likely) } else { finding });
    }
    if change.is_stored() || (change.live().is_some() && coming.is_empty()) {
        operator::stalls(resource, cx).iter().for_each(|stall| cx.report(standing(stall, change, cx)));
    }
}

/// Two manifests do not show whether the first ever ran.
fn unless_revert(finding: Finding, change: &Change) -> Finding {
    if !change.has_manifest() || change.live().is_some() {
        return finding;
    }
    let advice = format!(
        "If this undoes an edit that never took effect, go ahead; to have that seen, pass the StatefulSet and \
         its PVCs with --with or use --live. Otherwise: {}",
        finding.fix.advice
    );
    finding.advice(advice)
}

/// Whether the PVCs are only taken to have today's default StorageClass.
fn assumes_class(reaction: &Reaction, resource: &Object, cx: Context) -> bool {
    let is_unknown = |storage: &_| operator::claims_of(storage, resource, cx).is_none_or(|claims| claims.is_empty());
    reaction.edit.old.storage().is_some_and(|storage| storage.class.is_null() && is_unknown(storage))
}

fn standing(stall: &Reaction, change: &Change, cx: Context) -> Finding {
    let consequence = if stall.edit.kind == EditKind::Status { "" } else { ", and is stalled on that" };
    let finding = stall.finding(change.object(), consequence, cx).old_if(!change.is_stored());
    finding.label(stall.edit.value(&stall.edit.old).map(|found| format!("what runs has {found}")).unwrap_or_default())
}
