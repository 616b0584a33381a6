//! Stands in for the kubelet in Kubewarden's namespace: each pod is a process with a loopback address of its own.

use std::collections::BTreeMap;
use std::net::{Ipv4Addr, TcpStream};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result};
use serde_json::{Value, json};
use statewarden_e2e::WITHOUT_SIGSTORE;
use statewarden_e2e::control_plane::{ControlPlane, Resource, is_terminating, items, name_of, run, text};
use statewarden_e2e::process::{Scratch, Server};

use crate::container::{self, NAMESPACE};

const PAUSE: Duration = Duration::from_millis(500);

#[derive(Clone)]
pub struct Kubelet {
    plane: &'static ControlPlane,
    pods: Arc<Mutex<BTreeMap<String, Pod>>>,
}

/// A process that has exited is not started again, so its pod stays unready, as in a crash loop.
struct Pod {
    object: Value,
    address: Ipv4Addr,
    is_ready: bool,
    process: Server,
    root: Scratch,
}

impl Kubelet {
    /// Runs the pods for the rest of the process's life.
    pub fn start(plane: &'static ControlPlane) -> Self {
        let kubelet = Self { plane, pods: Arc::default() };
        let background = kubelet.clone();
        thread::spawn(move || {
            loop {
                if let Err(error) = background.sync() {
                    eprintln!("kubelet: {error:#}");
                }
                thread::sleep(PAUSE);
            }
        });
        kubelet
    }

    /// The address of a ready pod that has these labels.
    pub fn endpoint(&self, selector: &Value) -> Option<Ipv4Addr> {
        let is_selected = |pod: &Pod| {
            let mut labels = selector.as_object().into_iter().flatten();
            labels.all(|(key, value)| pod.object["metadata"]["labels"][key] == *value)
        };
        self.pods().values().find(|pod| pod.is_ready && is_selected(pod)).map(|pod| pod.address)
    }

    /// What the present pods have logged.
    pub fn logs(&self) -> Result<String> {
        self.pods().values().map(|pod| pod.process.log()).collect()
    }

    /// The end of each pod's log, to explain a failure.
    pub fn last_words(&self) -> String {
        let tail = |(name, pod): (&String, &Pod)| {
            let log = pod.process.log().unwrap_or_default();
            let lines: Vec<_> = log.lines().collect();
            format!("{name} last said:\n{}\n", lines[lines.len().saturating_sub(8)..].join("\n"))
        };
        self.pods().iter().map(tail).collect()
    }

    /// Sends a signal to the pod of policy-server.
    pub fn signal_policy_server(&self, signal: &str) -> Result<()> {
        let pods = self.pods();
        let pod = pods.values().find(|pod| is_policy_server(&pod.object)).context("no policy-server runs")?;
        let mut kill = self.plane.command("sh")?;
        kill.current_dir(pod.root.path()).args(["-c", r#"kill -s "$0" "$(cat pid)""#, signal]);
        run(&kill)?.success().map(drop)
    }

    fn pods(&self) -> MutexGuard<'_, BTreeMap<String, Pod>> {
        self.pods.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn sync(&self) -> Result<()> {
        let mut wanted = self.plane.api().list(&Resource::PODS.path(NAMESPACE))?;
        // The test runs the audit scanner itself, whatever the hour.
        wanted.retain(|pod| pod["spec"]["restartPolicy"] == "Always" && !is_terminating(pod));
        self.pods().retain(|name, _| wanted.iter().any(|pod| name_of(pod) == name));
        for object in wanted {
            let name = name_of(&object).to_owned();
            let is_ready = self.pods().get_mut(&name).map(Pod::probe).transpose()?;
            match is_ready {
                Some(is_ready) => self.report(&object, is_ready)?,
                None => {
                    let pod = Pod::start(self.plane, object)?;
                    self.pods().insert(name, pod);
                }
            }
        }
        Ok(())
    }

    fn report(&self, pod: &Value, is_ready: bool) -> Result<()> {
        let ready = if is_ready { "True" } else { "False" };
        let mut conditions = items(&pod["status"]["conditions"]).iter();
        if conditions.any(|condition| condition["type"] == "Ready" && condition["status"] == ready) {
            return Ok(());
        }
        let since = &pod["metadata"]["creationTimestamp"];
        let condition = json!({"type": "Ready", "status": ready, "lastTransitionTime": since});
        let path = format!("{}/status", Resource::PODS.object(NAMESPACE, name_of(pod)));
        let status = json!({"status": {"phase": "Running", "conditions": [condition]}});
        let reply = self.plane.api().send("PATCH", &path, &status)?;
        // A rollout may have deleted it since the list.
        if reply.code == 404 { Ok(()) } else { reply.success().map(drop) }
    }
}

impl Pod {
    fn start(plane: &ControlPlane, object: Value) -> Result<Self> {
        let root = Scratch::new()?;
        let address = Ipv4Addr::new(127, fastrand::u8(1..), fastrand::u8(..), fastrand::u8(1..255));
        let (program, flags) = if is_policy_server(&object) {
            ("policy-server", [format!("--addr={address}"), WITHOUT_SIGSTORE.into()])
        } else {
            let port = &object["spec"]["containers"][0]["readinessProbe"]["httpGet"]["port"];
            // It can elect a leader only inside a real pod.
            let flags = [format!("--health-probe-bind-address={address}:{port}"), "--leader-elect=false".into()];
            ("kubewarden-controller", flags)
        };
        let process =
            root.serve(program, container::command(plane, program, &object["spec"], root.path())?.args(flags))?;
        Ok(Self { object, address, is_ready: false, process, root })
    }

    /// A pod is ready from when all its ports are open until it exits.
    fn probe(&mut self) -> Result<bool> {
        let container = &self.object["spec"]["containers"][0];
        let ports = items(&container["ports"]).iter().map(|port| &port["containerPort"]);
        let mut ports = ports.chain([&container["readinessProbe"]["httpGet"]["port"]]);
        let is_open = |port| TcpStream::connect(format!("{}:{port}", self.address)).is_ok();
        self.is_ready = self.process.is_running()? && (self.is_ready || ports.all(is_open));
        Ok(self.is_ready)
    }
}

fn is_policy_server(pod: &Value) -> bool {
    text(&pod["spec"]["containers"][0]["image"]).contains("/policy-server:")
}
