//! The three-way strategic merge patch of apimachinery's `strategicpatch`, with its faults: they fail real deploys.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use statewarden::{
    Field,
    internals::{Json, Objection},
};

use super::{Forms, strategy::PatchStrategy};

const ORDER: &str = "$setElementOrder";

/// A list for which the deployer can make no patch.
#[derive(Debug)]
pub(in crate::dry_run) enum Unpatchable {
    /// An item lacks the merge key, in the manifest or else in an earlier form of the object.
    NoKey { list: Field, key: &'static str, is_in_manifest: bool },
    /// Items with one merge key stand apart, and so the patch cannot be put in the manifest's order.
    RepeatedKey { list: Field, key: &'static str },
}

impl Unpatchable {
    pub fn objection(&self) -> Objection {
        let (list, reason, advice) = match self {
            Self::NoKey { list, key, is_in_manifest: true } => (
                list,
                format!("an item of {list} has no {key}, by which that list is merged"),
                "Give the item that field, or leave the item out.",
            ),
            Self::NoKey { list, key, is_in_manifest: false } => (
                list,
                format!("a live or deployed item of {list} has no {key}, by which that list is merged"),
                "The API server drops that field where it is empty. Leave the whole list out of the manifest for one \
                 deploy, which removes it, and then render no empty item.",
            ),
            Self::RepeatedKey { list, key } => (
                list,
                format!("items of {list} have the same {key}, by which that list is merged, and others between them"),
                "Remove the repeated item. If both are needed, as for TCP and UDP on one port, apply server-side.",
            ),
        };
        Objection::Unpatchable { field: list.clone(), reason, advice }
    }
}

type Entries = Vec<(String, Json)>;

pub(in crate::dry_run) fn strategic(kind: &str, forms: Forms) -> Result<Json, Unpatchable> {
    let root = Field::default();
    let changes = Diff { kind, finds: Finds::Changes }.maps(&root, forms.live, forms.wanted)?;
    let removals = Diff { kind, finds: Finds::Removals }.maps(&root, forms.recorded, forms.wanted)?;
    Ok(united(kind, &root, &removals, &changes))
}

#[derive(Clone, Copy, PartialEq)]
enum Finds {
    Changes,
    Removals,
}

/// One half of the patch.
#[derive(Clone, Copy)]
struct Diff<'a> {
    kind: &'a str,
    finds: Finds,
}

impl Diff<'_> {
    fn maps(self, field: &Field, old: &Json, new: &Json) -> Result<Json, Unpatchable> {
        let mut patch = Entries::new();
        for (key, value) in new.entries() {
            patch.extend(self.values(field, key, old.get(key), value)?);
        }
        let mut dropped = old.entries().filter(|(key, _)| new.get(key).is_none());
        if self.finds == Finds::Removals {
            patch.extend(dropped.by_ref().map(|(key, _)| (key.to_owned(), Json::Null)));
        }
        let differs = !patch.is_empty() || dropped.any(|(_, value)| !value.is_null());
        if differs && PatchStrategy::of(self.kind, &field.keys()).retains_keys() {
            let kept: Json = new.entries().filter(|(_, value)| !value.is_null()).map(|(key, _)| key.into()).collect();
            patch.extend(unless_empty("$retainKeys".to_owned(), kept));
        }
        Ok(Json::map(patch))
    }

    /// What the patch of a map has for one of its keys.
    fn values(self, map: &Field, key: &str, old: Option<&Json>, new: &Json) -> Result<Entries, Unpatchable> {
        let field = map.key(key);
        let strategy = PatchStrategy::of(self.kind, &field.keys());
        let whole = || if self.finds == Finds::Changes { vec![(key.to_owned(), new.clone())] } else { Vec::new() };
        Ok(match (old, new, strategy.merge_key()) {
            _ if strategy == PatchStrategy::Replace => whole(),
            (Some(old @ Json::Map(_)), Json::Map(_), _) => {
                unless_empty(key.to_owned(), self.maps(&field, old, new)?).into_iter().collect()
            }
            (Some(Json::List(old)), Json::List(new), Some(id)) if !old.is_empty() => {
                self.keyed_lists(&field, key, id, old, new)?
            }
            (Some(Json::List(old)), Json::List(new), _)
                if strategy == PatchStrategy::MergeValues && !old.is_empty() =>
            {
                self.sets(key, old, new)
            }
            _ if old == Some(new) => Vec::new(),
            _ => whole(),
        })
    }

    fn keyed_lists(
        self,
        field: &Field,
        name: &str,
        key: &'static str,
        old: &[Json],
        new: &[Json],
    ) -> Result<Entries, Unpatchable> {
        let lacks_key = |items: &[Json]| items.iter().any(|item| item.get(key).is_none());
        if lacks_key(old) || lacks_key(new) {
            return Err(Unpatchable::NoKey { list: field.clone(), key, is_in_manifest: lacks_key(new) });
        }
        let mut unpaired: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for item in old {
            unpaired.entry(id(&item[key])).or_default().push(item);
        }
        // Items that share a key, as the TCP and UDP forms of one port do, are paired from the last.
        let mut items = Vec::new();
        for (index, item) in new.iter().enumerate().rev() {
            match unpaired.get_mut(&id(&item[key])).and_then(Vec::pop) {
                Some(before) => {
                    let inner = self.maps(&field.index(index), before, item)?;
                    items.extend((!inner.is_empty()).then(|| inner.with(key, item[key].clone())));
                }
                None if self.finds == Finds::Changes => items.push(item.clone()),
                None => {}
            }
        }
        sort_like(&mut items, new, key);

        let ids = |items: &[Json]| items.iter().map(|item| id(&item[key])).collect::<Vec<_>>();
        let is_reordered = self.finds == Finds::Changes && ids(old) != ids(new);
        let mut order = ids(new).into_iter();
        if self.finds == Finds::Removals {
            let deletion = |item: &Json| Json::map([(key, item[key].clone()), ("$patch", "delete".into())]);
            items.extend(unpaired.into_values().flatten().map(deletion));
        } else if !ids(&items).iter().all(|id| order.any(|next| next == *id)) {
            return Err(Unpatchable::RepeatedKey { list: field.clone(), key });
        }
        if items.is_empty() && !is_reordered {
            return Ok(Vec::new());
        }
        let order = new.iter().map(|item| Json::map([(key, item[key].clone())])).collect();
        let entries = [(name.to_owned(), items.into_iter().collect()), (format!("{ORDER}/{name}"), order)];
        Ok(entries.into_iter().filter_map(|(key, list)| unless_empty(key, list)).collect())
    }

    fn sets(self, name: &str, old: &[Json], new: &[Json]) -> Entries {
        let only_in = |these: &[Json], others: &[Json]| -> Json {
            let others: BTreeSet<_> = others.iter().map(id).collect();
            these.iter().filter(|value| !others.contains(&id(value))).cloned().collect()
        };
        let (key, values) = match self.finds {
            Finds::Changes => (name.to_owned(), only_in(new, old)),
            Finds::Removals => (format!("$deleteFromPrimitiveList/{name}"), only_in(old, new)),
        };
        if old == new || (self.finds == Finds::Removals && values.is_empty()) {
            return Vec::new();
        }
        let entries = [(key, values), (format!("{ORDER}/{name}"), new.iter().cloned().collect())];
        entries.into_iter().filter_map(|(key, list)| unless_empty(key, list)).collect()
    }
}

/// The two halves of the patch of a map, as one.
fn united(kind: &str, field: &Field, removals: &Json, changes: &Json) -> Json {
    let changed = changes.entries().map(|(name, change)| {
        let field = field.key(name);
        let value = match (&removals[name], change, PatchStrategy::of(kind, &field.keys()).merge_key()) {
            (removal @ Json::Map(_), Json::Map(_), _) => united(kind, &field, removal, change),
            (Json::List(removed), Json::List(changed), Some(key)) => {
                let mut items = united_items(kind, &field, key, removed, changed);
                sort_like(&mut items, removals[format!("{ORDER}/{name}").as_str()].items(), key);
                items.sort_by_key(|item| item.get("$patch").is_some());
                items.into_iter().collect()
            }
            _ => change.clone(),
        };
        (name, value)
    });
    Json::map(removals.entries().map(|(name, value)| (name, value.clone())).chain(changed))
}

/// Each change goes into the first item with its key, even where that is a deletion.
fn united_items(kind: &str, field: &Field, key: &str, removals: &[Json], changes: &[Json]) -> Vec<Json> {
    let (mut items, mut places) = (removals.to_vec(), first_places(removals, key));
    for change in changes {
        let place = *places.entry(id(&change[key])).or_insert(items.len());
        match items.get_mut(place) {
            Some(item) => *item = united(kind, field, item, change),
            None => items.push(change.clone()),
        }
    }
    items
}

fn sort_like(items: &mut [Json], order: &[Json], key: &str) {
    let places = first_places(order, key);
    items.sort_by_cached_key(|item| places.get(&id(&item[key])).copied());
}

fn first_places(items: &[Json], key: &str) -> HashMap<String, usize> {
    items.iter().enumerate().rev().map(|(place, item)| (id(&item[key]), place)).collect()
}

fn id(value: &Json) -> String {
    value.scalar().unwrap_or_default().into_owned()
}

fn unless_empty(key: String, value: Json) -> Option<(String, Json)> {
    (!value.is_empty()).then_some((key, value))
}
