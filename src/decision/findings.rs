//! Runs one rule on one change.

use crate::{
    Change, Finding,
    context::{Reported, World},
    finding::{Age, Ground},
    gap,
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
        let earlier = run(check, &Change::stored(old.clone()), before);
        let resumes = Workload::of(old).is_some_and(|old| old.replicas() == 0)
            && change.workload().is_some_and(|new| new.replicas() > 0);
        for finding in findings.iter_mut().filter(|finding| finding.facts.ground != Ground::Refused) {
            if resumes || earlier.iter().any(|earlier| is_as_bad(earlier, finding)) {
                finding.facts.age = Age::Old;
            }
        }
    }
    findings
}

/// Takes back a rule's earlier mutation if its cause has gone. Returns what was undone, or what could not be read.
pub(super) fn undo(undo: Check, change: &mut Change, world: World) -> Vec<Finding> {
    let findings = run(undo, change, world);
    findings.iter().filter_map(|finding| finding.facts.repair.as_ref()).for_each(|undo| change.edit(&undo.edits));
    findings
}

fn run(check: Check, change: &Change, world: World) -> Vec<Finding> {
    let Reported { mut findings, gaps } = world.run(check.rule, |cx| (check.run)(change, cx));
    // Once the rule has decided, what else it could not read makes no difference.
    if findings.iter().all(|finding| finding.facts.ground < Ground::Shown && finding.facts.repair.is_none()) {
        findings.extend(gap::findings(check.rule, change, gaps));
    }
    findings
}

fn is_as_bad(earlier: &Finding, finding: &Finding) -> bool {
    earlier.facts.key == finding.facts.key
        && earlier.facts.magnitude >= finding.facts.magnitude
        && earlier.severity >= finding.severity
}
