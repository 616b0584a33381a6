//! The fields of an existing object that go away if the new manifest leaves them out.

use super::server;
use crate::{
    Applier, Deployer, Kind, Object,
    deployer::Deployers,
    model::{Json, ownership},
};

pub(super) fn fields(old: &Object, deployed: Option<&Object>, applier: Applier, deployers: Deployers) -> Json {
    let owned = match deployers.known() {
        Some(deployer) if deployed.is_none() && deployers.adopts(old) => on_adoption(old, deployer),
        _ => by_best_record(old, deployed, applier, deployers),
    };
    // Binding takes the volume name from an applier that left it blank.
    if old.is(Kind::Claim) && owned.at("spec.volumeName").text().is_none() {
        owned.without("spec.volumeName")
    } else {
        owned
    }
}

fn on_adoption(old: &Object, deployer: Deployer) -> Json {
    if deployer.tool().inherits_from_kubectl() { ownership::last_applied(old).unwrap_or_default() } else { Json::Null }
}

fn by_best_record(old: &Object, deployed: Option<&Object>, applier: Applier, deployers: Deployers) -> Json {
    let is_own_apply =
        |entry: &Json| ownership::is_server_side_apply(entry) && deployers.may_manage(ownership::manager(entry));
    if applier == Applier::Server
        && let Some(fields) = ownership::managed_by(old, is_own_apply)
    {
        return fields;
    }
    let is_helms = |entry: &Json| Deployer::Helm.tool().is_own_manager(ownership::manager(entry));
    // kubectl goes by its own record on the object, whatever was rendered.
    let is_kubectls = old.is_stored() && deployers.known().is_none_or(|known| known == Deployer::Kubectl);
    if is_kubectls && let Some(manifest) = ownership::last_applied(old) {
        return manifest;
    }
    deployed
        .filter(|deployed| !deployed.is_stored())
        .map(|deployed| deployed.json().clone())
        .or_else(|| ownership::last_applied(old))
        .or_else(|| ownership::managed_by(old, is_helms))
        .unwrap_or_else(|| server::without_filled_values(old))
}
