//! Judges the changes of an upgrade, or stored objects, outside admission.

use std::ops::Range;

use crate::{
    Change, Cluster, Finding, Object, Quantity, Settings, decision,
    finding::Evidence,
    migration::Offers,
    model::Claim,
    rules::{CHECKS, SCANS, claim_missing},
};

const MIGRATE: &str = "statewarden migrate NEW --from OLD";

/// The findings for all the changes of one upgrade, in their order.
///
/// `before` is the cluster as it is, and `after` as the changes will leave it. A problem that an object already had is
/// at most a warning, unless its change sets it off.
pub fn judge(changes: &[Change], before: &dyn Cluster, after: &dyn Cluster, settings: &Settings) -> Vec<Finding> {
    judge_some(changes, 0..changes.len(), before, after, settings)
}

/// The same for those at some positions, so that threads can share the work.
#[doc(hidden)]
pub fn judge_some(
    changes: &[Change],
    some: Range<usize>,
    before: &dyn Cluster,
    after: &dyn Cluster,
    settings: &Settings,
) -> Vec<Finding> {
    decision::in_worlds(changes, before, after, settings, |changes, before, after| {
        let (mut findings, offers) = (Vec::new(), Offers::new(changes, after));
        for change in changes[some].iter().filter(|change| decision::is_judged(change, settings)) {
            for mut finding in decision::on_prediction(change.clone(), CHECKS, before, after) {
                finding.fix.migration = offers.mends(&finding, change).then(|| MIGRATE.to_owned());
                findings.push(finding);
            }
        }
        findings
    })
}

/// The findings for objects as they stand in a cluster, all of which can be seen: what will go wrong, and what has.
pub fn scan(stored: &[Object], cluster: &dyn Cluster, settings: &Settings) -> Vec<Finding> {
    let changes: Vec<_> = stored.iter().cloned().map(Change::stored).collect();
    decision::in_worlds(&changes, cluster, cluster, settings, |changes, _, world| {
        let mut findings = Vec::new();
        for change in changes.iter().filter(|change| decision::is_judged(change, settings)) {
            let [mut own, forecasts] =
                [SCANS, CHECKS].map(|checks| decision::on_prediction(change.clone(), checks, world, world));
            // A rule with a way of its own to scan would say the same twice.
            own.extend(forecasts.into_iter().filter(|finding| SCANS.iter().all(|check| check.rule != finding.rule)));
            // Other rules would each add that they could not read that claim.
            if own.iter().any(|finding| *finding.rule == claim_missing::RULE) {
                own.retain(|finding| finding.facts.evidence != Evidence::Unchecked);
            }
            findings.extend(own.into_iter().map(|finding| Finding { size: size_of(change.object()), ..finding }));
        }
        findings
    })
}

fn size_of(object: &Object) -> Option<Quantity> {
    Claim::of(object).map_or_else(|| Quantity::of(object.at("spec.capacity.storage")), Claim::extent)
}
