//! One of Kubewarden's containers as a process: the arguments, environment, files and account that its pod names.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::Value;
use statewarden_e2e::control_plane::{ControlPlane, Resource, items, text};

pub const NAMESPACE: &str = "kubewarden";

/// The command for a pod's `spec`. `root` stands for the container's `/`, and gets its volumes and a file `pid`.
pub fn command(plane: &ControlPlane, program: &str, spec: &Value, root: &Path) -> Result<Command> {
    let container = &spec["containers"][0];
    let rooted = |value: &Value| match text(value) {
        path if path.starts_with('/') => format!("{}{path}", root.display()),
        other => other.to_owned(),
    };
    for mount in items(&container["volumeMounts"]) {
        let volume = items(&spec["volumes"]).iter().find(|volume| volume["name"] == mount["name"]);
        project(plane, volume.context("a mount has no volume")?, Path::new(&rooted(&mount["mountPath"])))?;
    }

    let mut command = plane.command("sh")?;
    // One log holds both streams, as in a pod.
    command.args(["-c", r#"echo $$ >"$0/pid" && exec "$@" >&2"#]).arg(root).arg(program);
    command.args(items(&container["command"]).iter().skip(1).chain(items(&container["args"])).map(rooted));
    command.envs(items(&container["env"]).iter().map(|variable| (text(&variable["name"]), rooted(&variable["value"]))));
    let account = plane.service_account(NAMESPACE, text(&spec["serviceAccountName"]))?;
    command.env("KUBECONFIG", account.kubeconfig).env("TMPDIR", root.join("tmp"));
    Ok(command)
}

/// Writes a Secret's or a ConfigMap's files. Any other volume stays empty.
fn project(plane: &ControlPlane, volume: &Value, folder: &Path) -> Result<()> {
    fs::create_dir_all(folder)?;
    let (resource, name, chosen) = match (&volume["secret"], &volume["configMap"]) {
        (secret @ Value::Object(_), _) => (Resource::SECRETS, &secret["secretName"], &secret["items"]),
        (_, map @ Value::Object(_)) => (Resource::CONFIG_MAPS, &map["name"], &map["items"]),
        _ => return Ok(()),
    };
    let object = plane.api().get(&resource.object(NAMESPACE, text(name)))?;
    for (key, value) in object["data"].as_object().into_iter().flatten() {
        let file = match items(chosen).iter().find(|item| item["key"] == *key) {
            Some(item) => text(&item["path"]),
            None if chosen.is_null() => key,
            None => continue,
        };
        let contents =
            if resource == Resource::SECRETS { BASE64_STANDARD.decode(text(value))? } else { text(value).into() };
        fs::write(folder.join(file), contents)?;
    }
    Ok(())
}
