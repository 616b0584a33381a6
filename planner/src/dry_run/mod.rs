//! Has an API server judge each manifest in a dry run, as its deployer would send it.

mod additions;
mod patch;
mod reason;
mod request;
mod server;

use std::collections::{BTreeMap, BTreeSet, HashMap};

use statewarden::{
    Deploy, Deployer, Finding, Kind, Object, ObjectId, Settings,
    internals::{Objection, judge_dry_run, ownership},
};

use self::reason::Refusal;
pub use self::{
    patch::{PatchStrategy, is_built_in},
    server::{Reply, Request, Server},
};
use statewarden_manifests::{Upgrade, ranked};

/// One manifest of an upgrade.
struct Entry<'a> {
    /// What deploys it.
    deploy: Deploy<'a>,
    /// As it will be applied.
    manifest: &'a Object,
    /// As it was last applied.
    deployed: Option<&'a Object>,
    /// Whether the deployed form of its release is known, be it without this object.
    has_deployed_release: bool,
    /// Whether the live object is deleted first, as its release is installed anew.
    is_reinstalled: bool,
}

/// The server, and the deployer's flags that bear on its answers.
#[derive(Clone, Copy)]
pub struct ServerCheck<'a> {
    /// The server to ask.
    pub server: &'a dyn Server,
    /// `--force-conflicts`
    pub forces_conflicts: bool,
    /// `--create-namespace`
    pub creates_namespace: bool,
    /// Whether a replacement with an unknown field is refused, as under Helm 4.
    pub replaces_strictly: bool,
}

/// What the release brings that the cluster does not have yet.
#[derive(Default)]
struct Pending {
    objects: BTreeSet<ObjectId>,
    /// The groups and kinds whose CRDs are new or change.
    kinds: BTreeSet<(String, String)>,
    has_upgrades: bool,
}

const AFTER_FIRST_DEPLOY: &str = "Nothing needs fixing. To have it tried, deploy what it needs first.";
const ABOUT_A_CLASH: &str = "The manifest is valid by itself, so compare it with the live object. A patch keeps what an \
    edit by hand or a failed deploy has left there: undo that with `kubectl edit`, or copy it into the manifest.";

impl<'a> ServerCheck<'a> {
    /// For a deployer that is given no flag.
    pub fn new(server: &'a dyn Server) -> Self {
        Self { server, forces_conflicts: false, creates_namespace: false, replaces_strictly: false }
    }

    /// Adds to the findings of some upgrades what the server says of those of their manifests that `is_sent` takes.
    pub fn add_to(
        self,
        mut findings: Vec<Finding>,
        upgrades: &[Upgrade],
        is_sent: impl Fn(&Object) -> bool,
        settings: &Settings,
    ) -> Vec<Finding> {
        if settings.is_off("server-refuses") {
            return findings;
        }
        let mut entries = Vec::new();
        for upgrade in upgrades {
            let deploy = upgrade.deploy(settings);
            let deployed: HashMap<_, _> = upgrade.deployed.iter().map(|object| (object.id(), object)).collect();
            entries.extend(upgrade.new.iter().filter(|manifest| is_sent(manifest)).map(|manifest| Entry {
                deploy,
                manifest,
                deployed: deployed.get(&manifest.id()).copied(),
                has_deployed_release: !deployed.is_empty(),
                is_reinstalled: upgrade.reinstalls,
            }));
        }
        findings.extend(self.findings(&entries, &findings, settings));
        ranked(findings)
    }

    /// What the server refuses, beyond what the rules have `named`.
    fn findings(self, entries: &[Entry], named: &[Finding], settings: &Settings) -> Vec<Finding> {
        let mut predicted: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for finding in named {
            predicted.entry(&finding.object).or_default().push(finding);
        }
        let readings: Vec<_> = entries.iter().map(|entry| (entry, self.server.read(entry.manifest))).collect();
        let pending = Pending::of(&readings);

        let finding = |(entry, reading): (&Entry, Reply)| {
            let named = predicted.get(&entry.manifest.id()).map_or(&[][..], Vec::as_slice);
            judge_dry_run(entry.manifest, settings, || self.objection(entry, reading, named, &pending))
        };
        readings.into_iter().filter_map(finding).collect()
    }

    fn objection(self, entry: &Entry, reading: Reply, named: &[&Finding], pending: &Pending) -> Option<Objection> {
        let live = match &reading {
            Reply::Done(live) => live.as_ref(),
            Reply::NotServed { .. } | Reply::Refused(_) | Reply::Lost => None,
        };
        let attempt = request::Attempt::of(entry, live, pending.has_upgrades, self)?;
        if !entry.manifest.at("sops").is_null() {
            return Some(Objection::Untried { reason: "it is encrypted".into(), advice: "Check a decrypted copy." });
        }
        let reply = match (&reading, &attempt.request) {
            (Reply::Done(_), Ok(request)) => &attempt.send(request, self.server),
            (Reply::Done(_), Err(list)) => return Some(list.objection()),
            _ => &reading,
        };
        let ObjectId { group, kind, .. } = entry.manifest.id();
        let awaits_definition = pending.kinds.contains(&(group.clone(), kind));
        let waiting = |what: &str| Objection::Untried {
            reason: format!("{what} comes in the same release"),
            advice: AFTER_FIRST_DEPLOY,
        };

        let status = match reply {
            Reply::Done(_) | Reply::Lost => return None,
            Reply::NotServed { .. } if awaits_definition => return Some(waiting("its CRD")),
            Reply::NotServed { has_group } => {
                // What is in a chart's `crds/` need not be in its render.
                let renders_charts = |tool| matches!(tool, Deployer::Helm | Deployer::ArgoCd);
                let is_custom = group.contains('.') && !(*has_group && group.ends_with(".k8s.io"));
                let may_be_in_chart = is_custom && attempt.change.deployers().possible().any(renders_charts);
                return Some(Objection::NotServed { is_sure: !may_be_in_chart });
            }
            Reply::Refused(status) => status,
        };
        // A refusal can quote the live object, whose data we may not have read, and so what was applied before.
        let last_applied = live.and_then(ownership::last_applied).unwrap_or_default();
        let forms = [Some(entry.manifest), entry.deployed, live].into_iter().flatten().map(Object::json);
        let forms: Vec<_> = forms.chain([&last_applied]).collect();
        let refusal = Refusal::new(status, &forms);
        let creates_namespace = self.creates_namespace || attempt.change.deployers().creates_namespace();
        if let Some(objection) = refusal.about_the_caller() {
            Some(objection)
        } else if refusal.is_conflict() {
            refusal.conflicts(attempt.change.deployers().known().is_some())
        } else if attempt.deletes_live && refusal.is_over_live_object() {
            None
        } else if refusal.lacks_namespace() && creates_namespace {
            Some(waiting("its namespace"))
        } else if let Some(needed) = pending.objects.iter().find(|id| refusal.misses(id) && **id != entry.manifest.id())
        {
            Some(waiting(&needed.to_string()))
        } else if awaits_definition && refusal.may_be_for_schema() {
            Some(waiting("a change to its CRD"))
        } else {
            match refusal.beyond(named)? {
                Objection::Refused { field, reason } if attempt.clashes_with_live(&refusal, self.server) => {
                    let reason = format!("merged with the live object, it is refused by the API server: {reason}");
                    let is_harmless = attempt.deletes_live && holds_no_data(entry.manifest);
                    (!is_harmless).then_some(Objection::Unpatchable { field, reason, advice: ABOUT_A_CLASH })
                }
                objection => Some(objection),
            }
        }
    }
}

impl Pending {
    fn of(readings: &[(&Entry, Reply)]) -> Self {
        let mut pending = Self::default();
        for (Entry { deploy, manifest, deployed, .. }, reading) in readings {
            let live = if let Reply::Done(live) = reading { live.as_ref() } else { None };
            let change = deploy.apply(manifest, *deployed, live);
            match live {
                Some(_) => pending.has_upgrades |= change.hook().is_none() && manifest.kind() != Some(Kind::Namespace),
                None => drop(pending.objects.insert(manifest.id())),
            }
            let versions = "spec.versions";
            if manifest.is(Kind::Definition) && live.is_none_or(|live| live.at(versions) != manifest.at(versions)) {
                let [group, kind] = ["spec.group", "spec.names.kind"]
                    .map(|path| manifest.at(path).text().unwrap_or_default().to_owned());
                pending.kinds.insert((group, kind));
            }
        }
        pending
    }
}

/// Whether it is sure that no data goes when force deletes the object, over a refusal that no rule foresees.
fn holds_no_data(object: &Object) -> bool {
    const WITH_DATA: [Kind; 5] = [Kind::Claim, Kind::Volume, Kind::StatefulSet, Kind::Namespace, Kind::Definition];
    is_built_in(&object.id().group) && !WITH_DATA.iter().any(|kind| object.is(*kind))
}

/// Whether a rule has said that the server will refuse a change.
fn predicts_refusal(finding: &Finding) -> bool {
    finding.is_refused() || finding.rule.id == "hook-left-over"
}
