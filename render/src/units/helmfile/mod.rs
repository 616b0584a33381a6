//! Helmfile. The real program lists an environment's releases with their values, and each is then a unit of its own.

pub(crate) mod environments;
mod inputs;
mod outline;
mod tame;

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use statewarden::Deployer;

pub(crate) use self::inputs::is_helmfile;
use super::recipe::{HelmfileBuild, Recipe};
use crate::{
    data, paths,
    prose::listed,
    secrets,
    source::{Blob, Files, Tree},
};

const RENDER_YAML: &str = "HELMFILE_RENDER_YAML";

/// The helmfiles among some paths that no other brings in, each with its environments.
pub(super) fn top_most<'a>(tree: &Tree, paths: impl Iterator<Item = &'a str>) -> BTreeMap<String, Vec<String>> {
    inputs::top_most(tree, paths).into_iter().map(|path| (path.to_owned(), environments::of(tree, path))).collect()
}

pub(super) fn plan(
    tree: &Tree,
    manifests: &Files,
    path: &str,
    environment: &str,
    given: &BTreeMap<String, String>,
    deployer: Option<Deployer>,
    recipe: &mut Recipe,
) -> Result<HelmfileBuild> {
    recipe.look_for(tree, path)?;
    let (named, others) = inputs::of(tree, path, environment)?;
    let (mut files, mut variables) = (Files::new(), given.clone());
    // These would choose other programs, or other code for them.
    variables.retain(|name, _| !["LD_", "HELM"].iter().any(|start| name.starts_with(start)));
    let mut unset = BTreeSet::new();
    let parts = inputs::parts_of(tree, path);
    for file in named.iter().chain(&others) {
        // A manifest may be deployed in another way too, so it is judged whether or not a template reads it.
        let is_named = named.contains(file) && !manifests.contains_key(file);
        let Ok(blob) = (if is_named { recipe.read(tree, file) } else { tree.file(file) }) else { continue };
        let (text, mut unknown) = (blob.text(file)?, Vec::new());
        let masked = if text.contains("ENC[") { blob.values(file).ok() } else { None };
        let copy = match masked.as_ref().and_then(secrets::without_ciphertext) {
            Some(values) => {
                unknown.push("the encrypted values".to_owned());
                values.to_string()
            }
            None => tame::text(&text, &mut unknown),
        };
        // Before version 1, every helmfile was a template.
        if parts.contains(file) && paths::is_yaml(file) && (text.contains("{{`") || blob.documents(file).is_err()) {
            variables.insert(RENDER_YAML.to_owned(), "true".to_owned());
        }
        for (name, is_required) in tame::variables(&text).filter(|(name, _)| !given.contains_key(*name)) {
            if is_required && !name.starts_with("LD_") {
                variables.insert(name.to_owned(), data::placeholder(name));
            }
            unset.extend(is_named.then(|| name.to_owned()));
        }
        recipe.unknown.extend(unknown.iter().filter(|_| is_named).map(|what| format!("{what} in {file}")));
        files.insert(file.clone(), if copy == text { blob } else { Blob::made(copy) });
    }
    if !unset.is_empty() {
        recipe.unknown.insert(format!("{} in its environment", listed(&Vec::from_iter(unset))));
    }
    // Teams often keep these elsewhere.
    let (present, missing): (BTreeSet<_>, _) =
        parts.iter().flat_map(|part| inputs::secrets(tree, part)).partition(|path| tree.may_be_file(path));
    recipe.secret_files.extend(present);
    Ok(HelmfileBuild {
        path: path.to_owned(),
        environment: environment.to_owned(),
        files,
        missing,
        variables,
        deployer,
    })
}
