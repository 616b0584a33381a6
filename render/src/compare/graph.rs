//! The units of one cluster at both revisions, each with what it reads and the unit that defines it.

use std::{
    collections::BTreeMap,
    iter::successors,
    sync::{Arc, OnceLock},
};

use serde_json::Value;
use statewarden_manifests::InputError;

use crate::{
    build::Render,
    data::ObjectKey,
    error::RenderError,
    secrets::Redaction,
    units::{Given, Recipe, RenderStep, Resolved, Root, Summary, Unit},
};

pub(super) const BASE: usize = 0;
pub(super) const HEAD: usize = 1;
pub(super) const SIDES: [usize; 2] = [BASE, HEAD];

pub(super) type Rendered = Result<Arc<Render>, RenderError>;

/// A unit that nothing in the repository deploys, at the base and at the head.
#[derive(Clone)]
pub(super) struct EntryPoint {
    /// Tells it from every other.
    pub id: String,
    pub units: [Option<Unit>; 2],
    pub folder: String,
    /// False if the repository has a deployer, and that does not lead here.
    pub is_deployed: bool,
    /// What the settings say of it, if they name it.
    pub given: Option<Given>,
    pub predecessor: Option<Predecessor>,
    /// For a new entry point, what each of its units takes over, by the unit's key. That is the unit's base.
    pub adopted: BTreeMap<String, Root>,
}

/// Why an entry point that only the base has may have been applied. It is not judged itself: `takeover` compares its
/// objects with those that other units gain.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Predecessor {
    /// A cluster that was there begins to deploy it, perhaps into a namespace that it does not name.
    NewlyDeployed,
    /// The change builds environments on it.
    Base,
}

/// A unit with its recipe, and what has been worked out from that.
pub(super) struct PlannedUnit {
    pub unit: Unit,
    pub recipe: Recipe,
    /// The recipe holds for as long as these objects resolve the same.
    pub lookups: Vec<(ObjectKey, Resolved)>,
    pub rendered: OnceLock<Rendered>,
    summary: OnceLock<Summary>,
}

/// A unit in one revision.
#[derive(Clone)]
pub(super) struct Node {
    pub plan: Arc<PlannedUnit>,
    pub parent: Option<String>,
    /// The id of the entry point that leads to it.
    pub entry_point: String,
    /// The cluster that its definition is in. Empty for the entry point's own.
    pub home: String,
    pub depth: usize,
    /// It is made for each pull request.
    pub is_preview: bool,
}

/// A unit at the base and at the head.
#[derive(Default)]
pub(super) struct Pair {
    pub nodes: [Option<Node>; 2],
    is_changed: OnceLock<bool>,
}

/// The units of a cluster, by a key that is usually the unit's title.
#[derive(Default)]
pub(super) struct Graph(pub BTreeMap<String, Pair>);

/// The entry points that share a cluster, and all that they lead to.
pub(super) struct ClusterGraph {
    pub entry_points: Vec<EntryPoint>,
    pub graph: Graph,
}

impl ClusterGraph {
    pub fn is_deployed(&self) -> bool {
        self.entry_points[0].is_deployed
    }
}

impl PlannedUnit {
    pub fn new(unit: Unit, recipe: Recipe, lookups: Vec<(ObjectKey, Resolved)>) -> Self {
        Self { unit, recipe, lookups, rendered: OnceLock::new(), summary: OnceLock::new() }
    }

    /// As the next deploy of the same inputs has it. Helm counts its revisions, and Argo CD has only the first.
    pub fn at_next_revision(&self) -> Self {
        let mut recipe = self.recipe.clone();
        for step in &mut recipe.steps {
            if let RenderStep::Helm(install) = step {
                install.is_next_revision = self.unit.is_helm_release();
            }
        }
        Self::new(self.unit.clone(), recipe, Vec::new())
    }

    pub fn summary(&self) -> &Summary {
        self.summary.get_or_init(|| Summary::of(&self.recipe))
    }

    pub fn objects(&self) -> &[Value] {
        self.render().map_or(&[], |render| &render.objects)
    }

    pub fn overwritten(&self) -> &[InputError] {
        self.render().map_or(&[], |render| &render.overwritten)
    }

    fn render(&self) -> Option<&Render> {
        self.rendered.get()?.as_deref().ok()
    }

    /// Whether both give the same objects, wherever they found their inputs.
    pub fn renders_like(&self, other: &Self) -> bool {
        let [own, other] = [self, other].map(|Self { recipe, .. }| {
            (&recipe.steps, &recipe.namespace, &recipe.variables, &recipe.metadata, &recipe.apis, &recipe.error)
        });
        own == other
    }

    pub fn error(&self) -> Option<&RenderError> {
        self.recipe.error.as_ref().or_else(|| self.rendered.get()?.as_ref().err())
    }
}

impl Pair {
    pub fn new(nodes: [Option<Node>; 2]) -> Self {
        Self { nodes, is_changed: OnceLock::new() }
    }

    pub fn plan(&self, side: usize) -> Option<&Arc<PlannedUnit>> {
        self.nodes[side].as_ref().map(|node| &node.plan)
    }

    pub fn plans(&self) -> impl DoubleEndedIterator<Item = &Arc<PlannedUnit>> {
        self.nodes.iter().flatten().map(|node| &node.plan)
    }

    /// The head's, or else the base's.
    pub fn latest(&self) -> &Node {
        self.nodes.iter().flatten().next_back().expect("a pair is made for a node")
    }

    pub fn objects(&self, side: usize) -> &[Value] {
        self.plan(side).map_or(&[], |plan| plan.objects())
    }

    pub fn is_changed(&self) -> bool {
        *self.is_changed.get_or_init(|| match &self.nodes {
            [Some(old), Some(new)] => {
                old.parent != new.parent || old.plan.unit != new.plan.unit || old.plan.recipe != new.plan.recipe
            }
            _ => true,
        })
    }

    /// Where its objects go. The base's spelling holds for both sides, so that the units among them stay paired.
    pub fn cluster_below(&self) -> String {
        let first = self.nodes[BASE].as_ref().unwrap_or(self.latest());
        first.plan.unit.destination().unwrap_or_else(|| first.home.clone())
    }

    /// Whether the change takes the unit to another branch.
    pub fn has_switched(&self) -> bool {
        self.plan(BASE).zip(self.plan(HEAD)).is_some_and(|(old, new)| old.recipe.branches != new.recipe.branches)
    }

    pub fn is_rendered(&self) -> bool {
        self.plans().all(|plan| plan.rendered.get().is_some())
    }

    pub fn has_failed(&self) -> bool {
        self.plans().any(|plan| plan.error().is_some())
    }
}

impl Graph {
    /// A node, then those above it.
    pub fn upwards<'a>(&'a self, pair: &'a Pair, side: usize) -> impl Iterator<Item = &'a Node> {
        successors(pair.nodes[side].as_ref(), move |node| self.0.get(node.parent.as_ref()?)?.nodes[side].as_ref())
    }

    /// The key of a unit above it that could not be rendered, so that its being in one revision alone means nothing.
    pub fn cut_off_by<'a>(&'a self, pair: &'a Pair) -> Option<&'a str> {
        let above =
            SIDES.into_iter().flat_map(|side| self.upwards(pair, side)).filter_map(|node| node.parent.as_deref());
        above.filter(|key| self.0[*key].has_failed()).last()
    }

    /// Whether it is made from parameters that were guessed, at every revision that has it.
    pub fn is_guessed(&self, pair: &Pair) -> bool {
        SIDES.into_iter().filter(|side| pair.nodes[*side].is_some()).all(|side| {
            let mut steps = self.upwards(pair, side).zip(self.upwards(pair, side).skip(1));
            steps.any(|(node, parent)| parent.plan.recipe.guessed.contains(&node.plan.unit.title()))
        })
    }

    /// Why a unit cannot be rendered, without any secret.
    pub fn cause_of(&self, pair: &Pair, error: &RenderError) -> String {
        let secrets = self.secrets_of(pair);
        if error.is_tool_error { secrets.of_tool_error(&error.message) } else { secrets.of_message(&error.message) }
    }

    /// The secrets among a unit's inputs and its variables.
    pub fn secrets_of(&self, pair: &Pair) -> Redaction {
        let mut redaction = Redaction::default();
        for side in SIDES {
            for (distance, Node { plan, .. }) in self.upwards(pair, side).enumerate() {
                for value in plan.unit.definition().into_iter().chain(&plan.recipe.references) {
                    redaction.add(value);
                }
                if distance == 0 {
                    plan.recipe.add_secrets(&mut redaction);
                } else if plan.recipe.variables.is_some() {
                    let secrets = plan.objects().iter().filter(|object| object["kind"] == "Secret");
                    secrets.for_each(|secret| redaction.add(secret));
                }
            }
        }
        pair.plans().flat_map(|plan| plan.recipe.files.keys()).for_each(|path| redaction.spare(path));
        redaction
    }
}
