//! Builds a kustomization where there is nothing else to read.

use std::collections::BTreeMap;

use anyhow::Result;
use serde_json::{Value, json};

use super::{sandbox, scratch::Scratch};
use crate::units::{HelmInstall, KustomizeBuild};

pub(super) fn build(overlay: &KustomizeBuild, render: impl Fn(&HelmInstall) -> Result<String>) -> Result<String> {
    if overlay.is_empty {
        return Ok(String::new());
    }
    let mut scratch = Scratch::new()?;
    let files: BTreeMap<_, _> = overlay.resources.iter().chain(&overlay.edits).chain(&overlay.payloads).collect();
    for (path, blob) in files {
        scratch.write(path, blob.bytes(path)?)?;
    }
    for (path, text) in &overlay.checked {
        scratch.write(path, text.as_bytes())?;
    }
    for (path, install) in &overlay.charts {
        scratch.write(path, render(install)?.as_bytes())?;
    }
    run(&scratch, &overlay.folder)
}

/// Patches some manifests, as a HelmRelease's post-renderer does.
pub(super) fn post_render(manifests: &str, patches: &[Value], images: &[Value]) -> Result<String> {
    let inline: Value =
        patches.iter().map(|patch| json!({"patch": patch["patch"], "target": patch["target"]})).collect();
    let top = json!({"resources": ["all.yaml"], "patches": inline, "images": images});
    let mut scratch = Scratch::new()?;
    scratch.write("all.yaml", manifests.as_bytes())?;
    scratch.write("kustomization.yaml", top.to_string().as_bytes())?;
    run(&scratch, "")
}

/// Deployers let a kustomization read any file of the repository, and the copy has no others.
fn run(scratch: &Scratch, folder: &str) -> Result<String> {
    let arguments = ["build", "--load-restrictor=LoadRestrictionsNone", "."].map(str::to_owned);
    sandbox::run("kustomize", &arguments, scratch.path(), folder)
}
