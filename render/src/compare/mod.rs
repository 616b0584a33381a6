//! The fourth layer: finds what two revisions deploy, renders what differs, and accounts for every changed path.

mod account;
mod assembly;
mod blame;
mod comparison;
mod context;
mod destinations;
mod discovery;
mod entry;
mod failure;
mod graph;
mod grouping;
mod handover;
mod listing;
mod objects;
mod reach;
mod readers;
mod release;
mod renderer;
mod walk;

pub use self::{
    account::{Account, ChangedPath},
    comparison::Comparison,
    context::Options,
    failure::Failure,
    listing::{ListedCluster, ListedUnit},
    release::{Cluster, Release},
    renderer::{Past, Renderer},
};
