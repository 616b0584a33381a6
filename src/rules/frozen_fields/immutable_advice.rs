//! How to make a change that the API server refuses as an update.

use super::recreation;
use crate::{
    model::{Immutable, diff::Difference, is_one_writer},
    rules::prelude::*,
};

pub(super) fn advise(finding: Finding, change: &Change, edits: &[Difference], cx: Context) -> Finding {
    let new = change.object();
    if let Some(owner) = new.controller() {
        return finding
            .advice(format!("Its {} decides what happens next.", owner["kind"].text().unwrap_or("controller")));
    }
    match (new.immutable(), change.updated_workload()) {
        (Immutable::StatefulSet, Some((old, new))) => recreation::advise(finding, old, new, change, edits, cx),
        (Immutable::Claim, _) if edits.iter().all(is_about_one_pod) => finding.advice(
            "Put the live value back. The volume can take that access mode with no copy: retain it, stop its pods, \
             change its accessModes and bind a new PVC to it. Deleting this PVC before that loses its data.",
        ),
        (Immutable::Claim, _) => finding.advice(
            "Put the live value back, or copy the data to a new PVC under another name. Deleting this PVC loses \
                 its data.",
        ),
        (Immutable::Job, _) => {
            finding.advice("Give the Job a new name for each release, or make it a hook, so that it is created anew.")
        }
        (Immutable::Selector, Some((_, new))) if !new.selects_own_pods() => {
            finding.advice("Undo that edit. The new selector does not match the pod template's labels either.")
        }
        (Immutable::Selector | Immutable::Service, _) => finding
            .advice(format!(
                "Undo that edit. Or, at the cost of an outage, delete the object and then {}:",
                change.retry()
            ))
            .plan(FixStep::on(new, FixAction::Delete)),
        (Immutable::StorageClass, _) => finding
            .advice(format!(
                "Existing volumes keep the settings that they were made with, and do not need their StorageClass. \
                 Delete it, and then {}:",
                change.retry()
            ))
            .plan(FixStep::on(new, FixAction::Delete)),
        (Immutable::Nothing | Immutable::StatefulSet, _) => finding.advice("Undo that edit."),
    }
}

/// Whether it goes from ReadWriteOnce to ReadWriteOncePod, or back.
fn is_about_one_pod(edit: &Difference) -> bool {
    edit.field.keys() == ["spec", "accessModes"] && [&edit.old, &edit.new].into_iter().all(is_one_writer)
}
