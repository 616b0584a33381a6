//! Small pieces of a pod's spec.

use serde_json::json;
use statewarden::internals::Json;

pub(super) fn appended(map: &Json, list: &str, entries: impl IntoIterator<Item = Json>) -> Json {
    map.with(list, map[list].items().iter().cloned().chain(entries).collect::<Json>())
}

pub(super) fn variable(name: &str, value: &str) -> Json {
    Json::map([("name", name.into()), ("value", value.into())])
}

pub(super) fn mount(volume: &str) -> Json {
    Json::from(&json!({"name": volume, "mountPath": format!("/{volume}")}))
}

pub(super) fn empty_dir(name: &str) -> Json {
    Json::from(&json!({"name": name, "emptyDir": {}}))
}
