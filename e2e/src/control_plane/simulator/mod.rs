//! The two parts of a cluster that need containers or disks, played mostly by status updates: kubelet and CSI driver.

mod claims;
mod csi;
mod kubelet;
mod logs;
mod mirror;
mod pod;

use std::sync::Arc;
use std::thread;
use std::time::Duration;

use anyhow::Result;
use rustls::ServerConfig;
use serde_json::{Value, json};

pub(super) use csi::install_disk_classes;
pub use csi::{DISK_CLASS, DRIVER, FIXED_CLASS, FIXED_DISK_CLASS, GROWABLE_CLASS, LOCAL_DISK_CLASS, RESIZE_ERROR};
use kubelet::Kubelet;
pub(super) use kubelet::POOL_LABEL;
pub use kubelet::add_node;
pub use mirror::Mirror;
pub(super) use pod::Workers;

use super::{Api, Resource, name_of, text};

/// Each round looks at every object, so events are left to pile up for this long between rounds.
const BATCH: Duration = Duration::from_millis(50);

/// Brings one object a step closer to what is asked of it.
type Reconciler = fn(&Kubelet, &Api, &Mirror, &Value) -> Result<()>;

const RECONCILERS: [(Resource, Reconciler); 5] = [
    (Resource::CLAIMS, |_, api, mirror, claim| csi::sync_claim(api, mirror, claim)),
    (Resource::VOLUMES, |_, api, _, volume| csi::sync_volume(api, volume)),
    (Resource::VOLUME_ATTACHMENTS, |_, api, _, attachment| csi::sync_attachment(api, attachment)),
    (Resource::NODES, Kubelet::sync_node),
    (Resource::PODS, Kubelet::sync_pod),
];

/// Installs the driver, and keeps simulating for the rest of the process's life.
pub(super) fn start(api: &Api, tls: Arc<ServerConfig>, workers: &Workers) -> Result<()> {
    csi::install(api)?;
    let kubelet = Kubelet { workers: workers.clone(), port: logs::serve(tls, workers.clone())? };
    let mut mirror = Mirror::follow(api, &RECONCILERS.map(|(resource, _)| resource));
    let api = api.clone();
    thread::spawn(move || {
        loop {
            mirror.catch_up(mirror::RETRY);
            kubelet.collect_garbage(&api, &mirror);
            reconcile(&kubelet, &api, &mirror);
            thread::sleep(BATCH);
        }
    });
    Ok(())
}

fn reconcile(kubelet: &Kubelet, api: &Api, mirror: &Mirror) {
    for (resource, reconciler) in RECONCILERS {
        for object in mirror.all(resource) {
            // As in any controller, the next round tries again.
            if let Err(error) = reconciler(kubelet, api, mirror, object) {
                eprintln!("simulator: {} {}: {error:#}", resource.plural, name_of(object));
            }
        }
    }
}

/// Writes to the API server. Not-found and conflict only mean that the mirror is behind, and an event is on its way.
fn write(api: &Api, method: &str, path: &str, body: &Value) -> Result<()> {
    let reply = api.send(method, path, body)?;
    if matches!(reply.code, 404 | 409) { Ok(()) } else { reply.success().map(drop) }
}

/// Merges `status` into the object, unless the object has changed since it was read.
fn set_status(api: &Api, resource: Resource, object: &Value, status: Value) -> Result<()> {
    let version = &object["metadata"]["resourceVersion"];
    let patch = json!({"metadata": {"resourceVersion": version}, "status": status});
    write(api, "PATCH", &format!("{}/status", path_of(resource, object)), &patch)
}

fn path_of(resource: Resource, object: &Value) -> String {
    resource.object(text(&object["metadata"]["namespace"]), name_of(object))
}
