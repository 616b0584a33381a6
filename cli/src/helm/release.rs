//! What Helm prints about a release.

use anyhow::{Context, Result};
use serde::Deserialize;

/// The revision that a dry run would have stored.
#[derive(Deserialize)]
pub struct DryRunRelease {
    pub name: String,
    pub namespace: String,
    #[serde(rename = "version")]
    pub revision: u32,
    #[serde(default)]
    manifest: String,
    #[serde(default)]
    hooks: Vec<Hook>,
    /// Helm 3 has none. Helm 4 keeps that of the last revision, unless `--server-side` says otherwise.
    #[serde(default)]
    apply_method: String,
}

#[derive(Deserialize)]
struct Hook {
    path: String,
    manifest: String,
}

/// A line of `helm history`.
#[derive(Deserialize)]
pub struct Revision {
    revision: u32,
    status: String,
}

/// A line of `helm list`.
#[derive(Deserialize)]
pub struct Listed {
    pub name: String,
    pub namespace: String,
}

impl DryRunRelease {
    /// Helm reports pulled charts and updated dependencies on standard output too, before its one line of JSON.
    pub fn parse(output: &str) -> Result<Self> {
        let json = output.lines().rfind(|line| line.starts_with('{')).context("Helm's dry run printed no release")?;
        serde_json::from_str(json).context("cannot read the release that Helm's dry run printed")
    }

    pub fn is_by_helm4(&self) -> bool {
        !self.apply_method.is_empty()
    }

    pub fn is_server_side(&self) -> bool {
        self.apply_method == "ssa"
    }

    /// The objects, laid out as by `helm template`.
    pub fn render(&self, with_hooks: bool) -> String {
        let hooks = if with_hooks { &self.hooks[..] } else { &[] };
        let documents = hooks.iter().map(|Hook { path, manifest }| format!("---\n# Source: {path}\n{manifest}\n"));
        format!("{}\n{}", self.manifest.trim_end(), documents.collect::<String>())
    }
}

/// The revision that Helm upgrades from: the last one deployed or, if none is, the last one tried.
pub fn baseline(history: &[Revision]) -> Option<u32> {
    let deployed = history.iter().filter(|line| line.status == "deployed");
    deployed.map(|line| line.revision).max().or_else(|| history.iter().map(|line| line.revision).max())
}
