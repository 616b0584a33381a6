//! Takes the values out of a Secret that the user supplies, as a change could have a renderer print or send them.

use serde_json::{Map, Value, json};

use super::url::without_credentials;
use crate::data::{self, Data};

pub(crate) const ARGO_CD_TYPE: &str = "argocd.argoproj.io/secret-type";
/// Stands for a kind, under which Argo CD's cluster Secrets are listed.
pub(crate) const CLUSTER: &str = "Argo CD cluster";

/// A Secret with its keys and booleans, and placeholders for all else. Any other object is left as it is.
pub(crate) fn masked(object: Value) -> Value {
    if object.kind() != "Secret" {
        return object;
    }
    let is_cluster = is_argo_cd_cluster(&object);
    let mask = |key: &str, text: Option<String>| match text {
        Some(text) if matches!(text.trim(), "" | "true" | "false") => text,
        Some(text) if is_cluster && matches!(key, "name" | "server") => without_credentials(&text),
        Some(text) => {
            values_file(key, &text).map_or_else(|| data::placeholder(key), |values| leaves(key, &values).to_string())
        }
        None => data::placeholder(key),
    };
    let values: Map<_, _> = data::payload(&object).map(|(key, text)| (key.clone(), mask(key, text).into())).collect();
    // An annotation may hold a copy of the whole Secret, as `kubectl apply` leaves one.
    let metadata = ["name", "namespace", "labels"].map(|key| (key, object["metadata"][key].clone()));
    json!({"apiVersion": "v1", "kind": "Secret", "metadata": Value::from_iter(metadata), "stringData": values})
}

pub(crate) fn is_argo_cd_cluster(object: &Value) -> bool {
    object.kind() == "Secret" && object["metadata"]["labels"][ARGO_CD_TYPE] == "cluster"
}

/// A password with a colon in it reads as a map too, and would be kept as its key.
fn values_file(key: &str, text: &str) -> Option<Value> {
    let is_named_so = [".yaml", ".yml", ".json"].iter().any(|end| key.ends_with(end)) || key.contains("values");
    if is_named_so { data::map_in(key, text).ok() } else { None }
}

fn leaves(key: &str, value: &Value) -> Value {
    match value {
        Value::Object(entries) => entries.iter().map(|(key, inner)| (key.clone(), leaves(key, inner))).collect(),
        Value::Array(items) => items.iter().map(|item| leaves(key, item)).collect(),
        Value::String(text) if text.is_empty() => value.clone(),
        Value::String(_) | Value::Number(_) => data::placeholder(key).into(),
        Value::Bool(_) | Value::Null => value.clone(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_keys_and_booleans_are_left() {
        let secret = json!({
            "kind": "Secret",
            "metadata": {"name": "db", "annotations": {"copy": "hunter2"}},
            "data": {"PASSWORD": "aHVudGVyMg=="},
            "stringData": {"odd": "hunter2: a", "tls": "true", "values.yaml": "auth: {pin: 1234, on: true, all: [hunter2]}"},
        });
        let masked = masked(secret);
        assert!(!["hunter2", "aHVudGVyMg", "1234"].iter().any(|word| masked.to_string().contains(word)), "{masked}");
        assert_eq!(
            (&masked["stringData"]["tls"], &masked["stringData"]["PASSWORD"]),
            (&json!("true"), &json!("unknown-variable-password"))
        );
        let values = data::map_in("", masked["stringData"]["values.yaml"].as_str().unwrap()).unwrap();
        assert_eq!(values["auth"]["pin"], "unknown-variable-pin");
        assert!(values["auth"].entries("").any(|(_, value)| value == true));
    }

    #[test]
    fn a_cluster_of_argo_cd_keeps_its_name_and_server() {
        let data =
            json!({"name": "prod", "server": "https://prod.example.com", "config": "{\"bearerToken\": \"hunter2\"}"});
        let masked =
            masked(json!({"kind": "Secret", "metadata": {"labels": {ARGO_CD_TYPE: "cluster"}}, "stringData": data}));
        assert_eq!(
            masked["stringData"],
            json!({"name": "prod", "server": data["server"], "config": "unknown-variable-config"})
        );
    }
}
