//! The orders in which the parts of a change can reach a unit.

use std::collections::{BTreeSet, HashSet};

use serde_json::Value;

use crate::{
    compare::{
        chart_builds::has_new_chart_spec,
        graph::{BASE, Graph, HEAD},
    },
    data::{Data, ObjectKey},
    units::Unit,
};

/// What a unit is made from. Each reaches it on its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    /// Its definition, with the ConfigMaps, Secrets and sources that are applied along with that.
    Spec,
    /// The ConfigMaps, Secrets and sources that it reads, and that reach the cluster in another way.
    References,
    /// What it reads from the repository.
    Files,
}

/// The parts that are as at the head. The others are still as at the base.
pub type Arrived = BTreeSet<Part>;

/// What decides the order for one unit. A unit is given by its key, and none stands for a person.
pub(super) struct Order<'a> {
    pub graph: &'a Graph,
    pub key: &'a str,
    /// The unit that applies its definition.
    pub parent: Option<&'a str>,
    /// Those that apply its changed references.
    pub holders: Vec<Option<&'a str>>,
    /// Flux keeps the chart that it has built, whatever its files become.
    pub keeps_old_chart: bool,
}

impl Part {
    pub(super) const ALL: [Self; 3] = [Self::Spec, Self::References, Self::Files];

    pub(super) fn side(self, arrived: &Arrived) -> usize {
        if arrived.contains(&self) { HEAD } else { BASE }
    }
}

/// Every choice of some parts, none and all included.
pub(super) fn subsets(parts: &Arrived) -> Vec<Arrived> {
    let choice = |bits: usize| parts.iter().enumerate().filter(move |(position, _)| bits >> position & 1 == 1);
    (0..1 << parts.len()).map(|bits| choice(bits).map(|(_, part)| *part).collect()).collect()
}

impl Order<'_> {
    /// Whether its controller may sync it unasked while just these of the changed parts have arrived.
    pub fn allows(&self, arrived: &Arrived, changed: &Arrived) -> bool {
        let side = Part::Spec.side(arrived);
        let Some(plan) = self.graph.0[self.key].plan(side) else { return false };
        let rules = self.rules(&plan.unit, side);
        // A part that does not change still moves to the new revision, and others may wait for that.
        let unchanged = &Arrived::from(Part::ALL) - changed;
        let is_in_order = |all: Arrived| rules.iter().all(|(first, then)| all.contains(first) || !all.contains(then));
        plan.unit.syncs_unasked()
            && !(self.keeps_old_chart && arrived.contains(&Part::Files))
            && subsets(&unchanged).iter().any(|more| is_in_order(arrived | more))
    }

    /// Pairs of parts, of which the second never arrives without the first.
    fn rules(&self, unit: &Unit, side: usize) -> Vec<(Part, Part)> {
        use Part::{Files, References, Spec};
        let own = Some(self.key);
        let all_holders = |holds: &dyn Fn(Option<&str>) -> bool| {
            !self.holders.is_empty() && self.holders.iter().all(|holder| holds(*holder))
        };
        let source = unit.definition().and_then(source_of);
        let shares_source =
            |other: Option<&str>| source.is_some() && self.kustomization(other, BASE).and_then(source_of) == source;
        let spec_brings_files = match unit {
            // Argo CD resolves the branch anew when a spec changes.
            Unit::Application(_) | Unit::ApplicationSet(_) => true,
            Unit::Root(_) | Unit::ResourceSet(_) | Unit::HelmfileRelease(_) => true,
            Unit::Kustomization(_) => shares_source(self.parent),
            // The chart is built by another controller, and only a new `spec.chart` makes the release wait for it.
            Unit::HelmRelease(_) => shares_source(self.parent) && has_new_chart_spec(&self.graph.0[self.key]),
        };
        let is_kustomization = matches!(unit, Unit::Kustomization(_));
        let rules = [
            ((Files, Spec), spec_brings_files),
            ((Files, References), is_kustomization && all_holders(&shares_source)),
            ((Spec, Files), self.waits_for(own, side, self.parent)),
            ((References, Files), all_holders(&|holder| self.waits_for(own, side, holder))),
            ((References, Spec), all_holders(&|holder| self.waits_for(self.parent, BASE, holder))),
            ((Spec, References), all_holders(&|holder| self.waits_for(holder, BASE, self.parent))),
        ];
        rules.into_iter().filter(|(_, holds)| *holds).map(|(rule, _)| rule).collect()
    }

    /// Whether one Kustomization applies a revision only after another has.
    ///
    /// `checkDependencies` in kustomize-controller compares revisions only where both have the same source, and a
    /// `readyExpr` takes the place of that check.
    fn waits_for(&self, waiting: Option<&str>, side: usize, other: Option<&str>) -> bool {
        let (Some(first), Some(other)) = (self.kustomization(waiting, side), self.kustomization(other, BASE)) else {
            return false;
        };
        let (mut pending, mut seen) = (vec![first], HashSet::new());
        while let Some(unit) = pending.pop() {
            for entry in unit.items("spec.dependsOn").iter().filter(|entry| entry.text("readyExpr").is_none()) {
                let namespace = entry.text("namespace").unwrap_or(unit.namespace());
                let key = ObjectKey::new("Kustomization", namespace, entry.text("name").unwrap_or_default());
                let Some(dependency) = self.kustomization(Some(&key.to_string()), BASE) else { continue };
                if source_of(dependency) != source_of(first) || !seen.insert(key) {
                    continue;
                }
                if dependency == other {
                    return true;
                }
                pending.push(dependency);
            }
        }
        false
    }

    fn kustomization(&self, key: Option<&str>, side: usize) -> Option<&Value> {
        let pair = self.graph.0.get(key?)?;
        match &pair.plan(side).unwrap_or(&pair.latest().plan).unit {
            Unit::Kustomization(definition) => Some(definition),
            _ => None,
        }
    }
}

/// The source of a Kustomization, or of a HelmRelease's chart.
fn source_of(definition: &Value) -> Option<ObjectKey> {
    let mut references = ["spec.sourceRef", "spec.chart.spec.sourceRef"].into_iter().map(|path| definition.at(path));
    let reference = references.find(|reference| reference.is_object())?;
    let namespace = reference.text("namespace").unwrap_or(definition.namespace());
    Some(ObjectKey::new(reference.text("kind")?, namespace, reference.text("name")?))
}
