//! JSON Schemas for the settings and the chart's values.
//!
//! Settings that a module refuses stop the whole policy-server, so the schema must let none of them through.

use anyhow::Result;
use schemars::{Schema, generate::SchemaSettings, transform::RecursiveTransform};
use serde_json::{Map, Value, json};
use statewarden::Settings;

use crate::facts::RuleFacts;

/// As a number, 1.30 would be 1.3.
const VERSION: &str = r"^v?1\.[0-9]{1,9}(\.[0-9]{1,9})?([-+].*)?$";
/// A quantity above zero: whole bytes, or a number with a unit.
const SIZE: &str =
    r"^([1-9][0-9]{0,18}|([1-9][0-9]{0,8}(\.[0-9]{1,3})?|0\.[0-9]{0,2}[1-9]0{0,2})([KMGTPE]i|[kMGTPE]))$";

/// Without a tag or a digest.
const REPOSITORY: &str = "^([^@]*/)?[^/:@]+$";

/// Draft 7, which every Helm reads, and without references, so that it can sit inside the chart's schema.
pub fn settings(rules: &[RuleFacts], engine_names: &Value) -> Value {
    let options = SchemaSettings::draft07()
        .with(|options| options.inline_subschemas = true)
        .with_transform(RecursiveTransform(flatten_choices));
    let mut schema = options.into_generator().into_root_schema_for::<Settings>().to_value();
    schema["title"] = json!("statewarden settings");

    let keys = &mut schema["properties"];
    name_each_rule(&mut keys["rules"], rules);
    keys["kubeVersion"]["pattern"] = json!(VERSION);
    keys["kubeVersion"]["default"] = json!(Settings::default().kube_version.to_string());
    keys["engines"]["propertyNames"] = json!({"pattern": REPOSITORY});
    keys["engines"]["additionalProperties"] = json!({"enum": engine_names});
    for extra in [json!("none"), Value::Null] {
        push(&mut keys["engines"]["additionalProperties"]["enum"], extra);
    }
    for copies in ["charts", "sources"] {
        keys[copies]["default"] = json!({});
        keys[copies]["additionalProperties"]["minLength"] = json!(1);
    }
    keys["roots"]["items"]["properties"]["variables"]["default"] = json!({});
    keys["waivers"]["items"]["properties"]["rule"]["enum"] = rules.iter().map(|rule| rule.id).collect();
    let max_size = &mut keys["resize"]["properties"]["classes"]["additionalProperties"]["properties"]["maxSize"];
    max_size["type"] = json!(["string", "integer"]);
    max_size["pattern"] = json!(SIZE);
    max_size["minimum"] = json!(1);
    max_size["maximum"] = json!(i64::MAX);

    allow_nulls(&mut schema);
    schema
}

pub fn chart_values(settings: &Value) -> Result<Value> {
    let mut settings = settings.clone();
    if let Some(keywords) = settings.as_object_mut() {
        keywords.remove("$schema");
    }
    let mut schema: Value = serde_json::from_str(include_str!("../templates/values.schema.json"))?;
    schema["properties"]["settings"] = settings;
    Ok(schema)
}

/// Turns a `oneOf` of constants into an `enum`, about which Helm complains in one line and not one for each choice.
fn flatten_choices(schema: &mut Schema) {
    if let Some(Value::Array(choices)) = schema.remove("oneOf") {
        schema.insert("enum".to_owned(), choices.iter().map(|choice| choice["const"].clone()).collect());
    }
}

fn name_each_rule(schema: &mut Value, rules: &[RuleFacts]) {
    let mut actions = schema["additionalProperties"]["enum"].clone();
    // What Helm and kubectl make of an unquoted `off`.
    push(&mut actions, json!(false));
    let entry = |rule: &RuleFacts| (rule.id.to_owned(), json!({"description": rule.summary, "enum": actions}));
    schema["properties"] = rules.iter().map(entry).collect::<Map<_, _>>().into();
    schema["additionalProperties"] = json!(false);
}

/// A key with nothing after it is a null, which the modules read as the default.
fn allow_nulls(schema: &mut Value) {
    if let Some(choices) = schema.get_mut("enum") {
        push(choices, Value::Null);
    }
    if let Some(Value::String(name)) = schema.get("type") {
        schema["type"] = json!([name, "null"]);
    }
    if let Some(Value::Object(keys)) = schema.get_mut("properties") {
        keys.values_mut().for_each(allow_nulls);
    }
}

fn push(list: &mut Value, item: Value) {
    if let Some(items) = list.as_array_mut().filter(|items| !items.contains(&item)) {
        items.push(item);
    }
}
