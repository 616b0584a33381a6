use std::{fmt, str::FromStr};

use crate::prose;

/// A tool that deploys manifests. It decides what is pruned, kept, forced, skipped or run as a hook.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Deployer {
    /// Helm, by itself or behind a Flux HelmRelease.
    Helm,
    /// Argo CD, even where it renders a chart.
    ArgoCd,
    /// A Flux Kustomization.
    Flux,
    /// `kubectl apply`, without `--prune` or `--force`.
    Kubectl,
}

/// A name that is no [`Deployer`]'s.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("unknown deployer `{name}`; did you mean `{nearest}`?")]
pub struct UnknownDeployer {
    name: String,
    nearest: &'static str,
}

/// How manifests reach the cluster.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Applier {
    /// Server-side apply, as in Helm 4 and Flux.
    #[default]
    Server,
    /// A three-way merge in the client, as in Helm 3 and plain `kubectl apply`.
    Client,
    /// As each object's deployer does it, and server-side if that is unknown.
    Auto,
    /// A PUT of the whole manifest, as under Helm's `--force` and Argo CD's `Replace=true`. Nothing is merged.
    Replace,
}

impl Deployer {
    /// Every deployer.
    pub const ALL: &[Deployer] = &[Self::Helm, Self::ArgoCd, Self::Flux, Self::Kubectl];

    /// The name in flags and settings.
    pub fn name(self) -> &'static str {
        match self {
            Self::Helm => "helm",
            Self::ArgoCd => "argocd",
            Self::Flux => "flux",
            Self::Kubectl => "kubectl",
        }
    }
}

impl FromStr for Deployer {
    type Err = UnknownDeployer;

    fn from_str(name: &str) -> Result<Self, UnknownDeployer> {
        let all = Self::ALL.iter().copied();
        let unknown =
            || UnknownDeployer { name: name.to_owned(), nearest: prose::nearest(name, all.clone().map(Self::name)) };
        all.clone().find(|deployer| deployer.name() == name).ok_or_else(unknown)
    }
}

/// The tool's name in a sentence, such as "Argo CD".
impl fmt::Display for Deployer {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Self::Helm => "Helm",
            Self::ArgoCd => "Argo CD",
            Self::Flux => "Flux",
            Self::Kubectl => "kubectl",
        })
    }
}
