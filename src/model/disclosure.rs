//! The fields whose values may be printed. Any other may hold a password, so a new one is hidden until it is listed.

use super::{Field, Json, Kind};

/// Keys of the API's own structure. None leads to a command, an environment, an address or a driver's parameters.
const STRUCTURE: &str = "apiVersion kind metadata name generateName namespace uid creationTimestamp spec status phase \
    replicas minReplicas maxReplicas scaleTargetRef strategy updateStrategy rollingUpdate type maxSurge maxUnavailable \
    partition paused suspend revisionHistoryLimit minReadySeconds serviceName podManagementPolicy ordinals start \
    persistentVolumeClaimRetentionPolicy whenDeleted whenScaled selector matchExpressions key operator values \
    template jobTemplate schedule completions completionMode parallelism backoffLimit backoffLimitPerIndex managedBy \
    restartPolicy serviceAccountName containers initContainers image imagePullPolicy volumeMounts volumeDevices \
    mountPath devicePath subPath subPathExpr readOnly volumes persistentVolumeClaim claimName configMap secret secretName optional \
    projected sources envFrom configMapRef secretRef storage emptyDir securityContext runAsUser runAsGroup fsGroup \
    volumeClaimTemplate volumeClaimTemplates accessModes resources requests limits cpu memory storageClassName \
    volumeAttributesClassName volumeMode volumeName dataSource dataSourceRef apiGroup size class id deleteClaim \
    clusterIP clusterIPs ports port targetPort protocol provisioner allowVolumeExpansion reclaimPolicy \
    volumeBindingMode persistentVolumeReclaimPolicy";

/// Maps of labels, which every reader of a list can see and select by.
const LABELS: [&str; 3] = ["labels", "matchLabels", "nodeSelector"];

const ANNOTATIONS: &str = "app.kubernetes.io/version chart helm.sh/chart helm.sh/hook helm.sh/hook-delete-policy \
    helm.sh/hook-weight helm.sh/resource-policy meta.helm.sh/release-name meta.helm.sh/release-namespace \
    argocd.argoproj.io/hook argocd.argoproj.io/hook-delete-policy argocd.argoproj.io/sync-options \
    argocd.argoproj.io/sync-wave kustomize.toolkit.fluxcd.io/force kustomize.toolkit.fluxcd.io/prune \
    kustomize.toolkit.fluxcd.io/reconcile kustomize.toolkit.fluxcd.io/ssa resize.topolvm.io/enabled \
    resize.topolvm.io/increase resize.topolvm.io/inodes-threshold resize.topolvm.io/storage_limit \
    resize.topolvm.io/threshold statewarden/data-version statewarden/ignore statewarden/mutated \
    storageclass.kubernetes.io/is-default-class \
    trident.netapp.io/autogrowPolicy volume.beta.kubernetes.io/storage-class";

impl Field {
    /// Whether a single value at this field is known to hold no secret.
    pub fn is_printable(&self) -> bool {
        let is_listed = |list: &str, key: &str| list.split(' ').any(|listed| listed == key);
        let is_structure = |keys: &[&str]| keys.iter().all(|key| is_listed(STRUCTURE, key));
        match self.keys().as_slice() {
            [path @ .., "annotations", key] => is_structure(path) && is_listed(ANNOTATIONS, key),
            [path @ .., map, _] if LABELS.contains(map) => is_structure(path),
            [path @ .., "env", "name"] | [path @ .., "env", "valueFrom", _, "name" | "key" | "optional"] => {
                is_structure(path)
            }
            path => {
                is_structure(path)
                    || Kind::ALL.iter().filter_map(|kind| kind.operator()).any(|it| it.fields.lists(path))
            }
        }
    }

    /// Whether all that a value at this field holds is printable.
    pub(crate) fn may_print(&self, value: &Json) -> bool {
        match value {
            Json::Null => true,
            Json::Map(_) => value.entries().all(|(key, inner)| self.key(key).may_print(inner)),
            Json::List(_) => value.items().iter().all(|item| self.may_print(item)),
            _ => self.is_printable(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_listed_fields_are_printable() {
        let container = Field::at("spec.template.spec.containers").index(0);
        let annotations = Field::at("spec.template.metadata.annotations");
        for field in [container.key("image"), container.then("env.name"), annotations.key("helm.sh/chart")] {
            assert!(field.is_printable(), "{field}");
        }
        let hidden = ["env.value", "args", "livenessProbe.httpGet.httpHeaders.name", "labels.a.b", "config.labels.a"];
        for field in hidden.map(|path| container.then(path)).into_iter().chain([annotations.key("name")]) {
            assert!(!field.is_printable(), "{field}");
        }
    }
}
