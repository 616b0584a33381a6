use super::{Resize, autoresize_limit};
use crate::{
    Quantity,
    inspect::class_of,
    model::{drivers::TRIDENT, immutable::RESIZE_RECOVERY},
    rule::ErrorText,
    rules::prelude::*,
};

pub(crate) static RULE: Rule = Rule {
    id: "resize-stalled",
    policy: Policy::ClaimResize,
    summary: "The last resize of a PVC failed, or has not finished",
    explanation: "The API server accepts a resize that the storage backend then refuses, and only the PVC's conditions \
        say so. pvc-autoresizer waits for such a PVC for ever while its disk fills.\n\n\
        No manifest can predict a backend's error. The rule reports the stall, with the driver's message, in audits \
        and scans and when the PVC is grown further. It does not deny that growth, since a manual retry sometimes \
        works.",
    remedy: "Fix the error that the driver reports; Trident writes the cause only to its controller's log. From \
        Kubernetes 1.32 the request can also be lowered to anything above the current capacity.",
    leaves_alone: "Lowering the request. A resize that is only pending is a warning.",
    errors: &[
        ErrorText::RESIZE_FAILED,
        ErrorText::new("kubelet", "MountVolume.NodeExpandVolume failed"),
        ErrorText::new("external-resizer", "Waiting for user to (re-)start a pod to finish file system resize"),
        ErrorText::new("kube-controller-manager", "waiting for an external controller to expand this PVC")
            .event("ExternalExpanding")
            .sometimes(),
        ErrorText::new("pvc-autoresizer", "waiting for resizing..."),
    ],
    action: Some(Action::Warn),
    severity: Some(Severity::Error),
    watches: &[Watch::writes(Kind::Claim)],
    reads: &[Kind::StorageClass],
    lists: &[Kind::StorageClass],
    ..Rule::DEFAULTS
};

pub(crate) fn check(change: &Change, cx: Context) {
    let grows = Resize::growth(change).is_some();
    let claim = match Resize::of(change) {
        Some(Resize { old, from, to, .. }) if grows || (to == from && change.has_manifest()) => Some(old),
        None if change.is_stored() => Claim::of(change.object()),
        _ => None,
    };
    let Some(claim) = claim else { return };
    let Some((requested, capacity)) = claim.size().zip(claim.capacity()) else { return };
    let finding = |message| cx.finding(claim.object, claim.size_field(), message).set_off_if(grows);

    if let Some(failure) = claim.resize_failure().map(prose::quotation) {
        let message = format!("{claim} is stuck at {capacity}, as its resize to {requested} failed: {failure}");
        cx.report(finding(message).advice(advice_on_failure(claim, capacity, &failure, cx)));
    } else if requested > capacity {
        let advice = match claim.condition("FileSystemResizePending") {
            Some(_) => "Start or restart a pod that mounts it.",
            None => "Let it finish; its Events show the progress.",
        };
        let message = format!("{claim} is still at {capacity}, waiting for its resize to {requested}");
        cx.report(finding(message).advisory().advice(advice));
    }
}

fn advice_on_failure(claim: Claim, capacity: Quantity, failure: &str, cx: Context) -> String {
    let is_trident = is_trident(claim, failure, cx);
    let mut advice = vec![if is_trident {
        "Find the cause in the log of Trident's controller and fix it, or retry with another size.".to_owned()
    } else {
        "Fix the error that the driver reports, or retry with another size.".to_owned()
    }];
    if cx.settings().kube_version >= RESIZE_RECOVERY {
        advice.push(format!("The request may be lowered to anything above {capacity}."));
    }
    if autoresize_limit(claim).is_some() || is_trident {
        advice.push("An autoresizer waits for ever on such a PVC, and will not grow it again.".to_owned());
    }
    advice.join(" ")
}

fn is_trident(claim: Claim, failure: &str, cx: Context) -> bool {
    let by_class = || class_of(claim, cx.quietly()).is_some_and(|class| class.at("provisioner") == TRIDENT);
    failure.contains(TRIDENT) || claim.provisioner().map_or_else(by_class, |provisioner| provisioner == TRIDENT)
}
