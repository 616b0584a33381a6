use std::ops::Deref;

use crate::model::{Field, Json};

/// A value of a resource, which remembers where it is written.
#[derive(Clone, Debug, Default)]
pub(crate) struct FieldValue {
    pub field: Field,
    pub json: Json,
}

impl FieldValue {
    pub(super) fn root(resource: &Json) -> Self {
        Self { field: Field::default(), json: resource.clone() }
    }

    /// The value at a dotted path below it.
    pub(super) fn then(&self, path: &str) -> Self {
        Self { field: self.field.then(path), json: self.json.at(path).clone() }
    }

    /// The items of a list.
    pub(super) fn each(&self) -> impl Iterator<Item = Self> + use<'_> {
        let items = self.json.items().iter().enumerate();
        items.map(|(position, item)| Self { field: self.field.index(position), json: item.clone() })
    }

    /// No value, at the same field.
    pub(super) fn unset(&self) -> Self {
        Self { field: self.field.clone(), json: Json::Null }
    }

    /// With the operator's default, if it is not set.
    pub(super) fn or(self, default: impl Into<Json>) -> Self {
        if self.is_unset() { Self { json: default.into(), ..self } } else { self }
    }

    /// Another field that counts if this one is not set.
    pub(super) fn or_else(self, other: Self) -> Self {
        if self.is_unset() && !other.is_unset() { other } else { self }
    }

    /// Its text, or "".
    pub(super) fn word(&self) -> &str {
        self.json.text().unwrap_or_default()
    }

    fn is_unset(&self) -> bool {
        self.json.is_null() || matches!(&self.json, Json::Text(text) if text.is_empty())
    }
}

impl Deref for FieldValue {
    type Target = Json;

    fn deref(&self) -> &Json {
        &self.json
    }
}
