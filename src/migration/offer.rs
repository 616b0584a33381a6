//! Which findings a migration would mend, as far as the manifests can tell.

use std::{cell::OnceCell, collections::BTreeSet};

use super::{
    Consent,
    pairing::{EMPTY_STARTS, Fate, Pairing},
    proposal::is_planned_for,
    relocation, replacement,
    succession::Succession,
};
use crate::{
    Change, Finding, Kind, ObjectId, Severity, StepKind,
    context::{Context, World},
    rules::{claims_stranded, frozen_field_changed, retention_deletes_claims},
};

/// Pairs and plans as a migration does, when a finding first asks.
pub(crate) struct Offers<'a> {
    changes: &'a [Change],
    world: World<'a>,
    migrated: OnceCell<BTreeSet<ObjectId>>,
}

impl<'a> Offers<'a> {
    pub fn new(changes: &'a [Change], world: World<'a>) -> Self {
        Self { changes, world, migrated: OnceCell::new() }
    }

    pub fn mends(&self, finding: &Finding, change: &Change) -> bool {
        if finding.facts.plan.kinds().any(|kind| kind == StepKind::Unhook) {
            return change.before().is_some() && change.after().is_some();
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
            self.world.run(&claims_stranded::RULE, |cx| {
                let changes = Vec::from_iter(self.changes.iter().filter(|it| is_planned_for(it)));
                let pairing = Pairing::of(&changes, &Consent::default(), cx.quietly());
                for succession in Succession::all(&changes, &pairing, cx).iter().filter(|it| has_plan(it, cx.quietly()))
                {
                    let old = succession.old.object;
                    let moved = succession.links.iter().filter(|link| link.fate == Fate::Moves);
                    let claims =
                        moved.filter_map(|link| cx.release().change(Kind::Claim, old.namespace(), &link.from.claim));
                    migrated.extend(claims.map(|claim| claim.object().id()).chain([old.id()]));
                }
            });
            migrated
        })
    }
}

fn has_plan(succession: &Succession, cx: Context) -> bool {
    succession.ensure_possible(cx).is_ok()
        && match succession.is_outage() {
            true => relocation::growth(succession, cx).is_ok(),
            false => replacement::replacement(succession, cx).is_ok(),
        }
}
