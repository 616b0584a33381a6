//! Runs the rules on a change, and turns their findings and the settings into severities and outcomes.

mod evaluation;
mod findings;
mod grade;
mod leniency;
mod recreation;

pub use evaluation::Evaluation;
pub(crate) use grade::{Outcome, outcome, severity};
pub(crate) use leniency::{is_clean_up, is_exempt};

use crate::{
    Change, Finding, Rule,
    context::World,
    finding::Evidence,
    rules::{AT_ADMISSION, Check, UNDOS, failed_upgrade, owner_deletes_claims},
};

/// Says which rules take part.
pub(crate) type Choice<'a> = &'a dyn Fn(&Rule) -> bool;

/// What the chosen rules do to a request. Each sees the object as repaired so far.
pub(crate) fn on_request(change: &mut Change, chosen: Choice, world: World) -> Vec<(Finding, Outcome)> {
    let mut decided = Vec::new();
    if change.requester().is_some() && !leniency::is_controlled(change) {
        for finding in among(UNDOS, chosen).flat_map(|undo| findings::undo(undo, change, world)) {
            let outcome = if finding.facts.evidence == Evidence::Unchecked { Outcome::Warn } else { Outcome::Repair };
            decided.push((finding, outcome));
        }
    }
    for check in AT_ADMISSION.iter().flatten().copied().filter(|check| chosen(check.rule)) {
        for finding in findings::of(check, change, world, world) {
            let finding = recreation::unless_sidestepped(finding, change, world);
            let outcome = outcome(&finding, change, world.settings);
            if let (Outcome::Repair, Some(repair)) = (outcome, &finding.facts.repair) {
                change.edit(&repair.edits);
                // An undo that this repair overrides is not worth announcing.
                decided.retain(|(earlier, _)| earlier.rule != check.rule);
                decided.push((finding, outcome));
            } else {
                decided.push((recreation::without_unsafe_delete(finding, change, world), outcome));
            }
        }
    }
    decided
}

/// The findings for a change outside admission, each with its final severity.
pub(crate) fn on_prediction(mut change: Change, checks: &'static [Check], before: World, after: World) -> Vec<Finding> {
    let (object, settings) = (change.object().clone(), after.settings);
    let chosen = |rule: &Rule| rule.severity.is_some() && rule.judges(&object) && !settings.is_off(rule.id);
    // A live object that bears a mutation shows that the policy is there to undo it.
    for undo in among(UNDOS, &chosen) {
        findings::undo(undo, &mut change, after);
    }
    let found = among(checks, &chosen).flat_map(|check| findings::of(check, &change, before, after));
    let found = found.filter_map(|finding| findings::despite_placeholders(finding, change.placeholders()));
    let mut found: Vec<_> = found.map(|finding| recreation::unless_sidestepped(finding, &change, after)).collect();
    if change.unit.is_some() && !settings.is_off(owner_deletes_claims::RULE.id) {
        let losses = after.run(&owner_deletes_claims::RULE, |cx| failed_upgrade::follow(&found, &change, cx));
        found.extend(losses.findings);
    }
    let graded = found.into_iter().map(|finding| Finding { severity: grade::severity(&finding, settings), ..finding });
    graded.map(|finding| recreation::without_unsafe_delete(finding, &change, after)).collect()
}

fn among(checks: &'static [Check], chosen: Choice) -> impl Iterator<Item = Check> {
    checks.iter().copied().filter(move |check| chosen(check.rule))
}
