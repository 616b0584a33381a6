//! Pastes the commands of docs/install.md into a shell, so that the page cannot drift from what works.

use std::fs;

use anyhow::{Context, Result};
use statewarden_e2e::control_plane::{ControlPlane, Helm, Outcome, run};
use statewarden_e2e::repository;

use crate::registry;

/// The page's first command that has these words, with the test's registry in place of the example.
pub fn command(words: &str) -> Result<String> {
    let page = fs::read_to_string(repository().join("docs/install.md"))?.replace("\\\n", "").replace("|\n  ", "| ");
    let blocks = page.split("```sh\n").skip(1).filter_map(|rest| rest.split("```").next());
    let line = blocks.flat_map(str::lines).find(|line| line.contains(words));
    let line = line.with_context(|| format!("docs/install.md has no command with {words:?}"))?;
    Ok(line.replace("registry.example.com", registry::HOST))
}

/// Runs a line in the root of the checkout, where `helm` is the given version.
pub fn paste(plane: &ControlPlane, helm: Helm, line: &str) -> Result<Outcome> {
    eprintln!("$ {line}");
    // The modules are built already, and this shell has no Rust.
    let script = format!("helm() {{ \"$0\" \"$@\"; }}\nmake() {{ command make --assume-old=modules \"$@\"; }}\n{line}");
    run(plane.command("sh")?.args(["-c", &script]).arg(helm.program()?))
}
