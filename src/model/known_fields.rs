//! The fields that rules rely on, kind by kind, and the values that some of them take.
//!
//! This is no schema: other keys may stand beside these. But one that is listed anywhere in a built-in kind is listed
//! wherever that kind has it, as is any key that looks like a listed one. A test holds this against the API server.

use FieldType::{Any, Exact, Labels, List, Map, Marks, OneOf};

use super::Kind;

#[derive(Clone, Copy)]
pub(crate) enum FieldType {
    /// Not looked into.
    Any,
    /// A number, a quantity or a name, in which no `$` can be meant.
    Exact,
    OneOf(&'static [&'static str]),
    Map(Keys),
    List(&'static FieldType),
    /// A map of `Exact` values under keys of the user's choice.
    Labels,
    /// Labels or annotations, among which these mean something.
    Marks(&'static [&'static str]),
}

/// In groups, which several maps share.
pub(crate) type Keys = &'static [&'static [(&'static str, FieldType)]];

macro_rules! with_spec {
    ($($keys:expr),*) => { Map(&[HEAD, &[("spec", Map(&[$($keys),*]))]]) };
}

const ANNOTATIONS: FieldType = Marks(&[
    "argocd.argoproj.io/hook",
    "argocd.argoproj.io/hook-delete-policy",
    "argocd.argoproj.io/sync-options",
    "helm.sh/hook",
    "helm.sh/hook-delete-policy",
    "helm.sh/resource-policy",
    "kustomize.toolkit.fluxcd.io/prune",
    "statewarden/data-version",
    "statewarden/ignore",
]);

const NAMES: &[(&str, FieldType)] =
    &[("name", Any), ("generateName", Any), ("namespace", Any), ("annotations", ANNOTATIONS)];

const HEAD: &[(&str, FieldType)] =
    &[("apiVersion", Any), ("kind", Any), ("metadata", Map(&[NAMES, &[("labels", Marks(&["statewarden/protect"]))]]))];

const SELECTOR: FieldType = Map(&[&[("matchLabels", Labels), ("matchExpressions", Any)]]);

const ACCESS_MODES: FieldType = List(&OneOf(&["ReadWriteOnce", "ReadWriteMany", "ReadOnlyMany", "ReadWriteOncePod"]));

const VOLUME_MODE: FieldType = OneOf(&["Filesystem", "Block"]);

const RECLAIM_POLICY: FieldType = OneOf(&["Retain", "Delete", "Recycle"]);

const CLAIM: FieldType = Map(&[
    HEAD,
    &[(
        "spec",
        Map(&[&[
            ("accessModes", ACCESS_MODES),
            ("resources", Map(&[&[("requests", Map(&[&[("storage", Exact)]]))]])),
            ("storageClassName", Exact),
            ("volumeMode", VOLUME_MODE),
            ("volumeName", Exact),
            ("selector", SELECTOR),
            ("dataSource", Any),
            ("dataSourceRef", Any),
        ]]),
    )],
]);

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
    ("command", Any),
    ("args", Any),
    ("env", List(&Map(&[&[("name", Any), ("value", Any), ("valueFrom", Any)]]))),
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
    ("nodeSelector", Any),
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

const RETENTION: FieldType = OneOf(&["Retain", "Delete"]);

const STATEFUL_SET: &[(&str, FieldType)] = &[
    ("serviceName", Exact),
    ("podManagementPolicy", OneOf(&["OrderedReady", "Parallel"])),
    ("updateStrategy", UPDATE_STRATEGY),
    ("ordinals", Map(&[&[("start", Exact)]])),
    ("volumeClaimTemplates", List(&CLAIM)),
    ("persistentVolumeClaimRetentionPolicy", Map(&[&[("whenDeleted", RETENTION), ("whenScaled", RETENTION)]])),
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
        Kind::Prometheus | Kind::PrometheusAgent | Kind::Alertmanager | Kind::ThanosRuler => {
            with_spec![REPLICAS, &[("storage", Map(&[&[("volumeClaimTemplate", CLAIM)]]))]]
        }
        _ => Map(&[HEAD]),
    }
}

impl FieldType {
    /// The keys that are listed for a map.
    pub fn entries(self) -> impl Iterator<Item = (&'static str, FieldType)> + Clone {
        let groups = if let Map(groups) = self { groups } else { &[] };
        groups.iter().flat_map(|group| group.iter().copied())
    }

    /// The form of what stands under a key, if that is listed.
    pub fn under(self, key: &str) -> Option<FieldType> {
        match self {
            Labels => Some(Exact),
            _ => self.entries().find(|(listed, _)| *listed == key).map(|(_, field_type)| field_type),
        }
    }

    pub fn of_items(self) -> FieldType {
        if let List(item) = self { *item } else { Any }
    }
}
