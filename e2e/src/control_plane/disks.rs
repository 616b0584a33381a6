//! What a test that moves real bytes does with its volumes and containers.

use std::path::PathBuf;
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use super::{ControlPlane, Namespace, Resource, simulator, text};
use crate::containers::{Disk, Postgres, PostgresSpec, is_able_or_skip};
use crate::wait::PATIENCE;

/// A copy writes about a megabyte in this time.
const GLANCE: Duration = Duration::from_millis(1);

impl ControlPlane {
    /// Adds the StorageClasses whose volumes have disks. If this machine cannot have any, says that `test` is skipped.
    pub fn has_disks_or_skip(&self, test: &str) -> Result<bool> {
        let is_able = is_able_or_skip(test)?;
        if is_able {
            simulator::install_disk_classes(self.api())?;
        }
        Ok(is_able)
    }

    /// The root of a PersistentVolume's file system. The path leads through `/proc`, so do not canonicalize it.
    pub fn folder_of(&self, volume: &str) -> Result<PathBuf> {
        Ok(self.disk_of(volume)?.folder())
    }

    /// Starts PostgreSQL on a PersistentVolume, and waits until it accepts connections.
    pub fn start_postgres(&self, volume: &str, spec: &PostgresSpec) -> Result<Postgres> {
        Postgres::start(self.disk_of(volume)?, spec)
    }

    fn disk_of(&self, volume: &str) -> Result<Arc<Disk>> {
        let object = self.api().get(&Resource::VOLUMES.object("", volume))?;
        Disk::find(text(&object["spec"]["csi"]["volumeHandle"])).with_context(|| format!("{volume} has no disk"))
    }
}

impl Namespace<'_> {
    /// Kills the running containers of a pod, paused or not, which then exit with 137.
    pub fn kill_pod(&self, pod: &str) -> Result<()> {
        self.signal(pod, None, "KILL")
    }

    /// Like [`Self::kill_pod`], for one container.
    pub fn kill_container(&self, pod: &str, container: &str) -> Result<()> {
        self.signal(pod, Some(container), "KILL")
    }

    /// Holds every process of a pod where it is.
    pub fn pause_pod(&self, pod: &str) -> Result<()> {
        self.signal(pod, None, "STOP")
    }

    /// Lets a paused pod go on.
    pub fn resume_pod(&self, pod: &str) -> Result<()> {
        self.signal(pod, None, "CONT")
    }

    /// Pauses the pod that runs here as soon as `condition` holds, and gives its name. It asks every millisecond.
    pub fn pause_when(&self, mut condition: impl FnMut() -> Result<bool>) -> Result<String> {
        let (workers, start) = (&self.plane().workers, Instant::now());
        loop {
            if condition()? {
                for pod in workers.pods_in(self.name()) {
                    if workers.signal(self.name(), &pod, None, "STOP")? {
                        return Ok(pod);
                    }
                }
            }
            ensure!(start.elapsed() < PATIENCE, "gave up waiting for a pod to pause after {PATIENCE:?}");
            thread::sleep(GLANCE);
        }
    }

    fn signal(&self, pod: &str, container: Option<&str>, signal: &str) -> Result<()> {
        ensure!(self.plane().workers.signal(self.name(), pod, container, signal)?, "nothing runs in pod {pod}");
        Ok(())
    }
}
