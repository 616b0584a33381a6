use super::{Field, Json};

/// A field with different values in two objects. A side that lacks the field is null.
#[derive(Clone, Debug)]
pub struct Difference {
    /// Where they differ.
    pub field: Field,
    pub(crate) old: Json,
    pub(crate) new: Json,
}

/// The innermost fields under `field` at which two values differ.
pub(crate) fn between(old: &Json, new: &Json, field: &Field) -> Vec<Difference> {
    if old == new {
        return Vec::new();
    }
    let inner: Vec<_> = match (old, new) {
        (Json::Map(_) | Json::Null, Json::Map(_) | Json::Null) => {
            let added = new.entries().filter(|(key, _)| old.get(key).is_none());
            old.entries().chain(added).flat_map(|(key, _)| between(&old[key], &new[key], &field.key(key))).collect()
        }
        (Json::List(old), Json::List(new)) if old.len() == new.len() && old.iter().all(Json::is_map) => {
            let pairs = old.iter().zip(new.iter()).enumerate();
            pairs.flat_map(|(position, (old, new))| between(old, new, &field.index(position))).collect()
        }
        _ => Vec::new(),
    };
    if inner.is_empty() { vec![Difference { field: field.clone(), old: old.clone(), new: new.clone() }] } else { inner }
}
