//! What the files of the table are written with.

pub(super) use crate::model::{
    ClaimSeries, Json,
    field_type::{
        CLAIM, CLAIM_SPEC, FieldType,
        FieldType::{Any, Exact, List, OneOf},
        RETENTION, RETENTION_POLICY, keys,
    },
    operators::{
        EditKind::*,
        Fact, Group, Neighbour, Operator, Outcome,
        Outcome::*,
        ResourceEdit, Storage, Topology,
        fact::{FORBIDDEN, INVALID, STALLS, STALLS_FOR_GOOD, on},
        field_value::FieldValue,
        topology::Program,
    },
    program_version::{Version, v},
    series::{is_deleted_by, name_of},
};

/// The fields of a resource, from those of its spec.
macro_rules! spec {
    ($($keys:tt)*) => { FieldType::Map(&[$crate::model::field_type::HEAD, &[("spec", keys! { $($keys)* })]]) };
}
pub(super) use spec;

/// An edit that a StatefulSet's immutable templates stand in the way of.
pub(super) const UNCHANGEABLE: Fact = on(OtherClass, STALLS).effect("cannot update its StatefulSet any more");

/// The same where a new StatefulSet would find every claim again.
pub(super) const IMMUTABLE: Fact = UNCHANGEABLE.advice(
    "Undo that edit. Or keep it, and delete the StatefulSet with --cascade=orphan for the operator to create again; \
     existing PVCs stay as they are, so first grow any that should be larger.",
);

pub(super) const UNPERSISTED: Fact =
    on(MadeEphemeral, Unpersisted).effect("starts the pods empty, and they keep nothing that they write");

/// The storage for one of a StatefulSet's claim templates.
pub(super) fn of_template(template: &FieldValue, set: &str, replicas: &Json) -> Storage {
    let name = template.then("metadata.name");
    let series = ClaimSeries::new(name.word(), format!("{}-{set}", name.word()), name.field.clone());
    Storage::of_spec(series.numbered(0, replicas), &template.then("spec"))
}

/// Whether the claims that an edit concerns are set to go with their resource.
pub(super) fn is_set_to_delete(edit: &ResourceEdit) -> bool {
    edit.old.series().iter().any(|series| series.goes_with_owner)
}

pub(super) fn changes_major(edit: &ResourceEdit) -> bool {
    edit.versions().is_some_and(|(from, to)| from.major() != to.major())
}

/// Whether a group that goes has none added in its place.
pub(super) fn has_no_successor(edit: &ResourceEdit) -> bool {
    edit.new.group().is_none()
}

pub(super) fn scales_to_zero(edit: &ResourceEdit) -> bool {
    edit.new.replicas() == Some(0)
}

/// Whether the shards of a group that goes can only move to nodes without claims, or to a successor without them.
pub(super) fn drains_to_scratch(edit: &ResourceEdit, holds_shards: fn(&Group) -> bool) -> bool {
    let is_scratch = |group: &Group| holds_shards(group) && group.storage.is_empty();
    let mut data_nodes = edit.new.topology.groups.iter().filter(|group| holds_shards(group)).peekable();
    let has_only_scratch = data_nodes.peek().is_some() && data_nodes.all(is_scratch);
    edit.old.group().is_some_and(holds_shards) && (has_only_scratch || edit.new.group().is_some_and(is_scratch))
}
