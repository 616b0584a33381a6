//! The table in words, from which the manual's page is generated.

use serde_json::{Value, json};

use super::{EditKind, Fact, Operator, Outcome};

/// The columns of the overview.
const COMMON_EDITS: [EditKind; 12] = {
    use EditKind::*;
    [
        Upgrade,
        Downgrade,
        Growth,
        BlockedGrowth,
        Shrinking,
        OtherClass,
        StorageAdded,
        StorageRemoved,
        MadeEphemeral,
        GroupRemoved,
        ScaleDown,
        Deletion,
    ]
};

/// A kind's name, its API group and its operator.
type Resource = (&'static str, &'static str, &'static Operator);

/// The facts of each operator. `run` has those that were seen, each with its operator's title.
pub(crate) fn sheets(kinds: &[Resource], run: &[(&str, &Fact)]) -> Value {
    let mut kinds = kinds.to_vec();
    kinds.sort_by_key(|(_, _, operator)| operator.title.to_ascii_lowercase());
    let sheet = |own: &[Resource]| {
        let mut sources = Vec::from_iter(own.iter().map(|(_, _, operator)| operator.sources));
        sources.dedup();
        let mut distinct = Vec::from_iter(own.iter().map(|(kind, _, operator)| (*kind, *operator)));
        distinct.dedup_by_key(|(kind, _)| *kind);
        json!({
            "title": own[0].2.title,
            "release": own[0].2.release,
            "sources": sources,
            "kinds": own.iter().map(|(kind, group, _)| format!("{kind}.{group}")).collect::<Value>(),
            "overview": distinct.iter().map(|(kind, operator)| json!({"kind": kind, "cells": overview(operator)})).collect::<Value>(),
            "rows": rows(&distinct, run),
        })
    };
    let operators = kinds.chunk_by(|a, b| a.2.title == b.2.title).map(sheet);
    json!({"edits": COMMON_EDITS.map(edit), "operators": operators.collect::<Value>()})
}

/// For each common edit, every outcome that it may have.
fn overview(operator: &Operator) -> Value {
    let cell = |kind: EditKind| {
        let of = |kind| Vec::from_iter(operator.all_facts().filter(|fact| fact.edit == kind));
        let facts =
            if kind == EditKind::BlockedGrowth && of(kind).is_empty() { of(EditKind::Growth) } else { of(kind) };
        let mut words = Vec::new();
        for word in facts.into_iter().rev().map(outcome) {
            if !words.contains(&word) {
                words.push(word);
            }
        }
        words.join(", ")
    };
    COMMON_EDITS.into_iter().map(cell).collect()
}

/// The facts of several kinds, with those that they share only once.
fn rows(kinds: &[(&'static str, &'static Operator)], run: &[(&str, &Fact)]) -> Value {
    let mut rows: Vec<(&Fact, Vec<&str>)> = Vec::new();
    let identity = |fact: &Fact| (fact.edit, fact.condition, fact.outcome, fact.effect);
    for (kind, fact) in kinds.iter().flat_map(|(kind, operator)| operator.all_facts().map(move |fact| (*kind, fact))) {
        match rows.iter_mut().find(|(known, _)| identity(known) == identity(fact)) {
            Some((_, holders)) => holders.push(kind),
            None => rows.push((fact, vec![kind])),
        }
    }
    rows.sort_by_key(|(fact, _)| (fact.edit, fact.condition.is_empty()));
    let basis = |fact: &Fact| {
        let is_run = run.iter().any(|(title, seen)| *title == kinds[0].1.title && identity(seen) == identity(fact));
        if is_run {
            "**Run**"
        } else if fact.is_inferred {
            "Inferred"
        } else {
            "Read"
        }
    };
    let row = |(fact, holders): (&Fact, Vec<&str>)| {
        json!({
            "edit": edit(fact.edit),
            "only": if holders.len() < kinds.len() { holders } else { Vec::new() },
            "condition": fact.condition,
            "outcome": outcome(fact),
            "effect": fact.effect,
            "unless": fact.unless,
            "basis": basis(fact),
        })
    };
    rows.into_iter().map(row).collect()
}

fn edit(kind: EditKind) -> String {
    use EditKind::*;
    match kind {
        Upgrade => "Upgrade",
        Downgrade => "Downgrade",
        OtherImage => "Another image",
        Growth => "Growth",
        BlockedGrowth => "Growth, class cannot expand",
        Shrinking => "Shrink",
        OtherClass => "Another class",
        OtherTemplate => "Other template fields",
        OtherMountPath => "Another mount path",
        StorageAdded => "Volume added",
        StorageRenamed => "Volume renamed",
        StorageRemoved => "Volume removed",
        MadeEphemeral => "Made ephemeral",
        MadePersistent => "Made persistent",
        GroupAdded => "Group added",
        GroupRemoved => "Group renamed or removed",
        ScaleUp => "Scale up",
        ScaleDown => "Scale down",
        Setting(path) => return format!("Edit of `{path}`"),
        Deletion => "Deletion",
        Addition => "Creation",
        Creation => "Creation over old PVCs",
        Status => "Stored",
        Unreadable => "No readable size",
    }
    .to_owned()
}

fn outcome(fact: &Fact) -> &'static str {
    match fact.outcome {
        Outcome::Handled => "handled",
        Outcome::LeftToEngine => "engine",
        Outcome::Risky => "risky",
        Outcome::Fails => "fails",
        Outcome::Refused { .. } => "refused",
        Outcome::Ignored => "ignored",
        Outcome::Stalls { .. } => "stalls",
        Outcome::Recreates => "recreates",
        Outcome::Relocates => "relocates",
        Outcome::Strands => "strands",
        Outcome::Unpersisted => "empties",
        Outcome::Deletes => "deletes",
        Outcome::Unknown => "unknown",
    }
}
