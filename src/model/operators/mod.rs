//! What is known of the operators that run databases. A new one is a file in `table/`, and a row among the kinds.

mod comparison;
mod edit;
mod fact;
mod field_value;
#[cfg(feature = "schema")]
pub(super) mod sheet;
pub(super) mod table;
mod topology;
mod wording;

use std::rc::Rc;

pub(crate) use edit::{EditKind, ResourceEdit, Side};
pub(crate) use fact::{Fact, Neighbour, Outcome, Surroundings};
pub(crate) use table::prometheus::TEMPLATE as PROMETHEUS_TEMPLATE;
pub(crate) use topology::{Group, Storage, Topology};

use self::field_value::FieldValue;
use super::{Json, field_type::FieldType};

/// An operator, as it treats one kind of resource.
pub(crate) struct Operator {
    #[cfg_attr(not(feature = "schema"), expect(dead_code, reason = "only the manual shows it"))]
    pub title: &'static str,
    /// The release that the facts are of, unless one names others.
    #[cfg_attr(not(feature = "schema"), expect(dead_code, reason = "only the manual shows it"))]
    pub release: &'static str,
    /// Where the facts come from, in Markdown.
    #[cfg_attr(not(feature = "schema"), expect(dead_code, reason = "only the manual shows it"))]
    pub sources: &'static str,
    /// How the repositories of its own images end, if a fact depends on its release.
    pub images: &'static [&'static str],
    /// The fields that `topology` and the facts read. Their values may be printed.
    pub fields: FieldType,
    topology: fn(&FieldValue) -> Topology,
    /// The first that fits an edit holds.
    pub facts: &'static [&'static [Fact]],
}

impl Operator {
    pub fn topology_of(&self, resource: &Json) -> Topology {
        (self.topology)(&FieldValue::root(resource))
    }

    pub fn side(&self, resource: &Json) -> Side {
        Side::new(resource.clone(), Rc::new(self.topology_of(resource)))
    }

    /// What changes between two states of a resource, as far as the operator's storage, version and groups go.
    pub fn edits(&self, old: &Side, new: &Side) -> Vec<ResourceEdit> {
        let mut settings: Vec<_> = self.all_facts().filter_map(|fact| fact.edit.setting()).collect();
        settings.sort_unstable();
        settings.dedup();
        comparison::between(old, new, &settings)
    }

    pub fn all_facts(&self) -> impl Iterator<Item = &'static Fact> + Clone + use<> {
        self.facts.iter().copied().flatten()
    }

    /// The facts that may hold for an edit, in the order in which they are tried. The last needs no lookup.
    pub fn candidates(&self, edit: &ResourceEdit) -> Vec<&'static Fact> {
        let mut facts: Vec<_> = self.all_facts().chain(fact::FALLBACKS).filter(|fact| fact.concerns(edit)).collect();
        if let Some(last) = facts.iter().position(|fact| !fact.needs_surroundings()) {
            facts.truncate(last + 1);
        }
        facts
    }

    /// What the operator does with an edit. None for one that is no concern of its storage.
    pub fn answer(&self, edit: &ResourceEdit, surroundings: &dyn Surroundings) -> Option<&'static Fact> {
        self.candidates(edit).into_iter().find(|fact| fact.holds_in(surroundings, edit))
    }
}
