//! Writes new values in the style of the text around them.

use serde_json::Value;

use crate::yaml::{Node, scalar};

/// How an object's author writes.
pub(super) struct Style {
    dialect: Dialect,
    pub line_end: &'static str,
    /// One level of indentation.
    pub step: String,
}

#[derive(PartialEq)]
enum Dialect {
    Yaml,
    /// In brackets, with strings in quotes and a comma after every entry, as from `kubectl -o kyaml`.
    Kyaml,
    Json,
}

impl Style {
    pub fn of(text: &str, object: Node, line_end: &'static str) -> Self {
        let key_indent = |mapping: Node| Some(indent_at(text, mapping.children().next()?.span().start));
        let outer = key_indent(object).unwrap_or_default();
        let inner = object.children().filter(|child| child.is_mapping()).filter_map(key_indent);
        let step = inner.filter_map(|inner| inner.strip_prefix(outer)).find(|step| !step.is_empty());
        let is_quoted = |node: Node| text[node.span()].starts_with('"');
        let dialect = match object.is_flow() {
            true if object.entries().all(|(key, _)| is_quoted(key)) => Dialect::Json,
            true if object.get("kind").is_some_and(is_quoted) => Dialect::Kyaml,
            _ => Dialect::Yaml,
        };
        Self { dialect, line_end, step: step.unwrap_or("  ").to_owned() }
    }

    /// `value` on one line.
    pub fn inline(&self, value: &Value) -> String {
        match value {
            Value::String(text) if self.dialect == Dialect::Yaml => self.key(text),
            Value::Array(items) => {
                let items: Vec<_> = items.iter().map(|item| self.inline(item)).collect();
                format!("[{}]", items.join(", "))
            }
            Value::Object(map) => {
                let entry = |(key, value): (&String, _)| format!("{}: {}", self.key(key), self.inline(value));
                format!("{{{}}}", map.iter().map(entry).collect::<Vec<_>>().join(", "))
            }
            _ => value.to_string(),
        }
    }

    /// `text` without quotes if it needs none.
    pub fn key(&self, text: &str) -> String {
        let is_word = text.starts_with(|first: char| first.is_ascii_alphanumeric())
            && text.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_./%".contains(letter));
        if is_word && self.dialect != Dialect::Json && scalar::resolve(text).is_none() {
            return text.to_owned();
        }
        Value::from(text).to_string()
    }

    /// `value` inside brackets, for a key that has a line of its own if it has an `indent`.
    pub fn flow(&self, value: &Value, indent: Option<&str>) -> String {
        let (Some(indent), Dialect::Kyaml | Dialect::Json) = (indent, &self.dialect) else { return self.inline(value) };
        let inner = format!("{indent}{}", self.step);
        let nested = |value| self.flow(value, Some(&inner));
        let ([open, close], members): (_, Vec<_>) = match value {
            Value::Array(items) if !items.is_empty() => (['[', ']'], items.iter().map(nested).collect()),
            Value::Object(map) if !map.is_empty() => {
                (['{', '}'], map.iter().map(|(key, value)| format!("{}: {}", self.key(key), nested(value))).collect())
            }
            _ => return self.inline(value),
        };
        let (line_end, last_comma) = (self.line_end, if self.dialect == Dialect::Kyaml { "," } else { "" });
        let members = members.join(&format!(",{line_end}{inner}"));
        format!("{open}{line_end}{inner}{members}{last_comma}{line_end}{indent}{close}")
    }

    /// What follows the colon of a block key at `indent`: the rest of its line, or whole lines beneath it.
    pub fn block(&self, value: &Value, indent: &str) -> String {
        match value {
            Value::Object(map) if !map.is_empty() => {
                let indent = format!("{indent}{}", self.step);
                map.iter().map(|(key, value)| self.block_entry(key, value, &indent)).collect()
            }
            _ => format!(" {}", self.inline(value)),
        }
    }

    /// A line end, then a block entry.
    pub fn block_entry(&self, key: &str, value: &Value, indent: &str) -> String {
        format!("{}{indent}{}:{}", self.line_end, self.key(key), self.block(value, indent))
    }
}

/// The white space that starts the line at `offset`.
pub(super) fn indent_at(text: &str, offset: usize) -> &str {
    indent_of(&text[crate::lines::line_around(text, offset)])
}

pub(super) fn indent_of(line: &str) -> &str {
    &line[..line.len() - line.trim_ascii_start().len()]
}
