//! Changes a Deployment's strategy so that its old pod goes first, and changes it back when that is no longer needed.

use crate::{
    Applier, Deployer,
    change::Origin,
    finding::Repair,
    inspect::RwoMount,
    model::{RollingUpdate, ownership},
    rules::prelude::*,
    settings::RolloutFix,
};

const RECORD: &str = "statewarden/mutated";
const RECREATE: &str = "rwo-rollout-deadlock=recreate";
const NO_SURGE: &str = "rwo-rollout-deadlock=noSurge";

/// Advises a strategy under which the old pod goes first.
pub(in crate::rules) fn advise(finding: Finding, change: &Change) -> Finding {
    let manifest = change.as_written();
    let strategy = |path: &str| Field::at("spec.strategy").then(path);
    let removal = |path: &str| (!manifest.at("spec.strategy").at(path).is_null()).then(|| (strategy(path), "null"));
    let no_surge = |map: &str| [(strategy(map).key("maxSurge"), "0"), (strategy(map).key("maxUnavailable"), "1")];
    if change.is_of(Kind::Rollout) {
        let steps = manifest.at("spec.strategy.canary.steps").items();
        let experiments =
            if steps.iter().any(|step| step["experiment"].is_map()) { removal("canary.steps") } else { None };
        let removals = [experiments, removal("canary.trafficRouting"), removal("blueGreen")].into_iter().flatten();
        let advice = "Set `strategy: {canary: {maxSurge: 0, maxUnavailable: 1}}`, without trafficRouting or \
            experiments, so that the old pod stops first. Two versions side by side need a ReadWriteMany PVC.";
        return finding.advice(advice).yaml("", &Vec::from_iter(no_surge("canary").into_iter().chain(removals)));
    }
    let is_client_side = match &change.origin {
        Origin::Manifest { applier, .. } => *applier != Applier::Server,
        Origin::Request(_) | Origin::Stored => is_applied_client_side(change.object()),
    };
    if !is_client_side && (change.is_stored() || change.updated().is_some()) {
        let advice = "Set `strategy: {rollingUpdate: {maxSurge: 0, maxUnavailable: 1}}`. Once that is deployed, \
            server-side apply also accepts `strategy: {type: Recreate}`, under which the pods never overlap.";
        return finding.advice(advice).yaml("", &no_surge("rollingUpdate"));
    }
    let advice = if is_client_side {
        "Set `strategy: {type: Recreate}`."
    } else {
        "Set `strategy: {type: Recreate}`; or `strategy: {rollingUpdate: {maxSurge: 0, maxUnavailable: 1}}`, which \
         server-side apply also accepts on an existing Deployment."
    };
    let recreate = [(strategy("type"), "Recreate")].into_iter().chain(removal("rollingUpdate"));
    finding.advice(advice).yaml("", &Vec::from_iter(recreate))
}

fn is_applied_client_side(object: &Object) -> bool {
    !ownership::is_applied_by(object, |_| true)
        && (ownership::last_applied(object).is_some() || is_patched_by_helm(object))
}

fn is_patched_by_helm(object: &Object) -> bool {
    Deployer::Helm.tool().applier(object, Some(object), Default::default()) == Applier::Client
}

/// Under server-side apply a switch to Recreate collides with the live object's default numbers, so it is not safe.
pub(super) fn manifest_edits(change: &Change, cx: Context) -> Vec<Edit> {
    match change.origin {
        Origin::Manifest { applier: Applier::Client | Applier::Replace, .. } => edits(cx.settings().rollout_fix),
        _ => edits(RolloutFix::NoSurge),
    }
}

pub(super) fn repair(deployment: &Object, rwo: &RwoMount, cx: Context) -> Repair {
    let fix = cx.settings().rollout_fix;
    let (record, strategy) = match fix {
        RolloutFix::Recreate => (RECREATE, "Recreate"),
        RolloutFix::NoSurge => (NO_SURGE, "maxSurge 0, maxUnavailable 1"),
    };
    let mut edits = edits(fix);
    edits.push(Edit::Set(record_field(), record.into()));
    let announcement = format!(
        "{deployment} would hang on a rollout, as {}, so its strategy was set to {strategy}. Set that in its manifest too.",
        rwo.restriction()
    );
    Repair { edits, announcement }
}

pub(crate) fn undo(change: &Change, cx: Context) {
    if let Some(repair) = reversal(change, cx.as_precaution()) {
        cx.report(cx.finding(change.object(), record_field(), repair.announcement.clone()).repair(Some(repair)));
    }
}

fn reversal(change: &Change, cx: Context) -> Option<Repair> {
    if !change.is_of(Kind::Deployment) {
        return None;
    }
    let deployment = change.workload()?;
    let object = deployment.object;
    let is_recreate = match object.annotation(RECORD).text()? {
        RECREATE => true,
        NO_SURGE => false,
        _ => return None,
    };
    let rolling = RollingUpdate::of(object);
    let is_in_place = if is_recreate { rolling.is_none() } else { rolling == Some(RollingUpdate::no_surge()) };
    let repaired_field = if is_recreate { "spec.strategy.type" } else { "spec.strategy.rollingUpdate.maxSurge" };
    let sets_numbers = is_recreate && !object.at("spec.strategy.rollingUpdate").is_null();
    if is_in_place && !sets_numbers && may_mount_single_node_claim(deployment, cx) {
        return None;
    }

    let mut edits = vec![remove_record(object)];
    if !is_in_place || is_written(repaired_field, change) {
        let announcement = format!("{object} now sets its own strategy, so the annotation {RECORD} was removed.");
        return Some(Repair { edits, announcement });
    }
    // Helm's patch has only what differs from the live object, so a chart that has since agreed leaves no trace.
    if !sets_numbers && !change.has_manifest() && is_patched_by_helm(object) {
        let announcement = format!(
            "{object} no longer mounts a ReadWriteOnce PVC, so the annotation {RECORD} was removed. Its strategy \
             stays, as its chart may set it: write `type: RollingUpdate`, maxSurge and maxUnavailable there to go \
             back."
        );
        return Some(Repair { edits, announcement });
    }
    edits.push(Edit::Set(Field::at("spec.strategy.type"), "RollingUpdate".into()));
    if !sets_numbers {
        edits.push(Edit::Set(
            Field::at("spec.strategy.rollingUpdate"),
            RollingUpdate::default_for(object).to_json().to_value(),
        ));
    }
    let reason = if sets_numbers { "now sets rollingUpdate" } else { "no longer mounts a ReadWriteOnce PVC" };
    Some(Repair {
        edits,
        announcement: format!("{object} {reason}, so the earlier change to its strategy was undone."),
    })
}

/// Whether this change's author, or anyone whose manifest is on record, sets a field.
fn is_written(path: &str, change: &Change) -> bool {
    let object = change.object();
    let is_on_record = || {
        ownership::is_applied_field(object, &Field::at(path))
            || ownership::last_applied(object).is_some_and(|manifest| manifest.at(path) == object.at(path))
    };
    !change.authored().at(path).is_null() || (!change.has_manifest() && is_on_record())
}

fn may_mount_single_node_claim(deployment: Workload, cx: Context) -> bool {
    deployment.mounts().any(|mount| {
        let claim = cx.claim(deployment.object.namespace(), mount.claim);
        claim.as_ref().and_then(Claim::of).is_none_or(Claim::is_single_node)
    })
}

fn edits(fix: RolloutFix) -> Vec<Edit> {
    let numbers = Field::at("spec.strategy.rollingUpdate");
    match fix {
        RolloutFix::Recreate => {
            vec![Edit::Set(Field::at("spec.strategy.type"), "Recreate".into()), Edit::Remove(numbers)]
        }
        RolloutFix::NoSurge => {
            vec![Edit::Set(numbers.key("maxSurge"), 0.into()), Edit::Set(numbers.key("maxUnavailable"), 1.into())]
        }
    }
}

fn record_field() -> Field {
    Field::at("metadata.annotations").key(RECORD)
}

fn remove_record(deployment: &Object) -> Edit {
    let is_only_annotation = deployment.at("metadata.annotations").entries().count() == 1;
    Edit::Remove(if is_only_annotation { Field::at("metadata.annotations") } else { record_field() })
}
