//! Words a verdict within what the API server and its clients accept.

use std::fmt::Display;

use crate::{Finding, decision::Outcome, finding::Evidence, prose, rule::WAIVER};

/// The API server cuts longer warnings once their total passes [`ALL_WARNINGS`], and then drops the rest.
const ONE_WARNING: usize = 256;
const ALL_WARNINGS: usize = 4096;

const OWN_TAG: &str = "[statewarden]";

/// A denial for each fault, with its commands last.
pub(super) fn denial(decided: &[(Finding, Outcome)]) -> Option<String> {
    let denials = decided.iter().filter(|(_, outcome)| *outcome == Outcome::Deny).map(|(finding, _)| {
        let commands = finding.fix.commands.iter().map(|command| format!("\n  {}", harmless(command)));
        format!("[{}] {}{}", finding.rule.id, text(finding, Outcome::Deny), commands.collect::<String>())
    });
    Some(denials.collect::<Vec<_>>().join("\n")).filter(|denial| !denial.is_empty())
}

/// A `remark` is about no rule's finding.
pub(super) fn warnings(decided: &[(Finding, Outcome)], remarks: impl Iterator<Item = String>) -> Vec<String> {
    let mut warnings = Vec::new();
    for (position, (finding, outcome)) in decided.iter().enumerate() {
        let is_repeat = decided[..position].iter().any(|(earlier, _)| earlier.fix.commands == finding.fix.commands);
        warnings.push(lines(finding, *outcome, *outcome != Outcome::Repair && !is_repeat));
    }
    warnings.extend(remarks.map(|remark| wrapped(OWN_TAG, &harmless(&remark))));
    // Rather than lose the last findings whole, lose the details of each, from the least important up.
    for position in (0..warnings.len()).rev() {
        if warnings.iter().flatten().map(String::len).sum::<usize>() > ALL_WARNINGS {
            warnings[position].truncate(1);
        }
    }
    warnings.concat()
}

pub(super) fn unreadable(problem: impl Display) -> String {
    let text = format!("The request could not be checked, as it could not be read: {problem}");
    wrapped(OWN_TAG, &harmless(&text)).swap_remove(0)
}

fn text(finding: &Finding, outcome: Outcome) -> String {
    let Finding { rule, message, fix, facts, .. } = finding;
    let advice = fix.in_one_line();
    harmless(&match (outcome, &facts.repair) {
        (Outcome::Repair, Some(repair)) => repair.announcement.clone(),
        (Outcome::Deny, _) => {
            let caveat = if facts.evidence == Evidence::Refused { "; the API server will still refuse" } else { "" };
            let waiver = format!("(To skip this rule, annotate it {WAIVER}={}{caveat}.)", rule.id);
            // Advice leads into its commands.
            let [first, last] = if fix.commands.is_empty() { [&advice, &waiver] } else { [&waiver, &advice] };
            format!("{message}. {first} {last}")
        }
        _ => format!("{message}. {advice}"),
    })
}

fn lines(finding: &Finding, outcome: Outcome, with_commands: bool) -> Vec<String> {
    let tag = format!("[{}]", finding.rule.id);
    let mut lines = wrapped(&tag, &text(finding, outcome));
    let commands: Vec<_> = finding.fix.commands.iter().map(|command| format!("{tag} {}", harmless(command))).collect();
    // Half a command, or half a procedure, is worse than none.
    if with_commands && commands.iter().all(|command| command.len() <= ONE_WARNING) {
        lines.extend(commands);
    }
    lines
}

/// Breaks text into warnings, between sentences where it can.
fn wrapped(tag: &str, text: &str) -> Vec<String> {
    let room = ONE_WARNING - tag.len() - 1;
    let (mut lines, mut rest) = (Vec::new(), text);
    while rest.len() > room {
        let fitting = &rest[..rest.floor_char_boundary(room)];
        let cut = fitting.rfind(". ").map(|dot| dot + 1).or_else(|| fitting.rfind(' ')).unwrap_or(fitting.len());
        lines.push(format!("{tag} {}", &rest[..cut]));
        rest = rest[cut..].trim_start();
    }
    lines.push(format!("{tag} {rest}"));
    lines
}

/// One line, without the phrases on which Flux deletes the object. Users' text, such as a label, may hold them.
fn harmless(text: &str) -> String {
    let line = prose::shortened(text, 2000).replace(|c: char| c.is_control() || c.is_whitespace(), " ");
    line.replace("is immutable", "is-immutable").replace("immutable field", "immutable-field")
}
