//! Judges the changes of an upgrade, or stored objects, outside admission.

use std::ops::Range;

use crate::{
    Change, Cluster, Finding, Object, Quantity, Settings,
    decision::{self, Evaluation},
    finding::Evidence,
    model::Claim,
    rules::{
        CHECKS, SCANS, claim_missing,
        server_refuses::{self, Objection},
    },
    succession::Offers,
};

/// The findings for all the changes of one upgrade, in their order.
///
/// `before` is the cluster as it is, and `after` as the changes will leave it. A problem that an object already had is
/// at most a warning, unless its change sets it off.
pub fn judge(changes: &[Change], before: &dyn Cluster, after: &dyn Cluster, settings: &Settings) -> Vec<Finding> {
    judge_some(changes, 0..changes.len(), before, after, settings)
}

/// The same for those at some positions, so that threads can share the work.
pub fn judge_some(
    changes: &[Change],
    some: Range<usize>,
    before: &dyn Cluster,
    after: &dyn Cluster,
    settings: &Settings,
) -> Vec<Finding> {
    Evaluation::with(changes, before, after, settings, |evaluation| {
        let (mut findings, offers) = (Vec::new(), Offers::new(evaluation));
        for change in &evaluation.changes()[some] {
            for mut finding in evaluation.findings(change) {
                let migration = offers.command(&finding, change);
                finding.fix.offer(migration);
                findings.push(finding);
            }
        }
        findings
    })
}

/// The findings for objects as they stand in a cluster, all of which can be seen: what will go wrong, and what has.
pub fn scan(stored: &[Object], cluster: &dyn Cluster, settings: &Settings) -> Vec<Finding> {
    let changes: Vec<_> = stored.iter().cloned().map(Change::stored).collect();
    Evaluation::with(&changes, cluster, cluster, settings, |evaluation| {
        let mut findings = Vec::new();
        for change in evaluation.changes() {
            let [mut own, forecasts] = [SCANS, CHECKS].map(|checks| evaluation.findings_of(checks, change));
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

/// The finding of `server-refuses` for a manifest, unless it is exempt or waives that. Only then is `ask` called.
pub fn judge_dry_run(
    manifest: &Object,
    settings: &Settings,
    ask: impl FnOnce() -> Option<Objection>,
) -> Option<Finding> {
    if server_refuses::RULE.is_waived_on(manifest) || decision::is_exempt(&Change::stored(manifest.clone()), settings) {
        return None;
    }
    let finding = server_refuses::finding(manifest, ask()?);
    Some(Finding { severity: decision::severity(&finding, settings), ..finding })
}
