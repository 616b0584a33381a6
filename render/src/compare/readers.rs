//! Which units read each path.

use std::collections::{HashMap, HashSet};

use super::{
    candidates::Candidate,
    graph::{ClusterGraph, SIDES},
};
use crate::units::{Root, Unit};

#[derive(Default)]
pub(super) struct Readers {
    /// For each side.
    by_path: [HashMap<String, Vec<Reader>>; 2],
    /// The ids of the deployed entry points that lead to a unit other than a HelmRelease.
    pub deployers: HashSet<String>,
}

#[derive(Clone)]
pub(super) struct Reader {
    pub key: String,
    pub entry_point: String,
    pub namespace: String,
    /// It is a Flux or Argo CD object, and not a bare overlay, chart or folder.
    pub is_defined: bool,
    is_chart: bool,
    is_deployed: bool,
    has_failed: bool,
}

impl Readers {
    pub fn of(clusters: &[ClusterGraph]) -> Self {
        let mut readers = Self::default();
        for cluster in clusters {
            let (graph, is_deployed) = (&cluster.graph, cluster.is_deployed());
            for (side, (key, pair)) in graph.0.iter().flat_map(|candidate| SIDES.map(|side| (side, candidate))) {
                let Some(node) = &pair.nodes[side] else { continue };
                let (unit, recipe) = (&node.plan.unit, &node.plan.recipe);
                if is_deployed && !matches!(unit, Unit::Root(_) | Unit::HelmRelease(_)) {
                    readers.deployers.insert(node.entry_point.clone());
                }
                let reader = Reader {
                    key: key.clone(),
                    entry_point: node.entry_point.clone(),
                    namespace: recipe.namespace.clone(),
                    is_defined: unit.root().is_none(),
                    is_chart: matches!(unit.root(), Some(Root::Chart(..))),
                    is_deployed,
                    has_failed: node.plan.error().is_some(),
                };
                for path in &recipe.inputs {
                    readers.by_path[side].entry(path.clone()).or_default().push(reader.clone());
                }
            }
        }
        readers
    }

    pub fn read(&self, path: &str, side: usize) -> bool {
        self.by_path[side].contains_key(path)
    }

    /// Whether one that is deployed reads it, at either revision.
    pub fn deploy(&self, path: &str) -> bool {
        self.by_path.iter().filter_map(|readers| readers.get(path)).flatten().any(|reader| reader.is_deployed)
    }

    /// A unit of another entry point that deploys a candidate, if each of its files has one that `counts`.
    pub fn deployer_of(&self, candidate: &Candidate, side: usize, counts: &dyn Fn(&Reader) -> bool) -> Option<&Reader> {
        if candidate.given.is_some() {
            return None;
        }
        let id = candidate.id();
        let deploys = |reader: &&Reader| {
            // What a unit that fails would deploy is judged on its own too, as is a chart that another depends on.
            let is_effective = !(reader.has_failed && reader.is_defined || reader.is_chart) || candidate.is_manifest();
            let outranks =
                (reader.is_deployed || !candidate.is_deployed) && (reader.is_defined || !candidate.is_cluster);
            reader.entry_point != id && is_effective && outranks && counts(reader)
        };
        let readers = candidate.files.iter().map(|file| self.by_path[side].get(file)?.iter().find(deploys));
        readers.collect::<Option<Vec<_>>>()?.pop()
    }
}
