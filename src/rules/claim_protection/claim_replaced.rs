use std::cell::LazyCell;

use super::{
    claim_removed, claims_stranded,
    moves::{self, Move},
};
use crate::{rule::manifests, rules::prelude::*};

pub(crate) static RULE: Rule = Rule {
    id: "claim-replaced",
    policy: Policy::ClaimProtection,
    summary: "A workload's data directory moves from its PVC to a new, empty one",
    explanation: "When a chart renames its PVC, or a Deployment becomes a StatefulSet, the old PVC may well survive. \
        But the pod starts on an empty one, and many programs then set themselves up afresh and take new writes. A \
        workload that is renamed, changes its kind or moves to another namespace is matched to its successor by image name and mount path.",
    remedy: "Keep mounting the old PVC, often through the chart's `existingClaim`. Or give the new PVC the data first: \
        clone the old one with `dataSource`, restore a backup, or have [`statewarden migrate`](../migrate.md) hand it \
        the old volume. If an empty start is what you want, waive the rule on the workload.",
    leaves_alone: "A new PVC that is bound already or has a data source, a selector or a volume; an extra PVC beside \
        the old one; Jobs and hooks; and what `claim-removed` or `claims-stranded` reports as an error.",
    severity: Some(Severity::Error),
    watches: manifests![Deployment, StatefulSet, DaemonSet, Rollout],
    reads: &[Kind::Claim],
    loses_data: true,
    ..Rule::DEFAULTS
};

pub(crate) fn check(change: &Change, cx: Context) {
    let is_stranded = LazyCell::new(|| claims_stranded::finds_empty_start(change, cx));
    for moved in moves::to_empty_claims(change, cx) {
        let Move { from, to } = &moved;
        let (old, new) = (from.workload.object, to.workload.object);
        let is_reported = match from.series {
            Some(_) => to.series.is_some() && *is_stranded,
            None => (cx.release().change(Kind::Claim, old.namespace(), &from.claim))
                .is_some_and(|claim| claim_removed::is_error_for(claim, cx)),
        };
        if is_reported || RULE.is_waived_on(new) {
            continue;
        }
        if let Some(namespace) = moved.new_namespace() {
            let message = format!(
                "{old} moves to namespace {namespace}, where it will find {} empty: its data stays in PVC {}/{}",
                to.path,
                old.namespace(),
                from.claim
            );
            let finding = cx.finding(new, to.field.clone(), message).label("this PVC is a new one").key(&from.claim);
            cx.report(finding.advice("Keep the old namespace, or move the data to the new PVC first."));
            continue;
        }
        let subject = if change.after().is_some() { new.to_string() } else { format!("{new} replaces {old}, and") };
        let message = format!(
            "{subject} will find {} empty: it mounts the new PVC {:?} there, and its data is in {:?}",
            to.path, to.claim, from.claim
        );
        let finding =
            cx.finding(new, to.field.clone(), message).label(format!("was {:?}", from.claim)).key(&from.claim);
        cx.report(finding.advice(format!(
            "Keep mounting {:?} (charts often have existingClaim), or fill the new PVC first: from a backup, or as a \
             clone through dataSource.",
            from.claim
        )));
    }
}
