//! Which findings a migration would fix, as far as the manifests can tell.

use std::{cell::OnceCell, collections::BTreeSet};

use super::{Pairing, Succession, Transfer, is_planned_for, pairing::EMPTY_STARTS};
use crate::{
    Change, Finding, Kind, ObjectId, Severity, StepKind,
    context::Context,
    decision::Evaluation,
    rules::{frozen_field_changed, retention_deletes_claims},
};

/// Pairs and plans as a migration does, when a finding first asks.
pub(crate) struct Offers<'a> {
    evaluation: Evaluation<'a>,
    migrated: OnceCell<BTreeSet<ObjectId>>,
}

impl<'a> Offers<'a> {
    pub fn new(evaluation: Evaluation<'a>) -> Self {
        Self { evaluation, migrated: OnceCell::new() }
    }

    pub fn fixes(&self, finding: &Finding, change: &Change) -> bool {
        if finding.facts.plan.kinds().any(|kind| kind == StepKind::Unhook) {
            // A migration knows a former hook by the annotations of the live claim.
            return change.before().is_some_and(|old| change.deployers.hook(old).is_some()) && change.after().is_some();
        }
        // No migration keeps a set that stays from being scaled to 0.
        let is_pruned = *finding.rule == retention_deletes_claims::RULE && change.after().is_none();
        let is_of_a_kind =
            is_pruned || *finding.rule == frozen_field_changed::RULE || EMPTY_STARTS.contains(&finding.rule);
        is_of_a_kind && finding.severity == Severity::Error && self.migrated().contains(&change.object().id())
    }

    /// The workloads that can be migrated, and the claims that they would leave.
    fn migrated(&self) -> &BTreeSet<ObjectId> {
        self.migrated.get_or_init(|| {
            let mut migrated = BTreeSet::new();
            let cx = self.evaluation.context();
            let changes = Vec::from_iter(self.evaluation.changes().iter().filter(|it| is_planned_for(it)));
            let pairing = Pairing::of(&changes, &[], &[], cx);
            for succession in Succession::all(&changes, &pairing, cx).iter().filter(|it| has_plan(it, cx)) {
                let old = succession.old.object;
                let moved = succession.pairs.iter().filter(|pair| pair.transfer == Transfer::Moves);
                let claims =
                    moved.filter_map(|pair| cx.release().change(Kind::Claim, old.namespace(), &pair.from.claim));
                migrated.extend(claims.map(|claim| claim.object().id()).chain([old.id()]));
            }
            migrated
        })
    }
}

fn has_plan(succession: &Succession, cx: Context) -> bool {
    succession.ensure_possible(cx).is_ok()
        && match succession.is_outage() {
            true => succession.growth(cx).is_ok(),
            false => succession.replacement(cx).is_ok(),
        }
}
