//! Starting a control plane, and the ways in to it.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use anyhow::{Result, anyhow};
use rcgen::KeyPair;
use serde_json::json;

use super::pki::Pki;
use super::tools::{bin_directory, path_with};
use super::{Api, Resource, servers, simulator, text, wait_until};
use crate::process::{Scratch, Server, free_ports};
use crate::repository;

const ADMIN: &str = "admin";
const CONTROLLER_MANAGER: &str = "system:kube-controller-manager";
const SCHEDULER: &str = "system:kube-scheduler";

/// One user's credentials.
pub struct Account {
    /// A client that acts as this user.
    pub api: Api,
    /// A kubeconfig for this user, whose one context is named `test`.
    pub kubeconfig: PathBuf,
}

/// Servers on free loopback ports. They stop when this is dropped, or when the test process ends in any way.
pub struct ControlPlane {
    servers: Vec<Server>,
    admin: Account,
    pub(super) pki: Pki,
    pub(super) scratch: Scratch,
    pub(super) workers: simulator::Workers,
}

impl ControlPlane {
    /// The control plane that the tests of one binary share, with controllers, scheduler and simulated nodes.
    pub fn shared() -> Result<&'static Self> {
        static SHARED: OnceLock<Result<ControlPlane>> = OnceLock::new();
        let started = SHARED.get_or_init(|| Self::start_api_server()?.with_controllers(servers::HASTE));
        started.as_ref().map_err(|error| anyhow!("the control plane did not start: {error:#}"))
    }

    /// Starts a private one whose controllers have their default resync period and rate limits.
    pub fn start_at_default_pace() -> Result<Self> {
        Self::start_api_server()?.with_controllers(&[])
    }

    /// Starts a private etcd and API server, where nothing changes an object but the test.
    pub fn start_api_server() -> Result<Self> {
        // Another process can take a port between our choosing it and the server binding it.
        let port_was_taken = |error: &anyhow::Error| format!("{error:#}").contains("address already in use");
        match Self::start_on_free_ports() {
            Err(error) if port_was_taken(&error) => Self::start_api_server(),
            started => started,
        }
    }

    fn start_on_free_ports() -> Result<Self> {
        let (scratch, pki) = (Scratch::new()?, Pki::generate()?);
        write_credentials(&scratch, &pki)?;
        let [etcd_port, peer_port, port] = free_ports()?;
        let mut servers = vec![
            scratch.serve("etcd", &mut servers::etcd(etcd_port, peer_port)?)?,
            scratch.serve("kube-apiserver", &mut servers::api_server(port, etcd_port)?)?,
        ];
        let admin = account(&scratch, &pki, &format!("https://127.0.0.1:{port}"), &pki.token_of(ADMIN))?;
        wait_until("the API server to be ready", || {
            servers.iter_mut().try_for_each(Server::ensure_running)?;
            Ok(admin.api.is_ready())
        })?;
        Ok(Self { servers, admin, pki, scratch, workers: simulator::Workers::default() })
    }

    fn with_controllers(mut self, flags: &[&str]) -> Result<Self> {
        let mut controller_manager = servers::controller_manager(&self.kubeconfig_of(CONTROLLER_MANAGER)?)?;
        let mut scheduler = servers::scheduler(&self.kubeconfig_of(SCHEDULER)?)?;
        self.servers.push(self.scratch.serve("kube-controller-manager", controller_manager.args(flags))?);
        self.servers.push(self.scratch.serve("kube-scheduler", &mut scheduler)?);
        simulator::start(self.api(), self.pki.server_config()?, &self.workers)?;
        wait_until("the controllers to start", || {
            self.servers.iter_mut().try_for_each(Server::ensure_running)?;
            Ok(self.api().find(&Resource::SERVICE_ACCOUNTS.object("default", "default"))?.is_some())
        })?;
        Ok(self)
    }

    /// A client with every permission.
    pub fn api(&self) -> &Api {
        &self.admin.api
    }

    /// The kubeconfig of [`Self::api`]'s user.
    pub fn kubeconfig(&self) -> &Path {
        &self.admin.kubeconfig
    }

    /// A client certificate with every permission and its key, in PEM.
    pub fn client_certificate(&self) -> &(String, String) {
        &self.pki.client
    }

    /// Signs in as a service account, creating it if need be.
    pub fn service_account(&self, namespace: &str, name: &str) -> Result<Account> {
        self.api().ensure(&Resource::SERVICE_ACCOUNTS.path(namespace), &json!({"metadata": {"name": name}}))?;
        let path = format!("{}/token", Resource::SERVICE_ACCOUNTS.object(namespace, name));
        let issued = self.api().create(&path, &json!({"spec": {"expirationSeconds": 86_400}}))?;
        account(&self.scratch, &self.pki, self.api().url(), text(&issued["status"]["token"]))
    }

    /// A command that can see this control plane and nothing of the user's own kubeconfig or Helm state.
    ///
    /// It starts in the root of the checkout, with kubectl and Helm 4 first on its `PATH`.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Result<Command> {
        let path = path_with([bin_directory("kube")])?;
        let mut command = Command::new(program);
        command.env_clear().env("PATH", path).env("HOME", self.scratch.path()).env("KUBECONFIG", self.kubeconfig());
        command.current_dir(repository());
        Ok(command)
    }

    fn kubeconfig_of(&self, user: &str) -> Result<PathBuf> {
        Ok(account(&self.scratch, &self.pki, self.api().url(), &self.pki.token_of(user))?.kubeconfig)
    }
}

fn write_credentials(scratch: &Scratch, pki: &Pki) -> Result<()> {
    let signing_key = KeyPair::generate()?;
    scratch.write("authority.crt", &pki.authority_pem)?;
    scratch.write("server.crt", pki.certificate.pem())?;
    scratch.write("server.key", pki.key.serialize_pem())?;
    scratch.write("accounts.key", signing_key.serialize_pem())?;
    scratch.write("accounts.pub", signing_key.public_key_pem())?;
    let users = [(ADMIN, ",system:masters"), (CONTROLLER_MANAGER, ""), (SCHEDULER, "")];
    let lines = users.map(|(user, group)| format!("{},{user},{user}{group}\n", pki.token_of(user)));
    scratch.write("tokens.csv", lines.concat())?;
    Ok(())
}

fn account(scratch: &Scratch, pki: &Pki, url: &str, token: &str) -> Result<Account> {
    let authority = scratch.path().join("authority.crt");
    let config = json!({
        "apiVersion": "v1",
        "kind": "Config",
        "current-context": "test",
        "clusters": [{"name": "test", "cluster": {"server": url, "certificate-authority": authority}}],
        "users": [{"name": "test", "user": {"token": token}}],
        "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
    });
    // A temporary file has mode 0600, without which Helm 3 warns.
    let (file, kubeconfig) = tempfile::Builder::new().suffix(".kubeconfig").tempfile_in(scratch.path())?.keep()?;
    serde_json::to_writer(file, &config)?;
    Ok(Account { api: Api::new(url, &pki.authority_pem, token)?, kubeconfig })
}
