//! The files of one revision. Links are followed within it, and never out of it.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, bail, ensure};

use super::blob::{Blob, Files};
use crate::{error::Misconfiguration, paths};

/// As many as Linux follows.
const MAX_LINKS: usize = 40;
/// Links to folders can multiply a few files without end.
const MAX_FILES: usize = 200_000;

/// The files of one revision, or of the working tree.
#[derive(Clone, Default)]
pub struct Tree {
    pub(super) entries: BTreeMap<String, Entry>,
    /// The files that a Flux source has taken out of it.
    ignored: Files,
}

#[derive(Clone, PartialEq)]
pub(super) enum Entry {
    File(Blob),
    Link(String),
    /// One whose commit this clone lacks. The files of any other are in the tree.
    Submodule(String),
}

impl Tree {
    /// The text of a file, if there is one at that path.
    pub fn text_of(&self, path: &str) -> Result<Option<String>> {
        if self.has(&self.resolve(path)?) { self.file(path)?.text(path).map(Some) } else { Ok(None) }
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
        Self { entries, ignored: self.ignored.clone() }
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
            _ => bail!(Misconfiguration(format!("cannot read {path}: the repository has no such file"))),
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
        ensure!(is_there, Misconfiguration(format!("the repository has no folder {path}/")));
        Ok(())
    }

    pub(crate) fn is_submodule(&self, path: &str) -> bool {
        matches!(self.entries.get(path), Some(Entry::Submodule(_)))
    }

    /// The paths of its files and links.
    pub(crate) fn paths(&self) -> impl Iterator<Item = &str> {
        self.entries.keys().map(String::as_str)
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
                Entry::Submodule(commit) => {
                    passed(own);
                    bail!("{own} is a submodule, and this clone lacks its commit {commit:.12}")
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
