//! Fills an ApplicationSet's templates: `applicationset/utils/utils.go` in argoproj/argo-cd.

use anyhow::Result;
use serde_json::{Value, json};

use super::planner::TemplateEngine;
use crate::data::{self, Data};

/// Each value with its parameters put into every text in it, keys too.
pub(super) fn filled(jobs: &[(Value, &Value)], is_go: bool, engine: TemplateEngine) -> Result<Vec<Value>> {
    // Outside Go templates, an action that names no parameter stays as it is.
    let simply = |text: &str, parameters| fill(text, parameters, is_go, |action| (!is_go).then(|| action.to_owned()));
    let mut hard = Vec::new();
    for (value, parameters) in jobs {
        map_texts(value, &mut |text| {
            hard.extend(simply(text, parameters).is_none().then(|| json!({"text": text, "parameters": parameters})));
            String::new()
        });
    }
    let mut answers = if hard.is_empty() { Vec::new() } else { engine(&hard)? }.into_iter();
    let mut answer = |text: &str, parameters| simply(text, parameters).or_else(|| answers.next()).unwrap_or_default();
    Ok(jobs.iter().map(|(value, parameters)| map_texts(value, &mut |text| answer(text, parameters))).collect())
}

/// The same with a stand-in for each action that does more than name a known parameter.
pub(super) fn roughly_filled(jobs: &[(Value, &Value)], is_go: bool) -> Vec<Value> {
    let roughly = |text: &str, parameters| fill(text, parameters, is_go, |action| Some(data::stand_in(action)));
    jobs.iter()
        .map(|(value, parameters)| map_texts(value, &mut |text| roughly(text, parameters).unwrap_or_default()))
        .collect()
}

/// `otherwise` is given, with its braces, each action that is not just the name of a parameter.
fn fill(text: &str, parameters: &Value, is_go: bool, otherwise: impl Fn(&str) -> Option<String>) -> Option<String> {
    let (mut filled, mut rest) = (String::new(), text);
    while let Some((before, (action, after))) = rest.split_once("{{").and_then(|(a, b)| Some((a, b.split_once("}}")?)))
    {
        let value = match action.trim().strip_prefix('.') {
            _ if !is_go => parameters[action.trim()].scalar(""),
            Some(path) if path.chars().all(|c| c.is_alphanumeric() || "._".contains(c)) => parameters.scalar(path),
            _ => None,
        };
        filled += before;
        filled += &value.or_else(|| otherwise(&rest[before.len()..rest.len() - after.len()]))?;
        rest = after;
    }
    Some(filled + rest)
}

fn map_texts(value: &Value, fill: &mut impl FnMut(&str) -> String) -> Value {
    match value {
        Value::String(text) => fill(text).into(),
        Value::Array(items) => items.iter().map(|item| map_texts(item, fill)).collect(),
        Value::Object(entries) => entries.iter().map(|(key, inner)| (fill(key), map_texts(inner, fill))).collect(),
        other => other.clone(),
    }
}
