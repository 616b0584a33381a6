//! Chooses the source line to show for a field, if all on it is known to hold no secret.

use std::ops::Range;

use statewarden::{Field, Kind};

use crate::Source;
use crate::yaml::Node;

/// A longer line is minified, and helps nobody.
const LONGEST_LINE: usize = 400;

/// One line of a manifest. It is the user's text, so it may hold control characters.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Excerpt {
    /// The line, without any comment or its line end.
    pub text: String,
    /// The bytes of `text` at fault.
    pub highlight: Range<usize>,
}

/// The line on which `span`, a part of `object`, starts.
pub(crate) fn excerpt(source: &Source, object: Node, kind: Option<Kind>, span: Range<usize>) -> Option<Excerpt> {
    let (text, line) = (source.text(), source.line(span.start));
    let opens_line = |before: &str| before.chars().all(|c| " \t-[\u{feff}".contains(c));
    let is_shown = !matches!(kind, Some(Kind::Secret | Kind::ConfigMap))
        && line.len() <= LONGEST_LINE
        && text.get(line.start..object.span().start).is_none_or(opens_line)
        && is_printable(object, &Field::default(), &line, text[line.clone()].contains(['&', '!']));
    if !is_shown {
        return None;
    }
    // What follows the last value may be a comment, or the next object.
    let last = object.last_scalar_before(line.end).map_or(0, |scalar| scalar.span().end).max(line.start);
    let bound = if object.is_flow() { line.end.min(object.span().end) } else { line.end };
    let end = text.get(last..bound).and_then(|rest| rest.find('#')).map_or(bound, |comment| last + comment);

    let unmarked = text[line.start..end].trim_start_matches('\u{feff}');
    let (start, shown) = (end - unmarked.len(), unmarked.trim_end());
    let within = |offset: usize| offset.saturating_sub(start).min(shown.len());
    Some(Excerpt { text: shown.to_owned(), highlight: within(span.start)..within(span.end) })
}

/// Whether each value that `node` has on `line` is printable.
///
/// An unquoted password that starts with `&` or `!` is read as an anchor or a tag on an empty value, so an empty value
/// counts as text if the line `has_properties`.
fn is_printable(node: Node, field: &Field, line: &Range<usize>, has_properties: bool) -> bool {
    let is_on_line = |node: &Node| node.span().start <= line.end && line.start < node.span().end;
    if node.is_mapping() {
        let mut entries =
            node.entries().filter(|(key, value)| is_on_line(value) || (is_on_line(key) && value.text() == Some("")));
        entries.all(|(key, value)| {
            // In `{password:hunter2}` the key has swallowed its value.
            let key = key.text().filter(|key| !key.contains(':'));
            key.is_some_and(|key| is_printable(value, &field.key(key), line, has_properties))
        })
    } else if node.is_sequence() {
        // An empty item may lie at the very end of the line.
        node.items_in(&(line.start..line.end + 1)).all(|item| is_printable(item, field, line, has_properties))
    } else {
        // An alias shows only its name.
        node.is_alias() || (node.is_null() && !has_properties) || field.is_printable()
    }
}
