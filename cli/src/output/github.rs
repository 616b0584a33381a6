//! Workflow commands, which GitHub Actions shows as annotations on a pull request.

use std::io::{self, Write};

use statewarden::Severity;

use super::{Report, describe};
use crate::terminal::printable;

pub fn write(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    for located in &report.findings {
        let command = match located.finding.severity {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Note => "notice",
        };
        let place = located.location.as_ref().map(|at| place(&at.file, Some((at.line, at.column)))).unwrap_or_default();
        writeln!(out, "::{command} {place}title={}::{}", located.finding.rule.id, data(&describe(located)))?;
    }
    for (command, problems) in [("error", &report.errors), ("warning", &report.warnings)] {
        for problem in problems {
            let place = place(&problem.file, problem.line.zip(problem.column));
            writeln!(out, "::{command} {place}title=statewarden::{}", data(&printable(&problem.message)))?;
        }
    }
    for change in &report.settings_changes {
        writeln!(out, "::warning title=statewarden::{}", data(&printable(change)))?;
    }
    for note in &report.notes {
        writeln!(out, "::notice title=statewarden::{}", data(&printable(note)))?;
    }
    writeln!(out, "{}", report.summary())
}

fn place(file: &str, position: Option<(usize, usize)>) -> String {
    let file = data(&printable(file)).replace(':', "%3A").replace(',', "%2C");
    let position = position.map(|(line, column)| format!("line={line},col={column},")).unwrap_or_default();
    format!("file={file},{position}")
}

/// A raw line end would let a name in a manifest start a command of its own.
fn data(text: &str) -> String {
    text.replace('%', "%25").replace('\n', "%0A")
}
