//! A site whose volumes have real file systems, and a `migrate` that runs beside its test.

use std::fs;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::thread;

use anyhow::{Result, ensure};
use serde_json::Value;
use statewarden_e2e::control_plane::{ControlPlane, Resource, name_of, text, wait_for, wait_until};
use tempfile::NamedTempFile;

use super::files;
use super::site::{Site, Tool};
use crate::scenarios::Policies;

impl Site {
    /// None if this machine cannot have disks, and so skips the test.
    pub fn with_disks(tool: Tool, objects: &[Value]) -> Result<Option<Self>> {
        let is_able = ControlPlane::shared()?.has_disks_or_skip(thread::current().name().unwrap_or_default())?;
        is_able.then(|| Self::new(tool, Policies::Bundled, objects)).transpose()
    }

    pub fn folder_of(&self, volume: &str) -> Result<PathBuf> {
        self.namespace.plane().folder_of(volume)
    }

    pub fn listings(&self, volumes: &[String]) -> Result<Vec<String>> {
        volumes.iter().map(|volume| files::listing(&self.folder_of(volume)?)).collect()
    }

    /// The volume that the migration makes for its only claim, once it has.
    pub fn new_volume(&self) -> Result<String> {
        wait_for("the new volume", || {
            let claims = self.namespace.list(Resource::CLAIMS)?;
            let is_new = |claim: &&Value| name_of(claim).contains("-new-") && claim["status"]["phase"] == "Bound";
            Ok(claims.iter().find(is_new).map(|claim| text(&claim["spec"]["volumeName"]).to_owned()))
        })
    }

    /// Fails unless the namespace comes to have these volumes, and no others.
    pub fn ensure_only(&self, volumes: &[String]) -> Result<()> {
        wait_until(&format!("every volume but {volumes:?} to go"), || {
            let left = self.volumes()?;
            Ok(left.len() == volumes.len() && left.iter().all(|it| volumes.iter().any(|name| name == name_of(it))))
        })?;
        ensure!(self.namespace.list(Resource::JOBS)?.is_empty(), "a Job is left");
        Ok(())
    }
}

pub struct Background {
    child: Child,
    log: NamedTempFile,
}

impl Background {
    pub fn start(mut command: Command) -> Result<Self> {
        let log = NamedTempFile::new()?;
        let output = log.reopen()?;
        Ok(Self { child: command.stdin(Stdio::null()).stdout(output.try_clone()?).stderr(output).spawn()?, log })
    }

    /// Returns all that it has printed.
    pub fn exits(mut self, wanted: i32) -> Result<String> {
        let status = wait_for("migrate to end", || Ok(self.child.try_wait()?))?;
        let said = fs::read_to_string(&self.log)?;
        ensure!(status.code() == Some(wanted), "expected exit status {wanted}, and not {status}:\n{said}");
        Ok(said)
    }

    pub fn wait_until_it_says(&mut self, words: &str) -> Result<()> {
        wait_until(words, || {
            let (has_ended, said) = (self.child.try_wait()?.is_some(), fs::read_to_string(&self.log)?);
            ensure!(said.contains(words) || !has_ended, "it has ended with:\n{said}");
            Ok(said.contains(words))
        })
    }
}

/// With SIGKILL.
impl Drop for Background {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}
