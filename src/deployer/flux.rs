//! A Flux Kustomization. `ssa/` is in fluxcd/pkg, and "the controller" is
//! `internal/controller/kustomization_controller.go` in fluxcd/kustomize-controller.

use super::{
    annotation::Marker,
    force::{Force, Forced},
    name::Deployer,
    options::Options,
    tool::Tool,
};
use crate::model::{Field, Object, ownership};

/// A key and its value.
pub(super) type Directive = (&'static str, &'static str);

const NO_PRUNE: Directive = ("kustomize.toolkit.fluxcd.io/prune", "disabled");
const NO_RECONCILE: Directive = ("kustomize.toolkit.fluxcd.io/reconcile", "disabled");
const IGNORE: Directive = ("kustomize.toolkit.fluxcd.io/ssa", "Ignore");
const IF_NOT_PRESENT: Directive = ("kustomize.toolkit.fluxcd.io/ssa", "IfNotPresent");
const MERGE: Directive = ("kustomize.toolkit.fluxcd.io/ssa", "Merge");
const FORCE: Directive = ("kustomize.toolkit.fluxcd.io/force", "enabled");

/// The labels with its namespace and its name. It deletes only what has its own.
pub(super) const OWNER: [&str; 2] = ["kustomize.toolkit.fluxcd.io/namespace", "kustomize.toolkit.fluxcd.io/name"];

pub(super) struct Flux;

impl Tool for Flux {
    /// `SetOwnerLabels` in `ssa/manager.go`
    fn tracks(&self, object: &Object) -> bool {
        OWNER.iter().all(|key| object.label(key).text().is_some())
    }

    fn field_manager(&self) -> &'static str {
        "kustomize-controller"
    }

    fn is_own_manager(&self, manager: &str) -> bool {
        manager == self.field_manager() || is_taken_over(manager)
    }

    /// `shouldSkipApply` in `ssa/manager_apply.go`, with the controller's selectors.
    fn skips(&self, manifest: &Object, live: Option<&Object>) -> bool {
        let is_excluded = |object: &Object| [NO_RECONCILE, IGNORE].iter().any(|&off| find(object, off).is_some());
        is_excluded(manifest) || live.is_some_and(|live| is_excluded(live) || find(manifest, IF_NOT_PRESENT).is_some())
    }

    /// `shouldForceApply` in `ssa/manager_apply.go` reads either copy, and `ssa/errors/immutable.go` takes any 422.
    fn force(&self, manifest: &Object, live: Option<&Object>, options: Options) -> Option<Force> {
        let on_live = live.and_then(|live| find(live, FORCE));
        let is_live = on_live.is_some();
        let (field, marker) = match find(manifest, FORCE).or(on_live) {
            Some(field) => (field, "kustomize.toolkit.fluxcd.io/force: enabled"),
            None if options.forces => (Field::at("metadata.name"), "its Kustomization's force: true"),
            None => return None,
        };
        Some(Force { by: Deployer::Flux, when: Forced::OnRefusal, is_live, field, marker })
    }

    /// `Delete` in `ssa/manager_delete.go` reads the live object, with the controller's exclusions.
    fn prunes(&self, deployed: &Object, live: &Object, _: Options) -> bool {
        let is_hand_made = |field: &Field| {
            let managers = ownership::managers_of(live, field);
            !managers.is_empty() && managers.iter().all(|manager| is_taken_over(manager))
        };
        let lasts = |field: Field| !is_hand_made(&field) || find(deployed, MERGE).is_some();
        let is_excluded = [NO_RECONCILE, IGNORE].iter().any(|&off| find(live, off).is_some());
        !is_excluded && !find(live, NO_PRUNE).is_some_and(lasts)
    }

    fn keep_marker(&self) -> Option<Marker> {
        Some(Marker { key: NO_PRUNE.0, value: NO_PRUNE.1, manager: Some("flux-client-side-apply") })
    }

    fn pause(&self) -> Option<&'static str> {
        Some("suspend the Kustomization")
    }
}

/// At each reconciliation the controller takes these managers' fields, and so removes those that Git does not have.
pub(super) fn is_taken_over(manager: &str) -> bool {
    manager.starts_with("kubectl") || manager == "before-first-apply"
}

/// `AnyInMetadata` in `ssa/utils/meta.go`: a label or an annotation, with its value in any case.
pub(super) fn find(object: &Object, (key, value): Directive) -> Option<Field> {
    let has_it =
        |map: &&str| object.json()["metadata"][map][key].text().is_some_and(|set| set.eq_ignore_ascii_case(value));
    ["annotations", "labels"].into_iter().find(has_it).map(|map| Field::at("metadata").key(map).key(key))
}
