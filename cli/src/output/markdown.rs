//! Markdown, for a comment on a pull request or a job's summary.
//!
//! Whatever may come from a manifest stands in a code block. Escapes would not do: GitHub finds mentions, references and
//! links in text after it has undone them.

use std::io::{self, Write};

use super::{Report, describe_in_words, yaml};
use crate::terminal::printable;

pub fn write(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    writeln!(out, "## statewarden\n\n{}", report.summary())?;
    for located in &report.findings {
        let place =
            located.location.as_ref().map(|at| format!("{}:{}\n", printable(&at.file), at.line)).unwrap_or_default();
        let finding = &located.finding;
        section(out, &format!("{}: `{}`", finding.severity, finding.rule.id), &(place + &describe_in_words(located)))?;
        if let Some(yaml) = yaml(&finding.fix) {
            writeln!(out, "\n{}", fenced("yaml", &yaml))?;
        }
    }
    let waived = report
        .waived
        .iter()
        .map(|it| format!("{} on {}: {}", it.finding.finding.rule.id, it.finding.finding.object, it.reason));
    let lists: [(_, Vec<_>); 5] = [
        ("Not examined", report.errors.iter().map(ToString::to_string).collect()),
        ("Warnings on the input", report.warnings.iter().map(ToString::to_string).collect()),
        ("Changes to the settings", report.settings_changes.clone()),
        ("Waived", waived.collect()),
        ("Notes", report.notes.clone()),
    ];
    for (title, items) in lists.iter().filter(|(_, items)| !items.is_empty()) {
        section(out, title, &items.iter().map(|item| printable(item)).collect::<Vec<_>>().join("\n"))?;
    }
    Ok(())
}

fn section(out: &mut dyn Write, title: &str, text: &str) -> io::Result<()> {
    // A code block does not wrap, but a command must stay on one line.
    let wrap = |line: &str| {
        let options = textwrap::Options::new(110)
            .subsequent_indent("    ")
            .break_words(false)
            .word_splitter(textwrap::WordSplitter::NoHyphenation);
        if line.starts_with("  ") { line.to_owned() } else { textwrap::fill(line, options) }
    };
    // A line that wrapping has begun could read as a workflow command.
    let wrapped = text.lines().map(wrap).collect::<Vec<_>>().join("\n");
    let lines: Vec<_> = wrapped.lines().map(printable).collect();
    writeln!(out, "\n### {title}\n\n{}", fenced("text", &lines.join("\n")))
}

fn fenced(language: &str, text: &str) -> String {
    let longest_run = text.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
    format!("{fence}{language}\n{text}\n{fence}")
}
