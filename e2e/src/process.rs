//! Child processes and files that cannot outlive the test process.
//!
//! Destructors do not run for statics or after SIGKILL, but the kernel always closes a dead process's pipes. So
//! clean-up is left to small shells that wait for a pipe to close.

use std::fs::{self, File};
use std::io::{self, PipeWriter};
use std::net::{Ipv4Addr, TcpListener};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::thread;

use anyhow::{Context, Result, ensure};
use tempfile::NamedTempFile;

use crate::wait::wait_for;

/// Becomes the program, leaving behind a subshell that kills their process group once standard input closes.
const TETHER: &str = r#"exec 3<&0; (read -r _ <&3; kill -s KILL 0) >/dev/null 2>&1 & exec "$@" </dev/null 3<&-"#;
const JANITOR: &str = r#"cat >/dev/null; rm -rf "$1""#;

/// A process that is killed, with its children, when this is dropped or the test process dies.
struct Tethered(Child);

impl Tethered {
    /// Starts `command` with the environment variables that are set on it, and none of ours.
    fn spawn(command: &Command, stdout: impl Into<Stdio>, stderr: impl Into<Stdio>) -> Result<Self> {
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", TETHER, "sh"]).arg(command.get_program()).args(command.get_args());
        // Kubernetes' programs are in Go, and use less CPU if they collect garbage less often.
        shell.env_clear().env("GOGC", "400");
        shell.envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
        if let Some(directory) = command.get_current_dir() {
            shell.current_dir(directory);
        }
        shell.process_group(0).stdin(Stdio::piped()).stdout(stdout).stderr(stderr);
        Ok(Self(shell.spawn().with_context(|| format!("cannot start {:?}", command.get_program()))?))
    }

    fn exit_status(&mut self) -> Result<Option<ExitStatus>> {
        Ok(self.0.try_wait()?)
    }
}

impl Drop for Tethered {
    fn drop(&mut self) {
        // `wait` closes standard input first, which is what kills the process.
        let _ = self.0.wait();
    }
}

/// A temporary directory, removed once its owner and every server started in it are gone.
pub struct Scratch {
    path: PathBuf,
    in_use: PipeWriter,
}

impl Scratch {
    /// Makes one.
    pub fn new() -> Result<Self> {
        let path = tempfile::Builder::new().prefix("statewarden-e2e-").tempdir()?.keep();
        let (released, in_use) = io::pipe()?;
        let mut janitor = Command::new("/bin/sh");
        janitor.args(["-c", JANITOR, "sh"]).arg(&path).process_group(0);
        let mut janitor = janitor.stdin(released).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
        thread::spawn(move || janitor.wait());
        Ok(Self { path, in_use })
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Writes a file into it.
    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> Result<PathBuf> {
        let path = self.path.join(name);
        fs::write(&path, contents)?;
        Ok(path)
    }

    /// Starts a server in this directory, with its standard error in `NAME.log`.
    pub fn serve(&self, name: &str, command: &mut Command) -> Result<Server> {
        let log = self.path.join(format!("{name}.log"));
        let process = Tethered::spawn(command.current_dir(&self.path), self.in_use.try_clone()?, File::create(&log)?)?;
        Ok(Server { name: name.to_owned(), process, log })
    }
}

/// A process that is meant to keep running.
pub struct Server {
    name: String,
    process: Tethered,
    log: PathBuf,
}

impl Server {
    /// What it has written to standard error.
    pub fn log(&self) -> Result<String> {
        Ok(String::from_utf8_lossy(&fs::read(&self.log)?).into_owned())
    }

    pub(crate) fn id(&self) -> u32 {
        self.process.0.id()
    }

    pub(crate) fn exit_status(&mut self) -> Result<Option<ExitStatus>> {
        self.process.exit_status()
    }

    /// Whether it has not exited.
    pub fn is_running(&mut self) -> Result<bool> {
        Ok(self.process.exit_status()?.is_none())
    }

    /// Asks it to end, as the kubelet would, and waits until it has.
    pub fn stop(mut self) -> Result<()> {
        run(Command::new("/bin/sh").args(["-c", r#"kill "$0""#, &self.id().to_string()]))?.success()?;
        wait_for(&format!("{} to stop", self.name), || self.process.exit_status()).map(drop)
    }

    /// Fails with the end of the log if the server has stopped.
    pub fn ensure_running(&mut self) -> Result<()> {
        let Some(status) = self.process.exit_status()? else { return Ok(()) };
        let log = self.log()?;
        let lines: Vec<_> = log.lines().collect();
        anyhow::bail!("{} stopped with {status}:\n{}", self.name, lines[lines.len().saturating_sub(20)..].join("\n"))
    }
}

/// Loopback ports that were free a moment ago.
pub fn free_ports<const N: usize>() -> Result<[u16; N]> {
    let mut ports = [0; N];
    let mut held = Vec::new();
    for port in &mut ports {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        *port = listener.local_addr()?.port();
        held.push(listener);
    }
    Ok(ports)
}

/// What a finished command did.
#[derive(Debug)]
pub struct Outcome {
    /// The program and its arguments, for messages.
    pub command: String,
    /// How it exited.
    pub status: ExitStatus,
    /// Its standard output.
    pub stdout: String,
    /// Its standard error, where kubectl and Helm print errors and admission warnings.
    pub stderr: String,
}

impl Outcome {
    /// An error unless the command succeeded.
    pub fn success(self) -> Result<Self> {
        ensure!(self.status.success(), "{} failed:\n{}{}", self.command, self.stdout, self.stderr);
        Ok(self)
    }

    /// An error unless the command failed.
    pub fn failure(self) -> Result<Self> {
        ensure!(!self.status.success(), "{} should have failed:\n{}{}", self.command, self.stdout, self.stderr);
        Ok(self)
    }

    /// An error unless standard error contains `expected`.
    pub fn saying(self, expected: &str) -> Result<Self> {
        ensure!(self.stderr.contains(expected), "{} did not say {expected:?}:\n{}", self.command, self.stderr);
        Ok(self)
    }
}

/// Runs `command` to its end, with no input and only the environment variables set on it. A hang is an error.
pub fn run(command: &Command) -> Result<Outcome> {
    let words = [command.get_program()].into_iter().chain(command.get_args());
    let description = format!("`{}`", words.map(|word| word.to_string_lossy()).collect::<Vec<_>>().join(" "));
    let (stdout, stderr) = (NamedTempFile::new()?, NamedTempFile::new()?);
    let mut process = Tethered::spawn(command, stdout.reopen()?, stderr.reopen()?)?;
    let status = wait_for(&description, || process.exit_status())?;
    Ok(Outcome {
        command: description,
        status,
        stdout: fs::read_to_string(stdout)?,
        stderr: fs::read_to_string(stderr)?,
    })
}
