//! Runs another program, within limits on its time and its output.

use std::{
    env,
    fs::File,
    io::{self, Read, Seek},
    path::Path,
    process::{Child, Command, Stdio},
    sync::mpsc::{self, RecvTimeoutError},
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Error, Result, anyhow, bail, ensure};
use statewarden_manifests::limits::SOURCE_BYTES;

use crate::error::ToolError;

/// No more of a program's stderr is read.
const LOG_BYTES: u64 = 1 << 20;
/// What a program needs of the environment to reach a public address.
const NETWORK: [&str; 6] = ["HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "ALL_PROXY", "SSL_CERT_FILE", "SSL_CERT_DIR"];

/// A program that is killed when this is dropped.
pub(crate) struct Running {
    name: String,
    child: Child,
    log: File,
}

pub(crate) struct Finished {
    name: String,
    has_failed: bool,
    /// It was ended by a signal, and so its input may be sound.
    was_killed: bool,
    printed: Vec<u8>,
    log: String,
}

impl Running {
    /// Its stderr goes to `log`.
    pub fn start(name: &str, command: &mut Command, log: File) -> Result<Self> {
        let child = command.stdout(Stdio::piped()).stderr(log.try_clone()?).spawn();
        Ok(Self { name: name.to_owned(), child: child.map_err(|error| cannot_start(name, &error))?, log })
    }

    pub fn child(&self) -> &Child {
        &self.child
    }

    pub fn wait(self, limit: Duration) -> Result<Finished> {
        let (name, start) = (self.name.clone(), Instant::now());
        self.watch(|| {
            ensure!(start.elapsed() < limit, "{name} took longer than the limit of {} s", limit.as_secs());
            Ok(())
        })
    }

    /// Waits for as long as a check passes, which is made ten times a second.
    pub fn watch(mut self, check: impl Fn() -> Result<()>) -> Result<Finished> {
        let (name, stdout) = (self.name.clone(), self.child.stdout.take().context("it has no output")?);
        let (sender, receiver) = mpsc::channel();
        thread::spawn(move || {
            let mut printed = Vec::new();
            sender.send(stdout.take(SOURCE_BYTES as u64 + 1).read_to_end(&mut printed).map(|_| printed))
        });
        let printed = loop {
            match receiver.recv_timeout(Duration::from_millis(100)) {
                Err(RecvTimeoutError::Timeout) => check()?,
                printed => break printed??,
            }
        };
        ensure!(printed.len() <= SOURCE_BYTES, "{name} printed more than the limit of {} MiB", SOURCE_BYTES >> 20);
        let (status, mut log) = (self.child.wait()?, Vec::new());
        self.log.rewind()?;
        (&self.log).take(LOG_BYTES).read_to_end(&mut log)?;
        let log = String::from_utf8_lossy(&log).into_owned();
        Ok(Finished { name, has_failed: !status.success(), was_killed: status.code().is_none(), printed, log })
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        // It has mostly ended already.
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

impl Finished {
    /// As Go's runtime says it.
    pub fn is_out_of_memory(&self) -> bool {
        let signs =
            ["out of memory", "cannot allocate memory", "failed to create new OS thread", "pthread_create failed"];
        let mut fatal_lines =
            self.log.lines().filter(|line| line.starts_with("fatal error:") || line.starts_with("runtime"));
        self.has_failed && fatal_lines.any(|line| signs.iter().any(|sign| line.contains(sign)))
    }

    /// Its stdout, or else the last error on its stderr.
    pub fn output(self) -> Result<Vec<u8>> {
        if !self.has_failed {
            return Ok(self.printed);
        }
        ensure!(!self.was_killed, "{} was killed", self.name);
        // Helm 4 gives a template's place on one line, what went wrong there on the next few, and then a hint.
        let cause = self.log.rsplit_once("Error: ").and_then(|(_, cause)| cause.trim().split("\n\n").next());
        let lines: Vec<_> = cause.unwrap_or(&self.log).trim().lines().map(str::trim).collect();
        let cause = match lines[..] {
            [] => "it gave no reason".to_owned(),
            [only] => only.to_owned(),
            [first, .., last] => format!("{first}: {last}"),
        };
        bail!(ToolError(format!("{} failed: {cause}", self.name)))
    }
}

/// Runs a command with the user's own rights and environment. Its failure says nothing about the repository.
pub(crate) fn output(command: &mut Command, limit: Duration) -> Result<Vec<u8>> {
    let name = command.get_program().display().to_string();
    Running::start(&name, command, tempfile::tempfile()?)?.wait(limit)?.output().map_err(|error| anyhow!("{error}"))
}

/// Leaves a command the network, and none of the user's configuration.
pub(crate) fn without_credentials(command: &mut Command, home: &Path) {
    let is_needed = |name: &str| name == "PATH" || NETWORK.contains(&name.to_uppercase().as_str());
    command.env_clear().envs(env::vars_os().filter(|(name, _)| name.to_str().is_some_and(is_needed))).env("HOME", home);
}

pub(crate) fn cannot_start(name: &str, error: &io::Error) -> Error {
    if error.kind() == io::ErrorKind::NotFound { not_installed(name) } else { anyhow!("cannot run {name}: {error}") }
}

pub(crate) fn not_installed(name: &str) -> Error {
    anyhow!("{name} is not on PATH: install it, as with `brew install {name}`")
}

/// A tool's error with paths as they are in the repository, and not in a temporary copy.
pub(crate) fn without(mut error: Error, folders: &[String]) -> Error {
    if let Some(ToolError(message)) = error.downcast_mut() {
        *message = folders.iter().fold(message.clone(), |text, folder| text.replace(folder, ""));
    }
    error
}
