//! The PVCs that take a namespace over a ResourceQuota.

use std::collections::BTreeMap;

use crate::{
    Quantity,
    inspect::operator,
    model::{ClaimSeries, class, quota},
    release::{Index, or_empty},
    rules::prelude::*,
};

/// Amounts by the name under which a quota limits them.
type Usage = BTreeMap<String, Quantity>;

/// What one object's PVCs count for.
#[derive(Default)]
struct Demand {
    /// Those that exist and that a list of the namespace does not show, as they are before the change.
    unlisted: Usage,
    added: Usage,
    /// The first size that adds to it.
    field: Option<Field>,
}

/// A limit that the release exceeds.
struct Excess {
    quota: Object,
    resource: String,
    hard: Quantity,
    used: Quantity,
    total: Quantity,
    /// Whether the quota counts PVCs that cannot be seen, among which may be those that seem new.
    counts_unseen: bool,
    field: Field,
}

/// Some PVCs that are alike.
struct Declared {
    series: ClaimSeries,
    usage: Vec<(String, Quantity)>,
    size_field: Field,
    count: u32,
    listed: u32,
}

pub(super) fn check(change: &Change, cx: Context) {
    let (object, release) = (change.object(), cx.release());
    // Only a release that adds something reads the quotas.
    if demand_of(change, &|| None, cx).field.is_none() {
        return;
    }
    let excesses = release.memo("exceeded quotas", object.namespace(), || excesses_in(object.namespace(), cx));
    for Excess { quota, resource, hard, used, total, counts_unseen, field } in or_empty(excesses.get(&change.subject()))
    {
        let outcome = if object.is(Kind::Claim) { "will be refused" } else { "will not get all its PVCs" };
        let message = format!(
            "{object} {outcome}: {quota} allows {hard} {resource}, and the release takes that from {used} to {total}"
        );
        let finding = cx.finding(object, field.clone(), message).label("this exceeds the quota").key(resource);
        let finding = finding.related(quota, Field::at("spec.hard").key(resource), "the limit");
        let finding = finding.advice(format!("First raise the quota to at least {total}, or ask for less."));
        // Only an earlier render of the release shows that a PVC is new.
        let may_exist = *counts_unseen && !(object.is(Kind::Claim) && release.is_upgrade());
        cx.report(if may_exist {
            let advice =
                format!("{} If the PVCs exist already, pass them with --with or use --live.", finding.fix.advice);
            finding.advice(advice).advisory()
        } else if object.is(Kind::Claim) {
            finding.refused()
        } else {
            finding
        });
    }
}

/// By the subject of the change that crosses the limit.
fn excesses_in(namespace: &str, cx: Context) -> Index<String, Excess> {
    let (release, mut excesses) = (cx.release(), Index::new());
    let quotas = release.remaining(Kind::Quota, Some(namespace));
    if !quotas.iter().any(quota::counts_all) {
        return excesses;
    }
    let default_class = class::default_in(&release.remaining(Kind::StorageClass, None));
    let default_class = || default_class.clone();
    let demands: Vec<_> = release.changes_in(namespace).map(|it| (it, demand_of(it, &default_class, cx))).collect();
    let mut known = Usage::new();
    for claim in release.existing(Kind::Claim, Some(namespace)) {
        let before = release.change(Kind::Claim, namespace, claim.name()).and_then(Change::before).unwrap_or(&claim);
        add(&mut known, Claim::of(before).into_iter().flat_map(|claim| quota::usage(claim, default_class)));
    }
    demands.iter().for_each(|(_, demand)| add(&mut known, demand.unlisted.clone()));

    for quota in quotas.iter().filter(|quota| quota::counts_all(quota)) {
        for (resource, hard) in quota.at("spec.hard").entries() {
            let Some(hard) = Quantity::of(hard) else { continue };
            let recorded = Quantity::of(&quota.at("status.used")[resource]);
            let used = recorded.max(known.get(resource).copied()).unwrap_or_default();
            let counts_unseen = !cx.has_whole_lists() && used > known.get(resource).copied().unwrap_or_default();
            let (mut total, mut culprit) = (used, None);
            for (change, demand) in &demands {
                let Some((added, field)) = demand.added.get(resource).zip(demand.field.as_ref()) else { continue };
                total = [total, *added].into_iter().sum();
                if total > hard {
                    culprit.get_or_insert((change, field));
                }
            }
            if let Some((change, field)) = culprit {
                let (quota, resource, field) = (quota.clone(), resource.to_owned(), field.clone());
                excesses.entry(change.subject()).or_default().push(Excess {
                    quota,
                    resource,
                    hard,
                    used,
                    total,
                    counts_unseen,
                    field,
                });
            }
        }
    }
    excesses
}

fn demand_of(change: &Change, default_class: &dyn Fn() -> Option<Object>, cx: Context) -> Demand {
    let mut demand = Demand::default();
    if change.is_skipped() || change.is_stored() {
        return demand;
    }
    let mut rise = |old: &[(String, Quantity)], new: &[(String, Quantity)], count: u32, field: &Field| {
        for (resource, amount) in new {
            let was = old.iter().find(|(other, _)| other == resource).map_or(Quantity::ZERO, |(_, was)| *was);
            if count > 0 && *amount > was {
                add(&mut demand.added, [(resource.clone(), amount.minus(was).times(count))]);
                demand.field.get_or_insert_with(|| field.clone());
            }
        }
    };
    if let Some(new) = change.after().and_then(Claim::of) {
        let old = change.before().and_then(Claim::of).map(|old| quota::usage(old, default_class));
        // The server refuses another class, which `frozen-field-changed` reports.
        let is_its_own =
            |(resource, _): &(String, _)| old.as_ref().is_none_or(|old| old.iter().any(|(it, _)| it == resource));
        let usage: Vec<_> = quota::usage(new, default_class).into_iter().filter(is_its_own).collect();
        rise(old.as_deref().unwrap_or_default(), &usage, 1, &new.size_field());
        return demand;
    }
    let [old, new] = [change.before(), change.after()].map(|side| match side {
        Some(object) => declared_in(object, default_class, cx),
        None => Vec::new(),
    });
    for new in &new {
        let old = old.iter().find(|old| old.series.pattern() == new.series.pattern());
        let existing = old.map_or(0, |old| old.count).max(new.listed).min(new.count);
        rise(&[], &new.usage, new.count - existing, &new.size_field);
        // A StatefulSet leaves its PVCs at their size.
        if let Some(old) = old.filter(|_| change.object().operator().is_some()) {
            rise(&old.usage, &new.usage, existing, &new.size_field);
        }
    }
    for old in old {
        let unlisted = old.count.saturating_sub(old.listed);
        add(&mut demand.unlisted, old.usage.into_iter().map(|(resource, amount)| (resource, amount.times(unlisted))));
    }
    demand
}

/// The PVCs that a StatefulSet's controller or an operator makes for an object.
fn declared_in(object: &Object, default_class: &dyn Fn() -> Option<Object>, cx: Context) -> Vec<Declared> {
    object.map_series(|series, claim, replicas| Declared {
        series: series.clone(),
        usage: quota::usage(claim, default_class),
        size_field: claim.size_field(),
        count: replicas.clamp(0, u32::MAX.into()) as u32,
        listed: operator::claims_in_use(series, object.namespace(), cx).len() as u32,
    })
}

fn add(usage: &mut Usage, amounts: impl IntoIterator<Item = (String, Quantity)>) {
    for (resource, amount) in amounts {
        let sum = usage.entry(resource).or_default();
        *sum = [*sum, amount].into_iter().sum();
    }
}
