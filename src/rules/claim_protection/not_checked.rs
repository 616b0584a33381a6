use super::owned::claims_deleted_with;
use crate::{
    deployer::{Pruning, inventory, unit},
    finding::Evidence,
    inspect::operator,
    model::{operators::Outcome, unmodelled},
    rule::{and_operators, manifests},
    rules::prelude::*,
};

pub(crate) static RULE: Rule = Rule {
    id: "not-checked",
    policy: Policy::ClaimProtection,
    summary: "A release or a database resource changes, and what follows from that was not examined",
    explanation: "A HelmRelease, Kustomization, ResourceSet, Application or ApplicationSet only says what to render. \
        One line in it can bring a new database version or delete a PVC, and `check` sees none of that.\n\n\
        A database resource gets a note if its storage or version changes in a way that [the table of \
        operators](../operators.md) does not cover, and also on its removal if its kind is not in that table. Such a kind \
        counts as a database if the resource asks for storage of some size, or is named after one.",
    remedy: "For a release, run [`statewarden repo`](../repo.md), which renders it at both revisions. For a database, \
        read what its operator does with that edit, and take a backup.",
    leaves_alone: "Those that are new or unchanged. Admission sees only the kinds in the table.",
    action: Some(Action::Warn),
    severity: Some(Severity::Warning),
    watches: and_operators!(
        *manifests![Kustomization, HelmRelease, ResourceSet, Application, ApplicationSet],
        &[Operation::Update],
        _
    ),
    judges_custom_kinds: true,
    ..Rule::DEFAULTS
};

const READ_UP: &str = "Look up what the operator does with that, and first take a backup.";

pub(crate) fn check(change: &Change, cx: Context) {
    let object = change.object();
    if unit::deployer_of(object).is_some() {
        check_unit(change, cx);
    } else if object.operator().is_some() || (object.kind().is_none() && is_database(change)) {
        check_database(change, cx);
    }
}

fn is_database(change: &Change) -> bool {
    change.before().into_iter().chain(change.after()).any(unmodelled::looks_like_database)
}

fn check_database(change: &Change, cx: Context) {
    let object = change.object();
    let note = |field: Field, event: &str, advice: &str| {
        let message = format!("{object} {event}, and statewarden does not know what its operator does then");
        cx.report(cx.finding(object, field, message).advice(advice).key(event).with_evidence(Evidence::Unchecked));
    };
    for reaction in operator::reactions(change, cx, |outcome| outcome == Outcome::Unknown) {
        let advice = if reaction.fact.advice.is_empty() { READ_UP } else { reaction.fact.advice };
        note(reaction.edit.field(), &reaction.edit.to_string(), advice);
    }
    if let Some(field) = change.updated().and_then(|(old, new)| unmodelled::first_edit(old, new)) {
        note(field.clone(), &format!("changes {field}"), READ_UP);
    }
    let is_removed = change.pruning() != Pruning::Kept && !cx.release().renders(object);
    match cx.release().in_other_group(object) {
        Some(new) if is_removed => {
            let advice = "Remove the old one only once the new one owns the StatefulSets.";
            note("apiVersion".into(), &format!("moves to the API group {}", new.id().group), advice);
        }
        None if is_removed && object.kind().is_none() && claims_deleted_with(object, false, cx).is_empty() => {
            note(
                "metadata.name".into(),
                "is removed",
                "Check whether its PVCs go with it. Pass them with --with or use --live.",
            );
        }
        _ => {}
    }
}

fn check_unit(change: &Change, cx: Context) {
    if !change.has_manifest() {
        return;
    }
    let Some(old) = change.before() else { return };
    let event = match change.after() {
        Some(new) if new.at("spec") != old.at("spec") => "changes",
        // `owner-deletes-claims` follows an inventory.
        None if change.pruning() != Pruning::Kept && inventory::of(old).is_none() => "is removed",
        _ => return,
    };
    let message = format!("{old} {event}, and what it deploys was not examined");
    let advice = "Run `statewarden repo --base main` in its repository, with your base branch in place of main.";
    cx.report(cx.finding(change.object(), "metadata.name", message).advisory().advice(advice));
}
