//! SARIF 2.1.0, for code scanning.

use std::io::{self, Write};
use std::path::{MAIN_SEPARATOR, Path};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use statewarden::{ObjectId, Rule};
use statewarden_manifests::{InputError, LocatedFinding, Location, Waived};

use super::{Report, describe, write_json};
use crate::terminal::printable;

const SCHEMA: &str = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const ESCAPED_IN_PATHS: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');

pub fn write(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    let rules: Vec<_> = Rule::all().filter(|rule| rule.severity.is_some()).map(descriptor).collect();
    let notes = report.notes.iter().map(|note| remark("note", note));
    let warnings = report.warnings.iter().map(|warning| notification("warning", warning));
    let notifications = report.errors.iter().map(|error| notification("error", error)).chain(warnings).chain(notes);
    let settings_changes = report.settings_changes.iter().map(|change| remark("warning", change));
    // GitHub opens an alert for a result whatever its `suppressions` say, so a waived finding is no result.
    let configuration = settings_changes.chain(report.waived.iter().map(waiver));
    let log = json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "statewarden", "version": env!("CARGO_PKG_VERSION"), "rules": rules}},
            "columnKind": "unicodeCodePoints",
            "invocations": [{
                "executionSuccessful": report.errors.is_empty(),
                "toolExecutionNotifications": notifications.collect::<Value>(),
                "toolConfigurationNotifications": configuration.collect::<Value>(),
            }],
            "results": report.findings.iter().map(result).collect::<Value>(),
        }],
    });
    write_json(out, &serde_json::to_string_pretty(&log)?)
}

fn descriptor(rule: &Rule) -> Value {
    let help = format!("{}\n\n{}", rule.explanation, rule.remedy);
    json!({
        "id": rule.id,
        "shortDescription": {"text": rule.summary},
        "fullDescription": {"text": rule.explanation},
        "help": {"text": help, "markdown": help},
        "defaultConfiguration": {"level": rule.severity.map(|severity| severity.to_string())},
        "properties": {"tags": [rule.policy.name()]},
    })
}

fn result(located: &LocatedFinding) -> Value {
    let finding = &located.finding;
    let related = finding.related.iter().map(|related| {
        let mut place = location(&related.object, located.related.as_ref());
        place["message"] = message(&related.label);
        place
    });
    json!({
        "ruleId": finding.rule.id,
        "level": finding.severity.to_string(),
        "message": message(&describe(located)),
        "locations": [location(&finding.object, located.location.as_ref())],
        "relatedLocations": related.collect::<Value>(),
    })
}

fn notification(level: &str, error: &InputError) -> Value {
    let place = physical_location(&error.file, error.line.zip(error.column));
    json!({"level": level, "message": message(&error.message), "locations": [{"physicalLocation": place}]})
}

fn remark(level: &str, text: &str) -> Value {
    json!({"level": level, "message": message(&printable(text))})
}

fn waiver(Waived { finding: located, reason, .. }: &Waived) -> Value {
    let finding = &located.finding;
    let mut remark = remark("note", &format!("{} is waived ({reason}): {}", finding.rule.id, finding.message));
    remark["associatedRule"] = json!({"id": finding.rule.id});
    remark["locations"] = json!([location(&finding.object, located.location.as_ref())]);
    remark
}

/// Even in plain text, `{0}` is a placeholder (SARIF 3.11.5) and `[text](target)` is a link (3.11.6).
fn message(text: &str) -> Value {
    let mut text = text.replace('{', "{{").replace('}', "}}");
    // Viewers need only undo these escapes in a link, so a mere `containers[0]` goes without them.
    if text.contains("](") {
        text = text.replace('\\', r"\\").replace('[', r"\[").replace(']', r"\]");
    }
    json!({"text": text})
}

fn location(object: &ObjectId, source: Option<&Location>) -> Value {
    let logical = json!({"name": object.name, "fullyQualifiedName": object.to_string(), "kind": "resource"});
    let physical = match source {
        Some(source) => physical_location(&source.file, Some((source.line, source.column))),
        None => physical_location(&path_in_cluster(object), Some((1, 1))),
    };
    json!({"logicalLocations": [logical], "physicalLocation": physical})
}

/// GitHub refuses a result without a file, so a live object gets the name of one that does not exist.
fn path_in_cluster(ObjectId { kind, namespace, name, .. }: &ObjectId) -> String {
    ["cluster", namespace, kind, name].into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("/")
}

fn physical_location(file: &str, position: Option<(usize, usize)>) -> Value {
    let scheme = if Path::new(file).has_root() { "file://" } else { "" };
    let uri = format!("{scheme}{}", utf8_percent_encode(&file.replace(MAIN_SEPARATOR, "/"), ESCAPED_IN_PATHS));
    let mut location = json!({"artifactLocation": {"uri": uri}});
    if let Some((line, column)) = position {
        location["region"] = json!({"startLine": line, "startColumn": column});
    }
    location
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_to_the_settings_is_a_notification() {
        let report = Report { settings_changes: vec!["claim-removed is turned off".into()], ..Report::default() };
        let mut out = Vec::new();
        write(&mut out, &report).unwrap();
        let log: Value = serde_json::from_slice(&out).unwrap();
        let expected = json!([{"level": "warning", "message": {"text": "claim-removed is turned off"}}]);
        assert_eq!(log["runs"][0]["invocations"][0]["toolConfigurationNotifications"], expected);
    }
}
