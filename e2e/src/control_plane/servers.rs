//! The command lines of etcd and the three Kubernetes servers. File names are relative to the scratch directory.

use std::env;
use std::path::Path;
use std::process::Command;

use anyhow::Result;

use super::tools::kube_program;

pub(super) fn etcd(client_port: u16, peer_port: u16) -> Result<Command> {
    let mut command = Command::new(kube_program("etcd")?);
    command.args([
        "--data-dir=etcd",
        "--unsafe-no-fsync",
        &format!("--listen-client-urls=http://127.0.0.1:{client_port}"),
        &format!("--advertise-client-urls=http://127.0.0.1:{client_port}"),
        &format!("--listen-peer-urls=http://127.0.0.1:{peer_port}"),
        &format!("--initial-advertise-peer-urls=http://127.0.0.1:{peer_port}"),
        &format!("--initial-cluster=default=http://127.0.0.1:{peer_port}"),
    ]);
    Ok(command)
}

pub(super) fn api_server(port: u16, etcd_port: u16) -> Result<Command> {
    // Another version's program, then any flags that it needs, a line each.
    let other = env::var("STATEWARDEN_API_SERVER").unwrap_or_default();
    let mut words = other.lines();
    let mut command =
        Command::new(words.next().map_or_else(|| kube_program("kube-apiserver"), |path| Ok(path.into()))?);
    command.args(words);
    command.args([
        &format!("--etcd-servers=http://127.0.0.1:{etcd_port}"),
        &format!("--secure-port={port}"),
        "--bind-address=127.0.0.1",
        "--advertise-address=127.0.0.1",
        "--endpoint-reconciler-type=none",
        "--service-cluster-ip-range=10.96.0.0/16",
        "--cert-dir=.",
        "--tls-cert-file=server.crt",
        "--tls-private-key-file=server.key",
        "--client-ca-file=authority.crt",
        "--token-auth-file=tokens.csv",
        "--authorization-mode=RBAC",
        &format!("--service-account-issuer=https://127.0.0.1:{port}"),
        "--service-account-key-file=accounts.pub",
        "--service-account-signing-key-file=accounts.key",
        // Gives each test namespace nodes of its own, without touching the workloads' templates.
        "--enable-admission-plugins=PodNodeSelector",
        // Nothing would lift the not-ready taint, since the node lifecycle controller is off.
        "--disable-admission-plugins=TaintNodesByCondition",
    ]);
    Ok(command)
}

/// Flags for the controller manager, without which many tests at once would mostly wait.
pub(super) const HASTE: &[&str] = &["--pvclaimbinder-sync-period=3s", "--kube-api-qps=200", "--kube-api-burst=400"];

pub(super) fn controller_manager(kubeconfig: &Path) -> Result<Command> {
    let mut command = client_of_api_server("kube-controller-manager", kubeconfig)?;
    command.args([
        // The rules recognise Kubernetes' controllers by their service accounts.
        "--use-service-account-credentials",
        "--service-account-private-key-file=accounts.key",
        "--root-ca-file=authority.crt",
        // Simulated nodes send no heartbeats.
        "--controllers=*,-nodelifecycle",
        "--flex-volume-plugin-dir=flex",
    ]);
    Ok(command)
}

pub(super) fn scheduler(kubeconfig: &Path) -> Result<Command> {
    client_of_api_server("kube-scheduler", kubeconfig)
}

fn client_of_api_server(program: &str, kubeconfig: &Path) -> Result<Command> {
    let mut command = Command::new(kube_program(program)?);
    command.arg("--kubeconfig").arg(kubeconfig).args(["--secure-port=0", "--leader-elect=false"]);
    Ok(command)
}
