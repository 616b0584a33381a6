mod nodes;
mod quotas;

use crate::{
    rule::{ErrorText, and_operators, manifests},
    rules::prelude::*,
};

pub(crate) static RULE: Rule = Rule {
    id: "does-not-fit",
    policy: Policy::ClaimResize,
    summary: "A release's PVCs exceed a ResourceQuota, or a workload with PVCs asks for more than any Node has",
    explanation: "A quota refuses the first PVC that is too many or too large, halfway through the release. For a \
        StatefulSet or an operator the deploy succeeds, and the new pods are never made. A PVC that the release removes \
        still counts, as it goes last.\n\n\
        A request for CPU or memory that no Node can meet is a warning, as an autoscaler may add a larger one. A \
        StatefulSet or an operator stops a running pod before it finds that out, so the database is down.\n\n\
        ResourceQuotas come from the release, and they and Nodes from `--with` or `--live`.",
    remedy: "Raise the quota first, or ask for less. Lower the request, or first add a Node that can hold it.",
    leaves_alone: "Everything where no quota or Node is known; quotas with a scope; a namespace that is over its quota \
        already, if the release adds nothing; and requests that do not rise. What other pods use of a Node is not counted.",
    errors: &[
        ErrorText::new("kube-apiserver", r#"persistentvolumeclaims "…" is forbidden: exceeded quota"#),
        ErrorText::new("kube-scheduler", "Insufficient cpu").event("FailedScheduling").sometimes(),
        ErrorText::new("kube-scheduler", "Insufficient memory").event("FailedScheduling").sometimes(),
    ],
    severity: Some(Severity::Error),
    watches: and_operators!(*manifests![Claim, Deployment, StatefulSet, DaemonSet, Rollout], &[], _),
    reads: &[Kind::Quota, Kind::Node, Kind::Claim, Kind::StorageClass],
    lists: &[Kind::Quota, Kind::Node, Kind::Claim, Kind::StorageClass],
    fails: Fails::Readiness,
    ..Rule::DEFAULTS
};

pub(crate) fn check(change: &Change, cx: Context) {
    if change.has_manifest() {
        quotas::check(change, cx);
        nodes::check(change, cx);
    }
}
