//! Gathers the files of a kustomization, and builds them where there is nothing else to read.

use std::collections::BTreeSet;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::{
    Recipe,
    helm::{Chart, Install},
};
use crate::{
    build::sandbox,
    charts::Charts,
    data::{self, Data},
    paths,
    tree::{self, Files, Tree},
    units::{
        Planner,
        allow_list::{self, Copier, spelling_of},
    },
};

const FILE_NAMES: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

const MADE: &str = "statewarden-made-";

#[derive(Clone, Default, PartialEq)]
pub(crate) struct Overlay {
    folder: String,
    /// Each kustomization among them is written anew from what was checked, so that kustomize cannot read it otherwise.
    files: Files,
    /// Those of `helmCharts`, each with the file that is to hold its output.
    pub charts: Vec<(String, Install)>,
    is_empty: bool,
}

pub(crate) fn file_in(tree: &Tree, folder: &str) -> Option<String> {
    FILE_NAMES.iter().map(|name| paths::child(folder, name)).find(|path| tree.is_file(path))
}

pub(crate) fn is_kustomization(path: &str) -> bool {
    FILE_NAMES.contains(&paths::name(path))
}

/// Reads the kustomization in a folder.
pub(crate) fn read(tree: &Tree, folder: &str, recipe: &mut Recipe) -> Result<Value> {
    let path = file_in(tree, folder).with_context(|| format!("{folder}/ has no kustomization.yaml"))?;
    let bytes = tree.read(&path)?;
    recipe.files.insert(path.clone(), bytes.clone());
    let written = data::map_in(&path, &tree::text(&bytes))?;
    Ok(written.entries("").map(|(key, value)| (spelling_of(key).unwrap_or(key), value.clone())).collect())
}

/// Adds to a list in a kustomization.
pub(crate) fn append(kustomization: &mut Value, key: &str, items: impl IntoIterator<Item = Value>) {
    let all: Vec<_> = kustomization.items(key).iter().cloned().chain(items).collect();
    if !all.is_empty() {
        kustomization[key] = all.into();
    }
}

/// Puts entries in place of those with their names.
pub(crate) fn override_by_name(kustomization: &mut Value, key: &str, entries: Vec<Value>) {
    let is_kept = |old: &&Value| entries.iter().all(|new| new["name"] != old["name"]);
    kustomization[key] = kustomization.items(key).iter().filter(is_kept).chain(&entries).cloned().collect();
}

impl Overlay {
    /// `top` is the kustomization of `folder`, as its deployer has edited it.
    pub fn gather(planner: &Planner, tree: &Tree, folder: &str, top: Value, recipe: &mut Recipe) -> Result<Self> {
        let overlay = Self { folder: tree.resolve(folder)?, ..Self::default() };
        let mut gathering =
            Gathering { planner, tree, recipe, seen: BTreeSet::from([overlay.folder.clone()]), overlay };
        let mut pending = vec![(gathering.overlay.folder.clone(), top)];
        while let Some((folder, kustomization)) = pending.pop() {
            let found = gathering.add(&folder, kustomization);
            for folder in found.with_context(|| format!("in {}", paths::child(&folder, FILE_NAMES[0])))? {
                pending.push((folder.clone(), read(tree, &folder, gathering.recipe)?));
            }
        }
        Ok(gathering.overlay)
    }

    /// Patches some manifests, as a post-renderer does.
    pub fn over(manifests: &str, patches: &[Value], images: &[Value]) -> Self {
        let inline = patches.iter().map(|patch| json!({"patch": patch["patch"], "target": patch["target"]}));
        let top = json!({"resources": ["all.yaml"], "patches": inline.collect::<Value>(), "images": images});
        let files = [("all.yaml", manifests.to_owned()), (FILE_NAMES[0], top.to_string())];
        Self { files: files.map(|(path, text)| (path.to_owned(), text.into_bytes().into())).into(), ..Self::default() }
    }

    pub fn build(&self, charts: &Charts) -> Result<String> {
        if self.is_empty {
            return Ok(String::new());
        }
        let scratch = tempfile::tempdir()?;
        tree::write(&self.files, scratch.path())?;
        for (path, install) in &self.charts {
            std::fs::write(scratch.path().join(path), install.render(charts)?)?;
        }
        let arguments = ["build", "--load-restrictor=LoadRestrictionsNone", "."].map(str::to_owned);
        sandbox::run("kustomize", &arguments, scratch.path(), &self.folder)
    }
}

struct Gathering<'a> {
    planner: &'a Planner<'a>,
    tree: &'a Tree,
    recipe: &'a mut Recipe,
    overlay: Overlay,
    seen: BTreeSet<String>,
}

impl Gathering<'_> {
    /// Adds a kustomization with its files, and returns the folders of the others that it brings in.
    fn add(&mut self, folder: &str, written: Value) -> Result<Vec<String>> {
        let (mut checked, mut folders) = (json!({"resources": []}), Vec::new());
        for (key, value) in written.entries("").filter(|(_, value)| !value.is_null()) {
            let key = match spelling_of(key).with_context(|| format!("the key {key:?} is not supported"))? {
                "bases" => "resources",
                key => key,
            };
            match key {
                "resources" | "components" => {
                    let kept = value.texts("").map(|entry| self.resource(folder, entry, &mut folders));
                    append(&mut checked, key, kept.collect::<Result<Vec<_>>>()?.into_iter().flatten());
                }
                "generators" | "transformers" | "validators" => {
                    let kept = value.texts("").map(|entry| self.plugin(folder, entry));
                    append(&mut checked, key, kept.collect::<Result<Vec<_>>>()?.into_iter().flatten());
                }
                "helmCharts" | "helmGlobals" => {}
                _ => {
                    let mut copier = InFolder { gathering: self, folder, is_secret: key == "secretGenerator" };
                    checked[key] = allow_list::entry(key, value, &mut copier)?;
                }
            }
        }
        for entry in written.items("helmCharts") {
            let name = format!("{MADE}chart-{}.yaml", self.overlay.charts.len());
            let install = self.chart(folder, entry, written.text("helmGlobals.chartHome").unwrap_or("charts"))?;
            self.overlay.charts.push((paths::child(folder, &name), install));
            append(&mut checked, "resources", [name.into()]);
        }
        let makes_objects = ["resources", "components", "generators", "configMapGenerator", "secretGenerator"];
        if folder == self.overlay.folder {
            self.overlay.is_empty = makes_objects.iter().all(|key| checked.items(key).is_empty());
        }
        // kustomize refuses a file with nothing in it, as one may now be.
        append(&mut checked, "labels", [json!({"pairs": {}})]);
        self.overlay.files.insert(paths::child(folder, FILE_NAMES[0]), checked.to_string().into_bytes().into());
        Ok(folders)
    }

    /// The entry to keep, by a path without links. A remote one is left out.
    fn resource(&mut self, folder: &str, entry: &str, folders: &mut Vec<String>) -> Result<Option<Value>> {
        let exists = |path: &String| self.tree.is_file(path) || self.tree.is_folder(path);
        let is_remote = entry.contains("://")
            || entry.contains('?')
            || entry.starts_with("git@")
            || entry.starts_with("github.com");
        if is_remote && !paths::join(folder, entry).is_ok_and(|path| exists(&path)) {
            self.recipe.omitted.insert(format!("the remote resource {}", crate::secrets::without_credentials(entry)));
            return Ok(None);
        }
        let path = self.tree.resolve(&paths::join(folder, entry)?)?;
        if !self.tree.is_folder(&path) {
            self.file(&path)?;
        } else if self.seen.insert(path.clone()) {
            folders.push(path.clone());
        }
        let up = "../".repeat(folder.split('/').filter(|name| !name.is_empty()).count());
        Ok(Some(paths::below(&path, folder).map_or_else(|| format!("./{up}{path}"), |rest| format!("./{rest}")).into()))
    }

    /// The configurations of built-in plugins, as they were checked. Any other would run a program, and is left out.
    fn plugin(&mut self, folder: &str, entry: &str) -> Result<Vec<Value>> {
        let text =
            if entry.contains('\n') { entry.to_owned() } else { tree::text(&self.file(&paths::join(folder, entry)?)?) };
        let mut kept = Vec::new();
        for configuration in data::documents("a plugin's configuration", &text)? {
            if configuration["apiVersion"] == "builtin" {
                let is_secret = configuration.kind() == "SecretGenerator";
                let configuration =
                    allow_list::plugin(&configuration, &mut InFolder { gathering: self, folder, is_secret })?;
                kept.push(self.made_file(folder, &configuration.to_string()).into());
            } else {
                self.recipe.unknown.insert(format!(
                    "what the plugin {} {} makes",
                    configuration.kind(),
                    configuration.name()
                ));
            }
        }
        Ok(kept)
    }

    fn made_file(&mut self, folder: &str, text: &str) -> String {
        let name = format!("{MADE}{}.yaml", self.overlay.files.len());
        self.overlay.files.insert(paths::child(folder, &name), text.as_bytes().into());
        name
    }

    fn file(&mut self, path: &str) -> Result<tree::Bytes> {
        ensure!(!is_kustomization(path) && !paths::name(path).starts_with(MADE), "{path} is used as a plain file");
        let bytes = self.tree.read(path)?;
        self.recipe.files.insert(path.to_owned(), bytes.clone());
        self.overlay.files.insert(path.to_owned(), bytes.clone());
        Ok(bytes)
    }

    fn chart(&mut self, folder: &str, entry: &Value, home: &str) -> Result<Install> {
        let name = entry.text("name").context("an entry of helmCharts has no name")?;
        let local = paths::join(&paths::join(folder, home)?, name)?;
        let chart = match entry.text("repo").filter(|_| !self.tree.is_folder(&local)) {
            Some(url) => self.planner.remote_chart(Chart::at(url, name, entry.scalar("version")), None, self.recipe)?,
            None => self.planner.local_chart(self.tree, &local, self.recipe)?,
        };
        let mut values = data::empty_map();
        let mut read = |file: &str| data::map_in(file, &tree::text(&self.file(&paths::join(folder, file)?)?));
        if let Some(file) = entry.text("valuesFile") {
            values = read(file)?;
        }
        if entry["valuesInline"].is_object() {
            data::merge(&mut values, &entry["valuesInline"]);
        }
        for file in entry.texts("additionalValuesFiles") {
            data::merge(&mut values, &read(file)?);
        }
        let [release, namespace] = [("releaseName", "release-name"), ("namespace", "default")]
            .map(|(key, default)| entry.text(key).unwrap_or(default).to_owned());
        Ok(Install {
            with_definitions: entry.is_true("includeCRDs"),
            ..Install::new(chart, release, namespace, values)
        })
    }
}

struct InFolder<'a, 'b> {
    gathering: &'a mut Gathering<'b>,
    folder: &'a str,
    is_secret: bool,
}

impl Copier for InFolder<'_, '_> {
    /// With a dot in front, nothing reads as a URL.
    fn file(&mut self, entry: &str) -> Result<String> {
        let path = paths::join(self.folder, entry)?;
        self.gathering.file(&path)?;
        self.gathering.recipe.secret_files.extend(self.is_secret.then_some(path));
        Ok(format!("./{entry}"))
    }

    fn text(&mut self, text: &str) -> String {
        self.gathering.made_file(self.folder, text)
    }
}
