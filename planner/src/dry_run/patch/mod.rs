//! The patches that Helm, kubectl and Argo CD make in the client.

mod strategic;
mod strategy;

use statewarden::internals::Json;

pub(super) use self::strategic::{Unpatchable, strategic};
pub use self::strategy::{PatchStrategy, is_built_in};

/// The three forms of an object that a patch is made from.
#[derive(Clone, Copy)]
pub(super) struct Forms<'a> {
    /// As the deployer last applied it. What only this has is removed.
    pub recorded: &'a Json,
    pub wanted: &'a Json,
    /// What `wanted` is compared with. What only this has stays.
    pub live: &'a Json,
}

/// A JSON merge patch, which replaces each list whole.
pub(super) fn merge(Forms { recorded, wanted, live }: Forms) -> Json {
    let changed = wanted.entries().filter_map(|(key, value)| {
        if value.is_map() && live[key].is_map() {
            let inner = merge(Forms { recorded: &recorded[key], wanted: value, live: &live[key] });
            return (!inner.is_empty()).then_some((key, inner));
        }
        let before = if value.is_null() { recorded } else { live };
        (before.get(key) != Some(value)).then(|| (key, value.clone()))
    });
    let removed = recorded.entries().filter(|(key, _)| wanted.get(key).is_none());
    Json::map(changed.chain(removed.map(|(key, _)| (key, Json::Null))))
}
