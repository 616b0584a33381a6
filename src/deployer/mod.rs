//! The tools that deploy manifests.

/// How manifests reach the cluster.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Applier {
    /// Server-side apply, as in Helm 4 and Flux.
    #[default]
    Server,
    /// A three-way merge in the client, as in Helm 3 and plain `kubectl apply`.
    Client,
}
