//! JUnit XML, for the test reports of CI systems: one case for each finding, error and note.

use std::io::{self, Write};

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};
use statewarden::Severity;
use statewarden_manifests::{InputError, LocatedFinding, Waived};

use super::{Report, describe};
use crate::terminal::printable;

type Xml<'a> = Writer<&'a mut dyn Write>;

struct Case {
    class: &'static str,
    name: String,
    place: Option<(String, usize)>,
    outcome: Outcome,
    message: String,
    details: String,
}

#[derive(Clone, Copy, PartialEq)]
enum Outcome {
    Passed,
    Failed,
    CouldNotRun,
    Skipped,
}

pub fn write(out: &mut dyn Write, report: &Report, threshold: Severity) -> io::Result<()> {
    let findings = report.findings.iter().map(|located| Case::of_finding(located, threshold));
    let mut cases: Vec<_> = findings.chain(report.errors.iter().map(Case::of_error)).collect();
    cases.extend(report.warnings.iter().map(|warning| Case::of_warning(warning, threshold)));
    // Some CI systems take a report without cases for a broken one.
    if cases.is_empty() {
        cases.push(Case::clean(report));
    }
    cases.extend(report.waived.iter().map(Case::of_waived));
    cases.extend(report.settings_changes.iter().map(|change| Case::of_remark("settings", change, Outcome::Passed)));
    cases.extend(report.notes.iter().map(|note| Case::of_remark("note", note, Outcome::Skipped)));
    let number = |outcome| cases.iter().filter(|case| case.outcome == outcome).count().to_string();
    let (tests, failures, errors) = (cases.len().to_string(), number(Outcome::Failed), number(Outcome::CouldNotRun));
    let totals = [("name", "statewarden"), ("tests", &tests), ("failures", &failures), ("errors", &errors)];
    // JUnit's schema has this count on a suite only.
    let skipped = number(Outcome::Skipped);

    let mut xml = Writer::new_with_indent(out, b' ', 2);
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    xml.create_element("testsuites").with_attributes(totals).write_inner_content(|xml| {
        let suite = xml.create_element("testsuite").with_attributes(totals).with_attribute(("skipped", &*skipped));
        suite.write_inner_content(|xml| cases.iter().try_for_each(|case| case.write(xml))).map(drop)
    })?;
    writeln!(xml.into_inner())
}

impl Case {
    fn of_finding(located: &LocatedFinding, threshold: Severity) -> Self {
        let finding = &located.finding;
        Self {
            class: finding.rule.id,
            name: format!("{}: {}", finding.object, finding.field),
            place: located.location.as_ref().map(|location| (location.file.clone(), location.line)),
            outcome: if finding.severity >= threshold { Outcome::Failed } else { Outcome::Passed },
            message: finding.message.clone(),
            details: format!("{}: {}", finding.severity, describe(located)),
        }
    }

    fn of_waived(Waived { finding, reason, .. }: &Waived) -> Self {
        let (case, message) = (Self::of_finding(finding, Severity::Error), format!("waived: {reason}"));
        let details = format!("{}\n{}", printable(&message), case.details);
        Self { outcome: Outcome::Skipped, message, details, ..case }
    }

    /// The text is its name too, as CI systems merge the cases of one name.
    fn of_remark(class: &'static str, text: &str, outcome: Outcome) -> Self {
        let details = printable(text).into_owned();
        Self { class, name: text.to_owned(), place: None, outcome, message: text.to_owned(), details }
    }

    fn of_error(error: &InputError) -> Self {
        Self {
            class: "input",
            name: error.file.clone(),
            place: error.line.map(|line| (error.file.clone(), line)),
            outcome: Outcome::CouldNotRun,
            message: error.message.clone(),
            details: printable(&error.to_string()).into_owned(),
        }
    }

    fn of_warning(warning: &InputError, threshold: Severity) -> Self {
        let outcome = if Severity::Warning >= threshold { Outcome::Failed } else { Outcome::Passed };
        Self { name: warning.to_string(), outcome, ..Self::of_error(warning) }
    }

    fn clean(report: &Report) -> Self {
        let (name, message) = ("no findings".into(), String::new());
        Self { class: "statewarden", name, place: None, outcome: Outcome::Passed, message, details: report.summary() }
    }

    fn write(&self, xml: &mut Xml) -> io::Result<()> {
        let mut case = xml
            .create_element("testcase")
            .with_attributes([("classname", self.class), ("name", &printable(&self.name))]);
        if let Some((file, line)) = &self.place {
            case = case.with_attributes([("file", &*printable(file)), ("line", &line.to_string())]);
        }
        let message = printable(&self.message);
        case.write_inner_content(|xml| {
            let element = match self.outcome {
                Outcome::Passed => xml.create_element("system-out"),
                Outcome::Failed => xml.create_element("failure").with_attribute(("message", &*message)),
                Outcome::CouldNotRun => xml.create_element("error").with_attribute(("message", &*message)),
                Outcome::Skipped => xml.create_element("skipped").with_attribute(("message", &*message)),
            };
            element.write_text_content(BytesText::new(&self.details)).map(drop)
        })?;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_to_the_settings_is_a_case_that_passes() {
        let report = Report { settings_changes: vec!["claim-removed is turned off".into()], ..Report::default() };
        let mut out = Vec::new();
        write(&mut out, &report, Severity::Warning).unwrap();
        let xml = String::from_utf8(out).unwrap();
        assert!(xml.contains(r#"<testcase classname="settings" name="claim-removed is turned off">"#), "{xml}");
        assert!(xml.contains(r#"tests="2" failures="0" errors="0""#), "{xml}");
    }
}
