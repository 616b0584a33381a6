//! The `patchStrategy` and `patchMergeKey` tags of Kubernetes' types. A test holds them against a server's schema.

/// Those of the groups with a dot in their name that Kubernetes itself serves. Others under k8s.io are CRDs.
const GROUPS: [&str; 15] = [
    "admissionregistration",
    "apiextensions",
    "certificates",
    "coordination",
    "discovery",
    "events",
    "flowcontrol.apiserver",
    "internal.apiserver",
    "networking",
    "node",
    "rbac.authorization",
    "resource",
    "scheduling",
    "storage",
    "storagemigration",
];

/// Whether the kinds of an API group take a strategic merge patch.
pub fn is_built_in(group: &str) -> bool {
    !group.contains('.') || group.strip_suffix(".k8s.io").is_some_and(|name| GROUPS.contains(&name))
}

/// How a strategic merge patch treats a field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PatchStrategy {
    /// A map is merged, and a list replaced.
    Plain,
    /// A map that is replaced.
    Replace,
    /// A map that keeps only the manifest's keys.
    RetainKeys,
    /// A list of scalars that is merged.
    MergeValues,
    /// A list of maps that is merged by this key.
    MergeBy(&'static str),
    /// The same, where each item keeps only the manifest's keys.
    MergeAndRetainKeys(&'static str),
}

impl PatchStrategy {
    /// For the keys that lead to a field of a built-in kind, outside its status and outside any list that is replaced.
    pub fn of(kind: &str, path: &[&str]) -> Self {
        match (kind, path) {
            ("PodDisruptionBudget", ["spec", "selector"]) => Self::Replace,
            ("Deployment", ["spec", "strategy"]) => Self::RetainKeys,
            (_, [.., "metadata", "finalizers"]) | ("Node", ["spec", "podCIDRs"]) => Self::MergeValues,
            (_, [.., "metadata", "ownerReferences"]) => Self::MergeBy("uid"),
            ("Service", ["spec", "ports"]) => Self::MergeBy("port"),
            (_, [.., "spec", "volumes" | "resourceClaims"]) => Self::MergeAndRetainKeys("name"),
            (_, [.., "spec", "hostAliases"]) => Self::MergeBy("ip"),
            (_, [.., "spec", "topologySpreadConstraints"]) => Self::MergeBy("topologyKey"),
            (_, [.., "spec", "containers" | "initContainers" | "ephemeralContainers"])
            | (_, [.., "spec", "imagePullSecrets" | "schedulingGates"])
            | (_, ["webhooks"] | ["webhooks" | "spec", "matchConditions"])
            | ("ValidatingAdmissionPolicy", ["spec", "variables"])
            | ("ServiceAccount", ["secrets"])
            | ("CSINode", ["spec", "drivers"]) => Self::MergeBy("name"),
            (_, [.., "containers" | "initContainers" | "ephemeralContainers", list]) => match *list {
                "env" => Self::MergeBy("name"),
                "ports" => Self::MergeBy("containerPort"),
                "volumeDevices" => Self::MergeBy("devicePath"),
                "volumeMounts" => Self::MergeBy("mountPath"),
                _ => Self::Plain,
            },
            _ => Self::Plain,
        }
    }

    pub(super) fn merge_key(self) -> Option<&'static str> {
        match self {
            Self::MergeBy(key) | Self::MergeAndRetainKeys(key) => Some(key),
            Self::Plain | Self::Replace | Self::RetainKeys | Self::MergeValues => None,
        }
    }

    pub(super) fn retains_keys(self) -> bool {
        matches!(self, Self::RetainKeys | Self::MergeAndRetainKeys(_))
    }
}
