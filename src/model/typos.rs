//! Finds the keys and values of a manifest that are near misses of its kind's known fields, or slips in their YAML.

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
    /// A string in place of this, such as "a number".
    Quotes(&'static str),
    /// A plain space, or none, in place of this character.
    PlainSpace(char),
    /// Straight quotes in place of curly ones.
    PlainQuotes,
    /// `key: value` in place of `key:value`.
    SpaceAfterColon,
    /// What a template's action stands for.
    Rendered,
}

/// Whether a character looks like a space, or like nothing, and is text to YAML. Web pages and chats put these in.
pub fn is_odd_space(letter: char) -> bool {
    let is_invisible = matches!(letter, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}');
    is_invisible || (letter.is_whitespace() && !letter.is_ascii())
}

impl Object {
    /// The first of the fields that rules read to hold a template's action, such as `"{{ .Values.size }}"`.
    #[doc(hidden)]
    pub fn unrendered_field(&self) -> Option<Field> {
        of(self).into_iter().find(|typo| matches!(typo.meant, Suggestion::Rendered)).map(|typo| typo.field)
    }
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
        if let Some(slip) = json.text().and_then(|text| slip_in(text, field_type)) {
            return self.add(place, Some(slip));
        }
        match field_type {
            FieldType::Any | FieldType::Exact => {}
            FieldType::Text => self.expect_string(json, place),
            FieldType::OneOf(values) => {
                let unknown = json.text().filter(|text| !values.contains(text) && !placeholders::is_placeholder(text));
                self.add(place, unknown.map(|text| Suggestion::Value(nearest_value(text, values))));
            }
            FieldType::List(field_type) => {
                for (index, item) in json.items().iter().enumerate() {
                    self.within(item, *field_type, LazyField::Index(&place, index));
                }
            }
            FieldType::Labels => self.within_strings(json, &[], FieldType::Exact, place),
            FieldType::Marks(marks, others) => self.within_strings(json, marks, *others, place),
            FieldType::Map(_) => {
                for (key, value) in json.entries() {
                    if self.adds_slip_in_key(key, place) || value.is_null() {
                        continue;
                    }
                    let place = LazyField::Key(&place, key);
                    match field_type.under(key) {
                        Some(inner) => self.within(value, inner, place),
                        None => self.add(place, self.home_of(key, place).or_else(|| similar_key(key, field_type))),
                    }
                }
            }
        }
    }

    fn within_strings(&mut self, map: &Json, marks: &[&'static str], others: FieldType, place: LazyField) {
        for (key, value) in map.entries() {
            if self.adds_slip_in_key(key, place) {
                continue;
            }
            let (place, is_mark) = (LazyField::Key(&place, key), marks.contains(&key));
            if !is_mark {
                self.add(place, marks.iter().copied().find(|mark| is_typo_of(key, mark)).map(Suggestion::Key));
            }
            self.add(place, value.text().and_then(|text| slip_in(text, if is_mark { FieldType::Any } else { others })));
            self.expect_string(value, place);
        }
    }

    /// Kubernetes reads null as an empty string.
    fn expect_string(&mut self, json: &Json, place: LazyField) {
        let found = match json {
            Json::Null | Json::Text(_) | Json::Unparsed(_) => return,
            Json::Bool(_) => "a boolean",
            Json::Number(_) => "a number",
            Json::List(_) => "a list",
            Json::Map(_) => "a map",
        };
        self.add(place, Some(Suggestion::Quotes(found)));
    }

    /// A key with a colon has swallowed its value, which may be a secret, so only its map is named.
    fn adds_slip_in_key(&mut self, key: &str, map: LazyField) -> bool {
        let (has_colon, odd_space) = (key.contains(':'), odd_space_in(key));
        if placeholders::is_placeholder(key) || (!has_colon && odd_space.is_none()) {
            return false;
        }
        let place = if has_colon { map } else { LazyField::Key(&map, key) };
        self.add(place, odd_space.or(Some(Suggestion::SpaceAfterColon)));
        true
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

/// What is wrong with a string that stands where `expected` should.
fn slip_in(text: &str, expected: FieldType) -> Option<Suggestion> {
    if matches!(expected, FieldType::Text) {
        return None;
    }
    if text.split_once("{{").is_some_and(|(_, rest)| rest.contains("}}")) {
        return Some(Suggestion::Rendered);
    }
    if text.starts_with(['\u{2018}', '\u{201c}']) {
        return Some(Suggestion::PlainQuotes);
    }
    let is_map = matches!(expected, FieldType::Map(_) | FieldType::Labels | FieldType::Marks(..));
    let lacks_space = is_map && text.contains(':') && !placeholders::is_placeholder(text);
    odd_space_in(text).or(lacks_space.then_some(Suggestion::SpaceAfterColon))
}

fn odd_space_in(text: &str) -> Option<Suggestion> {
    if text.is_ascii() {
        return None;
    }
    text.chars().find(|letter| is_odd_space(*letter)).map(Suggestion::PlainSpace)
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
