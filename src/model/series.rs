//! The claims that a controller makes for an object, and finds again by their names alone.

use std::ops::Range;

use super::{Field, Json};

/// Claims named `<stem>-<ordinal>`.
#[derive(Clone, Debug)]
pub(crate) struct Series {
    /// The part that these claims play in their owner, which stays the same when the owner is renamed.
    pub role: String,
    pub stem: String,
    /// Those in use, or none if the controller picks each name's end itself.
    pub ordinals: Option<Range<i64>>,
    /// Where the owner declares them.
    pub field: Field,
    /// Whether deleting the owner deletes them.
    pub goes_with_owner: bool,
    /// Whether new ones start with data, from a source or an existing volume.
    pub is_seeded: bool,
}

impl Series {
    pub(super) fn new(role: impl Into<String>, stem: String, field: Field) -> Self {
        Self { role: role.into(), stem, ordinals: None, field, goes_with_owner: false, is_seeded: false }
    }

    /// An owner that is scaled to 0 may still have its first pod's claims.
    pub(super) fn numbered(self, first: i64, replicas: &Json) -> Self {
        Self { ordinals: Some(first..first.saturating_add(replicas.int().unwrap_or(1).max(1))), ..self }
    }

    pub(super) fn going_with_owner(self, goes_with_owner: bool) -> Self {
        Self { goes_with_owner, ..self }
    }

    pub(super) fn seeded(self, is_seeded: bool) -> Self {
        Self { is_seeded, ..self }
    }

    pub fn name(&self, ordinal: i64) -> String {
        format!("{}-{ordinal}", self.stem)
    }

    /// The names of the claims in use, where they can be told.
    pub fn names(&self) -> impl Iterator<Item = String> {
        self.ordinals.clone().into_iter().flatten().map(|ordinal| self.name(ordinal))
    }

    /// The first claim's name, with `*` for an end that cannot be told.
    pub fn first(&self) -> String {
        self.names().next().unwrap_or_else(|| format!("{}-*", self.stem))
    }
}

/// A claim's name, split into its stem and ordinal.
pub(crate) fn split(name: &str) -> Option<(&str, i64)> {
    let (stem, ordinal) = name.rsplit_once('-')?;
    Some((stem, ordinal.parse().ok()?))
}

/// Whether a claim with this spec starts with data: a copy, or a volume that exists already.
pub(crate) fn is_seeded(spec: &Json) -> bool {
    ["dataSource", "dataSourceRef", "volumeName", "selector"].iter().any(|key| !spec[key].is_empty())
}

pub(super) fn is_deleted_by(retention_policy: &Json) -> bool {
    retention_policy["whenDeleted"] == "Delete"
}

pub(crate) fn name_of(object: &Json) -> &str {
    object.at("metadata.name").text().unwrap_or_default()
}

pub(super) fn of_stateful_set(set: &Json) -> Vec<Series> {
    let spec = &set["spec"];
    let series = |(position, template): (usize, &Json)| {
        let field = Field::at("spec.volumeClaimTemplates").index(position).then("metadata.name");
        Series::new(name_of(template), format!("{}-{}", name_of(template), name_of(set)), field)
            .numbered(spec.at("ordinals.start").int().unwrap_or(0), &spec["replicas"])
            .going_with_owner(is_deleted_by(&spec["persistentVolumeClaimRetentionPolicy"]))
            .seeded(is_seeded(&template["spec"]))
    };
    spec["volumeClaimTemplates"].items().iter().enumerate().map(series).collect()
}
