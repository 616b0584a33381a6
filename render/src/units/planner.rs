//! What a unit may look up while it is planned: other objects, git sources and charts.

use std::{
    collections::{BTreeSet, HashMap},
    fs,
    path::Path,
    sync::Arc,
};

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

use super::artifact;
use crate::{
    charts::{LocalChart, Remote},
    data::{self, Data},
    git::Repository,
    paths,
    recipe::{Recipe, helm::Chart},
    tree::{self, Files, Tree},
};

/// Charts may depend on each other in a circle.
const DEEPEST_DEPENDENCY: usize = 8;

pub(crate) struct Planner<'a> {
    pub repository: &'a Repository,
    pub tree: &'a Arc<Tree>,
    pub ownership: &'a Ownership,
    pub local_charts: &'a [(String, LocalChart)],
    /// By kind, namespace and name: what the user supplies, what has been rendered, and what is written in some file.
    pub objects: [&'a HashMap<String, Value>; 3],
}

/// Which URLs stand for this repository.
pub(crate) struct Ownership {
    /// Its names, as `owner/name`. Empty if no manifest names one of the remotes, as in a fork or a fresh `git init`.
    pub names: BTreeSet<String>,
    pub trees: [Arc<Tree>; 2],
}

impl Ownership {
    pub fn name_in(url: &str) -> String {
        let mut parts: Vec<_> = url.trim_end_matches('/').trim_end_matches(".git").rsplit(['/', ':']).take(2).collect();
        parts.reverse();
        parts.join("/").to_lowercase()
    }

    /// A mirror or fork has the same last name. Where no name is known, a path that is here shows it.
    fn is_own(&self, url: Option<&str>, path: &str) -> bool {
        let exists = self.trees.iter().any(|tree| tree.is_folder(path) || tree.is_file(path));
        let Some(name) = url.map(Self::name_in).filter(|_| !self.names.is_empty()) else { return exists };
        self.names.contains(&name) || (exists && self.names.iter().any(|own| paths::name(own) == paths::name(&name)))
    }
}

impl Planner<'_> {
    /// An object that a unit refers to. The recipe records it, or that it is missing.
    pub fn find(&self, kind: &str, namespace: &str, name: &str, recipe: &mut Recipe) -> Option<Value> {
        let [supplied, rendered, written] = self.objects;
        let (title, anywhere) = (format!("{kind} {namespace}/{name}"), format!("{kind} /{name}"));
        let found = supplied.get(&title).or(supplied.get(&anywhere)).or(rendered.get(&title));
        if found.is_none() {
            recipe.missing.insert((kind.to_owned(), name.to_owned()));
        }
        let found = found.or(written.get(&title)).or(written.get(&anywhere)).cloned();
        recipe.references.extend(found.clone());
        found
    }

    /// The tree that holds `path` for a git source, at a tag or commit if it names one.
    pub fn checkout(&self, url: Option<&str>, revision: Option<&str>, path: &str) -> Result<Arc<Tree>> {
        if !self.ownership.is_own(url, path) {
            let url = url.map_or_else(|| "its source".to_owned(), crate::secrets::without_credentials);
            let revision = revision.map(|revision| format!(" at {revision}")).unwrap_or_default();
            bail!("{path}/ is not in this repository, but in {url}{revision}");
        }
        let Some(revision) = revision else { return Ok(self.tree.clone()) };
        let is_fixed = semver::Version::parse(revision.trim_start_matches('v')).is_ok()
            || (revision.len() == 40 && revision.bytes().all(|byte| byte.is_ascii_hexdigit()));
        match self.repository.pinned(revision) {
            None if is_fixed => bail!("this clone has no revision {revision}: run `git fetch --tags`"),
            pinned => Ok(pinned.unwrap_or_else(|| self.tree.clone())),
        }
    }

    /// The same for a Flux `sourceRef`, with the folder in it that is the root of the source.
    pub fn flux_checkout(
        &self,
        reference: &Value,
        namespace: &str,
        path: &str,
        recipe: &mut Recipe,
    ) -> Result<(Arc<Tree>, String)> {
        let [kind, name] = ["kind", "name"].map(|key| reference.text(key).unwrap_or_default());
        let namespace = reference.text("namespace").unwrap_or(namespace);
        if kind == "ExternalArtifact"
            && let Some(generator) = self.generator_of(namespace, name, recipe)
        {
            let (source, root) = artifact::origin(&generator, name, path)?;
            let (tree, _) = self.flux_checkout(source, namespace, &paths::join(&root, path)?, recipe)?;
            return Ok((tree, root));
        }
        let source = self.find(kind, namespace, name, recipe).unwrap_or_default();
        // An artifact is mostly this repository, pushed by its CI. Only a git URL can say that it is not.
        if kind != "GitRepository" {
            // Every artifact has a root, so for that path only the name can tell.
            let url = source.text("spec.url").unwrap_or_default();
            let is_namesake = |remote: &String| paths::name(&Ownership::name_in(remote)) == paths::name(url);
            ensure!(
                !path.is_empty() || self.repository.remote_urls().iter().any(is_namesake),
                "it deploys all of the {kind} {name}, which is not named after this repository"
            );
            let tree = self.checkout(None, None, path).with_context(|| format!("its source is the {kind} {name}"))?;
            return Ok((tree, String::new()));
        }
        let revision = ["commit", "name", "semver", "tag"].iter().find_map(|key| source.at("spec.ref").text(key));
        Ok((self.checkout(source.text("spec.url"), revision, path)?, String::new()))
    }

    fn generator_of(&self, namespace: &str, artifact: &str, recipe: &mut Recipe) -> Option<Value> {
        let makes_it = |object: &&Value| {
            object.kind() == artifact::GENERATOR
                && [namespace, ""].contains(&object.namespace())
                && artifact::named(object, artifact).is_some()
        };
        let Some(generator) = self.objects.iter().flat_map(|objects| objects.values()).find(makes_it) else {
            recipe.missing.insert((artifact::GENERATOR.to_owned(), String::new()));
            return None;
        };
        self.find(artifact::GENERATOR, namespace, generator.name(), recipe)
    }

    /// A chart from a repository or registry, or the copy that the settings name. `source` is Flux's name for that.
    pub fn remote_chart(&self, remote: Remote, source: Option<&str>, recipe: &mut Recipe) -> Result<Chart> {
        let keys = [source, Some(&remote.url)].into_iter().flatten().map(|source| format!("{source}/{}", remote.name));
        Ok(self.mapped_chart(keys, &remote.version, recipe)?.unwrap_or(Chart::Remote(remote)))
    }

    pub fn mapped_chart(
        &self,
        mut keys: impl Iterator<Item = String>,
        version: &str,
        recipe: &mut Recipe,
    ) -> Result<Option<Chart>> {
        let Some((key, copy)) =
            keys.find_map(|key| self.local_charts.iter().find(|(own, _)| own.trim_end_matches('/') == key))
        else {
            return Ok(None);
        };
        let is_plain = !version.contains(['/', '\\']) && !version.contains("..");
        let at_version = |path: &str| path.replace("{version}", if is_plain { version } else { "" });
        let (written, chart) = match copy {
            LocalChart::Inside(path) => (path.clone(), self.local_chart(self.tree, &at_version(path), recipe)),
            LocalChart::Outside(path) => {
                let path = path.to_string_lossy();
                (path.to_string(), self.chart_on_disk(Path::new(&at_version(&path)), 0, recipe))
            }
        };
        if !written.contains("{version}") {
            recipe.stand_ins.insert(format!("{key} {version}"));
        }
        chart.map(Some).with_context(|| format!("in the local copy of {key}"))
    }

    pub fn local_chart(&self, tree: &Tree, folder: &str, recipe: &mut Recipe) -> Result<Chart> {
        self.chart_in_tree(tree, folder, 0, recipe)
    }

    fn chart_in_tree(&self, tree: &Tree, folder: &str, depth: usize, recipe: &mut Recipe) -> Result<Chart> {
        if tree.is_file(folder) {
            let bytes = recipe.files.entry(folder.to_owned()).insert_entry(tree.read(folder)?).get().clone();
            return Ok(Chart::Archive { name: paths::name(folder).to_owned(), bytes });
        }
        let mut files = Files::new();
        for path in tree.files_below(folder)? {
            let bytes = tree.read(&path)?;
            files.insert(paths::below(&path, folder).unwrap_or(&path).to_owned(), bytes.clone());
            recipe.files.insert(path, bytes);
        }
        ensure!(files.contains_key("Chart.yaml"), "{folder}/ has no Chart.yaml");
        self.with_dependencies(files, depth, recipe, &|path, recipe| {
            self.chart_in_tree(tree, &paths::join(folder, path)?, depth + 1, recipe)
        })
    }

    fn chart_on_disk(&self, path: &Path, depth: usize, recipe: &mut Recipe) -> Result<Chart> {
        let cannot_read = || format!("cannot read {}", path.display());
        if !path.is_dir() {
            let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
            return Ok(Chart::Archive { name, bytes: fs::read(path).with_context(cannot_read)?.into() });
        }
        let mut files = Files::new();
        let walk = ignore::WalkBuilder::new(path)
            .standard_filters(false)
            .follow_links(true)
            .filter_entry(|entry| entry.file_name() != ".git")
            .build();
        for entry in walk {
            let file = entry.with_context(cannot_read)?.into_path();
            if file.is_file() {
                files.insert(file.strip_prefix(path)?.to_string_lossy().replace('\\', "/"), fs::read(&file)?.into());
            }
        }
        self.with_dependencies(files, depth, recipe, &|other, recipe| {
            self.chart_on_disk(&path.join(other), depth + 1, recipe)
        })
    }

    /// Adds what `helm dependency build` would. `beside` reads a chart by its path from this one.
    fn with_dependencies(
        &self,
        files: Files,
        depth: usize,
        recipe: &mut Recipe,
        beside: &dyn Fn(&str, &mut Recipe) -> Result<Chart>,
    ) -> Result<Chart> {
        ensure!(depth < DEEPEST_DEPENDENCY, "its charts depend on each other too deeply");
        let read = |name: &str| files.get(name).map_or(Ok(Value::Null), |bytes| data::map_in(name, &tree::text(bytes)));
        let (description, requirements, lock) = (read("Chart.yaml")?, read("requirements.yaml")?, read("Chart.lock")?);
        let (mut dependencies, mut seen) = (Vec::new(), BTreeSet::new());
        for entry in description.items("dependencies").iter().chain(requirements.items("dependencies")) {
            let (name, url) = (entry.text("name").unwrap_or_default(), entry.text("repository").unwrap_or_default());
            let is_vendored = |path: &String| {
                let rest = path.strip_prefix("charts/").and_then(|rest| rest.strip_prefix(name)).unwrap_or_default();
                rest == "/Chart.yaml"
                    || rest.strip_prefix('-').is_some_and(|rest| {
                        rest.starts_with(|c: char| c.is_ascii_digit() || c == 'v') && rest.ends_with(".tgz")
                    })
            };
            if url.is_empty() || files.keys().any(is_vendored) || !seen.insert((name, entry.scalar("version"))) {
                continue;
            }
            dependencies.push(match url.strip_prefix("file://") {
                Some(path) => beside(path, recipe)?,
                None => {
                    let mut remote = Chart::at(&url.replacen("alias:", "@", 1), name, entry.scalar("version"));
                    let locked =
                        lock.items("dependencies").iter().find(|locked| locked["name"] == name && !remote.is_pinned());
                    remote.version = locked.and_then(|locked| locked.scalar("version")).unwrap_or(remote.version);
                    self.remote_chart(remote, None, recipe)?
                }
            });
        }
        Ok(Chart::Local { name: description.text("name").unwrap_or_default().to_owned(), files, dependencies })
    }
}
