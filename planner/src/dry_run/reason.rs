//! What an API server's `Status` says, in words that are safe to print.

use std::{cmp::Reverse, collections::BTreeSet};

use base64::{Engine as _, engine::general_purpose::STANDARD};
use serde_json::Value;
use statewarden::{
    Field, Finding, ObjectId, Segment, Severity,
    internals::{Json, Objection, prose},
};

use super::predicts_refusal;

const HIDDEN: &str = "<hidden>";
/// `ErrorBody` in apimachinery's `field/errors.go` puts a value after each of these.
const BEFORE_VALUE: [&str; 4] = ["Invalid value: ", "Unsupported value: ", "Duplicate value: ", "Not found: "];
/// A shorter value would be found in ordinary words.
const SHORTEST_SECRET: usize = 4;

pub(super) struct Refusal<'a> {
    status: Json,
    /// Of the object, for the values that may be secret.
    forms: &'a [&'a Json],
}

impl<'a> Refusal<'a> {
    pub fn new(status: &Value, forms: &'a [&'a Json]) -> Self {
        Self { status: status.into(), forms }
    }

    fn message(&self) -> &str {
        self.status["message"].text().unwrap_or_default()
    }

    fn causes(&self) -> &[Json] {
        self.status.at("details.causes").items()
    }

    /// If it is about who asks or about the dry run, and so says nothing of the real deploy.
    pub fn about_the_caller(&self) -> Option<Objection> {
        let says = |words| self.message().contains(words);
        let (reason, advice) =
            if (says("User \"") && says("\" cannot ")) || says("attempting to grant RBAC permissions") {
                (
                    "this account may not write it",
                    "A dry run needs the same permissions as the deploy: ask with the deployer's account.",
                )
            } else if says("does not support dry run") {
                (
                    "a webhook for it has side effects",
                    "Declare sideEffects: None or NoneOnDryRun on that webhook, if that is true.",
                )
            } else if says("failed calling webhook") {
                (
                    "a webhook for it did not answer",
                    "Unless this release brings that webhook, fix it: it fails the deploy too.",
                )
            } else if self.is_stale() {
                ("it kept changing while it was tried", "Check again once it has settled.")
            } else {
                return None;
            };
        Some(Objection::Untried { reason: reason.to_owned(), advice })
    }

    /// Whether the object has changed since it was read.
    pub fn is_stale(&self) -> bool {
        self.status["reason"] == "Conflict" && self.message().contains("the object has been modified")
    }

    pub fn is_conflict(&self) -> bool {
        self.causes().iter().any(|cause| cause["reason"] == "FieldManagerConflict")
    }

    /// The field managers that own what is in conflict. Each cause reads `conflict with "NAME" using VERSION`.
    pub fn other_managers(&self) -> BTreeSet<&str> {
        self.causes().iter().filter_map(|cause| cause["message"].text()?.split('"').nth(1)).collect()
    }

    pub fn conflicts(&self, is_sure: bool) -> Option<Objection> {
        let paths = self.causes().iter().filter_map(|cause| cause["field"].text());
        let fields: Vec<_> = paths.map(|path| path.trim_start_matches('.').to_owned()).collect();
        let managers = self.other_managers().into_iter().map(|manager| format!("{manager:?}")).collect();
        Some(Objection::Conflicts { field: field_at(fields.first()?), fields, managers, is_sure })
    }

    /// Whether a new object with the same manifest would be taken.
    pub fn is_over_live_object(&self) -> bool {
        self.is_only_for_existing() || (!self.causes().is_empty() && self.causes().iter().all(is_about_a_change))
    }

    /// Whether the object that would be stored is invalid, and not just the step to it.
    pub fn is_about_the_result(&self) -> bool {
        self.status["reason"] == "Invalid" && !self.causes().iter().all(is_about_a_change)
    }

    /// Whether a creation fails only as the object exists.
    pub fn is_only_for_existing(&self) -> bool {
        self.status["reason"] == "AlreadyExists"
    }

    pub fn lacks_namespace(&self) -> bool {
        self.status["reason"] == "NotFound" && self.status.at("details.kind") == "namespaces"
    }

    /// Whether it is for want of this object.
    pub fn misses(&self, id: &ObjectId) -> bool {
        let message = self.message();
        message.contains(" found")
            && message.split(|c: char| !c.is_alphanumeric() && !"-.:".contains(c)).any(|word| word == id.name)
            && message.to_lowercase().contains(&id.kind.to_lowercase())
    }

    /// Server-side apply answers a field that the schema lacks with 500.
    pub fn may_be_for_schema(&self) -> bool {
        matches!(self.status["code"].int(), Some(400 | 422 | 500))
    }

    /// What is left once the reasons that rules have given are taken out.
    pub fn beyond(&self, named: &[&Finding]) -> Option<Objection> {
        let is_predicted = named.iter().any(|finding| predicts_refusal(finding));
        let is_own_denial = named.iter().any(|finding| self.message().contains(&format!("[{}]", finding.rule.id)));
        let is_about_resize = self.message().contains("can be resized");
        let lacks_quotes =
            named.iter().any(|finding| finding.rule.id == "server-refuses" && finding.severity == Severity::Error);
        let is_about_quotes =
            ["expected string, got", "of type string"].iter().any(|sign| self.message().contains(sign));
        if is_own_denial
            || (lacks_quotes && is_about_quotes)
            || (is_predicted && (self.is_over_live_object() || is_about_resize))
        {
            return None;
        }
        let redaction = Redaction::of(self.forms);
        let causes = self.causes().iter().filter(|cause| !(is_predicted && is_about_a_change(cause)));
        let causes: Vec<_> = causes.filter_map(|cause| cause["field"].text().zip(cause["message"].text())).collect();
        let quoted =
            |(field, message): &(&str, &str)| prose::quotation(&format!("{field}: {}", redaction.apply(message)));
        Some(match causes.first() {
            Some((field, _)) => {
                Objection::Refused { field: field_at(field), reason: prose::list(causes.iter().map(quoted)) }
            }
            None => Objection::Refused {
                field: "metadata.name".into(),
                reason: prose::quotation(&redaction.apply(self.message())),
            },
        })
    }
}

fn is_about_a_change(cause: &Json) -> bool {
    let signs = [
        "immutable",
        "may not change",
        "may not be changed",
        "cannot change",
        "updates to",
        "can not be less than",
        "when strategy `type` is",
    ];
    cause["message"].text().is_some_and(|message| signs.iter().any(|sign| message.contains(sign)))
}

/// As much of the server's path as is keys and positions.
fn field_at(path: &str) -> Field {
    let segment = |part: &str| match part.strip_suffix(']') {
        Some(position) => position.parse().ok().map(Segment::Index),
        None => part.chars().all(char::is_alphanumeric).then(|| Segment::Key(part.to_owned())),
    };
    path.split(['.', '[']).map_while(segment).collect()
}

/// The values in an object, by whether they may be printed.
#[derive(Default)]
struct Redaction {
    shown: BTreeSet<String>,
    hidden: BTreeSet<String>,
}

impl Redaction {
    fn of(objects: &[&Json]) -> Self {
        let mut redaction = Self::default();
        objects.iter().for_each(|object| redaction.add(&Field::default(), object));
        redaction
    }

    fn add(&mut self, field: &Field, json: &Json) {
        json.entries().for_each(|(key, inner)| self.add(&field.key(key), inner));
        json.items().iter().for_each(|item| self.add(field, item));
        let Some(text) = json.scalar() else { return };
        if field.is_printable() {
            self.shown.insert(text.into_owned());
            return;
        }
        let decoded = STANDARD.decode(&*text).ok().and_then(|bytes| String::from_utf8(bytes).ok());
        let escaped = Value::from(&*text).to_string();
        if text.len() >= SHORTEST_SECRET {
            self.hidden.extend([STANDARD.encode(&*text), escaped[1..escaped.len() - 1].to_owned()]);
        }
        self.hidden.extend(text.lines().chain(decoded.as_deref()).map(|line| line.trim().to_owned()));
    }

    /// The first line of a message. The server quotes a faulty value whole, and a webhook may quote anything.
    fn apply(&self, message: &str) -> String {
        let mut text = message.lines().next().unwrap_or_default().to_owned();
        for marker in BEFORE_VALUE {
            let mut parts = text.split(marker);
            let start = parts.next().unwrap_or_default().to_owned();
            text = parts.fold(start, |text, part| {
                let (value, rest) = part.split_at(length_of_value(part));
                let shown = if self.shown.contains(value.trim_matches('"')) { value } else { HIDDEN };
                [&text, marker, shown, rest].concat()
            });
        }
        let mut secrets: Vec<_> =
            self.hidden.difference(&self.shown).filter(|value| value.len() >= SHORTEST_SECRET).collect();
        secrets.sort_by_key(|secret| Reverse(secret.len()));
        secrets.into_iter().fold(text, |text, secret| text.replace(secret, HIDDEN))
    }
}

/// A value, as Go or as JSON, ends at the first colon outside its quotes and brackets.
fn length_of_value(text: &str) -> usize {
    let (mut depth, mut is_quoted, mut is_escaped) = (0_i32, false, false);
    for (position, letter) in text.char_indices() {
        match letter {
            _ if is_escaped => is_escaped = false,
            '\\' => is_escaped = true,
            '"' => is_quoted = !is_quoted,
            _ if is_quoted => {}
            '{' | '[' | '(' => depth += 1,
            '}' | ']' | ')' => depth -= 1,
            ':' if depth <= 0 => return position,
            _ => {}
        }
    }
    text.len()
}
