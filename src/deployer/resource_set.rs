//! A ResourceSet: `internal/controller/resourceset_controller.go` in controlplaneio-fluxcd/flux-operator.
//!
//! It applies as a Kustomization does, and reads none of its annotations.

use super::{
    annotation::Marker,
    flux::{self, Directive},
    force::{Force, Forced},
    name::Deployer,
    options::Options,
    tool::Tool,
};
use crate::model::{Field, Object};

const NO_PRUNE: Directive = ("fluxcd.controlplane.io/prune", "disabled");
pub(super) const NO_RECONCILE: Directive = ("fluxcd.controlplane.io/reconcile", "disabled");
pub(super) const FORCE: Directive = ("fluxcd.controlplane.io/force", "enabled");

pub(super) struct ResourceSet;

impl Tool for ResourceSet {
    fn tracks(&self, object: &Object) -> bool {
        object.label("resourceset.fluxcd.controlplane.io/name").text().is_some()
    }

    fn field_manager(&self) -> &'static str {
        "flux-operator"
    }

    fn is_own_manager(&self, manager: &str) -> bool {
        manager == self.field_manager() || flux::is_taken_over(manager)
    }

    fn force(&self, manifest: &Object, live: Option<&Object>, options: Options) -> Option<Force> {
        let on_live = live.and_then(|live| flux::find(live, FORCE));
        let is_live = on_live.is_some();
        let (field, marker) = match flux::find(manifest, FORCE).or(on_live) {
            Some(field) => (field, "fluxcd.controlplane.io/force: enabled"),
            None if options.forces => (Field::at("metadata.name"), "its ResourceSet's fluxcd.controlplane.io/force"),
            None => return None,
        };
        Some(Force { by: Deployer::Flux, when: Forced::OnRefusal, is_live, field, marker })
    }

    fn prunes(&self, _: &Object, live: &Object, _: Options) -> bool {
        flux::find(live, NO_PRUNE).is_none()
    }

    fn keep_marker(&self) -> Option<Marker> {
        Some(Marker { key: NO_PRUNE.0, value: NO_PRUNE.1, manager: Some("flux-client-side-apply") })
    }

    fn pause(&self) -> Option<&'static str> {
        Some("suspend the ResourceSet")
    }
}
