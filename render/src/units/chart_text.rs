//! What a chart of the repository may make, from the text of its files and values.

use std::{collections::HashSet, sync::LazyLock};

use regex::Regex;

use crate::{actions::pattern, source::Blob};

static FIELD: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(kind|namespace)"?:[ \t]*["']?([^\n"'{,}]*)(\{\{[^\n]*)?"#));

#[derive(Default)]
pub(super) struct ChartText {
    files: Vec<Blob>,
    kinds: HashSet<String>,
    /// An action gives some kind, which may then be any word of the chart or its values.
    has_computed_kind: bool,
    namespaces: HashSet<String>,
    /// One is put together from parts.
    has_computed_namespace: bool,
}

impl ChartText {
    pub fn add_file(&mut self, blob: &Blob) {
        self.add(blob.utf8());
        self.files.push(blob.clone());
    }

    /// Values may hold whole manifests too.
    pub fn add(&mut self, text: &str) {
        for found in FIELD.captures_iter(text) {
            let (literal, action) = (found[2].split(" #").next().unwrap_or_default().trim(), found.get(3));
            if &found[1] == "kind" {
                self.add_kind(literal);
                self.has_computed_kind |= action.is_some();
                continue;
            }
            self.namespaces.insert(literal.to_owned());
            self.has_computed_namespace |= action.is_some_and(|action| {
                let after = action
                    .as_str()
                    .split_once("}}")
                    .map_or("", |(_, after)| after)
                    .trim_matches([' ', '"', '\'', '\r']);
                !literal.is_empty()
                    || !after.is_empty()
                    || ["print", "cat ", "replace", "trim"].iter().any(|it| action.as_str().contains(it))
            });
        }
    }

    pub fn add_kind(&mut self, kind: &str) {
        self.kinds.insert(kind.to_owned());
    }

    /// `values` has the keys and values that it is given.
    pub fn has_kind(&self, kind: &str, values: &HashSet<String>) -> bool {
        let is_a_word = || values.contains(kind) || self.mentions(kind);
        !self.files.is_empty() && (self.kinds.contains(kind) || (self.has_computed_kind && is_a_word()))
    }

    pub fn may_be_in(&self, namespace: &str) -> bool {
        !self.files.is_empty() && (self.has_computed_namespace || self.namespaces.contains(namespace))
    }

    pub fn mentions(&self, words: &str) -> bool {
        self.files.iter().any(|blob| blob.utf8().contains(words))
    }
}
