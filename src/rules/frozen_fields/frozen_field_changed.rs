use std::collections::BTreeSet;

use super::{immutable_advice, is_version_label, replaced_whole};
use crate::{
    Unknown,
    finding::Repair,
    missed_lookup::MissedLookup,
    model::{UNSEEN, diff::Difference, immutable},
    rule::ErrorText,
    rules::prelude::*,
};

pub(crate) static RULE: Rule = Rule {
    id: "frozen-field-changed",
    policy: Policy::FrozenFields,
    summary: "An update changes a field that is immutable, so the API server refuses it",
    explanation: "The server refuses the update halfway through the release, and before Kubernetes 1.37 does not say \
        which field of a StatefulSet is at fault. In a StatefulSet the selector, `serviceName`, `podManagementPolicy` \
        and `volumeClaimTemplates` are immutable, and so is `revisionHistoryLimit` before Kubernetes 1.33. In a PVC, \
        all of the spec but its size is immutable. Outside admission the rule also covers every workload's selector, a \
        Job's template, completions and policies, a Service's `clusterIP`, and a StorageClass's provisioner, \
        parameters, reclaim policy and binding mode.\n\n\
        A deploy that replaces objects whole is refused for any bound PVC and any Job, changed or not, as their \
        manifests lack the `volumeName` and the selector that the cluster has set. That is what Helm's `--force` \
        (`--force-replace` in Helm 4), a HelmRelease's `upgrade.force` and Argo CD's `Replace=true` do. Deploy without \
        it.\n\n\
        When only version labels in volume claim templates differ, admission keeps the live ones and the upgrade goes \
        through. A changed size is never reverted this way.",
    remedy: "Undo the edit, or run the printed commands in order: they grow each PVC if the size changed, and delete \
        the StatefulSet with `--cascade=orphan`, which keeps its pods and PVCs. Then apply again. The finding says \
        when that is not enough, and prints no delete if the new object would be denied, would come back with fewer \
        replicas under `whenScaled: Delete`, or would restart the pods below its partition on a new revision. \
        [`statewarden migrate`](../migrate.md) does all this for you, and can be resumed.",
    leaves_alone: "Whatever is equal after defaulting, such as `1Gi` and `1024Mi`; binding a PVC, setting its \
        StorageClass for the first time, or changing a bound PVC's `volumeAttributesClassName`; a suspended Job's \
        scheduling and, from Kubernetes 1.36, its resources; hooks, which are created anew; and what the \
        [deployer](../deployers.md) skips or recreates by force. A forced recreation that restarts a workload with \
        PVCs is a warning.",
    errors: &[
        ErrorText::STATEFULSET_FORBIDDEN,
        ErrorText::PVC_IMMUTABLE,
        ErrorText::FIELD_IMMUTABLE,
        ErrorText::new("kube-apiserver", "may not change once set"),
        ErrorText::new("Flux", "immutable field detected"),
        ErrorText::new("Helm", "failed to replace object"),
        ErrorText::new("Argo CD", "error when replacing"),
    ],
    action: Some(Action::Mutate),
    severity: Some(Severity::Error),
    watches: &[
        Watch::on(Kind::StatefulSet, &[Operation::Update]),
        Watch::on(Kind::Claim, &[Operation::Update]),
        Watch::manifests(Kind::Deployment),
        Watch::manifests(Kind::DaemonSet),
        Watch::manifests(Kind::ReplicaSet),
        Watch::manifests(Kind::Job),
        Watch::manifests(Kind::Service),
        Watch::manifests(Kind::StorageClass),
    ],
    // The volume, its driver and pods tell whether the recreated StatefulSet would be admitted.
    reads: &[Kind::Claim, Kind::StorageClass, Kind::Volume, Kind::CsiDriver, Kind::Pod],
    lists: &[Kind::StorageClass, Kind::Pod],
    steps: &[StepKind::GrowClaim, StepKind::OrphanSet, StepKind::RelabelPod, StepKind::Delete],
    ..Rule::DEFAULTS
};

pub(crate) fn check(change: &Change, cx: Context) {
    let Some((old, new)) = change.updated() else { return warn_of_forced_restart(change, cx) };
    let Some(kind) = new.kind() else { return };
    let mut edits = immutable::refused_edits(old, new, cx.settings().kube_version);
    for edit in edits.extract_if(.., |edit| immutable::may_match_unseen_value(edit)) {
        let subject = format!("its live {}", edit.field);
        cx.note(MissedLookup { kind, subject, cause: Some(Unknown::OutsideInput) });
    }
    if let Some(put) = change.put() {
        let cleared = replaced_whole::cleared_fields(change, old, cx);
        edits.retain(|edit| cleared.iter().all(|it| it.field != edit.field));
        if !cleared.is_empty() {
            cx.report(replaced_whole::finding(change, &put, &cleared, cx));
        }
    }
    // A field that the manifest has can be pointed at.
    edits.sort_by_key(|edit| edit.new.is_null());
    let Some(first) = edits.first() else { return };

    let changes = prose::list(edits.iter().map(|edit| format!("{} {}", edit.field, describe(edit))));
    let message = format!("{new} will be refused, as it edits what cannot be changed after creation: {changes}");
    let mut finding = cx.finding(new, first.field.clone(), message).label(label(first)).refused();
    if let Some(second) = edits.get(1).filter(|edit| !edit.new.is_null()) {
        finding = finding.related(new, second.field.clone(), label(second));
    }
    cx.report(immutable_advice::advise(finding, change, &edits, cx).repair(keep_version_labels(new, &edits)));
}

fn warn_of_forced_restart(change: &Change, cx: Context) {
    let Some((workload, force)) = change.workload().zip(change.force(cx.settings().kube_version)) else { return };
    let series = change.before().map(Object::series).unwrap_or_default();
    let has_claims = workload.mounts().next().is_some() || !series.is_empty();
    // PVCs that are deleted with their StatefulSet are left to `retention-deletes-claims`.
    if workload.is_long_running() && has_claims && !series.iter().any(|series| series.goes_with_owner) {
        let object = workload.object;
        let message = format!("{object} will stop all its pods at once: {}", force.clause(change.deployers.known()));
        let advice =
            format!("Its PVCs stay as they are, whatever its volumeClaimTemplates now say. {}", force.remedy());
        cx.report(cx.finding(object, force.field, message).label("this recreates it").advisory().advice(advice));
    }
}

fn label(edit: &Difference) -> String {
    let is_shown = may_print(edit) && edit.old != UNSEEN;
    let was = if is_shown { format!("was {}", prose::value(&edit.old)) } else { "differs".to_owned() };
    match edit.field.keys().pop() {
        // The manifest has no line to point at, so the label names the key.
        Some(key) if edit.new.is_null() => format!("{key} {was}"),
        _ => was,
    }
}

fn may_print(edit: &Difference) -> bool {
    edit.field.may_print(&edit.old) && edit.field.may_print(&edit.new)
}

fn describe(edit: &Difference) -> String {
    if !may_print(edit) {
        "differs".to_owned()
    } else if edit.old == UNSEEN {
        format!("from the value that the cluster set to {}", prose::value(&edit.new))
    } else {
        format!("from {} to {}", prose::value(&edit.old), prose::value(&edit.new))
    }
}

fn keep_version_labels(set: &Object, edits: &[Difference]) -> Option<Repair> {
    let mut labels = Vec::new();
    for edit in edits {
        let ["spec", "volumeClaimTemplates", "metadata", "labels", key] = edit.field.keys()[..] else { return None };
        if !is_version_label(key, &edit.old) && !is_version_label(key, &edit.new) {
            return None;
        }
        labels.push(key);
    }
    let labels = Vec::from_iter(BTreeSet::from_iter(labels));

    let restore = |edit: &Difference| match &edit.old {
        Json::Null => Edit::Remove(edit.field.clone()),
        live => Edit::Set(edit.field.clone(), live.to_value()),
    };
    let announcement = format!(
        "{set} would have been refused for changing {} in its volume claim templates, so the live values were kept. \
         Pin them to those values in the chart.",
        prose::named("label", &labels)
    );
    Some(Repair { edits: edits.iter().map(restore).collect(), announcement })
}
