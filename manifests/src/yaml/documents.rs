//! Cuts a stream into documents before parsing, as kubectl and Helm do.
//!
//! One broken document then hides no other, and a document can be parsed again alone.

use std::ops::Range;

use serde::de::IgnoredAny;

const BYTE_ORDER_MARK: char = '\u{feff}';

/// Where one document lies in its stream.
#[derive(Clone, Debug)]
pub(crate) struct DocumentSpan {
    pub range: Range<usize>,
    /// The path in Helm's `# Source:` comment.
    pub template: Option<Range<usize>>,
}

/// The documents of `text` that hold more than comments.
pub(crate) fn documents(text: &str) -> Vec<DocumentSpan> {
    let mut documents = Vec::new();
    let mut start = 0;
    for separator in separators(text) {
        add(&mut documents, text, start..separator.start);
        start = separator.end;
    }
    add(&mut documents, text, start..text.len());
    documents
}

/// Each `---` that starts a line and is no part of a longer word.
fn separators(text: &str) -> impl Iterator<Item = Range<usize>> {
    text.match_indices("---").filter_map(|(at, _)| {
        // Joining files with `cat` leaves their byte-order marks in mid-stream.
        let before = text[..at].trim_end_matches(BYTE_ORDER_MARK);
        let starts_line = before.is_empty() || before.ends_with(['\n', '\r']);
        let ends_word = text[at + 3..].chars().next().is_none_or(|next| next.is_ascii_whitespace() || next == '#');
        (starts_line && ends_word).then_some(before.len()..at + 3)
    })
}

fn add(documents: &mut Vec<DocumentSpan>, text: &str, mut range: Range<usize>) {
    let template = skip_preamble(text, &mut range);
    if template.is_some() {
        range.end = helm_notes(text, &range).unwrap_or(range.end);
    }
    if range.is_empty() {
        return;
    }
    match json_values(text, &range) {
        Some(values) => {
            documents.extend(values.into_iter().map(|range| DocumentSpan { range, template: template.clone() }))
        }
        None => documents.push(DocumentSpan { range, template }),
    }
}

/// Moves `range` past blank lines, comments and directives, and returns the template that Helm named among them.
fn skip_preamble(text: &str, range: &mut Range<usize>) -> Option<Range<usize>> {
    let mut template = None;
    for line in text[range.clone()].split_inclusive(['\n', '\r']) {
        let content = line.trim_start_matches(BYTE_ORDER_MARK).trim_ascii();
        if !(content.is_empty() || content.starts_with('#') || content.starts_with("%YAML")) {
            range.start += line.len() - line.trim_start_matches(BYTE_ORDER_MARK).len();
            break;
        }
        if let Some(path) = content.strip_prefix("# Source: ") {
            let end = range.start + line.trim_ascii_end().len();
            template = template.or(Some(end - path.len()..end));
        }
        range.start += line.len();
    }
    template
}

/// `helm install --dry-run` prints the chart's notes, which are free text, right after the last object.
fn helm_notes(text: &str, range: &Range<usize>) -> Option<usize> {
    text[range.clone()].find("\nNOTES:").map(|at| range.start + at + 1)
}

/// The values of a JSON stream, which follow each other with no separator.
fn json_values(text: &str, range: &Range<usize>) -> Option<Vec<Range<usize>>> {
    let json = &text[range.clone()];
    if !json.trim_start().starts_with('{') {
        return None;
    }
    let mut stream = serde_json::Deserializer::from_str(json).into_iter::<IgnoredAny>();
    let mut values = Vec::new();
    let mut start = range.start;
    while let Some(Ok(_)) = stream.next() {
        let end = range.start + stream.byte_offset();
        if !text[end..range.end].trim_start().starts_with('{') {
            break;
        }
        values.push(start..end);
        start = end;
    }
    // The last value, or whatever is not JSON, is left whole for the parser to judge.
    values.push(start..range.end);
    Some(values)
}
