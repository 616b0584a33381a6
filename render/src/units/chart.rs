//! Reads a chart with its dependencies, from the repository or from a copy that the settings name.

use std::{collections::BTreeSet, path::Path};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::{
    layout::is_part_of_chart,
    planner::Planner,
    recipe::{Chart, Recipe},
};
use crate::{
    data::Data,
    error::Misconfiguration,
    paths,
    source::{Blob, Files, LocalCopy, Tree, archive, charts::RemoteChart},
};

/// Charts may depend on each other in a circle, and a few can multiply without end.
const MAX_DEPTH: usize = 8;
const MAX_CHARTS: usize = 500;
const MAX_FILES: usize = 200_000;

impl Planner<'_> {
    /// A chart from a repository or registry, or the copy that the settings name. `source` is Flux's name for that.
    pub(super) fn remote_chart(&self, remote: RemoteChart, source: Option<&str>, recipe: &mut Recipe) -> Result<Chart> {
        Reader::new(self, recipe).remote(remote, source, 0)
    }

    /// The copy that the settings name under a key, if they do.
    pub(super) fn mapped_chart(&self, key: &str, version: &str, recipe: &mut Recipe) -> Result<Option<Chart>> {
        Reader::new(self, recipe).mapped(key, version, 0)
    }

    /// A packaged chart that is named by its URL.
    pub(super) fn chart_at(&self, url: &str, recipe: &mut Recipe) -> Result<Chart> {
        let archive = self.remote_file(url, recipe)?;
        Reader::new(self, recipe).archive(archive, paths::name(url))
    }

    pub(super) fn local_chart(&self, tree: &Tree, folder: &str, recipe: &mut Recipe) -> Result<Chart> {
        Reader::new(self, recipe).read(Place::Tree(tree, folder), false, 0)
    }
}

#[derive(Clone, Copy)]
enum Place<'a> {
    Tree(&'a Tree, &'a str),
    Disk(&'a Path),
}

struct Reader<'a> {
    planner: &'a Planner<'a>,
    recipe: &'a mut Recipe,
    charts: usize,
    files: usize,
}

impl<'a> Reader<'a> {
    fn new(planner: &'a Planner<'a>, recipe: &'a mut Recipe) -> Self {
        Self { planner, recipe, charts: 0, files: 0 }
    }

    fn remote(&mut self, remote: RemoteChart, source: Option<&str>, depth: usize) -> Result<Chart> {
        for source in [source, Some(&remote.url)].into_iter().flatten() {
            if let Some(copy) = self.mapped(&format!("{source}/{}", remote.name), &remote.version, depth)? {
                return Ok(copy);
            }
        }
        self.count(0)?;
        Ok(Chart::Remote(remote))
    }

    fn mapped(&mut self, key: &str, version: &str, depth: usize) -> Result<Option<Chart>> {
        let copies = self.planner.context.local_charts;
        let Some((_, copy)) = copies.iter().find(|(own, _)| own.trim_end_matches('/') == key) else { return Ok(None) };
        let written = match copy {
            LocalCopy::Inside(path) => path.clone(),
            LocalCopy::Outside(path) => path.to_string_lossy().into_owned(),
        };
        if !written.contains("{version}") {
            self.recipe.unversioned_copies.insert(format!("{key} {version}"));
        }
        let is_plain = !version.contains(['/', '\\']) && !version.contains("..");
        let path = written.replace("{version}", if is_plain { version } else { "" });
        let place = match copy {
            LocalCopy::Inside(_) => Place::Tree(self.planner.context.chart_copies, &path),
            LocalCopy::Outside(_) => Place::Disk(Path::new(&path)),
        };
        // The deployer downloads the real one, so an error in the copy is no misconfiguration.
        self.read(place, true, depth)
            .map(Some)
            .map_err(|error| anyhow::anyhow!("in the local copy of {key}: {error:#}"))
    }

    fn read(&mut self, place: Place, is_copy: bool, depth: usize) -> Result<Chart> {
        ensure!(depth < MAX_DEPTH, "its charts depend on each other deeper than the limit of {MAX_DEPTH}");
        let files = match place {
            Place::Tree(tree, path) if tree.is_file(path) => {
                let archive = self.recipe.read(tree, path)?;
                return self.archive(archive, path);
            }
            Place::Tree(tree, folder) => self.files_in(tree, folder)?,
            Place::Disk(path) if path.is_dir() => files_on_disk(path)?,
            Place::Disk(path) => return self.archive(Blob::on_disk(path.into()), &path.to_string_lossy()),
        };
        self.count(files.len())?;
        let read = |name: &str| files.get(name).map_or(Ok(Value::Null), |blob| blob.map(name));
        let (description, requirements, lock) = (read("Chart.yaml")?, read("requirements.yaml")?, read("Chart.lock")?);

        // What `helm dependency build` would add.
        let (mut dependencies, mut seen) = (Vec::new(), BTreeSet::new());
        for entry in description.items("dependencies").iter().chain(requirements.items("dependencies")) {
            let (name, url) = (entry.text("name").unwrap_or_default(), entry.text("repository").unwrap_or_default());
            if url.is_empty() || is_vendored(name, &files) || !seen.insert((name, entry.scalar("version"))) {
                continue;
            }
            let dependency = match (url.strip_prefix("file://"), place) {
                (Some(path), Place::Tree(tree, folder)) => {
                    paths::join(folder, path).and_then(|path| self.read(Place::Tree(tree, &path), is_copy, depth + 1))
                }
                (Some(path), Place::Disk(folder)) => self.read(Place::Disk(&folder.join(path)), is_copy, depth + 1),
                (None, _) => {
                    let mut remote = RemoteChart::new(url, name, entry.scalar("version"));
                    if !remote.is_pinned() {
                        let locked = lock.items("dependencies").iter().find(|locked| locked["name"] == name);
                        remote.version = locked.and_then(|locked| locked.scalar("version")).unwrap_or(remote.version);
                    }
                    self.remote(remote, None, depth + 1)
                }
            };
            dependencies.extend(self.recipe.attempt(|_| dependency));
            self.ensure_within_limits()?;
        }
        Ok(Chart::Local { name: description.text("name").unwrap_or_default().to_owned(), files, dependencies, is_copy })
    }

    fn count(&mut self, files: usize) -> Result<()> {
        (self.charts, self.files) = (self.charts + 1, self.files + files);
        self.ensure_within_limits()
    }

    fn ensure_within_limits(&self) -> Result<()> {
        ensure!(self.charts <= MAX_CHARTS, "with its dependencies it has more than the limit of {MAX_CHARTS} charts");
        ensure!(self.files <= MAX_FILES, "with its dependencies it has more than the limit of {MAX_FILES} files");
        Ok(())
    }

    fn archive(&mut self, archive: Blob, path: &str) -> Result<Chart> {
        self.count(1)?;
        Ok(Chart::Archive { name: archive::chart_name(&archive, path)?, archive })
    }

    fn files_in(&mut self, tree: &Tree, folder: &str) -> Result<Files> {
        let mut files = Files::new();
        // An edit to a file that the source ignores is judged with this release, in which it changes nothing.
        for (path, blob) in tree.ignored_at(folder).filter(|(path, _)| tree.is_own() && is_part_of_chart(path, folder))
        {
            self.recipe.inputs.insert(path.clone());
            self.recipe.files.insert(path.clone(), blob.clone());
        }
        tree.ensure_not_ignored(folder)?;
        self.recipe.look_for(tree, &paths::child(folder, "Chart.yaml"))?;
        for path in tree.files_below(folder)? {
            // Helm is handed the others too, so they still show whether it has changed.
            let is_beside = !is_part_of_chart(&path, folder);
            let blob =
                self.recipe.attempt(|recipe| if is_beside { tree.file(&path) } else { recipe.read(tree, &path) });
            files.extend(blob.map(|blob| (paths::below(&path, folder).unwrap_or(&path).to_owned(), blob)));
        }
        ensure!(
            files.contains_key("Chart.yaml"),
            Misconfiguration(format!("{} has no Chart.yaml", tree.title_of(&format!("{folder}/"))))
        );
        Ok(files)
    }
}

fn is_vendored(name: &str, files: &Files) -> bool {
    let prefix = format!("charts/{name}");
    files.range(prefix.clone()..).map_while(|(path, _)| path.strip_prefix(&prefix)).any(|rest| {
        let version = rest.strip_prefix('-').and_then(|rest| rest.strip_suffix(".tgz")).unwrap_or_default();
        rest == "/Chart.yaml" || version.starts_with(|letter: char| letter.is_ascii_digit() || letter == 'v')
    })
}

fn files_on_disk(folder: &Path) -> Result<Files> {
    let mut walk = ignore::WalkBuilder::new(folder);
    walk.standard_filters(false).follow_links(true).filter_entry(|entry| entry.file_name() != ".git");
    let mut files = Files::new();
    for entry in walk.build() {
        let file = entry.with_context(|| format!("cannot read {}", folder.display()))?.into_path();
        if file.is_file() {
            files.insert(file.strip_prefix(folder)?.to_string_lossy().replace('\\', "/"), Blob::on_disk(file));
        }
    }
    Ok(files)
}
