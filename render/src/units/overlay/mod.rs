//! Gathers the files of a kustomization, and of all those that it brings in.

mod charts;
mod copier;
mod remote;

use std::collections::{BTreeSet, HashMap};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use self::copier::InFolder;
use super::{
    address::is_address,
    allow_list::{self, Copier, spelling_of},
    layout::{is_kustomization, kustomization_in},
    planner::Planner,
    recipe::{KustomizeBuild, Recipe},
};
use crate::{
    data::{self, Data},
    error::Misconfiguration,
    paths,
    source::{Blob, Tree},
};

const FILE_NAME: &str = "kustomization.yaml";
const MAX_DEPTH: usize = 64;
/// The keys that only add objects, and so leave those of a remote base as they are.
const ADDING: [&str; 5] = ["resources", "components", "generators", "configMapGenerator", "secretGenerator"];

/// Reads the kustomization in a folder.
pub(super) fn read(tree: &Tree, folder: &str, recipe: &mut Recipe) -> Result<Value> {
    let Some(path) = kustomization_in(tree, folder) else {
        recipe.look_for(tree, &paths::child(folder, FILE_NAME))?;
        return Err(Misconfiguration(format!("{} has no {FILE_NAME}", tree.title_of(&format!("{folder}/")))).into());
    };
    let written = recipe.read(tree, &path)?.map(&path)?;
    Ok(written.entries("").map(|(key, value)| (spelling_of(key).unwrap_or(key), value.clone())).collect())
}

/// Adds to a list in a kustomization.
pub(super) fn append(kustomization: &mut Value, key: &str, items: impl IntoIterator<Item = Value>) {
    for item in items {
        match kustomization[key].as_array_mut() {
            Some(list) => list.push(item),
            None => kustomization[key] = json!([item]),
        }
    }
}

/// Adds the `components` that a deployer names. Flux and Argo CD spell these options alike.
pub(super) fn add_components(kustomization: &mut Value, options: &Value, tree: &Tree, folder: &str) {
    let is_there = |component: &&str| paths::join(folder, component).is_ok_and(|path| tree.is_folder(&path));
    let may_skip = options.is_true("ignoreMissingComponents");
    let components = options.texts("components").filter(|component| !may_skip || is_there(component));
    append(kustomization, "components", components.map(Value::from));
}

/// Puts entries in place of those with their names.
pub(super) fn override_by_name(kustomization: &mut Value, key: &str, entries: Vec<Value>) {
    let is_kept = |old: &&Value| entries.iter().all(|new| new["name"] != old["name"]);
    kustomization[key] = kustomization.items(key).iter().filter(is_kept).chain(&entries).cloned().collect();
}

/// `top` is the kustomization of `folder`, as its deployer has edited it.
pub(super) fn collect(
    planner: &Planner,
    tree: &Tree,
    folder: &str,
    top: &Value,
    recipe: &mut Recipe,
) -> Result<KustomizeBuild> {
    let folder = recipe.look_for(tree, folder)?;
    let mut overlay = KustomizeBuild { folder: folder.clone(), ..KustomizeBuild::default() };
    let seen = &mut HashMap::from([(folder.clone(), Effects::default())]);
    Collector { planner, tree, mount: "", recipe, overlay: &mut overlay, seen, depth: 0 }.add(&folder, top);
    Ok(overlay)
}

struct Collector<'a> {
    planner: &'a Planner<'a>,
    tree: &'a Tree,
    /// The folder of the build that stands for the tree's root.
    mount: &'a str,
    recipe: &'a mut Recipe,
    overlay: &'a mut KustomizeBuild,
    /// By the folders of the build.
    seen: &'a mut HashMap<String, Effects>,
    depth: usize,
}

/// What one kustomization does.
#[derive(Clone, Default)]
struct Effects {
    /// The remote resources in it that could not be fetched, at any depth.
    remotes: BTreeSet<String>,
    /// The entries and the files with which it or its components edit objects.
    edits: BTreeSet<String>,
    /// The files with the output of its generators that are charts.
    generated: Vec<String>,
}

impl Collector<'_> {
    fn add(&mut self, folder: &str, written: &Value) -> Effects {
        let (mut checked, mut effects) = (json!({"resources": []}), Effects::default());
        for (key, value) in written.entries("").filter(|(_, value)| !value.is_null()) {
            let key = if key == "bases" { "resources" } else { key };
            let entries = match key {
                "resources" | "components" | "generators" | "transformers" | "validators" | "helmCharts" => {
                    self.attempt(folder, |_| value.as_array().with_context(|| format!("{key} must be a list")))
                }
                "helmGlobals" => None,
                _ => {
                    let copy = |collector: &mut Self| {
                        let mut copier = InFolder { collector, folder, key, effects: &mut effects };
                        allow_list::entry(key, value, &mut copier)
                    };
                    checked[key] = self.attempt(folder, copy).unwrap_or_default();
                    if !ADDING.contains(&key) && !["apiVersion", "kind", "metadata"].contains(&key) {
                        effects.edits.insert(json!({key: value}).to_string());
                    }
                    None
                }
            };
            for entry in entries.into_iter().flatten().filter(|entry| !entry.is_null()) {
                let path = || entry.as_str().with_context(|| format!("an entry of {key} is not a path"));
                let kept = self.attempt(folder, |collector| match key {
                    "resources" | "components" => collector.resource(folder, key, path()?, &mut effects),
                    "helmCharts" => collector.chart(folder, entry, written.text("helmGlobals.chartHome")),
                    _ => collector.plugins(folder, key, path()?, &mut effects),
                });
                let key = if key == "helmCharts" { "resources" } else { key };
                append(&mut checked, key, kept.into_iter().flatten().map(Value::from));
            }
        }
        append(&mut checked, "resources", effects.generated.drain(..).map(Value::from));
        if self.mounted(folder) == self.overlay.folder {
            self.overlay.is_empty = ADDING.iter().all(|key| checked.items(key).is_empty());
        }
        // kustomize refuses a file with nothing in it, as one may now be.
        append(&mut checked, "labels", [json!({"pairs": {}})]);
        self.overlay.checked.insert(self.mounted(&paths::child(folder, FILE_NAME)), checked.to_string());
        for remote in &effects.remotes {
            self.recipe.omitted.entry(remote.clone()).or_default().extend(effects.edits.iter().cloned());
        }
        effects
    }

    fn attempt<T>(&mut self, folder: &str, plan: impl FnOnce(&mut Self) -> Result<T>) -> Option<T> {
        let planned =
            plan(self).with_context(|| format!("in {}", self.tree.title_of(&paths::child(folder, FILE_NAME))));
        self.recipe.attempt(|_| planned)
    }

    /// Where the build has a path of the tree.
    fn mounted(&self, path: &str) -> String {
        paths::child(self.mount, path).trim_end_matches('/').to_owned()
    }

    /// How the kustomization in a folder names a path of the build.
    fn entry_for(&self, folder: &str, path: &str) -> String {
        let folder = self.mounted(folder);
        let up = "../".repeat(folder.split('/').filter(|name| !name.is_empty()).count());
        paths::below(path, &folder).map_or_else(|| format!("./{up}{path}"), |rest| format!("./{rest}"))
    }

    /// The entry to keep, by a path without links.
    fn resource(&mut self, folder: &str, key: &str, entry: &str, effects: &mut Effects) -> Result<Vec<String>> {
        let exists = |path: String| self.tree.is_file(&path) || self.tree.is_folder(&path);
        let path = if is_address(entry) && !paths::join(folder, entry).is_ok_and(exists) {
            self.remote_resource(entry, key, effects)?
        } else {
            Some(self.local_resource(&paths::join(folder, entry)?, key, effects)?)
        };
        Ok(path.iter().map(|path| self.entry_for(folder, path)).collect())
    }

    /// Returns its path in the build.
    fn local_resource(&mut self, path: &str, key: &str, effects: &mut Effects) -> Result<String> {
        let path = self.recipe.look_for(self.tree, path)?;
        if self.tree.is_folder(&path) {
            let inner = self.nested(&path)?;
            effects.remotes.extend(inner.remotes);
            if key == "components" {
                effects.edits.extend(inner.edits);
            }
        } else {
            // The parser here quotes nothing of a file, as kustomize's would.
            let blob = self.file(&path)?;
            blob.documents(&path)?;
            self.overlay.resources.insert(self.mounted(&path), blob);
        }
        Ok(self.mounted(&path))
    }

    fn nested(&mut self, folder: &str) -> Result<Effects> {
        if let Some(effects) = self.seen.get(&self.mounted(folder)) {
            return Ok(effects.clone());
        }
        ensure!(self.depth < MAX_DEPTH, "kustomizations nest deeper than the limit of {MAX_DEPTH}");
        self.seen.insert(self.mounted(folder), Effects::default());
        let written = read(self.tree, folder, self.recipe)?;
        self.depth += 1;
        let effects = self.add(folder, &written);
        self.depth -= 1;
        self.seen.insert(self.mounted(folder), effects.clone());
        Ok(effects)
    }

    /// The configurations of built-in plugins, as they were checked. Any other would run a program, and is left out.
    fn plugins(&mut self, folder: &str, key: &str, entry: &str, effects: &mut Effects) -> Result<Vec<String>> {
        let documents = match entry.contains('\n') {
            true => data::documents("a plugin's configuration", entry)?,
            false => self.configurations(&paths::join(folder, entry)?, &mut BTreeSet::new())?,
        };
        let mut kept = Vec::new();
        for document in &documents {
            let configurations =
                if document.kind() == "List" { document.items("items") } else { std::slice::from_ref(document) };
            for configuration in configurations {
                let (kind, name) = (configuration.kind(), configuration.name());
                if configuration["apiVersion"] != "builtin" {
                    self.recipe.unknown.insert(format!("the output of the {kind} plugin {name}"));
                    continue;
                }
                if kind == "HelmChartInflationGenerator" {
                    let output = self.chart(folder, configuration, configuration.text("chartHome"))?;
                    effects.generated.extend(output);
                    continue;
                }
                if key == "transformers" {
                    effects.edits.insert(configuration.to_string());
                }
                let mut copier = InFolder { collector: self, folder, key: kind, effects };
                let checked = allow_list::plugin(configuration, &mut copier)?;
                kept.push(copier.text(&checked.to_string()));
            }
        }
        Ok(kept)
    }

    /// Those in a file, or in a folder whose kustomization only lists them. kustomize would run what any other makes.
    fn configurations(&mut self, path: &str, seen: &mut BTreeSet<String>) -> Result<Vec<Value>> {
        let path = self.recipe.look_for(self.tree, path)?;
        ensure!(seen.insert(path.clone()) && seen.len() <= MAX_DEPTH, "it lists a plugin twice, or too many plugins");
        if !self.tree.is_folder(&path) {
            return Ok(self.file(&path)?.documents(&path)?.to_vec());
        }
        let written = read(self.tree, &path, self.recipe)?;
        let listed: Vec<_> =
            written.texts("resources").map(|entry| self.configurations(&paths::join(&path, entry)?, seen)).collect();
        let only_lists =
            written.entries("").all(|(key, _)| ["apiVersion", "kind", "metadata", "resources"].contains(&key.as_str()));
        ensure!(only_lists, "a kustomization that edits plugins, as in {path}/, is not supported");
        Ok(listed.into_iter().collect::<Result<Vec<_>>>()?.concat())
    }

    fn file(&mut self, path: &str) -> Result<Blob> {
        let blob = self.recipe.read(self.tree, path)?;
        ensure!(!is_kustomization(path), "{path} is used as a plain file");
        Ok(blob)
    }
}
