//! Operators that recreate their StatefulSets.

pub(super) mod claim_template_type_meta;
pub(super) mod competing_operators;
pub(crate) mod operator_recreates;
#[expect(clippy::module_inception, reason = "the rule and its policy share a name")]
pub(super) mod recreate_loop;
