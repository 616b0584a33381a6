//! What runs in a namespace, indexed for a scan.

use super::{Index, LISTED_WORKLOADS, grouped, or_empty};
use crate::{
    Cluster, Kind, Object,
    model::{Pod, series},
};

pub(crate) struct Inventory {
    pods_by_claim: Index<String, Object>,
    pods_by_workload: Index<String, Object>,
    /// By the uid of what they are about, the latest last.
    warnings: Index<String, Object>,
    /// Those that a pod mounts, by [`likenesses`], the newest last.
    claims_in_use: Index<String, Object>,
    /// Whether every kind of workload could be listed.
    pub knows_workloads: bool,
}

impl Inventory {
    pub(super) fn take(cluster: &dyn Cluster, namespace: &str) -> Option<Self> {
        let list = |kind| cluster.list(kind, Some(namespace)).found();
        let pods = list(Kind::Pod)?;
        let [mut events, mut claims] = [Kind::Event, Kind::Claim].map(|kind| list(kind).unwrap_or_default().to_vec());
        events.retain(|event| event.at("type") == "Warning");
        events.sort_by_cached_key(|event| event.at("lastTimestamp").time().or(event.created()));
        let pods_by_claim = by(&pods, |pod| Pod(pod).claims().map(str::to_owned).collect());
        claims.retain(|claim| or_empty(pods_by_claim.get(claim.name())).iter().any(|pod| !pod.has_finished()));
        claims.sort_by_cached_key(Object::created);
        Some(Self {
            pods_by_claim,
            pods_by_workload: by(&pods, |pod| Vec::from_iter(Pod(pod).workload_name().map(str::to_owned))),
            warnings: by(&events, |event| Vec::from_iter(event.at("involvedObject.uid").text().map(str::to_owned))),
            claims_in_use: by(&claims, likenesses),
            knows_workloads: LISTED_WORKLOADS.into_iter().all(|kind| list(kind).is_some()),
        })
    }

    pub fn pods_mounting(&self, claim: &str) -> impl Iterator<Item = Pod<'_>> {
        or_empty(self.pods_by_claim.get(claim)).iter().map(Pod)
    }

    /// Those of any workload of this name.
    pub fn pods_of(&self, workload: &str) -> impl Iterator<Item = Pod<'_>> {
        or_empty(self.pods_by_workload.get(workload)).iter().map(Pod)
    }

    /// The messages of the warning Events about an object, the latest first.
    pub fn warnings_about(&self, object: &Object) -> impl Iterator<Item = &str> {
        let events = or_empty(object.uid().and_then(|uid| self.warnings.get(uid)));
        events.iter().rev().filter_map(|event| event.at("message").text())
    }

    /// A claim in use that was made no earlier than this one, and looks like it.
    pub fn successor_of(&self, claim: &Object) -> Option<&Object> {
        let mut newest = likenesses(claim).into_iter().filter_map(|likeness| self.claims_in_use.get(&likeness)?.last());
        newest.find(|other| other.created() >= claim.created())
    }
}

/// What a rename tends to leave as it was: the ordinal and the component, with the application or the start of the name.
fn likenesses(claim: &Object) -> Vec<String> {
    let label = |keys: [&str; 2]| keys.into_iter().find_map(|key| claim.label(key).text());
    let place =
        (series::split(claim.name()).map(|(_, ordinal)| ordinal), label(["app.kubernetes.io/component", "component"]));
    let application = label(["app.kubernetes.io/name", "app"]);
    application.into_iter().chain(claim.name().split('-').next()).map(|word| format!("{word} {place:?}")).collect()
}

fn by(objects: &[Object], keys: impl Fn(&Object) -> Vec<String>) -> Index<String, Object> {
    grouped(objects.iter().flat_map(|object| keys(object).into_iter().map(|key| (key, object.clone()))))
}
