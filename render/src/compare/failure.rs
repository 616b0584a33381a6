//! What changed, and was not examined.

use std::collections::BTreeSet;

use serde_json::json;
use statewarden::Object;
use statewarden_manifests::InputError;

use super::{
    blame::{Blame, Trail},
    graph::{Graph, HEAD, Pair},
    release::Unrendered,
};
use crate::units::{Root, Unit};

/// A changed release that was not examined.
pub struct Failure {
    /// Its unit. An overlay, a chart, a folder or a submodule has such a kind, and its path for a name.
    pub unit: Object,
    /// The name of its cluster.
    pub cluster: String,
    /// Why, and the edit that leads to it.
    pub error: InputError,
    /// If the base has a mistake that the head has not, the paths in which that may be.
    pub(super) mended: BTreeSet<String>,
}

impl Failure {
    pub(super) fn of_unit(
        graph: &Graph,
        pair: &Pair,
        trail: &Trail,
        unrendered: Unrendered,
        cluster: &str,
        blame: &Blame,
    ) -> Self {
        let (Unrendered { fault, is_only_at_base }, unit) = (unrendered, &pair.latest().plan.unit);
        let (side, title) = (if is_only_at_base { "at the base, " } else { "" }, unit.title());
        let mut error =
            InputError::new(&title, format!("{title} was not examined: {side}{}", graph.cause_of(pair, &fault)));
        if let Some(place) = blame.first_cause(trail) {
            (error.file, error.line, error.column) = (place.file, Some(place.line), Some(place.column));
        }
        let mut mended = BTreeSet::new();
        // A unit that the change removes may be removed for that very mistake.
        if fault.is_mistake && (is_only_at_base || pair.plan(HEAD).is_none()) {
            mended.extend(pair.plans().flat_map(|plan| &plan.recipe.inputs).chain(trail.paths()).cloned());
        }
        Self { unit: object_for(unit), cluster: cluster.to_owned(), error, mended }
    }

    pub(super) fn of_path(kind: &str, path: &str, reason: &str) -> Self {
        let error = InputError::new(path, format!("{} {path} was not examined: {reason}", kind.to_lowercase()));
        Self { unit: named(kind, path), cluster: String::new(), error, mended: BTreeSet::new() }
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
