//! The everyday request: a chart upgrade changes the image of a StatefulSet that has nothing wrong with it.

use serde_json::{Map, Value, json};

const STATEFULSET: &str = include_str!("statefulset.yaml");

/// An update of about 10 KB, with the defaults, status and `managedFields` that an API server adds.
pub fn statefulset_update() -> Value {
    let old = stored(STATEFULSET);
    let new = stored(&STATEFULSET.replace("postgres:17.6", "postgres:17.7"));
    let kind = json!({ "group": "apps", "version": "v1", "kind": "StatefulSet" });
    let resource = json!({ "group": "apps", "version": "v1", "resource": "statefulsets" });
    json!({
        "uid": "5b0c6f0e-8a53-4a0e-9f43-0c7d2f4f6a11",
        "operation": "UPDATE",
        "kind": kind,
        "resource": resource,
        "requestKind": kind,
        "requestResource": resource,
        "namespace": "shop",
        "name": "orders",
        "userInfo": { "username": "deployer", "groups": ["system:authenticated"] },
        "dryRun": false,
        "options": { "apiVersion": "meta.k8s.io/v1", "kind": "UpdateOptions", "fieldManager": "helm" },
        "object": new,
        "oldObject": old,
    })
}

fn stored(yaml: &str) -> Value {
    let mut object: Value = serde_saphyr::from_str(yaml).expect("statefulset.yaml is valid");
    let manager = |name: &str, field: &str| {
        json!({
            "manager": name, "operation": "Update", "apiVersion": "apps/v1", "time": "2026-03-02T09:00:00Z",
            "fieldsType": "FieldsV1", "fieldsV1": { format!("f:{field}"): field_set(&object[field]) },
        })
    };
    object["metadata"]["managedFields"] =
        json!([manager("helm", "spec"), manager("kube-controller-manager", "status")]);
    object
}

/// Every field under a value, in the notation of `managedFields`. A list whose items have no name is one field.
fn field_set(value: &Value) -> Map<String, Value> {
    match value {
        Value::Object(fields) => {
            fields.iter().map(|(key, field)| (format!("f:{key}"), field_set(field).into())).collect()
        }
        Value::Array(items) => items
            .iter()
            .filter_map(|item| Some((format!(r#"k:{{"name":{}}}"#, item.get("name")?), field_set(item).into())))
            .collect(),
        _ => Map::new(),
    }
}
