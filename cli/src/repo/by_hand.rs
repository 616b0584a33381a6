//! Manifests that no unit deploys may be applied with `kubectl`, which some errors then do not hold for.

use statewarden::{Finding, Kind, ObjectId, Severity};
use statewarden_render::Cluster;

/// `is_known` says whether the settings or the live object can show how an object is applied.
pub fn soften_errors(findings: &mut [Finding], cluster: &Cluster, is_known: &dyn Fn(&ObjectId) -> bool) {
    for finding in findings.iter_mut().filter(|finding| finding.severity == Severity::Error) {
        let id = &finding.object;
        let is_job = Kind::find(&id.group, &id.kind) == Some(Kind::Job);
        finding.message += match finding.rule.id {
            "frozen-field-changed" if is_job && !cluster.is_deployed => {
                "; unless the Job of its last run is deleted first"
            }
            "recreate-keeps-rolling-update" if !is_known(id) && client_side_may_switch(cluster, id) => {
                "; but it fails only under server-side apply, and nothing shows how it is applied"
            }
            _ => continue,
        };
        finding.severity = Severity::Warning;
    }
}

/// Client-side apply drops the live object's `rollingUpdate`, but not one that the manifest has.
fn client_side_may_switch(cluster: &Cluster, id: &ObjectId) -> bool {
    let Some((release, [_, Some(new)])) = cluster.find(id) else { return false };
    let upgrade = release.upgrade();
    upgrade.unit.is_none()
        && upgrade.deployer.is_none()
        && new.to_value()["spec"]["strategy"]["rollingUpdate"].is_null()
}
