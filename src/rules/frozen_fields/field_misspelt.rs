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
        rules cannot see such a field either, so their silence means nothing until it is fixed.",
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
        let (fault, advice) = match meant {
            Suggestion::Key(meant) => (format!("a misspelt key, {key:?}"), format!("Did you mean {meant}?")),
            Suggestion::Place(path) => (format!("{key} in the wrong place"), format!("Move it to {path}.")),
            Suggestion::Value(meant) => (format!("an unknown value in {key}"), format!("Did you mean {meant}?")),
        };
        let message = format!("{object} has {fault}, which neither Kubernetes nor the other rules will read");
        cx.report(cx.finding(&object, field.clone(), message).advice(advice).key(&field).advisory());
    }
}
