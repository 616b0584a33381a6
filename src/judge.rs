//! Judges the changes of an upgrade, or stored objects, outside admission.

use crate::{Change, Cluster, Finding, Settings, decision, migration};

const MIGRATE: &str = "statewarden migrate NEW --from OLD";

/// The findings for all the changes of one upgrade, in their order.
///
/// `before` is the cluster as it is, and `after` as the changes will leave it. A problem that an object already had is
/// at most a warning, unless its change sets it off.
pub fn judge(changes: &[Change], before: &dyn Cluster, after: &dyn Cluster, settings: &Settings) -> Vec<Finding> {
    decision::in_worlds(changes, before, after, settings, |changes, before, after| {
        let mut findings = Vec::new();
        for change in changes.iter().filter(|change| decision::is_judged(change, settings)) {
            for mut finding in decision::on_prediction(change.clone(), before, after) {
                finding.fix.migration = migration::can_mend(&finding, change, after).then(|| MIGRATE.to_owned());
                findings.push(finding);
            }
        }
        findings
    })
}
