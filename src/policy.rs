use std::{fmt, str::FromStr};

use crate::prose;

/// A group of rules that ships as one Kubewarden module.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Policy {
    /// Rollouts and replicas that cannot share their disk.
    RwoRollout,
    /// Claims that hooks delete.
    HookClaims,
    /// Edits to immutable fields, and updates that do not take effect.
    FrozenFields,
    /// Claim sizes and resizes that cannot work.
    ClaimResize,
    /// Operators that recreate their StatefulSets.
    RecreateLoop,
    /// Changes that delete or strand data.
    ClaimProtection,
    /// Every rule: the bundle, named `statewarden`.
    All,
    /// Databases that will not find or open their data.
    DataContinuity,
}

/// A name that is no [`Policy`]'s.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("unknown policy `{name}`; did you mean `{nearest}`?")]
pub struct UnknownPolicy {
    name: String,
    nearest: &'static str,
}

impl Policy {
    /// The policies, then the bundle.
    pub const ALL: &[Policy] = &[
        Self::RwoRollout,
        Self::HookClaims,
        Self::FrozenFields,
        Self::ClaimResize,
        Self::RecreateLoop,
        Self::ClaimProtection,
        Self::DataContinuity,
        Self::All,
    ];

    /// The name of its module.
    pub fn name(self) -> &'static str {
        match self {
            Self::RwoRollout => "rwo-rollout",
            Self::HookClaims => "hook-claims",
            Self::FrozenFields => "frozen-fields",
            Self::ClaimResize => "claim-resize",
            Self::RecreateLoop => "recreate-loop",
            Self::ClaimProtection => "claim-protection",
            Self::DataContinuity => "data-continuity",
            Self::All => "statewarden",
        }
    }

    /// What it does, in one line.
    pub fn summary(self) -> &'static str {
        match self {
            Self::RwoRollout => "Stops rollouts and replicas from hanging on a PVC that attaches to only one node",
            Self::HookClaims => "Stops Helm and Argo CD hooks from deleting a PVC that is still needed",
            Self::FrozenFields => "Explains or repairs edits to the immutable fields of StatefulSets and PVCs",
            Self::ClaimResize => "Catches PVC sizes and resizes that cannot work, and reports stalled ones",
            Self::RecreateLoop => "Stops an operator that deletes and recreates its StatefulSet without end",
            Self::ClaimProtection => {
                "Warns before a change deletes the data in a PVC, and denies it for protected objects"
            }
            Self::DataContinuity => "Stops an upgrade after which a database would not find or open its data",
            Self::All => "Stops changes that would hang a stateful workload, fail its upgrade halfway or lose its data",
        }
    }
}

impl FromStr for Policy {
    type Err = UnknownPolicy;

    fn from_str(name: &str) -> Result<Self, UnknownPolicy> {
        Self::ALL.iter().copied().find(|policy| policy.name() == name).ok_or_else(|| UnknownPolicy {
            name: name.to_owned(),
            nearest: prose::nearest(name, Self::ALL.iter().map(|policy| policy.name())),
        })
    }
}

impl fmt::Display for Policy {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}
