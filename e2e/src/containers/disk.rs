//! A volume's storage: ext4 in a sparse file, so that it has a size, a `lost+found`, xattrs and ACLs.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::Result;

use super::machine::MountNamespace;
use crate::process::run;
use crate::wait::wait_until;

/// A mounted file system. It is erased once it has been deleted and its last user has let go of it.
pub struct Disk {
    namespace: &'static MountNamespace,
    image: PathBuf,
    mount_point: PathBuf,
}

/// Every disk, by its volume handle.
fn disks() -> MutexGuard<'static, BTreeMap<String, Arc<Disk>>> {
    static DISKS: Mutex<BTreeMap<String, Arc<Disk>>> = Mutex::new(BTreeMap::new());
    DISKS.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Disk {
    /// Does nothing if the disk exists, as CSI's CreateVolume.
    pub fn create(handle: &str, bytes: u64) -> Result<()> {
        if Self::find(handle).is_some() {
            return Ok(());
        }
        let namespace = MountNamespace::shared()?;
        let mount_point = namespace.directory().join(handle);
        let disk = Self { namespace, image: mount_point.with_added_extension("ext4"), mount_point };
        File::create(&disk.image)?.set_len(bytes)?;
        fs::create_dir_all(&disk.mount_point)?;
        // Like Kubernetes' mount-utils, this reserves no blocks for root.
        disk.run("mkfs.ext4", &["-q", "-m0", "-Elazy_itable_init,lazy_journal_init"], &[&disk.image])?;
        disk.mount()?;
        disks().insert(handle.to_owned(), Arc::new(disk));
        Ok(())
    }

    pub fn find(handle: &str) -> Option<Arc<Self>> {
        disks().get(handle).cloned()
    }

    pub fn delete(handle: &str) {
        disks().remove(handle);
    }

    /// Grows a disk, unless a container uses it: to grow a mounted one takes a capability that sandboxes often lack.
    pub fn try_grow(handle: &str, bytes: u64) -> Result<bool> {
        let disks = disks();
        let Some(disk) = disks.get(handle).filter(|disk| Arc::strong_count(disk) == 1) else { return Ok(false) };
        if fs::metadata(&disk.image)?.len() < bytes {
            disk.run("umount", &[], &[&disk.mount_point])?;
            let resized = disk.resize(bytes);
            disk.mount().and(resized)?;
        }
        Ok(true)
    }

    /// The root of the file system, for this process and its children.
    pub fn folder(&self) -> PathBuf {
        self.namespace.reach(&self.mount_point)
    }

    /// The root of the file system, for a container's mounts.
    pub fn mount_point(&self) -> &Path {
        &self.mount_point
    }

    fn resize(&self, bytes: u64) -> Result<()> {
        // Any container holds every mount for a moment as it starts.
        wait_until("the loop device to be free", || Ok(self.run("losetup", &["-j"], &[&self.image])?.is_empty()))?;
        File::options().write(true).open(&self.image)?.set_len(bytes)?;
        self.run("resize2fs", &["-f"], &[&self.image]).map(drop)
    }

    fn mount(&self) -> Result<()> {
        self.run("mount", &["--no-mtab", "-oloop,noinit_itable"], &[&self.image, &self.mount_point]).map(drop)
    }

    fn run(&self, program: &str, flags: &[&str], paths: &[&Path]) -> Result<String> {
        Ok(run(self.namespace.command(program).args(flags).args(paths))?.success()?.stdout)
    }
}

impl Drop for Disk {
    fn drop(&mut self) {
        // Whatever fails here goes with the mount namespace and its directory.
        let _ = self.run("umount", &["--lazy"], &[&self.mount_point]);
        let _ = fs::remove_dir(&self.mount_point);
        let _ = fs::remove_file(&self.image);
    }
}
