//! Which findings a migration would fix, as far as the manifests can tell.

use std::{cell::OnceCell, collections::BTreeSet};

use super::{Need, OperatedGrowth, Pairing, SharedClaim, Succession, Transfer, is_planned_for, pairing::EMPTY_STARTS};
use crate::{
    Change, Finding, Kind, ObjectId, Rule, Severity, StepKind,
    context::Context,
    decision::Evaluation,
    finding::MIGRATE,
    rules::{
        engine_step_fails, frozen_field_changed, operator_recreates, owner_deletes_claims, resize_shrink,
        resize_unsupported, retention_deletes_claims,
    },
};

/// These say that the API server will refuse an object.
static REFUSALS: [&Rule; 3] = [&frozen_field_changed::RULE, &resize_shrink::RULE, &resize_unsupported::RULE];

/// Pairs and plans as a migration does, when a finding first asks.
pub(crate) struct Offers<'a> {
    evaluation: Evaluation<'a>,
    plans: OnceCell<Plans>,
}

#[derive(Default)]
struct Plans {
    /// The workloads and claims that can be migrated, and the claims that those workloads would leave.
    migrated: BTreeSet<ObjectId>,
    /// The workloads whose database can be restored.
    restored: BTreeSet<ObjectId>,
    /// What the command has to be told, each flag after a space.
    flags: String,
}

impl<'a> Offers<'a> {
    pub fn new(evaluation: Evaluation<'a>) -> Self {
        Self { evaluation, plans: OnceCell::new() }
    }

    /// The command that fixes a finding, if one does.
    pub fn command(&self, finding: &Finding, change: &Change) -> Option<String> {
        self.fixes(finding, change).then(|| format!("{MIGRATE}{}", self.plans().flags))
    }

    fn fixes(&self, finding: &Finding, change: &Change) -> bool {
        let (rule, id) = (finding.rule, change.object().id());
        if finding.facts.plan.kinds().any(|kind| kind == StepKind::Unhook) {
            // A migration knows a former hook by the annotations of the live claim.
            return change.before().is_some_and(|old| change.deployers.hook(old).is_some()) && change.after().is_some();
        }
        if *rule == operator_recreates::RULE || *rule == owner_deletes_claims::RULE {
            return OperatedGrowth::of(change, self.evaluation.context()).is_some_and(|growth| growth.is_ok());
        }
        if *rule == engine_step_fails::RULE {
            return self.plans().restored.contains(&id);
        }
        // No migration keeps a set that stays from being scaled to 0.
        let is_pruned = *rule == retention_deletes_claims::RULE && change.after().is_none();
        let is_of_a_kind = is_pruned || REFUSALS.contains(&rule) || EMPTY_STARTS.contains(&rule);
        is_of_a_kind && finding.severity == Severity::Error && self.plans().migrated.contains(&id)
    }

    fn plans(&self) -> &Plans {
        self.plans.get_or_init(|| {
            let cx = self.evaluation.context();
            let changes = Vec::from_iter(self.evaluation.changes().iter().filter(|it| is_planned_for(it)));
            let mut pairing = Pairing::of(&changes, &[], &[], cx);
            let mut plans = Plans {
                flags: pairing.crossings.iter().map(|it| format!(" {}", it.flag())).collect(),
                ..Plans::default()
            };
            if !pairing.crossings.is_empty() {
                pairing = Pairing::of(&changes, &pairing.crossings, &[], cx);
            }
            for succession in Succession::all(&changes, &pairing, cx).iter().filter(|it| has_plan(it, cx)) {
                let old = succession.old.object;
                let moved = succession.pairs.iter().filter(|pair| pair.transfer == Transfer::Moves);
                let claims =
                    moved.filter_map(|pair| cx.release().change(Kind::Claim, old.namespace(), &pair.from.claim));
                plans.migrated.extend(claims.map(|claim| claim.object().id()).chain([old.id()]));
                succession.needs.iter().flat_map(|needs| needs.values()).for_each(|need| plans.add(need));
            }
            for shared in SharedClaim::all(&changes, &pairing, cx) {
                let Ok(need) = &shared.need else { continue };
                plans.migrated.insert(shared.claim.id());
                plans.add(need);
            }
            plans
        })
    }
}

impl Plans {
    fn add(&mut self, need: &Need) {
        self.restored.extend(need.dump().map(|dump| dump.new.workload.id()));
    }
}

fn has_plan(succession: &Succession, cx: Context) -> bool {
    succession.ensure_possible().is_ok()
        && match succession.is_outage() {
            true => succession.growth(cx).is_ok(),
            false => succession.replacement(cx).is_ok(),
        }
}
