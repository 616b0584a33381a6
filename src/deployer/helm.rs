//! Helm 3 and 4. Paths are in helm/helm.

use super::{
    annotation::{Marker, annotation_field, items, number},
    hook::{
        Event, Hook,
        Occasion::{Failure, Install, Removal, Test, Upgrade},
        Stage::{After, Before},
    },
    name::{Applier, Deployer},
    options::Options,
    put::Put,
    tool::Tool,
};
use crate::model::{Edit, Json, Kind, Object, ownership};

pub(super) const HOOK: &str = "helm.sh/hook";
pub(super) const DELETE_POLICY: &str = "helm.sh/hook-delete-policy";
pub(super) const WEIGHT: &str = "helm.sh/hook-weight";

const RELEASE_NAME: &str = "meta.helm.sh/release-name";
const RELEASE_NAMESPACE: &str = "meta.helm.sh/release-namespace";
pub(super) const KEEP: Marker = Marker { key: "helm.sh/resource-policy", value: "keep", manager: None };
pub(super) const RENEWAL: Marker = Marker { key: DELETE_POLICY, value: "before-hook-creation", manager: None };

/// `pkg/release/v1/util/manifest_sorter.go`
static EVENTS: [Event; 10] = [
    Event::new("pre-install", &[Install], Before, "post-install"),
    Event::new("post-install", &[Install], After, "post-install"),
    Event::new("pre-upgrade", &[Upgrade], Before, "post-upgrade"),
    Event::new("post-upgrade", &[Upgrade], After, "post-upgrade"),
    Event::new("pre-rollback", &[Failure], Before, "post-rollback"),
    Event::new("post-rollback", &[Failure], After, "post-rollback"),
    Event::new("pre-delete", &[Removal], Before, "post-delete"),
    Event::new("post-delete", &[Removal], After, "post-delete"),
    Event::new("test", &[Test], After, "test"),
    Event::new("test-success", &[Test], After, "test"),
];

pub(super) struct Helm;

impl Tool for Helm {
    /// `pkg/action/validate.go`. Charts print the label `managed-by: Helm` under every tool.
    fn tracks(&self, object: &Object) -> bool {
        [RELEASE_NAME, RELEASE_NAMESPACE].iter().all(|key| object.annotation(key).text().is_some())
    }

    fn field_manager(&self) -> &'static str {
        "helm"
    }

    /// `pkg/kube/client.go` takes the program's name, which is `helm-controller` under Flux.
    fn is_own_manager(&self, manager: &str) -> bool {
        manager.contains("helm")
    }

    /// `pkg/action/upgrade.go` compares an adopted object with the new manifest alone.
    fn inherits_from_kubectl(&self) -> bool {
        false
    }

    fn applier(&self, _: &Object, live: Option<&Object>, options: Options) -> Applier {
        match is_server_side(live, options) {
            Some(false) if options.replaces => Applier::Replace,
            Some(false) => Applier::Client,
            Some(true) | None => Applier::Server,
        }
    }

    /// `internal/action/upgrade.go` in fluxcd/helm-controller ignores `force` for a server-side release.
    fn put(&self, _: &Object, live: &Object, options: Options) -> Option<Put> {
        (options.replaces && is_server_side(Some(live), options) != Some(true)).then(|| Put {
            marker: "the HelmRelease's upgrade.force",
            condition: " if its release is applied client-side, as one from before Flux 2.8 is",
            ..Put::by_flag(Some(Deployer::Helm))
        })
    }

    /// `pkg/action/validate.go`. Flux's controller takes over by default.
    fn refuses_to_adopt(&self, live: &Object, options: Options) -> bool {
        let (key, value) = OWNERSHIP.label;
        let is_marked = self.tracks(live) && live.label(key) == value;
        let is_under_flux = || ownership::managers(live).iter().any(|manager| manager == "helm-controller");
        !is_marked && !options.takes_ownership.unwrap_or_else(is_under_flux)
    }

    /// `pkg/release/v1/util/manifest_sorter.go`: one unknown event drops the whole object.
    fn hook(&self, object: &Object) -> Option<Hook> {
        object.annotation(HOOK).text()?;
        let event = |name: &str| EVENTS.iter().find(|event| event.name.eq_ignore_ascii_case(name));
        let policies = items(object.annotation(DELETE_POLICY));
        let has_policy = |policy: &str| policies.clone().any(|named| named.eq_ignore_ascii_case(policy));
        Some(Hook {
            runner: Deployer::Helm,
            field: annotation_field(HOOK),
            annotations: vec![HOOK, DELETE_POLICY],
            events: items(object.annotation(HOOK)).map(event).collect::<Option<_>>().unwrap_or_default(),
            order: number(object.annotation(WEIGHT)).unwrap_or(0),
            order_key: WEIGHT,
            // `pkg/action/hooks.go`
            is_deleted_before_each_run: policies.clone().next().is_none() || has_policy(RENEWAL.value),
            renewal: RENEWAL,
            is_scratch: has_policy("hook-succeeded"),
            // Its `hook-failed` is about the hook's own failure.
            is_deleted_on_failure: false,
        })
    }

    /// `Create` in `pkg/kube/client.go`
    fn only_creates_hooks(&self, applier: Applier) -> bool {
        applier != Applier::Server
    }

    /// `pkg/kube/client.go` reads the live annotation, letter for letter. A hook was never in the stored manifest.
    fn prunes(&self, deployed: &Object, live: &Object, _: Options) -> bool {
        self.hook(deployed).is_none() && live.annotation(KEEP.key) != KEEP.value
    }

    fn keep_marker(&self) -> Option<Marker> {
        Some(KEEP)
    }

    /// `pkg/action/resource_policy.go` reads the stored manifest, and spares an object whatever the value is.
    fn uninstalls(&self, deployed: &Object, _: &Object, _: Options) -> bool {
        self.hook(deployed).is_none() && deployed.annotation(KEEP.key).is_null()
    }
}

/// Helm 3 patches, and `pkg/action/upgrade.go` in Helm 4 goes on with a release as it was begun. None if nothing tells.
fn is_server_side(live: Option<&Object>, options: Options) -> Option<bool> {
    let is_own = |manager: &str| Helm.is_own_manager(manager);
    let written = live.filter(|live| ownership::managers(live).iter().any(|manager| is_own(manager)));
    let as_seen = written.map(|live| ownership::is_applied_by(live, is_own));
    options.is_server_side.or(as_seen).or(options.installs_server_side)
}

/// A live object as its release most likely has it: an uninstall does not see an annotation that was added by hand.
/// None for a CRD from a chart's `crds/`, which is in no release.
pub(super) fn as_released(live: &Object) -> Option<Object> {
    if live.is(Kind::Definition) && !Helm.tracks(live) {
        return None;
    }
    let field = annotation_field(KEEP.key);
    let managers = ownership::managers_of(live, &field);
    let is_hand_made = !managers.is_empty() && !managers.iter().any(|manager| Helm.is_own_manager(manager));
    Some(if is_hand_made { live.edited(&[Edit::Remove(field)]) } else { live.clone() })
}

/// What `pkg/action/validate.go` wants on an existing object before a release may take it over.
pub struct Ownership {
    pub(crate) release_key: &'static str,
    pub(crate) namespace_key: &'static str,
    pub(crate) label: (&'static str, &'static str),
}

/// The keys that Helm 3 and 4 use.
pub const OWNERSHIP: Ownership = Ownership {
    release_key: RELEASE_NAME,
    namespace_key: RELEASE_NAMESPACE,
    label: ("app.kubernetes.io/managed-by", "Helm"),
};

impl Ownership {
    /// As a merge patch.
    pub fn marks(&self, release: &str, namespace: &str) -> Json {
        let annotations = Json::map([(self.release_key, release.into()), (self.namespace_key, namespace.into())]);
        let labels = Json::map([(self.label.0, self.label.1.into())]);
        Json::map([("metadata", Json::map([("annotations", annotations), ("labels", labels)]))])
    }
}

/// The release that will deploy a manifest: that of a live object, unless the labels show that it has been renamed.
pub fn release_after<'a>(live: &'a Object, manifest: &'a Object) -> Option<&'a str> {
    match (labelled_release(live), labelled_release(manifest)) {
        (Some(was), Some(now)) if was != now => Some(now),
        (_, now) => live.annotation(RELEASE_NAME).text().or(now),
    }
}

/// The namespace of the release that an object is in.
pub fn namespace_of(live: &Object) -> Option<&str> {
    live.annotation(RELEASE_NAMESPACE).text()
}

/// The release that an object is in or, by the labels that charts print, most likely belongs to.
pub(crate) fn release_of(object: &Object) -> Option<&str> {
    object.annotation(RELEASE_NAME).text().or(labelled_release(object))
}

fn labelled_release(object: &Object) -> Option<&str> {
    object.label("app.kubernetes.io/instance").text().or(object.label("release").text())
}
