//! What a unit's controller has recorded as deployed.

use super::{helm, helm_release};
use crate::model::{Json, Kind, Object};

/// The objects in a unit's status that are of a kind which rules know, each with its name alone. None if it has no
/// such list, as a manifest has not, nor a HelmRelease before Flux 2.8.
pub(crate) fn of(unit: &Object) -> Option<Vec<Object>> {
    if unit.is(Kind::Application) || unit.is(Kind::ApplicationSet) {
        let resources = unit.at("status").get("resources")?.items().iter();
        let entries =
            resources.map(|it| ["namespace", "name", "group", "kind"].map(|key| it[key].text().unwrap_or("")));
        return Some(entries.filter_map(named).collect());
    }
    // `ObjMetadata` in fluxcd/cli-utils. Only the name of a role or its binding can hold an underscore.
    let ids = unit.at("status.inventory").get("entries")?.items().iter().filter_map(|entry| entry["id"].text());
    Some(ids.filter_map(|id| Vec::from_iter(id.split('_')).try_into().ok()).filter_map(named).collect())
}

fn named([namespace, name, group, kind]: [&str; 4]) -> Option<Object> {
    let metadata = Json::map([("namespace", namespace.into()), ("name", name.into())]);
    Some(Object::of_kind(Kind::find(group, kind)?, Json::map([("metadata", metadata)])))
}

/// Whether what a unit deploys is in another cluster than the unit itself.
pub(crate) fn is_elsewhere(unit: &Object) -> bool {
    let [server, name] = ["server", "name"].map(|key| unit.at("spec.destination")[key].text());
    unit.at("spec.kubeConfig").is_map()
        || server.is_some_and(|server| !server.starts_with("https://kubernetes.default.svc"))
        || name.is_some_and(|name| name != "in-cluster")
}

/// The manifest that a unit has for one of its live objects, as far as its deletion goes. None if that leaves it alone.
pub(crate) fn as_deployed(unit: &Object, live: &Object) -> Option<Object> {
    if unit.is(Kind::HelmRelease) { helm::as_released(live) } else { Some(live.clone()) }
}

/// The HelmRelease whose labels an object has, as `namespace/name`.
pub(crate) fn helm_release_of(live: &Object) -> Option<String> {
    let [namespace, name] = helm_release::ORIGIN.map(|key| live.label(key).text());
    Some([namespace?, name?].join("/"))
}
