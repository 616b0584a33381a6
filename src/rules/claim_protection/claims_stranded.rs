use std::{
    cmp::Ordering::{Greater, Less},
    collections::BTreeSet,
};

use super::{moves, owner_deletes_claims};
use crate::{
    deployer::Pruning,
    inspect::operator,
    model::{ClaimSeries, operators::Outcome},
    rule::and_operators,
    rules::prelude::*,
};

pub(crate) static RULE: Rule = Rule {
    id: "claims-stranded",
    policy: Policy::ClaimProtection,
    summary: "A StatefulSet or an operator's resource will look for its PVCs under new names, and start empty",
    explanation: "A StatefulSet finds its PVCs by name: `<template>-<statefulset>-<ordinal>`. So do the resources of \
        most [operators](../operators.md). Rename the object or its volume \
        claim template, move it to another namespace, or move `ordinals.start`, and every request succeeds, so nothing \
        reports that the application now runs without its data. Under `whenDeleted: Delete` a rename deletes the old \
        PVCs too. An object that is only removed is a warning: its PVCs stay behind, and keep costing money.\n\n\
        The rule also reports a group or a volume that leaves an operator's resource while its PVCs stay. That is all \
        that it sees at admission.",
    remedy: "Keep the old name, often through the chart's `fullnameOverride`. Or move the data first, by a restore or \
        by binding each old volume to a PVC with the new name, as [`statewarden migrate`](../migrate.md) does within a \
        namespace.",
    leaves_alone: "Objects without PVCs of their own; a removed StatefulSet whose first PVC another workload now \
        mounts; a successor whose first PVC is bound, or has a data source or a volume; and what \
        `owner-deletes-claims` reports. An object in another namespace counts as the successor only if it is new and \
        has the same kind, name and image name, and the old one does not stay.",
    action: Some(Action::Warn),
    severity: Some(Severity::Error),
    watches: and_operators!([Watch::manifests(Kind::StatefulSet)], &[Operation::Update], Outcome::Strands),
    reads: &[Kind::Claim],
    loses_data: true,
    ..Rule::DEFAULTS
};

pub(crate) fn check(change: &Change, cx: Context) {
    if change.after().is_some_and(|new| new.operator().is_some()) {
        return check_edits(change, cx);
    }
    let Some(old) = change.before() else { return };
    let is_handed_over =
        change.after().is_none() && (cx.release().renders(old) || cx.release().in_other_group(old).is_some());
    if is_handed_over || owner_deletes_claims::reports(change, cx) {
        return;
    }
    match successor_of(change, cx) {
        Some(successor) => {
            if let Some(start) = EmptyStart::between(old, successor, cx) {
                cx.report(start.finding(old, change, cx));
            }
        }
        None if change.pruning() != Pruning::Kept => match EmptyStart::by_move(old, cx) {
            Some(start) => cx.report(start.finding(old, change, cx)),
            None => warn_of_leftovers(old, change, cx),
        },
        None => {}
    }
}

fn check_edits(change: &Change, cx: Context) {
    for reaction in operator::reactions(change, cx, |outcome| outcome == Outcome::Strands) {
        let consequence = format!(", which leaves the data behind in {}", reaction.claims());
        cx.report(reaction.finding(change.object(), &consequence, cx));
    }
}

/// Whether this rule finds that the change's pods will start on empty claims.
pub(super) fn finds_empty_start(change: &Change, cx: Context) -> bool {
    change
        .before()
        .zip(successor_of(change, cx))
        .is_some_and(|(old, successor)| EmptyStart::between(old, successor, cx).is_some())
}

/// The object itself if it stays, and otherwise the one that takes its place.
fn successor_of<'a>(change: &'a Change, cx: Context<'a>) -> Option<&'a Object> {
    change.after().or_else(|| cx.release().successor_of(change.before()?))
}

/// A pod that will look for `new_claim`, while its data is in `old_claim`.
struct EmptyStart<'a> {
    cause: Cause,
    successor: &'a Object,
    old: ClaimSeries,
    new: ClaimSeries,
    old_claim: String,
    new_claim: String,
}

enum Cause {
    OwnerRenamed,
    OwnerMoved,
    ClaimsRenamed,
    OrdinalsMoved,
}

impl<'a> EmptyStart<'a> {
    fn between(old: &Object, successor: &'a Object, cx: Context) -> Option<Self> {
        let start = if successor.name() == old.name() {
            Self::by_names(old, successor, Cause::ClaimsRenamed).or_else(|| Self::by_ordinals(old, successor))
        } else {
            Self::by_names(old, successor, Cause::OwnerRenamed)
        }?;
        start.leaves_data_behind(old, cx).then_some(start)
    }

    /// A PVC stays in its namespace. If the object appears in several others, it is enough that one gets the data.
    fn by_move(old: &Object, cx: Context<'a>) -> Option<Self> {
        let (removed, successors) = (old.series().into_iter().next()?, cx.release().namesakes_of(old));
        let start = |successor: &'a Object| {
            let new = successor.series().into_iter().min_by_key(|new| new.role != removed.role)?;
            Some(Self {
                cause: Cause::OwnerMoved,
                successor,
                old_claim: removed.first(),
                new_claim: new.first(),
                old: removed.clone(),
                new,
            })
        };
        let first = start(successors.first()?)?;
        let all_start_empty = || successors.iter().filter_map(start).all(|start| start.starts_empty(cx));
        let subject = format!("{} {}", first.successor, removed.role);
        (first.leaves_data_behind(old, cx) && *cx.release().memo("empty namesakes", &subject, all_start_empty))
            .then_some(first)
    }

    fn leaves_data_behind(&self, old: &Object, cx: Context) -> bool {
        let is_mounted_elsewhere = !cx.release().users_of(old.namespace(), &self.old_claim).is_empty();
        self.starts_empty(cx) && !is_mounted_elsewhere && !moves::was_rebound(&self.old_claim, old.namespace(), cx)
    }

    fn starts_empty(&self, cx: Context) -> bool {
        moves::is_made_empty(&self.new, &self.new_claim, self.successor.namespace(), cx)
    }

    fn by_names(old: &Object, successor: &'a Object, cause: Cause) -> Option<Self> {
        let only_in = |object: &Object, other: &Object| {
            let stems: BTreeSet<_> = other.series().into_iter().map(|series| series.stem).collect();
            object.series().into_iter().filter(move |series| !stems.contains(&series.stem))
        };
        let removed = only_in(old, successor).next()?;
        let added = only_in(successor, old).min_by_key(|added| added.role != removed.role)?;
        Some(Self { cause, successor, old_claim: removed.first(), new_claim: added.first(), old: removed, new: added })
    }

    /// A range that only shrinks or only grows is scaled, which is how ordinals are handed from set to set.
    fn by_ordinals(old: &Object, successor: &'a Object) -> Option<Self> {
        let old = old.series().into_iter().next()?;
        let new = successor.series().into_iter().find(|new| new.stem == old.stem)?;
        let (was, now) = (old.ordinals.clone()?, new.ordinals.clone()?);
        let (old_claim, new_claim) = match (now.start.cmp(&was.start), now.end.cmp(&was.end)) {
            (Greater, Greater) => (was.start, now.start.max(was.end)),
            (Less, Less) => (was.start.max(now.end), now.start),
            _ => return None,
        };
        Some(Self {
            cause: Cause::OrdinalsMoved,
            successor,
            old_claim: old.name(old_claim),
            new_claim: new.name(new_claim),
            old,
            new,
        })
    }

    fn finding(self, old: &Object, change: &Change, cx: Context) -> Finding {
        let Self { successor, old_claim, new_claim, .. } = &self;
        let is_deleted = match self.cause {
            Cause::OwnerRenamed | Cause::OwnerMoved => {
                change.takes_along(&self.old) && change.pruning() != Pruning::Kept
            }
            Cause::ClaimsRenamed => false,
            Cause::OrdinalsMoved => successor.deletes_claims_when_scaled(),
        };
        let outcome = if is_deleted {
            format!("start on empty PVCs, while the old ones, such as {old_claim}, are deleted with their data")
        } else {
            format!("start on empty PVCs and leave the data in {old_claim}")
        };
        let or_move = "or move the data to the new PVCs first.";
        match self.cause {
            Cause::OwnerRenamed => cx
                .finding(
                    old,
                    "metadata.name",
                    format!("{old} is renamed to {}, which will {outcome}", successor.name()),
                )
                .label("the PVCs are named after this")
                .related(successor, "metadata.name", format!("this one looks for {new_claim}"))
                .advice(format!("Keep the old name (charts often have fullnameOverride), {or_move}")),
            Cause::OwnerMoved => {
                let message = format!("{old} moves to namespace {}, where it will {outcome}", successor.namespace());
                cx.finding(old, "metadata.namespace", message)
                    .label("its PVCs do not move with it")
                    .related(successor, "metadata.namespace", format!("this one looks for {new_claim} here"))
                    .advice(format!("Keep the old namespace, {or_move}"))
            }
            Cause::ClaimsRenamed => {
                let (from, to) = (&self.old.role, &self.new.role);
                let message = format!(
                    "{successor} renames volume claim template {from:?} to {to:?}: once recreated, it will \
                         {outcome}"
                );
                let finding = cx.finding(successor, self.new.field.clone(), message).label(format!("was {from:?}"));
                finding.advice(format!("Keep the template's name, {or_move}"))
            }
            Cause::OrdinalsMoved => cx
                .finding(
                    successor,
                    "spec.ordinals.start",
                    format!("{successor} changes its first ordinal, so it will {outcome}"),
                )
                .label(format!("it looks for {new_claim}"))
                .advice(format!("Keep the first ordinal, {or_move}")),
        }
    }
}

fn warn_of_leftovers(old: &Object, change: &Change, cx: Context) {
    let Some(claim) = old.series().iter().find(|series| !change.takes_along(series)).map(ClaimSeries::first) else {
        return;
    };
    if cx.release().users_of(old.namespace(), &claim).is_empty() {
        let message = format!("{old} is removed, and its PVCs, such as {claim}, will stay behind unused");
        let advice = "Move their data to whatever replaces it, and delete them when you no longer need them.";
        cx.report(cx.finding(old, "metadata.name", message).advisory().advice(advice));
    }
}
