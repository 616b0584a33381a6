//! Pairs the objects of two renders, and judges the upgrade from one to the other.

mod changes;
mod generated;
mod overlay;

use std::{cmp::Reverse, collections::HashMap, ops::Range, sync::Arc};

use statewarden::{
    Answer, Applier, Change, Cluster, Deploy, Deployer, Finding, Kind, Object, Settings, Severity, Unknown, judge_some,
    migration::{self, Consent, Proposal},
    rehearsal::{Entry, Rehearsal},
};

use self::{generated::Generated, overlay::Overlay};
use crate::parallel;

/// What is about to be applied, and what is known of the cluster that it goes to.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Upgrade<'a> {
    /// The new render.
    pub new: &'a [Object],
    /// The render that is deployed now. Empty for a first install.
    pub deployed: &'a [Object],
    /// Objects that exist in the cluster. One that the release also holds is taken as its live state.
    pub existing: &'a [Object],
    /// The cluster itself. Without it, whatever is not given here is unknown.
    pub live: Option<&'a dyn Cluster>,
    /// How the render is applied.
    pub applier: Applier,
    /// The tool that deploys it. Without one the settings decide, and then each object's tracking marks.
    pub deployer: Option<Deployer>,
    /// Another render of the input that gave `new`, if there is one. It tells a random password from an edited one.
    pub second_render: &'a [Object],
    /// The Kustomization, HelmRelease or Application that deploys it, as it will be or else as it was.
    pub unit: Option<&'a Object>,
    /// Whether that unit changes in such a way that it uninstalls what it had, and then installs this.
    pub reinstalls: bool,
}

impl<'a> Upgrade<'a> {
    /// A first install of `new` into a cluster of which nothing is known.
    pub fn new(new: &'a [Object]) -> Self {
        Self {
            new,
            deployed: &[],
            existing: &[],
            live: None,
            applier: Applier::Auto,
            deployer: None,
            second_render: &[],
            unit: None,
            reinstalls: false,
        }
    }

    fn deploy<'c>(&self, cluster: &'c dyn Cluster, settings: &Settings) -> Deploy<'c> {
        let deploy = Deploy::new(cluster, settings).by(self.deployer).applying(self.applier);
        self.unit.map_or(deploy, |unit| deploy.under(unit))
    }
}

/// What will go wrong in an upgrade: data loss first, then by severity, then in the order of the input.
pub fn check(upgrade: &Upgrade, settings: &Settings) -> Vec<Finding> {
    check_together(&[*upgrade], settings)
}

/// The same for several upgrades of one cluster, between which objects may move. List a unit before those that it held.
///
/// The cluster is the first that any of them has, with the existing objects of them all.
pub fn check_together(upgrades: &[Upgrade], settings: &Settings) -> Vec<Finding> {
    let plot = Plot::of(upgrades, settings);
    let judge = |cluster: &dyn Cluster, some: Range<usize>| {
        plot.on(cluster, |before, after| judge_some(&plot.changes, some, before, after, settings))
    };
    ranked(match live_cluster(upgrades) {
        Some(live) => judge(live, 0..plot.changes.len()),
        None => parallel::in_shares(plot.changes.len(), |some| judge(&OutsideInput, some)),
    })
}

/// Adds to the findings of some upgrades what the API server's dry run says of those of their manifests that `is_sent` takes.
#[doc(hidden)]
pub fn rehearse(
    upgrades: &[Upgrade],
    is_sent: impl Fn(&Object) -> bool,
    rehearsal: Rehearsal,
    mut findings: Vec<Finding>,
    settings: &Settings,
) -> Vec<Finding> {
    let mut entries = Vec::new();
    for upgrade in upgrades {
        let deploy = upgrade.deploy(&OutsideInput, settings);
        let deployed: HashMap<_, _> = upgrade.deployed.iter().map(|object| (object.id(), object)).collect();
        entries.extend(upgrade.new.iter().filter(|manifest| is_sent(manifest)).map(|manifest| Entry {
            deploy,
            manifest,
            deployed: deployed.get(&manifest.id()).copied(),
            is_reinstalled: upgrade.reinstalls,
        }));
    }
    findings.extend(rehearsal.findings(&entries, &findings, settings));
    ranked(findings)
}

/// What `statewarden migrate` would do before an upgrade of a live cluster.
#[doc(hidden)]
pub fn propose(upgrade: &Upgrade, settings: &Settings, consent: &Consent) -> Proposal {
    let against = |cluster: &dyn Cluster, work: &mut migration::Work| {
        let plot = Plot::of(&[Upgrade { live: Some(cluster), ..*upgrade }], settings);
        plot.on(cluster, |before, after| work(&plot.changes, before, after));
    };
    migration::propose(&against, upgrade.deployed, upgrade.live.unwrap_or(&OutsideInput), settings, consent)
}

fn live_cluster<'a>(upgrades: &[Upgrade<'a>]) -> Option<&'a dyn Cluster> {
    upgrades.iter().find_map(|upgrade| upgrade.live)
}

/// What happens to each object of some upgrades.
struct Plot {
    changes: Vec<Change>,
    existing: Vec<Object>,
    new: Vec<Object>,
}

impl Plot {
    fn of(upgrades: &[Upgrade], settings: &Settings) -> Self {
        let existing: Vec<_> = upgrades.iter().flat_map(|upgrade| upgrade.existing).cloned().collect();
        let cluster = Overlay::new(live_cluster(upgrades).unwrap_or(&OutsideInput), existing.clone(), []);
        let new = upgrades.iter().flat_map(|upgrade| upgrade.new).cloned().collect();
        Self { changes: changes::of(upgrades, &cluster, settings), existing, new }
    }

    /// Calls `work` with a cluster as it is before the changes, and after them.
    fn on<T>(&self, cluster: &dyn Cluster, work: impl FnOnce(&dyn Cluster, &dyn Cluster) -> T) -> T {
        let cluster = Overlay::new(cluster, self.existing.clone(), []);
        let before = Overlay::new(&cluster, self.changes.iter().filter_map(Change::before).cloned(), []);
        let (deleted, remaining): (Vec<_>, Vec<_>) = self.changes.iter().partition(|change| change.is_deletion());
        let deleted: Vec<_> = deleted.into_iter().filter_map(Change::before).cloned().collect();
        // An object that is handed over has two changes, and here the later counts.
        let kept = remaining.iter().filter(|change| change.after().is_none()).filter_map(|change| change.before());
        let remaining = kept.chain(remaining.iter().filter_map(|change| change.after())).cloned();
        let after = Overlay::new(&cluster, remaining, deleted.clone());
        work(&before, &Generated::new(&after, &self.new, deleted))
    }
}

/// What is wrong with objects as they stand in a cluster, grouped by severity and rule.
///
/// The worst group comes first, and in each the largest claim or volume. `cluster` must hold whole namespaces.
pub fn scan(stored: &[Object], cluster: &dyn Cluster, settings: &Settings) -> Vec<Finding> {
    let mut findings = statewarden::scan(stored, cluster, settings);
    findings.sort_by_key(|Finding { severity, rule, size, .. }| {
        (Reverse((*severity, rule.loses_data)), rule.id, Reverse(*size))
    });
    findings
}

fn ranked(mut findings: Vec<Finding>) -> Vec<Finding> {
    let loses_data = |finding: &Finding| finding.rule.loses_data && finding.severity > Severity::Note;
    findings.sort_by_key(|finding| Reverse((loses_data(finding), finding.severity)));
    findings
}

/// The cluster beyond the manifests: no object in it is known, and it adds none to a list.
struct OutsideInput;

impl Cluster for OutsideInput {
    fn get(&self, _: Kind, _: &str, _: &str) -> Answer<Object> {
        Answer::Unknown(Unknown::OutsideInput)
    }

    fn list(&self, _: Kind, _: Option<&str>) -> Answer<Arc<[Object]>> {
        Answer::Found(Arc::default())
    }
}
