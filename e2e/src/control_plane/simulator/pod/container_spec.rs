//! From a container in a pod's spec to what the runtime is asked to run.

use anyhow::{Result, ensure};
use serde_json::Value;

use super::environment;
use super::volumes::Volumes;
use crate::containers::{Image, Security, Spec};
use crate::control_plane::{Api, items, text};

/// An error is what the kubelet calls a `CreateContainerConfigError`.
pub fn of(api: &Api, pod: &Value, container: &Value, image: Image, volumes: &Volumes) -> Result<Spec> {
    ensure!(container["command"].is_array(), "a stand-in for an image has no entrypoint, so it needs a command");
    let environment = environment::of(api, text(&pod["metadata"]["namespace"]), container)?;
    let words = items(&container["command"]).iter().chain(items(&container["args"]));
    Ok(Spec {
        image,
        command: words.map(|word| environment::expand(text(word), &environment)).collect(),
        environment,
        security: security(&pod["spec"]["securityContext"], &container["securityContext"], image)?,
        mounts: items(&container["volumeMounts"]).iter().map(|mount| volumes.mount(mount)).collect::<Result<_>>()?,
        termination_message_path: text(&container["terminationMessagePath"]).to_owned(),
    })
}

fn security(of_pod: &Value, of_container: &Value, image: Image) -> Result<Security> {
    let field = |name| of_container.get(name).unwrap_or(&of_pod[name]);
    let id = |value: &Value| u32::try_from(value.as_u64()?).ok();
    let user = id(field("runAsUser")).unwrap_or(image.user());
    ensure!(user != 0 || field("runAsNonRoot") != true, "container has runAsNonRoot and image will run as root");

    let mut security = Security::new(user, id(field("runAsGroup")).unwrap_or(image.group_of(user)));
    let groups = items(&of_pod["supplementalGroups"]).iter().chain([&of_pod["fsGroup"]]);
    security.supplemental_groups = groups.filter_map(id).collect();
    security.read_only_root = of_container["readOnlyRootFilesystem"] == true;

    let listed = |list| items(&of_container["capabilities"][list]).iter().map(text);
    if listed("drop").any(|name| name == "ALL") {
        security.capabilities.clear();
    }
    security.capabilities.extend(listed("add").map(String::from));
    security.capabilities.retain(|capability| listed("drop").all(|name| name != capability));
    Ok(security)
}
