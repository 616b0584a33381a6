//! Reads and merges the loosely typed data of a repository.

use std::{collections::HashMap, fmt, sync::LazyLock};

use anyhow::{Result, ensure};
use base64::{Engine, engine::general_purpose::STANDARD};
use regex::{Captures, Regex};
use serde_json::Value;
use statewarden_manifests::parse_documents;

use crate::{actions::pattern, error::Misconfiguration};

/// The prefix of each placeholder for a value that is not in the repository.
pub const UNKNOWN: &str = "unknown-variable-";

static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| pattern(&format!("{UNKNOWN}[a-zA-Z0-9]*")));

/// The placeholder for an unknown value. It fits in a name, and ends at the first character that is no letter or digit.
pub(crate) fn placeholder(name: &str) -> String {
    UNKNOWN.chars().chain(name.chars().filter(char::is_ascii_alphanumeric).map(|c| c.to_ascii_lowercase())).collect()
}

/// The placeholders in a text.
pub(crate) fn placeholders(text: &str) -> impl Iterator<Item = &str> {
    PLACEHOLDER.find_iter(text).map(|found| found.as_str())
}

/// A value with a text in place of one placeholder.
pub(crate) fn with_value(value: &Value, placeholder: &str, text: &str) -> Value {
    let replace = |found: &Captures| if &found[0] == placeholder { text.to_owned() } else { found[0].to_owned() };
    map_texts(value, &mut |own| PLACEHOLDER.replace_all(own, replace).into_owned())
}

/// A value with each of its texts replaced, keys too.
pub(crate) fn map_texts(value: &Value, fill: &mut impl FnMut(&str) -> String) -> Value {
    match value {
        Value::String(text) => fill(text).into(),
        Value::Array(items) => items.iter().map(|item| map_texts(item, fill)).collect(),
        Value::Object(entries) => entries.iter().map(|(key, inner)| (fill(key), map_texts(inner, fill))).collect(),
        other => other.clone(),
    }
}

/// In the order of [`map_texts`].
pub(crate) fn texts_in(value: &Value) -> Vec<String> {
    let mut texts = Vec::new();
    map_texts(value, &mut |text| {
        texts.push(text.to_owned());
        String::new()
    });
    texts
}

pub(crate) trait Data {
    /// The value at a dotted path, or null.
    fn at(&self, path: &str) -> &Value;

    /// The text there, unless it is empty.
    fn text(&self, path: &str) -> Option<&str> {
        self.at(path).as_str().filter(|text| !text.is_empty())
    }

    /// The text at a path, or a number or boolean that someone did not quote.
    fn scalar(&self, path: &str) -> Option<String> {
        match self.at(path) {
            value @ (Value::Number(_) | Value::Bool(_)) => Some(value.to_string()),
            value => value.as_str().map(str::to_owned),
        }
    }

    fn items(&self, path: &str) -> &[Value] {
        self.at(path).as_array().map_or(&[], Vec::as_slice)
    }

    fn texts(&self, path: &str) -> impl Iterator<Item = &str> {
        self.items(path).iter().filter_map(Value::as_str)
    }

    fn entries(&self, path: &str) -> impl Iterator<Item = (&String, &Value)> {
        self.at(path).as_object().into_iter().flatten()
    }

    /// The values in a map or a list.
    fn children(&self) -> impl Iterator<Item = &Value> {
        self.entries("").map(|(_, inner)| inner).chain(self.items(""))
    }

    fn is_true(&self, path: &str) -> bool {
        self.at(path) == true
    }

    fn kind(&self) -> &str {
        self.text("kind").unwrap_or_default()
    }

    fn group(&self) -> &str {
        self.text("apiVersion").and_then(|version| version.split_once('/')).map_or("", |(group, _)| group)
    }

    fn name(&self) -> &str {
        self.text("metadata.name").unwrap_or_default()
    }

    fn namespace(&self) -> &str {
        self.text("metadata.namespace").unwrap_or_default()
    }
}

impl Data for Value {
    fn at(&self, path: &str) -> &Value {
        path.split('.').filter(|key| !key.is_empty()).fold(self, |value, key| &value[key])
    }
}

pub(crate) fn documents(name: &str, text: &str) -> Result<Vec<Value>> {
    Ok(parse_documents(name, text)?.into_iter().map(|document| document.value).collect())
}

/// The first document, which must be a map. An empty text gives an empty one.
pub(crate) fn map_in(name: &str, text: &str) -> Result<Value> {
    first_map(name, &documents(name, text)?)
}

pub(crate) fn first_map(name: &str, documents: &[Value]) -> Result<Value> {
    let value = documents.first().cloned().unwrap_or_else(empty_map);
    ensure!(value.is_object(), Misconfiguration(format!("{name} must be a map")));
    Ok(value)
}

pub(crate) fn values_in(name: &str, documents: &[Value]) -> Result<Value> {
    let mut values = empty_map();
    for document in documents.chunks(1) {
        merge(&mut values, &first_map(name, document)?);
    }
    Ok(values)
}

pub(crate) fn empty_map() -> Value {
    Value::Object(serde_json::Map::new())
}

/// The objects in a text, with lists flattened.
pub(crate) fn objects(name: &str, text: &str) -> Result<Vec<Value>> {
    Ok(objects_among(&documents(name, text)?).cloned().collect())
}

pub(crate) fn objects_among(documents: &[Value]) -> impl Iterator<Item = &Value> {
    let flattened = documents.iter().flat_map(|document| match document["items"].as_array() {
        Some(items) if document.kind().ends_with("List") => items,
        _ => std::slice::from_ref(document),
    });
    flattened.filter(|object| !object.kind().is_empty() && object["metadata"].is_object())
}

/// Whether a text has a value in it that only the cluster or the deployer knows.
pub(crate) fn has_variable(text: &str) -> bool {
    text.contains(UNKNOWN) || text.contains('$')
}

/// What tells an object from the others of its cluster. It displays as in a message.
#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct ObjectKey {
    pub kind: String,
    pub namespace: String,
    pub name: String,
}

impl ObjectKey {
    pub fn new(kind: &str, namespace: &str, name: &str) -> Self {
        Self { kind: kind.to_owned(), namespace: namespace.to_owned(), name: name.to_owned() }
    }

    pub fn of(object: &Value) -> Self {
        Self::new(object.kind(), object.namespace(), object.name())
    }
}

impl fmt::Display for ObjectKey {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let slash = if self.namespace.is_empty() { "" } else { "/" };
        write!(f, "{} {}{slash}{}", self.kind, self.namespace, self.name)
    }
}

pub(crate) fn title_of(object: &Value) -> String {
    ObjectKey::of(object).to_string()
}

pub(crate) fn by_key(objects: &[Value]) -> HashMap<ObjectKey, &Value> {
    objects.iter().map(|object| (ObjectKey::of(object), object)).collect()
}

/// Every place where an Argo CD Application's spec may have a source.
pub(crate) fn argo_cd_sources(spec: &Value) -> impl Iterator<Item = &Value> {
    spec.items("sources").iter().chain([&spec["source"], spec.at("sourceHydrator.drySource")])
}

/// As Helm merges values: maps by key, and all else replaced. A null stays, to remove the chart's default.
pub(crate) fn merge(base: &mut Value, over: &Value) {
    match (base.as_object_mut(), over.as_object()) {
        (Some(base), Some(over)) => {
            over.iter().for_each(|(key, value)| merge(base.entry(key).or_insert(Value::Null), value));
        }
        _ => *base = over.clone(),
    }
}

/// Sets the value at a path, making maps on the way in place of whatever else is there.
pub(crate) fn set(target: &mut Value, path: &[&str], value: Value) {
    merge(target, &path.iter().rev().fold(value, |inner, key| Value::from_iter([(*key, inner)])));
}

pub(crate) fn is_encrypted(value: &Value) -> bool {
    value.as_str().is_some_and(|text| text.starts_with("ENC["))
}

/// The keys of a Secret or ConfigMap, each with its text unless SOPS has encrypted that.
pub(crate) fn payload(object: &Value) -> impl Iterator<Item = (&String, Option<String>)> {
    let read = |value: &Value, is_base64: bool| match value.scalar("")? {
        _ if is_encrypted(value) => None,
        text if is_base64 => Some(String::from_utf8_lossy(&STANDARD.decode(text.replace('\n', "")).ok()?).into_owned()),
        text => Some(text),
    };
    let data = object.entries("data").map(move |(key, value)| (key, read(value, object.kind() == "Secret")));
    data.chain(object.entries("stringData").map(move |(key, value)| (key, read(value, false))))
}
