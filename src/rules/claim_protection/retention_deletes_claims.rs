use super::prune_advice;
use crate::{
    deployer::{Forced, Pruning},
    rules::prelude::*,
};

pub(crate) static RULE: Rule = Rule {
    id: "retention-deletes-claims",
    policy: Policy::ClaimProtection,
    summary: "A StatefulSet is deleted or scaled to 0 under a retention policy that deletes its PVCs",
    explanation: "With `persistentVolumeClaimRetentionPolicy` set to Delete, which some charts do by default, stopping \
        a StatefulSet for maintenance or recreating it deletes every PVC. Admission denies that if the StatefulSet or \
        one of its volume claim templates has the label `statewarden/protect: \"true\"`, and otherwise warns.\n\n\
        In the CLI it is an error, also where a deployer recreates such a StatefulSet by force. It is a warning if the \
        volumes are known to be retained, if pruning has to be requested by hand, or if the \
        [deployer](../deployers.md) is unknown and only some tools would delete the StatefulSet.",
    remedy: "Delete the StatefulSet with `--cascade=orphan`, give it your deployer's keep annotation, or first deploy \
        the retention policy Retain, in a separate change.",
    leaves_alone: "Deletions with `--cascade=orphan`, scaling down to one replica or more, and StatefulSets without \
        volume claim templates.",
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
    // If a whole release is deleted, `owner-deletes-claims` reports that instead.
    let deletion_loses_claims =
        set.at(POLICY)["whenDeleted"] == "Delete" && !set.is_terminating() && change.goes_with.is_none();
    if deletion_loses_claims && let Some(finding) = check_deletion(set, change, cx) {
        cx.report(finding);
    } else if let Some((old, new)) = change.updated_workload()
        && (old.replicas() > 0 && new.replicas() == 0)
        && new.object.deletes_claims_when_scaled()
    {
        cx.report(scaled_to_zero(new.object, change, cx));
    }
}

fn check_deletion(set: &Object, change: &Change, cx: Context) -> Option<Finding> {
    if change.has_manifest()
        && let Some(force) = change.force(cx.settings().kube_version)
    {
        let known = change.deployers.known();
        let message = format!(
            "{set} will lose all its PVCs and their data: its retention policy has whenDeleted: Delete, and {}",
            force.clause(known)
        );
        let finding = cx.finding(set, force.field.clone(), message).label("this deletes the StatefulSet");
        let finding = finding.advice(force.remedy()).recurring_if(force.when == Forced::Always);
        return Some(if known.is_some() { finding.protected_if(set.is_protected()) } else { finding.advisory() });
    }
    let pruning = change.pruning();
    let finding = loss(set, change, &format!("Deleting {set}"), "whenDeleted", &prune_advice::condition(&pruning), cx);
    match pruning {
        _ if change.orphans_dependents() => None,
        Pruning::Certain => Some(prune_advice::against_pruning(finding, change)),
        Pruning::Possible(_) | Pruning::OnRequest | Pruning::Adopted => {
            Some(prune_advice::against_pruning(finding, change).advisory())
        }
        // Retain would do too, but only once the controller has taken its references off the claims.
        Pruning::Kept if change.is_deletion() => Some(
            finding
                .advice("To keep the PVCs and the pods, delete it with --cascade=orphan:")
                .plan(FixStep::on(set, FixAction::OrphanSet)),
        ),
        Pruning::Kept => None,
    }
}

fn scaled_to_zero(set: &Object, change: &Change, cx: Context) -> Finding {
    let finding = loss(set, change, &format!("Scaling {set} to 0"), "whenScaled", "", cx);
    // A manifest that says Delete would undo a patch in the same request that scales the set.
    if change.has_manifest() || change.before().is_some_and(|old| !old.deletes_claims_when_scaled()) {
        return finding.advice("To keep the PVCs, set whenScaled to Retain in the manifest.");
    }
    finding
        .advice("To keep the PVCs, first set whenScaled to Retain, in the manifest and on the live object:")
        .plan(FixStep::on(set, FixAction::RetainClaims { when: "whenScaled" }))
}

fn loss(set: &Object, change: &Change, action: &str, when: &str, condition: &str, cx: Context) -> Finding {
    let is_retained = change.before().is_some_and(|old| has_retained_volumes(old, cx));
    let (data, though) =
        if is_retained { ("", ", though their volumes are retained") } else { (" and their data", "") };
    let message =
        format!("{action} deletes all its PVCs{data}{condition}, as its retention policy has {when}: Delete{though}");
    let finding = cx.finding(set, Field::at(POLICY).key(when), message).label("the default is Retain");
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
