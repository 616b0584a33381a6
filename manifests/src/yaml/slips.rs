//! Finds the slip behind an error that only names its effect, by reading the text again with such slips mended.

use std::ops::Range;

use statewarden::internals::is_odd_space;

use super::fault::{Fault, FaultKind};
use crate::lines::{LineIndex, line_around};

/// What a reader makes of a text.
pub(crate) enum Reading {
    Sound,
    FailsAt(usize),
}

/// Something that is easy to type or paste, and hard to see.
struct Slip {
    range: Range<usize>,
    meant: &'static str,
}

/// A fault at the slip that causes `fault` in `text[document]`, if one does.
pub(crate) fn cause_of(
    fault: &Fault,
    text: &str,
    document: Range<usize>,
    read: impl Fn(&str) -> Reading,
) -> Option<Fault> {
    if !matches!(fault.kind, FaultKind::Syntax | FaultKind::Content) {
        return None;
    }
    let (start, text) = (document.start, &text[document]);
    let at = text.floor_char_boundary(fault.offset.saturating_sub(start));
    let culprit = |slips: Vec<Slip>| {
        let nearest = nearest(&slips, text, at)?;
        let mended = mended(text, &slips);
        let is_cause = match read(&mended) {
            Reading::Sound => true,
            Reading::FailsAt(next) => line_of(&mended, next) > line_of(text, at.max(nearest)),
        };
        is_cause.then_some(nearest)
    };
    let odd_spaces = odd_spaces(text);
    // It may stand for any number of plain spaces, so mending it proves nothing.
    let in_indentation = nearest(&odd_spaces, text, at).filter(|offset| {
        let indents = text[line_around(text, *offset).start..*offset].chars().all(|letter| letter == ' ');
        fault.kind == FaultKind::Syntax && indents && line_of(text, *offset).abs_diff(line_of(text, at)) <= 1
    });
    let (offset, cause) = match in_indentation.or_else(|| culprit(odd_spaces)) {
        Some(offset) => (offset, odd_space(text[offset..].chars().next()?)),
        None => match culprit(fences(text)) {
            Some(offset) => (offset, "this is a Markdown fence: take out the lines of backticks".to_owned()),
            None => (culprit(missing_spaces(text))?, "a space must follow this colon, as in `key: value`".to_owned()),
        },
    };
    Some(Fault { offset: start + offset, cause, kind: fault.kind })
}

fn odd_space(letter: char) -> String {
    format!(
        "this is a non-breaking or invisible space (U+{:04X}), as in text copied from a web page: replace each with a \
         plain space, or delete it",
        u32::from(letter)
    )
}

fn odd_spaces(text: &str) -> Vec<Slip> {
    let slip = |(at, odd): (usize, &str)| {
        let has_width = odd.starts_with(char::is_whitespace);
        Slip { range: at..at + odd.len(), meant: if has_width { " " } else { "" } }
    };
    text.match_indices(is_odd_space).map(slip).collect()
}

/// The lines around a block of code that was copied from a chat or a README.
fn fences(text: &str) -> Vec<Slip> {
    let slip = |line: &str| {
        let start = line.as_ptr().addr() - text.as_ptr().addr();
        Slip { range: start..start + line.len(), meant: "" }
    };
    text.split(['\n', '\r']).filter(|line| line.starts_with("```")).map(slip).collect()
}

/// The colon of each line that starts like `replicas:1`.
fn missing_spaces(text: &str) -> Vec<Slip> {
    let colon_in = |line: &str| {
        let entry = line.trim_start_matches([' ', '-']);
        let rest = entry.trim_start_matches(|letter: char| letter.is_ascii_alphanumeric() || "._/-".contains(letter));
        let value = rest.strip_prefix(':')?;
        let is_slip = entry.starts_with(|letter: char| letter.is_ascii_alphabetic())
            && value.starts_with(|letter: char| !letter.is_whitespace())
            && !value.starts_with("//");
        is_slip.then(|| rest.as_ptr().addr() - text.as_ptr().addr())
    };
    text.split(['\n', '\r']).filter_map(colon_in).map(|at| Slip { range: at..at + 1, meant: ": " }).collect()
}

/// A parser trips on the line of a slip or after it, and a wrong value is reported at its key, on the line before.
fn nearest(slips: &[Slip], text: &str, at: usize) -> Option<usize> {
    let next = slips.partition_point(|slip| slip.range.start < at);
    let around = slips[next.saturating_sub(1)..].iter().take(2).map(|slip| slip.range.start);
    around.min_by_key(|offset| line_of(text, *offset).abs_diff(line_of(text, at)))
}

fn mended(text: &str, slips: &[Slip]) -> String {
    let (mut mended, mut copied) = (String::with_capacity(text.len()), 0);
    for Slip { range, meant } in slips {
        mended.extend([&text[copied..range.start], meant]);
        copied = range.end;
    }
    mended + &text[copied..]
}

fn line_of(text: &str, offset: usize) -> usize {
    LineIndex::new(text).position(text, offset).0
}
