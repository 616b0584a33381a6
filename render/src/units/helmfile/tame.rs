//! Rewrites what would run a program, decrypt or ask a service, so that it gives an unknown value.
//!
//! This only keeps such a helmfile working. It is the kernel that lets no other program start.

use std::{ops::Range, sync::LazyLock};

use regex::Regex;

use super::outline::{self, indent_of};
use crate::{
    actions::{self, pattern},
    data,
};

const ASKING: [&str; 3] = ["exec", "envExec", "fetchSecretValue"];

static VARIABLE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"\b(?:requiredEnv|env)\s+"(\w+)"|"(\w+)"\s*\|\s*(?:requiredEnv|env)\b"#));
/// A reference of vals, such as `ref+vault://`.
static REFERENCE: LazyLock<Regex> = LazyLock::new(|| pattern(r"\b(?:secret)?ref\+(\w+://)"));
/// The two events of `helmfile build`, in a list of either style.
static EVENT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?m)^(?:.*\bevents"?:.*|\s*- *["']?(?:prepare|cleanup)["']?\s*(?:#.*)?)$"#));

/// The environment variables that it reads, each with whether it fails without.
pub(super) fn variables(text: &str) -> impl Iterator<Item = (&str, bool)> {
    let found = actions::all(text).flat_map(|action| VARIABLE.captures_iter(action));
    found.filter_map(|found| Some((found.get(1).or(found.get(2))?.as_str(), found[0].contains("requiredEnv"))))
}

/// Adds what has become unknown to a list.
pub(super) fn text(written: &str, unknown: &mut Vec<String>) -> String {
    let mut text = written.to_owned();
    if actions::all(&text).flat_map(actions::tokens).any(|word| ASKING.contains(&word)) {
        unknown.push("the output of exec or fetchSecretValue".to_owned());
        let stand_in = format!("coalesce {:?}", data::placeholder("output"));
        let tamed = |action: &str| {
            actions::tokens(action).map(|it| if ASKING.contains(&it) { &stand_in } else { it }).collect()
        };
        text = actions::rewrite(&text, tamed);
    }
    if REFERENCE.is_match(&text) {
        unknown.push("the references to secrets".to_owned());
        text = REFERENCE.replace_all(&text, format!("{}-$1", data::placeholder("ref"))).into_owned();
    }
    if text.contains("hooks") && text.contains("events") {
        let off = |line: &regex::Captures| line[0].replace("prepare", "never").replace("cleanup", "never");
        text = EVENT.replace_all(&text, off).into_owned();
    }
    if text.contains("environments:") && text.contains("secrets:") { with_secrets_as_values(&text) } else { text }
}

/// An environment's `secrets` come after its `values`, and their copies are not encrypted.
fn with_secrets_as_values(text: &str) -> String {
    let lines: Vec<_> = text.lines().collect();
    let mut rewritten: Vec<_> = lines.iter().map(|line| format!("{line}\n")).collect();
    for (_, environment) in outline::environments(&lines) {
        let keys = outline::keys(&lines, environment.start + 1..environment.end);
        let list = |name: &str| keys.iter().find(|(key, _)| *key == name).map(|(_, range)| range.clone());
        let Some(secrets) = list("secrets") else { continue };
        let (lists, indent) = ([list("values"), Some(secrets.clone())], indent_of(lines[secrets.start]));
        let lists: Vec<_> = lists.into_iter().flatten().collect();
        let items: String = lists.iter().map(|list| items(&lines, list.clone(), indent)).collect();
        lists.iter().flat_map(Range::clone).for_each(|number| rewritten[number].clear());
        rewritten[lists.iter().map(|list| list.start).min().unwrap_or_default()] =
            format!("{:indent$}values:\n{items}", "");
    }
    rewritten.concat()
}

/// The items of a list, in block style and at one indentation.
fn items(lines: &[&str], list: Range<usize>, indent: usize) -> String {
    let inline = outline::entry(lines[list.start]).map_or("", |(_, rest)| rest);
    if let Some(Ok(lists)) = inline.starts_with('[').then(|| data::documents("", inline)) {
        return lists.iter().flat_map(data::Data::children).map(|item| format!("{:indent$}- {item}\n", "")).collect();
    }
    let lines = &lines[list.start + 1..list.end];
    let own = lines.iter().find(|line| line.trim_start().starts_with("- ")).map_or(0, |line| indent_of(line));
    lines.iter().map(|line| format!("{:indent$}{}\n", "", &line[own.min(indent_of(line))..])).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_environments_secrets_become_its_last_values() {
        let written = "environments:\n  a:\n    secrets: [s.yaml]\n    values:\n      - v.yaml\n      - b: 1\n        c: 2\n  \
            b:\n    secrets:\n    - t.yaml\n---\nreleases:\n  - secrets:\n      - r.yaml\n";
        let expected = "environments:\n  a:\n    values:\n    - v.yaml\n    - b: 1\n      c: 2\n    - \"s.yaml\"\n  \
            b:\n    values:\n    - t.yaml\n---\nreleases:\n  - secrets:\n      - r.yaml\n";
        assert_eq!(text(written, &mut Vec::new()), expected);
    }

    #[test]
    fn only_a_call_of_exec_is_replaced() {
        let tamed = text("exec: {{ exec \"exec\" (list .exec) }}", &mut Vec::new());
        assert_eq!(tamed, "exec: {{ coalesce \"unknown-variable-output\" \"exec\" (list .exec) }}");
    }
}
