//! Renders what a change to a git repository reaches, as Flux, Argo CD, Kustomize or Helm would. It knows no rule.
//!
//! This crate is a part of the `statewarden` command, and its interface may change with any release.
//!
//! The repository may be a stranger's. So no program sees the checkout: the files that a build needs are worked out
//! first, copied to a temporary folder, and built there.

mod blame;
mod build;
mod charts;
mod comparison;
mod data;
mod discovery;
mod fault;
mod git;
mod objects;
mod parallel;
mod paths;
mod program;
mod reach;
mod recipe;
mod release;
mod secrets;
mod survey;
mod tree;
mod units;
mod walk;

pub use build::sandbox::is_enforced as is_sandbox_enforced;
pub use charts::LocalChart;
pub use comparison::{Comparison, Options, compare};
pub use data::UNKNOWN;
pub use git::Repository;
pub use paths::Patterns;
pub use release::{Cluster, Release};
pub use tree::Tree;
