//! A data directory, and the servers that are run on it one after another.

use std::{
    fs::{self, Permissions},
    os::unix::fs::{MetadataExt, PermissionsExt},
    path::PathBuf,
    process::Command,
};

use anyhow::{Result, ensure};
use statewarden_e2e::{
    control_plane::wait_for,
    process::{Scratch, free_ports, run},
    repository,
};

use crate::programs::EngineRelease;

/// PostgreSQL refuses to run as root.
const UNPRIVILEGED: [&str; 4] = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"];

/// Installed programs. They are not in the checkout, which that other user may be unable to read.
pub struct Store(Scratch);

impl Store {
    pub fn new() -> Result<Self> {
        Ok(Self(open_scratch(0o755)?))
    }

    fn install(&self, release: &EngineRelease) -> Result<PathBuf> {
        let package = format!("{}={}", release.program.package, release.version);
        let prefix = self.0.path().join(package.replace('=', "-"));
        let status = Command::new(repository().join("scripts/conda-tools")).arg(&prefix).arg(&package).status()?;
        ensure!(status.success(), "cannot install {package}");
        Ok(prefix)
    }
}

pub struct Volume<'a> {
    store: &'a Store,
    scratch: Scratch,
}

pub enum Start {
    /// It became ready, and had the data.
    Opened,
    /// With its log.
    Exited(String),
}

/// One run of a server. Its scripts find the data in `$DATA`, and loopback ports in `$PORT` to `$PORT3`.
pub struct Session<'a> {
    volume: &'a Volume<'a>,
    prefix: PathBuf,
    pub ports: [u16; 3],
}

impl<'a> Volume<'a> {
    pub fn new(store: &'a Store) -> Result<Self> {
        Ok(Self { store, scratch: open_scratch(0o777)? })
    }

    /// Starts a version, writes or reads the mark, and stops it.
    pub fn run(&self, release: &EngineRelease, is_first: bool) -> Result<Start> {
        let program = release.program;
        let session = Session { volume: self, prefix: self.store.install(release)?, ports: free_ports()? };
        if is_first {
            session.shell(program.create)?;
        }
        let _helper =
            program.helper.map(|script| self.scratch.serve("helper", &mut session.command(script)?)).transpose()?;
        let mut server =
            self.scratch.serve("server", &mut session.command(&format!("exec 3>&1 >&2; {}", program.serve))?)?;
        let is_ready = wait_for(&format!("{release} to start"), || {
            let is_running = server.is_running()?;
            Ok((!is_running || server.log()?.to_lowercase().contains(program.ready)).then_some(is_running))
        })?;
        if !is_ready {
            return Ok(Start::Exited(server.log()?));
        }
        if is_first {
            (program.write)(&session)?;
        }
        ensure!((program.read)(&session)?.contains("kept"), "{release} started without the data");
        if release.is_prepared {
            (program.prepare)(&session, release.version)?;
        }
        server.stop()?;
        Ok(Start::Opened)
    }
}

impl Session<'_> {
    /// Runs a script to its end, and returns its output.
    pub fn shell(&self, script: &str) -> Result<String> {
        Ok(run(&self.command(script)?)?.success()?.stdout)
    }

    fn command(&self, script: &str) -> Result<Command> {
        let home = self.volume.scratch.path();
        let is_root = fs::metadata(home)?.uid() == 0;
        let mut command = Command::new("/usr/bin/env");
        if is_root {
            command.args(UNPRIVILEGED);
        }
        command.args(["sh", "-ec", script]).current_dir(home);
        command.env("PATH", format!("{0}/bin:{0}/lib/rabbitmq/sbin:/usr/bin:/bin", self.prefix.display()));
        command.env("HOME", home).env("DATA", home.join("data"));
        command.envs(["PORT", "PORT2", "PORT3"].into_iter().zip(self.ports.map(|port| port.to_string())));
        Ok(command)
    }
}

fn open_scratch(mode: u32) -> Result<Scratch> {
    let scratch = Scratch::new()?;
    fs::set_permissions(scratch.path(), Permissions::from_mode(mode))?;
    Ok(scratch)
}
