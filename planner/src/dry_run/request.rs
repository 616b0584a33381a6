//! The request that a deployer would send for a manifest.

use statewarden::{
    Applier, Change, Deployer, Object,
    internals::{Forced, Json, ownership},
};

use super::{
    Entry, ServerCheck, additions,
    patch::{self, Forms, Unpatchable},
    reason::Refusal,
    server::{Reply, Request, Server},
};

/// What the output of `kubectl get` has, and a manifest does not.
const STORED: [&str; 4] = ["status", "metadata.uid", "metadata.resourceVersion", "metadata.managedFields"];
const VERSION: &str = "metadata.resourceVersion";
/// How often a replacement is sent again when the object has changed since it was read.
const RETRIES: usize = 4;

pub(super) struct Attempt {
    pub change: Change,
    /// With what the deployer adds to it.
    manifest: Object,
    pub request: Result<Request, Unpatchable>,
    /// Whether the deployer deletes the live object, before it sends this or once that is refused.
    pub deletes_live: bool,
}

impl Attempt {
    /// None if the deployer would send nothing.
    pub fn of(entry: &Entry, live: Option<&Object>, is_upgrade: bool, check: ServerCheck) -> Option<Self> {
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
        let mut manifest = as_sent(&change, entry.deployed, live);

        let request = match live {
            _ if manifest.at("metadata.name").is_empty() => Ok(Request::Create { is_strict }),
            Some(_) if is_deleted_first || is_only_created => Ok(Request::Create { is_strict }),
            _ if applier == Applier::Server => {
                let manager = deployers.field_manager(live);
                Ok(Request::Apply { forces: check.forces_conflicts || deployers.forces_conflicts(&manager), manager })
            }
            Some(live) if applier == Applier::Replace => {
                manifest = at_version_of(live, &manifest);
                Ok(Request::Replace { is_strict: is_strict || check.replaces_strictly })
            }
            Some(live) => patch_of(entry, &change, manifest.json(), live, is_strict).transpose()?,
            None => Ok(Request::Create { is_strict }),
        };
        Some(Self { change, manifest, request, deletes_live: live.is_some() && (is_deleted_first || force.is_some()) })
    }

    pub fn send(&self, request: &Request, server: &dyn Server) -> Reply {
        let reply = server.send_dry_run(&self.manifest, request);
        match request {
            Request::Apply { manager, .. } if self.conflicts_with_itself(&reply, manager) => {
                server.send_dry_run(&self.manifest, &Request::Apply { manager: manager.clone(), forces: true })
            }
            Request::Replace { .. } => (0..RETRIES).fold(reply, |reply, _| self.unless_stale(reply, request, server)),
            _ => reply,
        }
    }

    /// A tool that moves to server-side apply takes over what it wrote before, which is no conflict.
    fn conflicts_with_itself(&self, reply: &Reply, manager: &str) -> bool {
        let Reply::Refused(status) = reply else { return false };
        let (refusal, deployers) = (Refusal::new(status, &[]), self.change.deployers());
        let is_own = |other: &str| other == manager || (deployers.known().is_some() && deployers.may_manage(other));
        refusal.is_conflict() && refusal.other_managers().iter().all(|other| is_own(other))
    }

    /// A controller may write the object's status between our read and our request.
    fn unless_stale(&self, reply: Reply, request: &Request, server: &dyn Server) -> Reply {
        if !matches!(&reply, Reply::Refused(status) if Refusal::new(status, &[]).is_stale()) {
            return reply;
        }
        match server.read(&self.manifest) {
            Reply::Done(Some(live)) => server.send_dry_run(&at_version_of(&live, &self.manifest), request),
            _ => reply,
        }
    }

    /// Whether a patch is refused for what the live object adds to it, and so would not be as a new object.
    pub fn clashes_with_live(&self, refusal: &Refusal, server: &dyn Server) -> bool {
        if !matches!(self.request, Ok(Request::Patch { .. })) || !refusal.is_about_the_result() {
            return false;
        }
        match server.send_dry_run(&self.manifest, &Request::Create { is_strict: false }) {
            Reply::Refused(status) => Refusal::new(&status, &[]).is_only_for_existing(),
            Reply::Done(_) | Reply::NotServed { .. } | Reply::Lost => false,
        }
    }
}

fn as_sent(change: &Change, deployed: Option<&Object>, live: Option<&Object>) -> Object {
    let written = change.as_written();
    let deployer = change.deployers().known();
    let mut manifest = written.clone();
    if deployer == Some(Deployer::Helm) && change.hook().is_none() {
        manifest = additions::with_helms_marks(&manifest);
    }
    if let Some(live) = live
        && deployer != Some(Deployer::Kubectl)
    {
        manifest = additions::with_live_marks(&manifest, &[&written, deployed.unwrap_or(&written)], live);
    }
    if change.applier() == Some(Applier::Client) && uses_kubectl(deployer, live) {
        manifest = additions::with_last_applied(&manifest);
    }
    manifest
}

/// Argo CD has kubectl built in.
fn uses_kubectl(deployer: Option<Deployer>, live: Option<&Object>) -> bool {
    match deployer {
        Some(deployer) => matches!(deployer, Deployer::Kubectl | Deployer::ArgoCd),
        None => live.and_then(ownership::last_applied).is_some(),
    }
}

/// None if there is nothing to change.
fn patch_of(
    entry: &Entry,
    change: &Change,
    wanted: &Json,
    live: &Object,
    is_strict: bool,
) -> Result<Option<Request>, Unpatchable> {
    let deployer = change.deployers().known();
    let stored_by_helm = match entry.deployed {
        _ if deployer != Some(Deployer::Helm) => None,
        Some(deployed) if !deployed.is_stored() => Some(deployed.json()),
        // `pkg/action/upgrade.go` takes an object that it adopts to be deployed as it is now rendered.
        None if entry.has_deployed_release => Some(wanted),
        _ => None,
    };
    let recorded = match stored_by_helm {
        Some(manifest) => manifest.clone(),
        None if uses_kubectl(deployer, Some(live)) => ownership::last_applied(live).unwrap_or_default(),
        None => change.owned_fields(live).unwrap_or_default(),
    };
    let recorded = STORED.iter().fold(recorded, |json, path| json.without(path));
    let forms = Forms { recorded: &recorded, wanted, live: live.json() };

    let id = live.id();
    let is_strategic = patch::is_built_in(&id.group);
    let patch = if is_strategic {
        patch::strategic(&id.kind, forms)?
    } else if stored_by_helm.is_some() {
        // `createPatch` in `pkg/kube/client.go` does not look at a live custom resource.
        patch::merge(Forms { live: &recorded, ..forms })
    } else {
        patch::merge(forms)
    };
    Ok((!patch.is_empty()).then(|| Request::Patch { patch: patch.to_value(), is_strategic, is_strict }))
}

fn at_version_of(live: &Object, manifest: &Object) -> Object {
    manifest.with_json(manifest.json().with(VERSION, live.at(VERSION).clone()))
}
