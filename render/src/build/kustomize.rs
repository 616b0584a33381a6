//! Builds a kustomization where there is nothing else to read.

use std::{
    fs,
    path::PathBuf,
    time::{Duration, Instant},
};

use anyhow::Result;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::{sandbox, scratch::Scratch};
use crate::{
    memo::Memo,
    source::{
        Blob, Files,
        cache::{self, Cache},
    },
    units::{HelmInstall, KustomizeBuild},
};

/// A quicker build is not worth its place in the cache.
const SLOW: Duration = Duration::from_millis(100);

/// kustomize makes the same output from the same files, so each build is run once, and a slow one is kept.
pub(super) struct Kustomize {
    cache: Cache,
    outputs: Memo<String, PathBuf>,
}

impl Kustomize {
    pub fn new(cache: Option<PathBuf>) -> Result<Self> {
        Ok(Self { cache: Cache::new(cache)?, outputs: Memo::default() })
    }

    pub fn build(&self, overlay: &KustomizeBuild, render: impl Fn(&HelmInstall) -> Result<String>) -> Result<String> {
        if overlay.is_empty {
            return Ok(String::new());
        }
        let copied = overlay.resources.iter().chain(&overlay.edits).chain(&overlay.payloads);
        let mut files = Vec::from_iter(copied.map(|(path, blob)| (path.clone(), blob.clone())).collect::<Files>());
        files.extend(overlay.checked.iter().map(|(path, text)| (path.clone(), Blob::made(text.clone()))));
        for (path, install) in &overlay.charts {
            files.push((path.clone(), Blob::made(render(install)?)));
        }
        let key = digest(&files, &overlay.folder)?;
        let output = self.outputs.get(key.clone(), || {
            let kept = self.cache.place(&[&key], false, true);
            if cache::touch(&kept) {
                return Ok(kept);
            }
            let start = Instant::now();
            let output = run(&files, &overlay.folder)?;
            // A chart's output may be random, and then is never asked for again.
            let place = self.cache.place(&[&key], false, start.elapsed() > SLOW && overlay.charts.is_empty());
            cache::store(&place, output.as_bytes()).map(|()| place)
        })?;
        Ok(fs::read_to_string(output)?)
    }
}

/// Patches some manifests, as a HelmRelease's post-renderer does.
pub(super) fn post_render(manifests: &str, patches: &[Value], images: &[Value]) -> Result<String> {
    let inline: Value =
        patches.iter().map(|patch| json!({"patch": patch["patch"], "target": patch["target"]})).collect();
    let top = json!({"resources": ["all.yaml"], "patches": inline, "images": images}).to_string();
    run(
        &[("all.yaml", manifests), ("kustomization.yaml", &top)]
            .map(|(path, text)| (path.to_owned(), Blob::made(text))),
        "",
    )
}

/// Of all that a build depends on, the program too.
fn digest(files: &[(String, Blob)], folder: &str) -> Result<String> {
    let program = sandbox::locate("kustomize")?;
    let (file, mut digest) = (program.metadata()?, Sha256::new());
    digest.update(format!("{program:?} {} {:?} {folder:?}", file.len(), file.modified()?));
    let mut total = 0;
    for (path, blob) in files {
        let bytes = blob.bytes(path)?;
        total += bytes.len();
        Scratch::ensure_fits(total)?;
        digest.update(format!("{path:?} {}\n", bytes.len()));
        digest.update(bytes);
    }
    Ok(format!("{:x}", digest.finalize()))
}

/// Deployers let a kustomization read any file of the repository, and the copy has no others.
fn run(files: &[(String, Blob)], folder: &str) -> Result<String> {
    let mut scratch = Scratch::new()?;
    files.iter().try_for_each(|(path, blob)| scratch.write(path, blob.bytes(path)?))?;
    let arguments = ["build", "--load-restrictor=LoadRestrictionsNone", "."].map(str::to_owned);
    sandbox::run("kustomize", &arguments, scratch.path(), folder)
}
