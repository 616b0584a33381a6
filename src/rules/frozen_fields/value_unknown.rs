use crate::{
    finding::Evidence,
    rule::{and_operators, manifests},
    rules::prelude::*,
};

pub(crate) static RULE: Rule = Rule {
    id: "value-unknown",
    policy: Policy::FrozenFields,
    summary: "A field that the rules rely on holds a variable, or a value that SOPS has encrypted",
    explanation: "Flux fills in `${SIZE:=5Gi}` and decrypts `ENC[...]` on the way to the cluster, so the file does not \
        say what the value will be, whatever default it gives. The other rules assume that it keeps its deployed \
        value, and report nothing about the field itself.",
    remedy: "Run [`statewarden repo`](../repo.md), which fills in the variables that the repository sets. To have an \
        encrypted value checked, give `check` what `sops --decrypt` prints.",
    leaves_alone: "A `$` in a script, an environment value, an image or an object's name. Those are compared as text.",
    severity: Some(Severity::Note),
    watches: and_operators!(*BUILT_IN, &[], _),
    ..Rule::DEFAULTS
};

const BUILT_IN: &[Watch] = manifests![
    Deployment,
    StatefulSet,
    DaemonSet,
    ReplicaSet,
    Rollout,
    Job,
    CronJob,
    Pod,
    Service,
    Autoscaler,
    Claim,
    Volume,
    StorageClass,
    Secret,
    ConfigMap
];

pub(crate) fn check(change: &Change, cx: Context) {
    let (object, placeholders) = (change.object(), change.placeholders());
    let Some(first) = placeholders.first() else { return };
    let message = format!("{object} was checked without {}, which only the deploy fills in", prose::list(placeholders));
    let advice = "Run `statewarden repo --base main`, which fills in Flux's variables. Encrypted values stay unknown.";
    cx.report(
        cx.finding(object, first.clone(), message).label("unknown").advice(advice).with_evidence(Evidence::Unchecked),
    );
}
