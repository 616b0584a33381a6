use super::{
    moves::{self, Move},
    prune_advice,
};
use crate::{
    deployer::{Force, Forced, Pruning},
    inspect::retention_of,
    release::{Index, grouped},
    rule::ErrorText,
    rules::{hook_claims::hook_claim_recreated, prelude::*},
};

pub(crate) static RULE: Rule = Rule {
    id: "claim-removed",
    policy: Policy::ClaimProtection,
    summary: "The deployer will delete a PVC: it prunes it, or replaces it by force",
    explanation: "Helm, Argo CD and Flux delete what a release no longer renders, or renders as a hook, and with the \
        usual reclaim policy the volume is deleted too. A common cause is to set `existingClaim` to the chart's own \
        PVC: the PVC is still mounted, so it lingers in Terminating and vanishes at the next restart. Argo CD also \
        deletes a PVC that has the sync options `Force=true,Replace=true`, and Flux a forced one whose update is \
        refused.\n\n\
        It is a warning if the volume is known to be retained and no workload needs the PVC, or if the \
        [deployer](../deployers.md) is unknown and only some tools would delete the PVC. A manifest that names no \
        volume is paired with the PersistentVolumes of its class in the input, unless a provisioner may have made another. \
        Then the class decides: by its `reclaimPolicy` or, outside the input, by a name that ends in `-retain`.",
    remedy: "Put your deployer's keep annotation on the live PVC before the upgrade, with the printed command: each \
        tool reads only its own. No annotation stops a forced replacement, so turn that off. If the data is not \
        needed, waive the rule on the deployed PVC.",
    leaves_alone: "A PVC with its deployer's keep annotation, written exactly as that tool reads it; plain \
        `kubectl apply`, which deletes nothing; and what `hook-claim-recreated` reports as an error.",
    errors: &[ErrorText::PVC_BEING_DELETED.sometimes(), ErrorText::PVC_NOT_FOUND.sometimes()],
    severity: Some(Severity::Error),
    watches: &[Watch::manifests(Kind::Claim)],
    reads: &[Kind::Claim, Kind::Volume],
    loses_data: true,
    steps: &[StepKind::Keep, StepKind::RetainVolume],
    ..Rule::DEFAULTS
};

const MOVE_THE_DATA: &str = "A PVC does not follow its workload to another namespace, so keep the old namespace, or move \
    the data to the new PVC first. Until then the old PVC has the only copy. ";

pub(crate) fn check(change: &Change, cx: Context) {
    let claim = change.before().unwrap_or(change.object());
    // `owner-deletes-claims` reports it on the HelmRelease, Kustomization or Application that is deleted, and
    // `hook-claim-recreated` a PVC that becomes a hook of every upgrade.
    if change.goes_with.is_some() || hook_claim_recreated::is_error_for(change, cx) {
        return;
    }
    if change.pruning() != Pruning::Kept {
        return report_prune(claim, change, cx);
    }
    // A hook is deleted anyway, which `hook-claim-recreated` reports.
    if change.hook().is_some() {
        return;
    }
    let force = match change.before() {
        Some(_) => change.force(cx.settings().kube_version),
        None => change.deployers.force(claim, None).filter(|force| force.when == Forced::Always),
    };
    if let Some(force) = force {
        report_force(claim, &force, change, cx);
    }
}

/// Whether this rule reports the PVC as an error, so that no other needs to.
pub(super) fn is_error_for(change: &Change, cx: Context) -> bool {
    let is_enforced = !matches!(cx.settings().chosen(&RULE), Some(Action::Off | Action::Warn));
    is_enforced && change.pruning() == Pruning::Certain && !RULE.is_waived_on(change.object())
}

fn report_prune(claim: &Object, change: &Change, cx: Context) {
    let (pruning, hook) = (change.pruning(), change.after().and(change.hook()));
    let (cause, field) = match &hook {
        Some(hook) => ("it becomes a hook, which takes it out of the release", hook.field.clone()),
        None if cx.release().renders(claim) => {
            ("it moves to another release, and the old release may prune it first", Field::at("metadata.name"))
        }
        None => ("the new release no longer has it", Field::at("metadata.name")),
    };
    let retained = retention_of(claim, cx);
    let dependent = dependent_of(claim, cx);
    let mut message =
        format!("{claim} will be deleted{}{}: {cause}", prune_advice::condition(&pruning), data_outcome(&retained));
    message.extend(dependent.as_ref().map(|dependent| dependent.clause.as_str()));

    let mut finding = cx.finding(claim, field, message).label("this PVC is deleted");
    // After a migration, a suspended workload can still be moved to the new PVC in time.
    let can_wait = |dependent: &Dependent| {
        Workload::of(&dependent.user).is_some_and(|user| !user.runs_pods())
            && moves::was_rebound(claim.name(), claim.namespace(), cx)
    };
    let is_harmless = retained.is_some() && dependent.as_ref().is_none_or(can_wait);
    finding = finding.advisory_if(pruning != Pruning::Certain || is_harmless);
    finding = match hook {
        Some(_) => finding.advice("Keep it an ordinary PVC: remove the hook annotations."),
        None => prune_advice::against_pruning(finding, change),
    };
    if let Some(Dependent { user, field, label, .. }) = dependent {
        if user.namespace() != claim.namespace() {
            finding.fix.advice.insert_str(0, MOVE_THE_DATA);
        }
        finding = finding.related(&user, field, label);
    }
    cx.report(finding);
}

fn report_force(claim: &Object, force: &Force, change: &Change, cx: Context) {
    let (known, retained) = (change.deployers.known(), retention_of(claim, cx));
    let when = if change.before().is_some() { "" } else { " at the next sync" };
    let message = format!("{claim} will be deleted{when}{}: {}", data_outcome(&retained), force.clause(known));
    let finding = cx.finding(claim, force.field.clone(), message).label("this deletes the PVC").key("force");
    let finding = finding.recurring_if(force.when == Forced::Always);
    let is_harmless = retained.is_some() && cx.release().users_of(claim.namespace(), claim.name()).is_empty();
    let finding = if known.is_none() || is_harmless { finding.advisory() } else { finding.set_off_if(true) };

    let force = Force { is_live: force.is_live || change.is_stored(), ..force.clone() };
    let is_at_risk_now = force.is_live && retained.is_none();
    let volume = if is_at_risk_now { Claim::of(claim).and_then(Claim::volume_name) } else { None };
    let safeguard = if volume.is_some() { " Before any of that, retain the volume:" } else { "" };
    cx.report(finding.advice(force.remedy() + safeguard).plan(volume.map(FixStep::retain_volume)));
}

fn data_outcome(retained: &Option<String>) -> String {
    retained.as_ref().map_or_else(|| ", and its data with it".to_owned(), |reason| format!(", though {reason}"))
}

/// A workload that needs the PVC's data.
#[derive(Clone)]
struct Dependent {
    clause: String,
    user: Object,
    field: Field,
    label: &'static str,
}

fn dependent_of(claim: &Object, cx: Context) -> Option<Dependent> {
    let (release, namespace, name) = (cx.release(), claim.namespace(), claim.name());
    let among = |dependents: &Index<String, Dependent>| dependents.get(name)?.first().cloned();
    if let Some(user) = release.users_of(namespace, name).last().and_then(Workload::of) {
        return among(&release.memo("mounted PVCs", &user.object.to_string(), || still_mounted_by(user)));
    }
    let left = |user: &Change| release.memo("left PVCs", &user.subject(), || left_by(user, cx.quietly()));
    release.former_users_of(namespace, name).find_map(|user| among(&left(user)))
}

fn still_mounted_by(user: Workload) -> Index<String, Dependent> {
    grouped(user.mounts().map(|mount| {
        let clause = format!(", even though it is still mounted by {}", user.object);
        let (field, label) = (user.mount_field(mount), "but it is still mounted here");
        (mount.claim.to_owned(), Dependent { clause, user: user.object.clone(), field, label })
    }))
}

fn left_by(user: &Change, cx: Context) -> Index<String, Dependent> {
    grouped(moves::to_empty_claims(user, cx).into_iter().map(|Move { from, to }| {
        let clause = format!(", and {} will start on the empty PVC {:?}", to.workload.object, to.claim);
        (
            from.claim,
            Dependent { clause, user: to.workload.object.clone(), field: to.field, label: "this one is empty" },
        )
    }))
}
