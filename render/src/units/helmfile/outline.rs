//! Reads a helmfile by its indentation, as a template is no YAML yet.

use std::ops::Range;

pub(super) fn indent_of(line: &str) -> usize {
    line.len() - line.trim_start_matches(' ').len()
}

/// Whether a line has no say in the structure.
fn is_neutral(line: &str) -> bool {
    let line = line.trim();
    line.is_empty() || line.starts_with('#') || (line.starts_with("{{") && line.ends_with("}}"))
}

/// The key of a line, and what follows it.
pub(super) fn entry(line: &str) -> Option<(&str, &str)> {
    let (key, rest) = line.trim().split_once(':').filter(|_| !is_neutral(line))?;
    Some((key.trim_matches(['"', '\'']), rest.split(" #").next().unwrap_or_default().trim()))
}

/// The keys among some lines that are indented least, each with its own line and those of its value.
pub(super) fn keys<'a>(lines: &[&'a str], within: Range<usize>) -> Vec<(&'a str, Range<usize>)> {
    let counted = || within.clone().filter(|number| !is_neutral(lines[*number]));
    let Some(indent) = counted().map(|number| indent_of(lines[number])).min() else { return Vec::new() };
    let is_start = |number: &usize| indent_of(lines[*number]) == indent && !lines[*number].trim().starts_with("- ");
    let starts: Vec<_> = counted().filter(is_start).chain([within.end]).collect();
    starts.windows(2).filter_map(|pair| Some((entry(lines[pair[0]])?.0, pair[0]..pair[1]))).collect()
}

/// The lines of each top-level key of a name, of which every document may have one.
pub(super) fn sections(lines: &[&str], name: &str) -> Vec<Range<usize>> {
    keys(lines, 0..lines.len()).into_iter().filter(|(key, _)| *key == name).map(|(_, range)| range).collect()
}

/// Each environment with its lines.
pub(super) fn environments<'a>(lines: &[&'a str]) -> Vec<(&'a str, Range<usize>)> {
    sections(lines, "environments")
        .into_iter()
        .flat_map(|section| keys(lines, section.start + 1..section.end))
        .collect()
}
