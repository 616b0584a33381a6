//! The registry that the modules are pushed to, and `kwctl` as its client.

use std::net::TcpStream;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use statewarden_e2e::control_plane::{ControlPlane, run, wait_until};
use statewarden_e2e::examples::MULTI_ATTACH;
use statewarden_e2e::process::{Scratch, Server};
use statewarden_e2e::{WITHOUT_SIGSTORE, repository};

/// The manual's own example. In a new network namespace, any port is free.
pub const HOST: &str = "localhost:5000";

pub struct Registry {
    _server: Server,
    _scratch: Scratch,
}

impl Registry {
    /// Installs oras and docker-registry, and returns the path of the latter.
    pub fn install_tools() -> Result<PathBuf> {
        let script = "scripts/conda-tools oras oras=1.2.3 && scripts/registry-tool";
        let output = Command::new("sh").args(["-c", script]).current_dir(repository()).output()?;
        ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        Ok(String::from_utf8(output.stdout)?.trim_end().into())
    }

    pub fn start(program: &Path) -> Result<Self> {
        let scratch = Scratch::new()?;
        let config = json!({
            "version": "0.1",
            "log": {"accesslog": {"disabled": true}},
            "storage": {"inmemory": {}},
            "http": {"addr": HOST},
        });
        scratch.write("config.yml", config.to_string())?;
        let mut server = scratch.serve("registry", Command::new(program).args(["serve", "config.yml"]))?;
        wait_until("the registry to listen", || {
            server.ensure_running()?;
            Ok(TcpStream::connect(HOST).is_ok())
        })?;
        Ok(Self { _server: server, _scratch: scratch })
    }
}

/// Has `kwctl` pull the module and decide an example with it.
pub fn assert_runs_in_kwctl(plane: &ControlPlane, module: &str) -> Result<()> {
    let scratch = Scratch::new()?;
    let sources = scratch.write("sources.yaml", json!({"insecure_sources": [HOST]}).to_string())?;
    let mut kwctl = plane.command("kwctl")?;
    kwctl.current_dir(MULTI_ATTACH.path("")).args(["run", WITHOUT_SIGSTORE, "--sources-path"]).arg(sources);
    kwctl.args(["--request-path=request.json", "--settings-path=settings.yaml", module]);

    let response: Value = serde_json::from_str(&run(&kwctl)?.success()?.stdout)?;
    let is_mutated = response["allowed"] == true && response["patch"].is_string();
    ensure!(is_mutated && response["warnings"].to_string().contains(MULTI_ATTACH.rule), "kwctl said {response}");
    Ok(())
}
