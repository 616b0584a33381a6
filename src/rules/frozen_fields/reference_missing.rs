use std::collections::BTreeSet;

use crate::{
    Answer,
    model::{
        Container, is_placeholder,
        references::{self, Reference},
    },
    rule::ErrorText,
    rules::prelude::*,
};

pub(crate) static RULE: Rule = Rule {
    id: "reference-missing",
    policy: Policy::FrozenFields,
    summary: "A pod template needs a Secret, a ConfigMap or a volume that will not be there",
    explanation: "The upgrade succeeds, and the new pods hang in ContainerCreating. The reference need not be in the new \
        manifest at all: after a failed revision, Helm 3 compares against the last good one, so a volume that the failed \
        revision added stays on the live object for good.\n\n\
        A mount that names neither a volume nor a volume claim template is an error too. The API server refuses it, or \
        accepts the StatefulSet and then refuses each pod. One that was deployed already gets a warning, as a \
        webhook may add its volume.\n\n\
        At admission the rule is off by default, as it needs access to Secrets.",
    remedy: "Keep the object, remove the reference, or mark it `optional: true`. A volume that was left behind has to be \
        removed from the live object, with the printed command.",
    leaves_alone: "Optional references, image pull secrets, objects that a custom resource or Job of the release names and \
        so may create, and objects that the release never held, unless the cluster is read. A volume that no \
        container mounts is only a warning, as the kubelet skips it.",
    errors: &[
        ErrorText::new("kubelet", r#"secret "…" not found"#).event("FailedMount"),
        ErrorText::new("kubelet", r#"configmap "…" not found"#).event("FailedMount"),
        ErrorText::new("kube-apiserver", "volumeMounts[…].name: Not found"),
    ],
    action: Some(Action::Off),
    severity: Some(Severity::Error),
    watches: &[
        Watch::writes(Kind::Deployment),
        Watch::writes(Kind::StatefulSet),
        Watch::writes(Kind::DaemonSet),
        Watch::writes(Kind::Job),
        Watch::writes(Kind::CronJob),
        Watch::manifests(Kind::Rollout),
    ],
    reads: &[Kind::Secret, Kind::ConfigMap],
    steps: &[StepKind::RemoveVolume],
    fails: Fails::Readiness,
    ..Rule::DEFAULTS
};

pub(crate) fn check(change: &Change, cx: Context) {
    let Some(workload) = change.workload() else { return };
    let has_run = !workload.object.at("status.completionTime").is_null();
    if has_run {
        return;
    }
    check_mounts(workload, cx);
    let mut seen = BTreeSet::new();
    let is_absent = |reference: &Reference| {
        matches!(cx.as_precaution().get(reference.kind, workload.object.namespace(), reference.name), Answer::Absent)
    };
    let used = workload.used_volumes();
    let is_unmounted = |reference: &Reference| reference.volume.is_some_and(|volume| !used.contains(volume));
    let mut references = references::required_by(workload);
    references.sort_by_key(is_unmounted);
    let distinct = references.into_iter().filter(|reference| seen.insert((reference.kind, reference.name)));
    for reference in distinct.filter(is_absent).take(prose::NAMED) {
        cx.report(finding(change, workload, is_unmounted(&reference), reference, cx));
    }
}

fn check_mounts(workload: Workload, cx: Context) {
    let volumes = workload.pod_spec()["volumes"].items().iter().filter_map(|volume| volume["name"].text());
    let names: BTreeSet<_> = volumes.chain(Claim::templates_in(workload.object).map(Claim::name)).collect();
    // A patch, which has no images, leaves its volumes to the manifest below it.
    let is_fragment = workload.containers().any(|container| container.at("image").is_empty());
    if is_fragment || names.iter().any(|name| is_placeholder(name)) {
        return;
    }
    let mut seen = BTreeSet::new();
    let mounts = workload.containers().flat_map(Container::mounted_names);
    let dangling = mounts.filter(|(name, _)| !names.contains(name) && !is_placeholder(name) && seen.insert(*name));
    for (name, field) in dangling.take(prose::NAMED) {
        let message =
            format!("{} mounts volume {name:?}, which it does not have: no pod can be created", workload.object);
        let advice = match names.len() {
            0 => "Add the volume, or remove the mount.".to_owned(),
            _ => format!(
                "Add the volume, or correct the name. It has {}.",
                prose::list(names.iter().map(|it| format!("{it:?}")))
            ),
        };
        let finding = cx.finding(workload.object, field, message).label("no volume has this name").advice(advice);
        // If the mount was there before, a webhook may be adding the volume to each pod.
        cx.report(finding.key(name));
    }
}

fn finding(change: &Change, workload: Workload, is_unmounted: bool, reference: Reference, cx: Context) -> Finding {
    let (object, Reference { kind, name, field, volume }) = (workload.object, reference);
    let is_removed = cx.release().change(kind, object.namespace(), name).is_some();
    let missing =
        format!("{kind} {name:?}, which {}", if is_removed { "this upgrade removes" } else { "does not exist" });
    let outcome = if is_unmounted {
        "its pods start only because no container mounts that volume"
    } else {
        "its new pods will not start"
    };

    let finding = match volume.filter(|volume| is_left_behind(change, volume)) {
        Some(volume) => {
            let message = format!(
                "{object} keeps volume {volume:?} in the cluster although its manifest does not have it, and that \
                 volume needs {missing}: {outcome}"
            );
            cx.finding(object, field, message)
                .advice("Remove the volume and its mounts from the live object, as no apply will:")
                .plan(FixStep::on(
                    object,
                    FixAction::RemoveVolume { volume: volume.to_owned(), patch: removal_patch(workload, volume) },
                ))
        }
        None => cx
            .finding(object, field, format!("{object} needs {missing}: {outcome}"))
            .label("required here")
            .advice(format!("Provide the {kind}, remove the reference, or mark it `optional: true`.")),
    };
    let finding = finding.key(format!("{kind}/{name}")).set_off_if(change.starts_rollout());
    finding.advisory_if(is_unmounted)
}

fn is_left_behind(change: &Change, volume: &str) -> bool {
    let manifest = change.object().with_json(change.authored());
    change.has_manifest() && !Workload::of(&manifest).is_some_and(|written| written.has_volume(volume))
}

fn removal_patch(workload: Workload, volume: &str) -> Json {
    let deletion = |key, value: &Json| Json::map([(key, value.clone()), ("$patch", "delete".into())]);
    let unmount = |container: &Json| {
        let mounts = container["volumeMounts"].items().iter().filter(|mount| mount["name"] == volume);
        let mounts: Json = mounts.map(|mount| deletion("mountPath", &mount["mountPath"])).collect();
        (!mounts.is_empty()).then(|| Json::map([("name", container["name"].clone()), ("volumeMounts", mounts)]))
    };
    let containers = ["initContainers", "containers"]
        .map(|key| (key, workload.pod_spec()[key].items().iter().filter_map(unmount).collect::<Json>()));
    let volumes = ("volumes", Json::from_iter([deletion("name", &volume.into())]));
    let pod_spec = Json::map(containers.into_iter().filter(|(_, list)| !list.is_empty()).chain([volumes]));
    Json::Null.replaced(workload.pod_spec_field().segments(), Some(pod_spec))
}
