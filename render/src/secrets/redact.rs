//! Takes secrets out of an error message. Renderers quote their input, whole, cut up or escaped.

use std::{collections::BTreeSet, sync::LazyLock};

use base64::{Engine, engine::general_purpose::STANDARD};
use regex::Regex;
use serde_json::Value;

use super::mask::is_argo_cd_cluster;
use crate::{
    actions::pattern,
    data::{self, Data, UNKNOWN},
    paths,
};

const HIDDEN: &str = "***";
/// A shorter secret is a part of too many words, and is hidden only where it stands alone.
const MIN_SUBSTRING_LENGTH: usize = 8;
/// Parts of the keys, in a chart's values and the like, under which a secret is usually found.
const SECRET_KEY_WORDS: [&str; 9] =
    ["pass", "pwd", "secret", "token", "credential", "apikey", "accesskey", "privatekey", "dsn"];
/// Keys whose text is YAML itself.
const NESTED: [&str; 7] =
    ["patch", "patches", "patchesStrategicMerge", "jsonOp", "values", "generators", "transformers"];

/// A map of values as Go prints it. Brackets in them do not pair up, so it reaches as far as it may.
static GO_MAP: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?s)\bmap\[[^\]:]*:(?:.*\]|.*)"));

/// The secrets among a render's inputs.
#[derive(Default)]
pub(crate) struct Redaction {
    whole: BTreeSet<String>,
    /// Their words.
    pieces: BTreeSet<String>,
}

impl Redaction {
    /// Adds a text that is secret as a whole, or after the `=` of each line.
    pub fn add_text(&mut self, text: &str) {
        for line in text.lines() {
            let assignment =
                line.split_once('=').filter(|(key, value)| is_variable(key) && !value.trim_matches('=').is_empty());
            self.add_secret(assignment.map_or(line, |(_, value)| value));
        }
        if !text.is_empty() {
            self.whole.insert(STANDARD.encode(text));
        }
    }

    /// Adds what looks secret in a template, or in YAML with a mistake in it, which is just what a renderer will quote.
    pub fn add_lines(&mut self, text: &str) {
        let (is_of_secret, mut is_payload) = (text.contains("kind: Secret"), false);
        for (key, value) in text.lines().filter_map(|line| line.split_once(':')) {
            if !key.starts_with([' ', '\t']) {
                is_payload = is_of_secret && matches!(key, "data" | "stringData");
            }
            let action = value.split_once("{{").map(|(_, action)| action.trim_matches([' ', '-', '}', '"']));
            let is_literal = !action.is_some_and(|action| action.contains(['.', '$', ' ']));
            let key = key.trim_start_matches([' ', '\t', '-']);
            if (is_payload || looks_secret(key) || key == "value") && is_literal && !key.contains([' ', '{']) {
                self.add_secret(value.trim());
            }
        }
    }

    /// Adds what is secret in a manifest, a kustomization, a patch or a chart's values.
    pub fn add(&mut self, value: &Value) {
        self.search("", value, false, 0);
    }

    /// Adds data of which every value is secret.
    pub fn add_all(&mut self, value: &Value) {
        self.search("", value, true, 0);
    }

    /// The words of a path are no secret, though a secret may have them too.
    pub fn spare(&mut self, path: &str) {
        for word in path.split(is_separator) {
            self.pieces.remove(word);
        }
    }

    /// For a message that may have a secret in it by way of a variable, and so whole.
    pub fn of_message(&self, message: &str) -> String {
        hide(message, &self.whole)
    }

    /// For what a renderer says.
    pub fn of_tool_error(&self, message: &str) -> String {
        hide(&hide(&GO_MAP.replace(message, format!("map[{HIDDEN}]")), &self.whole), &self.pieces)
    }

    fn add_secret(&mut self, secret: &str) {
        // Such as a helmfile has under `secrets`.
        let is_a_file = paths::is_yaml(secret.trim_end_matches([']', '"', '\''])) && !secret.contains([' ', '@']);
        if is_a_file
            || secret.starts_with(UNKNOWN)
            || statewarden::internals::is_encrypted(secret)
            || matches!(secret, "" | "true" | "false")
        {
            return;
        }
        self.pieces.extend(secret.split(is_separator).filter(|piece| piece.len() > 1).map(str::to_owned));
        self.whole.extend([secret.to_owned(), STANDARD.encode(secret)]);
    }

    fn search(&mut self, key: &str, value: &Value, is_secret: bool, depth: usize) {
        match value {
            // It describes secrets in prose, and has none.
            Value::Object(_) if value.kind() == "CustomResourceDefinition" => {}
            // Its name and its labels are in the names and paths of its Applications.
            Value::Object(_) if is_argo_cd_cluster(value) => {
                for (key, text) in data::payload(value) {
                    let is_public = matches!(key.as_str(), "name" | "server" | "project");
                    self.search_text(key, &text.unwrap_or_default(), !is_public, depth);
                }
            }
            Value::Object(entries) => {
                let is_of_secret = value.kind().starts_with("Secret") || value.at("target.kind") == "Secret";
                // A variable or a parameter has a name and a value, and an operation of a patch a path and a value.
                let path = value.text("path").unwrap_or_default();
                let is_named_so = value.text("name").is_some_and(looks_secret)
                    || looks_secret(path)
                    || path.starts_with("/data")
                    || path.starts_with("/stringData");
                for (key, inner) in entries {
                    let is_secret = match key.as_str() {
                        "stringData" => true,
                        "data" | "literals" if is_of_secret => true,
                        "value" if is_named_so => true,
                        "secretGenerator" => {
                            for entry in inner.items("") {
                                self.search("literals", &entry["literals"], true, depth);
                            }
                            continue;
                        }
                        key => is_secret || looks_secret(key),
                    };
                    self.search(key, inner, is_secret, depth);
                }
            }
            Value::Array(items) => items.iter().for_each(|item| self.search(key, item, is_secret, depth)),
            _ => self.search_text(key, &value.scalar("").unwrap_or_default(), is_secret, depth),
        }
    }

    fn search_text(&mut self, key: &str, text: &str, is_secret: bool, depth: usize) {
        if is_secret {
            self.add_text(text);
            if let Some(decoded) = STANDARD.decode(text).ok().and_then(|bytes| String::from_utf8(bytes).ok()) {
                self.add_text(&decoded);
            }
        } else if let Some((_, rest)) = text.split_once("://") {
            if let Some((user, _)) = rest.split('/').next().and_then(|authority| authority.rsplit_once('@')) {
                self.add_secret(if user == "git" { "" } else { user });
            }
        } else if let Some((_, value)) =
            text.split_once('=').filter(|(name, _)| is_variable(name) && looks_secret(name))
        {
            self.add_text(value);
        }
        let is_nested = NESTED.contains(&key) || key.ends_with(".yaml");
        if is_nested && depth < 4 {
            match data::documents("", text) {
                Ok(documents) => documents.iter().for_each(|inner| self.search("", inner, false, depth + 1)),
                // Nothing shows which part of it is secret.
                Err(_) => self.add_text(text),
            }
        }
    }
}

fn hide(text: &str, secrets: &BTreeSet<String>) -> String {
    let mut is_hidden = vec![false; text.len()];
    for (start, secret) in secrets.iter().flat_map(|secret| text.match_indices(secret)) {
        let (before, end) = (&text[..start], start + secret.len());
        // It may follow an escape, such as `\n`.
        let is_at_start = !before.ends_with(char::is_alphanumeric) || before.chars().nth_back(1) == Some('\\');
        if secret.len() >= MIN_SUBSTRING_LENGTH || (is_at_start && !text[end..].starts_with(char::is_alphanumeric)) {
            is_hidden[start..end].fill(true);
        }
    }
    let mut shown = String::new();
    for (position, letter) in text.char_indices() {
        if !is_hidden[position] {
            shown.push(letter);
        } else if position == 0 || !is_hidden[position - 1] {
            shown += HIDDEN;
        }
    }
    shown
}

/// Not `secretName`, `existingSecret` or `secretKeyRef`, which only refer to one.
fn looks_secret(key: &str) -> bool {
    let key = key.to_lowercase().replace(['_', '-'], "");
    let is_reference = ["name", "namespace", "ref"].iter().any(|end| key.ends_with(end)) || key.starts_with("existing");
    !is_reference && SECRET_KEY_WORDS.iter().any(|word| key.contains(word))
}

/// A password may have a `=` in it, so only a word in one case counts.
fn is_variable(name: &str) -> bool {
    let is_of_one_case = name == name.to_uppercase() || name == name.to_lowercase();
    is_of_one_case && name.chars().all(|letter| letter.is_ascii_alphabetic() || "_-.".contains(letter))
}

fn is_separator(letter: char) -> bool {
    !letter.is_alphanumeric()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_secret_is_hidden_wherever_it_is_written_and_however_it_is_cut() {
        let patch = "- {op: replace, path: /stringData/a, value: 'x,Zq81w'}";
        for input in [
            json!({"kind": "Secret", "stringData": {"a": "x,Zq81w"}}),
            json!({"kind": "Secret", "data": {"a": STANDARD.encode("x,Zq81w")}}),
            json!({"secretGenerator": [{"name": "db", "literals": ["a=x,Zq81w"]}]}),
            json!({"secretGenerator": [{"name": "db", "literals": ["a:Zq81w"]}]}),
            json!({"patches": [{"patch": patch}]}),
            json!({"patches": [{"patch": "{{{ a: Zq81w"}]}),
            json!({"auth": {"rootPassword": "Zq81w"}}),
            json!({"env": [{"name": "DB_PASSWORD", "value": "Zq81w"}]}),
            json!({"url": "postgres://shop:Zq81w@db/shop"}),
        ] {
            let mut redaction = Redaction::default();
            redaction.add(&input);
            assert_eq!(redaction.of_tool_error(r#"db: key "\nZq81w" is odd"#), r#"db: key "\n***" is odd"#, "{input}");
        }
    }

    #[test]
    fn a_map_of_values_is_hidden_but_not_its_type() {
        let shown = |message| Redaction::default().of_tool_error(message);
        assert_eq!(shown("no key a in map[b:Zq]81w c:map[d:e]] at 3"), "no key a in map[***] at 3");
        assert_eq!(shown("got map[string]interface {}: no"), "got map[string]interface {}: no");
    }

    #[test]
    fn names_and_other_words_stay() {
        let mut redaction = Redaction::default();
        redaction.add(
            &json!({"existingSecret": "shop", "secret-namespace": "shop", "tag": "16.4", "stringData": {"pin": "pro"}}),
        );
        assert_eq!(redaction.of_tool_error("shop 16.4 has a problem: pro"), "shop 16.4 has a problem: ***");
        redaction.add(&json!({"stringData": {"config": "data: /var"}}));
        assert_eq!(redaction.of_message("no folder data/"), "no folder data/");
        let metadata = json!({"labels": {"argocd.argoproj.io/secret-type": "cluster"}});
        redaction
            .add(&json!({"kind": "Secret", "metadata": metadata, "stringData": {"name": "east", "config": "Zq81w"}}));
        assert_eq!(redaction.of_message("cluster east: Zq81w"), "cluster east: ***");
    }
}
