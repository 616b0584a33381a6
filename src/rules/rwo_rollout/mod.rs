//! One writer, two pods.

pub(super) mod recreate_keeps_rolling_update;
pub(super) mod rwo_replicas;
pub(super) mod rwo_rollout_deadlock;
pub(super) mod rwo_rollout_overlap;
pub(super) mod rwo_shared_claim;
mod sharing;
pub(super) mod strategy_repair;

use super::prelude::*;
use crate::{finding::Evidence, model::Surge};

/// A workload that starts a new pod beside its one old pod. With more replicas no strategy helps, and `rwo-replicas`
/// reports it instead.
fn single_surging_pod(change: &Change, cx: Context) -> Option<(Object, Surge)> {
    let workload = change.workload().filter(|workload| workload.replicas() <= 1)?;
    let surge = Surge::of(workload.object)?;
    Some((with_template(workload.object, cx)?, surge))
}

/// An Argo Rollout may take its pod template from a Deployment. None if that cannot be read.
fn with_template(object: &Object, cx: Context) -> Option<Object> {
    let reference = object.at("spec.workloadRef");
    let Some(name) = reference["name"].text() else { return Some(object.clone()) };
    if reference["kind"] != Kind::Deployment.name() {
        let message = format!(
            "{object} could not be checked, as it takes its pod template from something other than a Deployment"
        );
        let finding = cx.finding(object, "spec.workloadRef.kind", message).with_evidence(Evidence::Unchecked);
        cx.report(finding.advice("Put the template in the Rollout, or in a Deployment."));
        return None;
    }
    let source = cx.require(Kind::Deployment, object.namespace(), name)?;
    Some(object.with_json(object.json().with("spec.template", source.at("spec.template").clone())))
}

/// Whether the new pod lands on the old pod's node. A pin that moves to another node guarantees that it does not.
fn stays_on_one_node(change: &Change, deployment: Workload) -> bool {
    let moves = change.updated_workload().is_some_and(|(old, new)| {
        let hosts = old.placement().host().zip(new.placement().host());
        hosts.is_some_and(|(old, new)| old != new)
    });
    deployment.placement().is_pinned() && !moves
}
