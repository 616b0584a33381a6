//! The first layer: the revisions of a repository, and charts from elsewhere.

pub(crate) mod archive;
mod blob;
pub(crate) mod charts;
mod git;
mod repository;
mod revisions;
mod tree;

pub(crate) use self::{
    blob::{Blob, Files},
    repository::UNSHALLOW_ADVICE,
};
pub use self::{
    charts::LocalChart,
    repository::{Commit, Repository},
    revisions::Revisions,
    tree::Tree,
};
