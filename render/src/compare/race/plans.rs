//! Plans a unit with some parts of the change, and the rest as at the base.

use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
};

use serde_json::Value;

use super::order::{self, Arrived, Order, Part};
use crate::{
    compare::{
        chart_builds,
        context::Context,
        graph::{BASE, Graph, HEAD, Pair, PlannedUnit, SIDES},
    },
    data::{self, ObjectKey},
    units::{ClusterObjects, Mode, ObjectIndex, Unit},
};

/// What decides how a change to a unit can be split.
pub struct Racer {
    /// The titles of the objects that change, its own definition too, each with its part.
    pub edited: Vec<(Part, String)>,
    /// The parts that change.
    pub changed: Arrived,
    /// The change removes its definition.
    pub is_removed: bool,
    /// Another unit applies its definition, and so can resume it after a pause.
    pub has_parent: bool,
    /// Its chart is edited, but Flux takes that only with a new version.
    pub keeps_old_chart: bool,
}

pub(super) struct InterimPlan {
    pub arrived: Arrived,
    pub may_occur: bool,
    pub plan: Arc<PlannedUnit>,
}

/// An object that units may read at each side, with the key of the unit that applies it.
type Applied<'a> = [Option<(&'a str, &'a Value)>; 2];

pub(super) struct InterimPlanner<'a> {
    graph: &'a Graph,
    cx: &'a Context<'a>,
    /// By cluster and key.
    applied: HashMap<(String, ObjectKey), Applied<'a>>,
}

/// An object that a unit reads.
struct Reference<'a> {
    versions: [Option<&'a Value>; 2],
    holder: Option<&'a str>,
    part: Part,
}

impl<'a> InterimPlanner<'a> {
    pub fn new(graph: &'a Graph, cx: &'a Context<'a>) -> Self {
        let mut applied: HashMap<_, Applied> = HashMap::new();
        for (side, (key, pair)) in SIDES.into_iter().flat_map(|side| graph.0.iter().map(move |entry| (side, entry))) {
            for object in pair.objects(side).iter().filter(|object| ObjectIndex::takes(object)) {
                applied.entry((pair.cluster_below(), ObjectKey::of(object))).or_default()[side] = Some((key, object));
            }
        }
        Self { graph, cx, applied }
    }

    /// A plan for each choice of some of the parts that change. None if no such state may occur.
    pub fn plans(&self, key: &'a str) -> Option<(Racer, Vec<InterimPlan>)> {
        let pair = &self.graph.0[key];
        let (old, new, parent) = (pair.plan(BASE)?, pair.plan(HEAD), pair.latest().parent.as_deref());
        let references = self.references(pair);
        let differing = || references.iter().filter(|it| it.versions[BASE] != it.versions[HEAD]);
        let mut edited = Vec::new();
        if new.is_none_or(|new| new.unit != old.unit) {
            edited.push((Part::Spec, old.unit.title()));
        }
        edited
            .extend(differing().filter_map(|it| Some((it.part, data::title_of(it.versions.iter().flatten().next()?)))));
        let mut changed: Arrived = edited.iter().map(|(part, _)| *part).collect();
        if changed.is_empty() || matches!(old.unit, Unit::Root(_) | Unit::HelmfileRelease(_)) {
            return None;
        }
        let plan =
            |arrived: &Arrived| self.plan(&pair.plan(Part::Spec.side(arrived))?.unit, pair, &references, arrived);
        // A file may matter only to the other side's spec, and so be an input of neither.
        let (new_files, old_files) = (plan(&[Part::Files].into())?, plan(&[Part::Spec, Part::References].into()));
        if !new_files.renders_like(old) || old_files.zip(new).is_some_and(|(plan, new)| !plan.renders_like(new)) {
            changed.insert(Part::Files);
        }

        let applies_itself = || pair.objects(BASE).iter().any(|object| data::title_of(object) == old.unit.title());
        let order = Order {
            graph: self.graph,
            key,
            parent: if parent.is_none() && applies_itself() { Some(key) } else { parent },
            holders: differing().filter(|it| it.part == Part::References).map(|it| it.holder).collect(),
            keeps_old_chart: changed.contains(&Part::Files) && chart_builds::keeps_old_chart(pair, old, &new_files),
        };
        let partial = order::subsets(&changed).into_iter().filter(|arrived| !arrived.is_empty() && *arrived != changed);
        let interim = |arrived: Arrived| {
            Some(InterimPlan { plan: plan(&arrived)?, may_occur: order.allows(&arrived, &changed), arrived })
        };
        let plans: Vec<_> = partial.filter_map(interim).collect();
        let racer = Racer {
            edited,
            changed,
            is_removed: new.is_none(),
            has_parent: parent.is_some(),
            keeps_old_chart: order.keeps_old_chart,
        };
        plans.iter().any(|interim| interim.may_occur).then_some((racer, plans))
    }

    /// A unit with a definition that neither revision gives it, and all else as at the head.
    pub fn redefined(&self, pair: &'a Pair, unit: &Unit) -> Option<Arc<PlannedUnit>> {
        self.plan(unit, pair, &self.references(pair), &Part::ALL.into())
    }

    /// What a unit reads at either revision.
    fn references(&self, pair: &'a Pair) -> Vec<Reference<'a>> {
        let mut read: BTreeMap<_, [Option<&Value>; 2]> = BTreeMap::new();
        for side in SIDES {
            for object in pair.plan(side).into_iter().flat_map(|plan| &plan.recipe.references) {
                read.entry(ObjectKey::of(object)).or_default()[side] = Some(object);
            }
        }
        let reference = |(key, [old, new]): (ObjectKey, [Option<&'a Value>; 2])| {
            let Some(applied) = self.applied.get(&(pair.latest().home.clone(), key)) else {
                return Reference { versions: [old.or(new), new.or(old)], holder: None, part: Part::References };
            };
            let holder = applied[HEAD].or(applied[BASE]).map(|(holder, _)| holder);
            let [was, now] = applied.map(|version| version.map(|(_, object)| object));
            let part = if holder == pair.latest().parent.as_deref() { Part::Spec } else { Part::References };
            Reference { versions: [old.or(was), new.or(now)], holder, part }
        };
        read.into_iter().map(reference).collect()
    }

    /// None if it waits for an object that has yet to arrive, or is gone already.
    fn plan(&self, unit: &Unit, pair: &Pair, references: &[Reference], arrived: &Arrived) -> Option<Arc<PlannedUnit>> {
        let absent = references.iter().filter(|it| it.versions[it.part.side(arrived)].is_none());
        if absent.flat_map(|it| it.versions).flatten().any(|object| unit.requires(object)) {
            return None;
        }
        let sides @ [spec_side, _] = [Part::Spec, Part::Files].map(|part| part.side(arrived));
        // What only tells how the deployer is set up is no part of the race.
        let looked_up = pair.plan(spec_side).into_iter().flat_map(|plan| &plan.lookups);
        let setup = looked_up.filter_map(|(_, found)| Some(&*found.as_ref()?.0)).filter(|it| !ObjectIndex::takes(it));
        let present = references.iter().filter_map(|it| it.versions[it.part.side(arrived)]);
        let rendered = ObjectIndex::among(setup.chain(present));
        let seeing = pair.plan(spec_side).into_iter().chain(pair.plans()).find(|plan| plan.recipe.sees_apis);
        let apis = &seeing.unwrap_or(&pair.latest().plan).recipe.apis;
        let known = ClusterObjects { rendered: &rendered, written: &ObjectIndex::default(), apis };
        let mode = Mode { has_switched: pair.has_switched(), may_fetch: true, is_trusted: false };
        let plan = self.cx.plan_upgrade(pair.plan(BASE)?, self.cx.plan_across(unit, sides, known, mode));
        if let Some(rendered) = pair.plans().find(|own| own.renders_like(&plan)).and_then(|own| own.rendered.get()) {
            plan.rendered.get_or_init(|| rendered.clone());
        }
        Some(plan)
    }
}
