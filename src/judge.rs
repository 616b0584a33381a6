//! Judges the changes of an upgrade, or stored objects, outside admission.

use crate::{Change, Cluster, Finding, Settings, context::World, decision, release::Release};

/// The findings for all the changes of one upgrade, in their order.
///
/// `before` is the cluster as it is, and `after` as the changes will leave it. A problem that an object already had is
/// at most a warning, unless its change sets it off.
pub fn judge(changes: &[Change], before: &dyn Cluster, after: &dyn Cluster, settings: &Settings) -> Vec<Finding> {
    let changes: Vec<_> = changes.iter().map(|change| change.clone().or_by(settings.deployer)).collect();
    let deployed: Vec<_> =
        changes.iter().filter_map(|change| Some(change.standing(change.before()?.clone()))).collect();
    let (old_release, new_release) = (Release::new(&deployed, before), Release::new(&changes, after));
    let before = World { cluster: before, release: &old_release, settings };
    let after = World { cluster: after, release: &new_release, settings };

    let judged = changes.iter().filter(|change| !change.is_skipped() && !decision::is_exempt(change, settings));
    judged.flat_map(|change| decision::on_prediction(change.clone(), before, after)).collect()
}
