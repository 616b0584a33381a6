use super::{
    failed_upgrade, operator_edits,
    owned::{self, claims_deleted_with},
    prune_advice::{self, OR_WAIVE, keep_annotations},
    units,
};
use crate::{
    deployer::{Forced, Pruning, helm_release, unit},
    finding::Evidence,
    model::operators::Outcome,
    rule::and_operators,
    rules::prelude::*,
};

pub(crate) static RULE: Rule = Rule {
    id: "owner-deletes-claims",
    policy: Policy::ClaimProtection,
    summary: "Deleting a Namespace, a CRD or a release, or deleting or editing an operator's resource, deletes PVCs",
    explanation: "No PVC's manifest changes, but the data is deleted. Deleting a Namespace deletes every PVC in it, \
        whatever its annotations. Deleting a CRD deletes its resources. A custom resource of any kind takes along \
        the PVCs that name it as their owner. A rename is a deletion and a creation.\n\n\
        Many [operators](../operators.md) delete a resource's PVCs with it, and some as soon as a group, shard, volume or \
        backup repository leaves it. Under Flux's or Argo CD's force, an edit that the operator refuses deletes the \
        resource too.\n\n\
        A Kustomization, HelmRelease, ResourceSet, Application or ApplicationSet is deleted with what it deployed, and \
        so is each of them with its CRD. [`statewarden repo`](../repo.md) renders that. Admission and `check` follow the \
        list in the object's status, and warn of whatever in it they cannot read: admission reads PVCs and StatefulSets, \
        and a HelmRelease has that list only from Flux 2.8. A resource of an unknown kind counts if a PVC is seen to name \
        it as its owner, or its kind is named after a database. `repo` also reports a HelmRelease that is uninstalled as it \
        gets a new release name, namespace or chart.\n\n\
        A HelmRelease with `upgrade.remediation.strategy: uninstall`, and `retries` or `remediateLastFailure`, is \
        uninstalled whenever an upgrade fails. Setting that is a warning, and it is an error together with any finding \
        that fails the upgrade. Argo CD deletes an operator's resource with `Force=true,Replace=true` at every sync.\n\n\
        At admission, such a deletion or edit gets a warning. It is denied, as is deleting a Namespace, only if the \
        object, or a PVC in its list, is labelled `statewarden/protect: \"true\"`.",
    remedy: "Keep it, under its old name. To stop managing it and keep the data, first deploy it with your tool's keep \
        annotation, in a separate change. Have a HelmRelease roll a failed upgrade back. If the data is not needed, add a [waiver](../settings.md#waivers) to the \
        settings.",
    leaves_alone: "What the deployer keeps, releases that orphan what they deployed, owners without PVCs, and operators \
        that are told to keep them. PVCs whose volumes are retained get a warning. Zalando's \
        operator can be told so only in its own configuration, which the rule does not read.",
    action: Some(Action::Warn),
    severity: Some(Severity::Error),
    watches: and_operators!(
        [
            Watch::on(Kind::Namespace, &[Operation::Delete]),
            Watch::on(Kind::Definition, &[Operation::Delete]),
            Watch::on(Kind::Kustomization, &[Operation::Delete]),
            Watch::on(Kind::HelmRelease, &[Operation::Delete]),
            Watch::on(Kind::ResourceSet, &[Operation::Delete]),
            Watch::on(Kind::Application, &[Operation::Delete]),
            Watch::manifests(Kind::ApplicationSet),
        ],
        &[Operation::Update, Operation::Delete],
        Outcome::Deletes
    ),
    reads: &[Kind::Claim, Kind::StatefulSet, Kind::Volume],
    judges_custom_kinds: true,
    loses_data: true,
    ..Rule::DEFAULTS
};

pub(crate) fn check(change: &Change, cx: Context) {
    if let Some(unit) = change.after().filter(|unit| helm_release::uninstalls_on_failure(unit)) {
        failed_upgrade::warn(unit, cx);
    }
    let Some(object) = change.before() else { return };
    let is_reported_on_its_release = change.goes_with.is_some();
    if object.is_terminating() || is_reported_on_its_release {
        return;
    }
    operator_edits::check(change, cx);
    if unit::deployer_of(object).is_some() {
        units::check(object, change, cx);
    } else if let Some(kind) = owned::kind_defined_by(object).filter(|kind| unit::is_unit(*kind)) {
        if change.is_deletion() || change.pruning() != Pruning::Kept {
            units::check_definition(kind, change, cx);
        }
    } else if change.requester().is_some() {
        check_request(object, change, cx);
    } else if change.after().is_none() && change.pruning() != Pruning::Kept && !is_left_to_claims_stranded(object, cx) {
        check_prune(object, change, cx);
    } else {
        check_force(object, change, cx);
    }
}

/// Whether this rule reports that an operator's resource loses its PVCs, so that no other needs to.
pub(super) fn reports(change: &Change, cx: Context) -> bool {
    let object = change.object();
    let is_on = !RULE.is_waived_on(object) && cx.settings().chosen(&RULE) != Some(Action::Off);
    let is_its_own = change.goes_with.is_some() || (RULE.judges(object) && !is_left_to_claims_stranded(object, cx));
    let takes_claims =
        || !object.series().is_empty() && !claims_deleted_with(object, change.orphans_dependents(), cx).is_empty();
    is_on && is_its_own && change.pruning() != Pruning::Kept && takes_claims()
}

/// A renamed resource whose operator passes every edit on, and which is so a StatefulSet in all but name.
fn is_left_to_claims_stranded(object: &Object, cx: Context) -> bool {
    object.operator().is_some_and(|it| it.all_facts().any(|fact| fact.outcome == Outcome::Recreates))
        && cx.release().successor_of(object).is_some()
}

fn check_request(object: &Object, change: &Change, cx: Context) {
    // No module may list claims, so the label is all that shows a Namespace to hold data.
    let claims = match claims_deleted_with(object, change.orphans_dependents(), cx) {
        _ if object.is(Kind::Namespace) && object.is_protected() => "every PVC in it".to_owned(),
        _ if let Some(kind) = owned::kind_defined_by(object).filter(|kind| may_delete_claims(*kind)) => {
            format!("every {kind}, whatever PVCs go with those")
        }
        claims if claims.is_empty() || change.deleted().is_none() => return,
        claims => prose::named("PVC", &claims),
    };
    let advice = if object.is_protected() {
        "If that is intended, back the data up, and remove the label statewarden/protect first."
    } else {
        "Unless the volumes are retained, only a backup brings the data back. The label statewarden/protect: \"true\" \
         would have denied this."
    };
    let finding = cx.finding(object, "metadata.name", format!("Deleting {object} deletes {claims}, and the data too"));
    cx.report(finding.advice(advice).protected_if(object.is_protected()));
}

fn may_delete_claims(kind: Kind) -> bool {
    kind.operator().is_some_and(|operator| operator.all_facts().any(|fact| fact.outcome == Outcome::Deletes))
}

fn check_prune(object: &Object, change: &Change, cx: Context) {
    let (claims, pruning) = (claims_deleted_with(object, change.orphans_dependents(), cx), change.pruning());
    if claims.is_empty() {
        if object.is(Kind::Namespace) && !cx.has_whole_lists() {
            let message = format!("{object} will be deleted, and could not be checked for PVCs outside the input");
            let finding = cx.finding(object, "metadata.name", message).with_evidence(Evidence::Unchecked);
            cx.report(finding.advice("Use --live, or pass its PVCs with --with."));
        }
        return;
    }
    let (event, undo) = match cx.release().successor_of(object) {
        Some(new) => {
            let start =
                if new.series().iter().any(|series| series.is_seeded) { "is filled anew" } else { "starts empty" };
            (format!("is renamed to {}, which {start}. The old one will be deleted", new.name()), "Keep the old name.")
        }
        None if cx.release().renders(object) => {
            ("moves to another release, and will be deleted".to_owned(), "Leave it where it is.")
        }
        None => ("will be deleted".to_owned(), "Keep it in the release."),
    };
    let (condition, claims) = (prune_advice::condition(&pruning), prose::named("PVC", &claims));
    let is_retained = owned::leaves_its_volumes(object, cx);
    let message = if is_retained {
        format!("{object} {event}{condition}, and with it {claims}, though each volume is set to be retained")
    } else {
        format!("{object} {event}{condition}, and with it the data in {claims}")
    };
    let advice =
        format!("{undo} Or first deploy it with {}, so that it is left behind. {OR_WAIVE}", keep_annotations(change));
    let finding = cx.finding(object, "metadata.name", message).label("the PVCs depend on this").advice(advice);
    cx.report(if pruning == Pruning::Certain && !is_retained {
        finding.protected_if(object.is_protected())
    } else {
        finding.advisory()
    });
}

/// Argo CD never deletes a Namespace or a CRD in order to replace it.
fn check_force(object: &Object, change: &Change, cx: Context) {
    let Some(force) = change.force(cx.settings().kube_version).filter(|force| force.when == Forced::Always) else {
        return;
    };
    let claims = claims_deleted_with(object, false, cx);
    if claims.is_empty() || object.is(Kind::Namespace) || object.is(Kind::Definition) {
        return;
    }
    let known = change.deployers.known();
    let message = format!("{object} will lose the data in {}: {}", prose::named("PVC", &claims), force.clause(known));
    let finding = cx.finding(object, force.field.clone(), message).label("this deletes the PVCs' owner");
    cx.report(finding.advice(force.remedy()).recurring().advisory_if(known.is_none()));
}
