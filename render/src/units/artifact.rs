//! An ExternalArtifact that an ArtifactGenerator copies from a source: fluxcd/source-watcher.

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::{data::Data, paths};

pub(super) const GENERATOR: &str = "ArtifactGenerator";
pub(super) const KIND: &str = "ExternalArtifact";

fn named<'a>(generator: &'a Value, name: &str) -> Option<&'a Value> {
    generator.items("spec.artifacts").iter().find(|artifact| artifact["name"] == name)
}

/// The source of an artifact that has `path`, and the folder in it that stands for the artifact's root.
///
/// There is such a folder only if whole folders are copied, and they keep their places relative to each other.
pub(super) fn origin<'a>(generator: &'a Value, name: &str, path: &str) -> Result<(&'a Value, String)> {
    let copies = named(generator, name).map_or(&[][..], |artifact| artifact.items("copy"));
    let copies: Vec<_> = copies.iter().map(whole_folder).collect::<Option<_>>().unwrap_or_default();
    let holder = copies.iter().find(|(_, to)| paths::below(path, to).is_some());
    let shared = holder.map(|(origin, _)| *origin).filter(|origin| copies.iter().all(|(own, _)| own == origin));
    let (alias, root) =
        shared.context("an ArtifactGenerator that picks, merges or rearranges files is not supported")?;
    let source = generator.items("spec.sources").iter().find(|source| source["alias"] == alias);
    let source = source.with_context(|| format!("its ArtifactGenerator has no source {alias}"))?;
    ensure!(source["kind"] != KIND, "an artifact that is made from another is not supported");
    Ok((source, paths::from_root(root)?))
}

/// For a copy of `@ALIAS/ROOT/FOLDER/**` to `@artifact/FOLDER/`: the alias and the root, then the folder.
fn whole_folder(copy: &Value) -> Option<((&str, &str), &str)> {
    let to = copy.text("to")?.strip_prefix("@artifact/")?;
    let from = copy.text("from")?.strip_prefix('@')?.strip_suffix("**")?.strip_suffix(to)?;
    let is_plain = from.ends_with('/') && !from.contains(['*', '?', '[', '{']) && copy.items("exclude").is_empty();
    is_plain.then_some((from.split_once('/')?, to.trim_end_matches('/')))
}
