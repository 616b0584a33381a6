//! The values of a Flux HelmRelease: `chartutil/values.go` in fluxcd/pkg.

use anyhow::{Context, Result};
use serde_json::Value;

use super::{
    assignment::{Assignment, Segment},
    planner::Planner,
    recipe::Recipe,
};
use crate::{
    budget::Budget,
    data::{self, Data},
};

struct Merger {
    values: Value,
    inline: Value,
    integers: Vec<Assignment>,
    budget: Budget,
}

/// With the flags that Helm needs beside them.
pub(super) fn of(definition: &Value, planner: &Planner, recipe: &mut Recipe) -> (Value, Vec<String>) {
    let inline = definition.at("spec.values");
    let mut merger = Merger {
        values: data::empty_map(),
        inline: if inline.is_object() { inline.clone() } else { data::empty_map() },
        integers: Vec::new(),
        budget: Budget::new("the values at its target paths", 32),
    };
    for reference in definition.items("spec.valuesFrom") {
        let [kind, name] = ["kind", "name"].map(|key| reference.text(key).unwrap_or_default());
        let key = reference.text("valuesKey").unwrap_or("values.yaml");
        let title = format!("{key} of {kind} {name}");
        let source = planner.find(kind, definition.namespace(), name, recipe);
        let entry = source.as_ref().and_then(|source| data::payload(source).filter(|(own, _)| *own == key).last());
        if entry.is_none() && reference.is_true("optional") && (source.is_some() || kind != "Secret") {
            continue;
        }
        match (entry.and_then(|(_, text)| text), reference.text("targetPath")) {
            (Some(text), None) if !text.starts_with(data::UNKNOWN) => {
                recipe.attempt(|_| data::map_in(&title, &text).map(|layer| data::merge(&mut merger.values, &layer)));
            }
            (_, None) => drop(recipe.unknown.insert(title)),
            (text, Some(path)) => {
                let text = text.unwrap_or_else(|| {
                    recipe.unknown.insert(title.clone());
                    data::placeholder(key)
                });
                let parsed = assignments(path, &text, reference.is_true("literal"));
                if kind == "Secret" {
                    recipe.secret_values.extend(parsed.iter().flatten().map(|assignment| assignment.value.clone()));
                }
                let set = parsed.and_then(|all| merger.assign(all));
                recipe.attempt(|_| set.with_context(|| format!("cannot set {path} to {title}")));
            }
        }
    }
    let Merger { mut values, inline, integers, .. } = merger;
    data::merge(&mut values, &inline);
    let flags = integers.iter().filter_map(|assignment| assignment.integer_flag(&values)).collect();
    (values, flags)
}

/// Flux takes a value in quotes as text, and any other as `--set` would.
fn assignments(path: &str, text: &str, is_literal: bool) -> Result<Vec<Assignment>> {
    const QUOTES: [char; 2] = ['"', '\''];
    if is_literal {
        return Ok(vec![Assignment::literal(path, text)?]);
    }
    let is_quoted = QUOTES.iter().any(|quote| text.starts_with(*quote) && text.ends_with(*quote));
    Assignment::parse_all(&format!("{path}={}", if is_quoted { text.trim_matches(QUOTES) } else { text }), is_quoted)
}

impl Merger {
    /// Flux merges the inline values in before each target path, and again at the end.
    fn assign(&mut self, assignments: Vec<Assignment>) -> Result<()> {
        let shared: Vec<_> = assignments.iter().map(|assignment| self.is_shared(&assignment.path)).collect();
        data::merge(&mut self.values, &self.inline);
        for (assignment, is_shared) in assignments.into_iter().zip(shared) {
            assignment.apply(&mut self.values, &self.budget)?;
            if is_shared {
                assignment.apply(&mut self.inline, &self.budget)?;
            }
            if assignment.value.is_i64() {
                self.integers.push(assignment);
            }
        }
        Ok(())
    }

    /// Whether a path leads into a part of the inline values that Flux's merge does not copy: a list, or a map where
    /// there is none yet. Setting it edits the inline values too, and only so does a target path beat them.
    fn is_shared(&self, path: &[Segment]) -> bool {
        let (mut inline, mut earlier) = (&self.inline, &self.values);
        for (segment, next) in path.iter().zip(&path[1..]) {
            [inline, earlier] = [inline, earlier].map(|value| segment.of(value).unwrap_or(&Value::Null));
            match inline {
                Value::Object(_) if earlier.is_object() => {}
                Value::Object(_) => return true,
                _ => return next.of(inline).is_some(),
            }
        }
        false
    }
}
