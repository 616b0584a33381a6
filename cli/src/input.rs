//! Reads manifests from files, folders and standard input.

use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use statewarden_manifests::{InputError, Manifests, Source, limits};
use walkdir::{DirEntry, WalkDir};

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
}

impl Input {
    /// Reads every path, however many of them fail. `namespace` is for the objects that name none.
    pub fn read(paths: &[PathBuf], namespace: &str, is_excluded: Exclusion) -> Self {
        let mut reader = Reader { namespace, is_excluded, sources: Vec::new(), input: Self::default() };
        for path in paths {
            if !is_stdin(path) && path.is_dir() { reader.folder(path) } else { reader.named(path) }
        }
        Self { manifests: reader.sources.into_iter().collect(), ..reader.input }
    }

    /// Whether nothing was there: no object, no `List` and nothing unreadable.
    pub fn is_blank(&self) -> bool {
        self.errors.is_empty() && !self.manifests.sources().iter().any(Source::has_manifests)
    }
}

/// Text that another program printed, such as Helm.
impl From<Source> for Input {
    fn from(source: Source) -> Self {
        Self { errors: source.errors().to_vec(), manifests: source.into(), files: vec![None], skipped: 0 }
    }
}

struct Reader<'a> {
    namespace: &'a str,
    is_excluded: Exclusion<'a>,
    sources: Vec<Source>,
    input: Input,
}

impl Reader<'_> {
    fn named(&mut self, path: &Path) {
        let Some(source) = self.parse(path) else { return };
        if source.has_manifests() || !source.errors().is_empty() {
            self.keep(source, path);
        } else if path.is_file() && !is_stdin(path) {
            self.input.skipped += 1;
        } else {
            // Other files must not hide that the command before the pipe failed.
            self.input
                .errors
                .push(InputError::new(source.name(), "no Kubernetes objects: did the command that writes it fail?"));
        }
    }

    fn folder(&mut self, root: &Path) {
        let walk = WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter();
        for entry in walk.filter_entry(|entry| entry.depth() == 0 || !is_left_out(entry.path())) {
            match entry {
                Ok(entry) if is_yaml_or_json(&entry) && !(self.is_excluded)(entry.path()) => self.found(entry.path()),
                Ok(_) => {}
                Err(error) => self.unwalkable(&error, root),
            }
        }
    }

    /// A link back to a folder above, or a dangling one that names no manifest, hides nothing.
    fn unwalkable(&mut self, error: &walkdir::Error, root: &Path) {
        let path = error.path().unwrap_or(root);
        let Some(cause) = error.io_error() else { return };
        let is_stray_link =
            cause.kind() == io::ErrorKind::NotFound && (is_left_out(path) || !has_manifest_extension(path));
        if !is_stray_link {
            self.input.errors.push(InputError::new(name_of(path), cause.to_string()));
        }
    }

    fn found(&mut self, path: &Path) {
        match self.parse(path) {
            Some(source) if source.is_other_yaml() => self.input.skipped += 1,
            Some(source) => self.keep(source, path),
            None => {}
        }
    }

    fn parse(&mut self, path: &Path) -> Option<Source> {
        let text = read_text(path).map_err(|error| self.input.errors.push(error)).ok()?;
        Some(Source::parse(name_of(path), text, self.namespace))
    }

    fn keep(&mut self, source: Source, path: &Path) {
        self.input.errors.extend_from_slice(source.errors());
        self.input.files.push((!is_stdin(path) && path.is_file()).then(|| path.to_owned()));
        self.sources.push(source);
    }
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
