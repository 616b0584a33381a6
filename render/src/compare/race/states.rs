//! Renders each state in between, with what it does to the units below.

use std::{collections::HashMap, sync::Arc};

use rayon::prelude::*;
use serde_json::Value;
use statewarden::{Kind, Object, ObjectId};

use super::{
    order::Arrived,
    plans::{InterimPlan, InterimPlanner, Racer},
    refusal,
};
use crate::{
    compare::{
        context::Context,
        graph::{BASE, Graph, HEAD, Node, Pair, PlannedUnit},
        release::{PairError, ReleaseDiff},
    },
    data::{self, Data, ObjectKey},
    units::Unit,
};

/// A unit that may be synced with only some parts of the change.
pub struct Race {
    /// Its definition.
    pub unit: ObjectId,
    /// What changes, and how it is deployed.
    pub racer: Racer,
    /// Those that render.
    pub states: Vec<Interim>,
}

/// A unit with some parts as at the head, and the rest as at the base.
pub struct Interim {
    /// Those as at the head.
    pub arrived: Arrived,
    /// If not, only a commit of just these parts leads to it.
    pub may_occur: bool,
    /// From the base to this state: its own release, then those below it that change in a way of their own.
    /// Empty if the state is the base's or the head's.
    pub releases: Vec<ReleaseDiff>,
}

#[derive(Default)]
pub(in crate::compare) struct Races {
    /// By the key of their unit.
    pub by_unit: HashMap<String, Race>,
    /// On each state that may occur, and was not examined.
    pub notes: Vec<String>,
    /// A state deletes something whose contents the head gives no reason to render.
    pub needs_all_units: bool,
}

struct Finder<'a> {
    graph: &'a Graph,
    cx: &'a Context<'a>,
    planner: InterimPlanner<'a>,
    /// The keys of the units that each defines at the base.
    children: HashMap<&'a str, Vec<&'a str>>,
    found: Races,
}

pub(in crate::compare) fn find<'a>(graph: &'a Graph, cx: &'a Context<'a>) -> Races {
    let planner = InterimPlanner::new(graph, cx);
    let is_judged = |pair: &Pair| {
        pair.is_changed() && !pair.has_failed() && !pair.latest().is_preview && graph.cut_off_by(pair).is_none()
    };
    let judged = graph.0.par_iter().filter(|(_, pair)| is_judged(pair));
    let mut planned: Vec<_> = judged.filter_map(|(key, _)| Some((key.as_str(), planner.plans(key)?))).collect();

    // The states that cannot occur only show how to split the change.
    let all = planned.iter().flat_map(|(_, (_, plans))| plans);
    cx.session.render(all.filter(|it| it.may_occur).map(|it| &it.plan));
    planned.retain(|(key, (_, plans))| plans.iter().any(|it| it.may_occur && is_new_state(&graph.0[*key], &it.plan)));
    cx.session.render(planned.iter().flat_map(|(_, (_, plans))| plans).map(|it| &it.plan));

    let mut finder = Finder { graph, cx, planner, children: HashMap::new(), found: Races::default() };
    for (key, pair) in &graph.0 {
        if let Some(parent) = pair.nodes[BASE].as_ref().and_then(|node| node.parent.as_deref()) {
            finder.children.entry(parent).or_default().push(key);
        }
    }
    planned.into_iter().for_each(|(key, (racer, plans))| finder.add(key, racer, plans));
    finder.found
}

/// What its deployer cannot render is not synced.
fn is_new_state(pair: &Pair, plan: &PlannedUnit) -> bool {
    let is_like = |side| pair.plan(side).is_some_and(|own| own.renders_like(plan));
    let is_known = is_like(BASE) || (is_like(HEAD) && pair.latest().plan.unit == plan.unit);
    !is_known && !plan.error().is_some_and(|error| error.is_misconfiguration)
}

impl<'a> Finder<'a> {
    fn add(&mut self, key: &'a str, racer: Racer, plans: Vec<InterimPlan>) {
        let (pair, mut states) = (&self.graph.0[key], Vec::new());
        for InterimPlan { arrived, may_occur, plan } in plans {
            let releases = match plan.error() {
                None if is_new_state(pair, &plan) && refusal::stops(pair, &plan, self.cx) => continue,
                _ if is_new_state(pair, &plan) => self.releases(key, plan, may_occur),
                None => Ok(Vec::new()),
                Some(_) => continue,
            };
            match releases {
                Ok(releases) => states.push(Interim { arrived, may_occur, releases }),
                Err(PairError { error, .. }) if may_occur && !error.is_misconfiguration => {
                    self.found.notes.push(format!(
                        "{} may be synced with only a part of the change, and that state was not examined: {}",
                        pair.latest().plan.unit.title(),
                        self.graph.cause_of(pair, &error)
                    ));
                }
                Err(_) => {}
            }
        }
        if let Some(Ok(unit)) = pair.latest().plan.unit.definition().map(Object::from_value) {
            self.found.by_unit.insert(key.to_owned(), Race { unit: unit.id(), racer, states });
        }
    }

    fn releases(
        &mut self,
        key: &'a str,
        plan: Arc<PlannedUnit>,
        may_occur: bool,
    ) -> Result<Vec<ReleaseDiff>, PairError> {
        let (mut releases, mut pending) = (Vec::new(), vec![(key, Some(plan))]);
        while let Some((key, plan)) = pending.pop() {
            let pair = &self.graph.0[key];
            let Some(old) = &pair.nodes[BASE] else { continue };
            let step = Pair::new([Some(old.clone()), plan.map(|plan| Node { plan, ..old.clone() })]);
            let unit = step.plan(HEAD).map(|plan| &plan.unit);
            match self.release(&step) {
                Err(failed) if failed.error.is_misconfiguration && !releases.is_empty() => continue,
                Err(failed) => return Err(failed),
                Ok(_) if may_occur && step.objects(HEAD).is_empty() && unit.is_some_and(Unit::refuses_to_empty) => {
                    continue;
                }
                Ok(release) => releases.push(release),
            }

            let [interim, head] = [&step, pair].map(|pair| data::by_key(pair.objects(HEAD)));
            let is_only_missed = |key: ObjectKey| head.contains_key(&key) && !interim.contains_key(&key);
            let mut holders = pair.objects(BASE).iter().filter(|object| holds_others(object));
            self.found.needs_all_units |= may_occur && holders.any(|object| is_only_missed(ObjectKey::of(object)));
            for key in self.children.get(key).into_iter().flatten() {
                let child = &self.graph.0[*key];
                let Some(former) = child.plan(BASE).and_then(|plan| plan.unit.definition()) else { continue };
                let Some(defined) = interim.get(&ObjectKey::of(former)).and_then(|it| Unit::defined_by(it)) else {
                    pending.push((key, None));
                    continue;
                };
                // The head and the child's own race cover the definitions that the revisions give it.
                let is_new = child.plans().all(|plan| plan.unit != defined);
                if is_new && defined.syncs_unasked() && unit.is_some_and(Unit::updates_units) {
                    pending.extend(self.planner.redefined(child, &defined).map(|plan| (*key, Some(plan))));
                }
            }
        }
        Ok(releases)
    }

    fn release(&self, step: &Pair) -> Result<ReleaseDiff, PairError> {
        self.cx.session.render(step.plans());
        // A random password would seem to change.
        let is_new_secret = |object: &Value| object.kind() == "Secret" && !step.objects(BASE).contains(object);
        let again = match step.plan(HEAD) {
            Some(new) if matches!(new.unit, Unit::HelmRelease(_)) && new.objects().iter().any(is_new_secret) => {
                self.cx.session.render_uncached(&[new]).pop().and_then(Result::ok)
            }
            _ => None,
        };
        ReleaseDiff::of(step, again.as_deref(), true).map(|(release, _)| release)
    }
}

/// Whether deleting it deletes objects that other units render.
fn holds_others(object: &Value) -> bool {
    use Kind::{Application, ApplicationSet, Definition, HelmRelease, Kustomization, Namespace, ResourceSet};
    let kind = Kind::find(object.group(), object.kind());
    matches!(
        kind,
        Some(Application | ApplicationSet | Definition | HelmRelease | Kustomization | Namespace | ResourceSet)
    )
}
