//! Gives a template a placeholder for each field that it names and that only a running controller would know.

use serde_json::{Value, json};

use crate::{actions, data};

/// Each field that the Go templates in a value name, as its keys and with a placeholder for it.
pub(super) fn named_in(template: &Value) -> Vec<(Vec<String>, Value)> {
    let mut fields = Vec::new();
    for action in data::texts_in(template).iter().flat_map(|text| actions::all(text)) {
        let words: Vec<_> = actions::tokens(action).filter(|token| !token.trim().is_empty()).collect();
        for (position, word) in words.iter().enumerate() {
            let Some(path) = word.trim_start_matches('$').strip_prefix('.') else { continue };
            let mut keys: Vec<_> = path.split('.').filter(|key| !key.is_empty()).map(str::to_owned).collect();
            let (before, after) = (&words[..position], &words[position + 1..]);
            if matches!(before.last(), Some(&("index" | "get"))) {
                keys.extend(after.iter().map_while(|word| Some(word.strip_prefix('"')?.strip_suffix('"')?.to_owned())));
            }
            let Some(last) = keys.last() else { continue };
            let is_list = words.iter().take(2).any(|word| *word == "range");
            let value = if is_list { json!([]) } else { data::placeholder(last).into() };
            fields.push((keys, value));
        }
    }
    // A field that has fields of its own is a map.
    fields.sort_by_key(|(keys, _)| std::cmp::Reverse(keys.len()));
    fields
}

/// Sets a field unless it, or something other than a map above it, is there.
pub(super) fn add(parameters: &mut Value, keys: &[String], value: Value) {
    match keys {
        [] if parameters.is_null() => *parameters = value,
        [key, rest @ ..] if rest.len() < 32 && (parameters.is_object() || parameters.is_null()) => {
            add(&mut parameters[key], rest, value);
        }
        _ => {}
    }
}
