//! Finds the workloads that a deploy cannot take from their old form to their new one by itself.

use std::collections::BTreeMap;

use super::{
    Halt, capacity,
    claim_pair::{ClaimPair, Transfer},
    pairing::Pairing,
};
use crate::{
    Change, Kind,
    context::Context,
    model::{Claim, Workload, diff::Difference, immutable},
    replacement::{Growth, Obstacle, Replacement, has_partition, is_in_partitioned_rollout},
};

/// A workload, and what takes its place: itself, or one with another name or kind.
pub struct Succession<'a> {
    /// As it is.
    pub old: Workload<'a>,
    /// As the deploy will leave it.
    pub new: Workload<'a>,
    /// What the deploy does to the old one.
    pub departure: &'a Change,
    /// What it does to the new one.
    pub arrival: &'a Change,
    /// Their claims.
    pub pairs: Vec<&'a ClaimPair<'a>>,
    /// What the API server would refuse of an update.
    pub edits: Vec<Difference>,
}

impl<'a> Succession<'a> {
    /// Those that need help.
    pub fn all(changes: &[&'a Change], pairing: &'a Pairing<'a>, cx: Context) -> Vec<Self> {
        let between = |departure: &'a Change, arrival: &'a Change| {
            let (old, new) = (Workload::of(departure.before()?)?, arrival.workload()?);
            let found = Self { old, new, departure, arrival, pairs: Vec::new(), edits: Vec::new() };
            Some(((old.object.id(), new.object.id()), found))
        };
        let mut all = BTreeMap::new();
        for change in changes.iter().filter(|change| change.is_of(Kind::StatefulSet)) {
            let Some(((old, new), (key, set))) = change.updated().zip(between(change, change)) else { continue };
            all.insert(key, Self { edits: immutable::refused_edits(old, new, cx.settings().kube_version), ..set });
        }
        for pair in &pairing.pairs {
            let Some((key, found)) = between(pair.from.change, pair.to.change) else { continue };
            all.entry(key).or_insert(found).pairs.push(pair);
        }
        all.into_values().filter(|found| found.moves_data() || !found.edits.is_empty()).collect()
    }

    /// Whether it keeps its name and kind.
    pub fn is_in_place(&self) -> bool {
        self.old.object.id() == self.new.object.id()
    }

    /// Whether a volume goes to a claim with another name.
    pub fn moves_data(&self) -> bool {
        self.pairs.iter().any(|pair| pair.transfer == Transfer::Moves)
    }

    /// Whether the old pods must stop. A set whose template is renamed cannot adopt pods on the old claims.
    pub fn is_outage(&self) -> bool {
        self.moves_data() || self.pairs.iter().any(|pair| pair.transfer != Transfer::Stays && pair.to.series.is_some())
    }

    /// Whether the new manifest leaves the count to someone else.
    pub fn omits_replicas(&self) -> bool {
        self.arrival.authored().at("spec.replicas").is_null()
    }

    /// Fails if something in the two forms, or in a claim's class or modes, rules a migration out.
    pub fn ensure_possible(&self, cx: Context) -> Result<(), Halt> {
        let (old, new) = (self.old.object, self.new.object);
        if let Some(owner) = old.controller() {
            let kind = owner["kind"].text().unwrap_or("controller");
            return Err(Halt(format!("{old} belongs to a {kind}: change that.")));
        }
        if !self.new.selects_own_pods() {
            return Err(capacity::refusal(new, &Obstacle::SelectorMissesTemplate));
        }
        if let Some(fixed) =
            [old, new].into_iter().find(|object| !object.is(Kind::Deployment) && !object.is(Kind::StatefulSet))
        {
            return Err(Halt(format!(
                "{fixed} cannot be scaled by a migration, so its PVC cannot be moved. Keep the PVC's name."
            )));
        }
        if is_in_partitioned_rollout(old) {
            return Err(capacity::refusal(old, &Obstacle::PartitionedRollout));
        }
        let is_held_back = has_partition(new) || new.at("spec.paused").is_true();
        if is_held_back && self.moves_data() && self.is_in_place() && self.edits.is_empty() {
            return Err(Halt(format!(
                "{new} is paused or has a partition, so its pods would come back on the old PVC. Lift that for this deploy."
            )));
        }
        let are_sets = old.is(Kind::StatefulSet) && new.is(Kind::StatefulSet);
        if are_sets && self.old.ordinals().start != self.new.ordinals().start {
            return Err(Halt(format!(
                "{new} starts at another ordinal too, and no volume changes its ordinal. Keep ordinals.start as it is."
            )));
        }
        let kept = self.pairs.iter().filter(|pair| matches!(pair.transfer, Transfer::Stays | Transfer::Moves));
        kept.into_iter().try_for_each(|pair| self.ensure_fit(pair, cx))
    }

    /// What the volumes that go on being used have to grow to. Fails if the new render still has a use for an old name.
    pub fn growth(&self, cx: Context) -> Result<Vec<Growth>, Halt> {
        let mut growth = Vec::new();
        for pair in self.pairs.iter().filter(|pair| matches!(pair.transfer, Transfer::Stays | Transfer::Moves)) {
            let Some((was, wanted)) = pair.from.declared().zip(pair.to.declared()) else { continue };
            for (name, state) in pair.from.claims(cx).into_iter().filter(|(name, _)| pair.successor_of(name).is_some())
            {
                if pair.transfer == Transfer::Moves {
                    pair.ensure_given_up(&name, cx)?;
                }
                let found = Growth::of(name, state, was, wanted, cx);
                growth.extend(found.map_err(|obstacle| capacity::refusal(self.old.object, &obstacle))?);
            }
        }
        Ok(growth)
    }

    /// The plan that a finding prints, unless it leaves something to do by hand.
    pub fn replacement(&self, cx: Context) -> Result<Replacement, Halt> {
        let old = self.old.object;
        let replacement =
            Replacement::of(self.old, self.new, cx).map_err(|obstacle| capacity::refusal(old, &obstacle))?;
        match &replacement.added_template {
            Some(added) => Err(Halt(format!(
                "{old} adds volume claim template {added:?}, which no running pod can take on. Delete the StatefulSet with \
             --cascade=orphan, deploy, and then delete its pods one at a time, from the first."
            ))),
            None => Ok(replacement),
        }
    }

    fn ensure_fit(&self, pair: &ClaimPair, cx: Context) -> Result<(), Halt> {
        let (old, new) = (self.old.object, self.new.object);
        if pair.from.series.is_some() && pair.to.series.is_none() && self.old.replicas() > 1 {
            return Err(Halt(format!(
                "Each pod of {old} has a PVC of its own, and {new} has only {:?}. Scale it to 1 first, if the first \
                 pod's data is all that you need.",
                pair.to.claim
            )));
        }
        let Some(wanted) = pair.to.declared() else {
            return Err(Halt(format!(
                "{new} will mount PVC {}, which nothing makes. Add it to the manifests.",
                pair.to.claim
            )));
        };
        let Some(was) = pair.from.declared() else { return Ok(()) };
        for (_, claim) in pair.from.claims(cx) {
            let stored = claim.found();
            let actual = stored.as_ref().and_then(Claim::of).unwrap_or(was);
            if let Some(need) = capacity::need_for_copy(was, wanted, actual, cx) {
                return Err(Halt(format!("{need} {}", capacity::HOW_TO_COPY)));
            }
        }
        Ok(())
    }
}

/// Whether a migration has any business with a change.
pub fn is_planned_for(change: &Change) -> bool {
    change.object().kind().is_some_and(Kind::runs_pods_or_holds_data)
        && !change.is_skipped()
        && change.goes_with.is_none()
}
