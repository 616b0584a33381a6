//! The first layer: the revisions of a repository, and charts, repositories and files from elsewhere.

pub(crate) mod archive;
mod blob;
pub(crate) mod cache;
pub(crate) mod charts;
mod copy;
mod git;
mod remote;
mod repository;
pub(crate) mod revision;
mod revisions;
mod tree;

pub(crate) use self::{
    blob::{Blob, Files},
    remote::{GitUrl, Remotes},
    repository::UNSHALLOW_ADVICE,
};
pub use self::{
    copy::LocalCopy,
    remote::Progress,
    repository::{Commit, Repository},
    revisions::Revisions,
    tree::Tree,
};
