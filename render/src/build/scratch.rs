//! The copy of its inputs that a renderer is given.

use std::{fs, io::Write, path::Path};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use crate::paths;

/// Links and dependencies can multiply one large file.
const MAX_BYTES: usize = 1 << 30;

pub(super) struct Scratch {
    folder: TempDir,
    bytes: usize,
}

impl Scratch {
    pub fn new() -> Result<Self> {
        Ok(Self { folder: tempfile::tempdir()?, bytes: 0 })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    pub fn ensure_fits(bytes: usize) -> Result<()> {
        ensure!(bytes <= MAX_BYTES, "its files are larger than the limit of {} MiB", MAX_BYTES >> 20);
        Ok(())
    }

    pub fn write(&mut self, path: &str, bytes: &[u8]) -> Result<()> {
        self.bytes += bytes.len();
        Self::ensure_fits(self.bytes)?;
        let file = self.path().join(paths::from_root(path)?);
        fs::create_dir_all(file.with_file_name(""))?;
        // No file may take the place of one that was checked, even where names differ only in case.
        let mut file = fs::File::create_new(file).with_context(|| format!("cannot copy {path}"))?;
        Ok(file.write_all(bytes)?)
    }
}
