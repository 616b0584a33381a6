//! The fields that rules rely on, kind by kind, and the values that some of them take.
//!
//! This is no schema: other keys may stand beside these. But one that is listed anywhere in a built-in kind is listed
//! wherever that kind has it, as is any key that looks like a listed one. A test holds this against the API server.

use super::{
    Kind,
    field_type::{
        ACCESS_MODES, CLAIM, FieldType,
        FieldType::{Any, Exact, Labels, List, Map, Marks, OneOf, Text},
        HEAD, NAMES, RETENTION_POLICY, SELECTOR, VOLUME_MODE,
    },
};

macro_rules! with_spec {
    ($($keys:expr),*) => { Map(&[HEAD, &[("spec", Map(&[$($keys),*]))]]) };
}

const RECLAIM_POLICY: FieldType = OneOf(&["Retain", "Delete", "Recycle"]);

const USERS: FieldType = Map(&[&[("runAsUser", Exact), ("runAsGroup", Any), ("fsGroup", Exact)]]);

const MOUNT: FieldType = Map(&[&[
    ("name", Any),
    ("mountPath", Any),
    ("subPath", Any),
    ("subPathExpr", Any),
    ("readOnly", Any),
    ("recursiveReadOnly", Any),
]]);

const CONTAINERS: FieldType = List(&Map(&[&[
    ("name", Any),
    ("image", Any),
    ("command", List(&Text)),
    ("args", List(&Text)),
    ("env", List(&Map(&[&[("name", Any), ("value", Text), ("valueFrom", Any)]]))),
    ("envFrom", Any),
    ("resources", Any),
    ("securityContext", USERS),
    ("volumeMounts", List(&MOUNT)),
    ("volumeDevices", List(&Map(&[&[("name", Any), ("devicePath", Any)]]))),
]]));

const POD_SPEC: FieldType = Map(&[&[
    ("containers", CONTAINERS),
    ("initContainers", CONTAINERS),
    ("ephemeralContainers", Any),
    (
        "volumes",
        List(&Map(&[&[
            ("name", Any),
            ("persistentVolumeClaim", Map(&[&[("claimName", Any), ("readOnly", Any)]])),
            ("emptyDir", Any),
            ("image", Any),
        ]])),
    ),
    ("affinity", Any),
    ("nodeSelector", Marks(&[], &Any)),
    ("resources", Any),
    ("securityContext", USERS),
]]);

const PODS: &[(&str, FieldType)] = &[
    ("selector", SELECTOR),
    ("template", Map(&[&[("metadata", Map(&[NAMES, &[("labels", Labels)]])), ("spec", POD_SPEC)]])),
];

const JOB: FieldType = with_spec![PODS, &[("manualSelector", Any)]];

const REPLICAS: &[(&str, FieldType)] = &[("replicas", Exact)];

const ROLLING: (&str, FieldType) =
    ("rollingUpdate", Map(&[&[("maxSurge", Exact), ("maxUnavailable", Exact), ("partition", Exact)]]));

const STRATEGY: FieldType = Map(&[&[("type", OneOf(&["RollingUpdate", "Recreate"])), ROLLING]]);

const UPDATE_STRATEGY: FieldType = Map(&[&[("type", OneOf(&["RollingUpdate", "OnDelete", "Recreate"])), ROLLING]]);

const STATEFUL_SET: &[(&str, FieldType)] = &[
    ("serviceName", Exact),
    ("podManagementPolicy", OneOf(&["OrderedReady", "Parallel"])),
    ("updateStrategy", UPDATE_STRATEGY),
    ("ordinals", Map(&[&[("start", Exact)]])),
    ("volumeClaimTemplates", List(&CLAIM)),
    ("persistentVolumeClaimRetentionPolicy", RETENTION_POLICY),
];

const VOLUME: &[(&str, FieldType)] = &[
    ("accessModes", ACCESS_MODES),
    ("claimRef", Any),
    ("persistentVolumeReclaimPolicy", RECLAIM_POLICY),
    ("storageClassName", Exact),
    ("volumeMode", VOLUME_MODE),
];

const CLASS: &[(&str, FieldType)] = &[
    ("provisioner", Exact),
    ("allowVolumeExpansion", Exact),
    ("reclaimPolicy", RECLAIM_POLICY),
    ("volumeBindingMode", OneOf(&["Immediate", "WaitForFirstConsumer"])),
];

const DATA: FieldType = Marks(&[], &Text);

pub(crate) fn of(kind: Kind) -> FieldType {
    match kind {
        Kind::Deployment => with_spec![PODS, REPLICAS, &[("strategy", STRATEGY)]],
        Kind::StatefulSet => with_spec![PODS, REPLICAS, STATEFUL_SET],
        Kind::DaemonSet => with_spec![PODS, &[("updateStrategy", UPDATE_STRATEGY)]],
        Kind::ReplicaSet => with_spec![PODS, REPLICAS],
        Kind::Rollout => with_spec![PODS, REPLICAS, &[("strategy", Map(&[&[("canary", Any), ("blueGreen", Any)]]))]],
        Kind::Job => JOB,
        Kind::CronJob => with_spec![&[("jobTemplate", JOB)]],
        Kind::Pod => Map(&[HEAD, &[("spec", POD_SPEC)]]),
        Kind::Service => with_spec![&[("selector", Labels), ("clusterIP", Exact), ("clusterIPs", Any)]],
        Kind::Autoscaler => with_spec![&[("maxReplicas", Exact), ("minReplicas", Exact), ("scaleTargetRef", Any)]],
        Kind::Claim => CLAIM,
        Kind::Volume => with_spec![VOLUME],
        Kind::StorageClass => Map(&[HEAD, CLASS]),
        Kind::ConfigMap => Map(&[HEAD, &[("data", DATA)]]),
        Kind::Secret => Map(&[HEAD, &[("data", DATA), ("stringData", DATA)]]),
        _ => kind.operator().map_or(Map(&[HEAD]), |operator| operator.fields),
    }
}
