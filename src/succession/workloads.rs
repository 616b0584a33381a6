//! Finds the workloads that a deploy cannot take from their old form to their new one by itself.

use std::collections::BTreeMap;

use super::{
    Halt,
    claim_pair::{ClaimPair, Transfer},
    need::{self, Dumps, Need},
    pairing::Pairing,
};
use crate::{
    Change, Kind, Object,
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
    /// What the old claims need, by their names, unless one of them rules a migration out.
    pub needs: Result<BTreeMap<String, Need>, Halt>,
}

impl<'a> Succession<'a> {
    /// Those that need help.
    pub fn all(changes: &[&'a Change], pairing: &'a Pairing<'a>, cx: Context) -> Vec<Self> {
        let between = |departure: &'a Change, arrival: &'a Change| {
            let (old, new) = (Workload::of(departure.before()?)?, arrival.workload()?);
            let found =
                Self { old, new, departure, arrival, pairs: Vec::new(), edits: Vec::new(), needs: Ok(BTreeMap::new()) };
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
        let mut dumps = Dumps::new();
        for found in all.values().filter(|found| found.moves_data() || found.new.rolls_from(found.old)) {
            let source = |claim: &str| {
                let from = &found.kept().find(|pair| pair.to.claim == claim)?.from;
                from.may_hold_data(cx).then(|| (from.namespace().to_owned(), from.claim.clone()))
            };
            need::add_dumps(&mut dumps, &found.as_if_in_place(), source, &pairing.waivers, cx);
        }
        let has_dump = |pair: &ClaimPair| dumps.contains_key(&pair.from.key(&pair.from.claim));
        let due = all.into_values().filter(|it| it.moves_data() || !it.edits.is_empty() || it.kept().any(has_dump));
        due.map(|found| Self { needs: found.find_needs(&dumps, cx), ..found }).collect()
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
        self.renames_claims() || self.needs.as_ref().is_ok_and(|needs| !needs.is_empty())
    }

    /// Whether the new pods will look for claims with other names.
    pub fn renames_claims(&self) -> bool {
        self.moves_data() || self.pairs.iter().any(|pair| pair.transfer != Transfer::Stays && pair.to.series.is_some())
    }

    /// The pairs whose data the new pods are to have.
    pub fn kept(&self) -> impl Iterator<Item = &'a ClaimPair<'a>> {
        self.pairs.iter().copied().filter(|pair| matches!(pair.transfer, Transfer::Stays | Transfer::Moves))
    }

    /// The new set's templates that take the place of nothing, and so get empty claims.
    pub fn added_templates(&self) -> impl Iterator<Item = Claim<'a>> {
        let is_paired = |name| self.pairs.iter().any(|pair| pair.to.series.is_some() && pair.to.volume == name);
        let is_old = |name| Claim::templates_in(self.old.object).any(|old| old.name() == name);
        Claim::templates_in(self.new.object)
            .filter(move |template| !is_paired(template.name()) && !is_old(template.name()))
    }

    /// What one of the old claims needs.
    pub fn need_of(&self, claim: &str) -> Option<&Need> {
        self.needs.as_ref().ok()?.get(claim)
    }

    /// Fails if something in the two forms, or in a claim's class or modes, rules a migration out.
    pub fn ensure_possible(&self) -> Result<(), Halt> {
        let (old, new) = (self.old.object, self.new.object);
        if let Some(owner) = old.controller() {
            let kind = owner["kind"].text().unwrap_or("controller");
            return Err(Halt(format!("{old} belongs to a {kind}: change that.")));
        }
        if !self.new.selects_own_pods() {
            return Err(refusal(new, &Obstacle::SelectorMissesTemplate));
        }
        if let Some(fixed) =
            [old, new].into_iter().find(|object| !object.is(Kind::Deployment) && !object.is(Kind::StatefulSet))
        {
            return Err(Halt(format!(
                "{fixed} cannot be scaled by a migration, so its PVC cannot be moved. Keep the PVC's name."
            )));
        }
        if is_in_partitioned_rollout(old) {
            return Err(refusal(old, &Obstacle::PartitionedRollout));
        }
        let is_held_back = has_partition(new) || new.at("spec.paused").is_true();
        if is_held_back && self.is_outage() && self.is_in_place() && self.edits.is_empty() {
            return Err(Halt(format!(
                "{new} is paused or has a partition, so its pods would come back as they were. Lift that for this deploy."
            )));
        }
        let are_sets = old.is(Kind::StatefulSet) && new.is(Kind::StatefulSet);
        if are_sets && self.old.ordinals().start != self.new.ordinals().start {
            return Err(Halt(format!(
                "{new} starts at another ordinal too, and no volume changes its ordinal. Keep ordinals.start as it is."
            )));
        }
        if !self.renames_claims() {
            self.reshaping()?;
        }
        self.needs.clone().map(drop)
    }

    /// What the volumes that go on being used have to grow to. Fails if the new render still has a use for an old name.
    pub fn growth(&self, cx: Context) -> Result<Vec<Growth>, Halt> {
        let mut growth = Vec::new();
        for pair in self.kept() {
            let Some((was, wanted)) = pair.from.declared().zip(pair.to.declared()) else { continue };
            for (name, state) in pair.from.claims(cx).into_iter().filter(|(name, _)| pair.successor_of(name).is_some())
            {
                if pair.transfer == Transfer::Moves {
                    pair.ensure_given_up(&name, cx)?;
                }
                if self.need_of(&name).is_some_and(Need::is_new_volume) {
                    continue;
                }
                let found = Growth::of(name, state, was, wanted, cx);
                growth.extend(found.map_err(|obstacle| refusal(self.old.object, &obstacle))?);
            }
        }
        Ok(growth)
    }

    /// The plan that a finding prints.
    pub fn replacement(&self, cx: Context) -> Result<Replacement, Halt> {
        Replacement::of(self.old, self.new, cx).map_err(|obstacle| refusal(self.old.object, &obstacle))
    }

    /// What that plan does to the set and its pods.
    pub fn reshaping(&self) -> Result<Replacement, Halt> {
        Replacement::without_growth(self.old, self.new).map_err(|obstacle| refusal(self.old.object, &obstacle))
    }

    fn find_needs(&self, dumps: &Dumps, cx: Context) -> Result<BTreeMap<String, Need>, Halt> {
        let (old, new, mut needs) = (self.old.object, self.new.object, BTreeMap::new());
        self.added_templates().try_for_each(|template| need::ensure_class_exists(template, cx))?;
        for pair @ ClaimPair { from, to, .. } in self.kept() {
            if from.series.is_some() && to.series.is_none() && self.old.replicas() > 1 {
                return Err(Halt(format!(
                    "Each pod of {old} has a PVC of its own, and {new} has only {:?}. Scale it to 1 first, if the first \
                     pod's data is all that you need.",
                    to.claim
                )));
            }
            let Some(wanted) = to.declared() else {
                return Err(Halt(format!(
                    "{new} will mount PVC {}, which nothing makes. Add it to the manifests.",
                    to.claim
                )));
            };
            let Some(was) = from.declared() else { continue };
            for (name, state) in from.claims(cx).into_iter().filter(|(name, _)| pair.successor_of(name).is_some()) {
                // The successor of one that is empty is made anew.
                if pair.transfer == Transfer::Moves
                    && state.clone().found().is_some_and(|it| it.at("status.phase") == "Pending")
                {
                    continue;
                }
                let Some(need) = Need::of((&name, &state), was, wanted, dumps.get(&from.key(&name)), cx)? else {
                    continue;
                };
                if need.is_new_volume() && from.namespace() != to.namespace() {
                    return Err(Halt(format!(
                        "PVC {name} needs a new volume and goes to another namespace, and no Job can mount a PVC of each. \
                         Make the two changes in a deploy each."
                    )));
                }
                needs.insert(name, need);
            }
        }
        Ok(needs)
    }
}

/// The obstacle as a sentence of its own, with the way round it.
fn refusal(workload: &Object, obstacle: &Obstacle) -> Halt {
    let way = match obstacle {
        Obstacle::DropsTemplate(_) => {
            " Or, if the data may stay behind, delete the StatefulSet with --cascade=orphan, deploy, and then delete its \
             pods one at a time."
        }
        _ => "",
    };
    Halt(format!("{workload} cannot be migrated: {obstacle}.{way}"))
}

/// Whether a migration has any business with a change.
pub fn is_planned_for(change: &Change) -> bool {
    change.object().kind().is_some_and(Kind::runs_pods_or_holds_data)
        && !change.is_skipped()
        && change.goes_with.is_none()
}
