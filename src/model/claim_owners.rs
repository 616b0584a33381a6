//! The kinds whose controllers make claims.

use super::{Claim, ClaimSeries, Json, Kind, Object, Workload, operators::Operator, series};

impl Kind {
    /// Whether it is a workload, a claim, or an operator's resource that has claims.
    pub fn runs_pods_or_holds_data(self) -> bool {
        self == Self::Claim || self.traits().pods.is_some() || self.has_series()
    }

    /// Whether a controller makes claims for objects of this kind.
    pub(crate) fn has_series(self) -> bool {
        self == Self::StatefulSet || self.has_operator()
    }
}

impl Object {
    pub(crate) fn operator(&self) -> Option<&'static Operator> {
        self.kind()?.operator()
    }

    /// The claims that its controller makes for it.
    pub fn series(&self) -> Vec<ClaimSeries> {
        match self.operator() {
            Some(operator) => operator.topology_of(self.json()).storage().map(|it| it.series.clone()).collect(),
            None if self.is(Kind::StatefulSet) => series::of_stateful_set(self.json()),
            None => Vec::new(),
        }
    }

    /// Calls `each` with those, what they are made from, and how many of them its replicas need.
    pub(crate) fn map_series<T>(&self, mut each: impl FnMut(&ClaimSeries, Claim, i64) -> T) -> Vec<T> {
        let Some(operator) = self.operator() else {
            let replicas = Workload::of(self).map_or(0, Workload::replicas);
            let templates = self.series().into_iter().zip(Claim::templates_in(self));
            return templates.map(|(series, template)| each(&series, template, replicas)).collect();
        };
        let topology = operator.topology_of(self.json());
        let volumes =
            topology.groups.iter().flat_map(|group| group.storage.iter().map(move |storage| (group, storage)));
        let mapped = volumes.map(|(group, storage)| {
            let numbered = storage.series.ordinals.as_ref().map(|ordinals| ordinals.end.saturating_sub(ordinals.start));
            let replicas = numbered.into_iter().chain(group.replicas.int()).min().unwrap_or(1);
            each(&storage.series, Claim::of_storage(self, storage), replicas)
        });
        mapped.collect()
    }

    /// Whether this is a claim that the controller of `owner` has made for it, or would use.
    pub fn is_claim_of(&self, owner: &Object) -> bool {
        owner.series().iter().any(|series| series.holds(self))
    }
}

impl ClaimSeries {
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
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_sets_claim_has_the_canonical_name_and_the_labels_or_a_replica() {
        let set = json!({"metadata": {"name": "db"}, "spec": {
            "replicas": 2, "selector": {"matchLabels": {"app": "db"}}, "volumeClaimTemplates": [{"metadata": {"name": "data"}}],
        }});
        let series = series::of_stateful_set(&Json::from(&set)).remove(0);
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
