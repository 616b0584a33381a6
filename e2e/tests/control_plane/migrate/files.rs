//! What the tests of a copy put on a volume, and how they tell that it has arrived.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::{FileExt, MetadataExt, PermissionsExt, lchown, symlink};
use std::path::Path;
use std::process::Command;
use std::time::{Duration, SystemTime};

use anyhow::Result;
use rustix::fs::{CWD, FileType, Mode, XattrFlags, mknodat, setxattr};
use statewarden_e2e::control_plane::run;

/// Longer than any of the tests' volumes.
const SPARSE: u64 = 1 << 30;

/// A file of each kind that a copy could get wrong. With `owner`, all are that user's.
pub fn scatter(root: &Path, owner: Option<u32>) -> Result<()> {
    let folder = root.join("a folder");
    fs::create_dir_all(folder.join("empty"))?;
    fs::write(root.join(".hidden"), fastrand::u64(..).to_string())?;
    fs::write(folder.join("-naïve\nname*"), noise(1 << 20))?;
    fs::write(folder.join("tool"), "#!/bin/sh\n")?;
    fs::hard_link(folder.join("tool"), root.join("same tool"))?;
    symlink("/nowhere", folder.join("dangling"))?;
    mknodat(CWD, folder.join("pipe"), FileType::Fifo, Mode::RUSR, 0)?;
    let sparse = File::create(root.join("sparse"))?;
    sparse.write_all_at(b"middle", SPARSE / 2)?;
    sparse.set_len(SPARSE)?;
    sparse.set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(1_000_000_000))?;
    setxattr(root.join(".hidden"), "user.checksum", b"\0\x01", XattrFlags::empty())?;
    for (position, entry) in fs::read_dir(&folder)?.chain(fs::read_dir(root)?).enumerate() {
        let path = entry?.path();
        let id = owner.unwrap_or(70 + position as u32);
        if !path.ends_with("lost+found") {
            lchown(path, Some(id), Some(id))?;
        }
    }
    fs::set_permissions(folder.join("tool"), Permissions::from_mode(0o4750))?;
    Ok(fs::set_permissions(folder, Permissions::from_mode(0o2700))?)
}

/// Files called `NAME-0`, `NAME-1` and so on, which are copied in that order if there are at most ten.
pub fn fill(root: &Path, name: &str, count: usize, bytes: usize) -> Result<()> {
    let mut content = noise(bytes);
    (0..count).try_for_each(|number| {
        content[..8].copy_from_slice(&number.to_be_bytes());
        Ok(fs::write(root.join(format!("{name}-{number}")), &content)?)
    })
}

/// All that tar knows of each file, and a digest of its bytes. Only a file that has kept its holes fits on a volume.
pub fn listing(root: &Path) -> Result<String> {
    const SCRIPT: &str =
        "pack() { tar --create --sort=name --numeric-owner --xattrs --sparse --exclude=lost+found -- * .[!.]*; }
        pack | tar --list -vv --full-time --xattrs --numeric-owner
        find . -type f ! -name sparse -exec cksum {} + | sort
        tail -c +536870913 sparse | head -c 6";
    let mut shell = Command::new("/bin/sh");
    shell.env("PATH", "/usr/bin:/bin").current_dir(root).args(["-ec", SCRIPT]);
    Ok(run(&shell)?.success()?.stdout)
}

/// When a file's inode was last written to, in nanoseconds.
pub fn changed_at(file: &Path) -> Result<(i64, i64)> {
    Ok(fs::metadata(file).map(|it| (it.ctime(), it.ctime_nsec()))?)
}

fn noise(bytes: usize) -> Vec<u8> {
    let mut content = vec![0; bytes];
    fastrand::fill(&mut content);
    content
}
