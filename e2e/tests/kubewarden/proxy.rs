//! Stands in for kube-proxy, so that the API server reaches a webhook by its Service, as the controller wrote it.

use std::io;
use std::net::{Shutdown, TcpListener, TcpStream};
use std::thread;

use anyhow::{Context, Result};
use serde_json::Value;
use statewarden_e2e::control_plane::{ControlPlane, Resource, run, text, wait_for};

use crate::container::NAMESPACE;
use crate::kubelet::Kubelet;

/// Gives the Service's address to this network namespace's loopback, and passes its connections on to a ready pod.
/// Returns the address and port.
pub fn serve(plane: &ControlPlane, kubelet: &Kubelet, name: &str) -> Result<String> {
    let spec = wait_for(name, || plane.api().find(&Resource::SERVICES.object(NAMESPACE, name)))?["spec"].take();
    let ip = text(&spec["clusterIP"]);
    run(plane.command("ip")?.args(["address", "add", ip, "dev", "lo"]))?.success()?;
    let address = format!("{ip}:{}", spec["ports"][0]["port"]);
    let (listener, kubelet) = (TcpListener::bind(&address)?, kubelet.clone());
    thread::spawn(move || {
        for client in listener.incoming().flatten() {
            let (kubelet, spec) = (kubelet.clone(), spec.clone());
            thread::spawn(move || forward(&client, &kubelet, &spec));
        }
    });
    Ok(address)
}

fn forward(client: &TcpStream, kubelet: &Kubelet, service: &Value) -> Result<()> {
    let address = kubelet.endpoint(&service["selector"]).context("no pod is ready")?;
    let pod = TcpStream::connect(format!("{address}:{}", service["ports"][0]["targetPort"]))?;
    thread::scope(|scope| {
        scope.spawn(|| pump(client, &pod));
        pump(&pod, client)
    })
}

fn pump(mut from: &TcpStream, mut to: &TcpStream) -> Result<()> {
    to.set_nodelay(true)?;
    let copied = io::copy(&mut from, &mut to);
    to.shutdown(Shutdown::Both)?;
    Ok(copied.map(drop)?)
}
