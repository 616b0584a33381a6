use std::{cmp::Reverse, collections::BTreeSet};

use crate::rules::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "claims-stranded",
    policy: Policy::ClaimProtection,
    summary: "A StatefulSet or its claim template is renamed, so its pods start on empty claims",
    explanation: "A StatefulSet finds its claims by name: `<template>-<set>-<ordinal>`. A renamed set is a deletion and a \
        creation, both of which succeed, so nothing reports that the application now runs without its data. A set that is \
        only removed is a warning: its claims stay behind, and go on costing money.",
    remedy: "Keep the old name, often through the chart's `fullnameOverride`. Or move the data first, by a restore or by \
        binding each old volume to a claim with the new name.",
    leaves_alone: "Sets without claim templates, and a removed set whose first claim another workload now mounts or whose \
        successor's claims already exist.",
    severity: Some(Severity::Error),
    watches: &[Watch::manifests(Kind::StatefulSet)],
    reads: &[Kind::Claim],
    loses_data: true,
    ..Rule::DEFAULTS
};

pub(crate) fn check(change: &Change, cx: Context) {
    let Some(old) = change.before().filter(|old| Claim::templates_in(old).next().is_some()) else { return };
    let finding = match change.after() {
        Some(new) => check_templates(old, new, cx),
        None => check_removal(old, cx),
    };
    if let Some(finding) = finding {
        cx.report(finding);
    }
}

fn check_templates(old: &Object, new: &Object, cx: Context) -> Option<Finding> {
    let only_in =
        |set, other| Claim::templates_in(set).find(|template| !template_names(other).contains(template.name()));
    let (gone, added) = only_in(old, new).zip(only_in(new, old))?;
    let message = format!(
        "{new} renames claim template {:?} to {:?}: once recreated, it will start on empty claims and leave its data in {}",
        gone.name(),
        added.name(),
        first_claim(gone)?
    );
    let finding = cx.finding(new, added.root().then("metadata.name"), message).label(format!("was {:?}", gone.name()));
    Some(finding.advice("Keep the template's name, or move the data to claims with the new name first."))
}

fn check_removal(old: &Object, cx: Context) -> Option<Finding> {
    let template = Claim::templates_in(old).next()?;
    let claim = first_claim(template)?;
    if !cx.release().users_of(old.namespace(), &claim).is_empty() {
        return None;
    }

    let Some(successor) = successor_of(old, cx) else {
        let stays =
            old.is_pruned_when_dropped() && old.at("spec.persistentVolumeClaimRetentionPolicy.whenDeleted") != "Delete";
        let message = format!("{old} is removed, and its claims, from {claim} on, will stay behind unused");
        let advice = "Move their data to whatever replaces it, and delete them when you no longer need them.";
        return stays.then(|| cx.finding(old, "metadata.name", message).advisory().advice(advice));
    };

    let new_claim =
        Claim::templates_in(successor).find(|added| added.name() == template.name()).and_then(first_claim)?;
    if cx.quietly().get(Kind::Claim, old.namespace(), &new_claim).found().is_some() {
        return None;
    }
    let message = format!(
        "{old} is renamed to {}, which will start on empty claims and leave the data in {claim}",
        successor.name()
    );
    let finding = cx.finding(old, "metadata.name", message).label("the claims are named after this set");
    let finding = finding.related(successor, "metadata.name", format!("this one looks for {new_claim}"));
    Some(
        finding.advice(
            "Keep the old name (charts often have fullnameOverride), or move the data to the new claims first.",
        ),
    )
}

/// The new set with the same templates and the nearest name. Where more sets go than come, only the nearest are renamed.
fn successor_of<'a>(old: &Object, cx: Context<'a>) -> Option<&'a Object> {
    let names = template_names(old);
    let alike =
        |sets: &[&'a Object]| sets.iter().copied().filter(|set| template_names(set) == names).collect::<Vec<_>>();
    let added = alike(cx.release().added_stateful_sets(old.namespace()));
    let successor = *added.iter().max_by_key(|added| shared_affix(old.name(), added.name()))?;

    let mut removed = alike(cx.release().removed_stateful_sets(old.namespace()));
    removed.sort_by_cached_key(|removed| Reverse(shared_affix(removed.name(), successor.name())));
    removed.iter().take(added.len()).any(|removed| removed.name() == old.name()).then_some(successor)
}

fn template_names(set: &Object) -> BTreeSet<&str> {
    Claim::templates_in(set).map(Claim::name).collect()
}

fn first_claim(template: Claim) -> Option<String> {
    Some(format!("{}-{}", template.name(), Workload::of(template.object)?.pod_names().next()?))
}

/// A rename mostly keeps one end of the name.
fn shared_affix(a: &str, b: &str) -> usize {
    let prefix = a.bytes().zip(b.bytes()).take_while(|(a, b)| a == b).count();
    prefix + a.bytes().rev().zip(b.bytes().rev()).take_while(|(a, b)| a == b).count()
}
