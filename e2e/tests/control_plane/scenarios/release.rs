//! Deploying one of the test charts the ways people do.

use anyhow::{Result, ensure};
use statewarden_e2e::control_plane::{Helm, Namespace, Outcome};

/// What applies a chart. They differ in how they merge, and so in what the API server and the policies see.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Client {
    Helm3,
    Helm4,
    /// `helm template | kubectl apply`.
    Kubectl,
}

impl Client {
    pub fn helm(self) -> Helm {
        if self == Self::Helm3 { Helm::V3 } else { Helm::V4 }
    }
}

pub struct ChartRelease<'a> {
    pub namespace: &'a Namespace<'a>,
    pub client: Client,
    /// A chart's directory or archive.
    pub chart: String,
}

impl<'a> ChartRelease<'a> {
    pub const NAME: &'static str = "app";

    pub fn new(namespace: &'a Namespace<'a>, client: Client, chart: &str) -> Self {
        Self { namespace, client, chart: format!("e2e/tests/control_plane/scenarios/charts/{chart}") }
    }

    /// Installs or upgrades, without waiting for the workloads.
    pub fn deploy(&self, flags: &[&str]) -> Result<Outcome> {
        match self.client {
            Client::Kubectl => self.namespace.apply(&self.render(flags)?, &[]),
            _ => self.helm(&[&["upgrade", "--install", Self::NAME, &self.chart], flags].concat()),
        }
    }

    pub fn render(&self, flags: &[&str]) -> Result<String> {
        Ok(self.helm(&[&["template", Self::NAME, &self.chart], flags].concat())?.success()?.stdout)
    }

    /// Pastes a denial's commands into a shell, line by line. Some ask for the release's name in `$RELEASE`.
    pub fn run_printed_commands(&self, denial: &Outcome) -> Result<()> {
        let commands: Vec<_> = printed_commands(&denial.stderr).collect();
        ensure!(!commands.is_empty(), "no commands in:\n{}", denial.stderr);
        for command in commands {
            self.namespace.shell(&format!("RELEASE={}\n{command}", Self::NAME))?.success()?;
        }
        Ok(())
    }

    pub fn helm(&self, arguments: &[&str]) -> Result<Outcome> {
        self.namespace.helm(self.client.helm(), arguments)
    }
}

/// The commands in a fix or a denial, each of which is on an indented line.
pub fn printed_commands(advice: &str) -> impl Iterator<Item = &str> {
    advice.lines().filter(|line| line.starts_with(' ') && line.trim_start().starts_with("kubectl "))
}
