//! A compact, immutable JSON tree whose accessors never fail.
//!
//! `serde_json::Value` takes over 600 bytes for each map, which is too much for tens of thousands of manifests, and
//! copies itself whole for each edit. Clones of this tree share their subtrees.

mod convert;

use std::{borrow::Cow, ops::Index, sync::Arc, time::SystemTime};

use compact_str::CompactString;
use serde_json::{Number, Value};

use super::{Field, Segment};

const UNPARSED: &str = "managedFields";

type Entry = (CompactString, Json);

static NULL: Json = Json::Null;

/// Any JSON value. Indexing it with a key that it lacks gives null.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[expect(missing_docs, reason = "these are JSON's types")]
pub enum Json {
    #[default]
    Null,
    Bool(bool),
    Number(Number),
    Text(CompactString),
    List(Arc<[Json]>),
    /// Sorted by key, without duplicates.
    Map(Arc<[Entry]>),
    /// `managedFields`, which is half of a typical request and is rarely read.
    Unparsed(Arc<str>),
}

impl Json {
    /// Of two entries with one key, the later wins.
    pub fn map<K: Into<CompactString>>(entries: impl IntoIterator<Item = (K, Json)>) -> Self {
        Self::of_entries(entries.into_iter().map(|(key, value)| (key.into(), value)).collect())
    }

    /// Not generic, as each copy of a sort adds 4 KiB to a module.
    fn of_entries(mut entries: Vec<Entry>) -> Self {
        entries.reverse();
        entries.sort_by(|(a, _), (b, _)| a.cmp(b));
        entries.dedup_by(|(a, _), (b, _)| a == b);
        Self::Map(entries.into())
    }

    /// Unlike indexing, tells a null from a missing key.
    pub fn get(&self, key: &str) -> Option<&Json> {
        let Self::Map(entries) = self else { return None };
        // Most maps are short and their keys differ in length, which makes a scan the quicker.
        let position = match entries.len() {
            ..=16 => entries.iter().position(|(other, _)| other == key)?,
            _ => entries.binary_search_by(|(other, _)| other.as_str().cmp(key)).ok()?,
        };
        Some(&entries[position].1)
    }

    /// The value at a dotted path, or null.
    pub fn at(&self, path: &str) -> &Json {
        path.split('.').try_fold(self, Json::get).unwrap_or(&NULL)
    }

    /// Whether it is null or missing.
    pub fn is_null(&self) -> bool {
        matches!(self, Self::Null)
    }

    /// Whether it is a map, even an empty one.
    pub fn is_map(&self) -> bool {
        matches!(self, Self::Map(_))
    }

    /// Whether it is `true`, without quotes.
    pub fn is_true(&self) -> bool {
        matches!(self, Self::Bool(true))
    }

    /// Whether a label or annotation is `true`, with or without the quotes that it should have.
    pub fn says_true(&self) -> bool {
        self.is_true() || self == "true"
    }

    /// Whether Go would read this as it reads an omitted field that is not a pointer.
    pub fn is_empty(&self) -> bool {
        match self {
            Self::Null | Self::Bool(false) => true,
            Self::Number(number) => number.as_i64() == Some(0),
            Self::Text(text) => text.is_empty(),
            Self::List(items) => items.is_empty(),
            Self::Map(entries) => entries.is_empty(),
            Self::Bool(true) | Self::Unparsed(_) => false,
        }
    }

    /// A whole number.
    pub fn int(&self) -> Option<i64> {
        let Self::Number(number) = self else { return None };
        // Helm prints large numbers as floats, and Kubernetes reads whole ones as integers.
        number.as_i64().or_else(|| number.as_f64().filter(|float| float.fract() == 0.0).map(|float| float as i64))
    }

    /// Text that is not empty: Kubernetes mostly reads "" as unset.
    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Text(text) if !text.is_empty() => Some(text),
            _ => None,
        }
    }

    /// Text, or a number or boolean that someone forgot to quote.
    pub fn scalar(&self) -> Option<Cow<'_, str>> {
        match self {
            Self::Text(text) => Some(text.as_str().into()),
            Self::Number(number) => Some(number.to_string().into()),
            Self::Bool(flag) => Some(flag.to_string().into()),
            _ => None,
        }
    }

    /// An RFC 3339 timestamp.
    pub fn time(&self) -> Option<SystemTime> {
        humantime::parse_rfc3339(self.text().filter(|text| text.is_ascii())?).ok()
    }

    /// Empty unless it is a list.
    pub fn items(&self) -> &[Json] {
        match self {
            Self::List(items) => items,
            _ => &[],
        }
    }

    /// In the order of their keys. Empty unless it is a map.
    pub fn entries(&self) -> impl Iterator<Item = (&str, &Json)> {
        let entries: &[_] = match self {
            Self::Map(entries) => entries,
            _ => &[],
        };
        entries.iter().map(|(key, value)| (key.as_str(), value))
    }

    pub(crate) fn contains(&self, text: &str) -> bool {
        self.items().iter().any(|item| item == text)
    }

    pub(crate) fn equals_but_for(&self, other: &Json, key: &str) -> bool {
        let is_other = |(own, _): &(&str, &Json)| *own != key;
        self.entries().filter(is_other).eq(other.entries().filter(is_other))
    }

    /// The tree of [`Json::Unparsed`] text. Any other value is returned as it is.
    pub fn parsed(&self) -> Json {
        match self {
            Self::Unparsed(raw) => serde_json::from_slice(raw.as_bytes()).unwrap_or_default(),
            parsed => parsed.clone(),
        }
    }

    /// A copy with `value` at a dotted path.
    pub fn with(&self, path: &str, value: impl Into<Json>) -> Json {
        self.replaced(Field::at(path).segments(), Some(value.into()))
    }

    /// A copy without what is at a dotted path.
    pub fn without(&self, path: &str) -> Json {
        self.replaced(Field::at(path).segments(), None)
    }

    /// A copy with the value at `path` set, making any missing parent maps, or removed.
    pub(crate) fn replaced(&self, path: &[Segment], value: Option<Json>) -> Json {
        match path {
            [] => value.unwrap_or_default(),
            [Segment::Key(key), ..] if value.is_none() && self.get(key).is_none() => self.clone(),
            [Segment::Key(key), rest @ ..] => {
                let child = if rest.is_empty() { value } else { Some(self[key].replaced(rest, value)) };
                let others = self.entries().filter(|(other, _)| other != key).map(|(key, value)| (key, value.clone()));
                Self::map(others.chain(child.map(|child| (key.as_str(), child))))
            }
            [Segment::Index(index), rest @ ..] => {
                let mut items = self.items().to_vec();
                if let Some(item) = items.get_mut(*index) {
                    *item = item.replaced(rest, value);
                }
                Self::List(items.into())
            }
        }
    }

    /// A copy with the entries of `other` added, at every depth.
    pub fn merged(&self, other: &Json) -> Json {
        match other {
            Self::Map(_) => {
                let added = other.entries().map(|(key, inner)| (key, self[key].merged(inner)));
                Self::map(self.entries().map(|(key, value)| (key, value.clone())).chain(added))
            }
            Self::Null => self.clone(),
            scalar => scalar.clone(),
        }
    }

    /// A copy after a JSON merge patch, in which a null removes a key. A patch that is null changes nothing.
    pub fn patched(&self, patch: &Json) -> Json {
        if !patch.is_map() {
            return self.merged(patch);
        }
        let kept = self.entries().filter(|(key, _)| patch.get(key).is_none()).map(|(key, value)| (key, value.clone()));
        let set = patch.entries().filter(|(_, value)| !value.is_null());
        Self::map(kept.chain(set.map(|(key, value)| (key, self[key].patched(value)))))
    }

    /// As serde_json's own tree.
    pub fn to_value(&self) -> Value {
        match self {
            Self::Null => Value::Null,
            Self::Bool(flag) => Value::Bool(*flag),
            Self::Number(number) => Value::Number(number.clone()),
            Self::Text(text) => text.as_str().into(),
            Self::List(items) => items.iter().map(Self::to_value).collect(),
            Self::Map(_) => self.entries().map(|(key, inner)| (key, inner.to_value())).collect(),
            Self::Unparsed(_) => self.parsed().to_value(),
        }
    }
}

impl<K: AsRef<str> + ?Sized> Index<&K> for Json {
    type Output = Json;

    fn index(&self, key: &K) -> &Json {
        self.get(key.as_ref()).unwrap_or(&NULL)
    }
}

impl PartialEq<str> for Json {
    fn eq(&self, other: &str) -> bool {
        matches!(self, Self::Text(text) if text == other)
    }
}

impl PartialEq<&str> for Json {
    fn eq(&self, other: &&str) -> bool {
        self == *other
    }
}

impl From<&str> for Json {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl From<i64> for Json {
    fn from(number: i64) -> Self {
        Self::Number(number.into())
    }
}

impl From<&Value> for Json {
    fn from(value: &Value) -> Self {
        match value {
            Value::Null => Self::Null,
            Value::Bool(flag) => Self::Bool(*flag),
            Value::Number(number) => Self::Number(number.clone()),
            Value::String(text) => text.as_str().into(),
            Value::Array(items) => items.iter().map(Self::from).collect(),
            Value::Object(map) => Self::map(map.iter().map(|(key, inner)| match key.as_str() {
                UNPARSED => (UNPARSED, Self::Unparsed(inner.to_string().into())),
                key => (key, inner.into()),
            })),
        }
    }
}

impl FromIterator<Json> for Json {
    fn from_iter<I: IntoIterator<Item = Json>>(items: I) -> Self {
        Self::List(items.into_iter().collect())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_round_trip_loses_nothing() {
        let value = json!({"z": [1, -2, 0.5, u64::MAX, null, true], "a": {"managedFields": [{"f:x": {}}]}, "é": ""});
        assert_eq!(serde_json::from_str::<Json>(&value.to_string()).unwrap().to_value(), value);
        assert_eq!(Json::from(&value).to_value(), value);
    }

    #[test]
    fn the_last_duplicate_key_wins() {
        let json: Json = serde_json::from_str(r#"{"a": 1, "b": 2, "a": 3, "a": 4}"#).unwrap();
        assert_eq!(json.to_value(), json!({"a": 4, "b": 2}));
    }

    #[test]
    fn setting_makes_parents_and_removing_does_not() {
        let json = Json::from(&json!({"a": null, "keep": 1}));
        assert_eq!(json.with("a.b.c", "x").to_value(), json!({"a": {"b": {"c": "x"}}, "keep": 1}));
        assert_eq!(json.without("x.y.z"), json);
        assert_eq!(json.without("a.b"), json);
        assert_eq!(json.without("a").to_value(), json!({"keep": 1}));
    }
}
