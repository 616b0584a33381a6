//! Which units read each path.

use std::collections::{HashMap, HashSet};

use super::{
    entry::Entry,
    graph::{SIDES, Walked},
};
use crate::units::{Root, Unit};

#[derive(Default)]
pub(super) struct Readers {
    /// For each side.
    by_path: [HashMap<String, Vec<Reader>>; 2],
    /// The ids of the deployed starts that lead to a Kustomization or an Application.
    pub deployers: HashSet<String>,
}

#[derive(Clone)]
pub(super) struct Reader {
    pub key: String,
    pub start: String,
    pub namespace: String,
    /// It is a unit of Flux or Argo CD.
    pub is_defined: bool,
    is_chart: bool,
    is_deployed: bool,
    has_failed: bool,
}

impl Readers {
    pub fn of(clusters: &[Walked]) -> Self {
        let mut readers = Self::default();
        for Walked { starts, graph } in clusters {
            let is_deployed = starts[0].is_deployed;
            for (side, (key, pair)) in graph.0.iter().flat_map(|entry| SIDES.map(|side| (side, entry))) {
                let Some(node) = &pair.nodes[side] else { continue };
                let (unit, recipe) = (&node.plan.unit, &node.plan.recipe);
                if is_deployed && !matches!(unit, Unit::Root(_) | Unit::HelmRelease(_)) {
                    readers.deployers.insert(node.start.clone());
                }
                let reader = Reader {
                    key: key.clone(),
                    start: node.start.clone(),
                    namespace: recipe.namespace.clone(),
                    is_defined: unit.root().is_none(),
                    is_chart: matches!(unit.root(), Some(Root::Chart(..))),
                    is_deployed,
                    has_failed: node.plan.fault().is_some(),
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

    /// A unit of another start that deploys an entry, if each of its files has one that `counts`.
    pub fn of_entry(&self, entry: &Entry, side: usize, counts: &dyn Fn(&Reader) -> bool) -> Option<&Reader> {
        let id = entry.id();
        let deploys = |reader: &&Reader| {
            // What a unit that fails would deploy is judged on its own too, as is a chart that another depends on.
            let is_effective = !(reader.has_failed && reader.is_defined || reader.is_chart) || entry.is_manifest();
            let outranks = (reader.is_deployed || !entry.is_deployed) && (reader.is_defined || !entry.is_cluster);
            reader.start != id && is_effective && outranks && counts(reader)
        };
        let readers = entry.files.iter().map(|file| self.by_path[side].get(file)?.iter().find(deploys));
        readers.collect::<Option<Vec<_>>>()?.pop()
    }
}
