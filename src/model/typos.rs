//! Finds the keys and values of a manifest that are near misses of its kind's known fields.

use std::cmp::Reverse;

use super::{Field, Json, Object, field::LazyField, field_type::FieldType, known_fields, placeholders};
use crate::prose;

pub(crate) struct Typo {
    pub field: Field,
    pub meant: Suggestion,
}

pub(crate) enum Suggestion {
    /// Another key in the same map.
    Key(&'static str),
    /// The same key in another map, as a path such as `spec.template.spec.containers[].volumeMounts`.
    Place(String),
    Value(&'static str),
}

pub(crate) fn of(object: &Object) -> Vec<Typo> {
    let Some(kind) = object.kind() else { return Vec::new() };
    let known_fields = known_fields::of(kind);
    // A custom resource may have any key in any place.
    let mut search = Search { homes: (!kind.is_custom()).then_some(known_fields), found: Vec::new() };
    search.within(object.json(), known_fields, LazyField::Root);
    search.found
}

struct Search {
    homes: Option<FieldType>,
    found: Vec<Typo>,
}

impl Search {
    fn within(&mut self, json: &Json, field_type: FieldType, place: LazyField) {
        match field_type {
            FieldType::Any | FieldType::Exact | FieldType::Labels => {}
            FieldType::OneOf(values) => {
                let unknown = json.text().filter(|text| !values.contains(text) && !placeholders::is_placeholder(text));
                self.add(place, unknown.map(|text| Suggestion::Value(nearest_value(text, values))));
            }
            FieldType::List(field_type) => {
                for (index, item) in json.items().iter().enumerate() {
                    self.within(item, *field_type, LazyField::Index(&place, index));
                }
            }
            FieldType::Marks(marks) => {
                for (key, _) in json.entries().filter(|(key, _)| !marks.contains(key)) {
                    let meant = marks.iter().copied().find(|mark| is_typo_of(key, mark));
                    self.add(LazyField::Key(&place, key), meant.map(Suggestion::Key));
                }
            }
            FieldType::Map(_) => {
                for (key, value) in json.entries().filter(|(_, value)| !value.is_null()) {
                    let place = LazyField::Key(&place, key);
                    match field_type.under(key) {
                        Some(inner) => self.within(value, inner, place),
                        None => self.add(place, self.home_of(key, place).or_else(|| similar_key(key, field_type))),
                    }
                }
            }
        }
    }

    /// Of the places where a key belongs, the one that shares most of the way to where it is.
    fn home_of(&self, key: &str, place: LazyField) -> Option<Suggestion> {
        let known_fields = self.homes.filter(|known_fields| lists(*known_fields, key))?;
        let here = place.field().to_string();
        let shared = |path: &String| path.bytes().zip(here.bytes()).take_while(|(a, b)| a == b).count();
        paths_to(known_fields, key, "")
            .into_iter()
            .min_by_key(|path| (Reverse(shared(path)), path.len()))
            .map(Suggestion::Place)
    }

    fn add(&mut self, place: LazyField, meant: Option<Suggestion>) {
        self.found.extend(meant.map(|meant| Typo { field: place.field(), meant }));
    }
}

fn nearest_value(text: &str, values: &[&'static str]) -> &'static str {
    let meant = match text {
        // As `kubectl get` prints access modes.
        "RWO" => "ReadWriteOnce",
        "ROX" => "ReadOnlyMany",
        "RWX" => "ReadWriteMany",
        "RWOP" => "ReadWriteOncePod",
        _ => &prose::shortened(text, 100),
    };
    let distance = |value: &&str| strsim::osa_distance(&meant.to_lowercase(), &value.to_lowercase());
    values.iter().copied().min_by_key(distance).unwrap_or_default()
}

fn similar_key(key: &str, map: FieldType) -> Option<Suggestion> {
    let mut similar = map.entries().map(|(listed, _)| listed).filter(|listed| resembles(key, listed)).peekable();
    similar.peek()?;
    Some(Suggestion::Key(prose::nearest(key, similar)))
}

fn lists(field_type: FieldType, key: &str) -> bool {
    match field_type {
        FieldType::List(item) => lists(*item, key),
        _ => field_type.entries().any(|(listed, inner)| listed == key || lists(inner, key)),
    }
}

fn paths_to(field_type: FieldType, key: &str, path: &str) -> Vec<String> {
    if let FieldType::List(item) = field_type {
        return paths_to(*item, key, &format!("{path}[]"));
    }
    let paths = field_type.entries().flat_map(|(listed, inner)| {
        let path = if path.is_empty() { listed.to_owned() } else { format!("{path}.{listed}") };
        if listed == key { vec![path] } else { paths_to(inner, key, &path) }
    });
    paths.collect()
}

/// A typo, or a word too few or too many: `storageClass`, or `updateStrategy` for `strategy`.
fn resembles(key: &str, listed: &str) -> bool {
    let ends_with = |long: &str, short: &str| {
        let end = long.len().checked_sub(short.len()).and_then(|start| long.get(start..));
        short.len() >= 8 && end.is_some_and(|end| end.eq_ignore_ascii_case(short))
    };
    is_typo_of(key, listed)
        || (key.len() >= 5 && key.len() * 2 > listed.len() && listed.starts_with(key))
        || ends_with(listed, key)
        || ends_with(key, listed)
}

/// The wrong case, or a letter or two that is wrong, missing or out of order.
fn is_typo_of(key: &str, listed: &str) -> bool {
    let allowed = if listed.len() < 8 { 1 } else { 2 };
    key.len().abs_diff(listed.len()) <= allowed
        && strsim::osa_distance(&key.to_lowercase(), &listed.to_lowercase()) <= allowed
}
