use super::keeping;
use crate::{deployer::Pruning, rules::prelude::*};

pub(crate) static RULE: Rule = Rule {
    id: "retention-deletes-claims",
    policy: Policy::ClaimProtection,
    summary: "A StatefulSet is deleted or scaled to 0 under a retention policy that deletes its claims",
    explanation: "With `persistentVolumeClaimRetentionPolicy` set to Delete, which some charts do by default, stopping a \
        StatefulSet for maintenance or recreating it deletes every claim. Admission denies it if the set or one of its \
        claim templates has the label `statewarden/protect: \"true\"`, and otherwise gets a warning.\n\n\
        In the CLI it is an error, also where a deployer recreates such a set by force. It is a warning if the set's \
        volumes are known to be retained, if pruning waits for a request, or if the [deployer](../deployers.md) is \
        unknown and only some tools would delete the set.",
    remedy: "Delete the set with `--cascade=orphan`, mark it so that the deployer leaves it, or deploy the policy Retain \
        first, in a change of its own.",
    leaves_alone: "Orphan deletes, scaling down to one replica or more, and sets without claim templates.",
    action: Some(Action::Warn),
    severity: Some(Severity::Error),
    watches: &[
        Watch::on(Kind::StatefulSet, &[Operation::Update, Operation::Delete]),
        Watch::scale(Kind::StatefulSet, |replicas| replicas == 0),
    ],
    reads: &[Kind::StatefulSet],
    loses_data: true,
    steps: &[StepKind::RetainClaims, StepKind::OrphanSet, StepKind::Keep],
    ..Rule::DEFAULTS
};

const POLICY: &str = "spec.persistentVolumeClaimRetentionPolicy";

pub(crate) fn check(change: &Change, cx: Context) {
    let Some(set) = change.before().filter(|set| Claim::templates_in(set).next().is_some()) else { return };
    // What goes with a whole unit is reported on that, by `owner-deletes-claims`.
    let goes_with_set =
        set.at(POLICY)["whenDeleted"] == "Delete" && !set.is_terminating() && change.goes_with.is_none();
    if let Some(finding) = goes_with_set.then(|| check_deletion(set, change, cx)).flatten() {
        cx.report(finding);
    } else if let Some((old, new)) = change.updated_workload()
        && (old.replicas() > 0 && new.replicas() == 0)
        && new.object.deletes_claims_when_scaled()
    {
        cx.report(scaled_to_zero(new.object, change, cx));
    }
}

fn check_deletion(set: &Object, change: &Change, cx: Context) -> Option<Finding> {
    if let Some(force) = change.force(cx.settings().kube_version).filter(|_| change.has_manifest()) {
        let known = change.deployers.known();
        let message = format!(
            "{set} will lose all its claims and their data: its retention policy has whenDeleted: Delete, and {}",
            force.clause(known)
        );
        let finding = cx.finding(set, force.field.clone(), message).label("this deletes the set");
        let finding = finding.advice(force.remedy());
        return Some(if known.is_some() { finding.protected_if(set.is_protected()) } else { finding.advisory() });
    }
    let pruning = change.pruning();
    let finding = loss(set, change, &format!("Deleting {set}"), "whenDeleted", &keeping::condition(&pruning), cx);
    match pruning {
        Pruning::Certain => Some(keeping::against_pruning(finding, change)),
        Pruning::Possible(_) | Pruning::OnRequest => Some(keeping::against_pruning(finding, change).advisory()),
        // Retain would do too, but only once the controller has taken its references off the claims.
        Pruning::Kept if change.is_deletion() && !change.orphans_dependents() => Some(
            finding.advice("To keep them, and its pods, orphan them:").plan(FixStep::on(set, FixAction::OrphanSet)),
        ),
        Pruning::Kept => None,
    }
}

fn scaled_to_zero(set: &Object, change: &Change, cx: Context) -> Finding {
    let finding = loss(set, change, &format!("Scaling {set} to 0"), "whenScaled", "", cx);
    // A manifest that says Delete would undo a patch in the same request that scales the set.
    if change.has_manifest() || change.before().is_some_and(|old| !old.deletes_claims_when_scaled()) {
        return finding.advice("To keep them, set whenScaled to Retain in the manifest.");
    }
    finding
        .advice("To keep them, set the policy to Retain first, in its manifest too:")
        .plan(FixStep::on(set, FixAction::RetainClaims { when: "whenScaled" }))
}

fn loss(set: &Object, change: &Change, deed: &str, when: &str, condition: &str, cx: Context) -> Finding {
    let is_retained = change.before().is_some_and(|old| has_retained_volumes(old, cx));
    let (data, though) =
        if is_retained { ("", ", though their volumes are retained") } else { (" and their data", "") };
    let message =
        format!("{deed} deletes all its claims{data}{condition}, as its retention policy has {when}: Delete{though}");
    let finding = cx.finding(set, Field::at(POLICY).key(when), message).label("the claims go with the pods");
    finding.advisory_if(is_retained).protected_if(set.is_protected())
}

/// Whether each claim of the set is known to have a volume that outlives it. Never at admission, which sees no volumes.
fn has_retained_volumes(set: &Object, cx: Context) -> bool {
    let (release, namespace) = (cx.release(), set.namespace());
    let is_retained = |claim: &str| {
        let volumes = release.volumes_of(namespace, claim);
        !volumes.is_empty() && volumes.iter().all(|volume| volume.is_retained())
    };
    set.series().iter().all(|series| {
        series.names().all(|claim| is_retained(&claim))
            && release.claims_of(namespace, series).all(|claim| is_retained(claim.name()))
    })
}
