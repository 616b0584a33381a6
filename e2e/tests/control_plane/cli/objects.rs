//! Small manifests that the tests store and check.

use anyhow::Result;
use serde_json::{Value, json};
use statewarden_e2e::control_plane::{Namespace, Resource, items, name_of};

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
