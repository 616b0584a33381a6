//! Findings for a person, each with the lines at fault.

use std::io::{self, Write};

use annotate_snippets::{AnnotationKind, Element, Group, Level, Origin, Renderer, Snippet};
use statewarden::{Quantity, Severity};
use statewarden_manifests::{Excerpt, LocatedFinding, Location};

use super::{Report, Route, clusters, field_of, labelled, rendered_from, routes, yaml};
use crate::terminal::{count, escape_controls, printable};

pub fn write(out: &mut dyn Write, report: &Report, renderer: &Renderer) -> io::Result<()> {
    for located in &report.findings {
        let yaml = yaml(&located.finding.fix).map(|yaml| yaml + "\n").unwrap_or_default();
        writeln!(out, "{}\n{yaml}", renderer.render(&[group(located)]))?;
    }
    if report.is_grouped && !report.findings.is_empty() {
        writeln!(out, "{}", overview(&report.findings))?;
    }
    for change in &report.settings_changes {
        writeln!(out, "{}", printable(change))?;
    }
    writeln!(out, "{}", report.summary())
}

/// A line for each cause, with how many objects it has and how much they hold.
fn overview(findings: &[LocatedFinding]) -> String {
    let cause = |located: &LocatedFinding| (located.finding.severity, located.finding.rule.id);
    let width = findings.iter().map(|located| located.finding.rule.id.len()).max().unwrap_or(0);
    let line = |group: &[LocatedFinding]| {
        let (severity, rule) = cause(&group[0]);
        let sizes: Vec<_> = group.iter().filter_map(|located| located.finding.size).collect();
        let size = if sizes.is_empty() { String::new() } else { format!(", {}", sizes.into_iter().sum::<Quantity>()) };
        format!("{:<7}  {rule:<width$}  {}{size}\n", severity.to_string(), count(group.len(), "finding"))
    };
    findings.chunk_by(|a, b| cause(a) == cause(b)).map(line).collect()
}

fn group(located: &LocatedFinding) -> Group<'_> {
    let finding = &located.finding;
    let level = match finding.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Note => Level::NOTE,
    };
    let mut places = Vec::new();
    let mut notes = Vec::new();

    // The label is about the field, and a repository's line only leads to that.
    let label = if located.rendered.is_some() { "" } else { &finding.label };
    places.extend(located.location.as_ref().map(|location| place(location, AnnotationKind::Primary, label)));
    if located.rendered.is_some() {
        notes.push(footer("rendered", &field_of(located)));
    } else if !has_excerpt(&located.location) {
        notes.push(footer("field", &field_of(located)));
    }
    if let Some(related) = &finding.related {
        // Alone, the related place would read as the one at fault.
        let location = if has_excerpt(&located.location) && has_excerpt(&located.related) {
            located.related.as_ref()
        } else {
            None
        };
        match location {
            Some(location) => places.push(place(location, AnnotationKind::Context, &related.label)),
            None => {
                notes.push(footer("note", &format!("{}, {}", related.object, labelled(&related.field, &related.label))))
            }
        }
    }
    notes.extend(located.location.as_ref().and_then(rendered_from).map(|template| footer("note", &template)));
    notes.extend(clusters(located).map(|clusters| footer("note", &clusters)));
    notes.extend(routes(&finding.fix).into_iter().map(help));
    notes.extend(located.merge.iter().map(|text| {
        Level::HELP.with_name("merge").message(text.lines().map(printable).collect::<Vec<_>>().join("\n")).into()
    }));
    level.primary_title(printable(&finding.message)).id(finding.rule.id).elements(places).elements(notes)
}

fn has_excerpt(location: &Option<Location>) -> bool {
    location.as_ref().is_some_and(|location| location.excerpt.is_some())
}

fn place<'a>(location: &'a Location, kind: AnnotationKind, label: &'a str) -> Element<'a> {
    let path = printable(&location.file);
    let Some(Excerpt { text, highlight, .. }) = &location.excerpt else {
        return Origin::path(path).line(location.line).char_column(location.column).into();
    };
    // The renderer widens tabs itself.
    let shown = |text| escape_controls(text, |control| if control == '\t' { '\t' } else { '\u{fffd}' }.into());
    let span = shown(&text[..highlight.start]).len()..shown(&text[..highlight.end]).len();
    let label = Some(printable(label)).filter(|label| !label.is_empty());
    Snippet::source(shown(text)).path(path).line_start(location.line).annotation(kind.span(span).label(label)).into()
}

fn footer(name: &'static str, text: &str) -> Element<'static> {
    Level::NOTE.with_name(name).message(printable(text).into_owned()).into()
}

fn help(Route { title, text, commands }: Route) -> Element<'static> {
    let commands = commands.iter().map(|command| format!("\n  {}", printable(command)));
    Level::HELP.with_name(title).message(printable(&text).into_owned() + &commands.collect::<String>()).into()
}
