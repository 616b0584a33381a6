//! The values that a container is given: in variables, flags and mounted files.

use std::cell::Cell;

use base64::{Engine as _, engine::general_purpose::STANDARD};

use super::{Process, is_within};
use crate::model::{Field, Json, Kind, Object};

/// Stands in a value for what differs from one pod to its replacement.
pub(crate) const EACH_POD: &str = "<pod>";

/// Variables may refer to each other so that a short text grows beyond any memory.
const MOST_EXPANSIONS: u32 = 16;

/// It has no `Debug`, as it may be a password.
#[derive(Clone)]
pub(crate) struct Value {
    /// With words in angle brackets for each part that cannot be seen.
    pub text: String,
    pub visibility: Visibility,
    /// Where the workload gives it.
    pub field: Field,
    /// The key of the Secret or ConfigMap that holds it.
    pub source: Option<(Object, Field)>,
}

/// How much of a value is known, from the most to the least.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Visibility {
    Plain,
    /// Known, from a Secret.
    Secret,
    /// Set, from a source that is not at hand.
    Unseen,
    /// Unset, unless such a source sets it.
    Perhaps,
}

impl Value {
    pub fn plain(text: impl Into<String>, field: Field) -> Self {
        Self { text: text.into(), visibility: Visibility::Plain, field, source: None }
    }

    pub fn is_known(&self) -> bool {
        self.visibility <= Visibility::Secret
    }

    /// The user that it names by number. Messages show that, so one from a Secret counts as unknown.
    pub fn user(&self) -> Option<i64> {
        self.text.parse().ok().filter(|_| self.visibility == Visibility::Plain)
    }
}

impl Process<'_> {
    /// None if it is known to be unset.
    pub fn variable(&self, name: &str) -> Option<Value> {
        self.among_first(usize::MAX, name, &Cell::new(MOST_EXPANSIONS))
    }

    /// The first of these variables that is set, or else may be. Entrypoints take an empty one as unset.
    pub fn first_of<'n>(&self, names: impl IntoIterator<Item = &'n str>) -> Option<Value> {
        let values = names.into_iter().filter_map(|name| self.variable(name)).filter(|value| !value.text.is_empty());
        values.min_by_key(|value| value.visibility == Visibility::Perhaps)
    }

    /// Whether one of these variables is known to be set.
    pub fn sets(&self, names: &[&str]) -> bool {
        self.first_of(names.iter().copied()).is_some_and(|value| value.visibility != Visibility::Perhaps)
    }

    /// Whether a variable is known to hold one of these values.
    pub fn holds(&self, name: &str, values: &[&str]) -> bool {
        self.variable(name).is_some_and(|value| values.contains(&value.text.as_str()))
    }

    /// Whether an argument, or a value that is written in `env`, holds this path or one below it.
    pub fn names(&self, path: &str) -> bool {
        self.variables_naming(path).next().is_some() || self.container.words().any(|word| names(word, path))
    }

    /// The entries of `env` that do.
    pub fn variables_naming(&self, path: &str) -> impl Iterator<Item = &str> {
        let entries = self.container.at("env").items().iter();
        let naming = entries.filter(move |entry| entry["value"].text().is_some_and(|text| names(text, path)));
        naming.filter_map(|entry| entry["name"].text())
    }

    /// What follows the last use of a flag, after `=` or as the next word.
    pub fn flag(&self, flag: &str) -> Option<Value> {
        let (mut words, mut found) = (self.container.words(), None);
        while let Some(word) = words.next() {
            match word.strip_prefix(flag) {
                Some("") => found = words.next(),
                Some(rest) => found = rest.strip_prefix('=').or(found),
                None => {}
            }
        }
        found.map(|word| self.argument(word))
    }

    /// A word of the command line, as the program will get it.
    pub fn argument(&self, word: &str) -> Value {
        let key = if self.container.at("args").is_empty() { "command" } else { "args" };
        let value = Value::plain(word.trim_matches(['"', '\'', ';']), self.container.field().key(key));
        self.expand(value, usize::MAX, &Cell::new(MOST_EXPANSIONS))
    }

    /// The text of the file that a value names, as a shell reads it.
    pub fn file(&self, path: &Value) -> Value {
        let place = self.locate(&path.text);
        let volume = match place.mount {
            Some((_, mounted)) if path.is_known() => mounted.source,
            _ => &Json::Null,
        };
        let file = place.inner.trim_start_matches('/');
        let sources = volume.at("projected.sources").items().iter().chain([volume]);
        let keys = sources.filter_map(|source| {
            let (kind, reference) = referred(source, ["secret", "configMap"])?;
            let key = match reference["items"].items() {
                [] => file,
                items => items.iter().find(|item| item["path"] == file)?["key"].text()?,
            };
            let name = reference["secretName"].text().or(reference["name"].text())?;
            Some(self.key_of(kind, name, key, path.field.clone()))
        });
        match keys.min_by_key(|value| value.visibility) {
            Some(value) => Value { text: value.text.trim_end_matches('\n').to_owned(), ..value },
            None => Value {
                text: format!("<{}>", path.text),
                visibility: path.visibility.max(Visibility::Unseen),
                ..path.clone()
            },
        }
    }

    /// The first pod's name, where it has a lasting one.
    pub fn pod_name(&self) -> String {
        let workload = self.container.workload;
        if workload.object.is(Kind::StatefulSet) { workload.first_pod_name() } else { EACH_POD.into() }
    }

    /// A text with its variables put in, unless that would show a Secret.
    pub(super) fn expanded_name(&self, text: &str) -> String {
        let value = self.expand(Value::plain(text, Field::default()), usize::MAX, &Cell::new(MOST_EXPANSIONS));
        if value.visibility == Visibility::Plain { value.text } else { text.to_owned() }
    }

    /// An entry of `env` sees only those before it, and overrides `envFrom`.
    fn among_first(&self, count: usize, name: &str, budget: &Cell<u32>) -> Option<Value> {
        let entries = self.container.at("env").items();
        let Some(position) = entries[..count.min(entries.len())].iter().rposition(|entry| entry["name"] == name) else {
            return self.imported(name);
        };
        let (entry, field) = (&entries[position], self.container.field().key("env").index(position).key("name"));
        let from = &entry["valueFrom"];
        if !from.is_map() {
            return Some(self.expand(
                Value::plain(entry["value"].scalar().unwrap_or_default(), field),
                position,
                budget,
            ));
        }
        if let Some((kind, reference)) = referred(from, ["secretKeyRef", "configMapKeyRef"]) {
            let [name, key] = ["name", "key"].map(|part| reference[part].text().unwrap_or_default());
            return Some(self.key_of(kind, name, key, field));
        }
        Some(match from.at("fieldRef.fieldPath").text().unwrap_or("a resource") {
            "metadata.name" => Value::plain(self.pod_name(), field),
            "metadata.namespace" => Value::plain(self.object().namespace(), field),
            "metadata.uid" | "status.podIP" => Value::plain(EACH_POD, field),
            other => Value { visibility: Visibility::Unseen, ..Value::plain(format!("<{other}>"), field) },
        })
    }

    /// The last source in `envFrom` that has the name wins.
    fn imported(&self, name: &str) -> Option<Value> {
        let mut doubt: Option<Value> = None;
        for (position, entry) in self.container.at("envFrom").items().iter().enumerate().rev() {
            let Some((kind, reference)) = referred(entry, ["secretRef", "configMapRef"]) else { continue };
            let Some(key) = name.strip_prefix(entry["prefix"].text().unwrap_or_default()) else { continue };
            let source = reference["name"].text().unwrap_or_default();
            let field = self.container.field().key("envFrom").index(position);
            let value = self.key_of(kind, source, key, field);
            if value.is_known() {
                return Some(doubt.map_or(value, |doubt| Value { visibility: Visibility::Unseen, ..doubt }));
            }
            if doubt.is_none() && !(self.sources)(kind, source).is_some_and(|source| source.shows_payload()) {
                doubt = Some(Value { visibility: Visibility::Perhaps, ..value });
            }
        }
        doubt
    }

    fn key_of(&self, kind: Kind, name: &str, key: &str, field: Field) -> Value {
        let read = |object: Object| {
            let map = if object.at("stringData")[key].is_null() { "data" } else { "stringData" };
            let written = object.at(map)[key].scalar()?;
            let text = if (kind, map) == (Kind::Secret, "data") { decoded(&written)? } else { written.into_owned() };
            Some((text, (object, Field::at(map).key(key))))
        };
        match (self.sources)(kind, name).and_then(read) {
            Some((text, source)) => {
                let visibility = if kind == Kind::Secret { Visibility::Secret } else { Visibility::Plain };
                Value { text, visibility, field, source: Some(source) }
            }
            None => {
                Value { visibility: Visibility::Unseen, ..Value::plain(format!("<{key} of {kind} {name}>"), field) }
            }
        }
    }

    /// Puts in each `$(NAME)`, as the kubelet does. One that names nothing stays.
    fn expand(&self, mut value: Value, count: usize, budget: &Cell<u32>) -> Value {
        let written = std::mem::take(&mut value.text);
        let mut rest = written.as_str();
        while let Some((before, (name, after))) = rest.split_once("$(").and_then(|(a, b)| Some((a, b.split_once(')')?)))
        {
            let Some(left) = budget.get().checked_sub(1) else {
                value.visibility = value.visibility.max(Visibility::Unseen);
                break;
            };
            budget.set(left);
            let is_escaped = before.ends_with('$');
            match self.among_first(count, name, budget) {
                Some(part) if !is_escaped => {
                    value.text.extend([before, &part.text]);
                    value.visibility = value.visibility.max(part.visibility.min(Visibility::Unseen));
                    value.source = value.source.or(part.source);
                }
                _ => value.text += &rest[..rest.len() - after.len()],
            }
            rest = after;
        }
        value.text += rest;
        value
    }
}

/// The reference that an entry holds, under its key for a Secret or else under that for a ConfigMap.
fn referred<'a>(entry: &'a Json, [secret, config_map]: [&str; 2]) -> Option<(Kind, &'a Json)> {
    [(Kind::Secret, &entry[secret]), (Kind::ConfigMap, &entry[config_map])].into_iter().find(|(_, to)| to.is_map())
}

/// The API server skips line breaks. Two values that differ only in bytes that are no text compare as equal.
fn decoded(base64: &str) -> Option<String> {
    Some(String::from_utf8_lossy(&STANDARD.decode(base64.replace(['\r', '\n'], "")).ok()?).into_owned())
}

fn names(text: &str, path: &str) -> bool {
    text.split(|letter: char| letter.is_whitespace() || "=,:;\"'".contains(letter)).any(|part| is_within(part, path))
}
