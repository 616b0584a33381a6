//! A namespace with a release in it, and a user who deploys and migrates that.

use std::process::Command;

use anyhow::{Result, ensure};
use serde_json::Value;
use statewarden_e2e::control_plane::{
    ControlPlane, Namespace, Outcome, Resource, is_terminating, items, name_of, text, wait_for,
};
use tempfile::NamedTempFile;

use crate::cli::{CLEAN, FINDINGS, exits, file, statewarden};
use crate::scenarios::Policies;
use crate::scenarios::observe::{rolled_out, uid};
use crate::scenarios::release::{ChartRelease, Client};

pub const JOURNAL: &str = "statewarden-migration";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tool {
    Helm3,
    Helm4,
    ClientSide,
    ServerSide,
}

pub struct Site {
    pub namespace: Namespace<'static>,
    pub tool: Tool,
    deployed: NamedTempFile,
    /// What the next migration and the next deploy are for.
    next: NamedTempFile,
}

impl Site {
    /// With these objects deployed and running.
    pub fn new(tool: Tool, policies: Policies, objects: &[Value]) -> Result<Self> {
        let namespace = ControlPlane::shared()?.namespace("migrate")?;
        policies.guard(&namespace)?;
        Self::in_namespace(namespace, tool, objects)
    }

    pub fn in_namespace(namespace: Namespace<'static>, tool: Tool, objects: &[Value]) -> Result<Self> {
        let mut site = Self { namespace, tool, deployed: file("")?, next: file("")? };
        site.want(objects)?.deploy()?;
        site.pods()?;
        Ok(site)
    }

    pub fn want(&mut self, objects: &[Value]) -> Result<&mut Self> {
        self.next = file(objects.iter().map(|object| format!("---\n{object}\n")).collect::<String>())?;
        Ok(self)
    }

    /// Must go through with no conflict, and with nothing denied.
    pub fn deploy(&mut self) -> Result<()> {
        self.apply(&self.next)?;
        self.deployed = file(std::fs::read_to_string(&self.next)?)?;
        Ok(())
    }

    /// Deploys what was deployed last once more.
    pub fn redeploy(&self) -> Result<()> {
        self.apply(&self.deployed)
    }

    fn apply(&self, manifests: &NamedTempFile) -> Result<()> {
        let path = manifests.path().to_string_lossy();
        let outcome = match self.tool {
            Tool::Helm3 | Tool::Helm4 => {
                self.release().deploy(&[&format!("--set-file=manifests={path}"), "--history-max=3"])
            }
            Tool::ClientSide => self.namespace.kubectl(&["apply", "-f", &path]),
            Tool::ServerSide => self.namespace.kubectl(&["apply", "--server-side", "-f", &path]),
        };
        let Outcome { stderr, .. } = outcome?.success()?;
        ensure!(!stderr.contains("denied"), "{stderr}");
        Ok(())
    }

    pub fn release(&self) -> ChartRelease<'_> {
        ChartRelease::new(
            &self.namespace,
            if self.tool == Tool::Helm3 { Client::Helm3 } else { Client::Helm4 },
            "plain",
        )
    }

    /// `statewarden WORDS -n NAMESPACE`
    pub fn command(&self, words: &[&str]) -> Result<Command> {
        let mut command = statewarden(self.namespace.plane(), words)?;
        command.args(["-n", self.namespace.name()]);
        Ok(command)
    }

    /// The same with the two renders.
    pub fn on_renders(&self, words: &[&str]) -> Result<Command> {
        let mut command = self.command(words)?;
        command.arg(self.next.path()).arg("--from").arg(self.deployed.path());
        Ok(command)
    }

    /// The form that takes Helm's arguments.
    pub fn on_chart(&self, release: &str, flags: &[&str]) -> Result<Command> {
        let ChartRelease { chart, client, .. } = self.release();
        let mut command = self.command(&[&["migrate", "helm", release, &chart], flags].concat())?;
        command
            .arg(format!("--set-file=manifests={}", self.next.path().display()))
            .env("HELM_BIN", client.helm().program()?);
        Ok(command)
    }

    /// In the form that suits its tool. Returns what was printed.
    pub fn migrate(&self, flags: &[&str]) -> Result<String> {
        let flags = [flags, &["--yes", "--timeout=2m"]].concat();
        let command = match self.tool {
            Tool::Helm3 | Tool::Helm4 => self.on_chart(ChartRelease::NAME, &flags),
            Tool::ClientSide | Tool::ServerSide => self.on_renders(&[&["migrate"], &flags[..]].concat()),
        };
        Ok(exits(CLEAN, &command?)?.stdout)
    }

    pub fn take_up(&self, task: &str) -> Result<String> {
        Ok(exits(CLEAN, &self.command(&["migrate", task, "--yes", "--timeout=2m"])?)?.stdout)
    }

    /// Fails unless `migrate` turns the change down with these words, and leaves every object as it was.
    pub fn refuses(&self, flags: &[&str], words: &[&str]) -> Result<()> {
        let before = self.state()?;
        let Outcome { stdout, stderr, .. } =
            exits(FINDINGS, &self.on_renders(&[&["migrate", "--yes"], flags].concat())?)?;
        let said = stdout + &stderr;
        ensure!(words.iter().all(|words| said.contains(words)), "expected {words:?} in:\n{said}");
        ensure!(self.state()? == before, "something was changed");
        Ok(())
    }

    /// All that a migration writes to.
    pub fn state(&self) -> Result<Vec<Value>> {
        let mut objects = self.volumes()?;
        for resource in
            [Resource::CLAIMS, Resource::STATEFUL_SETS, Resource::DEPLOYMENTS, Resource::PODS, Resource::SECRETS]
        {
            objects.extend(self.namespace.list(resource)?);
        }
        let written = |object: &Value| {
            [&object["metadata"]["uid"], &object["metadata"]["labels"], &object["spec"]].map(Value::clone)
        };
        Ok(objects.iter().flat_map(written).collect())
    }

    /// The running pods by name, once every workload has all its own.
    pub fn pods(&self) -> Result<Vec<Value>> {
        let mut wanted = 0;
        for resource in [Resource::DEPLOYMENTS, Resource::STATEFUL_SETS] {
            for workload in self.namespace.list(resource)?.iter().filter(|workload| workload["spec"]["replicas"] != 0) {
                rolled_out(&self.namespace, resource, name_of(workload))?;
                wanted += workload["spec"]["replicas"].as_u64().unwrap_or(1);
            }
        }
        wait_for(&format!("{wanted} pods in {}", self.namespace.name()), || {
            let mut pods = self.namespace.list(Resource::PODS)?;
            pods.retain(|pod| !pod["metadata"]["ownerReferences"].is_null());
            let are_up = pods.iter().all(|pod| pod["status"]["phase"] == "Running" && !is_terminating(pod));
            Ok((are_up && pods.len() as u64 == wanted).then_some(pods))
        })
    }

    pub fn pod_uids(&self) -> Result<Vec<String>> {
        Ok(self.pods()?.iter().map(|pod| uid(pod).to_owned()).collect())
    }

    /// The volume of each pod, and so of each ordinal.
    pub fn mounted(&self) -> Result<Vec<String>> {
        let pods = self.pods()?;
        let claims = pods.iter().flat_map(|pod| items(&pod["spec"]["volumes"]));
        let claims = claims.filter_map(|volume| volume["persistentVolumeClaim"]["claimName"].as_str());
        claims.map(|claim| self.volume_of(claim)).collect()
    }

    pub fn volume_of(&self, claim: &str) -> Result<String> {
        Ok(text(&self.namespace.get(Resource::CLAIMS, claim)?["spec"]["volumeName"]).to_owned())
    }

    pub fn volumes(&self) -> Result<Vec<Value>> {
        let mut volumes = self.namespace.api().list(&Resource::VOLUMES.path(""))?;
        volumes.retain(|volume| volume["spec"]["claimRef"]["namespace"] == self.namespace.name());
        Ok(volumes)
    }

    pub fn policy_of(&self, volume: &str) -> Result<String> {
        let volume = self.namespace.api().get(&Resource::VOLUMES.object("", volume))?;
        Ok(text(&volume["spec"]["persistentVolumeReclaimPolicy"]).to_owned())
    }

    /// Fails unless the pods have these volumes, in this order, and no trace of a migration is left.
    pub fn ensure_settled_on(&self, volumes: &[String]) -> Result<()> {
        let mounted = self.mounted()?;
        ensure!(mounted == volumes, "the pods had {volumes:?}, and now mount {mounted:?}");
        for volume in volumes {
            ensure!(self.policy_of(volume)? == "Delete", "{volume} is still retained");
        }
        ensure!(self.namespace.find(Resource::SECRETS, JOURNAL)?.is_none(), "the journal is still there");
        for resource in [Resource::CLAIMS, Resource::STATEFUL_SETS, Resource::DEPLOYMENTS] {
            for object in self.namespace.list(resource)?.iter().filter(|object| !is_terminating(object)) {
                let is_borrowed =
                    items(&object["metadata"]["managedFields"]).iter().any(|entry| entry["manager"] == "statewarden");
                ensure!(!is_borrowed, "{} has not been given back", name_of(object));
                if resource == Resource::CLAIMS {
                    let volume =
                        self.namespace.api().get(&Resource::VOLUMES.object("", text(&object["spec"]["volumeName"])))?;
                    ensure!(volume["spec"]["claimRef"]["uid"] == uid(object), "{} was left behind", name_of(object));
                }
            }
        }
        Ok(())
    }
}
