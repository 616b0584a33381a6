//! The release `app` of a chart that renders whatever objects it is given.

use std::process::Command;

use anyhow::Result;
use serde_json::{Value, json};
use statewarden_e2e::control_plane::{Helm, Namespace, Outcome, run};
use tempfile::NamedTempFile;

use super::{Report, file, namespace, statewarden};

pub const CHART: &str = "e2e/tests/control_plane/scenarios/charts/plain";

pub fn values(objects: &[Value]) -> Value {
    json!({"manifests": objects.iter().map(Value::to_string).collect::<Vec<_>>().join("\n---\n")})
}

pub struct Plain {
    pub namespace: Namespace<'static>,
    helm: Helm,
    values: NamedTempFile,
}

impl Plain {
    pub fn installed(helm: Helm, objects: &[Value], flags: &[&str]) -> Result<Self> {
        let release = Self { namespace: namespace("plain")?, helm, values: file(values(objects))? };
        release.upgrade(&[&["--install"], flags].concat())?.success()?;
        Ok(release)
    }

    pub fn rendering(self, objects: &[Value]) -> Result<Self> {
        Ok(Self { values: file(values(objects))?, ..self })
    }

    pub fn upgrade(&self, flags: &[&str]) -> Result<Outcome> {
        let mut helm = self.namespace.plane().command(self.helm.program()?)?;
        run(self.name_in(helm.arg("upgrade")).args(flags))
    }

    /// statewarden with `words`, and then the arguments of the upgrade.
    pub fn command(&self, words: &[&str]) -> Result<Command> {
        let mut command = statewarden(self.namespace.plane(), words)?;
        self.name_in(&mut command).env("HELM_BIN", self.helm.program()?);
        Ok(command)
    }

    pub fn check(&self, status: i32, flags: &[&str]) -> Result<Report> {
        Report::of(status, self.command(&["helm"])?.args(flags))
    }

    fn name_in<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        command.args(["app", CHART, "-n", self.namespace.name(), "-f"]).arg(self.values.path())
    }
}
