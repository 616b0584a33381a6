//! Reads YAML 1.2, and so JSON, with granit-parser.

use std::borrow::Cow;
use std::ops::Range;

use granit_parser::{ErrorKind, Event as Parsed, Parser, ScalarKind, ScanError, StructureStyle};
use serde::de::IgnoredAny;

use super::event::{Event, Receiver, Scalar, is_typed};
use super::fault::{Fault, NO_ANCHOR};

pub(super) fn parse<'a>(text: &'a str, range: Range<usize>, receiver: &mut impl Receiver<'a>) -> Result<(), Fault> {
    let document = &text[range.clone()];
    match masked_json(document) {
        None => drive(document, range.start, |value, _| value, receiver),
        Some(masked) => {
            let unmasked = |value: Cow<str>, span: &Range<usize>| {
                serde_json::from_str(&text[span.clone()]).unwrap_or_else(|_| value.into_owned()).into()
            };
            drive(&masked, range.start, unmasked, receiver)
        }
    }
}

fn drive<'d, 'a>(
    document: &'d str,
    base: usize,
    value_of: impl Fn(Cow<'d, str>, &Range<usize>) -> Cow<'a, str>,
    receiver: &mut impl Receiver<'a>,
) -> Result<(), Fault> {
    let options = granit_parser::options! {
        emit_comments: false,
        block_scalar_eof_without_line_feed: true,
    };
    let anchor = |id| (id != 0).then_some(id);
    for parsed in Parser::new_from_str_with_options(document, options) {
        let (parsed, span) = parsed.map_err(|error| syntax_fault(&error, document, base))?;
        let span = span.byte_range().unwrap_or_default();
        let mut span = base + span.start..base + span.end.max(span.start);
        let event = match parsed {
            Parsed::Scalar { value, style, anchor_id, tag, .. } => {
                let value = if style.is_omitted() {
                    // The parser puts a value that was left out before its colon.
                    let at = span.start + usize::from(document[span.start - base..].starts_with(':'));
                    span = at..at;
                    "".into()
                } else {
                    value_of(value, &span)
                };
                Event::Scalar(Scalar {
                    value,
                    is_string: match tag {
                        Some(tag) => !tag.core_suffix().is_some_and(is_typed),
                        None => style.kind() != ScalarKind::Plain,
                    },
                    is_block: matches!(style.kind(), ScalarKind::Literal | ScalarKind::Folded),
                    anchor: anchor(anchor_id),
                })
            }
            Parsed::MappingStart { style, anchor_id, .. } => {
                Event::MappingStart { is_flow: style == StructureStyle::Flow, anchor: anchor(anchor_id) }
            }
            Parsed::SequenceStart { style, anchor_id, .. } => {
                Event::SequenceStart { is_flow: style == StructureStyle::Flow, anchor: anchor(anchor_id) }
            }
            Parsed::MappingEnd { .. } | Parsed::SequenceEnd { .. } => Event::CollectionEnd,
            Parsed::Alias { anchor_id, .. } => Event::Alias(anchor_id),
            _ => continue,
        };
        receiver.add(event, span)?;
    }
    Ok(())
}

fn syntax_fault(error: &ScanError, document: &str, base: usize) -> Fault {
    let offset = document.floor_char_boundary(error.marker().byte_offset().unwrap_or_default());
    if matches!(error.kind(), ErrorKind::RecursionLimitExceeded) {
        return Fault::too_deep(base + offset);
    }
    Fault::syntax(base + offset, &problem(error))
}

/// The parser's words, except where they quote the text, which may be a password without its quotes.
fn problem(error: &ScanError) -> String {
    match error.kind() {
        ErrorKind::UnexpectedCharacter { .. } => {
            "unexpected character; if it is part of a value, quote the value".into()
        }
        ErrorKind::UnknownAnchor => NO_ANCHOR.into(),
        ErrorKind::UnclosedFlowCollection { .. } => "unclosed bracket".into(),
        ErrorKind::MismatchedFlowCollectionEnd { .. } => "mismatched bracket".into(),
        _ => error.info(),
    }
}

/// JSON is YAML but for a few characters, which `kubectl get -o json` prints raw. If `document` is JSON with any of
/// them, this is a copy with every position the same and placeholders for those.
fn masked_json(document: &str) -> Option<String> {
    let is_json_only = |letter| matches!(letter, '\u{7f}'..='\u{9f}' | '\u{fffe}' | '\u{ffff}');
    if !document.trim_start().starts_with('{') || !document.contains(is_json_only) {
        return None;
    }
    serde_json::from_str::<IgnoredAny>(document).ok()?;
    let mask =
        |letter: char| if is_json_only(letter) { ['?', '¿', '\u{fffd}'][letter.len_utf8() - 1] } else { letter };
    Some(document.chars().map(mask).collect())
}
