//! Reads manifests from files, folders and standard input.

use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use rayon::prelude::*;
use statewarden_manifests::{InputError, Manifests, Source, limits};
use walkdir::{DirEntry, WalkDir};

use crate::terminal::count;

/// The path that stands for standard input.
pub const STDIN: &str = "-";

/// Says which of the files in a folder are left out.
pub type Exclusion<'a> = &'a dyn Fn(&Path) -> bool;

/// What a list of paths held.
#[derive(Default)]
pub struct Input {
    pub manifests: Manifests,
    /// The file behind each of the manifests' sources, unless that is a stream.
    pub files: Vec<Option<PathBuf>>,
    /// What could not be read.
    pub errors: Vec<InputError>,
    /// How many files held something other than manifests.
    pub skipped: usize,
    /// Those of them that are templates.
    templates: Vec<PathBuf>,
    /// What those that were named are instead, such as a chart's values.
    lookalikes: Vec<String>,
}

impl Input {
    /// Reads every path, however many of them fail. `namespace` is for the objects that name none.
    pub fn read(paths: &[PathBuf], namespace: &str, is_excluded: Exclusion) -> Self {
        let files: Vec<_> = paths.iter().flat_map(|path| files_at(path, is_excluded)).collect();
        let parse = |file: Result<Listed, InputError>| {
            let file = file?;
            Ok((Source::parse(name_of(&file.path), read_text(&file.path)?, namespace), file))
        };
        let (mut input, mut sources) = (Self::default(), Vec::new());
        for parsed in files.into_par_iter().map(parse).collect::<Vec<_>>() {
            match parsed {
                Ok((source, file)) => sources.extend(input.sort_out(source, file)),
                Err(error) => input.errors.push(error),
            }
        }
        Self { manifests: sources.into_iter().collect(), ..input }
    }

    /// Returns a source that counts as manifests, sound or not.
    fn sort_out(&mut self, source: Source, Listed { path, is_named }: Listed) -> Option<Source> {
        let is_file = !is_stdin(&path) && path.is_file();
        let is_other =
            if is_named { !source.has_manifests() && source.errors().is_empty() } else { source.is_other_yaml() };
        if !is_other {
            self.errors.extend_from_slice(source.errors());
            self.files.push(is_file.then_some(path));
            return Some(source);
        }
        if is_file {
            self.skipped += 1;
            if is_named {
                self.lookalikes.extend(source.lookalike().map(|what| format!("{}: {what}", source.name())));
            }
            self.templates.extend(source.is_template().then_some(path));
        } else {
            // Other files must not hide that the command before the pipe failed.
            let cause = source.lookalike().unwrap_or("did the command that writes it fail?".to_owned());
            self.errors.push(InputError::new(source.name(), format!("no Kubernetes objects: {cause}")));
        }
        None
    }

    /// Whether nothing was there: no object, no `List` and nothing unreadable.
    pub fn is_empty(&self) -> bool {
        self.errors.is_empty() && !self.manifests.sources().iter().any(Source::has_manifests)
    }

    /// What may explain that it has no objects.
    pub fn notes(&self) -> impl Iterator<Item = String> {
        self.skipped_templates().chain(self.manifests.notes()).chain(self.lookalikes.iter().cloned())
    }

    /// A sentence for each folder that has some.
    pub fn skipped_templates(&self) -> impl Iterator<Item = String> {
        self.templates.chunk_by(|a, b| a.parent() == b.parent()).map(|files| {
            let others = files[1..].iter().filter_map(|file| file.file_name()).map(|name| name.display().to_string());
            let names: Vec<_> = [name_of(&files[0])].into_iter().chain(others).collect();
            format!(
                "skipped {}: {}. Check what `helm template` prints, or use `statewarden repo`",
                count(files.len(), "template"),
                names.join(", ")
            )
        })
    }
}

/// Text that another program printed, such as Helm.
impl From<Source> for Input {
    fn from(source: Source) -> Self {
        Self { errors: source.errors().to_vec(), manifests: source.into(), files: vec![None], ..Self::default() }
    }
}

/// A file or stream to read.
struct Listed {
    path: PathBuf,
    /// Whether the user named it, and not just its folder.
    is_named: bool,
}

fn files_at(root: &Path, is_excluded: Exclusion) -> Vec<Result<Listed, InputError>> {
    if is_stdin(root) || !root.is_dir() {
        return vec![Ok(Listed { path: root.to_owned(), is_named: true })];
    }
    let walk = WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter();
    let entries = walk.filter_entry(|entry| entry.depth() == 0 || !is_left_out(entry.path()));
    let listed = entries.filter_map(|entry| match entry {
        Ok(entry) if is_yaml_or_json(&entry) && !is_excluded(entry.path()) => {
            Some(Ok(Listed { path: entry.into_path(), is_named: false }))
        }
        Ok(_) => None,
        Err(error) => unwalkable(&error, root).map(Err),
    });
    listed.collect()
}

/// A link back to a folder above, or a dangling one that names no manifest, hides nothing.
fn unwalkable(error: &walkdir::Error, root: &Path) -> Option<InputError> {
    let (path, cause) = (error.path().unwrap_or(root), error.io_error()?);
    let is_stray_link = cause.kind() == io::ErrorKind::NotFound && (is_left_out(path) || !has_manifest_extension(path));
    (!is_stray_link).then(|| InputError::new(name_of(path), cause.to_string()))
}

fn is_left_out(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b".") || name == "node_modules")
}

fn is_yaml_or_json(entry: &DirEntry) -> bool {
    entry.file_type().is_file() && has_manifest_extension(entry.path())
}

fn has_manifest_extension(path: &Path) -> bool {
    path.extension().is_some_and(|found| ["yaml", "yml", "json"].iter().any(|known| found.eq_ignore_ascii_case(known)))
}

pub fn is_stdin(path: &Path) -> bool {
    path == Path::new(STDIN)
}

/// Fails if standard input is asked for twice, as the second reader would find it empty.
pub fn ensure_stdin_once<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) -> Result<()> {
    ensure!(paths.into_iter().filter(|path| is_stdin(path)).count() <= 1, "standard input (-) can be read only once");
    Ok(())
}

/// Standard input, unless a person would be left waiting at it.
pub fn piped_stdin() -> Result<PathBuf> {
    ensure!(!io::stdin().is_terminal(), "nothing to check: name a file or a folder, or pipe manifests in");
    Ok(STDIN.into())
}

/// What messages call a path.
pub fn name_of(path: &Path) -> String {
    if is_stdin(path) { "<stdin>".into() } else { path.strip_prefix(".").unwrap_or(path).display().to_string() }
}

/// The text of a file or of standard input: UTF-8, or UTF-16 after a byte-order mark, as kubectl reads it.
pub fn read_text(path: &Path) -> Result<String, InputError> {
    let bytes = read_bytes(path).map_err(|error| InputError::new(name_of(path), error.to_string()))?;
    let bytes = bytes.ok_or_else(|| InputError::too_large(name_of(path)))?;
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

/// `None` past the limit on size.
fn read_bytes(path: &Path) -> io::Result<Option<Vec<u8>>> {
    const LIMIT: u64 = limits::SOURCE_BYTES as u64;
    let (stream, size): (Box<dyn Read>, u64) =
        if is_stdin(path) { (Box::new(io::stdin()), 0) } else { (Box::new(File::open(path)?), path.metadata()?.len()) };
    if size > LIMIT {
        return Ok(None);
    }
    let mut bytes = Vec::with_capacity(size as usize);
    let read = stream.take(LIMIT + 1).read_to_end(&mut bytes)?;
    Ok((read <= limits::SOURCE_BYTES).then_some(bytes))
}
