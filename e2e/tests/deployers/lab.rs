//! A control plane with a deployer on it, and a git server beside it.

use std::sync::{Mutex, MutexGuard};
use std::time::Duration;

use anyhow::Result;
use statewarden_e2e::built;
use statewarden_e2e::control_plane::{ControlPlane, Mirror, Outcome, add_node, bin_directory, path_with, run, text};
use statewarden_e2e::process::{Scratch, Server};

use crate::controller::Controller;
use crate::{git_server, outcome};

pub struct Lab<'a> {
    pub controller: &'a dyn Controller,
    pub plane: &'static ControlPlane,
    /// It holds the repositories too.
    pub scratch: Scratch,
    pub versions: String,
    servers: Mutex<Vec<Server>>,
    mirror: Mutex<Mirror>,
}

impl<'a> Lab<'a> {
    pub fn start(controller: &'a dyn Controller) -> Result<Self> {
        built::cli()?;
        let (plane, scratch) = (ControlPlane::shared()?, Scratch::new()?);
        // With a second one, outcomes would depend on where the scheduler puts a pod.
        add_node(plane.api(), "node", "all")?;
        git_server::start(scratch.path().to_owned())?;
        let (servers, versions) = controller.start(plane, &scratch)?;
        let kubernetes = plane.api().get("/version")?;
        let versions = format!("{versions}, Kubernetes {}", text(&kubernetes["gitVersion"]).trim_start_matches('v'));
        let mirror = Mirror::follow(plane.api(), &[controller.resources(), &outcome::RESOURCES].concat());
        Ok(Self { controller, plane, scratch, versions, servers: servers.into(), mirror: mirror.into() })
    }

    /// The cluster as it is now. An error if one of the deployer's programs has stopped.
    pub fn look(&self) -> Result<MutexGuard<'_, Mirror>> {
        self.servers.lock().expect("no test has panicked").iter_mut().try_for_each(Server::ensure_running)?;
        let mut mirror = self.mirror.lock().expect("no test has panicked");
        mirror.catch_up(Duration::ZERO);
        Ok(mirror)
    }

    /// Runs a line as a person would paste it.
    pub fn shell(&self, line: &str) -> Result<Outcome> {
        let tools = ["kube", "gitops", "argo"].map(bin_directory).into_iter().chain([built::cli()?.with_file_name("")]);
        let mut shell = self.plane.command("sh")?;
        shell.env("PATH", path_with(tools)?).args(["-c", line]);
        // Some advice has the user set it.
        shell.env("RELEASE", "shop");
        self.controller.configure(&mut shell);
        run(&shell)
    }
}
