//! The three-way merge of a live object, the fields that its applier owns, and a new manifest.

use std::collections::BTreeMap;

use crate::{Applier, Kind, Object, model::Json};

/// Lists whose items are merged one by one, each with the key that identifies an item. Any other is replaced whole.
const KEYED_LISTS: [(&str, &str); 5] = [
    ("containers", "name"),
    ("initContainers", "name"),
    ("env", "name"),
    ("volumes", "name"),
    ("volumeMounts", "mountPath"),
];

/// Maps in which the server and other controllers put keys of their own.
const SHARED_MAPS: [&str; 4] = ["metadata", "labels", "annotations", "securityContext"];

#[derive(Clone, Copy, PartialEq)]
enum Patch {
    Apply,
    /// A client's, for a built-in kind.
    Strategic,
    /// A client's, for a custom one.
    Merge,
}

pub(super) fn apply(live: &Object, owned: &Json, manifest: &Object, applier: Applier) -> Object {
    let patch = match applier {
        Applier::Server => Patch::Apply,
        _ if manifest.kind().is_some_and(Kind::is_custom) => Patch::Merge,
        _ => Patch::Strategic,
    };
    let merged = merge_maps(live.json(), &owned.without("status"), &manifest.json().without("status"), patch);
    manifest.with_json(merged)
}

fn merge_maps(live: &Json, owned: &Json, wanted: &Json, patch: Patch) -> Json {
    let kept =
        live.entries().filter(|(key, _)| wanted.get(key).is_none()).filter_map(|(key, value)| match owned.get(key) {
            None => Some((key, value.clone())),
            Some(owned) if SHARED_MAPS.contains(&key) => Some((key, merge_maps(value, owned, &Json::Null, patch))),
            Some(_) => None,
        });
    let set = wanted.entries().map(|(key, value)| (key, merge_value(key, &live[key], &owned[key], value, patch)));
    Json::map(kept.chain(set).filter(|(_, value)| !value.is_null()))
}

fn merge_value(key: &str, live: &Json, owned: &Json, wanted: &Json, patch: Patch) -> Json {
    match wanted {
        // A client that adopts an object knows of no key to remove from its selector.
        _ if key == "selector" && (patch == Patch::Apply || !owned.is_null()) => wanted.clone(),
        Json::Map(_) if key == "strategy" => retain_keys(merge_maps(live, owned, wanted, patch), wanted, patch),
        Json::Map(_) => merge_maps(live, owned, wanted, patch),
        // Server-side, a null gives up what the applier owned in a map, and leaves the rest.
        Json::Null if live.is_map() && patch == Patch::Apply => {
            Some(merge_maps(live, owned, wanted, patch)).filter(|rest| !rest.is_empty()).unwrap_or_default()
        }
        Json::List(_) => match KEYED_LISTS.iter().find(|(list, _)| *list == key) {
            Some((_, id)) => merge_items(key, id, live, owned, wanted, patch),
            None => wanted.clone(),
        },
        _ => wanted.clone(),
    }
}

/// The manifest's items come first, so that a finding's index also holds in the manifest.
fn merge_items(list: &str, id: &str, live: &Json, owned: &Json, wanted: &Json, patch: Patch) -> Json {
    let [live_items, owned_items, wanted_items] = [live, owned, wanted].map(|list| by_id(list, id));
    let set = wanted.items().iter().map(|item| {
        let [live, owned] = [&live_items, &owned_items].map(|items| items.get(&item[id].text()).copied());
        let merged = merge_maps(live.unwrap_or(&Json::Null), owned.unwrap_or(&Json::Null), item, patch);
        if list == "volumes" { retain_keys(merged, item, patch) } else { merged }
    });
    let is_unclaimed =
        |item: &&Json| [&owned_items, &wanted_items].iter().all(|items| !items.contains_key(&item[id].text()));
    set.chain(live.items().iter().filter(is_unclaimed).cloned()).collect()
}

/// For a strategy or a volume, a strategic patch lists the manifest's keys in `$retainKeys`, and all others go.
fn retain_keys(merged: Json, wanted: &Json, patch: Patch) -> Json {
    if patch != Patch::Strategic || wanted.entries().all(|(_, value)| value.is_null()) {
        return merged;
    }
    Json::map(merged.entries().filter(|(key, _)| !wanted[*key].is_null()).map(|(key, value)| (key, value.clone())))
}

fn by_id<'a>(list: &'a Json, id: &str) -> BTreeMap<Option<&'a str>, &'a Json> {
    list.items().iter().map(|item| (item[id].text(), item)).collect()
}
