//! One test's share of a control plane.

use std::fs;

use anyhow::Result;
use serde_json::{Value, json};
use tempfile::NamedTempFile;

use super::tools::kube_program;
use super::{Api, ControlPlane, Helm, Outcome, Resource, name_of, run, simulator, wait_for, wait_until};

/// A namespace whose pods run on two nodes that no other namespace uses, so a test is free to cordon them.
pub struct Namespace<'a> {
    plane: &'a ControlPlane,
    name: String,
}

impl ControlPlane {
    /// A new namespace whose name begins with `prefix`, with two nodes of its own. It needs the controllers.
    pub fn namespace(&self, prefix: &str) -> Result<Namespace<'_>> {
        let name = format!("{prefix}-{:06x}", fastrand::u32(..1 << 24));
        let selector = format!("{}={name}", simulator::POOL_LABEL);
        let metadata = json!({"name": name, "annotations": {"scheduler.alpha.kubernetes.io/node-selector": selector}});
        self.api().create(&Resource::NAMESPACES.path(""), &json!({"metadata": metadata}))?;
        for suffix in ["a", "b"] {
            simulator::add_node(self.api(), &format!("{name}-{suffix}"), &name)?;
        }
        let namespace = Namespace { plane: self, name };
        wait_until("the default service account", || {
            Ok(namespace.find(Resource::SERVICE_ACCOUNTS, "default")?.is_some())
        })?;
        Ok(namespace)
    }
}

impl<'a> Namespace<'a> {
    /// The namespace's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The control plane that holds it.
    pub fn plane(&self) -> &'a ControlPlane {
        self.plane
    }

    /// A client with every permission.
    pub fn api(&self) -> &'a Api {
        self.plane.api()
    }

    /// Runs kubectl in this namespace.
    pub fn kubectl(&self, arguments: &[&str]) -> Result<Outcome> {
        run(self.plane.command(kube_program("kubectl")?)?.args(["--namespace", &self.name]).args(arguments))
    }

    /// Runs `kubectl apply` on YAML or JSON text.
    pub fn apply(&self, manifest: &str, flags: &[&str]) -> Result<Outcome> {
        let file = NamedTempFile::new_in(self.plane.scratch.path())?;
        fs::write(&file, manifest)?;
        self.kubectl(&[&["apply", "--filename", &file.path().to_string_lossy()], flags].concat())
    }

    /// Runs Helm in this namespace. Relative paths start at the root of the checkout.
    pub fn helm(&self, version: Helm, arguments: &[&str]) -> Result<Outcome> {
        run(self.plane.command(version.program()?)?.args(["--namespace", &self.name]).args(arguments))
    }

    /// Runs a line as a person would paste it into a shell. It has to name the namespace itself.
    pub fn shell(&self, line: &str) -> Result<Outcome> {
        run(self.plane.command("sh")?.args(["-c", line]))
    }

    /// Reads an object that may not exist.
    pub fn find(&self, resource: Resource, name: &str) -> Result<Option<Value>> {
        self.api().find(&resource.object(&self.name, name))
    }

    /// Reads an object that must exist.
    pub fn get(&self, resource: Resource, name: &str) -> Result<Value> {
        self.api().get(&resource.object(&self.name, name))
    }

    /// Reads every object of a kind, in order of name.
    pub fn list(&self, resource: Resource) -> Result<Vec<Value>> {
        let mut objects = self.api().list(&resource.path(&self.name))?;
        objects.sort_by(|a, b| name_of(a).cmp(name_of(b)));
        Ok(objects)
    }

    /// Waits until an object exists and meets `condition`, and returns it. On failure, shows it as last seen.
    pub fn wait_for(&self, resource: Resource, name: &str, condition: impl Fn(&Value) -> bool) -> Result<Value> {
        let mut last = None;
        let found = wait_for(&resource.object(&self.name, name), || {
            last = self.find(resource, name)?;
            Ok(last.take_if(|object| condition(object)))
        });
        found.map_err(|error| error.context(format!("last seen as {}", last.unwrap_or_default())))
    }

    /// Waits until an object does not exist.
    pub fn wait_until_gone(&self, resource: Resource, name: &str) -> Result<()> {
        let what = format!("{} to go", resource.object(&self.name, name));
        wait_until(&what, || Ok(self.find(resource, name)?.is_none()))
    }
}
