//! What changed, and was not examined.

use std::collections::BTreeSet;

use serde_json::json;
use statewarden::Object;
use statewarden_manifests::InputError;

use super::{
    blame::{Blame, Provenance},
    graph::{Graph, HEAD, Pair},
    release::PairError,
};
use crate::{
    prose::listed,
    units::{Root, Unit},
};

/// A changed release that was not examined.
pub struct Failure {
    /// Its unit. An overlay, a chart, a folder or a submodule has such a kind, and its path for a name.
    pub unit: Object,
    /// The name of its cluster.
    pub cluster: String,
    /// Why, and the edit that leads to it.
    pub error: InputError,
    title: String,
    /// If the change fixes a misconfiguration of the base, the paths in which that may be.
    pub(super) fixed_paths: BTreeSet<String>,
}

impl Failure {
    pub(super) fn of_unit(
        graph: &Graph,
        pair: &Pair,
        provenance: &Provenance,
        failed: PairError,
        cluster: &str,
        blame: &Blame,
    ) -> Self {
        let (PairError { error, is_only_at_base }, unit) = (failed, &pair.latest().plan.unit);
        let (side, title) = (if is_only_at_base { "at the base, " } else { "" }, unit.title());
        let mut reported =
            InputError::new(&title, format!("{title} was not examined: {side}{}", graph.cause_of(pair, &error)));
        if let Some(place) = blame.first_cause(provenance) {
            (reported.file, reported.line, reported.column) = (place.file, Some(place.line), Some(place.column));
        }
        let mut fixed_paths = BTreeSet::new();
        // A unit that the change removes may be removed for that very error.
        if error.is_misconfiguration && (is_only_at_base || pair.plan(HEAD).is_none()) {
            fixed_paths.extend(pair.plans().flat_map(|plan| &plan.recipe.inputs).chain(provenance.paths()).cloned());
        }
        Self { unit: object_for(unit), cluster: cluster.to_owned(), error: reported, title, fixed_paths }
    }

    /// For those that fail nothing. Past the first few, they are only named.
    pub(super) fn as_notes(failures: &[Self]) -> Vec<String> {
        let (first, rest) = failures.split_at(if failures.len() > 4 { 3 } else { failures.len() });
        let titles = Vec::from_iter(BTreeSet::from_iter(rest.iter().map(|failure| &failure.title)));
        let others = (!rest.is_empty()).then(|| format!("nor could these be rendered: {}", listed(&titles)));
        first.iter().map(|failure| failure.error.message.clone()).chain(others).collect()
    }

    pub(super) fn of_path(kind: &str, path: &str, reason: &str) -> Self {
        let title = format!("{} {path}", kind.to_lowercase());
        let error = InputError::new(path, format!("{title} was not examined: {reason}"));
        Self { unit: named(kind, path), cluster: String::new(), error, title, fixed_paths: BTreeSet::new() }
    }
}

fn object_for(unit: &Unit) -> Object {
    let (kind, name) = unit.root().map_or(("Unit", ""), Root::identity);
    unit.definition().and_then(|definition| Object::from_value(definition).ok()).unwrap_or_else(|| named(kind, name))
}

fn named(kind: &str, path: &str) -> Object {
    let object = json!({"apiVersion": "statewarden/v1", "kind": kind, "metadata": {"name": path}});
    Object::from_value(&object).expect("an object of an unknown kind needs no other field")
}
