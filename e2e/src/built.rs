//! What is under test, brought up to date once per process. Cargo does that for a test's own package alone.

use std::env;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use anyhow::{Context, Result, anyhow, ensure};
use statewarden::Policy;

use crate::repository;

/// The `statewarden` binary.
pub fn cli() -> Result<PathBuf> {
    static PATH: LazyLock<Result<String>> =
        LazyLock::new(|| build(Command::new(repository().join("scripts/build-program")).arg("statewarden")));
    Ok(PATH.as_ref().map_err(|error| anyhow!("{error:#}"))?.trim_end().into())
}

/// A policy's module in dist/.
pub fn module(policy: Policy) -> Result<PathBuf> {
    static BUILT: LazyLock<Result<String>> = LazyLock::new(|| build(Command::new("make").arg("modules")));
    BUILT.as_ref().map_err(|error| anyhow!("{error:#}"))?;
    Ok(repository().join(format!("dist/{}.wasm", policy.name())))
}

fn build(command: &mut Command) -> Result<String> {
    // These describe the running test. A build script that watches them would be run again, and all after it rebuilt.
    let is_of_this_test = |name: &str| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_");
    let inherited = env::vars_os().filter(|(name, _)| !name.to_str().is_some_and(is_of_this_test));
    let description = format!("{command:?}");
    command.env_clear().envs(inherited).current_dir(repository()).stderr(Stdio::inherit());
    let output = command.output().with_context(|| format!("cannot start {description}"))?;
    ensure!(output.status.success(), "{description} failed");
    Ok(String::from_utf8(output.stdout)?)
}
