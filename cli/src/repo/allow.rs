//! The `Statewarden-Allow` lines in a change's commit messages, each of which waives one finding.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use statewarden::{Finding, ObjectId, Rule, Settings, Severity};
use statewarden_manifests::{LocatedFinding, Waived};
use statewarden_render::Failure;

use crate::output::{Report, today};

/// The rule whose waiver accepts a unit as unexamined.
pub const NOT_CHECKED: &str = "not-checked";
const KEY: &str = "Statewarden-Allow";
const PLACEHOLDER: &str = "REASON";

/// A rule's id, and an object as a line spells it.
type Subject = (String, String);

pub struct Allowances {
    lines: BTreeMap<Subject, Vec<Line>>,
    /// False where the settings come from elsewhere, and so the change has no say.
    is_enabled: bool,
    /// The clusters that have each finding.
    places: HashMap<Subject, BTreeSet<String>>,
    notes: Vec<String>,
}

struct Line {
    cluster: Option<String>,
    reason: String,
    is_used: bool,
}

impl Allowances {
    pub fn read(messages: &str, is_enabled: bool) -> Self {
        let mut all = Self { lines: BTreeMap::new(), is_enabled, places: HashMap::new(), notes: Vec::new() };
        // A squashed commit indents the messages that it joins, or lists them.
        let lines = messages.lines().filter_map(|line| line.trim_start_matches([' ', '\t', '*', '-']).split_once(':'));
        for (_, text) in lines.filter(|(key, _)| key.eq_ignore_ascii_case(KEY)) {
            match parse(text) {
                Ok(_) if !is_enabled => {
                    all.notes.push(format!("{KEY} has no effect, as --config names settings from elsewhere"))
                }
                Ok((subject, line)) => all.lines.entry(subject).or_default().push(line),
                Err(problem) => all.notes.push(format!("\"{KEY}: {}\" has no effect: {problem}", text.trim())),
            }
        }
        all.notes.dedup();
        all
    }

    /// Applies these lines and the settings' waivers, and adds to each remaining error how to waive it.
    pub fn apply(mut self, mut report: Report, failures: &[Failure], settings: &mut Settings) -> Report {
        let of_findings =
            report.findings.iter().map(|it| (subject(it.finding.rule.id, &it.finding.object), it.clusters.clone()));
        let of_failures = failures.iter().map(|it| (subject(NOT_CHECKED, &it.unit.id()), vec![it.cluster.clone()]));
        for (subject, clusters) in of_findings.chain(of_failures) {
            self.places.entry(subject).or_default().extend(clusters);
        }
        for located in std::mem::take(&mut report.findings) {
            self.add_finding(located, &mut report);
        }
        self.add_failures(failures, settings, &mut report);
        settings.waivers.retain(|waiver| !failures.iter().any(|it| waiver.covers_object(NOT_CHECKED, &it.unit.id())));

        for (subject @ (rule, object), lines) in &self.lines {
            for Line { cluster, reason, is_used } in lines {
                let place = cluster.as_ref().map(|cluster| format!(" in {cluster}")).unwrap_or_default();
                if *is_used {
                    let change = format!("A commit of this change allows {rule} on {object}{place}: {reason}");
                    report.settings_changes.push(change);
                } else if !lines.iter().any(|other| other.is_used && other.cluster == *cluster) {
                    let cause = match cluster {
                        None if self.places.contains_key(subject) => {
                            "needs @CLUSTER, as several clusters have the finding"
                        }
                        _ => "matches no finding",
                    };
                    self.notes.push(format!("{KEY} of {rule} on {object}{place} {cause}"));
                }
            }
        }
        report.notes.extend(self.notes);
        report
    }

    fn add_finding(&mut self, mut located: LocatedFinding, report: &mut Report) {
        let subject = subject(located.finding.rule.id, &located.finding.object);
        for cluster in std::mem::take(&mut located.clusters) {
            match self.reason_for(&subject, &cluster) {
                Some(reason) => {
                    let mut waived = located.clone();
                    waived.clusters = vec![cluster];
                    report.waived.push(Waived::new(waived, reason));
                }
                None => located.clusters.push(cluster),
            }
        }
        if located.finding.severity == Severity::Error {
            located.merge = Some(self.merge_advice(&located.finding, &subject, &located.clusters));
        }
        if !located.clusters.is_empty() {
            report.findings.push(located);
        }
    }

    /// A failure that several clusters share comes once.
    fn add_failures(&mut self, failures: &[Failure], settings: &Settings, report: &mut Report) {
        let (mut shared, mut positions) = (Vec::<(&Failure, Vec<String>)>::new(), HashMap::new());
        for failure @ Failure { cluster, error, .. } in failures {
            if let Some(reason) = self.reason_to_accept(failure, settings) {
                report.notes.push(format!("{}. A waiver accepts that: {reason}", error.message));
                continue;
            }
            let position = *positions.entry((&error.file, error.line, &error.message)).or_insert(shared.len());
            shared.extend((position == shared.len()).then(|| (failure, Vec::new())));
            shared[position].1.push(cluster.clone());
        }
        for (Failure { unit, error, .. }, mut clusters) in shared {
            clusters.dedup();
            let (first, others) = clusters.split_at(1);
            let advice = self.waiver_advice(&subject(NOT_CHECKED, &unit.id()), first).replace("\n  ", " ");
            let others = Vec::from_iter(others.iter().map(|cluster| format!("@{}", word(cluster)))).join(", ");
            let lead = match others.is_empty() || !self.is_enabled {
                true => "To merge it unexamined".to_owned(),
                false => format!("So too in {others}, and each needs its own line. To merge it unexamined"),
            };
            let mut error = error.clone();
            error.message += &format!(". {lead}, {advice}");
            report.errors.push(error);
        }
    }

    fn reason_to_accept(&mut self, Failure { unit, cluster, .. }: &Failure, settings: &Settings) -> Option<String> {
        let (id, mut waivers) = (unit.id(), settings.waivers.iter());
        let waiver = waivers.find(|waiver| waiver.covers_object(NOT_CHECKED, &id) && !waiver.has_expired(&today()));
        let is_ignored = Rule::all().any(|rule| rule.id == NOT_CHECKED && rule.is_waived_on(unit));
        let ignored = is_ignored.then(|| "its annotation statewarden/ignore".to_owned());
        let of_settings = waiver.map(|waiver| waiver.reason.clone());
        of_settings.or(ignored).or_else(|| self.reason_for(&subject(NOT_CHECKED, &id), cluster))
    }

    fn reason_for(&mut self, subject: &Subject, cluster: &str) -> Option<String> {
        let is_only_place = self.places[subject].len() == 1;
        let fits = |line: &&mut Line| line.cluster.as_ref().map_or(is_only_place, |own| *own == word(cluster));
        let line = self.lines.get_mut(subject)?.iter_mut().find(fits)?;
        line.is_used = true;
        Some(line.reason.clone())
    }

    fn merge_advice(&self, finding: &Finding, subject: &Subject, clusters: &[String]) -> String {
        let when = match finding.fix.commands.is_empty() && finding.fix.migration.is_none() {
            true => "If this is intended",
            false => "Git cannot see what you do in the cluster. Once that is done, or if this is intended",
        };
        format!("{when}, {}", self.waiver_advice(subject, clusters))
    }

    fn waiver_advice(&self, subject @ (rule, object): &Subject, clusters: &[String]) -> String {
        if !self.is_enabled {
            return format!("have a waiver of {rule} on {object} added to the settings that --config names.");
        }
        let line = |cluster: &String| {
            let place = if self.places[subject].len() > 1 { format!("@{}", word(cluster)) } else { String::new() };
            format!("\n  {KEY}: {rule} {object}{place} {PLACEHOLDER}")
        };
        format!("put this in a commit message, with your reason:{}", clusters.iter().map(line).collect::<String>())
    }
}

/// `RULE OBJECT[@CLUSTER] REASON`
fn parse(text: &str) -> Result<(Subject, Line), String> {
    let mut words = text.split_whitespace().peekable();
    let (Some(rule), Some(object)) = (words.next(), words.next()) else {
        return Err("it needs a rule, an object and a reason".to_owned());
    };
    if Rule::all().all(|known| known.id != rule) {
        return Err(format!("there is no rule {rule}"));
    }
    let (object, cluster) = match object.split_once('@') {
        Some((object, cluster)) => (object, Some(cluster)),
        None => (object, words.next_if(|word| word.starts_with('@')).map(|word| &word[1..])),
    };
    let reason = words.collect::<Vec<_>>().join(" ");
    if reason.is_empty() || reason == PLACEHOLDER {
        return Err("it needs your reason after the object".to_owned());
    }
    Ok(((rule.to_owned(), object.to_owned()), Line { cluster: cluster.map(str::to_owned), reason, is_used: false }))
}

fn subject(rule: &str, ObjectId { kind, namespace, name, .. }: &ObjectId) -> Subject {
    let parts: Vec<_> =
        [kind, namespace, name].into_iter().filter(|part| !part.is_empty()).map(|part| word(part)).collect();
    (rule.to_owned(), parts.join("/"))
}

/// A path may have what would end a word of the line.
fn word(text: &str) -> String {
    text.replace(|letter: char| letter.is_whitespace() || letter.is_control() || letter == '@', "_")
}
