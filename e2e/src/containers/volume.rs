//! What the kubelet does to a volume before a container sees it.

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, lchown};
use std::path::Path;

use anyhow::Result;

/// Lets a group read and write all of a volume. With `on_root_mismatch`, leaves one alone whose root says so already.
pub fn give_to_group(path: &Path, group: u32, on_root_mismatch: bool) -> Result<()> {
    let metadata = fs::symlink_metadata(path)?;
    let mode = metadata.mode() | if metadata.is_dir() { 0o2770 } else { 0o660 };
    if on_root_mismatch && (metadata.gid(), metadata.mode()) == (group, mode) {
        return Ok(());
    }
    if metadata.is_dir() {
        for entry in fs::read_dir(path)? {
            give_to_group(&entry?.path(), group, false)?;
        }
    }
    lchown(path, None, Some(group))?;
    if !metadata.is_symlink() {
        fs::set_permissions(path, Permissions::from_mode(mode))?;
    }
    Ok(())
}

/// Makes a `subPath` that is missing: as root, and with the mode of the volume's root.
pub fn make_sub_path(volume: &Path, sub_path: &str) -> Result<()> {
    let folder = volume.join(sub_path);
    if !folder.exists() {
        fs::create_dir_all(&folder)?;
        fs::set_permissions(folder, fs::metadata(volume)?.permissions())?;
    }
    Ok(())
}
