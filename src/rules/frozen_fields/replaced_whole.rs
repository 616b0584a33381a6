//! A deployer that replaces an object with its manifest clears the immutable fields that the cluster has set.

use crate::{
    Applier,
    deployer::Put,
    model::{diff::Difference, immutable},
    rules::prelude::*,
};

/// The refused edits that only the replacement makes, and a patch of the same manifest would not.
pub(super) fn cleared_fields(change: &Change, old: &Object, cx: Context) -> Vec<Difference> {
    let refused = |applier| immutable::refused_edits(old, &change.applied_by(applier, old), cx.settings().kube_version);
    let (mut cleared, patched) = (refused(Applier::Replace), refused(Applier::Client));
    cleared.retain(|edit| !immutable::may_match_unseen_value(edit) && patched.iter().all(|it| it.field != edit.field));
    cleared
}

pub(super) fn finding(change: &Change, put: &Put, cleared: &[Difference], cx: Context) -> Finding {
    let object = change.object();
    let condition = if change.applier() != Some(Applier::Replace) {
        put.condition
    } else if change.live().is_none() && !object.at("spec.ttlSecondsAfterFinished").is_null() {
        " for as long as it exists"
    } else {
        ""
    };
    // Which labels the server gives a Job depends on its version.
    let mut fields: Vec<_> = cleared.iter().map(|edit| edit.field.keys()[..2].join(".")).collect();
    fields.dedup();
    let message = format!(
        "{object} will be refused at every deploy{condition}: {}, which lacks what the cluster has set in {}",
        put.clause(),
        prose::list(fields)
    );
    let mut advice = put.remedy();
    if object.is(Kind::Claim) {
        advice += " Do not delete the PVC, or have the deployer do so, to get past this: that loses its data.";
    }
    let finding = cx.finding(object, put.field.clone(), message).label("this is replaced whole").advice(advice);
    finding.key("replaced").recurring().refused().advisory_if(!condition.is_empty())
}
