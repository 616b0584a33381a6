//! Flux's `postBuild`: `kustomize/kustomize_varsub.go` and `envsubst/` in fluxcd/pkg.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, bail, ensure};
use globset::Glob;
use serde_json::Value;
use statewarden_manifests::{limits, parse_documents};

use crate::{
    budget::Budget,
    data::{self, Data, UNKNOWN},
    error::ToolError,
    units::{Strictness, VariableSource, Variables},
};

const OPT_OUT: &str = "kustomize.toolkit.fluxcd.io/substitute";

struct Scope {
    values: BTreeMap<String, Option<String>>,
    /// Whether a source that cannot be seen may set any other.
    has_unknown_source: bool,
    strictness: Strictness,
    budget: Budget,
}

impl Variables {
    /// The objects of a build, with their variables put in.
    pub(super) fn substitute_in(&self, built: &str) -> Result<Vec<Value>> {
        let documents = parse_documents("kustomize's output", built)?;
        let scope = self.scope(&documents.iter().map(|document| &document.value).collect::<Vec<_>>());
        let is_on = self.is_always_on || scope.has_unknown_source || !scope.values.is_empty();
        let mut objects = Vec::new();
        for document in documents {
            let (text, metadata) = (&built[document.range], &document.value["metadata"]);
            let opts_out = ["labels", "annotations"].iter().any(|map| metadata[map][OPT_OUT] == "disabled");
            if !is_on || opts_out || !text.contains('$') {
                objects.push(document.value);
                continue;
            }
            let name = format!("{} {}, with its variables", document.value.kind(), document.value.name());
            objects.extend(data::objects(&name, &scope.expand(text, 0).with_context(|| name.clone())?)?);
        }
        Ok(objects)
    }

    fn scope(&self, built: &[&Value]) -> Scope {
        let mut scope = Scope {
            values: BTreeMap::new(),
            has_unknown_source: false,
            strictness: self.strictness,
            budget: Budget::new("its variables", 32),
        };
        for source in &self.sources {
            match source {
                VariableSource::Values(values) => scope.values.extend(values.clone()),
                VariableSource::Elsewhere { kind, name, is_optional } => {
                    match built.iter().find(|object| object.kind() == kind && object.name() == name) {
                        Some(own) => scope.values.extend(data::payload(own).map(|(key, value)| (key.clone(), value))),
                        None => scope.has_unknown_source |= !is_optional || kind == "Secret",
                    }
                }
            }
        }
        scope
    }
}

impl Scope {
    fn expand(&self, text: &str, depth: usize) -> Result<String> {
        ensure!(depth < limits::NESTING, "its variables are nested too deeply");
        let (mut expanded, mut rest) = (String::new(), text);
        while let Some((before, after)) = rest.split_once('$') {
            expanded += before;
            rest = if let Some(inner) = after.strip_prefix('{') {
                let end = closing_brace(inner).context("a ${ is never closed")?;
                expanded += &self.evaluate(&inner[..end], depth)?;
                &inner[end + 1..]
            } else {
                expanded.push('$');
                after.strip_prefix('$').unwrap_or(after)
            };
        }
        Ok(expanded + rest)
    }

    fn evaluate(&self, expression: &str, depth: usize) -> Result<String> {
        let (is_length, expression) = expression.strip_prefix('#').map_or((false, expression), |rest| (true, rest));
        let end = expression.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(expression.len());
        let (name, operation) = expression.split_at(end);
        ensure!(!name.is_empty(), "a ${{...}} names no variable: write $${{ to keep it as it is");
        let default = [":=", ":-", ":?", ":+", "="].iter().find_map(|sign| operation.strip_prefix(sign));
        let is_required = match self.strictness {
            Strictness::Lenient => false,
            Strictness::PlainForm => operation.is_empty() && !is_length,
            Strictness::Full => default.is_none(),
        };
        // Flux works out a default that it does not use, too.
        let default = default.map(|default| self.expand(default, depth + 1)).transpose()?;
        let value = match self.values.get(name) {
            // What reads as a name may be a part of a password.
            None if is_required => bail!(ToolError(format!(
                "the variable {name} is not set, which fails the build of this cluster's kustomize-controller: \
                set it, give it a default, or write $${{ to keep it as it is"
            ))),
            Some(Some(value)) if value.starts_with(UNKNOWN) => return Ok(value.clone()),
            Some(Some(value)) => value.replace('\n', ""),
            None if !self.has_unknown_source || default.is_some() => String::new(),
            _ => return Ok(data::placeholder(name)),
        };
        self.budget.spend(value.len())?;
        match default {
            _ if is_length => Ok(value.len().to_string()),
            Some(default) if value.is_empty() => Ok(default),
            Some(_) => Ok(value),
            None => transform(&value, &self.expand(operation, depth + 1)?, &self.budget)
                .with_context(|| format!("in ${{{name}...}}")),
        }
    }
}

fn closing_brace(text: &str) -> Option<usize> {
    let mut depth = 0;
    text.char_indices().find_map(|(position, letter)| {
        depth += i32::from(letter == '{' && text[..position].ends_with('$')) - i32::from(letter == '}');
        (depth < 0).then_some(position)
    })
}

/// The forms of Bash that Flux has.
fn transform(value: &str, operation: &str, budget: &Budget) -> Result<String> {
    const SIGNS: [&str; 14] = ["^^", "^", ",,", ",", "##", "#", "%%", "%", "//", "/#", "/%", "/", ":", ""];
    let (sign, argument) =
        SIGNS.iter().find_map(|sign| Some((*sign, operation.strip_prefix(sign)?))).unwrap_or_default();
    let (first, others) = value.split_at(value.chars().next().map_or(0, char::len_utf8));
    let (from, to) = argument.split_once('/').unwrap_or((argument, ""));
    budget.spend(match sign {
        "//" => value.matches(from).count().saturating_mul(to.len()),
        // A pattern is tried at each position.
        "#" | "##" | "%" | "%%" => value.len().saturating_mul(value.len() + argument.len()) / 8,
        _ => 0,
    })?;
    Ok(match sign {
        "" if argument.is_empty() => value.to_owned(),
        "^^" => value.to_uppercase(),
        "^" => first.to_uppercase() + others,
        ",," => value.to_lowercase(),
        "," => first.to_lowercase() + others,
        "#" | "##" | "%" | "%%" => trim(value, argument, sign)?,
        "//" => value.replace(from, to),
        "/" => value.replacen(from, to, 1),
        "/#" => value.strip_prefix(from).map_or(value.to_owned(), |rest| format!("{to}{rest}")),
        "/%" => value.strip_suffix(from).map_or(value.to_owned(), |rest| format!("{rest}{to}")),
        ":" => {
            let (start, length) =
                argument.split_once(':').map_or((argument, None), |(start, length)| (start, Some(length)));
            let start: i64 = start.trim().parse()?;
            let start =
                usize::try_from(if start < 0 { start + i64::try_from(value.len())? } else { start }).unwrap_or(0);
            value.chars().skip(start).take(length.map_or(Ok(usize::MAX), |length| length.trim().parse())?).collect()
        }
        _ => bail!("Flux has no such form of substitution"),
    })
}

/// Cuts off the shortest or the longest start or end that fits a pattern.
fn trim(value: &str, pattern: &str, sign: &str) -> Result<String> {
    let pattern = Glob::new(pattern)?.compile_matcher();
    let cuts: BTreeSet<_> = value.char_indices().map(|(position, _)| position).chain([value.len()]).collect();
    let is_start = sign.starts_with('#');
    let mut fitting =
        cuts.into_iter().filter(|cut| pattern.is_match(if is_start { &value[..*cut] } else { &value[*cut..] }));
    let cut = if matches!(sign, "#" | "%%") { fitting.next() } else { fitting.next_back() };
    Ok(cut.map_or(value, |cut| if is_start { &value[cut..] } else { &value[..cut] }).to_owned())
}
