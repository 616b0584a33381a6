//! Runs one rule on one change.

use crate::{
    Change, Edit, Field, Finding, Object,
    context::{Reported, World},
    finding::{Age, Evidence},
    missed_lookup,
    model::Workload,
    rules::Check,
};

/// Runs a rule, and marks the findings that the object already had in the world `before`.
pub(super) fn of(check: Check, change: &Change, before: World, after: World) -> Vec<Finding> {
    if check.rule.is_waived_on(change.object()) {
        return Vec::new();
    }
    let mut findings = run(check, change, after);
    if let (false, Some(old), Some(_)) = (findings.is_empty(), change.before(), change.after()) {
        let earlier = run(check, &change.standing(resumed(old, change)), before);
        for finding in findings.iter_mut().filter(|finding| finding.facts.evidence != Evidence::Refused) {
            if earlier.iter().any(|earlier| is_as_bad(earlier, finding)) {
                finding.facts.age = Age::Old;
            }
        }
    }
    findings
}

/// A workload that was stopped may go back to any count. What else changes with it is judged as usual.
fn resumed(old: &Object, change: &Change) -> Object {
    match Workload::of(old).zip(change.workload()) {
        Some((stopped, new)) if stopped.replicas() == 0 => {
            old.with_json(old.json().with("spec.replicas", new.replicas()))
        }
        _ => old.clone(),
    }
}

/// Takes back a rule's earlier mutation if its cause has gone. Returns what was undone, or what could not be read.
pub(super) fn undo(undo: Check, change: &mut Change, world: World) -> Vec<Finding> {
    let findings = run(undo, change, world);
    findings.iter().filter_map(|finding| finding.facts.repair.as_ref()).for_each(|undo| change.edit(&undo.edits));
    findings
}

fn run(check: Check, change: &Change, world: World) -> Vec<Finding> {
    let Reported { mut findings, missed_lookups } = world.run(check.rule, |cx| (check.run)(change, cx));
    // Once the rule has decided, what else it could not read makes no difference.
    if findings.iter().all(|finding| finding.facts.evidence < Evidence::Shown && finding.facts.repair.is_none()) {
        findings.extend(missed_lookup::findings(check.rule, change, missed_lookups));
    }
    findings
}

fn is_as_bad(earlier: &Finding, finding: &Finding) -> bool {
    earlier.facts.key == finding.facts.key
        && earlier.facts.magnitude >= finding.facts.magnitude
        && earlier.severity >= finding.severity
}

/// What is left of a finding where some values are unknown. The real one may be the very one that makes all well.
pub(super) fn despite_placeholders(mut finding: Finding, placeholders: &[Field]) -> Option<Finding> {
    let overwrites = |edit: &Edit| {
        let (Edit::Set(field, _) | Edit::Remove(field)) = edit;
        placeholders.iter().any(|placeholder| placeholder.segments().starts_with(field.segments()))
    };
    if finding.fix.edits.iter().any(overwrites) {
        finding.fix.edits.clear();
    }
    (finding.facts.evidence == Evidence::Unchecked || !placeholders.contains(&finding.field)).then_some(finding)
}
