//! Fills an ApplicationSet's templates: `applicationset/utils/utils.go` in argoproj/argo-cd.

use anyhow::{Result, bail};
use serde_json::{Value, json};

use super::element::Element;
use crate::{
    actions,
    budget::{Budget, weight},
    data::{self, Data, map_texts},
    error::Misconfiguration,
    units::planner::TemplateEngine,
};

/// Each value with its parameters put into every text in it, keys too.
///
/// Without an engine, each action that does more than name a known parameter becomes a placeholder.
pub(super) fn filled(
    jobs: &[(&Value, Value)],
    is_go: bool,
    engine: Option<TemplateEngine>,
    budget: &Budget,
) -> Result<Vec<Value>> {
    let otherwise = |action: &str| match engine {
        None => Some(data::placeholder(action)),
        // Outside Go templates, an action that names no parameter stays as it is.
        Some(_) => (!is_go).then(|| action.to_owned()),
    };
    let (mut simple, mut hard) = (Vec::new(), Vec::new());
    for (value, parameters) in jobs {
        budget.spend(weight(value))?;
        for text in data::texts_in(value) {
            let filled = fill(&text, parameters, is_go, otherwise, budget)?;
            if filled.is_none() {
                budget.spend(weight(parameters))?;
                hard.push(json!({"text": text, "parameters": parameters}));
            }
            simple.push(filled);
        }
    }
    let answers = match engine {
        Some(engine) if !hard.is_empty() => engine(&hard)?,
        _ => Vec::new(),
    };
    let (mut simple, mut answers) = (simple.into_iter(), answers.into_iter());
    let mut next = |_: &str| simple.next().flatten().or_else(|| answers.next()).unwrap_or_default();
    Ok(jobs.iter().map(|(value, _)| map_texts(value, &mut next)).collect())
}

/// For `missingkey=error`. A text that does more than name parameters may guard them, and is let through.
pub(super) fn ensure_no_missing_key(value: &Value, element: &Element) -> Result<()> {
    let parameters = element.for_template(value, true);
    for text in data::texts_in(value) {
        let paths: Option<Vec<_>> = actions::all(&text).map(path_in).collect();
        let is_missing = |path: &&str| parameters.pointer(&format!("/{}", path.replace('.', "/"))).is_none();
        if let Some(path) = paths.into_iter().flatten().find(is_missing) {
            bail!(Misconfiguration(format!("its template names .{path}, which a generator does not give")));
        }
    }
    Ok(())
}

/// That of the parameter, if a Go action only names one.
fn path_in(action: &str) -> Option<&str> {
    let is_plain = |path: &&str| !path.is_empty() && path.chars().all(|c| c.is_alphanumeric() || "._".contains(c));
    action.trim().strip_prefix('.').filter(is_plain)
}

/// A value with those parameters put in that an element has. All other actions stay.
pub(super) fn partly_filled(value: &Value, element: &Element, is_go: bool, budget: &Budget) -> Result<Value> {
    let keep = |action: &str| Some(action.to_owned());
    let texts = data::texts_in(value).into_iter().map(|text| fill(&text, &element.parameters, is_go, keep, budget));
    let mut texts = texts.collect::<Result<Vec<_>>>()?.into_iter().flatten();
    Ok(map_texts(value, &mut |_| texts.next().unwrap_or_default()))
}

/// `otherwise` is given, with its braces, each action that is not just the name of a parameter.
fn fill(
    text: &str,
    parameters: &Value,
    is_go: bool,
    otherwise: impl Fn(&str) -> Option<String>,
    budget: &Budget,
) -> Result<Option<String>> {
    let (mut filled, mut rest) = (String::new(), text);
    while let Some((before, (action, after))) = rest.split_once("{{").and_then(|(a, b)| Some((a, b.split_once("}}")?)))
    {
        let value = match is_go {
            true => path_in(action).and_then(|path| parameters.scalar(path)),
            false => parameters[action.trim()].scalar(""),
        };
        let Some(value) = value.or_else(|| otherwise(&rest[before.len()..rest.len() - after.len()])) else {
            return Ok(None);
        };
        budget.spend(value.len())?;
        filled.extend([before, &value]);
        rest = after;
    }
    Ok(Some(filled + rest))
}
