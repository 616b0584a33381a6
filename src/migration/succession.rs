//! Finds the workloads that a deploy cannot take from their old form to their new one by itself.

use std::collections::BTreeMap;

use super::{
    Halt, capacity,
    pairing::{Fate, Link, Pairing},
    steps::Scalable,
};
use crate::{
    Change, Kind,
    context::Context,
    model::{Claim, Workload, diff::Difference, immutable},
    replacement::{Obstacle, has_partition, is_in_partitioned_rollout},
};

/// A workload, and what takes its place: itself, or one with another name or kind.
pub(super) struct Succession<'a> {
    pub old: Workload<'a>,
    /// As the deploy will leave it.
    pub new: Workload<'a>,
    /// What the deploy does to the old one, and to the new one.
    pub departure: &'a Change,
    pub arrival: &'a Change,
    pub links: Vec<&'a Link<'a>>,
    /// What the API server would refuse of an update.
    pub edits: Vec<Difference>,
}

impl<'a> Succession<'a> {
    /// Those that need help.
    pub fn all(changes: &[&'a Change], pairing: &'a Pairing<'a>, cx: Context) -> Vec<Self> {
        let between = |departure: &'a Change, arrival: &'a Change| {
            let (old, new) = (Workload::of(departure.before()?)?, arrival.workload()?);
            let found = Self { old, new, departure, arrival, links: Vec::new(), edits: Vec::new() };
            Some(((old.object.id(), new.object.id()), found))
        };
        let mut all = BTreeMap::new();
        for change in changes.iter().filter(|change| change.is_of(Kind::StatefulSet)) {
            let Some(((old, new), (key, set))) = change.updated().zip(between(change, change)) else { continue };
            all.insert(key, Self { edits: immutable::refused_edits(old, new, cx.settings().kube_version), ..set });
        }
        for link in &pairing.links {
            let Some((key, found)) = between(link.from.change, link.to.change) else { continue };
            all.entry(key).or_insert(found).links.push(link);
        }
        all.into_values().filter(|found| found.moves_data() || !found.edits.is_empty()).collect()
    }

    pub fn is_in_place(&self) -> bool {
        self.old.object.id() == self.new.object.id()
    }

    pub fn moves_data(&self) -> bool {
        self.links.iter().any(|link| link.fate == Fate::Moves)
    }

    /// Whether the old pods must stop. A set whose template is renamed cannot adopt pods on the old claims.
    pub fn is_outage(&self) -> bool {
        self.moves_data() || self.links.iter().any(|link| link.fate != Fate::Stays && link.to.series.is_some())
    }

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
        if let Some(fixed) = [old, new].into_iter().find(|object| Scalable::of(object).is_none()) {
            return Err(Halt(format!(
                "{fixed} cannot be scaled by a migration, so its claim cannot be moved. Keep the claim's name."
            )));
        }
        if is_in_partitioned_rollout(old) {
            return Err(capacity::refusal(old, &Obstacle::PartitionedRollout));
        }
        let is_held_back = has_partition(new) || new.at("spec.paused").is_true();
        if is_held_back && self.moves_data() && self.is_in_place() && self.edits.is_empty() {
            return Err(Halt(format!(
                "{new} is paused or has a partition, so its pods would come back on the old claim. Lift that for this deploy."
            )));
        }
        let are_sets = old.is(Kind::StatefulSet) && new.is(Kind::StatefulSet);
        if are_sets && self.old.ordinals().start != self.new.ordinals().start {
            return Err(Halt(format!(
                "{new} starts at another ordinal too, and no volume changes its ordinal. Keep ordinals.start as it is."
            )));
        }
        let kept = self.links.iter().filter(|link| matches!(link.fate, Fate::Stays | Fate::Moves));
        kept.into_iter().try_for_each(|link| self.ensure_fit(link, cx))
    }

    fn ensure_fit(&self, link: &Link, cx: Context) -> Result<(), Halt> {
        let (old, new) = (self.old.object, self.new.object);
        if link.from.series.is_some() && link.to.series.is_none() && self.old.replicas() > 1 {
            return Err(Halt(format!(
                "Each pod of {old} has a claim of its own, and {new} has only {:?}. Scale it to 1 first, if the first \
                 pod's data is all that you need.",
                link.to.claim
            )));
        }
        let Some(wanted) = link.to.declared() else {
            return Err(Halt(format!(
                "{new} will mount claim {}, which nothing makes. Add it to the manifests.",
                link.to.claim
            )));
        };
        let Some(was) = link.from.declared() else { return Ok(()) };
        for (_, claim) in link.from.claims(cx) {
            let stored = claim.found();
            let actual = stored.as_ref().and_then(Claim::of).unwrap_or(was);
            if let Some(need) = capacity::need_for_copy(was, wanted, actual, cx) {
                return Err(Halt(format!("{need} {}", capacity::HOW_TO_COPY)));
            }
        }
        Ok(())
    }
}
