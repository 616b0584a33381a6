//! Where the Kubernetes and Helm programs are.

use std::env;
use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Result, ensure};

use crate::repository;

/// A major version of Helm.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Helm {
    /// Applies with a client-side three-way merge.
    V3,
    /// Applies server-side.
    V4,
}

impl Helm {
    /// The path of this version's `helm`.
    pub fn program(self) -> Result<PathBuf> {
        match self {
            Self::V3 => installed("helm3", "helm"),
            Self::V4 => installed("kube", "helm"),
        }
    }
}

/// Where `scripts/conda-tools` puts an environment's programs.
pub fn bin_directory(environment: &str) -> PathBuf {
    repository().join(".tools").join(environment).join("bin")
}

/// This process's `PATH`, with some folders before it.
pub fn path_with(folders: impl IntoIterator<Item = PathBuf>) -> Result<OsString> {
    let inherited = env::var_os("PATH").unwrap_or_default();
    Ok(env::join_paths(folders.into_iter().chain(env::split_paths(&inherited)))?)
}

pub(super) fn kube_program(name: &str) -> Result<PathBuf> {
    installed("kube", name)
}

fn installed(environment: &str, name: &str) -> Result<PathBuf> {
    let path = bin_directory(environment).join(name);
    ensure!(path.exists(), "{} is missing: `make test` installs it", path.display());
    Ok(path)
}
