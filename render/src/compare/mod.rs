//! The fourth layer: finds what two revisions deploy, renders what differs, and accounts for every changed path.

mod account;
mod assembly;
mod blame;
mod candidates;
mod comparison;
mod context;
mod destinations;
mod discovery;
mod failure;
mod graph;
mod grouping;
mod listing;
mod objects;
mod readers;
mod release;
mod renderer;
mod selection;
mod takeover;
mod walk;

pub use self::{
    account::{Account, ChangedPath},
    comparison::Comparison,
    context::Options,
    failure::Failure,
    listing::{ListedCluster, ListedUnit},
    release::{Cluster, ReleaseDiff},
    renderer::{BaseHistory, Renderer},
};
