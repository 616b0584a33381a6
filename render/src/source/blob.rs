//! The contents of files, which are read and parsed once, and only when they are needed.

use std::{
    collections::{BTreeMap, HashMap},
    fs,
    io::{self, BufRead, BufReader, Read, Write},
    path::PathBuf,
    process::{Child, ChildStdout, Stdio},
    sync::{Arc, OnceLock},
};

use anyhow::{Context, Result, anyhow, bail, ensure};
use parking_lot::Mutex;
use serde_json::Value;
use statewarden_manifests::{InputError, limits::SOURCE_BYTES, parse_documents};

use super::git::Git;
use crate::{budget::weight, program};

/// Every file that is parsed is kept. Without aliases, one takes about 30 times its size.
const MAX_GROWTH: usize = 1000;

/// By path.
pub(crate) type Files = BTreeMap<String, Blob>;

/// Two can be compared without reading them.
#[derive(Clone)]
pub(crate) struct Blob(Arc<Content>);

struct Content {
    origin: Origin,
    bytes: OnceLock<Result<Vec<u8>, String>>,
    /// None if they are too large to keep.
    documents: OnceLock<Result<Option<Vec<Value>>, InputError>>,
}

enum Origin {
    Git(String, Arc<Reader>),
    Disk(PathBuf),
    Made,
}

impl Blob {
    fn new(origin: Origin) -> Self {
        Self(Arc::new(Content { origin, bytes: OnceLock::new(), documents: OnceLock::new() }))
    }

    pub fn on_disk(path: PathBuf) -> Self {
        Self::new(Origin::Disk(path))
    }

    pub fn made(bytes: impl Into<Vec<u8>>) -> Self {
        Self(Arc::new(Content { origin: Origin::Made, bytes: Ok(bytes.into()).into(), documents: OnceLock::new() }))
    }

    /// `path` is for the error.
    pub fn bytes(&self, path: &str) -> Result<&[u8]> {
        let read = || match &self.0.origin {
            Origin::Git(id, reader) => reader.read(id),
            Origin::Disk(file) => within_limit(file.metadata()?.len()).and_then(|()| Ok(fs::read(file)?)),
            Origin::Made => Ok(Vec::new()),
        };
        let bytes = self.0.bytes.get_or_init(|| read().map_err(|error| format!("{error:#}")));
        bytes.as_deref().map_err(|cause| anyhow!("cannot read {path}: {cause}"))
    }

    /// UTF-8, or UTF-16 after a byte-order mark.
    pub fn text(&self, path: &str) -> Result<String> {
        Ok(encoding_rs::UTF_8.decode(self.bytes(path)?).0.into_owned())
    }

    /// To search in. It is empty for any other bytes.
    pub fn utf8(&self) -> &str {
        self.bytes("").ok().and_then(|bytes| str::from_utf8(bytes).ok()).unwrap_or_default()
    }

    pub fn documents(&self, path: &str) -> Result<&[Value]> {
        let bytes = self.bytes(path)?;
        let parse = || {
            let documents = parse_documents(path, &encoding_rs::UTF_8.decode(bytes).0)?;
            let values: Vec<_> = documents.into_iter().map(|document| document.value).collect();
            let is_in_proportion = values.iter().map(weight).sum::<usize>() <= MAX_GROWTH * (bytes.len() + 100);
            Ok(is_in_proportion.then_some(values))
        };
        match self.0.documents.get_or_init(parse) {
            Ok(Some(documents)) => Ok(documents),
            Ok(None) => bail!("with its aliases, {path} takes more than the limit of {MAX_GROWTH} times its size"),
            // The same content may have other paths.
            Err(error) => {
                let mut error = error.clone();
                path.clone_into(&mut error.file);
                Err(error.into())
            }
        }
    }

    /// As Helm reads a file of values: each document over those before it.
    pub fn values(&self, path: &str) -> Result<Value> {
        crate::data::values_in(path, self.documents(path)?)
    }

    /// The first document, which must be a map. An empty file gives an empty one.
    pub fn map(&self, path: &str) -> Result<Value> {
        crate::data::first_map(path, self.documents(path)?)
    }
}

impl PartialEq for Blob {
    fn eq(&self, other: &Self) -> bool {
        match (&self.0.origin, &other.0.origin) {
            (Origin::Git(own, _), Origin::Git(others, _)) => own == others,
            (Origin::Disk(own), Origin::Disk(others)) => own == others,
            (Origin::Made, Origin::Made) => self.0.bytes == other.0.bytes,
            _ => false,
        }
    }
}

fn within_limit(size: u64) -> Result<()> {
    ensure!(size <= SOURCE_BYTES as u64, "larger than the limit of {} MiB", SOURCE_BYTES >> 20);
    Ok(())
}

/// The blobs of a repository, which all its revisions share.
pub(super) struct Store {
    reader: Arc<Reader>,
    known: Mutex<HashMap<String, Blob>>,
}

struct Reader {
    git: Mutex<(Child, BufReader<ChildStdout>)>,
    /// A blob that git could not give.
    missing: Mutex<Option<String>>,
}

impl Store {
    pub fn start(git: &Git) -> Result<Self> {
        let mut command = git.command();
        command.args(["cat-file", "--batch"]).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = command.spawn().map_err(|error| program::cannot_start("git", &error))?;
        let answers = BufReader::new(child.stdout.take().context("git has no output")?);
        let reader = Reader { git: Mutex::new((child, answers)), missing: Mutex::default() };
        Ok(Self { reader: Arc::new(reader), known: Mutex::default() })
    }

    pub fn blob(&self, id: &str) -> Blob {
        let mut known = self.known.lock();
        known.entry(id.to_owned()).or_insert_with(|| Blob::new(Origin::Git(id.to_owned(), self.reader.clone()))).clone()
    }

    /// Fails if git has lacked a blob since the last call, as any file may define a unit.
    pub fn ensure_no_missing_blobs(&self) -> Result<()> {
        match self.reader.missing.lock().take() {
            Some(id) => Err(missing_blob(&id)),
            None => Ok(()),
        }
    }
}

fn missing_blob(id: &str) -> anyhow::Error {
    anyhow!("git cannot read or fetch the object {id}: clone without --filter, or let this job reach the remote")
}

impl Reader {
    fn read(&self, id: &str) -> Result<Vec<u8>> {
        let (child, answers) = &mut *self.git.lock();
        let mut ask = || {
            child.stdin.as_mut()?.write_all(format!("{id}\n").as_bytes()).ok()?;
            let mut header = String::new();
            answers.read_line(&mut header).ok()?;
            header.split_whitespace().nth(2)?.parse::<u64>().ok()
        };
        let Some(size) = ask() else {
            *self.missing.lock() = Some(id.to_owned());
            return Err(missing_blob(id));
        };
        // A line end follows, which must be read whatever becomes of the rest.
        let mut content = answers.take(size + 1);
        if let Err(error) = within_limit(size) {
            io::copy(&mut content, &mut io::sink())?;
            return Err(error);
        }
        let mut bytes = Vec::new();
        content.read_to_end(&mut bytes)?;
        ensure!(bytes.len() as u64 > size, missing_blob(id));
        bytes.pop();
        Ok(bytes)
    }
}

impl Drop for Reader {
    fn drop(&mut self) {
        // Waiting closes its input, on which it ends.
        let _ = self.git.get_mut().0.wait();
    }
}
