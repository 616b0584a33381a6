//! From a pod's volumes, through their claims, to what the driver has made for them.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::Value;

use super::{DRIVER, Mirror};
use crate::containers::Disk;
use crate::control_plane::{Resource, items, name_of, text};

/// The name under which nodes report each claim's volume; `None` for a claim that is missing or unbound.
pub(super) fn volumes_of<'a>(mirror: &'a Mirror, pod: &'a Value) -> impl Iterator<Item = Option<String>> + 'a {
    handles_of(mirror, pod).map(|(_, handle)| Some(format!("kubernetes.io/csi/{DRIVER}^{}", handle?)))
}

/// By the names of the pod's volumes.
pub(super) fn disks_of(mirror: &Mirror, pod: &Value) -> BTreeMap<String, Arc<Disk>> {
    handles_of(mirror, pod).filter_map(|(name, handle)| Some((name.to_owned(), Disk::find(handle?)?))).collect()
}

fn handles_of<'a>(mirror: &'a Mirror, pod: &'a Value) -> impl Iterator<Item = (&'a str, Option<&'a str>)> {
    items(&pod["spec"]["volumes"]).iter().filter_map(|volume| {
        let name = text(&volume["name"]);
        let claim = match volume.get("ephemeral") {
            Some(_) => format!("{}-{name}", name_of(pod)),
            None => volume["persistentVolumeClaim"]["claimName"].as_str()?.to_owned(),
        };
        Some((name, handle_of(mirror, text(&pod["metadata"]["namespace"]), &claim)))
    })
}

fn handle_of<'a>(mirror: &'a Mirror, namespace: &str, claim: &str) -> Option<&'a str> {
    let name = mirror.get(Resource::CLAIMS, namespace, claim)?["spec"]["volumeName"].as_str()?;
    let volume = mirror.get(Resource::VOLUMES, "", name);
    Some(volume.and_then(|volume| volume["spec"]["csi"]["volumeHandle"].as_str()).unwrap_or(name))
}
