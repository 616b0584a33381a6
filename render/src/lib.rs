//! Renders what a change to a git repository reaches, as Flux, Argo CD, Helmfile, Kustomize or Helm would. It knows
//! no rule.
//!
//! This crate is a part of the `statewarden` command, and its interface may change with any release.
//!
//! It has four layers, and each uses only those before it:
//!
//! 1. `source` reads revisions, and fetches charts, files and other repositories.
//! 2. `units` works out what each Kustomization, HelmRelease, Application, overlay or chart is made from.
//! 3. `build` renders a copy of that in a sandbox, as the repository may be a stranger's.
//! 4. `compare` finds the units, renders those that a change reaches, and accounts for every changed path.

mod actions;
mod budget;
mod build;
mod compare;
mod data;
mod error;
mod memo;
mod paths;
mod program;
mod prose;
mod secrets;
mod source;
mod units;

pub use build::is_sandbox_enforced;
pub use compare::{
    Account, Arrived, BaseHistory, ChangedPath, Cluster, Comparison, Failure, Interim, ListedCluster, ListedUnit,
    Listing, Options, Part, Race, Racer, ReleaseDiff, Renderer, Sent,
};
pub use data::UNKNOWN;
pub use paths::Patterns;
pub use source::{Commit, LocalCopy, Progress, Repository, Revisions, Tree};
