use super::value_unknown;
use crate::{
    Segment,
    model::typos::{self, Suggestion, Typo},
    rule::ErrorText,
    rules::prelude::*,
};

pub(crate) static RULE: Rule = Rule {
    id: "field-misspelt",
    policy: Policy::FrozenFields,
    summary: "A field that the rules rely on is misspelt, or at the wrong depth",
    explanation: "Kubernetes reads keys and values exactly as they are written. It refuses `type: recreate`, and it \
        refuses or drops `claimname` and a `volumes` that is indented too little, depending on the client. The other \
        rules cannot see such a field either, so their silence means nothing until it is fixed.\n\n\
        Some slips are valid YAML, and hide a field in the same way: `storage:1Gi` with no space after the colon, a \
        non-breaking or invisible space or curly quotes from a web page, and a template's action that was left in a render.",
    remedy: "Write the key, the value or the place that the finding names.",
    leaves_alone: "Fields that no rule reads, and keys that resemble none: this is not a schema validator. For that, \
        [ask the server](../live.md#asking-the-server).",
    errors: &[ErrorText::new("kube-apiserver", "strict decoding error: unknown field")],
    severity: Some(Severity::Warning),
    watches: value_unknown::RULE.watches,
    ..Rule::DEFAULTS
};

pub(crate) fn check(change: &Change, cx: Context) {
    if !change.has_manifest() || change.after().is_none() {
        return;
    }
    let object = change.as_written();
    for Typo { field, meant } in typos::of(&object) {
        let key = field.segments().iter().rev().find_map(|segment| match segment {
            Segment::Key(key) => Some(key.as_str()),
            Segment::Index(_) => None,
        });
        let key = key.unwrap_or_default();
        let unread = |fault: String| format!("{fault}, which neither Kubernetes nor the other rules will read");
        let (fault, advice) = match meant {
            Suggestion::Key(meant) => (unread(format!("a misspelt key, {key:?}")), format!("Did you mean {meant}?")),
            Suggestion::Place(path) => (unread(format!("{key} in the wrong place")), format!("Move it to {path}.")),
            Suggestion::Value(meant) => {
                (unread(format!("an unknown value in {key}")), format!("Did you mean {meant}?"))
            }
            Suggestion::PlainSpace(odd) => (
                format!("a non-breaking or invisible space (U+{:04X}), which YAML reads as text", u32::from(odd)),
                "Replace it with a plain space, or delete it.".to_owned(),
            ),
            Suggestion::PlainQuotes => {
                (format!("curly quotes in {key}, which YAML reads as text"), "Use straight quotes.".to_owned())
            }
            Suggestion::SpaceAfterColon => {
                (unread("a key with no space after its colon".to_owned()), "Put a space after the colon.".to_owned())
            }
            Suggestion::Rendered => (
                format!("a template's action in {key}, which Kubernetes and the other rules take as text"),
                "Have it rendered. A chart renders an action that stands in its values only through tpl.".to_owned(),
            ),
            // `server-refuses` reports it.
            Suggestion::Quotes(_) => continue,
        };
        let message = format!("{object} has {fault}");
        cx.report(cx.finding(&object, field.clone(), message).advice(advice).key(&field).advisory());
    }
}
