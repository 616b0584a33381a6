//! The claims that a controller makes for an object, and finds again by their names alone.

use std::ops::Range;

use super::{Field, Json};

/// Claims named `<stem>-<ordinal>`, to which some operators add a suffix.
#[derive(Clone, Debug)]
pub struct ClaimSeries {
    /// The part that these claims play in their owner, which stays the same when the owner is renamed.
    pub(crate) role: String,
    pub(crate) stem: String,
    suffix: String,
    /// Whether there is one claim, whose whole name is the stem.
    is_single: bool,
    /// Those in use, or none if the controller picks each name's end itself.
    pub(crate) ordinals: Option<Range<i64>>,
    /// Where the owner declares them.
    pub(crate) field: Field,
    /// Whether deleting the owner deletes them.
    pub goes_with_owner: bool,
    /// Whether its operator deletes them itself, and does not leave that to their owner references.
    pub(crate) is_deleted_by_operator: bool,
    /// Whether new ones start with data, from a source or an existing volume.
    pub(crate) is_seeded: bool,
    /// The labels that its controller gives each of them, where those are known.
    pub labels: Option<Json>,
    /// That of its owner, if the owner is stored.
    pub(super) owner_uid: Json,
}

impl ClaimSeries {
    pub(super) fn new(role: impl Into<String>, stem: String, field: Field) -> Self {
        Self {
            role: role.into(),
            stem,
            suffix: String::new(),
            is_single: false,
            ordinals: None,
            field,
            goes_with_owner: false,
            is_deleted_by_operator: false,
            is_seeded: false,
            labels: None,
            owner_uid: Json::Null,
        }
    }

    /// An owner that is scaled to 0 may still have its first pod's claims.
    pub(super) fn numbered(self, first: i64, replicas: &Json) -> Self {
        Self { ordinals: Some(first..first.saturating_add(replicas.int().unwrap_or(1).max(1))), ..self }
    }

    pub(super) fn ending(self, suffix: impl Into<String>) -> Self {
        Self { suffix: suffix.into(), ..self }
    }

    pub(super) fn single(self) -> Self {
        Self { is_single: true, ordinals: Some(0..1), ..self }
    }

    pub(super) fn going_with_owner(self, goes_with_owner: bool) -> Self {
        Self { goes_with_owner, ..self }
    }

    pub(super) fn deleted_by_operator(self, is_deleted: bool) -> Self {
        Self { is_deleted_by_operator: is_deleted, ..self.going_with_owner(is_deleted) }
    }

    /// Whether they go with their owner, given whether its deletion orphans its dependents.
    pub(crate) fn is_lost_with_owner(&self, orphans: bool) -> bool {
        if orphans { self.is_deleted_by_operator } else { self.goes_with_owner }
    }

    pub(super) fn seeded(self, is_seeded: bool) -> Self {
        Self { is_seeded, ..self }
    }

    fn of_set(self, set: &Json) -> Self {
        Self {
            labels: Some(set.at("spec.selector.matchLabels").clone()),
            owner_uid: set.at("metadata.uid").clone(),
            ..self
        }
    }

    /// The ordinal for which the controller would look a claim of this name up.
    pub fn ordinal_of(&self, claim: &str) -> Option<i64> {
        let (stem, ordinal) = if self.is_single { (claim, 0) } else { split(claim.strip_suffix(&self.suffix)?)? };
        (stem == self.stem).then_some(ordinal)
    }

    /// Whether one of its owner's replicas uses a claim of this name.
    pub fn has_replica_on(&self, claim: &str) -> bool {
        self.ordinal_of(claim).zip(self.ordinals.as_ref()).is_some_and(|(ordinal, in_use)| in_use.contains(&ordinal))
    }

    /// Whether a claim is named as these are, with a number or, where the controller picks that part, any word.
    pub(crate) fn could_name(&self, claim: &str) -> bool {
        let picked = || claim.strip_prefix(&self.stem)?.strip_suffix(&self.suffix)?.strip_prefix('-');
        let has_picked_word = self.ordinals.is_none() && !self.suffix.is_empty();
        self.ordinal_of(claim).is_some() || (has_picked_word && picked().is_some_and(|word| !word.contains('-')))
    }

    /// The same for any two series that have the same claims.
    pub(crate) fn pattern(&self) -> (&str, &str) {
        (&self.stem, &self.suffix)
    }

    /// That of the claim with this ordinal.
    pub fn name(&self, ordinal: i64) -> String {
        if self.is_single { self.stem.clone() } else { format!("{}-{ordinal}{}", self.stem, self.suffix) }
    }

    /// The names of the claims in use, where they can be told.
    pub(crate) fn names(&self) -> impl Iterator<Item = String> {
        self.ordinals.clone().into_iter().flatten().map(|ordinal| self.name(ordinal))
    }

    /// The first claim's name, with `*` for a part that cannot be told.
    pub(crate) fn first(&self) -> String {
        self.names().next().unwrap_or_else(|| format!("{}-*{}", self.stem, self.suffix))
    }
}

/// The name of a claim or a pod, split into its stem and its ordinal as a controller writes one: `db-01` has none.
pub fn split(name: &str) -> Option<(&str, i64)> {
    let (stem, ordinal) = name.rsplit_once('-')?;
    let number: i32 = ordinal.parse().ok()?;
    (number.to_string() == ordinal).then_some((stem, number.into()))
}

/// Whether a claim with this spec starts with data: a copy, or a volume that exists already.
pub(crate) fn is_seeded(spec: &Json) -> bool {
    ["dataSource", "dataSourceRef", "volumeName", "selector"].iter().any(|key| !spec[key].is_empty())
}

pub(super) fn is_deleted_by(retention_policy: &Json) -> bool {
    retention_policy["whenDeleted"] == "Delete"
}

/// Its `metadata.name`.
pub fn name_of(object: &Json) -> &str {
    object.at("metadata.name").text().unwrap_or_default()
}

pub(super) fn of_stateful_set(set: &Json) -> Vec<ClaimSeries> {
    let spec = &set["spec"];
    let series = |(position, template): (usize, &Json)| {
        let field = Field::at("spec.volumeClaimTemplates").index(position).then("metadata.name");
        ClaimSeries::new(name_of(template), format!("{}-{}", name_of(template), name_of(set)), field)
            .numbered(spec.at("ordinals.start").int().unwrap_or(0), &spec["replicas"])
            .going_with_owner(is_deleted_by(&spec["persistentVolumeClaimRetentionPolicy"]))
            .seeded(is_seeded(&template["spec"]))
            .of_set(set)
    };
    spec["volumeClaimTemplates"].items().iter().enumerate().map(series).collect()
}
