use std::{
    cmp::Ordering::{Greater, Less},
    collections::BTreeSet,
};

use super::{moves, owner_deletes_claims};
use crate::{deployer::Pruning, model::ClaimSeries, rules::prelude::*};

pub(crate) static RULE: Rule = Rule {
    id: "claims-stranded",
    policy: Policy::ClaimProtection,
    summary: "A StatefulSet or an operator's resource will look for its claims under new names, and start empty",
    explanation: "A StatefulSet finds its claims by name: `<template>-<set>-<ordinal>`. So do the resources of \
        prometheus-operator, Strimzi, Percona, mariadb-operator, ECK and RabbitMQ. Rename the object or its template, \
        move it to another namespace, or move `ordinals.start`, and every request succeeds, so nothing reports that the \
        application now runs without its data. \
        Under `whenDeleted: Delete` a rename deletes the old claims too. An object that is only removed is a warning: its \
        claims stay behind, and go on costing money.",
    remedy: "Keep the old name, often through the chart's `fullnameOverride`. Or move the data first, by a restore or by \
        binding each old volume to a claim with the new name, as [`statewarden migrate`](../migrate.md) does within a \
        namespace.",
    leaves_alone: "Objects without claims of their own, a removed set whose first claim another workload now mounts, a \
        successor whose first claim is bound, or has a source or a volume, and what `owner-deletes-claims` reports. An \
        object in another namespace counts as the successor only if it is new and has the same kind, name and image \
        name, and the old one does not stay.",
    severity: Some(Severity::Error),
    watches: &[
        Watch::manifests(Kind::StatefulSet),
        Watch::manifests(Kind::Prometheus),
        Watch::manifests(Kind::PrometheusAgent),
        Watch::manifests(Kind::Alertmanager),
        Watch::manifests(Kind::ThanosRuler),
        Watch::manifests(Kind::Kafka),
        Watch::manifests(Kind::KafkaNodePool),
        Watch::manifests(Kind::PerconaXtraDb),
        Watch::manifests(Kind::PerconaMongoDb),
        Watch::manifests(Kind::PerconaPostgres),
        Watch::manifests(Kind::MariaDb),
        Watch::manifests(Kind::Elasticsearch),
        Watch::manifests(Kind::RabbitMq),
    ],
    reads: &[Kind::Claim],
    loses_data: true,
    ..Rule::DEFAULTS
};

pub(crate) fn check(change: &Change, cx: Context) {
    let Some(old) = change.before() else { return };
    let is_handed_over = change.after().is_none() && cx.release().renders(old);
    if is_handed_over || owner_deletes_claims::reports(change, cx) {
        return;
    }
    match heir_of(change, cx) {
        Some(heir) => {
            if let Some(loss) = Loss::between(old, heir, cx) {
                cx.report(loss.finding(old, change, cx));
            }
        }
        None if change.pruning() != Pruning::Kept => match Loss::by_move(old, cx) {
            Some(loss) => cx.report(loss.finding(old, change, cx)),
            None => warn_of_leftovers(old, cx),
        },
        None => {}
    }
}

/// Whether this rule finds that the change's pods will start on empty claims.
pub(super) fn finds_loss(change: &Change, cx: Context) -> bool {
    change.before().zip(heir_of(change, cx)).is_some_and(|(old, heir)| Loss::between(old, heir, cx).is_some())
}

/// The name that a removed object gets.
pub(super) fn new_name<'a>(old: &Object, cx: Context<'a>) -> Option<&'a str> {
    cx.release().successor_of(old).map(Object::name)
}

/// The object itself if it stays, and otherwise the one that takes its place.
fn heir_of<'a>(change: &'a Change, cx: Context<'a>) -> Option<&'a Object> {
    change.after().or_else(|| cx.release().successor_of(change.before()?))
}

/// A pod that will look for `wanted`, while its data is in `left`.
struct Loss<'a> {
    cause: Cause,
    heir: &'a Object,
    old: ClaimSeries,
    new: ClaimSeries,
    left: String,
    wanted: String,
}

enum Cause {
    OwnerRenamed,
    OwnerMoved,
    ClaimsRenamed,
    OrdinalsMoved,
}

impl<'a> Loss<'a> {
    fn between(old: &Object, heir: &'a Object, cx: Context) -> Option<Self> {
        let loss = if heir.name() == old.name() {
            Self::by_names(old, heir, Cause::ClaimsRenamed).or_else(|| Self::by_ordinals(old, heir))
        } else {
            Self::by_names(old, heir, Cause::OwnerRenamed)
        }?;
        loss.is_real(old, cx).then_some(loss)
    }

    /// A claim stays in its namespace. Where the object arrives in several, one that gets the data is enough.
    fn by_move(old: &Object, cx: Context<'a>) -> Option<Self> {
        let (gone, heirs) = (old.series().into_iter().next()?, cx.release().namesakes_of(old));
        let loss = |heir: &'a Object| {
            let new = heir.series().into_iter().min_by_key(|new| new.role != gone.role)?;
            Some(Self {
                cause: Cause::OwnerMoved,
                heir,
                left: gone.first(),
                wanted: new.first(),
                old: gone.clone(),
                new,
            })
        };
        let first = loss(heirs.first()?)?;
        let all_start_empty = || heirs.iter().filter_map(loss).all(|loss| loss.starts_empty(cx));
        let subject = format!("{} {}", first.heir, gone.role);
        (first.is_real(old, cx) && *cx.release().memo("empty namesakes", &subject, all_start_empty)).then_some(first)
    }

    fn is_real(&self, old: &Object, cx: Context) -> bool {
        let is_mounted_elsewhere = !cx.release().users_of(old.namespace(), &self.left).is_empty();
        self.starts_empty(cx) && !is_mounted_elsewhere && !moves::has_left(&self.left, old.namespace(), cx)
    }

    fn starts_empty(&self, cx: Context) -> bool {
        moves::is_made_empty(&self.new, &self.wanted, self.heir.namespace(), cx)
    }

    fn by_names(old: &Object, heir: &'a Object, cause: Cause) -> Option<Self> {
        let only_in = |object: &Object, other: &Object| {
            let stems: BTreeSet<_> = other.series().into_iter().map(|series| series.stem).collect();
            object.series().into_iter().filter(move |series| !stems.contains(&series.stem))
        };
        let gone = only_in(old, heir).next()?;
        let added = only_in(heir, old).min_by_key(|added| added.role != gone.role)?;
        Some(Self { cause, heir, left: gone.first(), wanted: added.first(), old: gone, new: added })
    }

    /// A range that only shrinks or only grows is scaled, which is how ordinals are handed from set to set.
    fn by_ordinals(old: &Object, heir: &'a Object) -> Option<Self> {
        let old = old.series().into_iter().next()?;
        let new = heir.series().into_iter().find(|new| new.stem == old.stem)?;
        let (was, now) = (old.ordinals.clone()?, new.ordinals.clone()?);
        let (left, wanted) = match (now.start.cmp(&was.start), now.end.cmp(&was.end)) {
            (Greater, Greater) => (was.start, now.start.max(was.end)),
            (Less, Less) => (was.start.max(now.end), now.start),
            _ => return None,
        };
        Some(Self { cause: Cause::OrdinalsMoved, heir, left: old.name(left), wanted: new.name(wanted), old, new })
    }

    fn finding(self, old: &Object, change: &Change, cx: Context) -> Finding {
        let Self { heir, left, wanted, .. } = &self;
        let is_deleted = match self.cause {
            Cause::OwnerRenamed | Cause::OwnerMoved => self.old.goes_with_owner && change.pruning() != Pruning::Kept,
            Cause::ClaimsRenamed => false,
            Cause::OrdinalsMoved => heir.deletes_claims_when_scaled(),
        };
        let fate = if is_deleted {
            format!("start on empty claims, while the old ones, from {left} on, are deleted with their data")
        } else {
            format!("start on empty claims and leave the data in {left}")
        };
        let or_move = "or move the data to the new claims first.";
        match self.cause {
            Cause::OwnerRenamed => cx
                .finding(old, "metadata.name", format!("{old} is renamed to {}, which will {fate}", heir.name()))
                .label("the claims are named after this")
                .related(heir, "metadata.name", format!("this one looks for {wanted}"))
                .advice(format!("Keep the old name (charts often have fullnameOverride), {or_move}")),
            Cause::OwnerMoved => {
                let message = format!("{old} moves to namespace {}, where it will {fate}", heir.namespace());
                cx.finding(old, "metadata.namespace", message)
                    .label("its claims do not move with it")
                    .related(heir, "metadata.namespace", format!("this one looks for {wanted} here"))
                    .advice(format!("Keep the old namespace, {or_move}"))
            }
            Cause::ClaimsRenamed if heir.is(Kind::StatefulSet) => {
                let (from, to) = (&self.old.role, &self.new.role);
                let message =
                    format!("{heir} renames claim template {from:?} to {to:?}: once recreated, it will {fate}");
                let finding = cx.finding(heir, self.new.field.clone(), message).label(format!("was {from:?}"));
                finding.advice(format!("Keep the template's name, {or_move}"))
            }
            Cause::ClaimsRenamed => cx
                .finding(heir, self.new.field.clone(), format!("{heir} will look for {wanted}, and so {fate}"))
                .label("the claims are named after this")
                .advice(format!("Undo that edit, {or_move}")),
            Cause::OrdinalsMoved => cx
                .finding(heir, "spec.ordinals.start", format!("{heir} moves its ordinals, so it will {fate}"))
                .label(format!("it looks for {wanted}"))
                .advice(format!("Keep the first ordinal, {or_move}")),
        }
    }
}

fn warn_of_leftovers(old: &Object, cx: Context) {
    let Some(claim) = old.series().iter().find(|series| !series.goes_with_owner).map(ClaimSeries::first) else {
        return;
    };
    if cx.release().users_of(old.namespace(), &claim).is_empty() {
        let message = format!("{old} is removed, and its claims, from {claim} on, will stay behind unused");
        let advice = "Move their data to whatever replaces it, and delete them when you no longer need them.";
        cx.report(cx.finding(old, "metadata.name", message).advisory().advice(advice));
    }
}
