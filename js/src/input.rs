//! Reads what the caller passed.

use std::{collections::HashSet, fmt::Display};

use serde::Deserialize;
use serde_json::Value;
use statewarden::Settings;
use statewarden_manifests::{InputError, Manifests, Source, parse_settings};

use crate::Outcome;

/// One string, file or object from the caller.
#[derive(Deserialize)]
pub struct Text {
    pub name: String,
    pub text: String,
    pub origin: Origin,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Origin {
    /// Like a pipe to the CLI, it must hold manifests: an empty one means that whatever made it failed.
    String,
    /// Like a file given to the CLI, it may hold none.
    File,
    /// Serialised on the way here, so its lines are none that the caller has seen.
    Object,
}

/// Reads manifests, gathering the problems of all of them before it fails.
pub struct Reader<'a> {
    namespace: &'a str,
    problems: Vec<InputError>,
    objects: HashSet<String>,
}

impl<'a> Reader<'a> {
    /// `namespace` is for the objects that name none.
    pub fn new(namespace: &'a str) -> Self {
        Self { namespace, problems: Vec::new(), objects: HashSet::new() }
    }

    pub fn read(&mut self, texts: Vec<Text>) -> Manifests {
        texts.into_iter().map(|text| self.parse(text)).collect()
    }

    fn parse(&mut self, Text { name, text, origin }: Text) -> Source {
        let source = Source::parse(name, text, self.namespace);
        if origin == Origin::Object {
            self.objects.insert(source.name().to_owned());
        }
        if origin != Origin::File && source.errors().is_empty() && !source.has_manifests() {
            self.problems.push(source.no_manifests());
        }
        self.problems.extend(source.errors().iter().map(|problem| origin.place(problem.clone())));
        source
    }

    /// Fails if anything so far could not be read.
    pub fn ensure_sound(&self) -> Outcome<()> {
        if self.problems.is_empty() { Ok(()) } else { Err(self.problems.clone()) }
    }

    /// Whether the caller could look up a line in the source of this name.
    pub fn has_lines(&self, name: &str) -> bool {
        !self.objects.contains(name)
    }
}

impl Origin {
    /// Drops a position that would mean nothing to the caller.
    pub fn place(self, problem: InputError) -> InputError {
        if self == Self::Object { without_line(problem) } else { problem }
    }
}

pub fn without_line(problem: InputError) -> InputError {
    InputError::new(problem.file, problem.message)
}

/// Settings from an object, or from the text of a `statewarden.yaml`.
pub fn settings(value: Option<Value>) -> Outcome<Settings> {
    match value {
        None => Ok(Settings::default()),
        Some(Value::String(text)) => parse_settings("settings", &text).map_err(|problem| vec![problem]),
        Some(value) => Settings::from_value(&value).map_err(blame("settings")),
    }
}

/// Turns an error into a problem with the argument of this name.
pub fn blame<E: Display>(argument: &str) -> impl FnOnce(E) -> Vec<InputError> {
    move |error| vec![InputError::new(argument, error.to_string())]
}
