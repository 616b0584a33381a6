//! Gathers the files of a kustomization, and of all those that it brings in.

use std::collections::{BTreeSet, HashMap};

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};

use super::{
    allow_list::{self, Copier, spelling_of},
    layout::{is_kustomization, kustomization_in},
    planner::Planner,
    recipe::{Defaults, HelmInstall, KustomizeBuild, Recipe},
};
use crate::{
    data::{self, Data},
    error::Misconfiguration,
    paths,
    secrets::without_credentials,
    source::{Blob, Tree, charts::RemoteChart},
};

const FILE_NAME: &str = "kustomization.yaml";
const MAX_DEPTH: usize = 64;
/// The keys that only add objects, and so leave those of a remote base as they are.
const ADDING: [&str; 5] = ["resources", "components", "generators", "configMapGenerator", "secretGenerator"];

/// Reads the kustomization in a folder.
pub(super) fn read(tree: &Tree, folder: &str, recipe: &mut Recipe) -> Result<Value> {
    let Some(path) = kustomization_in(tree, folder) else {
        recipe.look_for(tree, &paths::child(folder, FILE_NAME))?;
        return Err(Misconfiguration(format!("{folder}/ has no {FILE_NAME}")).into());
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
    let overlay = KustomizeBuild { folder: folder.clone(), ..KustomizeBuild::default() };
    let seen = HashMap::from([(folder.clone(), Effects::default())]);
    let mut collector = Collector { planner, tree, recipe, overlay, seen, depth: 0 };
    collector.add(&folder, top);
    Ok(collector.overlay)
}

struct Collector<'a> {
    planner: &'a Planner<'a>,
    tree: &'a Tree,
    recipe: &'a mut Recipe,
    overlay: KustomizeBuild,
    seen: HashMap<String, Effects>,
    depth: usize,
}

/// What one kustomization does.
#[derive(Clone, Default)]
struct Effects {
    /// The remote resources in it, at any depth.
    remotes: BTreeSet<String>,
    /// The entries and the files with which it or its components edit objects.
    edits: BTreeSet<String>,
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
        if folder == self.overlay.folder {
            self.overlay.is_empty = ADDING.iter().all(|key| checked.items(key).is_empty());
        }
        // kustomize refuses a file with nothing in it, as one may now be.
        append(&mut checked, "labels", [json!({"pairs": {}})]);
        self.overlay.checked.insert(paths::child(folder, FILE_NAME), checked.to_string());
        for remote in &effects.remotes {
            self.recipe.omitted.entry(remote.clone()).or_default().extend(effects.edits.iter().cloned());
        }
        effects
    }

    fn attempt<T>(&mut self, folder: &str, plan: impl FnOnce(&mut Self) -> Result<T>) -> Option<T> {
        let planned = plan(self).with_context(|| format!("in {}", paths::child(folder, FILE_NAME)));
        self.recipe.attempt(|_| planned)
    }

    /// The entry to keep, by a path without links. A remote one is left out.
    fn resource(&mut self, folder: &str, key: &str, entry: &str, effects: &mut Effects) -> Result<Vec<String>> {
        let exists = |path: String| self.tree.is_file(&path) || self.tree.is_folder(&path);
        let is_address = entry.contains("://")
            || entry.contains('?')
            || entry.starts_with("git@")
            || entry.starts_with("github.com");
        if is_address && !paths::join(folder, entry).is_ok_and(exists) {
            effects.remotes.insert(format!("the remote resource {}", without_credentials(entry)));
            return Ok(Vec::new());
        }
        let path = self.recipe.look_for(self.tree, &paths::join(folder, entry)?)?;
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
            self.overlay.resources.insert(path.clone(), blob);
        }
        let up = "../".repeat(folder.split('/').filter(|name| !name.is_empty()).count());
        Ok(vec![paths::below(&path, folder).map_or_else(|| format!("./{up}{path}"), |rest| format!("./{rest}"))])
    }

    fn nested(&mut self, folder: &str) -> Result<Effects> {
        if let Some(effects) = self.seen.get(folder) {
            return Ok(effects.clone());
        }
        ensure!(self.depth < MAX_DEPTH, "kustomizations nest deeper than the limit of {MAX_DEPTH}");
        self.seen.insert(folder.to_owned(), Effects::default());
        let written = read(self.tree, folder, self.recipe)?;
        self.depth += 1;
        let effects = self.add(folder, &written);
        self.depth -= 1;
        self.seen.insert(folder.to_owned(), effects.clone());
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
                    self.recipe.unknown.insert(format!("the output of the plugin {kind} {name}"));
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

    /// Returns the file that is to hold its output.
    fn chart(&mut self, folder: &str, entry: &Value, home: Option<&str>) -> Result<Vec<String>> {
        let (values, defaults) = self.chart_values(folder, entry);
        let name = entry.text("name").context("an entry of helmCharts has no name")?;
        let (url, version) = (entry.text("repo"), entry.scalar("version"));
        let within = match (url, &version) {
            (Some(_), Some(version)) => format!("{name}-{version}/{name}"),
            _ => name.to_owned(),
        };
        let local = paths::join(&paths::join(folder, home.unwrap_or("charts"))?, &within)?;
        let chart = match url {
            Some(url) if !self.tree.is_folder(&local) => {
                self.planner.remote_chart(RemoteChart::new(url, name, version), None, self.recipe)?
            }
            _ => self.planner.local_chart(self.tree, &local, self.recipe)?,
        };
        let [release, namespace] = [("releaseName", "release-name"), ("namespace", "default")]
            .map(|(key, default)| entry.text(key).unwrap_or(default).to_owned());
        let mut install = HelmInstall {
            defaults,
            include_crds: entry.is_true("includeCRDs"),
            with_hooks: !entry.is_true("skipHooks"),
            ..HelmInstall::new(chart, release, namespace, values)
        };
        install.capabilities.set_from(entry);
        let output = format!("statewarden-chart-{}.yaml", self.overlay.charts.len());
        self.overlay.charts.push((paths::child(folder, &output), install));
        Ok(vec![output])
    }

    /// kustomize merges `valuesInline` with `valuesFile`, or else with the chart's own values, as a patch: the null of
    /// the stronger one removes a key, and never reaches Helm.
    fn chart_values(&mut self, folder: &str, entry: &Value) -> (Value, Vec<Defaults>) {
        let read = |collector: &mut Self, file: &str| {
            let values = collector.attempt(folder, |it| it.file(&paths::join(folder, file)?)?.values(file));
            values.unwrap_or_else(data::empty_map)
        };
        let patched = |mut weaker: Value, stronger: &Value| {
            json_patch::merge(&mut weaker, stronger);
            weaker
        };
        let (inline, mut defaults) = (&entry["valuesInline"], Vec::new());
        let file = entry.text("valuesFile").map(|file| read(self, file));
        let mut values = match (entry.text("valuesMerge"), file) {
            (_, file) if inline.entries("").next().is_none() => file.unwrap_or_else(data::empty_map),
            (None | Some("override"), file) => patched(file.unwrap_or_else(data::empty_map), inline),
            (Some("merge"), Some(file)) => patched(inline.clone(), &file),
            (Some("merge"), None) => {
                defaults = vec![Defaults::Values(inline.clone()), Defaults::own()];
                data::empty_map()
            }
            (Some("replace"), _) => inline.clone(),
            (Some(_), _) => {
                self.recipe.fail(Misconfiguration("valuesMerge must be merge, override or replace".to_owned()).into());
                data::empty_map()
            }
        };
        for file in entry.texts("additionalValuesFiles") {
            data::merge(&mut values, &read(self, file));
        }
        (values, defaults)
    }
}

struct InFolder<'a, 'b> {
    collector: &'a mut Collector<'b>,
    folder: &'a str,
    /// Of the kustomization, or the kind of the plugin.
    key: &'a str,
    effects: &'a mut Effects,
}

impl Copier for InFolder<'_, '_> {
    /// With a dot in front, nothing reads as a URL.
    fn file(&mut self, entry: &str) -> Result<String> {
        ensure!(!entry.contains("://"), "the remote file {} is not fetched", without_credentials(entry));
        let is_secret = self.key.eq_ignore_ascii_case("secretGenerator");
        let path = paths::join(self.folder, entry)?;
        let blob = match self.collector.file(&path) {
            // The entry may be a literal that was put in the wrong list.
            Err(error) if is_secret && error.is::<Misconfiguration>() => {
                bail!(Misconfiguration("a secretGenerator names a file that is not there".to_owned()))
            }
            blob => blob?,
        };
        if is_secret {
            self.collector.recipe.secret_files.insert(path.clone());
        }
        if self.key.ends_with("Generator") {
            self.collector.overlay.payloads.insert(path, blob);
        } else {
            blob.documents(&path)?;
            self.effects.edits.insert(blob.text(&path)?);
            self.collector.overlay.edits.insert(path, blob);
        }
        Ok(format!("./{entry}"))
    }

    /// kustomize would print the bytes of a line that is not.
    fn utf8_file(&mut self, entry: &str) -> Result<String> {
        let (copy, path) = (self.file(entry)?, paths::join(self.folder, entry)?);
        let is_utf8 = str::from_utf8(self.collector.tree.file(&path)?.bytes(&path)?).is_ok();
        ensure!(is_utf8, Misconfiguration(format!("{path} must be saved as UTF-8")));
        Ok(copy)
    }

    fn text(&mut self, text: &str) -> String {
        let checked = &mut self.collector.overlay.checked;
        let name = format!("statewarden-{}.yaml", checked.len());
        checked.insert(paths::child(self.folder, &name), text.to_owned());
        name
    }
}
