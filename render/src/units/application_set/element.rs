//! What a generator gives for one Application.

use serde_json::{Map, Value};

use crate::{
    actions,
    data::{self, Data},
    units::unknown_fields,
};

#[derive(Clone)]
pub(super) struct Element {
    /// Outside Go templates they are flat, with dots in their keys.
    pub parameters: Value,
    /// The starts of the names of the parameters that it may have too.
    pub open: Vec<&'static str>,
    /// It stands for any number of Applications, as its generator asks a cluster or a service.
    pub is_unknown: bool,
    /// The values that the repository suggests for some of its unknown parameters, which have been put in.
    pub guesses: Vec<String>,
    /// It is made for a pull request.
    pub is_preview: bool,
}

impl Element {
    pub fn of(parameters: Value) -> Self {
        Self { parameters, open: Vec::new(), is_unknown: false, guesses: Vec::new(), is_preview: false }
    }

    /// With a placeholder for each of some parameters, given with spaces between them.
    pub fn unknown(names: &str, open: &'static str) -> Self {
        let parameters = names.split_whitespace().map(|name| (name, data::placeholder(name))).collect();
        Self { open: vec![open], is_unknown: true, ..Self::of(parameters) }
    }

    /// The other's parameters win.
    pub fn merged(mut self, other: &Self) -> Self {
        data::merge(&mut self.parameters, &other.parameters);
        self.open.extend(&other.open);
        self.guesses.extend(other.guesses.iter().cloned());
        Self {
            is_unknown: self.is_unknown || other.is_unknown,
            is_preview: self.is_preview || other.is_preview,
            ..self
        }
    }

    pub fn may_have(&self, name: &str) -> bool {
        self.open.iter().any(|start| name.starts_with(start))
    }

    /// Its parameters, with a placeholder for each other one that it may have and that a template names.
    pub fn for_template(&self, template: &Value, is_go: bool) -> Value {
        let mut parameters = self.parameters.clone();
        if self.open.is_empty() {
            return parameters;
        }
        let flat = |name: &str| (vec![name.trim().to_owned()], data::placeholder(name).into());
        let fields = match is_go {
            true => unknown_fields::named_in(template),
            false => data::texts_in(template).iter().flat_map(|text| actions::all(text)).map(flat).collect(),
        };
        for (keys, value) in fields.into_iter().filter(|(keys, _)| self.may_have(&keys.join("."))) {
            unknown_fields::add(&mut parameters, &keys, value);
        }
        parameters
    }
}

pub(super) fn flattened(value: &Value) -> Value {
    fn add(prefix: &str, value: &Value, flat: &mut Map<String, Value>) {
        let mut below = |key: &str, inner| {
            add(&if prefix.is_empty() { key.to_owned() } else { format!("{prefix}.{key}") }, inner, flat)
        };
        match value {
            Value::Object(entries) => entries.iter().for_each(|(key, inner)| below(key, inner)),
            Value::Array(items) => {
                items.iter().enumerate().for_each(|(position, item)| below(&position.to_string(), item))
            }
            _ => flat.extend(value.scalar("").map(|text| (prefix.to_owned(), text.into()))),
        }
    }
    let mut flat = Map::new();
    add("", value, &mut flat);
    flat.into()
}

/// As a DNS name.
pub(super) fn normalized(name: &str) -> String {
    let letters = name.to_lowercase().replace(|c: char| !c.is_ascii_alphanumeric() && !"-.".contains(c), "-");
    letters.trim_matches(['-', '.']).to_owned()
}
