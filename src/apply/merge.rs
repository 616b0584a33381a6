//! The three-way merge of a live object, the fields that its applier owns, and a new manifest.

use std::collections::BTreeMap;

use crate::{Applier, Object, model::Json};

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

pub(super) fn apply(live: &Object, owned: &Json, manifest: &Object, applier: Applier) -> Object {
    let merged = merge_maps(live.json(), &owned.without("status"), &manifest.json().without("status"), applier);
    manifest.with_json(merged)
}

fn merge_maps(live: &Json, owned: &Json, wanted: &Json, applier: Applier) -> Json {
    let kept =
        live.entries().filter(|(key, _)| wanted.get(key).is_none()).filter_map(|(key, value)| match owned.get(key) {
            None => Some((key, value.clone())),
            Some(owned) if SHARED_MAPS.contains(&key) => Some((key, merge_maps(value, owned, &Json::Null, applier))),
            Some(_) => None,
        });
    let set = wanted.entries().map(|(key, value)| (key, merge_value(key, &live[key], &owned[key], value, applier)));
    Json::map(kept.chain(set).filter(|(_, value)| !value.is_null()))
}

fn merge_value(key: &str, live: &Json, owned: &Json, wanted: &Json, applier: Applier) -> Json {
    match wanted {
        // A client that adopts an object knows of no key to remove from its selector.
        _ if key == "selector" && (applier == Applier::Server || !owned.is_null()) => wanted.clone(),
        // Client-side patches retain only the strategy's listed keys.
        _ if key == "strategy" && applier == Applier::Client && wanted["type"] == "Recreate" => wanted.clone(),
        Json::Map(_) => merge_maps(live, owned, wanted, applier),
        // Server-side, a null gives up what the applier owned in a map, and leaves the rest.
        Json::Null if live.is_map() && applier == Applier::Server => {
            Some(merge_maps(live, owned, wanted, applier)).filter(|rest| !rest.is_empty()).unwrap_or_default()
        }
        Json::List(_) => match KEYED_LISTS.iter().find(|(list, _)| *list == key) {
            Some((_, id)) => merge_items(id, live, owned, wanted, applier),
            None => wanted.clone(),
        },
        _ => wanted.clone(),
    }
}

/// The manifest's items come first, so that a finding's index also holds in the manifest.
fn merge_items(id: &str, live: &Json, owned: &Json, wanted: &Json, applier: Applier) -> Json {
    let [live_items, owned_items, wanted_items] = [live, owned, wanted].map(|list| by_id(list, id));
    let set = wanted.items().iter().map(|item| {
        let [live, owned] = [&live_items, &owned_items].map(|items| items.get(&item[id].text()).copied());
        merge_maps(live.unwrap_or(&Json::Null), owned.unwrap_or(&Json::Null), item, applier)
    });
    let is_unclaimed =
        |item: &&Json| [&owned_items, &wanted_items].iter().all(|items| !items.contains_key(&item[id].text()));
    set.chain(live.items().iter().filter(is_unclaimed).cloned()).collect()
}

fn by_id<'a>(list: &'a Json, id: &str) -> BTreeMap<Option<&'a str>, &'a Json> {
    list.items().iter().map(|item| (item[id].text(), item)).collect()
}
