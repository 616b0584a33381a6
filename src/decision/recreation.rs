//! Deleting an object to create it again is a way past a refusal only if the creation would be admitted.

use super::{Outcome, on_request};
use crate::{Action, Change, Deployer, Finding, Kind, Object, Operation, Rule, context::World, finding::Evidence};

/// Takes the plan out of a fix that deletes the object, if creating it again would then be denied.
pub(super) fn without_unsafe_delete(finding: Finding, change: &Change, world: World) -> Finding {
    if !finding.facts.plan.deletes() {
        return finding;
    }
    let Some(obstacle) = change.after().and_then(|new| obstacle_to_creation(new, change, world)) else {
        return finding;
    };
    let advice = format!("Undo that edit. Recreating the {} is not safe {obstacle}.", finding.object.kind);
    finding.advice(advice).plan([])
}

/// Makes a refusal a warning where a deployer may get past it. Force needs the server's own answer, which a denial hides.
pub(super) fn unless_sidestepped(finding: Finding, change: &Change, world: World) -> Finding {
    if finding.facts.evidence != Evidence::Refused {
        return finding;
    }
    match detour(change, world) {
        Some(detour) => Finding { message: format!("{}; but {detour}", finding.message), ..finding }.advisory(),
        None => finding,
    }
}

fn detour(change: &Change, world: World) -> Option<String> {
    let ((old, _), written) = (change.updated()?, change.as_written());
    let skips =
        |deployer: &Deployer| change.has_manifest() && change.deployers.tool(*deployer).skips(&written, Some(old));
    if let Some(deployer) = change.deployers.possible().find(skips) {
        return Some(format!("{deployer} leaves it alone, if that tool deploys it"));
    }
    let force = change.force(world.settings.kube_version)?;
    let loses_data = old.is(Kind::Claim) || old.series().iter().any(|series| series.goes_with_owner);
    (!loses_data && obstacle_to_creation(&written, change, world).is_none())
        .then(|| force.clause(change.deployers.known()))
}

/// Why creating `new` would be denied, as a clause.
fn obstacle_to_creation(new: &Object, change: &Change, world: World) -> Option<String> {
    // Every rule counts, as the other policies may be installed too.
    let chosen =
        |rule: &Rule| world.settings.action(rule) != Action::Off && rule.is_called_by(Operation::Create, new, None);
    let decided = on_request(&mut change.creating(new.clone()), &chosen, world);
    let (denial, _) = decided.iter().find(|(_, outcome)| *outcome == Outcome::Deny)?;
    Some(format!("until this is fixed, as {} would deny the new one: {}", denial.rule.id, denial.message))
}
