//! Pairs the objects of two renders, and judges the upgrade from one to the other.

mod generated;
mod overlay;

use std::{cmp::Reverse, sync::Arc};

use statewarden::{
    Answer, Applier, Change, Cluster, Deploy, Deployer, Finding, Kind, Object, Settings, Severity, Unknown, judge,
};

use self::{generated::Generated, overlay::Overlay};
use crate::Index;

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
        }
    }
}

/// What will go wrong in an upgrade: data loss first, then by severity, then in the order of the input.
pub fn check(upgrade: &Upgrade, settings: &Settings) -> Vec<Finding> {
    let cluster = Overlay::new(upgrade.live.unwrap_or(&OutsideInput), upgrade.existing.iter().cloned(), []);
    let changes = changes(upgrade, &cluster, settings);

    let before = Overlay::new(&cluster, changes.iter().filter_map(Change::before).cloned(), []);
    let (deleted, remaining): (Vec<_>, Vec<_>) = changes.iter().partition(|change| change.is_deletion());
    let deleted: Vec<_> = deleted.into_iter().filter_map(Change::before).cloned().collect();
    let remaining = remaining.into_iter().filter_map(|change| change.after().or(change.before())).cloned();
    let after = Overlay::new(&cluster, remaining, deleted.clone());
    ranked(judge(&changes, &before, &Generated::new(&after, upgrade.new, deleted), settings))
}

/// What is wrong with objects as they stand in a cluster, in the same order as [`check`].
pub fn scan(stored: &[Object], cluster: &dyn Cluster, settings: &Settings) -> Vec<Finding> {
    let changes: Vec<_> = stored.iter().cloned().map(Change::stored).collect();
    ranked(judge(&changes, cluster, cluster, settings))
}

fn changes(upgrade: &Upgrade, cluster: &dyn Cluster, settings: &Settings) -> Vec<Change> {
    let [new, deployed, existing, second_render]: [Index; 4] =
        [upgrade.new, upgrade.deployed, upgrade.existing, upgrade.second_render]
            .map(|all| all.iter().cloned().collect());
    let classes = upgrade.deployed.iter().filter(|object| object.kind() == Some(Kind::StorageClass));
    let with_deployed_classes = Overlay::new(cluster, classes.cloned(), []);
    let deploy = Deploy::new(&with_deployed_classes, settings).by(upgrade.deployer).applying(upgrade.applier);

    let applied = upgrade.new.iter().filter_map(|manifest| {
        let kind = manifest.kind()?;
        let deployed = deployed.get(kind, manifest.namespace(), manifest.name()).found();
        // A cluster is never asked what these hold, so only the input can have their live state.
        let live = match kind {
            Kind::Secret | Kind::ConfigMap => {
                live(manifest, &existing).found().map_or(Answer::Unknown(Unknown::OutsideInput), Answer::Found)
            }
            _ => live(manifest, cluster),
        };
        let deployed = deployed.filter(|_| live != Answer::Absent);
        let change = deploy.apply(manifest, deployed.as_ref(), live.found().as_ref());
        Some(match second_render.get(kind, manifest.namespace(), manifest.name()) {
            Answer::Found(again) => change.with_second_render(again),
            _ => change,
        })
    });

    let claim_prefixes = generated::claim_prefixes(upgrade.deployed);
    let gone = upgrade.deployed.iter().filter(|old| old.kind().is_some() && !new.holds(old));
    let dropped =
        gone.filter(|old| !generated::is_controllers_work(old, &claim_prefixes)).filter_map(|old| {
            match live(old, cluster) {
                Answer::Absent => None,
                live => Some(deploy.remove(old, live.found().as_ref())),
            }
        });
    applied.chain(dropped).collect()
}

fn live(object: &Object, cluster: &dyn Cluster) -> Answer<Object> {
    object.kind().map_or(Answer::Absent, |kind| cluster.get(kind, object.namespace(), object.name()))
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
