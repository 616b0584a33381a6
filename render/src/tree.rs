//! The files of one revision. Links are followed within it, and never out of it.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    io::Write,
    path::{Path, PathBuf},
    sync::{Arc, OnceLock},
};

use anyhow::{Context, Result, bail, ensure};
use statewarden_manifests::limits::SOURCE_BYTES;

use crate::{
    git::Blobs,
    paths::{self, Patterns},
};

/// As many as Linux follows.
const MOST_LINKS: usize = 40;
/// Links to folders can multiply a few files without end.
const MOST_FILES: usize = 200_000;

pub(crate) type Bytes = Arc<[u8]>;

/// Contents by path.
pub(crate) type Files = BTreeMap<String, Bytes>;

/// The files of one revision, or of the working tree.
#[derive(Clone)]
pub struct Tree {
    entries: BTreeMap<String, Entry>,
    blobs: Arc<Blobs>,
}

#[derive(Clone)]
pub(crate) enum Entry {
    Blob(String),
    Disk(PathBuf, OnceLock<Bytes>),
    Link(String),
}

impl Entry {
    pub fn on_disk(path: PathBuf) -> Self {
        Self::Disk(path, OnceLock::new())
    }
}

impl Tree {
    pub(crate) fn new(entries: BTreeMap<String, Entry>, blobs: Arc<Blobs>) -> Self {
        Self { entries, blobs }
    }

    /// The same, with each file of `base` that the patterns match as it is there, so that no change to it is seen.
    pub(crate) fn ignoring(mut self, patterns: &Patterns, base: &Self) -> Self {
        let ignored = base.entries.iter().filter(|(path, _)| patterns.matches(path));
        self.entries.extend(ignored.map(|(path, entry)| (path.clone(), entry.clone())));
        self
    }

    /// The text of a file, if there is one at that path.
    pub fn text_of(&self, path: &str) -> Result<Option<String>> {
        self.is_file(path).then(|| self.read(path).map(|bytes| text(&bytes))).transpose()
    }

    pub(crate) fn read(&self, path: &str) -> Result<Bytes> {
        let read = || match self.entries.get(&self.resolve(path)?) {
            Some(Entry::Blob(id)) => self.blobs.read(id),
            Some(Entry::Disk(_, bytes)) if bytes.get().is_some() => Ok(bytes.get().cloned().unwrap_or_default()),
            Some(Entry::Disk(file, bytes)) => {
                ensure!(
                    file.metadata()?.len() <= SOURCE_BYTES as u64,
                    "larger than the limit of {} MiB",
                    SOURCE_BYTES >> 20
                );
                let content = fs::read(file)?;
                Ok(bytes.get_or_init(|| content.into()).clone())
            }
            Some(Entry::Link(_)) | None => bail!("the repository has no such file"),
        };
        read().with_context(|| format!("cannot read {path}"))
    }

    pub(crate) fn is_file(&self, path: &str) -> bool {
        self.resolve(path).is_ok_and(|real| self.entries.contains_key(&real))
    }

    pub(crate) fn is_folder(&self, path: &str) -> bool {
        self.resolve(path).is_ok_and(|real| self.entries_below(&real).next().is_some())
    }

    /// The paths of its files and links.
    pub(crate) fn paths(&self) -> impl Iterator<Item = &str> {
        self.entries.keys().map(String::as_str)
    }

    /// The files in a folder at any depth, also through links to other folders. One that leads nowhere is listed too.
    pub(crate) fn files_below(&self, folder: &str) -> Result<Vec<String>> {
        let (mut files, mut pending) = (Vec::new(), vec![(folder.to_owned(), BTreeSet::new())]);
        while let Some((folder, mut above)) = pending.pop() {
            let real = self.resolve(&folder)?;
            if !above.insert(real.clone()) {
                continue;
            }
            for (rest, entry) in self.entries_below(&real) {
                let path = paths::child(&folder, rest);
                if matches!(entry, Entry::Link(_)) && self.is_folder(&path) {
                    pending.push((path, above.clone()));
                } else {
                    files.push(path);
                }
            }
            ensure!(
                files.len() + pending.len() <= MOST_FILES,
                "{folder} has more than the limit of {MOST_FILES} files"
            );
        }
        files.sort();
        Ok(files)
    }

    /// Whether a path holds the same in both, and so does all that it leads to if it is a link.
    pub(crate) fn agrees_with(&self, other: &Self, path: &str) -> bool {
        let read_alike = |path: &str| self.read(path).ok() == other.read(path).ok();
        match (self.entries.get(path), other.entries.get(path)) {
            (Some(Entry::Blob(own)), Some(Entry::Blob(others))) => own == others,
            (Some(Entry::Link(own)), Some(Entry::Link(others))) => {
                let [below, others_below] = [self, other].map(|tree| tree.files_below(path).unwrap_or_default());
                own == others && read_alike(path) && below == others_below && below.iter().all(|path| read_alike(path))
            }
            (None | Some(Entry::Link(_)), Some(_)) | (Some(_), None | Some(Entry::Link(_))) => false,
            _ => read_alike(path),
        }
    }

    fn entries_below(&self, real: &str) -> impl Iterator<Item = (&str, &Entry)> + use<'_> {
        let prefix = paths::child(real, "");
        self.entries.range(prefix.clone()..).map_while(move |(path, entry)| Some((path.strip_prefix(&prefix)?, entry)))
    }

    /// The path with no link in it.
    pub(crate) fn resolve(&self, path: &str) -> Result<String> {
        let mut path = path.to_owned();
        for _ in 0..MOST_LINKS {
            let ends = path.match_indices('/').map(|(end, _)| end).chain([path.len()]);
            let mut links = ends.filter_map(|end| match self.entries.get(&path[..end]) {
                Some(Entry::Link(target)) => Some((end, target)),
                _ => None,
            });
            let Some((end, target)) = links.next() else { return Ok(path) };
            let real = paths::join(paths::parent(&path[..end]), target)
                .with_context(|| format!("{} is a link", &path[..end]))?;
            path = paths::join(&real, path[end..].trim_start_matches('/'))?;
        }
        bail!("{path} has too many links")
    }
}

/// UTF-8, or UTF-16 after a byte-order mark.
pub(crate) fn text(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into_owned()
}

/// Writes files into a folder, as plain files.
pub(crate) fn write(files: &Files, folder: &Path) -> Result<()> {
    for (path, bytes) in files {
        let file = folder.join(paths::from_root(path)?);
        fs::create_dir_all(file.parent().unwrap_or(folder))?;
        // Where names differ only in case, one file could take the place of another that was checked.
        fs::File::create_new(file).with_context(|| format!("cannot copy {path}"))?.write_all(bytes)?;
    }
    Ok(())
}
