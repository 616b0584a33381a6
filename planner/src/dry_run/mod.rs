//! Has an API server judge each manifest in a dry run, as its deployer would send it.

mod reason;
mod request;

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde_json::Value;
use statewarden::{
    Deploy, Deployer, Finding, Kind, Object, ObjectId, Settings,
    internals::{Objection, judge_dry_run},
};

use self::reason::Refusal;
pub use self::request::Request;
use statewarden_manifests::{Upgrade, ranked};

/// An API server that keeps nothing of what it is sent.
pub trait Server {
    /// The live form of a manifest's object, at the manifest's version.
    fn read(&self, manifest: &Object) -> Reply;

    /// Sends a manifest as a dry run.
    fn send_dry_run(&self, manifest: &Object, request: &Request) -> Reply;
}

/// What a [`Server`] says.
pub enum Reply {
    /// With the object, if one was read and exists.
    Done(Option<Object>),
    /// It does not have the kind at this version.
    NotServed {
        /// Whether it has any other kind or version of that group.
        has_group: bool,
    },
    /// With its `Status`.
    Refused(Value),
    /// There is no answer, which the caller reports.
    Lost,
}

/// One manifest of an upgrade.
struct Entry<'a> {
    /// What deploys it.
    deploy: Deploy<'a>,
    /// As it will be applied.
    manifest: &'a Object,
    /// As it was last applied.
    deployed: Option<&'a Object>,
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

impl ServerCheck<'_> {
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
        let attempt = request::Attempt::of(entry, live, pending.has_upgrades, self.forces_conflicts)?;
        if !entry.manifest.at("sops").is_null() {
            return Some(Objection::Untried { reason: "it is encrypted".into(), advice: "Check a decrypted copy." });
        }
        let reply = if matches!(reading, Reply::Done(_)) { &attempt.send(self.server) } else { &reading };
        let ObjectId { group, kind, .. } = entry.manifest.id();
        let awaits_definition = pending.kinds.contains(&(group.clone(), kind));
        let waiting = |what: &str| Objection::Untried {
            reason: format!("{what} comes in the same release"),
            advice: AFTER_FIRST_DEPLOY,
        };

        let refusal = match reply {
            Reply::Done(_) | Reply::Lost => return None,
            Reply::NotServed { .. } if awaits_definition => return Some(waiting("its CRD")),
            Reply::NotServed { has_group } => {
                // What is in a chart's `crds/` need not be in its render.
                let renders_charts = |tool| matches!(tool, Deployer::Helm | Deployer::ArgoCd);
                let is_custom = group.contains('.') && !(*has_group && group.ends_with(".k8s.io"));
                let may_be_in_chart = is_custom && attempt.change.deployers().possible().any(renders_charts);
                return Some(Objection::NotServed { is_sure: !may_be_in_chart });
            }
            Reply::Refused(status) => Refusal::new(status, entry.manifest, live),
        };
        let creates_namespace = self.creates_namespace || attempt.change.deployers().creates_namespace();
        if let Some(objection) = refusal.about_the_caller() {
            Some(objection)
        } else if refusal.is_conflict() {
            refusal.conflicts(attempt.change.deployers().known().is_some())
        } else if attempt.gets_past(&refusal) {
            None
        } else if refusal.lacks_namespace() && creates_namespace {
            Some(waiting("its namespace"))
        } else if let Some(needed) = pending.objects.iter().find(|id| refusal.misses(id) && **id != entry.manifest.id())
        {
            Some(waiting(&needed.to_string()))
        } else if awaits_definition && refusal.may_be_for_schema() {
            Some(waiting("a change to its CRD"))
        } else {
            refusal.beyond(named)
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

/// Whether a rule has said that the server will refuse a change.
fn predicts_refusal(finding: &Finding) -> bool {
    finding.is_refused() || finding.rule.id == "hook-left-over"
}
