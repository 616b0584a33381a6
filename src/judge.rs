//! Judges the changes of an upgrade, or stored objects, outside admission.

use crate::{Change, Cluster, Finding, Settings, context::World, decision, release::Release};

/// The findings for all the changes of one upgrade, in their order.
///
/// `before` is the cluster as it is, and `after` as the changes will leave it. A problem that an object already had is
/// at most a warning, unless its change sets it off.
pub fn judge(changes: &[Change], before: &dyn Cluster, after: &dyn Cluster, settings: &Settings) -> Vec<Finding> {
    let deployed: Vec<_> = changes.iter().filter_map(Change::before).cloned().map(Change::stored).collect();
    let (old_release, new_release) = (Release::new(&deployed, before), Release::new(changes, after));
    let before = World { cluster: before, release: &old_release, settings };
    let after = World { cluster: after, release: &new_release, settings };

    let judged = changes.iter().filter(|change| !settings.exempts_namespace(change.object().namespace()));
    judged.flat_map(|change| decision::on_prediction(change.clone(), before, after)).collect()
}
