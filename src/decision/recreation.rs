//! Deleting an object to create it again is a way past a refusal only if the creation would be admitted.

use super::{Outcome, on_request};
use crate::{Action, Change, Deployer, Finding, Kind, Object, Operation, Rule, context::World, finding::Ground};

/// Takes the plan out of a fix that deletes the object, if creating it again would then be denied.
pub(super) fn without_unsafe_delete(finding: Finding, change: &Change, world: World) -> Finding {
    let new = change.after().filter(|_| finding.facts.plan.deletes());
    let Some(blocker) = new.and_then(|new| denial_of_creation(new, change, world)) else { return finding };
    let advice = format!(
        "Undo that edit. Recreating the {} is not safe until this is mended, as {} would deny the new one: {}.",
        finding.object.kind, blocker.rule.id, blocker.message
    );
    finding.advice(advice).plan([])
}

/// Makes a refusal a warning where a deployer may get past it. Force needs the server's own answer, which a denial hides.
pub(super) fn unless_sidestepped(finding: Finding, change: &Change, world: World) -> Finding {
    match (finding.facts.ground == Ground::Refused).then(|| detour(change, world)).flatten() {
        Some(detour) => Finding { message: format!("{}; but {detour}", finding.message), ..finding }.advisory(),
        None => finding,
    }
}

fn detour(change: &Change, world: World) -> Option<String> {
    let ((old, _), written) = (change.updated()?, change.as_written());
    let skips = |deployer: &Deployer| change.has_manifest() && deployer.tool().skips(&written, Some(old));
    if let Some(deployer) = change.deployers.possible().find(skips) {
        return Some(format!("{deployer} leaves it alone, if that tool deploys it"));
    }
    let force = change.force(world.settings.kube_version)?;
    let loses_data = old.is(Kind::Claim) || old.series().iter().any(|series| series.goes_with_owner);
    (!loses_data && denial_of_creation(&written, change, world).is_none())
        .then(|| force.clause(change.deployers.known()))
}

fn denial_of_creation(new: &Object, change: &Change, world: World) -> Option<Finding> {
    // Every rule counts, as the other policies may be installed too.
    let chosen =
        |rule: &Rule| world.settings.action(rule) != Action::Off && rule.is_called_by(Operation::Create, new, None);
    let decided = on_request(&mut change.creating(new.clone()), &chosen, world);
    decided.into_iter().find(|(_, outcome)| *outcome == Outcome::Deny).map(|(finding, _)| finding)
}
