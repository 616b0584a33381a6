//! The folders behind a pod's volumes.

use std::collections::BTreeMap;
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::containers::{Disk, Mount, give_to_group, make_sub_path};
use crate::control_plane::{items, text};
use crate::process::Scratch;

/// A pod's volumes, which are in use until this is dropped.
pub struct Volumes {
    by_name: BTreeMap<String, Volume>,
    _scratch: Scratch,
}

struct Volume {
    /// For this process.
    folder: PathBuf,
    disk: Option<Arc<Disk>>,
    read_only: bool,
}

impl Volumes {
    /// `disks` are by the names of the pod's volumes. Any other volume is an empty folder, as an emptyDir is.
    pub fn set_up(pod: &Value, mut disks: BTreeMap<String, Arc<Disk>>) -> Result<Self> {
        let (scratch, context) = (Scratch::new()?, &pod["spec"]["securityContext"]);
        let mut by_name = BTreeMap::new();
        for volume in items(&pod["spec"]["volumes"]) {
            let name = text(&volume["name"]);
            let disk = disks.remove(name);
            let folder = disk.as_ref().map_or_else(|| scratch.path().join(name), |disk| disk.folder());
            if disk.is_none() {
                fs::create_dir(&folder)?;
                fs::set_permissions(&folder, Permissions::from_mode(0o777))?;
            }
            let read_only = volume["persistentVolumeClaim"]["readOnly"] == true;
            if let Some(group) = context["fsGroup"].as_u64().filter(|_| !read_only) {
                give_to_group(&folder, group.try_into()?, context["fsGroupChangePolicy"] == "OnRootMismatch")?;
            }
            by_name.insert(name.to_owned(), Volume { folder, disk, read_only });
        }
        Ok(Self { by_name, _scratch: scratch })
    }

    /// Prepares one of a container's `volumeMounts`.
    pub fn mount(&self, mount: &Value) -> Result<Mount> {
        let (name, sub_path) = (text(&mount["name"]), text(&mount["subPath"]));
        let volume = self.by_name.get(name).with_context(|| format!("cannot find volume {name:?} to mount"))?;
        ensure!(
            !volume.read_only || volume.folder.join(sub_path).exists(),
            "failed to create subPath directory for volumeMount {name:?}"
        );
        make_sub_path(&volume.folder, sub_path)?;
        let root = volume.disk.as_deref().map_or(volume.folder.as_path(), Disk::mount_point);
        Ok(Mount {
            source: root.join(sub_path).components().collect(),
            path: text(&mount["mountPath"]).into(),
            read_only: volume.read_only || mount["readOnly"] == true,
        })
    }
}
