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
    options::Options,
    put::Put,
    tool::Tool,
};
use crate::model::{Object, ownership};

pub(super) const HOOK: &str = "argocd.argoproj.io/hook";
const DELETE_POLICY: &str = "argocd.argoproj.io/hook-delete-policy";
const WAVE: &str = "argocd.argoproj.io/sync-wave";
const OPTIONS: &str = "argocd.argoproj.io/sync-options";
const FORCE: &str = "Force=true";
const REPLACE: &str = "Replace=true";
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

    /// `applyObject` in `sync/sync_context.go`
    fn applier(&self, manifest: &Object, live: Option<&Object>, options: Options) -> Applier {
        if replaces(manifest, live, options) {
            return Applier::Replace;
        }
        // Without the Application, only the live object shows what that asks for.
        let was_server_side = |live| ownership::is_applied_by(live, |manager| self.is_own_manager(manager));
        let is_server_side = asks_server_side(manifest, options).unwrap_or_else(|| live.is_some_and(was_server_side));
        if is_server_side { Applier::Server } else { Applier::Client }
    }

    fn put(&self, manifest: &Object, live: &Object, options: Options) -> Option<Put> {
        if !replaces(manifest, Some(live), options) || asks(manifest, Some(live), FORCE) {
            return None;
        }
        Some(Put {
            by: Some(Deployer::ArgoCd),
            marker: if options.replaces { "the Application's Replace=true" } else { REPLACE },
            field: if options.replaces { "metadata.name".into() } else { annotation_field(OPTIONS) },
            is_live: !options.replaces && has_option(live, REPLACE),
            condition: " if Argo CD deploys it",
            alternative: "Give that option only to the objects that need it, or use ServerSideApply=true for those that \
                are too large to patch.",
        })
    }

    /// kubectl's own check of its flags, which `ApplyResource` runs for a new object too.
    fn clash(&self, manifest: &Object, live: Option<&Object>, options: Options) -> Option<Force> {
        let is_applied_server_side = self.applier(manifest, live, options) == Applier::Server;
        (is_applied_server_side && asks(manifest, live, FORCE)).then(|| force(Forced::OnRefusal, FORCE, live))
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
        let is_deleted_on_failure = has_policy("HookFailed", "hook-failed");
        Some(Hook {
            runner: Deployer::ArgoCd,
            field: annotation_field(if uses_helms { helm::HOOK } else { HOOK }),
            annotations: families.iter().filter(|(events, _)| !events.is_null()).flat_map(|(_, keys)| *keys).collect(),
            events: if uses_helms { known(&HELM_EVENTS, helms) } else { own_events },
            order: self.wave(object),
            order_key: WAVE,
            is_deleted_before_each_run: has_policy(RENEWAL.value, helm::RENEWAL.value)
                || !(is_scratch || is_deleted_on_failure),
            renewal: if object.annotation(DELETE_POLICY).is_null() { helm::RENEWAL } else { RENEWAL },
            is_scratch,
            is_deleted_on_failure,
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

    /// `applyObject` in `sync/sync_context.go`. Server-side apply fails with Force.
    fn force(&self, manifest: &Object, live: Option<&Object>, options: Options) -> Option<Force> {
        if !asks(manifest, live, FORCE) {
            return None;
        }
        match self.applier(manifest, live, options) {
            Applier::Replace if options.replaces => Some(force(Forced::Always, FORCE, live)),
            Applier::Replace => Some(force(Forced::Always, "Force=true,Replace=true", live)),
            Applier::Server => None,
            Applier::Client | Applier::Auto => Some(force(Forced::OnRefusal, FORCE, live)),
        }
    }

    /// `pruneObject` in `sync/sync_context.go`. `Prune=confirm` only delays it.
    fn prunes(&self, _: &Object, live: &Object, options: Options) -> bool {
        !is_kept(live, "Prune=", options) && self.hook(live).is_none()
    }

    /// `getSyncTasks` in `sync/sync_context.go` runs again after each phase, and by then the live object is a hook.
    fn saves_from_pruning(&self, hook: &Hook) -> bool {
        let runs_first = hook.event(Upgrade).is_some_and(|event| event.stage == Before);
        runs_first && !hook.is_deleted_before_each_run && !hook.is_scratch
    }

    /// An Application that is being removed may prune first, and one that prunes may be removed later.
    fn keep_marker(&self) -> Option<Marker> {
        Some(Marker { key: OPTIONS, value: "Prune=false,Delete=false", manager: None })
    }

    /// `shouldBeDeleted` in `controller/appcontroller.go`
    fn uninstalls(&self, _: &Object, live: &Object, options: Options) -> bool {
        !is_kept(live, "Delete=", options) && live.annotation(helm::KEEP.key) != helm::KEEP.value
    }

    /// `autoSync` in `controller/appcontroller.go`
    fn retry(&self) -> &'static str {
        "sync the Application, as Argo CD does not go back to a revision whose sync has failed"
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

/// Force and Replace are read from either copy.
fn asks(manifest: &Object, live: Option<&Object>, option: &str) -> bool {
    has_option(manifest, option) || live.is_some_and(|live| has_option(live, option))
}

fn replaces(manifest: &Object, live: Option<&Object>, options: Options) -> bool {
    options.replaces || asks(manifest, live, REPLACE)
}

fn asks_server_side(manifest: &Object, options: Options) -> Option<bool> {
    if has_option(manifest, "ServerSideApply=false") {
        Some(false)
    } else if has_option(manifest, "ServerSideApply=true") {
        Some(true)
    } else {
        options.is_server_side
    }
}

fn force(when: Forced, marker: &'static str, live: Option<&Object>) -> Force {
    let is_live = live.is_some_and(|live| has_option(live, FORCE));
    Force { by: Deployer::ArgoCd, when, field: annotation_field(OPTIONS), marker, is_live }
}

/// The object's first option with this prefix counts, and the Application's only if it has none.
fn is_kept(live: &Object, prefix: &str, options: Options) -> bool {
    let own = items(live.annotation(OPTIONS)).find_map(|option| option.strip_prefix(prefix));
    own.map_or(options.keeps_by_default, |value| value == "false")
}

/// Skip counts only where it is the sole event.
fn is_skip(object: &Object) -> bool {
    let mut names = items(object.annotation(HOOK));
    names.clone().any(|name| name == "Skip") && !names.any(|name| EVENTS.iter().any(|event| event.name == name))
}
