//! Which fields of a stored object came from its manifest, and which from the server or someone else.
//!
//! Each answer is shaped like a manifest. Only its keys, and those that identify its list items, mean anything.

use std::time::SystemTime;

use super::{Edit, Field, Json, Object};

/// The annotation in which a client-side `kubectl apply` records the manifest.
pub const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

/// The manifest that `kubectl apply` recorded.
pub fn last_applied(object: &Object) -> Option<Json> {
    serde_json::from_slice(object.annotation(LAST_APPLIED).text()?.as_bytes()).ok()
}

/// The object with a field taken out of that record, so that a manifest without the field leaves it as it is.
pub fn forgetting_applied(object: &Object, path: &str) -> Object {
    let Some(manifest) = last_applied(object).filter(|manifest| !manifest.at(path).is_null()) else {
        return object.clone();
    };
    let record = manifest.without(path).to_value().to_string();
    object.edited(&[Edit::Set(Field::at("metadata.annotations").key(LAST_APPLIED), record.into())])
}

/// The fields of the `managedFields` entry that `accepts` takes and that owns the most of the spec.
pub(crate) fn managed_by(object: &Object, accepts: impl Fn(&Json) -> bool) -> Option<Json> {
    let entries = object.at("metadata.managedFields").parsed();
    let accepted = entries.items().iter().filter(|entry| entry["subresource"].is_null() && accepts(entry));
    accepted.map(|entry| &entry["fieldsV1"]).max_by_key(|fields| count(&fields["f:spec"])).map(as_manifest)
}

pub(crate) fn is_server_side_apply(entry: &Json) -> bool {
    entry["operation"] == "Apply"
}

/// Whether a field manager that `accepts` takes has applied the object server-side.
pub(crate) fn is_applied_by(object: &Object, accepts: impl Fn(&str) -> bool) -> bool {
    !managers_where(object, |entry| is_server_side_apply(entry) && accepts(manager(entry))).is_empty()
}

/// Of the field managers that `accepts` takes, the one that has applied the most fields server-side.
pub(crate) fn main_applier(object: &Object, accepts: impl Fn(&str) -> bool) -> Option<String> {
    let entries = object.at("metadata.managedFields").parsed();
    let applies =
        |entry: &&Json| entry["subresource"].is_null() && is_server_side_apply(entry) && accepts(manager(entry));
    entries
        .items()
        .iter()
        .filter(applies)
        .max_by_key(|entry| count(&entry["fieldsV1"]))
        .map(|entry| manager(entry).to_owned())
}

/// The name in each entry of `managedFields`.
pub fn managers(object: &Object) -> Vec<String> {
    managers_where(object, |_| true)
}

/// The field managers that own a field outside any list.
pub(crate) fn managers_of(object: &Object, field: &Field) -> Vec<String> {
    managers_where(object, |entry| owns(entry, field))
}

/// Whether someone's server-side apply sets a field outside any list.
pub(crate) fn is_applied_field(object: &Object, field: &Field) -> bool {
    !managers_where(object, |entry| is_server_side_apply(entry) && owns(entry, field)).is_empty()
}

/// When a field manager last changed the object.
pub(crate) fn last_write(object: &Object) -> Option<SystemTime> {
    object.at("metadata.managedFields").parsed().items().iter().filter_map(|entry| entry["time"].time()).max()
}

fn owns(entry: &Json, field: &Field) -> bool {
    field.keys().iter().try_fold(&entry["fieldsV1"], |map, key| map.get(&format!("f:{key}"))).is_some()
}

/// The name in one.
pub fn manager(entry: &Json) -> &str {
    entry["manager"].text().unwrap_or_default()
}

fn managers_where(object: &Object, accepts: impl Fn(&Json) -> bool) -> Vec<String> {
    let entries = object.at("metadata.managedFields").parsed();
    entries.items().iter().filter(|entry| accepts(entry)).map(|entry| manager(entry).to_owned()).collect()
}

fn count(fields: &Json) -> usize {
    fields.entries().map(|(_, inner)| 1 + count(inner)).sum()
}

/// `f:` marks a map's key, and `k:` a list item, with the JSON of the fields that identify it.
fn as_manifest(fields: &Json) -> Json {
    let item = |(key, inner): (&str, &Json)| {
        let identity: Json = serde_json::from_slice(key.strip_prefix("k:")?.as_bytes()).ok()?;
        let fields = as_manifest(inner);
        Some(Json::map(fields.entries().chain(identity.entries()).map(|(key, value)| (key, value.clone()))))
    };
    let items: Json = fields.entries().filter_map(item).collect();
    if !items.is_empty() {
        return items;
    }
    Json::map(fields.entries().filter_map(|(key, inner)| Some((key.strip_prefix("f:")?, as_manifest(inner)))))
}
