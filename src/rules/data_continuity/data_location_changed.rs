use std::{collections::BTreeSet, ptr};

use super::{
    UPDATES, engine_step_fails,
    pairs::{self, Pair},
    transition::{self, Transition},
};
use crate::{
    engines::{Direction, Directory, Risk, VersionChange},
    inspect::operator,
    model::{operators::Outcome, process::EACH_POD},
    rule::and_operators,
    rules::prelude::*,
};

pub(crate) static RULE: Rule = Rule {
    id: "data-location-changed",
    policy: Policy::DataContinuity,
    summary: "A program will look for its data in another folder of its PVC, and start empty",
    explanation: "A new `subPath`, `mountPath`, variable or flag can move a data directory within its PVC. Nothing \
        fails: the program finds an empty folder, sets itself up afresh and takes new writes, with the old data beside \
        it. For [a known engine](../engines.md) the rule follows the directory to its location in the PVC. For any \
        other program it warns when the `subPath` behind a mount changes, and likewise for \
        [an operator's resource](../operators.md).\n\n\
        Admission only warns, as undoing a bad move looks the same.",
    remedy: "Keep the old location. To move the data, stop the pods, back it up and move the files first, and waive \
        the rule for that deploy.",
    leaves_alone: "The same location reached in another way, a new one that the engine is told to fill from a dump, and a change of only the mount path for a program that is \
        not a known engine. It only warns if a new init container mounts the PVC, or if a script, a configuration file \
        or a value that cannot be read may set the directory. A move that comes with a failing version change is \
        reported by `engine-step-fails`.",
    action: Some(Action::Warn),
    severity: Some(Severity::Error),
    watches: and_operators!(*UPDATES, &[Operation::Update], Outcome::Relocates),
    loses_data: true,
    ..Rule::DEFAULTS
};

const OR_MOVE: &str = "Or stop the pods, back up the data and move it there first.";

pub(crate) fn check(change: &Change, cx: Context) {
    let pairs = pairs::unless_routine(change, cx);
    let mut covered = BTreeSet::new();
    for transition in transition::among(&pairs) {
        let (Some(from), Some(to)) = (&transition.old.directory, &transition.new.directory) else { continue };
        if from.claim().is_none() || to.claim().is_none() {
            continue;
        }
        covered.extend(to.place.mount.map(|(path, _)| format!("{}:{path}", transition.new.process.container.name())));
        if transition.is_restored() || transition.is_imported() {
            covered.insert(transition.claim.to_owned());
        } else if !to.reaches(from) && !engine_step_fails::is_error_for(&transition, cx) {
            cx.report(engine_moves(&transition, from, to, cx));
            covered.insert(transition.claim.to_owned());
        }
    }
    pairs.iter().for_each(|pair| check_sub_paths(pair, &mut covered, cx));
    for reaction in operator::reactions(change, cx, |outcome| outcome == Outcome::Relocates) {
        let consequence = format!(", and so will not find its data in {}", reaction.claims());
        cx.report(reaction.finding(change.object(), &consequence, cx).advice(format!("Undo that edit. {OR_MOVE}")));
    }
}

fn engine_moves(transition: &Transition, from: &Directory, to: &Directory, cx: Context) -> Finding {
    let (Transition { new, claim, .. }, object) = (transition, transition.object());
    let (was, now) = (from.shown_in_claim(), to.shown_in_claim());
    let is_sure = from.is_certain && to.is_certain && to.claim() == from.claim() && !may_be_intended(transition, from);
    let message = format!(
        "{object} {} start {} empty: it looks in {now} of PVC {:?}, and its data is in {was}{}",
        if is_sure { "will" } else { "may" },
        new.engine.title,
        to.claim().unwrap_or_default(),
        if to.claim() == from.claim() { String::new() } else { format!(" of {claim:?}") },
    );
    let field = match (from.place.mount, to.place.mount) {
        (Some((old, _)), Some((path, mounted))) if to.has_path_of(from) => {
            new.process.mount_field(mounted, if old == path { "subPath" } else { "mountPath" })
        }
        _ => to.field().clone(),
    };
    let finding = cx.finding(object, field, message).label(format!("{} ends up in {now}", to.shown())).key(claim);
    let finding = finding.advice(format!("Mount the PVC so that the data directory is {was} again. {OR_MOVE}"));
    finding.advisory_if(!is_sure)
}

/// Whether something suggests that the data has moved too, or was not all there.
fn may_be_intended(transition: &Transition, from: &Directory) -> bool {
    let Transition { old, new, .. } = transition;
    let is_revert = |step: VersionChange| step.direction == Direction::Down && step.risk == Risk::Refused;
    let converts_itself = !ptr::eq(old.layout, new.layout)
        && old.layout.images == new.layout.images
        && transition.version_change().is_some_and(|step| step.risk == Risk::OneWay);
    // Nextcloud's chart, for one, mounts the files that matter below the directory.
    let is_below = |path: &str| from.holds(path) && from.place.mount.is_some_and(|(own, _)| own != path);
    let is_split = old.process.claim_mounts().any(|(path, _)| is_below(path) && new.process.mount_at(path).is_some());
    transition.converting_init_container().is_some()
        || transition.is_declared()
        || transition.version_change().is_some_and(is_revert)
        || converts_itself
        || is_split
        || from.hidden_by().is_some()
        || from.place.inner.contains(EACH_POD)
}

/// One warning for each claim. `covered` holds the claims that have one, and the mounts that an engine accounts for.
fn check_sub_paths(pair: &Pair, covered: &mut BTreeSet<String>, cx: Context) {
    let Some((old, new)) = pair.processes() else { return };
    for (path, before) in old.mounts() {
        let Some((claim, after)) = before.claim().zip(new.mount_at(path)) else { continue };
        let (was, now) = (old.sub_path(before), new.sub_path(after));
        let is_covered = covered.contains(&format!("{}:{path}", new.container.name()));
        if after.claim() != Some(claim) || was == now || is_covered || !covered.insert(claim.to_owned()) {
            continue;
        }
        let (object, was, now) = (new.object(), prose::folder(&was), prose::folder(&now));
        let message = format!("{object} will see {now} of PVC {claim:?} at {path}, and no longer its files in {was}");
        let finding = cx.finding(object, new.mount_field(after, "subPath"), message).label(format!("was {was}"));
        cx.report(finding.key(claim).advisory().advice(format!("Keep the old subPath. {OR_MOVE}")));
    }
}
