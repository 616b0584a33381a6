//! The claims that a controller makes for an object, and finds again by their names alone.

use std::ops::Range;

use super::{Field, Json, Object};

/// Claims named `<stem>-<ordinal>`.
#[derive(Clone, Debug)]
pub struct ClaimSeries {
    /// The part that these claims play in their owner, which stays the same when the owner is renamed.
    pub(crate) role: String,
    pub(crate) stem: String,
    /// Those in use, or none if the controller picks each name's end itself.
    pub(crate) ordinals: Option<Range<i64>>,
    /// Where the owner declares them.
    pub(crate) field: Field,
    /// Whether deleting the owner deletes them.
    pub goes_with_owner: bool,
    /// Whether its operator deletes them itself, and does not leave that to their owner references.
    is_deleted_by_operator: bool,
    /// Whether new ones start with data, from a source or an existing volume.
    pub(crate) is_seeded: bool,
    /// The labels that its controller gives each of them, where those are known.
    pub labels: Option<Json>,
    /// That of its owner, if the owner is stored.
    owner_uid: Json,
}

impl ClaimSeries {
    pub(super) fn new(role: impl Into<String>, stem: String, field: Field) -> Self {
        Self {
            role: role.into(),
            stem,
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
        let (stem, ordinal) = split(claim)?;
        (stem == self.stem).then_some(ordinal)
    }

    /// Whether one of its owner's replicas uses a claim of this name.
    pub fn has_replica_on(&self, claim: &str) -> bool {
        self.ordinal_of(claim).zip(self.ordinals.as_ref()).is_some_and(|(ordinal, in_use)| in_use.contains(&ordinal))
    }

    /// Whether a claim is one of these. Its name alone does not show that: a backup may be called `data-db-20241201`.
    pub fn holds(&self, claim: &Object) -> bool {
        let is_labelled = |labels: &Json| {
            !labels.is_empty() && labels.entries().all(|(key, value)| claim.label(key).scalar() == value.scalar())
        };
        let is_owner = |owner: &Json| !self.owner_uid.is_null() && owner["uid"] == self.owner_uid;
        let is_marked = self.labels.as_ref().is_none_or(is_labelled)
            || claim.at("metadata.ownerReferences").items().iter().any(is_owner);
        self.has_replica_on(claim.name()) || (self.ordinal_of(claim.name()).is_some() && is_marked)
    }

    /// That of the claim with this ordinal.
    pub fn name(&self, ordinal: i64) -> String {
        format!("{}-{ordinal}", self.stem)
    }

    /// The names of the claims in use, where they can be told.
    pub(crate) fn names(&self) -> impl Iterator<Item = String> {
        self.ordinals.clone().into_iter().flatten().map(|ordinal| self.name(ordinal))
    }

    /// The first claim's name, with `*` for an end that cannot be told.
    pub(crate) fn first(&self) -> String {
        self.names().next().unwrap_or_else(|| format!("{}-*", self.stem))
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

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::Kind;

    #[test]
    fn a_sets_claim_has_the_canonical_name_and_the_labels_or_a_replica() {
        let set = json!({"metadata": {"name": "db"}, "spec": {
            "replicas": 2, "selector": {"matchLabels": {"app": "db"}}, "volumeClaimTemplates": [{"metadata": {"name": "data"}}],
        }});
        let series = of_stateful_set(&Json::from(&set)).remove(0);
        let held = |app: &str| {
            let names =
                ["data-db-0", "data-db-1", "data-db-2", "data-db-20241201", "data-db-01", "data-db-+1", "data-db"];
            let claim = |name| Json::from(&json!({"metadata": {"name": name, "labels": {"app": app}}}));
            Vec::from_iter(names.into_iter().filter(|name| series.holds(&Object::of_kind(Kind::Claim, claim(*name)))))
        };
        assert_eq!(held("backup"), ["data-db-0", "data-db-1"]);
        assert_eq!(held("db"), ["data-db-0", "data-db-1", "data-db-2", "data-db-20241201"]);
    }
}
