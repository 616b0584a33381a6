use super::claim_unprovisionable;
use crate::{inspect::class_of, model::ClassName, rule::ErrorText, rules::prelude::*};

pub(crate) static RULE: Rule = Rule {
    id: "claim-pending",
    policy: Policy::ClaimResize,
    summary: "A PVC has waited too long for a volume",
    explanation: "A PVC is reported once it has been Pending for `stuck.afterSeconds`, or as soon as it has a warning \
        Event. The finding says what it waits for, quoting the driver or the scheduler, and which pods wait for it. It \
        is an error if any do.",
    remedy: "Fix the cause that the finding names. A PVC's StorageClass and access modes are immutable: to change \
        them, delete the PVC and create it again. One that was never bound holds no data.",
    leaves_alone: "A PVC that waits for its first pod, under `volumeBindingMode: WaitForFirstConsumer`, and one that \
        [`claim-unprovisionable`](claim-unprovisionable.md) calls an error.",
    errors: &[
        ErrorText::new("kube-scheduler", "pod has unbound immediate PersistentVolumeClaims").event("FailedScheduling"),
        ErrorText::new("kube-scheduler", "didn't find available persistent volumes to bind").event("FailedScheduling"),
        ErrorText::new("kube-controller-manager", "no persistent volumes available for this claim")
            .event("FailedBinding"),
        ErrorText::new("kube-controller-manager", "Waiting for a volume to be created").event("ExternalProvisioning"),
        ErrorText::new("external-provisioner", "failed to provision volume with StorageClass")
            .event("ProvisioningFailed")
            .sometimes(),
    ],
    severity: Some(Severity::Error),
    watches: &[Watch::manifests(Kind::Claim)],
    reads: &[Kind::StorageClass, Kind::Pod, Kind::Event],
    lists: &[Kind::StorageClass, Kind::Pod, Kind::Event],
    ..Rule::DEFAULTS
};

pub(crate) fn scan(change: &Change, cx: Context) {
    let (object, cx) = (change.object(), cx.quietly());
    let Some(claim) = Claim::of(object) else { return };
    if object.at("status.phase") != "Pending" || object.is_terminating() {
        return;
    }
    let inventory = cx.release().inventory(object.namespace());
    let warning = inventory.and_then(|inventory| inventory.warnings_about(object).next());
    if (warning.is_none() && cx.overdue(object.created()).is_none())
        || claim_unprovisionable::block_class(claim, cx).is_some()
    {
        return;
    }
    let pods = inventory.into_iter().flat_map(|inventory| inventory.pods_mounting(claim.name()));
    let pods: Vec<_> = pods.filter(|pod| pod.is_alive()).collect();
    let Some((cause, advice)) = warning.map(cause_in_event).or_else(|| cause(claim, &pods, cx)) else { return };

    let wait = cx.for_how_long(object.created());
    let names: Vec<_> = pods.iter().map(|pod| pod.0.name()).collect();
    let waiting =
        if names.is_empty() { String::new() } else { format!(", and holds up {}", prose::named("pod", &names)) };
    let message = format!("{} has been Pending{wait}{waiting}: {cause}", claim.with_size());
    cx.report(cx.finding(object, "status.phase", message).advice(advice).advisory_if(pods.is_empty()));
}

fn cause_in_event(event: &str) -> (String, &'static str) {
    (prose::quotation(event), "Fix the error in that Event. Kubernetes then retries by itself.")
}

/// What it waits for, and the advice. None if it is meant to wait.
fn cause(claim: Claim, pods: &[Pod], cx: Context) -> Option<(String, &'static str)> {
    if let Some(volume) = claim.volume_name() {
        let advice = "Check that the volume exists, is large enough, has the PVC's StorageClass, and has no other PVC's uid in \
             its claimRef.";
        return Some((format!("it waits for volume {volume:?}"), advice));
    }
    let Some(class) = class_of(claim, cx) else {
        return Some(match claim.class_name() {
            ClassName::Named(name) => (format!("StorageClass {name:?} was not found"), "Create that StorageClass."),
            ClassName::Default => (
                "it names no StorageClass, and no default one was found".into(),
                "Set its storageClassName, or make a StorageClass the default.",
            ),
            ClassName::None => (
                "it has no StorageClass, and no PersistentVolume matches it".into(),
                "Create a PersistentVolume for it.",
            ),
        });
    };
    let awaits_pod = class.at("volumeBindingMode") == "WaitForFirstConsumer"
        && claim.annotation("volume.kubernetes.io/selected-node").is_null();
    if awaits_pod {
        let words =
            pods.first()?.lack_of_node().map(|words| format!(": {}", prose::quotation(words))).unwrap_or_default();
        return Some((
            format!("it gets a volume only once its pod has a node{words}"),
            "Fix what keeps the pod from being scheduled.",
        ));
    }
    let provisioner = class.at("provisioner").text().unwrap_or_default();
    Some((
        format!("it waits for the provisioner {provisioner}"),
        "Check that this driver is installed and running, and read its controller's log.",
    ))
}
