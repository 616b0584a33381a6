//! Builds objects from layers, as the top of `fixtures.yaml` describes.

use std::sync::LazyLock;

use serde_json::{Map, Value};

static FIXTURES: LazyLock<Map<String, Value>> =
    LazyLock::new(|| serde_saphyr::from_str(include_str!("../fixtures.yaml")).expect("valid fixtures"));

pub(crate) fn build(layers: &Value) -> Value {
    layered(&Value::Null, layers)
}

/// The objects that a case writes as layers.
pub fn build_all(objects: &[Value]) -> Vec<Value> {
    objects.iter().map(build).collect()
}

pub(crate) fn layered(base: &Value, layers: &Value) -> Value {
    match layers {
        Value::String(name) => layered(base, FIXTURES.get(name).unwrap_or_else(|| panic!("no fixture {name:?}"))),
        Value::Array(layers) => layers.iter().fold(base.clone(), |object, layer| layered(&object, layer)),
        Value::Object(patches) => {
            let mut object = base.clone();
            for (path, patch) in patches {
                let path = path
                    .strip_prefix("app.")
                    .map_or(path.clone(), |rest| format!("spec.template.spec.containers.0.{rest}"));
                apply(&mut object, &path.split('.').collect::<Vec<_>>(), patch);
            }
            object
        }
        _ => base.clone(),
    }
}

fn apply(target: &mut Value, path: &[&str], patch: &Value) {
    match (path, target) {
        ([], target) if patch == "(null)" => *target = Value::Null,
        ([], target) => json_patch::merge(target, patch),
        ([index, rest @ ..], Value::Array(items)) => {
            let index: usize = index.parse().expect("an index");
            items.resize(items.len().max(index + 1), Value::Null);
            apply(&mut items[index], rest, patch)
        }
        ([key], Value::Object(entries)) if patch.is_null() => drop(entries.remove(*key)),
        ([key, rest @ ..], target) => apply(&mut target[*key], rest, patch),
    }
}
