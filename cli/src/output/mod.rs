//! Prints a report in the chosen format, and decides the exit status.

mod github;
mod json;
mod junit;
mod markdown;
mod sarif;
mod text;

use std::time::SystemTime;

use anyhow::Result;
use clap::ValueEnum;
use serde::Serialize;
use statewarden::{Fix, Object, Settings, Severity};
use statewarden_manifests::{InputError, LocatedFinding, Location, Waived, waive};
use statewarden_render::ChangedPath;

pub use json::write_json;

use crate::Status;
use crate::terminal::{self, count, printable};

/// The flags of every command that prints findings.
#[derive(clap::Args)]
pub struct Output {
    /// How to print the findings
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// The lowest severity that makes the exit status 1
    #[arg(long, value_enum, value_name = "SEVERITY", default_value_t = FailOn::Error)]
    fail_on: FailOn,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
    Sarif,
    Junit,
    Github,
    Markdown,
}

#[derive(Clone, Copy, ValueEnum)]
enum FailOn {
    Error,
    Warning,
}

/// Everything that a run found.
#[derive(Default)]
pub struct Report {
    pub findings: Vec<LocatedFinding>,
    /// What could not be read or written. Any of these makes the exit status 2.
    pub errors: Vec<InputError>,
    /// What was read as kubectl reads it, which left a manifest unchecked. Each counts as a warning.
    pub warnings: Vec<InputError>,
    /// What a cluster did not show. The run goes on without it.
    pub notes: Vec<String>,
    /// How many objects were checked.
    pub objects: usize,
    /// How many files held something other than manifests.
    pub skipped_files: usize,
    pub waived: Vec<Waived>,
    /// For a repository.
    pub releases: Option<Releases>,
    /// For a repository, what became of each changed path.
    pub paths: Vec<ChangedPath>,
    /// What the change that is judged does to the settings that judge it.
    pub settings_changes: Vec<String>,
    /// Whether the findings are in groups of one severity and rule, as a scan's are.
    pub is_grouped: bool,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Releases {
    pub examined: usize,
    pub unchanged: usize,
    pub not_examined: usize,
}

impl Output {
    /// For a command that has no such flags.
    pub const TEXT: Self = Self { format: Format::Text, fail_on: FailOn::Error };

    pub fn is_json(&self) -> bool {
        matches!(self.format, Format::Json)
    }

    /// Prints the findings to standard output, then the errors to standard error.
    pub fn print(&self, report: &Report) -> Result<Status> {
        let threshold = match self.fail_on {
            FailOn::Error => Severity::Error,
            FailOn::Warning => Severity::Warning,
        };
        terminal::print(|out| match self.format {
            Format::Text => text::write(out, report, &terminal::stdout_renderer()),
            Format::Json => json::write(out, report),
            Format::Sarif => sarif::write(out, report),
            Format::Junit => junit::write(out, report, threshold),
            Format::Github => github::write(out, report),
            Format::Markdown => markdown::write(out, report),
        })?;
        report.notes.iter().for_each(terminal::note);
        report.warnings.iter().for_each(terminal::warning);
        report.errors.iter().for_each(terminal::error);
        Ok(if !report.errors.is_empty() {
            Status::CouldNotRun
        } else if report.severities().any(|severity| severity >= threshold) {
            Status::Findings
        } else {
            Status::Clean
        })
    }
}

impl Report {
    /// Applies the waivers of the settings. `objects` are those that were judged.
    pub fn waiving(mut self, objects: &[Object], settings: &Settings) -> Self {
        let (waived, notes) = waive(&mut self.findings, objects, settings, &today());
        self.notes.extend(notes);
        self.waived.extend(waived);
        self.waived.iter_mut().for_each(|waived| waived.finding.merge = None);
        self
    }

    /// Puts the user's own arguments in the commands that findings suggest for a migration.
    pub fn migrating_by(mut self, command: &str) -> Self {
        self.findings.iter_mut().for_each(|located| located.finding.fix.migrate_by(command));
        self
    }

    fn severities(&self) -> impl Iterator<Item = Severity> {
        let of_findings = self.findings.iter().map(|located| located.finding.severity);
        of_findings.chain(self.warnings.iter().map(|_| Severity::Warning))
    }

    /// One line, such as `Checked 12 objects: 1 error, 2 warnings.`
    fn summary(&self) -> String {
        let tally = |severity: Severity| {
            let number = self.severities().filter(|found| *found == severity).count();
            (number > 0).then(|| count(number, &severity.to_string()))
        };
        let tallies: Vec<_> =
            [Severity::Error, Severity::Warning, Severity::Note].into_iter().filter_map(tally).collect();
        let found = if tallies.is_empty() { "no findings".into() } else { tallies.join(", ") };
        let waived = if self.waived.is_empty() { String::new() } else { format!(", {} waived", self.waived.len()) };
        let mut summary = match self.releases {
            Some(Releases { examined, unchanged, not_examined }) => {
                let examined = count(examined, "release");
                format!("{examined} examined, {unchanged} unchanged, {not_examined} not examined: {found}{waived}.")
            }
            None => format!("Checked {}: {found}{waived}.", count(self.objects, "object")),
        };
        if self.skipped_files > 0 {
            summary += &format!(" Skipped {} of other YAML or JSON.", count(self.skipped_files, "file"));
        }
        if !self.errors.is_empty() {
            summary += " The run is incomplete.";
        }
        summary
    }
}

/// As a waiver's last day is written.
pub fn today() -> String {
    format!("{:.10}", humantime::format_rfc3339(SystemTime::now()).to_string())
}

/// A whole finding as lines of plain text, for the formats that have no snippets.
fn describe(located: &LocatedFinding) -> String {
    [Some(describe_in_words(located)), yaml(&located.finding.fix)].into_iter().flatten().collect::<Vec<_>>().join("\n")
}

fn describe_in_words(located: &LocatedFinding) -> String {
    let finding = &located.finding;
    let mut lines = vec![finding.message.clone(), field_of(located)];
    if let Some(related) = &finding.related {
        lines.push(format!("{}, {}", related.object, labelled(&related.field, &related.label)));
    }
    lines.extend(located.location.as_ref().and_then(rendered_from));
    lines.extend(clusters(located));
    for Route { title, text, commands } in routes(&finding.fix) {
        lines.push(format!("{title}: {text}"));
        lines.extend(commands.iter().map(|command| format!("  {command}")));
    }
    lines.extend(
        located.merge.iter().flat_map(|text| format!("merge: {text}").lines().map(str::to_owned).collect::<Vec<_>>()),
    );
    lines.iter().filter(|line| !line.is_empty()).map(|line| printable(line)).collect::<Vec<_>>().join("\n")
}

/// The field at fault with its label, and for a repository with its object and value.
fn field_of(located: &LocatedFinding) -> String {
    let finding = &located.finding;
    match &located.rendered {
        Some(rendered) if finding.label.is_empty() => rendered.clone(),
        Some(rendered) => format!("{rendered} ({})", finding.label),
        None => labelled(&finding.field, &finding.label),
    }
}

/// One way to deal with a finding.
struct Route<'a> {
    title: &'static str,
    text: String,
    commands: &'a [String],
}

/// The best first.
fn routes(fix: &Fix) -> Vec<Route<'_>> {
    let by_hand = |title| Route { title, text: fix.advice.clone(), commands: &fix.commands };
    let mut routes = match (fix.lead(), &fix.migration) {
        (_, None) => vec![by_hand("fix")],
        (Some(lead), Some(_)) => {
            vec![Route { title: "fix", text: format!("{lead}:"), commands: fix.migration.as_slice() }, by_hand("or")]
        }
        (None, Some(command)) => {
            let text = format!("have the cluster prepared for this deploy, with the data kept: {command}");
            vec![by_hand("fix"), Route { title: "or", text, commands: &[] }]
        }
    };
    routes.retain(|route| !route.text.is_empty() || !route.commands.is_empty());
    routes
}

/// Every format prints it from the first column, so that its lines can be pasted as they are.
fn yaml(fix: &Fix) -> Option<String> {
    Some(fix.yaml.as_ref()?.lines().map(printable).collect::<Vec<_>>().join("\n"))
}

fn clusters(located: &LocatedFinding) -> Option<String> {
    (!located.clusters.is_empty()).then(|| format!("in {}", located.clusters.join(", ")))
}

fn labelled(field: &statewarden::Field, label: &str) -> String {
    let field = field.to_string();
    let separator = if field.is_empty() || label.is_empty() { "" } else { ": " };
    format!("{field}{separator}{label}")
}

fn rendered_from(location: &Location) -> Option<String> {
    location.template.as_ref().map(|template| format!("rendered from {template}"))
}
