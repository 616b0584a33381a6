//! What a unit's controller has recorded as deployed.

use super::{argo_cd, flux, helm, helm_release};
use crate::model::{Json, Kind, Object};

/// The objects in a unit's status, each with its name alone. None if it has no
/// such list, as a manifest has not, nor a HelmRelease before Flux 2.8.
pub(crate) fn of(unit: &Object) -> Option<Vec<Object>> {
    if unit.is(Kind::Application) || unit.is(Kind::ApplicationSet) {
        let resources = unit.at("status").get("resources")?.items().iter();
        let entries =
            resources.map(|it| ["namespace", "name", "group", "kind"].map(|key| it[key].text().unwrap_or("")));
        return Some(entries.map(named).collect());
    }
    // `ObjMetadata` in fluxcd/cli-utils. Only the name of a role or its binding can hold an underscore.
    let ids = unit.at("status.inventory").get("entries")?.items().iter().filter_map(|entry| entry["id"].text());
    Some(ids.filter_map(|id| Vec::from_iter(id.split('_')).try_into().ok()).map(named).collect())
}

fn named([namespace, name, group, kind]: [&str; 4]) -> Object {
    let metadata = Json::map([("namespace", namespace.into()), ("name", name.into())]);
    let api_version = if group.is_empty() { "v1".to_owned() } else { format!("{group}/v1") };
    let head = [("apiVersion", api_version.as_str().into()), ("kind", kind.into()), ("metadata", metadata)];
    Object::of_own_kind(Json::map(head))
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
    let is_anothers = match unit.kind()? {
        Kind::HelmRelease => return helm::as_released(live),
        Kind::Kustomization => {
            let [namespace, name] = flux::OWNER.map(|key| live.label(key).text());
            namespace.zip(name).is_some_and(|owner| owner != (unit.namespace(), unit.name()))
        }
        // The mark may have the Application's namespace before its name, and a label cuts a long name short.
        Kind::Application => argo_cd::application_of(live)
            .is_some_and(|owner| !unit.name().starts_with(owner.rsplit('_').next().unwrap_or(owner))),
        _ => false,
    };
    (!is_anothers).then(|| live.clone())
}

/// The HelmRelease whose labels an object has, as `namespace/name`.
pub(crate) fn helm_release_of(live: &Object) -> Option<String> {
    let [namespace, name] = helm_release::ORIGIN.map(|key| live.label(key).text());
    Some([namespace?, name?].join("/"))
}
