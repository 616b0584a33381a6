//! Small pieces of messages.

use std::{fmt::Display, time::Duration};

use serde::Serialize;

/// How many items a message names before it only counts the rest.
pub(crate) const NAMED: usize = 5;

/// "a", "a and b", "a, b and c", or "a, b, c, d, e and 7 more".
pub fn list<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    let mut items = items.into_iter();
    let mut named: Vec<_> = items.by_ref().take(NAMED).map(|item| item.to_string()).collect();
    named.extend(Some(items.count()).filter(|more| *more > 0).map(|more| format!("{more} more")));
    match named.split_last() {
        Some((last, others)) if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        _ => named.concat(),
    }
}

/// "pod a" or "pods a and b".
pub fn named<T: Display>(noun: &str, items: &[T]) -> String {
    format!("{noun}{} {}", if items.len() == 1 { "" } else { "s" }, list(items))
}

/// In its largest unit, such as "3 hours".
pub(crate) fn duration(duration: Duration) -> String {
    let (seconds, units) = (duration.as_secs(), [(86_400, "day"), (3_600, "hour"), (60, "minute")]);
    let (length, unit) = units.into_iter().find(|(length, _)| seconds >= *length).unwrap_or((1, "second"));
    format!("{} {unit}{}", seconds / length, if seconds / length == 1 { "" } else { "s" })
}

/// A place in a volume, from its clean path.
pub(crate) fn folder(path: &str) -> String {
    path.strip_prefix('/').map_or_else(|| "the root folder".to_owned(), |folder| format!("folder {folder:?}"))
}

/// A field's value, cut short.
pub(crate) fn value(json: &impl Serialize) -> String {
    let text = serde_json::to_string(json).unwrap_or_default();
    if text == "null" { "unset".to_owned() } else { shortened(&text, 80) }
}

/// Another program's words.
pub fn quotation(text: &str) -> String {
    format!("\"{}\"", shortened(text, 300))
}

pub(crate) fn shortened(text: &str, limit: usize) -> String {
    match text.char_indices().nth(limit) {
        Some((cut, _)) => format!("{}...", &text[..cut]),
        None => text.to_owned(),
    }
}

/// The candidate that someone who typed `word` most likely meant.
pub(crate) fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> &'a str {
    let word = shortened(word, 100).to_ascii_lowercase();
    let scored = candidates
        .into_iter()
        .map(|candidate| (strsim::jaro_winkler(&word, &candidate.to_ascii_lowercase()), candidate));
    scored.max_by(|a, b| a.0.total_cmp(&b.0)).map_or("", |(_, candidate)| candidate)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_read_as_english() {
        let lists = [0, 1, 2, 3, 5, 6].map(|count| list(1..=count));
        assert_eq!(lists, ["", "1", "1 and 2", "1, 2 and 3", "1, 2, 3, 4 and 5", "1, 2, 3, 4, 5 and 1 more"]);
        assert_eq!([named("pod", &["a"]), named("pod", &["a", "b"])], ["pod a", "pods a and b"]);
    }

    #[test]
    fn a_duration_is_rounded_down_to_its_largest_unit() {
        let durations = [0, 1, 119, 7_200, 86_400].map(|seconds| duration(Duration::from_secs(seconds)));
        assert_eq!(durations, ["0 seconds", "1 second", "1 minute", "2 hours", "1 day"]);
    }
}
