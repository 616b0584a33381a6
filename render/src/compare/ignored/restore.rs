//! Takes fields out of objects, and puts the live ones in their place as a merge patch would.

use std::collections::HashSet;

use serde_json::Value;

use super::jq::Path;
use crate::data::Data;

/// The lists of a pod that a strategic merge patch merges, each with the field that identifies its items.
const MERGE_KEYS: [(&str, &str); 6] = [
    ("containers", "name"),
    ("initContainers", "name"),
    ("env", "name"),
    ("volumes", "name"),
    ("imagePullSecrets", "name"),
    ("volumeMounts", "mountPath"),
];

/// All at once, so that one item's going does not shift the next.
pub(super) fn remove(value: &mut Value, paths: &[Path]) {
    let whole: HashSet<_> = paths.iter().map(Vec::as_slice).collect();
    let on_the_way = paths.iter().flat_map(|path| (0..path.len()).map(|length| &path[..length])).collect();
    remove_below(value, &Path::new(), &whole, &on_the_way);
}

fn remove_below(value: &mut Value, path: &Path, whole: &HashSet<&[String]>, on_the_way: &HashSet<&[String]>) {
    if !on_the_way.contains(path.as_slice()) {
        return;
    }
    let stays = |key: String, inner: &mut Value| {
        let path = [&path[..], &[key]].concat();
        remove_below(inner, &path, whole, on_the_way);
        !whole.contains(path.as_slice())
    };
    let mut indexes = 0usize..;
    match value {
        Value::Object(entries) => entries.retain(|key, inner| stays(key.clone(), inner)),
        Value::Array(items) => items.retain_mut(|item| stays(indexes.next().unwrap_or_default().to_string(), item)),
        _ => {}
    }
}

/// Takes out of both the fields that a manager owns, and to which they give different values.
pub(super) fn remove_contested(owned: &Value, manifest: &mut Value, live: &mut Value) {
    for (step, below) in owned.entries("") {
        match (step.split_once(':'), &mut *manifest, &mut *live) {
            (Some(("f", key)), Value::Object(ours), Value::Object(theirs)) => {
                let (Some(our), Some(their)) = (ours.get_mut(key), theirs.get_mut(key)) else { continue };
                if below.children().next().is_some() {
                    remove_contested(below, our, their);
                } else if our != their {
                    ours.remove(key);
                    theirs.remove(key);
                }
            }
            (Some(("k", identity)), Value::Array(ours), Value::Array(theirs)) => {
                let identity: Value = identity.parse().unwrap_or_default();
                let is_it = |item: &&mut Value| identity.entries("").all(|(key, value)| item[key] == *value);
                if let Some((our, their)) = ours.iter_mut().find(is_it).zip(theirs.iter_mut().find(is_it)) {
                    remove_contested(below, our, their);
                }
            }
            _ => {}
        }
    }
}

/// Gives the manifest what `stripped` lacks of `live`. A list that is not merged comes back whole.
pub(super) fn put_back(manifest: &mut Value, stripped: &Value, live: &Value, is_built_in: bool) {
    let (Value::Object(_) | Value::Null, Value::Object(_)) = (&*manifest, stripped) else {
        return manifest.clone_from(live);
    };
    for (key, value) in live.entries("").filter(|(key, value)| stripped[key] != **value) {
        let identity = MERGE_KEYS.iter().find(|(list, _)| is_built_in && list == key);
        let (Some((_, identity)), Value::Array(items)) = (identity, &mut manifest[key]) else {
            put_back(&mut manifest[key], &stripped[key], value, is_built_in);
            continue;
        };
        for item in value.items("") {
            let is_it = |other: &Value| other[identity] == item[identity];
            let left = stripped[key].items("").iter().find(|other| is_it(other));
            match (items.iter_mut().find(|other| is_it(other)), left) {
                (Some(own), Some(left)) => put_back(own, left, item, is_built_in),
                (Some(own), None) => json_patch::merge(own, item),
                (None, None) => items.push(item.clone()),
                (None, Some(_)) => {}
            }
        }
    }
}
