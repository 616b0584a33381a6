//! What a chart sees of its cluster in `.Capabilities`. `helm template` alone knows versions of groups, and no kinds.

use std::collections::BTreeSet;

use serde_json::Value;
use statewarden::KubeVersion;

use crate::{data::Data, units::Capabilities};

const EVER: u32 = u32::MAX;

/// What an API server has by default, from one minor version of Kubernetes and until before another.
const BUILT_IN: &[(&str, u32, u32, &str)] = &[
    ("v1", 0, EVER, "Binding ComponentStatus ConfigMap Endpoints Event LimitRange Namespace Node PersistentVolume"),
    ("v1", 0, EVER, "PersistentVolumeClaim Pod PodTemplate ReplicationController ResourceQuota Secret Service"),
    ("v1", 0, EVER, "ServiceAccount"),
    ("admissionregistration.k8s.io/v1", 16, EVER, "MutatingWebhookConfiguration ValidatingWebhookConfiguration"),
    ("admissionregistration.k8s.io/v1", 30, EVER, "ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding"),
    ("admissionregistration.k8s.io/v1", 36, EVER, "MutatingAdmissionPolicy MutatingAdmissionPolicyBinding"),
    ("apiextensions.k8s.io/v1", 16, EVER, "CustomResourceDefinition"),
    ("apiregistration.k8s.io/v1", 10, EVER, "APIService"),
    ("apps/v1", 9, EVER, "ControllerRevision DaemonSet Deployment ReplicaSet StatefulSet"),
    ("authentication.k8s.io/v1", 6, EVER, "TokenReview"),
    ("authentication.k8s.io/v1", 28, EVER, "SelfSubjectReview"),
    ("authorization.k8s.io/v1", 6, EVER, "LocalSubjectAccessReview SelfSubjectAccessReview SelfSubjectRulesReview"),
    ("authorization.k8s.io/v1", 6, EVER, "SubjectAccessReview"),
    ("autoscaling/v1", 2, EVER, "HorizontalPodAutoscaler"),
    ("autoscaling/v2", 23, EVER, "HorizontalPodAutoscaler"),
    ("autoscaling/v2beta2", 12, 26, "HorizontalPodAutoscaler"),
    ("batch/v1", 2, EVER, "Job"),
    ("batch/v1", 21, EVER, "CronJob"),
    ("batch/v1beta1", 8, 25, "CronJob"),
    ("certificates.k8s.io/v1", 19, EVER, "CertificateSigningRequest"),
    ("certificates.k8s.io/v1", 37, EVER, "ClusterTrustBundle PodCertificateRequest"),
    ("coordination.k8s.io/v1", 14, EVER, "Lease"),
    ("discovery.k8s.io/v1", 21, EVER, "EndpointSlice"),
    ("events.k8s.io/v1", 19, EVER, "Event"),
    ("flowcontrol.apiserver.k8s.io/v1", 29, EVER, "FlowSchema PriorityLevelConfiguration"),
    ("networking.k8s.io/v1", 7, EVER, "NetworkPolicy"),
    ("networking.k8s.io/v1", 19, EVER, "Ingress IngressClass"),
    ("networking.k8s.io/v1", 33, EVER, "IPAddress ServiceCIDR"),
    ("node.k8s.io/v1", 20, EVER, "RuntimeClass"),
    ("policy/v1", 21, EVER, "PodDisruptionBudget"),
    ("policy/v1beta1", 10, 25, "PodDisruptionBudget PodSecurityPolicy"),
    ("rbac.authorization.k8s.io/v1", 8, EVER, "ClusterRole ClusterRoleBinding Role RoleBinding"),
    ("resource.k8s.io/v1", 34, EVER, "DeviceClass ResourceClaim ResourceClaimTemplate ResourceSlice"),
    ("resource.k8s.io/v1", 37, EVER, "DeviceTaintRule"),
    ("scheduling.k8s.io/v1", 14, EVER, "PriorityClass"),
    ("storage.k8s.io/v1", 18, EVER, "CSIDriver CSINode StorageClass VolumeAttachment"),
    ("storage.k8s.io/v1", 24, EVER, "CSIStorageCapacity"),
    ("storage.k8s.io/v1", 34, EVER, "VolumeAttributesClass"),
    ("storagemigration.k8s.io/v1", 37, EVER, "StorageVersionMigration"),
    // Not built in, but many charts fail without them, once their values ask for monitoring.
    ("monitoring.coreos.com/v1", 0, EVER, "PodMonitor PrometheusRule ServiceMonitor"),
];

/// The cluster, as far as it is known.
pub(super) struct Cluster {
    version: KubeVersion,
    /// Each as `GROUP/VERSION`, and again with `/KIND`.
    apis: BTreeSet<String>,
}

impl Cluster {
    pub fn new(version: KubeVersion) -> Self {
        let is_served = |from, until| (KubeVersion::v1(from, 0)..KubeVersion::v1(until, 0)).contains(&version);
        let served = BUILT_IN.iter().filter(|(_, from, until, _)| is_served(*from, *until));
        let apis = served.flat_map(|(api, _, _, kinds)| kinds.split(' ').flat_map(|kind| names(api, kind)));
        Self { version, apis: apis.collect() }
    }

    pub fn with(&self, custom: &BTreeSet<String>) -> Self {
        Self { version: self.version, apis: &self.apis | custom }
    }

    /// Helm's flags for it, where a unit does not name its own version or APIs.
    pub fn flags(&self, own: &Capabilities) -> Vec<String> {
        // A server's version always has three numbers.
        let version = self.version.to_string();
        let version = if version.matches('.').count() == 1 { version + ".0" } else { version };
        let apis: Vec<_> = if own.apis.is_empty() { self.apis.iter().collect() } else { own.apis.iter().collect() };
        let apis = apis.into_iter().map(|api| format!("--api-versions={api}"));
        apis.chain([format!("--kube-version={}", own.kube_version.as_ref().unwrap_or(&version))]).collect()
    }
}

/// The APIs that a CRD defines, or the one that a custom resource needs.
pub(crate) fn custom_apis(object: &Value) -> Vec<String> {
    let group = object.group();
    let is_built_in = || BUILT_IN.iter().any(|(api, ..)| api.split('/').next() == Some(group));
    if object.kind() == "CustomResourceDefinition" {
        let [group, kind] = ["spec.group", "spec.names.kind"].map(|key| object.text(key).unwrap_or_default());
        let served = object.items("spec.versions").iter().filter(|version| version.is_true("served"));
        served.flat_map(|it| names(&format!("{group}/{}", it.text("name").unwrap_or_default()), kind)).collect()
    } else if group.contains('.') && (!group.ends_with(".k8s.io") || !is_built_in()) {
        names(object.text("apiVersion").unwrap_or_default(), object.kind())
    } else {
        Vec::new()
    }
}

/// Nothing for what no server could have, as these become Helm's arguments.
fn names(api: &str, kind: &str) -> Vec<String> {
    let with_kind = format!("{api}/{kind}");
    let is_plain = with_kind.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"./-".contains(&byte));
    if is_plain && with_kind.len() < 400 { vec![api.to_owned(), with_kind] } else { Vec::new() }
}
