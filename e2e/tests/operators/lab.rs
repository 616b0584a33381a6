//! A control plane with an operator on it.

use std::path::Path;
use std::sync::Mutex;
use std::time::Duration;

use anyhow::{Context, Result};
use serde_json::{Value, json};
use statewarden_e2e::control_plane::{ControlPlane, DRIVER, Mirror, Resource, name_of, wait_until};
use statewarden_e2e::process::{Scratch, Server};

use crate::operator::Operator;
use crate::view::View;

/// With whether each expands. The control plane brings `fixed`.
const CLASSES: [(&str, bool); 3] = [("expands", true), ("other", true), ("fixed-for-now", false)];

pub struct Lab<'a> {
    pub operator: &'a dyn Operator,
    pub plane: &'static ControlPlane,
    server: Mutex<Server>,
    mirror: Mutex<Mirror>,
    _scratch: Scratch,
}

impl<'a> Lab<'a> {
    /// Returns once the operator's webhooks admit `sample`.
    pub fn start(operator: &'a dyn Operator, program: &Path, source: &Path, sample: &Value) -> Result<Self> {
        let (plane, scratch) = (ControlPlane::shared()?, Scratch::new()?);
        for (name, expands) in CLASSES {
            let class = json!({"metadata": {"name": name}, "provisioner": DRIVER, "allowVolumeExpansion": expands});
            plane.api().create(&Resource::STORAGE_CLASSES.path(""), &class)?;
        }
        let mut command = plane.command(program)?;
        operator.install(plane, source, &scratch, command.env("TMPDIR", scratch.path()))?;
        let server = scratch.serve(operator.program(), &mut command)?.into();
        let followed: Vec<_> = operator.kinds().iter().map(|(_, resource)| *resource).chain(View::RESOURCES).collect();
        let mirror = Mirror::follow(plane.api(), &followed).into();
        let lab = Self { operator, plane, server, mirror, _scratch: scratch };

        let dry_run = format!("{}?dryRun=All", lab.collection_of(sample)?.path("default"));
        wait_until("the operator's webhooks", || {
            lab.ensure_running()?;
            let reply = plane.api().send("POST", &dry_run, sample)?;
            if reply.code == 500 { Ok(false) } else { reply.success().map(|_| true) }
        })?;
        Ok(lab)
    }

    pub fn collection_of(&self, manifest: &Value) -> Result<Resource> {
        let found = self.operator.kinds().iter().find(|(kind, _)| manifest["kind"] == *kind);
        Ok(found.with_context(|| format!("{} has no kind {}", self.operator.name(), manifest["kind"]))?.1)
    }

    /// A namespace as it is now. An error if the operator has stopped.
    pub fn look(&self, namespace: &str, manifest: &Value) -> Result<View> {
        self.ensure_running()?;
        let mut mirror = self.mirror.lock().expect("no test has panicked");
        mirror.catch_up(Duration::ZERO);
        let resource = mirror.get(self.collection_of(manifest)?, namespace, name_of(manifest));
        Ok(View::of(&mirror, namespace, resource.cloned().unwrap_or_default()))
    }

    /// The operator's last lines about a namespace.
    pub fn log_about(&self, namespace: &str) -> Result<String> {
        let log = self.server.lock().expect("no test has panicked").log()?;
        let lines: Vec<_> = log.lines().filter(|line| line.contains(namespace)).collect();
        let shortened = lines[lines.len().saturating_sub(5)..].iter().map(|line| format!("{line:.700}\n"));
        Ok(shortened.collect())
    }

    fn ensure_running(&self) -> Result<()> {
        self.server.lock().expect("no test has panicked").ensure_running()
    }
}
