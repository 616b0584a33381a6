//! Findings for a program.

use std::io::{self, Write};

use serde::Serialize;
use statewarden_manifests::{InputError, LocatedFinding, Waived};
use statewarden_render::ChangedPath;

use super::{Releases, Report};
use crate::terminal::escape_controls;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Document<'a> {
    findings: &'a [LocatedFinding],
    errors: &'a [InputError],
    warnings: &'a [InputError],
    notes: &'a [String],
    objects: usize,
    skipped_files: usize,
    waived: &'a [Waived],
    #[serde(skip_serializing_if = "Option::is_none")]
    releases: Option<Releases>,
    #[serde(skip_serializing_if = "Option::is_none")]
    settings_changes: Option<&'a [String]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    paths: Option<&'a [ChangedPath]>,
}

pub fn write(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    let &Report { ref findings, ref errors, ref notes, objects, skipped_files, ref waived, releases, .. } = report;
    let (settings_changes, paths) =
        releases.map(|_| (report.settings_changes.as_slice(), report.paths.as_slice())).unzip();
    let document = Document {
        findings,
        errors,
        warnings: &report.warnings,
        notes,
        objects,
        skipped_files,
        waived,
        releases,
        settings_changes,
        paths,
    };
    write_json(out, &serde_json::to_string_pretty(&document)?)
}

/// Writes serialised JSON, escaping the control characters that JSON allows in a string but a terminal obeys.
pub fn write_json(out: &mut dyn Write, json: &str) -> io::Result<()> {
    for line in json.lines() {
        writeln!(out, "{}", escape_controls(line, |control| format!("\\u{:04x}", u32::from(control))))?;
    }
    Ok(())
}
