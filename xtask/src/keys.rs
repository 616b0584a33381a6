//! The settings schema as a flat list, for tables and forms.

use serde::Serialize;
use serde_json::Value;

#[derive(Serialize)]
pub struct Key {
    /// Such as `assume.accessMode`.
    path: String,
    description: String,
    /// As YAML.
    default: Option<String>,
    options: Vec<String>,
    /// The type of its question in questions-ui.yml, if there is one that fits.
    widget: Option<&'static str>,
}

/// Every key but `rules`, which each module lists for itself.
pub fn of(schema: &Value) -> Vec<Key> {
    let keys = properties(schema).filter(|(name, _)| *name != "rules");
    keys.flat_map(|(name, inner)| leaves(name.clone(), inner)).collect()
}

fn leaves(path: String, schema: &Value) -> Vec<Key> {
    if schema.get("properties").is_none() {
        return vec![Key::new(path, schema)];
    }
    properties(schema).flat_map(|(name, inner)| leaves(format!("{path}.{name}"), inner)).collect()
}

fn properties(schema: &Value) -> impl Iterator<Item = (&String, &Value)> {
    schema["properties"].as_object().into_iter().flatten()
}

impl Key {
    fn new(path: String, schema: &Value) -> Self {
        let choices = schema["enum"].as_array().into_iter().flatten();
        let options: Vec<String> = choices.filter_map(Value::as_str).map(str::to_owned).collect();
        let widget = match schema["type"][0].as_str() {
            _ if !options.is_empty() => Some("enum"),
            Some("string") => Some("string"),
            Some("boolean") => Some("boolean"),
            Some("integer") => Some("int"),
            Some("array") if schema["items"]["type"] == "string" => Some("array["),
            _ => None,
        };
        Self {
            path,
            description: schema["description"].as_str().unwrap_or_default().to_owned(),
            default: Some(&schema["default"]).filter(|default| !default.is_null()).map(Value::to_string),
            options,
            widget,
        }
    }
}
