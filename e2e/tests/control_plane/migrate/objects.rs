//! The manifests that the migrations go between.

use serde_json::{Value, json};

/// An object with some values set, each at a JSON pointer. A null removes one.
pub fn edited(mut object: Value, edits: &[(&str, Value)]) -> Value {
    for (pointer, value) in edits {
        let (parent, key) = pointer.rsplit_once('/').expect("a pointer starts with a slash");
        let map = object.pointer_mut(parent).and_then(Value::as_object_mut).expect("the parent is a map");
        let _ = if value.is_null() { map.remove(key) } else { map.insert(key.to_owned(), value.clone()) };
    }
    object
}

pub const SIZE: &str = "/spec/volumeClaimTemplates/0/spec/resources/requests/storage";
pub const IMAGE: &str = "/spec/template/spec/containers/0/image";

pub fn deleting_claims() -> (&'static str, Value) {
    ("/spec/persistentVolumeClaimRetentionPolicy", json!({"whenDeleted": "Delete", "whenScaled": "Delete"}))
}

pub fn labelled(object: Value, labels: Value) -> Value {
    edited(object, &[("/spec/selector/matchLabels", labels.clone()), ("/spec/template/metadata/labels", labels)])
}

/// A claim, or a set's template, of this class and size. Any other object stays as it is.
pub fn on_disk(mut object: Value, class: &str, size: &str) -> Value {
    let pointer = if object["kind"] == "PersistentVolumeClaim" { "/spec" } else { "/spec/volumeClaimTemplates/0/spec" };
    if let Some(spec) = object.pointer_mut(pointer) {
        (spec["storageClassName"], spec["resources"]["requests"]["storage"]) = (json!(class), json!(size));
    }
    object
}

fn claim_spec() -> Value {
    json!({"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}})
}

fn workload(kind: &str, name: &str, volume: &str) -> Value {
    let container = json!({"name": "app", "image": "example.com/store:1", "volumeMounts": [{"name": volume, "mountPath": "/data"}]});
    json!({
        "apiVersion": "apps/v1",
        "kind": kind,
        "metadata": {"name": name},
        "spec": {
            "selector": {"matchLabels": {"app": name}},
            "template": {"metadata": {"labels": {"app": name}}, "spec": {"containers": [container]}},
        },
    })
}

/// Two replicas.
pub fn set(name: &str, template: &str) -> Value {
    let templates = json!([{"metadata": {"name": template}, "spec": claim_spec()}]);
    let edits =
        [("/spec/replicas", json!(2)), ("/spec/serviceName", json!("db")), ("/spec/volumeClaimTemplates", templates)];
    edited(workload("StatefulSet", name, template), &edits)
}

pub fn claim(name: &str) -> Value {
    json!({"apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": {"name": name}, "spec": claim_spec()})
}

pub fn deployment(name: &str, claim: &str) -> Value {
    let volumes = json!([{"name": "data", "persistentVolumeClaim": {"claimName": claim}}]);
    let edits = [
        ("/spec/replicas", json!(1)),
        ("/spec/strategy", json!({"type": "Recreate"})),
        ("/spec/template/spec/volumes", volumes),
    ];
    edited(workload("Deployment", name, "data"), &edits)
}

/// A Deployment and its claim.
pub fn web(claim_name: &str) -> Vec<Value> {
    vec![claim(claim_name), deployment("web", claim_name)]
}
