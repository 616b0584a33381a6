//! Predicts the request that applying a manifest will send to the API server.

mod merge;
mod server;

use crate::{
    Applier, Change, Cluster, Kind, Object,
    change::{Origin, States},
    model::{Hook, Json, ownership},
};

impl Change {
    /// What applying `manifest` will do, given the manifest that is `deployed` and the `live` object, where known.
    ///
    /// Without a live object, one is predicted from the deployed manifest and the default class in `cluster`.
    pub fn applied(
        manifest: &Object,
        deployed: Option<&Object>,
        live: Option<&Object>,
        applier: Applier,
        cluster: &dyn Cluster,
    ) -> Self {
        let states = match live.or(deployed) {
            // The output of `kubectl get`.
            None if manifest.is_stored() => return Self::stored(manifest.clone()),
            None => States::Create(manifest.clone()),
            Some(old) if is_made_anew(old, live.is_some(), manifest) => {
                States::Replace { old: old.clone(), new: manifest.clone() }
            }
            Some(old) => {
                let owned = owned_fields(old, deployed, applier);
                let old = server::as_stored(old, cluster);
                States::Update { new: merge::apply(&old, &owned, manifest, applier), old }
            }
        };
        Self { states, origin: Origin::Manifest { manifest: manifest.json().clone(), applier } }
    }
}

/// A hook is deleted before it runs again, and one that is only known from a render may never have run.
fn is_made_anew(old: &Object, is_live: bool, manifest: &Object) -> bool {
    Hook::of(manifest).is_some() || (Hook::of(old).is_some() && !is_live) || manifest.at("metadata.name").is_empty()
}

/// The fields that go away if the new manifest leaves them out, by the best record that there is.
fn owned_fields(old: &Object, deployed: Option<&Object>, applier: Applier) -> Json {
    let by_server =
        || ownership::managed_by(old, ownership::is_server_side_apply).filter(|_| applier == Applier::Server);
    let rendered = || deployed.filter(|deployed| !deployed.is_stored()).map(|deployed| deployed.json().clone());
    let owned = by_server()
        .or_else(rendered)
        .or_else(|| ownership::last_applied(old))
        .or_else(|| ownership::managed_by(old, |entry| entry["manager"] == "helm"))
        .unwrap_or_else(|| server::without_filled_values(old));
    // Binding takes the volume name from an applier that left it blank.
    if old.is(Kind::Claim) && owned.at("spec.volumeName").text().is_none() {
        owned.without("spec.volumeName")
    } else {
        owned
    }
}
