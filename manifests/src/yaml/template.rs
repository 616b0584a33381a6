//! Tells an unrendered Go template from YAML with a mistake in it.

use std::ops::Range;

use super::parse::AliasBudget;
use super::tree::Tree;
use crate::lines::line_around;

/// Whether a template's action explains a fault at `offset` in `text[document]`.
///
/// Alerts, dashboards and workflows hold `{{` too, but inside strings.
pub(crate) fn is_template_fault(text: &str, document: Range<usize>, offset: usize) -> bool {
    let line = line_around(text, offset);
    // An action on a line of its own trips the parser only at the next line, which may be another.
    let lines = text[document.start..line.end.min(document.end)].rsplit(['\n', '\r']);
    let openings = lines.filter_map(|line| Some(line.as_ptr().addr() - text.as_ptr().addr() + line.find("{{")?));
    is_inside_action(&text[line.clone()], offset - line.start)
        || openings.take(2).any(|at| opens_mapping(text, document.start, at))
}

fn is_inside_action(line: &str, at: usize) -> bool {
    let opening = line[..line.ceil_char_boundary(at + 2)].rfind("{{");
    opening.is_some_and(|opening| line[opening..].find("}}").is_some_and(|closing| at <= opening + closing))
}

/// Whether the brace at `at` is syntax. One more character of a string or a comment would do no harm.
fn opens_mapping(text: &str, start: usize, at: usize) -> bool {
    let parses = |end| Tree::parse(text, start..end, &mut AliasBudget::for_text(text)).is_ok();
    parses(at) && !parses(at + 1)
}
