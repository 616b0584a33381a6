//! The fourth layer: finds what two revisions deploy, renders what differs, and accounts for every changed path.

mod account;
mod apis;
mod assembly;
mod blame;
mod candidates;
mod chart_builds;
mod cluster;
mod comparison;
mod configured;
mod context;
mod destinations;
mod discovery;
mod doubt;
mod failure;
mod graph;
mod grouping;
mod helmfile;
mod ignored;
mod listing;
mod objects;
mod race;
mod readers;
mod release;
mod renderer;
mod selection;
mod suggestion;
mod takeover;
mod walk;

pub use self::{
    account::{Account, ChangedPath},
    cluster::Cluster,
    comparison::Comparison,
    context::Options,
    failure::Failure,
    ignored::Sent,
    listing::{ListedCluster, ListedUnit, Listing},
    race::{Arrived, Interim, Part, Race, Racer},
    release::ReleaseDiff,
    renderer::{BaseHistory, Renderer},
};
