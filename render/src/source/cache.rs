//! Where downloads and builds are kept. Each is made beside its place and then renamed, so another run never sees half of one.

use std::{
    fs::{self, DirEntry, File},
    io::Write,
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use anyhow::Result;
use sha2::{Digest, Sha256};
use tempfile::{NamedTempFile, TempDir};

const KEPT_FOR: Duration = Duration::from_secs(14 * 24 * 60 * 60);

pub(crate) struct Cache {
    lasting: Option<PathBuf>,
    /// For this run alone.
    pub scratch: TempDir,
}

impl Cache {
    pub fn new(lasting: Option<PathBuf>) -> Result<Self> {
        lasting.iter().for_each(|folder| drop_unused(folder));
        Ok(Self { lasting, scratch: tempfile::tempdir()? })
    }

    /// Only what is pinned outlives the run. What the base's trust fetched is not handed to a change that has none.
    pub fn place(&self, key: &[&str], is_trusted: bool, is_pinned: bool) -> PathBuf {
        let name = format!("{:x}", Sha256::digest(format!("{}\n{is_trusted}", key.join("\n"))));
        let is_usable = |folder: &Path| {
            folder.join(&name).exists()
                || fs::create_dir_all(folder).and_then(|()| tempfile::tempfile_in(folder)).is_ok()
        };
        match &self.lasting {
            Some(folder) if is_pinned && is_usable(folder) => folder.join(name),
            _ => self.scratch.path().join(name),
        }
    }
}

/// Deletes what has not been touched for a while. A cache that stays too large fails nothing.
fn drop_unused(folder: &Path) {
    let is_unused = |entry: &DirEntry| {
        entry.metadata().and_then(|file| file.modified()).is_ok_and(|time| time + KEPT_FOR < SystemTime::now())
    };
    for entry in fs::read_dir(folder).into_iter().flatten().flatten().filter(is_unused) {
        // It leaves its place first, as a folder is not deleted at once.
        let _ = tempfile::tempdir_in(folder).and_then(|bin| fs::rename(entry.path(), bin.path().join("unused")));
    }
}

/// Whether a file or a folder is there. If so, it is kept for longer.
pub(crate) fn touch(place: &Path) -> bool {
    File::open(place).map(|file| file.set_modified(SystemTime::now())).is_ok()
}

/// Only its owner can read the file.
pub(crate) fn store(place: &Path, bytes: &[u8]) -> Result<()> {
    let mut incoming = NamedTempFile::new_in(place.with_file_name(""))?;
    incoming.write_all(bytes)?;
    incoming.persist(place)?;
    Ok(())
}
