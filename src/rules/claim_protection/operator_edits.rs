//! The part of `owner-deletes-claims` for an edit to an operator's resource.

use super::owned::claims_deleted_with;
use crate::{finding::Evidence, inspect::operator, model::operators::Outcome, rules::prelude::*};

pub(super) fn check(change: &Change, cx: Context) {
    let Some((old, new)) = change.updated() else { return };
    for reaction in operator::reactions(change, cx, |outcome| outcome == Outcome::Deletes) {
        let finding = reaction.finding(new, &format!(", which deletes the data in {}", reaction.claims()), cx);
        cx.report(finding.protected_if(!reaction.fact.is_inferred && (old.is_protected() || new.is_protected())));
    }
    check_force(old, change, cx);
}

/// A request shows no force: the deletion that follows it is a request of its own.
fn check_force(old: &Object, change: &Change, cx: Context) {
    let Some(force) = change.force_on_refusal().filter(|_| change.has_manifest()) else { return };
    let known = change.deployers.known();
    let may_refuse = old.operator().is_some_and(|it| it.all_facts().any(|fact| is_invalid(fact.outcome)));
    let is_edited = old.at("spec") != change.object().at("spec");
    let claims = if may_refuse && is_edited { claims_deleted_with(old, false, cx) } else { Vec::new() };
    if claims.is_empty() {
        return;
    }
    let refusals = operator::reactions(change, cx, is_invalid);
    let Some(refusal) = refusals.first() else {
        let message = format!(
            "{old} loses the data in {} if its operator refuses this edit for a reason that statewarden does not check: {}",
            prose::named("PVC", &claims),
            force.clause(known)
        );
        let advice = format!("First try the edit as a server-side dry run. {}", force.remedy());
        return cx
            .report(cx.finding(old, force.field.clone(), message).advice(advice).with_evidence(Evidence::Unchecked));
    };
    let message = format!(
        "{}, which the operator refuses, and so loses the data in {}: {}",
        refusal.subject(old),
        prose::named("PVC", &claims),
        force.clause(known)
    );
    let finding = cx.finding(old, refusal.edit.field(), message).label("the operator refuses this");
    let finding = finding.related(old, force.field.clone(), "this then deletes the PVCs' owner");
    cx.report(finding.advice(format!("Undo that edit. {}", force.remedy())).advisory_if(known.is_none()));
}

fn is_invalid(outcome: Outcome) -> bool {
    outcome == Outcome::Refused { is_invalid: true }
}
