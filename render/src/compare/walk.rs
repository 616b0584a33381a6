//! Follows one cluster's units down from where they start, in both revisions, and renders as few as it can.
//!
//! A unit's recipe may depend on what another renders. So each round lays the units out afresh from what has been
//! rendered so far, until nothing more is wanted.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    sync::Arc,
};

use anyhow::{Result, bail, ensure};
use rayon::prelude::*;

use super::{
    apis::ClusterApis,
    context::Context,
    graph::{BASE, EntryPoint, Graph, HEAD, Node, Pair, PlannedUnit, SIDES},
    selection::{Goal, Selection},
};
use crate::{
    data::Data,
    units::{ClusterObjects, Mode, ObjectIndex, Unit},
};

/// Each level of nesting takes a few, and units may nest without end.
const MAX_ROUNDS: usize = 200;
const MAX_UNITS: usize = 20_000;

/// What the plans of a round depend on.
#[derive(Default, PartialEq)]
struct RoundState {
    /// For each side, by cluster.
    rendered: [HashMap<String, ObjectIndex>; 2],
    /// The keys of the units that the change takes to another branch.
    switched: BTreeSet<String>,
}

/// A unit that is yet to be put in the graph.
struct PendingUnit {
    key: String,
    unit: Unit,
    parent: Option<String>,
    entry_point: String,
    home: String,
    is_preview: bool,
}

/// The latest plan that was rendered for each side and key, with the cluster that its objects go to.
///
/// A unit may read what it makes itself. So what it made stays known while it is planned and rendered anew.
type Outputs = [BTreeMap<String, (String, Arc<PlannedUnit>)>; 2];

/// What the cluster is taken to have, beside what its units make.
#[derive(Clone, Copy)]
pub(super) struct Assumed<'a> {
    /// For each side, the fallbacks for objects that no unit makes.
    pub written: &'a [ObjectIndex; 2],
    pub apis: &'a ClusterApis,
}

pub(super) fn walk(entry_points: &[EntryPoint], assumed: Assumed, goal: Goal, cx: &Context) -> Result<Graph> {
    let (mut state, mut outputs) = (RoundState::default(), Outputs::default());
    // The titles of the units for which other repositories are fetched.
    let mut fetching = BTreeSet::new();
    for _ in 0..MAX_ROUNDS {
        let graph = lay_out(entry_points, &state, &fetching, assumed, cx)?;
        let mut outdated = Vec::new();
        for (side, (key, pair)) in SIDES.into_iter().flat_map(|side| graph.0.iter().map(move |entry| (side, entry))) {
            match pair.plan(side).map(|plan| (plan, plan.rendered.get())) {
                Some((plan, Some(Ok(_)))) => {
                    outputs[side].insert(key.clone(), (pair.cluster_below(), plan.clone()));
                }
                Some((_, None)) if outputs[side].contains_key(key) => outdated.push(pair),
                _ => {}
            }
        }
        let now = RoundState::of(&graph, &outputs, entry_points);
        if now != state {
            state = now;
            continue;
        }
        let wanted =
            if outdated.is_empty() { Selection::of(&graph, &state.rendered, goal, cx).wanted() } else { outdated };
        if wanted.is_empty() {
            return Ok(graph);
        }
        let is_whole = |pair: &&Pair| pair.plans().all(|plan| !plan.recipe.is_unfetched);
        let (whole, unfetched): (Vec<_>, Vec<_>) = wanted.into_iter().partition(is_whole);
        fetching.extend(unfetched.iter().flat_map(|pair| pair.plans()).map(|plan| plan.unit.title()));
        cx.session.render(whole.into_iter().flat_map(Pair::plans));
    }
    bail!("its units nest too deeply, or define each other's variables or sources in a circle")
}

impl RoundState {
    fn of(graph: &Graph, outputs: &Outputs, entry_points: &[EntryPoint]) -> Self {
        let variables: BTreeMap<_, _> =
            entry_points.iter().flat_map(|it| &it.given).flat_map(|it| it.variables.clone()).collect();
        let given = (!variables.is_empty()).then(|| ObjectIndex::variables(&variables));
        let rendered = SIDES.map(|side| {
            let mut objects: HashMap<_, Vec<_>> = HashMap::new();
            objects.extend(given.as_ref().map(|given| (String::new(), vec![given])));
            for (cluster, plan) in outputs[side].values() {
                objects.entry(cluster.clone()).or_default().extend(plan.objects());
            }
            // The change moves a cluster's own source, whatever the revision that it moves to says of that.
            for pair in graph.0.values().filter(|pair| pair.latest().depth == 0 && pair.plans().count() == 2) {
                let source = |side| pair.plan(side)?.recipe.references.iter().find(|it| it.kind() == "GitRepository");
                if source(BASE) != source(HEAD) {
                    objects.entry(String::new()).or_default().extend(source(side));
                }
            }
            objects.into_iter().map(|(cluster, objects)| (cluster, ObjectIndex::among(objects))).collect()
        });
        let switched = graph.0.iter().filter(|(_, pair)| pair.has_switched()).map(|(key, _)| key.clone());
        Self { rendered, switched: switched.collect() }
    }
}

/// The units that can be seen so far.
fn lay_out(
    entry_points: &[EntryPoint],
    state: &RoundState,
    fetching: &BTreeSet<String>,
    assumed: Assumed,
    cx: &Context,
) -> Result<Graph> {
    let (mut graph, nothing) = (Graph::default(), ObjectIndex::default());
    for side in SIDES {
        let mut level = first_level(entry_points, side);
        for depth in 0.. {
            let plan = |found: &PendingUnit| {
                let rendered = state.rendered[side].get(&found.home).unwrap_or(&nothing);
                // A unit that deploys its own source is read from where the files say, whatever it finds there.
                let own = (depth == 0).then(|| rendered.without("GitRepository"));
                let (rendered, written) = (own.as_ref().unwrap_or(rendered), &assumed.written[side]);
                let (has_switched, may_fetch) =
                    (state.switched.contains(&found.key), fetching.contains(&found.unit.title()));
                let mode = Mode { has_switched, may_fetch, ..Mode::default() };
                let with = |apis| cx.plan(&found.unit, side, ClusterObjects { rendered, written, apis }, mode);
                let pair = graph.0.get(&found.key);
                let own_cluster = || found.unit.destination().unwrap_or_else(|| found.home.clone());
                let apis = assumed.apis.at(&pair.map_or_else(own_cluster, Pair::cluster_below));
                // A new CRD is no reason to render every chart, but one that changes anyway sees it.
                let plan = with(&apis[BASE]);
                let is_changed = || pair.and_then(|pair| pair.plan(BASE)).is_none_or(|old| !old.renders_like(&plan));
                if apis[side] != apis[BASE] && is_changed() { with(&apis[side]) } else { plan }
            };
            let plans: Vec<_> = level.par_iter().map(plan).collect();
            let mut next = Vec::new();
            for (found, plan) in level.into_iter().zip(plans) {
                let Some(key) = free_key(&graph, &found, side) else { continue };
                let (PendingUnit { parent, entry_point, home, is_preview, .. }, pair) =
                    (found, graph.0.entry(key.clone()).or_default());
                let plan = match pair.plan(BASE) {
                    Some(old) if side == HEAD => cx.plan_upgrade(old, plan),
                    _ => plan,
                };
                pair.nodes[side] = Some(Node {
                    plan: plan.clone(),
                    parent,
                    entry_point: entry_point.clone(),
                    home,
                    depth,
                    is_preview,
                });
                let home = pair.cluster_below();
                for (child, unit) in keyed_units(&plan, &home, &graph) {
                    // It does not take the place of a unit with its name, as there may be no pull request.
                    let is_preview = is_preview || plan.recipe.previews.contains(&unit.title());
                    let child = if is_preview { format!("{child} as a preview") } else { child };
                    let unit = match graph.0.get(&child).and_then(|pair| pair.nodes[BASE].as_ref()) {
                        Some(old)
                            if side == HEAD && !plan.unit.updates_units() && old.parent.as_ref() == Some(&key) =>
                        {
                            old.plan.unit.clone()
                        }
                        _ => unit,
                    };
                    let (parent, entry_point, home) = (Some(key.clone()), entry_point.clone(), home.clone());
                    next.push(PendingUnit { key: child, unit, parent, entry_point, home, is_preview });
                }
            }
            ensure!(graph.0.len() + next.len() <= MAX_UNITS, "it has more than the limit of {MAX_UNITS} units");
            level = next;
            if level.is_empty() {
                break;
            }
        }
    }
    Ok(graph)
}

/// The units that a plan defines. A helmfile may have one name in several clusters, which then tell them apart.
fn keyed_units(plan: &PlannedUnit, home: &str, graph: &Graph) -> Vec<(String, Unit)> {
    let units: Vec<_> = plan.objects().iter().filter_map(Unit::defined_by).collect();
    let mut destinations: HashMap<_, BTreeSet<_>> = HashMap::new();
    for unit in units.iter().filter(|unit| matches!(unit, Unit::HelmfileRelease(_))) {
        destinations.entry(unit.title()).or_default().insert(unit.destination());
    }
    let destination_at_base = |key: &str| Some(graph.0.get(key)?.plan(BASE)?.unit.destination());
    let keyed = |unit: Unit| {
        let title = unit.title();
        let plain = if home.is_empty() { title.clone() } else { format!("{title} on {home}") };
        let Some(all) = destinations.get(&title) else { return (plain, unit) };
        let (destination, has_namesakes) = (unit.destination(), all.len() > 1);
        let placed = format!("{plain} in {}", destination.as_deref().unwrap_or("the current context"));
        let is_placed = destination_at_base(&placed).is_some()
            || (has_namesakes && destination_at_base(&plain) != Some(destination));
        (if is_placed { placed } else { plain }, unit)
    };
    units.into_iter().map(keyed).collect()
}

fn first_level(entry_points: &[EntryPoint], side: usize) -> Vec<PendingUnit> {
    let mut level = Vec::new();
    for entry_point in entry_points {
        let key = entry_point.units.iter().flatten().next_back().map(Unit::title).unwrap_or_default();
        let mut units = Vec::from_iter(entry_point.units[side].clone().map(|unit| (key, unit)));
        if side == BASE {
            units.extend(entry_point.adopted.iter().map(|(key, root)| (key.clone(), Unit::Root(root.clone()))));
        }
        level.extend(units.into_iter().map(|(key, unit)| PendingUnit {
            key,
            unit,
            parent: None,
            entry_point: entry_point.id.clone(),
            home: String::new(),
            is_preview: false,
        }));
    }
    level
}

/// The key for a new unit, or None if the graph has it already.
///
/// Two units that differ may share a title, as where a namespace is not known.
fn free_key(graph: &Graph, found: &PendingUnit, side: usize) -> Option<String> {
    let is_same = |node: &Node| {
        let (Some(own), Some(other)) = (node.plan.unit.definition(), found.unit.definition()) else { return false };
        let fits_namespace = own.namespace().is_empty() || own.namespace() == other.namespace();
        (own.kind(), own.name(), &node.home) == (other.kind(), other.name(), &found.home) && fits_namespace
    };
    let parent = found.parent.as_ref().map(|parent| &graph.0[parent]);
    if parent.is_some_and(|parent| graph.upwards(parent, side).any(is_same)) {
        return None;
    }
    let spec = |unit: &Unit| unit.definition().map(|definition| definition["spec"].clone());
    let owner = found.parent.as_ref().unwrap_or(&found.entry_point);
    let numbered = (1..).map(|number| format!("{} of {owner}, number {number}", found.key));
    for key in [found.key.clone()].into_iter().chain(numbered) {
        match graph.0.get(&key).and_then(|pair| pair.plan(side)) {
            None => return Some(key),
            Some(other) if spec(&other.unit) == spec(&found.unit) => break,
            Some(_) => {}
        }
    }
    None
}
