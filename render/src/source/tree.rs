//! The files of one revision. Links are followed within it, and never out of it.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use anyhow::{Context, Result, bail, ensure};

use super::blob::{Blob, Files};
use crate::{error::Misconfiguration, paths};

/// As many as Linux follows.
const MAX_LINKS: usize = 40;
/// Links to folders can multiply a few files without end.
const MAX_FILES: usize = 200_000;
/// So can submodules that name each other's commits.
const MAX_ENTRIES: usize = 2_000_000;

/// The files of one revision, or of the working tree.
#[derive(Clone, Default)]
pub struct Tree {
    pub(super) entries: BTreeMap<String, Entry>,
    /// The files that a Flux source has taken out of it.
    ignored: Files,
    /// The address and the revision, if it is of another repository.
    origin: Option<String>,
    /// The folders that hold the files of a submodule.
    grafted: BTreeSet<String>,
}

#[derive(Clone)]
pub(super) enum Entry {
    File(Blob),
    Link(String),
    /// One whose commit this clone lacks. The files of any other are in the tree.
    Submodule {
        commit: String,
        /// Why it could not be fetched.
        fault: Option<String>,
    },
}

impl PartialEq for Entry {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::File(own), Self::File(other)) => own == other,
            (Self::Link(own), Self::Link(other)) => own == other,
            (Self::Submodule { commit: own, .. }, Self::Submodule { commit: other, .. }) => own == other,
            _ => false,
        }
    }
}

impl Tree {
    /// The text of a file, if there is one at that path.
    pub fn text_of(&self, path: &str) -> Result<Option<String>> {
        if self.has(&self.resolve(path)?) { self.file(path)?.text(path).map(Some) } else { Ok(None) }
    }

    /// Whether it has a path, something below it, or a link on the way to it.
    pub fn reaches(&self, path: &str) -> bool {
        self.may_be_file(path) || self.is_folder(path) || paths::ancestors(path).any(|above| self.has(above))
    }

    /// The paths at which the two differ. A submodule that either cannot follow is one path.
    pub(crate) fn changes_from(&self, base: &Self) -> BTreeSet<String> {
        let is_hidden =
            |path: &str| paths::ancestors(path).any(|above| self.is_submodule(above) || base.is_submodule(above));
        let differing =
            self.paths().chain(base.paths()).filter(|path| self.entries.get(*path) != base.entries.get(*path));
        differing.filter(|path| !is_hidden(path)).map(str::to_owned).collect()
    }

    /// A copy with some paths as they are in another tree.
    pub(crate) fn with<'a>(&self, paths: impl IntoIterator<Item = &'a String>, other: &Self) -> Self {
        let mut entries = self.entries.clone();
        for path in paths {
            match other.entries.get(path) {
                Some(entry) => entries.insert(path.clone(), entry.clone()),
                None => entries.remove(path),
            };
        }
        Self { entries, ignored: self.ignored.clone(), origin: self.origin.clone(), grafted: self.grafted.clone() }
    }

    pub(super) fn with_origin(self, origin: String) -> Self {
        Self { origin: Some(origin), ..self }
    }

    /// Whether it is a revision of the repository that is checked, so that a change can edit its paths.
    pub(crate) fn is_own(&self) -> bool {
        self.origin.is_none()
    }

    /// A path, in words that tell it from those of other repositories.
    pub(crate) fn title_of(&self, path: &str) -> String {
        self.origin.as_ref().map_or_else(|| path.to_owned(), |origin| format!("{path} of {origin}"))
    }

    /// Puts the files of another in a folder.
    pub(super) fn graft(&mut self, folder: &str, inner: &Self) -> Result<()> {
        let count = self.entries.len() + inner.entries.len();
        ensure!(count <= MAX_ENTRIES, "submodules bring in more than the limit of {MAX_ENTRIES} files");
        self.entries.remove(folder);
        self.grafted.insert(folder.to_owned());
        self.entries.extend(inner.entries.iter().map(|(path, entry)| (paths::child(folder, path), entry.clone())));
        Ok(())
    }

    /// The paths and commits of those whose files it lacks.
    pub(super) fn submodules(&self) -> impl Iterator<Item = (&str, &str)> {
        self.entries.iter().filter_map(|(path, entry)| match entry {
            Entry::Submodule { commit, .. } => Some((path.as_str(), commit.as_str())),
            _ => None,
        })
    }

    pub(super) fn put_submodule(&mut self, path: &str, fetched: Result<Arc<Self>>) {
        if let Err(error) = fetched.and_then(|inner| self.graft(path, &inner))
            && let Some(Entry::Submodule { fault, .. }) = self.entries.get_mut(path)
        {
            *fault = Some(format!("{error:#}"));
        }
    }

    /// A copy without some files. A submodule or a link to a folder stays, as a rule may spare a part of it.
    pub(crate) fn ignoring(&self, is_ignored: impl Fn(&str) -> bool) -> Self {
        let mut kept = self.clone();
        for path in self.paths().filter(|path| is_ignored(path)) {
            if let Ok(blob) = self.file(path) {
                kept.entries.remove(path);
                kept.ignored.insert(path.to_owned(), blob);
            }
        }
        kept
    }

    /// The ignored files at or below a real path.
    pub(crate) fn ignored_at<'a>(&'a self, path: &'a str) -> impl Iterator<Item = (&'a String, &'a Blob)> {
        let near = self.ignored.range(path.to_owned()..).take_while(move |(other, _)| other.starts_with(path));
        near.filter(move |(other, _)| paths::below(other, path).is_some())
    }

    /// Fails if a path is missing only as it is ignored.
    pub(crate) fn ensure_not_ignored(&self, real: &str) -> Result<()> {
        let is_ignored = !self.has(real) && self.ignored_at(real).next().is_some() && !self.is_folder(real);
        let advice = "see .sourceignore and the source's spec.ignore";
        ensure!(!is_ignored, Misconfiguration(format!("its source leaves out {real}: {advice}")));
        Ok(())
    }

    pub(crate) fn file(&self, path: &str) -> Result<Blob> {
        match self.entries.get(&self.resolve(path).with_context(|| format!("cannot read {path}"))?) {
            Some(Entry::File(blob)) => Ok(blob.clone()),
            _ => {
                bail!(Misconfiguration(format!("cannot read {}: the repository has no such file", self.title_of(path))))
            }
        }
    }

    /// Whether a file, a link or a submodule has just this path.
    pub(crate) fn has(&self, path: &str) -> bool {
        self.entries.contains_key(path)
    }

    pub(crate) fn is_file(&self, path: &str) -> bool {
        self.resolve(path).is_ok_and(|real| self.has(&real))
    }

    /// Whether something is there that may be a file, though it may lead where it cannot be read.
    pub(crate) fn may_be_file(&self, path: &str) -> bool {
        self.resolve(path).map_or(true, |real| self.has(&real))
    }

    pub(crate) fn is_folder(&self, path: &str) -> bool {
        self.resolve(path).is_ok_and(|real| self.entries_below(&real).next().is_some())
    }

    pub(crate) fn ensure_folder(&self, path: &str) -> Result<()> {
        let is_there = self.entries_below(&self.resolve(path)?).next().is_some();
        let repository = self.origin.as_deref().unwrap_or("the repository");
        ensure!(is_there, Misconfiguration(format!("{repository} has no folder {path}/")));
        Ok(())
    }

    pub(crate) fn is_submodule(&self, path: &str) -> bool {
        matches!(self.entries.get(path), Some(Entry::Submodule { .. }))
    }

    /// Whether a path is at or below a submodule whose files it has.
    pub(crate) fn is_in_submodule(&self, path: &str) -> bool {
        [path].into_iter().chain(paths::ancestors(path)).any(|folder| self.grafted.contains(folder))
    }

    /// The paths of its files and links.
    pub(crate) fn paths(&self) -> impl Iterator<Item = &str> {
        self.entries.keys().map(String::as_str)
    }

    pub(crate) fn paths_starting<'a>(&'a self, start: &'a str) -> impl Iterator<Item = &'a str> {
        self.entries
            .range(start.to_owned()..)
            .map(|(path, _)| path.as_str())
            .take_while(move |it| it.starts_with(start))
    }

    /// The files in a folder at any depth, also through links to other folders. One that leads nowhere is listed too.
    pub(crate) fn files_below(&self, top: &str) -> Result<Vec<String>> {
        let (mut files, mut pending, mut seen) = (Vec::new(), vec![(top.to_owned(), Vec::new())], 0);
        while let Some((folder, mut above)) = pending.pop() {
            let real = self.resolve(&folder)?;
            if above.contains(&real) {
                continue;
            }
            above.push(real.clone());
            for (rest, entry) in self.entries_below(&real) {
                seen += 1;
                ensure!(
                    seen <= MAX_FILES,
                    "{top}/ has more than the limit of {MAX_FILES} files, with all that its links lead to"
                );
                let path = paths::child(&folder, rest);
                if matches!(entry, Entry::Link(_)) && self.is_folder(&paths::child(&real, rest)) {
                    pending.push((path, above.clone()));
                } else {
                    files.push(path);
                }
            }
        }
        files.sort();
        Ok(files)
    }

    fn entries_below(&self, real: &str) -> impl Iterator<Item = (&str, &Entry)> + use<'_> {
        let prefix = paths::child(real, "");
        self.entries.range(prefix.clone()..).map_while(move |(path, entry)| Some((path.strip_prefix(&prefix)?, entry)))
    }

    /// The path with no link in it.
    pub(crate) fn resolve(&self, path: &str) -> Result<String> {
        self.follow(path, &mut |_| {})
    }

    /// Like `resolve`, and reports each link or submodule on the way.
    pub(crate) fn follow(&self, path: &str, passed: &mut dyn FnMut(&str)) -> Result<String> {
        let mut path = path.to_owned();
        for _ in 0..MAX_LINKS {
            let ends = path.match_indices('/').map(|(end, _)| end).chain([path.len()]);
            let mut entries = ends.filter_map(|end| Some((path.split_at(end), self.entries.get(&path[..end])?)));
            let Some(((own, rest), entry)) = entries.next() else { return Ok(path) };
            match entry {
                Entry::File(_) => return Ok(path),
                Entry::Submodule { commit, fault } => {
                    passed(own);
                    let fault = fault.as_ref().map(|fault| format!(": {fault}")).unwrap_or_default();
                    bail!("{own} is a submodule, and this clone lacks its commit {commit:.12}{fault}")
                }
                Entry::Link(target) => {
                    passed(own);
                    let real = paths::join(paths::parent(own), target).with_context(|| format!("{own} is a link"))?;
                    path = paths::join(&real, rest.trim_start_matches('/'))?;
                }
            }
        }
        bail!("{path} has more than the limit of {MAX_LINKS} links")
    }
}
