use crate::{finding::Repair, rule::ErrorText, rules::prelude::*};

pub(crate) static RULE: Rule = Rule {
    id: "recreate-keeps-rolling-update",
    policy: Policy::RwoRollout,
    summary: "A Deployment has `type: Recreate` beside `rollingUpdate`, which the API server refuses",
    explanation: "The usual fix for a hanging rollout fails under server-side apply, the default of Helm 4 and Flux. \
        The server filled in `rollingUpdate` when the Deployment was created, the deployer does not own it and so \
        leaves it there, and the server then refuses it beside Recreate. `rollingUpdate: null` does not help.\n\n\
        At admission a block that is only left over from the live object is dropped. One that the request itself wrote \
        is denied.",
    remedy: "Remove `rollingUpdate` from the manifest. If only the live object has it, replace the strategy once with the \
        printed `kubectl patch`, which restarts no pods, or use `rollingUpdate: {maxSurge: 0, maxUnavailable: 1}` instead \
        of Recreate.",
    leaves_alone: "A switch to Recreate under `--apply client`, or from a manifest that set `rollingUpdate` itself.",
    errors: &[ErrorText::new("kube-apiserver", "may not be specified when strategy `type` is 'Recreate'")],
    action: Some(Action::Mutate),
    severity: Some(Severity::Error),
    watches: &[Watch::writes(Kind::Deployment)],
    // Only under force, to tell whether the recreated Deployment would be admitted.
    reads: &[Kind::Claim, Kind::Volume, Kind::StorageClass, Kind::CsiDriver, Kind::Pod],
    lists: &[Kind::StorageClass, Kind::Pod],
    steps: &[StepKind::EditManifest, StepKind::ReplaceStrategy],
    ..Rule::DEFAULTS
};

const ROLLING_UPDATE: &str = "spec.strategy.rollingUpdate";

pub(crate) fn check(change: &Change, cx: Context) {
    let Some(object) = change.after() else { return };
    if object.at("spec.strategy.type") != "Recreate" || object.at(ROLLING_UPDATE).is_null() {
        return;
    }
    let authored = change.authored();
    let is_written = !authored.at(ROLLING_UPDATE).is_null() && !authored.at("spec.strategy.type").is_null();
    let is_from_live = |(old, new): (&Object, &Object)| {
        old.at(ROLLING_UPDATE).is_map()
            && new.at(ROLLING_UPDATE).entries().all(|(key, number)| old.at(ROLLING_UPDATE)[key] == *number)
    };
    let is_left_over = !is_written && change.updated().is_some_and(is_from_live);
    cx.report(if is_left_over { left_over(object, change, cx) } else { written(object, cx) }.refused());
}

fn written(object: &Object, cx: Context) -> Finding {
    let message = format!("{object} will be refused: it sets rollingUpdate beside `type: Recreate`");
    let finding = cx.finding(object, ROLLING_UPDATE, message).label("not allowed with Recreate");
    finding.advice("Remove `rollingUpdate` from the strategy.").edits([Edit::Remove(ROLLING_UPDATE.into())])
}

fn left_over(object: &Object, change: &Change, cx: Context) -> Finding {
    let message = format!(
        "{object} cannot switch to Recreate: server-side apply keeps the live object's rollingUpdate, which is refused beside it"
    );
    let announcement =
        format!("{object} switched to Recreate, so the rollingUpdate left over from the live object was dropped.");
    cx.finding(object, "spec.strategy.type", message)
        .label("the live object still has rollingUpdate")
        .advice(format!("Replace the live strategy first, which restarts no pods, and then {}.", change.retry()))
        .plan(FixStep::on(object, FixAction::ReplaceStrategy))
        .repair(Some(Repair { edits: vec![Edit::Remove(ROLLING_UPDATE.into())], announcement }))
}
