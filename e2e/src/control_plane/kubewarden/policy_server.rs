//! The policies in Kubewarden's own policy-server, where it is installed.

use std::net::{Ipv4Addr, TcpStream};

use anyhow::Result;
use serde_json::{Value, json};

use super::PolicyResource;
use crate::control_plane::{Account, ControlPlane, Webhook, run, wait_until};
use crate::process::{Server, free_ports};
use crate::{WITHOUT_SIGSTORE, built};

const PROGRAM: &str = "policy-server";

pub(super) fn is_installed(plane: &ControlPlane) -> Result<bool> {
    Ok(run(plane.command("sh")?.args(["-c", &format!("command -v {PROGRAM}")]))?.status.success())
}

pub(super) fn start(
    plane: &ControlPlane,
    release: &str,
    account: &Account,
    policies: &[PolicyResource],
) -> Result<(Webhook, Server)> {
    let entries = policies.iter().map(|policy| Ok((policy.id(), entry(policy)?))).collect::<Result<_>>()?;
    let policies = plane.scratch.write(&format!("{release}-policies.yml"), Value::Object(entries).to_string())?;
    let [port, readiness_port] = free_ports()?;

    let mut command = plane.command(PROGRAM)?;
    command.env("KUBECONFIG", &account.kubeconfig).arg("--policies").arg(policies).args([
        "--addr=127.0.0.1",
        WITHOUT_SIGSTORE,
        &format!("--port={port}"),
        &format!("--readiness-probe-port={readiness_port}"),
        "--cert-file=server.crt",
        "--key-file=server.key",
        "--policy-timeout=30",
    ]);
    let mut server = plane.scratch.serve(&format!("{PROGRAM}-{release}"), &mut command)?;
    wait_until("policy-server to listen", || {
        server.ensure_running()?;
        Ok(TcpStream::connect((Ipv4Addr::LOCALHOST, port)).is_ok())
    })?;
    Ok((Webhook::at(plane, port), server))
}

/// A policy as Kubewarden's controller writes it into `policies.yml`, but with the module in dist/.
fn entry(policy: &PolicyResource) -> Result<Value> {
    let module = built::module(policy.policy()?)?;
    Ok(json!({
        "module": format!("file://{}", module.display()),
        "policyMode": "protect",
        "allowedToMutate": true,
        "settings": policy.spec.settings,
        "contextAwareResources": policy.spec.context_aware_resources,
        "hostCapabilities": ["*"],
    }))
}
