//! Label selectors.

use serde_json::Value;

use crate::data::{Data, UNKNOWN};

/// A label whose value is unknown may fit anything.
pub(super) fn selects(selector: &Value, labels: &Value) -> bool {
    let is_unknown = |key: &str| labels[key].as_str().is_some_and(|value| value.contains(UNKNOWN));
    let holds = |expression: &Value| {
        let key = expression.text("key").unwrap_or_default();
        let value = labels[key].scalar("");
        let is_listed = expression.items("values").iter().any(|listed| listed.scalar("") == value);
        match expression.text("operator") {
            _ if is_unknown(key) => true,
            Some("In") => is_listed,
            Some("NotIn") => !is_listed,
            Some("Exists") => value.is_some(),
            _ => value.is_none(),
        }
    };
    selector.entries("matchLabels").all(|(key, value)| is_unknown(key) || labels[key].scalar("") == value.scalar(""))
        && selector.items("matchExpressions").iter().all(holds)
}

/// The keys that it asks about.
pub(super) fn keys(selector: &Value) -> impl Iterator<Item = &str> {
    let in_expressions = selector.items("matchExpressions").iter().filter_map(|expression| expression.text("key"));
    selector.entries("matchLabels").map(|(key, _)| key.as_str()).chain(in_expressions)
}
