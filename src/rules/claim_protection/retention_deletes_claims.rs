use crate::rules::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "retention-deletes-claims",
    policy: Policy::ClaimProtection,
    summary: "A StatefulSet is deleted or scaled to 0 under a retention policy that deletes its claims",
    explanation: "With `persistentVolumeClaimRetentionPolicy` set to Delete, which some charts do by default, stopping a \
        StatefulSet for maintenance or recreating it deletes every claim. The change is denied if the set or one of its \
        claim templates has the label `statewarden/protect: \"true\"`, and otherwise gets a warning.",
    remedy: "Set the policy to Retain first, with the printed command, or delete the set with `--cascade=orphan`.",
    leaves_alone: "Orphan deletes, scaling down to one replica or more, and sets without claim templates.",
    action: Some(Action::Warn),
    severity: Some(Severity::Warning),
    watches: &[
        Watch::on(Kind::StatefulSet, &[Operation::Update, Operation::Delete]),
        Watch::scale(Kind::StatefulSet, |replicas| replicas == 0),
    ],
    reads: &[Kind::StatefulSet],
    loses_data: true,
    steps: &[StepKind::RetainClaims],
    ..Rule::DEFAULTS
};

pub(crate) fn check(change: &Change, cx: Context) {
    let (set, action, when) = match (change.deleted(), change.updated_workload()) {
        (Some(set), _) if !change.orphans_dependents() && !set.is_terminating() => (set, "Deleting", "whenDeleted"),
        (_, Some((old, new))) if old.replicas() > 0 && new.replicas() == 0 => {
            (new.object, "Scaling to 0", "whenScaled")
        }
        _ => return,
    };
    let deletes_claims = set.at("spec.persistentVolumeClaimRetentionPolicy")[when] == "Delete";
    if !deletes_claims || Claim::templates_in(set).next().is_none() {
        return;
    }

    let message =
        format!("{action} {set} deletes all its claims and their data, as its retention policy has {when}: Delete");
    let finding = cx
        .finding(set, Field::at("spec.persistentVolumeClaimRetentionPolicy").key(when), message)
        .label("the claims go with the pods")
        .advice("To keep them, set the policy to Retain first, in its manifest too:")
        .plan(Step::on(set, Deed::RetainClaims { when }));
    cx.report(finding.protected_if(set.is_protected()));
}
