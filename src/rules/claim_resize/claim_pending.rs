use super::claim_unprovisionable;
use crate::{inspect::class_of, model::ClassName, release::Inventory, rules::prelude::*};

pub(crate) static RULE: Rule = Rule {
    id: "claim-pending",
    policy: Policy::ClaimResize,
    summary: "A claim has waited too long for a volume",
    explanation: "A claim is reported once it has been Pending for `stuck.afterSeconds`, or as soon as it has a warning \
        Event. The finding says what it waits for, with the driver's or the scheduler's words, and which pods wait for it. \
        It is an error if any do. Only [`scan`](../live.md#scan) reports this.",
    remedy: "Mend what the finding names. A claim's class and access modes cannot be changed: to change them, delete it and \
        create it again. One that was never bound holds no data.",
    leaves_alone: "A claim that waits for its first pod, as its class says to, and one that \
        [`claim-unprovisionable`](claim-unprovisionable.md) calls an error.",
    severity: Some(Severity::Error),
    watches: &[Watch::manifests(Kind::Claim)],
    reads: &[Kind::StorageClass, Kind::Pod, Kind::Event],
    lists: &[Kind::StorageClass, Kind::Pod, Kind::Event],
    ..Rule::DEFAULTS
};

pub(crate) fn scan(change: &Change, cx: Context) {
    let (object, cx) = (change.object(), cx.quietly());
    let Some(claim) = Claim::of(object).filter(|_| object.at("status.phase") == "Pending" && !object.is_terminating())
    else {
        return;
    };
    let inventory = cx.release().inventory(object.namespace());
    let warning = inventory.and_then(|inventory| inventory.warnings_about(object).next());
    if (warning.is_none() && cx.overdue(object.created()).is_none())
        || claim_unprovisionable::block_class(claim, cx).is_some()
    {
        return;
    }
    let pods: Vec<_> = inventory
        .into_iter()
        .flat_map(|inventory: &Inventory| inventory.pods_mounting(claim.name()))
        .filter(|pod| pod.is_alive())
        .collect();
    let Some((cause, advice)) = warning.map(refusal).or_else(|| cause(claim, &pods, cx)) else { return };

    let wait = cx.for_how_long(object.created());
    let names: Vec<_> = pods.iter().map(|pod| pod.0.name()).collect();
    let waiting =
        if names.is_empty() { String::new() } else { format!(", and holds up {}", prose::named("pod", &names)) };
    let message = format!("{} has been Pending{wait}{waiting}: {cause}", claim.with_size());
    cx.report(cx.finding(object, "status.phase", message).advice(advice).advisory_if(pods.is_empty()));
}

fn refusal(event: &str) -> (String, &'static str) {
    (prose::quotation(event), "Mend what the Event reports. The claim is tried again by itself.")
}

/// What it waits for, and the advice. None if it is meant to wait.
fn cause(claim: Claim, pods: &[Pod], cx: Context) -> Option<(String, &'static str)> {
    if let Some(volume) = claim.volume_name() {
        let advice = "See that the volume exists, is large enough, has the claim's class, and has no other claim's uid in its claimRef.";
        return Some((format!("it waits for volume {volume:?}"), advice));
    }
    let Some(class) = class_of(claim, cx) else {
        return Some(match claim.class_name() {
            ClassName::Named(name) => (format!("StorageClass {name:?} was not found"), "Create that class."),
            ClassName::Default => (
                "it names no class, and no default one was found".into(),
                "Set its storageClassName, or make a class the default.",
            ),
            ClassName::None => ("it has no class, and no volume matches it".into(), "Create a volume for it."),
        });
    };
    let awaits_pod = class.at("volumeBindingMode") == "WaitForFirstConsumer"
        && claim.annotation("volume.kubernetes.io/selected-node").is_null();
    if awaits_pod {
        let words =
            pods.first()?.lack_of_node().map(|words| format!(": {}", prose::quotation(words))).unwrap_or_default();
        return Some((
            format!("it gets a volume only once its pod has a node{words}"),
            "Mend what keeps the pod from being scheduled.",
        ));
    }
    let provisioner = class.at("provisioner").text().unwrap_or_default();
    Some((
        format!("it waits for the provisioner {provisioner}"),
        "See that this driver is installed and running, and read its controller's log.",
    ))
}
