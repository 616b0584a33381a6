//! Argo CD. Paths are in argoproj/argo-cd, and `sync/` is its `gitops-engine/pkg/sync/`.

use super::{
    annotation::{Marker, annotation_field, items, number},
    force::{Force, Forced},
    helm,
    hook::{
        Event, Hook,
        Occasion::{self, Failure, Install, Removal, Upgrade},
        Stage::{After, Before, During},
    },
    name::{Applier, Deployer},
    tool::Tool,
    unit::Options,
};
use crate::model::{Object, ownership};

pub(super) const HOOK: &str = "argocd.argoproj.io/hook";
const DELETE_POLICY: &str = "argocd.argoproj.io/hook-delete-policy";
const WAVE: &str = "argocd.argoproj.io/sync-wave";
const OPTIONS: &str = "argocd.argoproj.io/sync-options";
const RENEWAL: Marker = Marker { key: DELETE_POLICY, value: "BeforeHookCreation", manager: None };

/// Argo CD cannot tell a first sync from a later one.
const SYNC: &[Occasion] = &[Install, Upgrade];

/// `sync/common/types.go`, and `controller/hook.go` for the last two.
static EVENTS: [Event; 6] = [
    Event::new("PreSync", SYNC, Before, "PostSync"),
    Event::new("Sync", SYNC, During, "PostSync"),
    Event::new("PostSync", SYNC, After, "PostSync"),
    Event::new("SyncFail", &[Failure], After, "SyncFail"),
    Event::new("PreDelete", &[Removal], Before, "PostDelete"),
    Event::new("PostDelete", &[Removal], After, "PostDelete"),
];

/// `sync/hook/helm/type.go`, and `controller/hook.go` for the last two.
static HELM_EVENTS: [Event; 6] = [
    Event::new("pre-install", SYNC, Before, "post-install"),
    Event::new("pre-upgrade", SYNC, Before, "post-upgrade"),
    Event::new("post-install", SYNC, After, "post-install"),
    Event::new("post-upgrade", SYNC, After, "post-upgrade"),
    Event::new("pre-delete", &[Removal], Before, "post-delete"),
    Event::new("post-delete", &[Removal], After, "post-delete"),
];

pub(super) struct ArgoCd;

impl Tool for ArgoCd {
    fn tracks(&self, object: &Object) -> bool {
        application_of(object).is_some()
    }

    fn field_manager(&self) -> &'static str {
        "argocd-controller"
    }

    /// `common/common.go`. Older releases applied under the program's name.
    fn is_own_manager(&self, manager: &str) -> bool {
        manager.starts_with("argocd-")
    }

    /// `sync/sync_context.go`. The Application may ask for server-side apply too, which only the live object shows.
    fn applier(&self, manifest: &Object, live: Option<&Object>) -> Applier {
        let was_server_side = |live| ownership::is_applied_by(live, |manager| self.is_own_manager(manager));
        let is_server_side = has_option(manifest, "ServerSideApply=true") || live.is_some_and(was_server_side);
        if is_server_side && !has_option(manifest, "ServerSideApply=false") { Applier::Server } else { Applier::Client }
    }

    /// `sync/hook/hook.go`: Helm's events count only if none of Argo CD's own does.
    fn hook(&self, object: &Object) -> Option<Hook> {
        let (own, helms) = (object.annotation(HOOK), object.annotation(helm::HOOK));
        let is_hook = match own.text() {
            Some(_) => !is_skip(object),
            None => helms.text().is_some_and(|events| events != "crd-install"),
        };
        if !is_hook {
            return None;
        }
        let known = |table: &'static [Event], annotation| {
            table.iter().filter(|event| items(annotation).any(|name| name == event.name)).collect::<Vec<_>>()
        };
        let own_events = known(&EVENTS, own);
        let uses_helms = own_events.is_empty() && helms.text().is_some();
        let families = [(own, [HOOK, DELETE_POLICY]), (helms, [helm::HOOK, helm::DELETE_POLICY])];

        // `sync/hook/delete_policy.go` unites both tools' policies.
        let has_policy = |own: &str, helms: &str| {
            items(object.annotation(DELETE_POLICY)).any(|policy| policy == own)
                || items(object.annotation(helm::DELETE_POLICY)).any(|policy| policy == helms)
        };
        let is_scratch = has_policy("HookSucceeded", "hook-succeeded");
        Some(Hook {
            runner: Deployer::ArgoCd,
            field: annotation_field(if uses_helms { helm::HOOK } else { HOOK }),
            annotations: families.iter().filter(|(events, _)| !events.is_null()).flat_map(|(_, keys)| *keys).collect(),
            events: if uses_helms { known(&HELM_EVENTS, helms) } else { own_events },
            order: self.wave(object),
            order_key: WAVE,
            is_deleted_before_each_run: has_policy(RENEWAL.value, helm::RENEWAL.value)
                || !(is_scratch || has_policy("HookFailed", "hook-failed")),
            renewal: if object.annotation(DELETE_POLICY).is_null() { helm::RENEWAL } else { RENEWAL },
            is_scratch,
        })
    }

    /// `sync/syncwaves/waves.go`
    fn wave(&self, object: &Object) -> i64 {
        number(object.annotation(WAVE)).or(number(object.annotation(helm::WEIGHT))).unwrap_or(0)
    }

    /// `sync/hook/hook.go`, and `sync/ignore/ignore.go` for Helm's test and rollback hooks.
    fn skips(&self, manifest: &Object, _: Option<&Object>) -> bool {
        is_skip(manifest) || self.hook(manifest).is_some_and(|hook| hook.events.is_empty())
    }

    /// `applyObject` in `sync/sync_context.go` reads both options from either copy. Replace alone is a plain update,
    /// and server-side apply refuses Force.
    fn force(&self, manifest: &Object, live: Option<&Object>, options: Options) -> Option<Force> {
        let is_live = |option| live.is_some_and(|live| has_option(live, option));
        let asks = |option| has_option(manifest, option) || is_live(option);
        if !asks("Force=true") {
            return None;
        }
        let (when, marker) = match self.applier(manifest, live) {
            _ if asks("Replace=true") => (Forced::Always, "Force=true,Replace=true"),
            _ if options.replaces => (Forced::Always, "Force=true"),
            applier if applier == Applier::Server || options.is_server_side => return None,
            _ => (Forced::OnRefusal, "Force=true"),
        };
        let field = annotation_field(OPTIONS);
        Some(Force { by: Deployer::ArgoCd, when, field, marker, is_live: is_live("Force=true") })
    }

    /// `pruneObject` in `sync/sync_context.go` reads the first `Prune=` of the live object. `confirm` only delays it.
    fn prunes(&self, _: &Object, live: &Object) -> bool {
        let prune = items(live.annotation(OPTIONS)).find_map(|option| option.strip_prefix("Prune="));
        prune != Some("false") && self.hook(live).is_none()
    }

    fn keep_marker(&self) -> Option<Marker> {
        Some(Marker { key: OPTIONS, value: "Prune=false", manager: None })
    }

    /// `shouldBeDeleted` in `controller/appcontroller.go`
    fn uninstalls(&self, _: &Object, live: &Object) -> bool {
        !has_option(live, "Delete=false") && live.annotation(helm::KEEP.key) != helm::KEEP.value
    }

    fn uninstall_marker(&self) -> Option<Marker> {
        Some(Marker { key: OPTIONS, value: "Delete=false", manager: None })
    }

    fn pause(&self) -> Option<&'static str> {
        Some("turn off the Application's automated sync")
    }
}

/// The Argo CD Application that an object's marks name.
///
/// `util/argo/resource_tracking.go`. An id counts only on the object that it names, as operators copy annotations
/// (`controller/state.go`). The default label before 3.0, `app.kubernetes.io/instance`, is every chart's too.
pub fn application_of(object: &Object) -> Option<&str> {
    let by_id = object.annotation("argocd.argoproj.io/tracking-id").text().and_then(|id| {
        let own = object.id();
        id.strip_suffix(&format!(":{}/{}:{}/{}", own.group, own.kind, own.namespace, own.name))
    });
    by_id.or(object.label("argocd.argoproj.io/instance").text())
}

/// `sync/resource/annotations.go`: annotations only, and case matters.
fn has_option(object: &Object, option: &str) -> bool {
    items(object.annotation(OPTIONS)).any(|named| named == option)
}

/// Skip counts only where it is the sole event.
fn is_skip(object: &Object) -> bool {
    let mut names = items(object.annotation(HOOK));
    names.clone().any(|name| name == "Skip") && !names.any(|name| EVENTS.iter().any(|event| event.name == name))
}
