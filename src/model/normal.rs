//! Normal forms, in which two values are equal exactly when the API server finds them equal after defaulting.

use super::{Json, Quantity, pod_defaults};

/// Keys that are pointers in Go, so that `{}`, `""`, `0` or `false` differs from leaving them out.
const POINTERS: &[&str] = &[
    "affinity",
    "allowPrivilegeEscalation",
    "apiGroup",
    "automountServiceAccountToken",
    "capabilities",
    "dnsConfig",
    "emptyDir",
    "enableServiceLinks",
    "fsGroup",
    "hostUsers",
    "labelSelector",
    "lifecycle",
    "namespaceSelector",
    "nodeAffinity",
    "optional",
    "podAffinity",
    "podAntiAffinity",
    "privileged",
    "readOnlyRootFilesystem",
    "runAsGroup",
    "runAsNonRoot",
    "runAsUser",
    "securityContext",
    "selector",
    "shareProcessNamespace",
    "storageClassName",
    "terminationGracePeriodSeconds",
    "tolerationSeconds",
    "volumeAttributesClassName",
];

const CLAIM_METADATA: &[&str] = &[
    "name",
    "generateName",
    "namespace",
    "labels",
    "annotations",
    "finalizers",
    "ownerReferences",
    "creationTimestamp",
];

const CLAIM_SPEC: &[&str] = &[
    "accessModes",
    "dataSource",
    "dataSourceRef",
    "resources",
    "selector",
    "storageClassName",
    "volumeAttributesClassName",
    "volumeMode",
    "volumeName",
];

pub(crate) fn selector(selector: &Json) -> Json {
    pruned(&only(selector, &["matchLabels", "matchExpressions"]))
}

pub(crate) fn claim_spec(spec: &Json) -> Json {
    let resources = only(&spec["resources"], &["requests", "limits"]);
    or_default(pruned(&only(spec, CLAIM_SPEC).with("resources", resources)), "volumeMode", "Filesystem")
}

/// Leaves out `apiVersion` and `kind`, which the server overwrites.
pub(crate) fn claim_template(template: &Json) -> Json {
    Json::map([
        ("metadata", pruned(&only(&template["metadata"], CLAIM_METADATA))),
        ("spec", claim_spec(&template["spec"])),
        ("status", or_default(pruned(&template["status"]), "phase", "Pending")),
    ])
}

pub(crate) fn pod_template(template: &Json) -> Json {
    pruned(&pod_defaults::removed_from(template))
}

pub(crate) fn or_default(json: Json, key: &str, default: impl Into<Json>) -> Json {
    if json[key].is_null() { json.with(key, default) } else { json }
}

/// The server drops or refuses unknown keys, so they never make two objects differ.
pub fn only(json: &Json, keys: &[&str]) -> Json {
    Json::map(keys.iter().filter_map(|key| Some((*key, json.get(key)?.clone()))))
}

/// Drops what reads the same when left out, and spells equal quantities alike.
pub(crate) fn pruned(json: &Json) -> Json {
    match json {
        Json::List(items) => items.iter().map(pruned).collect(),
        Json::Map(_) => Json::map(json.entries().filter_map(|(key, value)| {
            let value = match key {
                "labels" | "annotations" | "matchLabels" | "nodeSelector" => map_values(value, label_value),
                "requests" | "limits" => map_values(value, quantity),
                "sizeLimit" | "divisor" => quantity(value),
                _ => pruned(value),
            };
            let matters = if POINTERS.contains(&key) { !value.is_null() } else { !value.is_empty() };
            matters.then_some((key, value))
        })),
        scalar => scalar.clone(),
    }
}

fn map_values(map: &Json, normal: fn(&Json) -> Json) -> Json {
    Json::map(map.entries().map(|(key, value)| (key, normal(value))))
}

fn label_value(value: &Json) -> Json {
    value.scalar().unwrap_or_default().as_ref().into()
}

fn quantity(value: &Json) -> Json {
    Quantity::of(value).map_or_else(|| value.clone(), |quantity| quantity.to_string().as_str().into())
}

/// A Job's. A pattern for a pod condition matches one that is true, unless it says otherwise.
pub(crate) fn pod_failure_policy(policy: &Json) -> Json {
    let rule = |rule: &Json| {
        let patterns =
            rule["onPodConditions"].items().iter().map(|pattern| or_default(pattern.clone(), "status", "True"));
        pruned(&rule.with("onPodConditions", patterns.collect::<Json>()))
    };
    if policy.is_null() {
        Json::Null
    } else {
        policy.with("rules", policy["rules"].items().iter().map(rule).collect::<Json>())
    }
}
