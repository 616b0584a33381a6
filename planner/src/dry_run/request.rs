//! The request that a deployer would send for a manifest.

use serde_json::Value;
use statewarden::{
    Applier, Change, Deployer, Object,
    internals::{Forced, Json},
};

use super::{Entry, Reply, Server, reason::Refusal};

/// What the output of `kubectl get` has, and a manifest does not.
const STORED: [&str; 4] = ["status", "metadata.uid", "metadata.resourceVersion", "metadata.managedFields"];

/// How a manifest is sent.
#[derive(Clone, Debug, PartialEq)]
pub enum Request {
    /// A POST of it.
    Create {
        /// Whether an unknown field is refused.
        is_strict: bool,
    },
    /// A JSON merge patch in place of it.
    Merge {
        /// The patch.
        patch: Value,
        /// Whether an unknown field is refused.
        is_strict: bool,
    },
    /// A server-side apply.
    Apply {
        /// The field manager.
        manager: String,
        /// Whether it takes fields from other managers.
        forces: bool,
    },
}

pub(super) struct Attempt {
    pub change: Change,
    manifest: Object,
    request: Request,
    /// Whether the deployer deletes the live object, before it sends this or once that is refused.
    deletes_live: bool,
}

impl Attempt {
    /// None if the deployer would send nothing.
    pub fn of(entry: &Entry, live: Option<&Object>, is_upgrade: bool, forces_conflicts: bool) -> Option<Self> {
        let manifest = entry
            .manifest
            .with_json(STORED.iter().fold(entry.manifest.json().clone(), |json, path| json.without(path)));
        let deploy = entry.deploy.as_seen_on(live);
        let change = deploy.apply(&manifest, live.and(entry.deployed), live);
        let (hook, deployers, applier) = (change.hook(), change.deployers(), change.applier()?);
        if change.is_skipped() || hook.as_ref().is_some_and(|hook| !hook.runs_next(is_upgrade)) {
            return None;
        }
        let force = deployers.force(&manifest, live).map(|force| force.when);
        let is_deleted_first = entry.is_reinstalled
            || force == Some(Forced::Always)
            || hook.as_ref().is_some_and(|hook| hook.is_deleted_before_each_run);
        let is_only_created = hook.is_some_and(|hook| hook.is_only_created(applier));
        let is_strict = deployers.known() == Some(Deployer::Kubectl);

        let request = match live {
            _ if manifest.at("metadata.name").is_empty() => Request::Create { is_strict },
            Some(_) if is_deleted_first || is_only_created => Request::Create { is_strict },
            _ if applier == Applier::Server => {
                let manager = deployers.field_manager(live);
                Request::Apply { forces: forces_conflicts || deployers.forces_conflicts(&manager), manager }
            }
            Some(live) => {
                let patch = difference(live.json(), change.applied_over(live)?.json())?;
                Request::Merge { patch: patch.to_value(), is_strict }
            }
            None => Request::Create { is_strict },
        };
        Some(Self { change, manifest, request, deletes_live: live.is_some() && (is_deleted_first || force.is_some()) })
    }

    /// A tool that moves to server-side apply takes over what it wrote before, which is no conflict.
    pub fn send(&self, server: &dyn Server) -> Reply {
        let reply = server.send_dry_run(&self.manifest, &self.request);
        let (Reply::Refused(status), Request::Apply { manager, .. }) = (&reply, &self.request) else { return reply };
        let refusal = Refusal::new(status, &self.manifest, None);
        let deployers = self.change.deployers();
        let is_own = |other: &str| other == manager || (deployers.known().is_some() && deployers.may_manage(other));
        if !refusal.is_conflict() || !refusal.other_managers().iter().all(|other| is_own(other)) {
            return reply;
        }
        server.send_dry_run(&self.manifest, &Request::Apply { manager: manager.clone(), forces: true })
    }

    /// Whether a refusal is only over the live object, which will have gone.
    pub fn gets_past(&self, refusal: &Refusal) -> bool {
        self.deletes_live && refusal.is_over_live_object()
    }
}

/// The JSON merge patch that turns one into the other, unless they are equal.
fn difference(old: &Json, new: &Json) -> Option<Json> {
    if !old.is_map() || !new.is_map() {
        return (old != new).then(|| new.clone());
    }
    let removed = old
        .entries()
        .filter(|(key, value)| new.get(key).is_none() && !value.is_null())
        .map(|(key, _)| (key, Json::Null));
    let changed = new.entries().filter_map(|(key, value)| Some((key, difference(&old[key], value)?)));
    Some(Json::map(removed.chain(changed))).filter(|patch| !patch.is_empty())
}
