//! One writer, two pods.

pub(super) mod recreate_keeps_rolling_update;
pub(super) mod rwo_replicas;
pub(super) mod rwo_rollout_deadlock;
pub(super) mod rwo_rollout_overlap;
pub(super) mod rwo_shared_claim;
pub(super) mod strategy_repair;

use super::prelude::*;
use crate::model::Rolling;

/// A Deployment that rolls its one pod. With more replicas no strategy helps, and `rwo-replicas` speaks instead.
fn single_rolling_pod(change: &Change) -> Option<(Workload<'_>, Rolling)> {
    let deployment = change.workload().filter(|deployment| deployment.replicas() <= 1)?;
    Some((deployment, Rolling::of(deployment.object)?))
}

/// Whether the new pod lands on the old pod's node. A pin that moves to another node guarantees that it does not.
fn stays_on_one_node(change: &Change, deployment: Workload) -> bool {
    let moves = change.updated_workload().is_some_and(|(old, new)| {
        let hosts = old.placement().host().zip(new.placement().host());
        hosts.is_some_and(|(old, new)| old != new)
    });
    deployment.placement().is_pinned() && !moves
}
