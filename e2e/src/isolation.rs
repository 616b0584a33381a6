//! For tests whose programs listen on every interface, or call out as they start.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::Command;
use std::{env, thread};

use anyhow::{Context, Result, ensure};

const INSIDE: &str = "STATEWARDEN_LOOPBACK_ONLY";

/// Runs `test` in a new network namespace that has only loopback, by starting the calling test again there.
pub fn with_loopback_only(test: impl FnOnce() -> Result<()>) -> Result<()> {
    if env::var_os(INSIDE).is_some() {
        return test();
    }
    let thread = thread::current();
    let name = thread.name().context("only a test's own thread has the test's name")?;
    let mut unshare = Command::new("unshare");
    unshare.args(["--net", "--map-root-user", "sh", "-c", r#"ip link set lo up && exec "$@""#, "sh"]);
    unshare.arg(env::current_exe()?).args([name, "--exact", "--include-ignored", "--nocapture"]).env(INSIDE, "1");
    let status = unshare.status().context("cannot start unshare, which this test needs, with ip")?;
    ensure!(status.success(), "{name} failed in its network namespace");
    Ok(())
}

/// Where each of these programs is on `PATH`. If any is not, says that the test is skipped.
pub fn find_or_skip<const N: usize>(test: &str, programs: [&str; N]) -> Result<Option<[PathBuf; N]>> {
    let path = env::var_os("PATH").unwrap_or_default();
    let find = |name: &str| env::split_paths(&path).map(|folder| folder.join(name)).find(|file| file.is_file());
    let missing: Vec<_> = programs.into_iter().filter(|name| find(name).is_none()).collect();
    if !missing.is_empty() {
        // The test runner would hide what `eprintln!` prints.
        writeln!(io::stderr(), "SKIPPED: {test}, as PATH has no {}", missing.join(", "))?;
        return Ok(None);
    }
    Ok(Some(programs.map(|name| find(name).unwrap_or_default())))
}
