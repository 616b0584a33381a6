//! Values that are filled in on the way to the cluster: variables such as `${SIZE:=5Gi}`, and what SOPS has encrypted.

use std::collections::BTreeMap;

use super::{Field, Json, Object, field::LazyField, field_type::FieldType, known_fields};

/// Where SOPS keeps its own records.
const SOPS: &str = "sops";

/// Whether SOPS has encrypted a value.
pub fn is_encrypted(text: &str) -> bool {
    text.starts_with("ENC[")
}

/// Whether text stands for another value, in a field that can hold no `$` of its own.
pub fn is_placeholder(text: &str) -> bool {
    text.contains('$') || is_encrypted(text)
}

/// Scripts are full of `$`, so a variable is only known as such where the type rules that out.
fn is_placeholder_in(field_type: FieldType, json: &Json) -> bool {
    let may_hold_dollar = matches!(field_type, FieldType::Any | FieldType::Text);
    json.text().is_some_and(if may_hold_dollar { is_encrypted } else { is_placeholder })
}

fn field_type_of(object: &Object) -> FieldType {
    object.kind().map_or(FieldType::Any, known_fields::of)
}

impl Object {
    /// The fields whose values are not known yet.
    pub(crate) fn placeholders(&self) -> Vec<Field> {
        let mut found = Vec::new();
        if self.may_have_placeholders() {
            find(&self.json().without(SOPS), field_type_of(self), LazyField::Root, &mut found);
        }
        found
    }

    /// With the values of `other` in its placeholders, so that what is unknown does not count as changed.
    pub(crate) fn filled_from(&self, other: Option<&Object>) -> Self {
        match other {
            Some(other) if !self.placeholders().is_empty() => {
                self.with_json(filled(self.json(), other.json(), field_type_of(self)))
            }
            _ => self.clone(),
        }
    }
}

fn find(json: &Json, field_type: FieldType, place: LazyField, found: &mut Vec<Field>) {
    if is_placeholder_in(field_type, json) {
        found.push(place.field());
    }
    for (key, inner) in json.entries() {
        find(inner, field_type.under(key).unwrap_or(FieldType::Any), LazyField::Key(&place, key), found);
    }
    for (index, item) in json.items().iter().enumerate() {
        find(item, field_type.of_items(), LazyField::Index(&place, index), found);
    }
}

fn filled(json: &Json, other: &Json, field_type: FieldType) -> Json {
    match json {
        _ if other.is_null() => json.clone(),
        Json::Map(_) => Json::map(
            json.entries()
                .map(|(key, inner)| (key, filled(inner, &other[key], field_type.under(key).unwrap_or(FieldType::Any)))),
        ),
        Json::List(items) => {
            let by_name: BTreeMap<_, _> =
                other.items().iter().filter_map(|item| Some((name_of(item)?, item))).collect();
            let fill = |(index, item): (usize, &Json)| {
                let other = name_of(item).map_or(other.items().get(index), |name| by_name.get(name).copied());
                filled(item, other.unwrap_or(&Json::Null), field_type.of_items())
            };
            items.iter().enumerate().map(fill).collect()
        }
        _ if is_placeholder_in(field_type, json) => other.clone(),
        _ => json.clone(),
    }
}

fn name_of(item: &Json) -> Option<&str> {
    item["name"].text().or(item.at("metadata.name").text()).filter(|name| !is_encrypted(name))
}
