//! Gives an object's fields back to those who had them.
//!
//! The API server makes whoever writes a field its owner, and the deployer's next server-side apply would conflict with
//! that. A creation cannot name other owners, so this is a second write, to `managedFields` alone.

use serde::{Deserialize, Serialize};
use statewarden::{
    Object,
    internals::{Json, ownership},
};

use super::Write;

/// The field manager that every [`Write`] must name.
pub const FIELD_MANAGER: &str = "statewarden";

const RECORD: &str = "metadata.managedFields";

/// Entries of `managedFields`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct FieldManagers(Vec<Json>);

impl FieldManagers {
    /// Leaves out the status, which its controller writes again.
    pub fn of(object: &Object) -> Self {
        Self(foreign_entries(object).filter(|entry| entry["subresource"] != "status").collect())
    }

    /// Those of `live`, unless it has yet to be given back to these.
    pub fn unless_superseded_in(&self, live: &Object) -> Self {
        if has_own_manager(live) { self.clone() } else { Self::of(live) }
    }

    /// An apply that leaves out a field of the spec which it used to own resets it, and one that nobody owns stays.
    pub fn without(&self, field: &str) -> Self {
        let entries = self.0.iter().map(|entry| entry.without(&format!("fieldsV1.f:spec.f:{field}")));
        Self(entries.filter(|entry| entry["subresource"] != "scale").collect())
    }

    /// The write that takes `live` from this program and adds these owners, if it has yet to be made.
    pub fn restoration(&self, live: &Object) -> Option<Write> {
        if !has_own_manager(live) {
            return None;
        }
        let mut entries: Vec<_> = foreign_entries(live).collect();
        for saved in &self.0 {
            let is_same =
                |entry: &&mut Json| ["manager", "operation", "subresource"].iter().all(|key| entry[key] == saved[key]);
            match entries.iter_mut().find(is_same) {
                Some(entry) => *entry = saved.merged(entry),
                None => entries.push(saved.clone()),
            }
        }
        // The server reads an empty list as no change, and one empty entry as no owners.
        if entries.is_empty() {
            entries.push(Json::map::<&str>([]));
        }
        Some(Write::patch(live, &Json::Null.with(RECORD, Json::from_iter(entries))))
    }
}

pub(super) fn has_own_manager(object: &Object) -> bool {
    ownership::managers(object).iter().any(|manager| manager == FIELD_MANAGER)
}

fn foreign_entries(object: &Object) -> impl Iterator<Item = Json> {
    let entries = object.at(RECORD).parsed().items().to_vec();
    entries.into_iter().filter(|entry| ownership::manager(entry) != FIELD_MANAGER)
}
