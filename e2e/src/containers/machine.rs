//! What containers and disks need of the machine: root, loop devices, and a mount namespace that dies with the tests.

use std::ffi::OsStr;
use std::fs;
use std::io::{self, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use anyhow::{Result, anyhow};

use crate::process::{Scratch, Server, run};
use crate::repository;
use crate::wait::wait_until;

const SYSTEM_PATH: &str = "/usr/sbin:/usr/bin:/sbin:/bin";
/// How `scripts/container-images` exits where there is no apt.
const WITHOUT_APT: i32 = 3;

/// Installs the stand-ins for images if need be. If this machine cannot run them, says that `test` is skipped.
pub fn is_able_or_skip(test: &str) -> Result<bool> {
    static OBSTACLE: OnceLock<Result<Option<&str>>> = OnceLock::new();
    let obstacle = OBSTACLE.get_or_init(find_obstacle).as_ref().map_err(|error| anyhow!("{error:#}"))?;
    if let Some(obstacle) = obstacle {
        // The test runner would hide what `eprintln!` prints.
        writeln!(io::stderr(), "SKIPPED: {test}, as {obstacle}")?;
    }
    Ok(obstacle.is_none())
}

fn find_obstacle() -> Result<Option<&'static str>> {
    if !fs::metadata("/proc/self").is_ok_and(|process| process.uid() == 0) {
        return Ok(Some("only root on Linux can mount volumes"));
    }
    let needs = [
        ("unshare --mount --pid --net --fork --mount-proc true", "this process may not make namespaces"),
        ("test -b \"$(losetup --find)\"", "there are no loop devices"),
        ("command -v mkfs.ext4", "e2fsprogs is not installed"),
    ];
    for (probe, obstacle) in needs {
        if !run(Command::new("sh").env("PATH", SYSTEM_PATH).args(["-c", probe]))?.status.success() {
            return Ok(Some(obstacle));
        }
    }
    let status = Command::new(repository().join("scripts/container-images")).status()?;
    match status.code() {
        Some(0) => Ok(None),
        Some(WITHOUT_APT) => Ok(Some("there is no apt-get to fetch Debian's packages with")),
        _ => Err(anyhow!("scripts/container-images failed with {status}")),
    }
}

/// Where the disks are mounted. The kernel unmounts them, and frees their loop devices, when its last process ends.
pub(super) struct MountNamespace {
    holder: Server,
    scratch: Scratch,
}

impl MountNamespace {
    pub fn shared() -> Result<&'static Self> {
        static SHARED: OnceLock<Result<MountNamespace>> = OnceLock::new();
        SHARED.get_or_init(Self::new).as_ref().map_err(|error| anyhow!("cannot make a mount namespace: {error:#}"))
    }

    fn new() -> Result<Self> {
        let scratch = Scratch::new()?;
        let mut unshare = Command::new("unshare");
        unshare.args(["--mount", "--propagation=private", "sh", "-c", "echo ready >&2; exec sleep infinity"]);
        let mut holder = scratch.serve("unshare", &mut unshare)?;
        wait_until("a mount namespace", || {
            holder.ensure_running()?;
            Ok(holder.log()?.contains("ready"))
        })?;
        Ok(Self { holder, scratch })
    }

    /// A folder for disk images and mount points.
    pub fn directory(&self) -> &Path {
        self.scratch.path()
    }

    /// A command that runs inside.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new("nsenter");
        command.env("PATH", SYSTEM_PATH).arg(format!("--target={}", self.holder.id())).arg("--mount").arg(program);
        command
    }

    /// The way to an absolute path inside, for a process outside.
    pub fn reach(&self, path: &Path) -> PathBuf {
        format!("/proc/{}/root{}", self.holder.id(), path.display()).into()
    }
}
