//! The `statewarden` binary against the control plane: `check --live`, `repo --live`, `scan` and `helm`.

mod ask_server;
mod connection;
mod damage;
mod former_hook;
mod front;
mod helm;
mod live;
pub mod objects;
mod patches;
mod plain;
mod plugin;
mod refusals;
pub mod relay;
mod replacement;
mod repo;
mod scale;
mod scan;

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use statewarden_e2e::built;
use statewarden_e2e::control_plane::{Account, ControlPlane, Namespace, Outcome, items, run, text, wait_until};
use tempfile::NamedTempFile;

pub const CLEAN: i32 = 0;
pub const FINDINGS: i32 = 1;
pub const COULD_NOT_RUN: i32 = 2;
const NONE: [&str; 0] = [];

pub fn statewarden(plane: &ControlPlane, arguments: &[&str]) -> Result<Command> {
    let mut command = plane.command(built::cli()?)?;
    command.args(arguments);
    Ok(command)
}

pub fn exits(status: i32, command: &Command) -> Result<Outcome> {
    let outcome = run(command)?;
    ensure!(outcome.status.code() == Some(status), "expected exit status {status}: {outcome:#?}");
    Ok(outcome)
}

fn namespace(prefix: &str) -> Result<Namespace<'static>> {
    ControlPlane::shared()?.namespace(prefix)
}

pub fn file(contents: impl ToString) -> Result<NamedTempFile> {
    let file = NamedTempFile::new()?;
    fs::write(&file, contents.to_string())?;
    Ok(file)
}

/// A kubeconfig with one context for a server that needs no credentials.
fn kubeconfig(context: &str, server: &str, namespace: &str) -> Value {
    json!({
        "apiVersion": "v1",
        "kind": "Config",
        "current-context": context,
        "clusters": [{"name": context, "cluster": {"server": server}}],
        "contexts": [{"name": context, "context": {"cluster": context, "namespace": namespace}}],
    })
}

fn read_kubeconfig(path: &Path) -> Result<Value> {
    Ok(serde_json::from_slice(&fs::read(path)?)?)
}

/// An account that may read these resources in one namespace, and nothing else.
fn reader(namespace: &Namespace, resources: &str) -> Result<Account> {
    let account = namespace.plane().service_account(namespace.name(), "reader")?;
    let subject = format!("--serviceaccount={}:reader", namespace.name());
    namespace.kubectl(&["create", "role", "reader", "--verb=get,list", "--resource", resources])?.success()?;
    namespace.kubectl(&["create", "rolebinding", "reader", "--role=reader", &subject])?.success()?;
    let first = resources.split(',').next().unwrap_or_default();
    let user = format!("--as=system:serviceaccount:{}:reader", namespace.name());
    let is_granted = || Ok(namespace.kubectl(&["auth", "can-i", "list", first, &user])?.status.success());
    wait_until("the role to take effect", is_granted)?;
    Ok(account)
}

/// What `--format json` printed.
#[derive(Debug)]
pub struct Report(Value);

impl Report {
    pub fn of(status: i32, command: &mut Command) -> Result<Self> {
        Ok(Self(serde_json::from_str(&exits(status, command.arg("--format=json"))?.stdout)?))
    }

    /// Each finding as `severity rule name`, sorted.
    pub fn findings(&self) -> Vec<String> {
        let brief = |finding: &Value| ["severity", "rule", "name"].map(|key| text(&finding[key])).join(" ");
        let mut findings: Vec<_> = items(&self.0["findings"]).iter().map(brief).collect();
        findings.sort();
        findings
    }

    fn finding(&self, rule: &str) -> Result<&Value> {
        let found = items(&self.0["findings"]).iter().find(|finding| finding["rule"] == rule);
        found.with_context(|| format!("no {rule} in {:#}", self.0))
    }

    pub fn message(&self, rule: &str) -> Result<&str> {
        Ok(text(&self.finding(rule)?["message"]))
    }

    pub fn fix(&self, rule: &str) -> Result<&str> {
        Ok(text(&self.finding(rule)?["fix"]))
    }

    fn notes(&self) -> Vec<&str> {
        items(&self.0["notes"]).iter().map(text).collect()
    }

    /// Pastes the commands of a fix into a shell whose own kubeconfig is `current`.
    fn run_fix(&self, rule: &str, plane: &ControlPlane, current: &Path) -> Result<()> {
        let commands: Vec<_> = self.fix(rule)?.lines().skip(1).collect();
        ensure!(!commands.is_empty(), "no commands in {:#}", self.0);
        run(plane.command("sh")?.env("KUBECONFIG", current).args(["-ec", &commands.join("\n")]))?.success().map(drop)
    }
}
