//! Follows one cluster's units down from where they start, in both revisions, and renders as few as it can.
//!
//! A unit's recipe may depend on what another renders. So each round lays the units out afresh from what has been
//! rendered so far, until nothing more is wanted.

use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
};

use anyhow::{Result, bail};
use serde_json::Value;

use crate::{
    comparison::Context,
    data::Data,
    discovery::Start,
    parallel::in_parallel,
    reach::Reach,
    recipe::Recipe,
    survey::REFERABLE,
    units::{Unit, title_of},
};

/// Each level of nesting takes a few, and units may nest without end.
const MOST_ROUNDS: usize = 200;
const MOST_UNITS: usize = 20_000;

pub(crate) type Rendered = Result<Arc<[Value]>, String>;

/// A unit in one revision.
#[derive(Clone)]
pub(crate) struct Node {
    pub unit: Arc<Unit>,
    pub parent: Option<String>,
    pub depth: usize,
    pub recipe: Arc<Recipe>,
    pub rendered: Option<Rendered>,
}

/// A unit at the base and at the head.
#[derive(Default)]
pub(crate) struct Pair(pub [Option<Node>; 2]);

/// By title.
pub(crate) type Units = BTreeMap<String, Pair>;

/// What each unit has rendered, for each of its recipes. Both revisions and all clusters share it.
#[derive(Default)]
pub(crate) struct Renders(HashMap<String, Vec<(Arc<Recipe>, Rendered)>>);

impl Node {
    pub fn objects(&self) -> &[Value] {
        self.rendered.as_ref().and_then(|rendered| rendered.as_deref().ok()).unwrap_or_default()
    }
}

impl Pair {
    pub fn nodes(&self) -> impl DoubleEndedIterator<Item = &Node> {
        self.0.iter().flatten()
    }

    pub fn is_changed(&self) -> bool {
        let [Some(old), Some(new)] = &self.0 else { return true };
        old.parent != new.parent || old.unit != new.unit || old.recipe != new.recipe
    }

    pub fn failure(&self) -> Option<&String> {
        self.nodes().rev().find_map(|node| node.rendered.as_ref()?.as_ref().err())
    }

    /// Whether a unit above it could not be rendered, so that its being in one revision alone means nothing.
    pub fn is_cut_off(&self, units: &Units) -> bool {
        let is_below_failure = |(side, node): (usize, &Option<Node>)| {
            let above = |node: &Node| units.get(node.parent.as_ref()?);
            std::iter::successors(node.as_ref().and_then(above), |pair| above(pair.0[side].as_ref()?))
                .any(|pair| pair.failure().is_some())
        };
        self.0.iter().enumerate().any(is_below_failure)
    }
}

impl Renders {
    fn get(&self, title: &str, recipe: &Arc<Recipe>) -> Option<&Rendered> {
        self.0
            .get(title)?
            .iter()
            .find(|(own, _)| Arc::ptr_eq(own, recipe) || own == recipe)
            .map(|(_, rendered)| rendered)
    }
}

pub(crate) fn walk(starts: &[Start], renders: &mut Renders, cx: &Context) -> Result<Units> {
    let (mut units, mut referable) = (Units::new(), [HashMap::new(), HashMap::new()]);
    for _ in 0..MOST_ROUNDS {
        units = lay_out(starts, &units, &referable, renders, cx)?;
        let found = [0, 1].map(|side| referable_in(&units, side));
        if found != referable {
            referable = found;
            continue;
        }
        let mut jobs = Vec::new();
        for title in Reach::of(&units, &referable, cx).wanted(&units) {
            let mut recipes: Vec<_> =
                units[title].nodes().filter(|node| node.rendered.is_none()).map(|node| &node.recipe).collect();
            recipes.dedup();
            jobs.extend(recipes.into_iter().map(|recipe| (title, recipe)));
        }
        if jobs.is_empty() {
            return Ok(units);
        }
        cx.progress.expect(jobs.len());
        let results = in_parallel(&jobs, |(title, recipe)| cx.render(title, recipe));
        for ((title, recipe), rendered) in jobs.into_iter().zip(results) {
            renders.0.entry(title.to_owned()).or_default().push((recipe.clone(), rendered));
        }
    }
    bail!("its units nest too deeply, or define each other's variables in a circle")
}

/// The units that can be seen so far. A recipe of the `earlier` round holds while all that it looked up does.
fn lay_out(
    starts: &[Start],
    earlier: &Units,
    referable: &[HashMap<String, Value>; 2],
    renders: &Renders,
    cx: &Context,
) -> Result<Units> {
    let mut units = Units::new();
    for side in [0, 1] {
        let planner = cx.planner(side, &referable[side]);
        let mut level: Vec<_> = starts.iter().filter_map(|start| Some((start.units[side].clone()?, None))).collect();
        for depth in 0.. {
            let recipes = in_parallel(&level, |(unit, _)| {
                let known = earlier.get(&unit.title()).and_then(|pair| pair.0[side].as_ref());
                let is_current = |node: &&Node| {
                    let stands =
                        |object: &Value| referable[side].get(&title_of(object)).is_none_or(|now| now == object);
                    let is_lacking = |(kind, name): &(String, String)| {
                        !referable[side]
                            .values()
                            .any(|object| object.kind() == kind && (name.is_empty() || object.name() == name))
                    };
                    *node.unit == *unit
                        && node.recipe.references.iter().all(stands)
                        && node.recipe.missing.iter().all(is_lacking)
                };
                known.filter(is_current).map_or_else(|| Arc::new(unit.plan(&planner)), |node| node.recipe.clone())
            });
            let mut next = Vec::new();
            for ((unit, parent), recipe) in level.into_iter().zip(recipes) {
                let title = unit.title();
                let slot = &mut units.entry(title.clone()).or_default().0[side];
                if slot.is_none() {
                    let rendered = renders.get(&title, &recipe).cloned();
                    let node = slot.insert(Node { unit: Arc::new(unit), parent, depth, recipe, rendered });
                    next.extend(
                        node.objects().iter().filter_map(Unit::defined_by).map(|child| (child, Some(title.clone()))),
                    );
                }
            }
            anyhow::ensure!(units.len() + next.len() <= MOST_UNITS, "it has more than the limit of {MOST_UNITS} units");
            level = next;
            if level.is_empty() {
                break;
            }
        }
    }
    Ok(units)
}

fn referable_in(units: &Units, side: usize) -> HashMap<String, Value> {
    let objects = units.values().filter_map(|pair| pair.0[side].as_ref()).flat_map(Node::objects);
    objects
        .filter(|object| REFERABLE.contains(&object.kind()))
        .map(|object| (title_of(object), object.clone()))
        .collect()
}
