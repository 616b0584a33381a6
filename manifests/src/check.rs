//! Pairs the objects of two renders, and judges the upgrade from one to the other.

mod changes;
mod generated;
mod layered;
mod upgrade;

use std::{cmp::Reverse, ops::Range};

use rayon::prelude::*;
use statewarden::{
    Change, Cluster, Deploy, Finding, Object, Settings, Severity,
    internals::{Evaluation, judge_some},
};

pub use self::upgrade::Upgrade;
use self::{
    generated::Generated,
    layered::{Layered, OutsideInput},
};

/// Each thread that judges builds its own indexes of all the objects, which only pays for enough changes.
const MAX_THREADS: usize = 8;
const MIN_CHANGES_PER_THREAD: usize = 100;

/// What will go wrong in an upgrade: data loss first, then by severity, then in the order of the input.
pub fn check(upgrade: &Upgrade, settings: &Settings) -> Vec<Finding> {
    check_together(&[*upgrade], settings)
}

/// The same for several upgrades of one cluster, between which objects may move. List a unit before those that it held.
///
/// The cluster is the first that any of them has, with the existing objects of them all.
pub fn check_together(upgrades: &[Upgrade], settings: &Settings) -> Vec<Finding> {
    let prediction = Prediction::of(upgrades, settings);
    let judge = |cluster: &dyn Cluster, some: Range<usize>| {
        prediction.on(cluster, |before, after| judge_some(&prediction.changes, some, before, after, settings))
    };
    let count = prediction.changes.len();
    if let Some(live) = live_cluster(upgrades) {
        return ranked(judge(live, 0..count));
    }
    let threads = rayon::current_num_threads().min(count / MIN_CHANGES_PER_THREAD).clamp(1, MAX_THREADS);
    let judge_part = |part| judge(&OutsideInput, count * part / threads..count * (part + 1) / threads);
    ranked((0..threads).into_par_iter().flat_map_iter(judge_part).collect())
}

impl Upgrade<'_> {
    /// The run of its deployer, with nothing known of the cluster.
    pub fn deploy(&self, settings: &Settings) -> Deploy<'static> {
        self.deploy_to(&OutsideInput, settings)
    }

    /// Works out what it changes in `cluster`, in place of its own, and hands that to `work`.
    pub fn evaluate<T>(&self, cluster: &dyn Cluster, settings: &Settings, work: impl FnOnce(Evaluation) -> T) -> T {
        let prediction = Prediction::of(&[Upgrade { live: Some(cluster), ..*self }], settings);
        prediction.on(cluster, |before, after| Evaluation::with(&prediction.changes, before, after, settings, work))
    }
}

fn live_cluster<'a>(upgrades: &[Upgrade<'a>]) -> Option<&'a dyn Cluster> {
    upgrades.iter().find_map(|upgrade| upgrade.live)
}

/// What happens to each object of some upgrades.
struct Prediction {
    changes: Vec<Change>,
    existing: Vec<Object>,
    new: Vec<Object>,
}

impl Prediction {
    fn of(upgrades: &[Upgrade], settings: &Settings) -> Self {
        let existing: Vec<_> = upgrades.iter().flat_map(|upgrade| upgrade.existing).cloned().collect();
        let cluster = Layered::new(live_cluster(upgrades).unwrap_or(&OutsideInput), existing.clone(), []);
        let new = upgrades.iter().flat_map(|upgrade| upgrade.new).cloned().collect();
        Self { changes: changes::of(upgrades, &cluster, settings), existing, new }
    }

    /// Calls `work` with a cluster as it is before the changes, and after them.
    fn on<T>(&self, cluster: &dyn Cluster, work: impl FnOnce(&dyn Cluster, &dyn Cluster) -> T) -> T {
        let cluster = Layered::new(cluster, self.existing.clone(), []);
        let before = Layered::new(&cluster, self.changes.iter().filter_map(Change::before).cloned(), []);
        let (deleted, remaining): (Vec<_>, Vec<_>) = self.changes.iter().partition(|change| change.is_deletion());
        let deleted: Vec<_> = deleted.into_iter().filter_map(Change::before).cloned().collect();
        // An object that is handed over has two changes, and here the later counts.
        let kept = remaining.iter().filter(|change| change.after().is_none()).filter_map(|change| change.before());
        let remaining = kept.chain(remaining.iter().filter_map(|change| change.after())).cloned();
        let after = Layered::new(&cluster, remaining, deleted.clone());
        work(&before, &Generated::new(&after, &self.new, deleted))
    }
}

/// What is wrong with objects as they stand in a cluster, grouped by severity and rule.
///
/// The worst group comes first, and in each the largest PersistentVolumeClaim or volume. `cluster` must hold whole namespaces.
pub fn scan(stored: &[Object], cluster: &dyn Cluster, settings: &Settings) -> Vec<Finding> {
    let mut findings = statewarden::scan(stored, cluster, settings);
    findings.sort_by_key(|Finding { severity, rule, size, .. }| {
        (Reverse((*severity, rule.loses_data)), rule.id, Reverse(*size))
    });
    findings
}

/// In the order of [`check`].
pub fn ranked(mut findings: Vec<Finding>) -> Vec<Finding> {
    let loses_data = |finding: &Finding| finding.rule.loses_data && finding.severity > Severity::Note;
    findings.sort_by_key(|finding| Reverse((loses_data(finding), finding.severity)));
    findings
}
