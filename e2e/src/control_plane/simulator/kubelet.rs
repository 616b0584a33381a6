//! The kubelet: a pod starts once its volumes are attached to its node, and a Job's pod then succeeds at once.
//!
//! The end of its first image's tag can say otherwise: `-crashing` fails, and `-slow` never passes a readiness probe.
//! Only a pod that does not restart and mounts a volume with a disk is really run.

use std::collections::BTreeSet;

use anyhow::Result;
use serde_json::{Value, json};

use super::claims::{disks_of, volumes_of};
use super::pod::Workers;
use super::{DRIVER, Mirror, path_of, set_status, write};
use crate::control_plane::{Api, Resource, is_terminating, items, name_of, text};

/// The node label that names the namespace a node serves.
pub const POOL_LABEL: &str = "test.example.com/pool";

/// Adds a simulated node to a pool.
pub fn add_node(api: &Api, name: &str, pool: &str) -> Result<()> {
    let resources = json!({"cpu": "8", "memory": "32Gi", "pods": "1000"});
    let node = json!({
        "metadata": {
            "name": name,
            "labels": {"kubernetes.io/hostname": name, POOL_LABEL: pool},
            "annotations": {"volumes.kubernetes.io/controller-managed-attach-detach": "true"},
        },
        "status": {"capacity": resources, "allocatable": resources, "conditions": [{"type": "Ready", "status": "True"}]},
    });
    let csi_node = json!({"metadata": {"name": name}, "spec": {"drivers": [{"name": DRIVER, "nodeID": name}]}});
    api.create(&Resource::CSI_NODES.path(""), &csi_node)?;
    api.create(&Resource::NODES.path(""), &node)?;
    Ok(())
}

/// Plays the kubelet of every node.
pub(super) struct Kubelet {
    pub workers: Workers,
    /// Where it serves logs.
    pub port: u16,
}

impl Kubelet {
    /// Reports its address, and the volumes that pods need, which keeps the real controller from detaching them.
    pub fn sync_node(&self, api: &Api, mirror: &Mirror, node: &Value) -> Result<()> {
        let is_finished = |pod| has_ended(pod) && (pod["status"]["phase"] == "Succeeded" || self.workers.has(pod));
        let unfinished = mirror.pods_on(name_of(node)).filter(|&pod| !is_finished(pod));
        let in_use: BTreeSet<_> = unfinished.flat_map(|pod| volumes_of(mirror, pod)).flatten().collect();
        let endpoints = json!({"kubeletEndpoint": {"Port": self.port}});
        let status = &node["status"];
        if items(&status["volumesInUse"]).iter().map(text).eq(&in_use) && status["daemonEndpoints"] == endpoints {
            return Ok(());
        }
        let addresses = json!([{"type": "InternalIP", "address": "127.0.0.1"}]);
        let status = json!({"volumesInUse": in_use, "addresses": addresses, "daemonEndpoints": endpoints});
        set_status(api, Resource::NODES, node, status)
    }

    pub fn sync_pod(&self, api: &Api, mirror: &Mirror, pod: &Value) -> Result<()> {
        let Some(node) = mirror.get(Resource::NODES, "", text(&pod["spec"]["nodeName"])) else { return Ok(()) };
        if pod["spec"]["restartPolicy"] == "Never" && !has_ended(pod) {
            let disks = disks_of(mirror, pod);
            if !disks.is_empty() || self.workers.has(pod) {
                if is_terminating(pod) || has_its_volumes(mirror, pod, node) {
                    self.workers.sync(api, pod, disks);
                }
                return Ok(());
            }
        }
        match pod["metadata"]["deletionGracePeriodSeconds"].as_u64() {
            Some(0) => Ok(()),
            Some(_) => confirm_stopped(api, pod),
            None if pod["status"]["phase"] == "Pending" && has_its_volumes(mirror, pod, node) => start(api, pod),
            None => Ok(()),
        }
    }

    /// Removes the containers of deleted pods, with their logs.
    pub fn collect_garbage(&self, api: &Api, mirror: &Mirror) {
        self.workers.forget(|pod| {
            let is_same = |other: &Value| other["metadata"]["uid"] == pod["metadata"]["uid"];
            // The mirror is also empty for a moment when its watch starts again.
            !mirror.get(Resource::PODS, text(&pod["metadata"]["namespace"]), name_of(pod)).is_some_and(is_same)
                && api.find(&path_of(Resource::PODS, pod)).is_ok_and(|found| !found.as_ref().is_some_and(is_same))
        });
    }
}

fn has_ended(pod: &Value) -> bool {
    matches!(text(&pod["status"]["phase"]), "Succeeded" | "Failed")
}

fn has_its_volumes(mirror: &Mirror, pod: &Value, node: &Value) -> bool {
    let attached = items(&node["status"]["volumesAttached"]);
    let is_attached = |volume: String| attached.iter().any(|entry| entry["name"] == volume);
    volumes_of(mirror, pod).all(|volume| volume.is_some_and(is_attached))
}

fn start(api: &Api, pod: &Value) -> Result<()> {
    let container = &pod["spec"]["containers"][0];
    let crashes = text(&container["image"]).ends_with("-crashing");
    let fails_probe = text(&container["image"]).ends_with("-slow") && container["readinessProbe"].is_object();
    let phase = match (pod["spec"]["restartPolicy"] == "Always", crashes) {
        (true, _) => "Running",
        (false, true) => "Failed",
        (false, false) => "Succeeded",
    };
    let ready = if phase == "Running" && !crashes && !fails_probe { "True" } else { "False" };
    let conditions = json!([
        {"type": "PodScheduled", "status": "True"},
        {"type": "Ready", "status": ready, "lastTransitionTime": pod["metadata"]["creationTimestamp"]},
    ]);
    // No packet is ever sent to it, but a Service lists only pods that have one.
    let address = format!("10.{}.{}.{}", fastrand::u8(128..), fastrand::u8(..), fastrand::u8(1..255));
    let mut status = json!({"phase": phase, "conditions": conditions, "podIP": address});
    if crashes && phase == "Running" {
        let state = json!({"waiting": {"reason": "CrashLoopBackOff"}});
        status["containerStatuses"] = json!([{"name": container["name"], "restartCount": 3, "state": state}]);
    }
    set_status(api, Resource::PODS, pod, status)
}

fn confirm_stopped(api: &Api, pod: &Value) -> Result<()> {
    let options = json!({"gracePeriodSeconds": 0, "preconditions": {"uid": pod["metadata"]["uid"]}});
    write(api, "DELETE", &path_of(Resource::PODS, pod), &options)
}
