//! Small manifests that the tests store and check.

use anyhow::Result;
use serde_json::{Value, json};
use statewarden_e2e::control_plane::{Namespace, Resource, items, name_of, wait_until};

pub fn claim(name: &str, size: &str) -> Value {
    json!({
        "apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": {"name": name},
        "spec": {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": size}}},
    })
}

/// One replica with the default strategy.
pub fn workload(kind: &str, name: &str, volumes: Value) -> Value {
    let claims = items(&volumes).iter().filter(|volume| volume["persistentVolumeClaim"].is_object());
    let mounts: Value = claims.map(|volume| json!({"name": volume["name"], "mountPath": "/data"})).collect();
    let container = json!({"name": "app", "image": "registry.example.com/app:1", "volumeMounts": mounts});
    let pod = json!({"containers": [container], "volumes": volumes});
    json!({
        "apiVersion": "apps/v1", "kind": kind, "metadata": {"name": name},
        "spec": {
            "selector": {"matchLabels": {"app": name}},
            "template": {"metadata": {"labels": {"app": name}}, "spec": pod},
        },
    })
}

pub fn claim_volume(name: &str) -> Value {
    json!({"name": "data", "persistentVolumeClaim": {"claimName": name}})
}

pub fn secret_volume(name: &str) -> Value {
    json!({"name": name, "secret": {"secretName": name}})
}

pub fn list(objects: &[Value]) -> Value {
    json!({"apiVersion": "v1", "kind": "List", "items": objects})
}

pub fn create(namespace: &Namespace, resource: Resource, object: &Value) -> Result<Value> {
    namespace.api().create(&resource.path(namespace.name()), object)
}

pub fn create_bound(namespace: &Namespace, claim: &Value) -> Result<()> {
    create(namespace, Resource::CLAIMS, claim)?;
    wait_until_bound(namespace, name_of(claim))
}

pub fn wait_until_bound(namespace: &Namespace, claim: &str) -> Result<()> {
    namespace.wait_for(Resource::CLAIMS, claim, |claim| claim["status"]["phase"] == "Bound").map(drop)
}

/// A set whose pods each have a claim from the template `data`.
pub fn set(name: &str, replicas: u32, image: &str) -> Value {
    let mut set = workload("StatefulSet", name, json!([]));
    set["spec"]["replicas"] = json!(replicas);
    set["spec"]["volumeClaimTemplates"] = json!([claim("data", "1Gi")]);
    let container = &mut set["spec"]["template"]["spec"]["containers"][0];
    container["image"] = json!(image);
    container["volumeMounts"] = json!([{"name": "data", "mountPath": "/data"}]);
    set
}

/// A CRD that takes any fields.
pub fn definition(api_version: &str, kind: &str) -> Value {
    let ((group, version), plural) = (api_version.split_once('/').expect("a group"), kind.to_lowercase() + "s");
    let schema = json!({"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}});
    json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": format!("{plural}.{group}")},
        "spec": {
            "group": group,
            "scope": "Namespaced",
            "names": {"kind": kind, "plural": plural},
            "versions": [{"name": version, "served": true, "storage": true, "schema": schema}],
        },
    })
}

/// An object with a JSON merge patch applied.
pub fn with(mut object: Value, patch: Value) -> Value {
    json_patch::merge(&mut object, &patch);
    object
}

/// Installs a CRD in place of Argo Rollouts, unless another test has.
pub fn install_rollouts(namespace: &Namespace) -> Result<()> {
    namespace.api().ensure(&Resource::DEFINITIONS.path(""), &definition("argoproj.io/v1alpha1", "Rollout"))?;
    wait_until("the kind to be served", || Ok(namespace.kubectl(&["get", "rollouts"])?.status.success()))
}
