//! A file of values that SOPS has encrypted, as helm-secrets reads one. Nothing is decrypted.

use serde_json::Value;

use crate::data::{self, Data};

/// The values with a placeholder for each encrypted text. None if SOPS has not written the file.
///
/// An encrypted number or boolean is left out, as a template would take a placeholder for true.
pub(crate) fn without_ciphertext(values: &Value) -> Option<Value> {
    if !values["sops"].is_object() && !has_ciphertext(values) {
        return None;
    }
    let mut values = values.clone();
    values.as_object_mut()?.remove("sops");
    masked("", &values)
}

fn has_ciphertext(value: &Value) -> bool {
    data::is_encrypted(value) || value.children().any(has_ciphertext)
}

fn masked(key: &str, value: &Value) -> Option<Value> {
    Some(match value {
        Value::Object(entries) => entries.iter().filter_map(|(key, inner)| Some((key, masked(key, inner)?))).collect(),
        Value::Array(items) => items.iter().filter_map(|item| masked(key, item)).collect(),
        Value::String(text) if data::is_encrypted(value) => {
            text.ends_with("type:str]").then(|| data::placeholder(key))?.into()
        }
        _ => value.clone(),
    })
}
