use crate::{Kind, Object, Quantity, deployer::Marker, model::Json};

/// What a step of a [`Fix`](crate::Fix) does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum StepKind {
    /// Edits the manifest, as `--fix` does.
    EditManifest,
    /// Raises a claim's request.
    GrowClaim,
    /// Lets a StorageClass expand its volumes.
    AllowExpansion,
    /// Sets a volume's reclaim policy to Retain.
    RetainVolume,
    /// Sets a StatefulSet's retention policy to Retain.
    RetainClaims,
    /// Marks an object so that its deployer does not prune it.
    Keep,
    /// Removes an object's hook annotations.
    Unhook,
    /// Marks an object as part of a Helm release.
    HandOver,
    /// Deletes a StatefulSet, and leaves its pods and claims.
    OrphanSet,
    /// Changes a pod's labels.
    RelabelPod,
    /// Deletes an object that holds no data.
    Delete,
    /// Switches a Deployment to Recreate.
    ReplaceStrategy,
    /// Removes a volume and its mounts from a pod template.
    RemoveVolume,
    /// Deletes a pod, for its controller to create again.
    ReplacePod,
}

/// One action on one object.
#[derive(Clone, Debug)]
pub(crate) struct FixStep {
    pub(super) kind: Kind,
    pub(super) namespace: String,
    pub(super) name: String,
    pub(super) action: FixAction,
}

/// The [`StepKind`]s, with what each needs to know.
#[derive(Clone, Debug)]
pub(crate) enum FixAction {
    GrowClaim(Quantity),
    AllowExpansion,
    RetainVolume,
    RetainClaims {
        when: &'static str,
    },
    Keep {
        marker: Marker,
        overwrites: bool,
    },
    Unhook {
        annotations: Vec<&'static str>,
    },
    /// Without a release's name, the user supplies it.
    HandOver {
        release: Option<String>,
    },
    OrphanSet,
    RelabelPod {
        labels: Json,
    },
    Delete,
    ReplacePod,
    ReplaceStrategy,
    /// A strategic merge patch, which finds list items by key rather than by a position that may have moved.
    RemoveVolume {
        volume: String,
        patch: Json,
    },
}

impl FixStep {
    /// `namespace` is empty for a cluster-wide kind.
    pub fn new(kind: Kind, namespace: &str, name: &str, action: FixAction) -> Self {
        Self { kind, namespace: namespace.to_owned(), name: name.to_owned(), action }
    }

    /// None for a kind that no rule knows.
    pub fn on(object: &Object, action: FixAction) -> Option<Self> {
        Some(Self::new(object.kind()?, object.namespace(), object.name(), action))
    }

    pub fn retain_volume(name: &str) -> Self {
        Self::new(Kind::Volume, "", name, FixAction::RetainVolume)
    }
}

impl FixAction {
    pub(super) fn kind(&self) -> StepKind {
        match self {
            Self::GrowClaim(_) => StepKind::GrowClaim,
            Self::AllowExpansion => StepKind::AllowExpansion,
            Self::RetainVolume => StepKind::RetainVolume,
            Self::RetainClaims { .. } => StepKind::RetainClaims,
            Self::Keep { .. } => StepKind::Keep,
            Self::Unhook { .. } => StepKind::Unhook,
            Self::HandOver { .. } => StepKind::HandOver,
            Self::OrphanSet => StepKind::OrphanSet,
            Self::RelabelPod { .. } => StepKind::RelabelPod,
            Self::Delete => StepKind::Delete,
            Self::ReplacePod => StepKind::ReplacePod,
            Self::ReplaceStrategy => StepKind::ReplaceStrategy,
            Self::RemoveVolume { .. } => StepKind::RemoveVolume,
        }
    }
}
