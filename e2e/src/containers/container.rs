//! One container under bubblewrap, with its own mounts, processes and loopback interface.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::Result;
use serde::Deserialize;

use super::image::{Image, unpacked};
use super::machine::MountNamespace;
use super::security::Security;
use crate::process::{Scratch, Server};
use crate::wait::wait_for;

/// Outside of any image's `PATH`.
const SETPRIV: &str = "/.runtime/setpriv";
const TERMINATION_LOG: &str = "termination-log";
/// Opens the file for `--info-fd`, and joins standard output to the log.
const LAUNCH: &str = r#"exec "$@" 3>"$0" >&2"#;
const SHARED_MEMORY: u32 = 64 << 20;

/// What to run.
pub struct Spec {
    pub image: Image,
    pub command: Vec<String>,
    /// On top of the image's own.
    pub environment: BTreeMap<String, String>,
    pub mounts: Vec<Mount>,
    pub security: Security,
    pub termination_message_path: String,
}

/// A folder that a container sees.
#[derive(Clone)]
pub struct Mount {
    pub source: PathBuf,
    pub path: PathBuf,
    pub read_only: bool,
}

/// It is killed when this is dropped, or when the test process ends in any way.
pub struct Container {
    bubblewrap: Server,
    sandbox: Sandbox,
    scratch: Scratch,
}

/// What bubblewrap tells of what it has started.
#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct Sandbox {
    child_pid: u32,
    pid_namespace: u64,
}

impl Container {
    pub fn start(spec: &Spec) -> Result<Self> {
        let scratch = Scratch::new()?;
        let (root, info) = (scratch.path().join("root"), scratch.write("info.json", "")?);
        spec.image.make_root(&root)?;
        let termination_log = scratch.write(TERMINATION_LOG, "")?;
        fs::set_permissions(&termination_log, Permissions::from_mode(0o666))?;

        let mut command = MountNamespace::shared()?.command("sh");
        command.args(["-c", LAUNCH]).arg(&info).arg(unpacked("debian/usr/bin/bwrap"));
        command.args(["--info-fd", "3", "--as-pid-1", "--unshare-pid", "--unshare-net", "--unshare-ipc"]);
        command.args(["--unshare-uts", "--hostname", "localhost"]);
        add_mounts(&mut command, spec, &root, &termination_log)?;
        command.args(["--chdir", "/", "--clearenv"]);
        for (name, value) in spec.image.environment().iter().chain(&spec.environment) {
            command.args(["--setenv", name, value]);
        }
        // Bubblewrap changes users only in a user namespace, where a volume's other owners would not exist.
        command.arg(SETPRIV).args(spec.security.setpriv_flags()).arg("--").args(&spec.command);

        let mut bubblewrap = scratch.serve("container", &mut command)?;
        let sandbox = wait_for("a container to start", || {
            let is_running = bubblewrap.ensure_running();
            let sandbox = serde_json::from_slice(&fs::read(&info)?).ok();
            if sandbox.is_some() { Ok(sandbox) } else { is_running.map(|()| None) }
        })?;
        Ok(Self { bubblewrap, sandbox, scratch })
    }

    /// `None` while any of its processes is left.
    pub fn exit_code(&mut self) -> Result<Option<i32>> {
        let status = self.bubblewrap.exit_status()?;
        Ok(status.and_then(|status| status.code().or(status.signal().map(|signal| 128 + signal))))
    }

    /// Standard output and error.
    pub fn log(&self) -> Result<String> {
        self.bubblewrap.log()
    }

    pub fn last_lines(&self, count: usize) -> Result<String> {
        let log = self.log()?;
        let lines: Vec<_> = log.split_inclusive('\n').collect();
        Ok(lines[lines.len().saturating_sub(count)..].concat())
    }

    pub fn termination_message(&self) -> Result<String> {
        Ok(String::from_utf8_lossy(&fs::read(self.scratch.path().join(TERMINATION_LOG))?).into_owned())
    }

    /// Sends a signal such as `STOP` to each of its processes, and to those that they start meanwhile.
    pub fn signal_all(&mut self, signal: &str) -> Result<()> {
        let mut signalled = BTreeSet::new();
        // Once it has ended, its namespace's number may be another's.
        while self.exit_code()?.is_none() {
            let rest = &self.processes()? - &signalled;
            if rest.is_empty() {
                break;
            }
            send(signal, &rest)?;
            signalled.extend(rest);
        }
        Ok(())
    }

    /// Sends a signal to its first process.
    pub(super) fn signal(&mut self, signal: &str) -> Result<()> {
        if self.exit_code()?.is_none() { send(signal, &[self.sandbox.child_pid].into()) } else { Ok(()) }
    }

    /// The name of the program that its first process runs by now.
    pub(super) fn program(&self) -> Option<String> {
        Some(fs::read_to_string(format!("/proc/{}/comm", self.sandbox.child_pid)).ok()?.trim_end().to_owned())
    }

    /// A command that runs inside, as root.
    pub(super) fn exec(&self, program: &str) -> Command {
        let mut command = Command::new("nsenter");
        command.arg(format!("--target={}", self.sandbox.child_pid)).args(["--mount", "--net", "--pid", program]);
        command
    }

    fn processes(&self) -> Result<BTreeSet<u32>> {
        let namespace = PathBuf::from(format!("pid:[{}]", self.sandbox.pid_namespace));
        let is_inside = |id: &u32| fs::read_link(format!("/proc/{id}/ns/pid")).is_ok_and(|link| link == namespace);
        let ids = fs::read_dir("/proc")?.filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok());
        Ok(ids.filter(is_inside).collect())
    }
}

fn add_mounts(command: &mut Command, spec: &Spec, root: &Path, termination_log: &Path) -> Result<()> {
    command.arg("--bind").arg(root).args(["/", "--proc", "/proc", "--dev", "/dev"]);
    command.args(["--perms", "1777", "--size", &SHARED_MEMORY.to_string(), "--tmpfs", "/dev/shm"]);
    command.arg("--ro-bind").arg(unpacked("debian/usr/bin/setpriv")).arg(SETPRIV);
    let layers = spec.image.layers()?.into_iter().map(|(source, path)| Mount { source, path, read_only: true });
    let mut mounts: Vec<_> = layers.chain(spec.mounts.iter().cloned()).collect();
    // A mount within another comes after it.
    mounts.sort_by(|a, b| a.path.cmp(&b.path));
    for Mount { source, path, read_only } in mounts {
        // Bubblewrap would make the folders on the way for root alone.
        fs::create_dir_all(root.join(path.strip_prefix("/")?))?;
        command.arg(if read_only { "--ro-bind" } else { "--bind" }).args([source, path]);
    }
    command.arg("--bind").arg(termination_log).arg(&spec.termination_message_path);
    if spec.security.read_only_root {
        command.args(["--remount-ro", "/"]);
    }
    Ok(())
}

/// Passes over a process that has ended since it was found.
fn send(signal: &str, processes: &BTreeSet<u32>) -> Result<()> {
    let mut kill = Command::new("/bin/sh");
    kill.args(["-c", r#"kill -s "$0" "$@""#, signal]).args(processes.iter().map(u32::to_string));
    kill.stderr(Stdio::null()).status()?;
    Ok(())
}
