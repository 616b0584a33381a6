//! An unknown value softens an error only if some value would make the change safe.
//!
//! The safest value is the one that leaves a field as it is. So the change is judged again with each unknown value
//! taken to be that, wherever it can be.

use std::collections::{HashMap, HashSet};

use serde_json::Value;
use statewarden::{Cluster, Finding, Object, Severity};
use statewarden_manifests::Upgrade;
use statewarden_render::UNKNOWN;

/// These rules compare a field with another field, not with its earlier value.
const COMPARING: [&str; 4] = ["data-not-persisted", "reference-missing", "claim-unprovisionable", "service-loses-pods"];
/// How many removed objects an added one is compared with, in case only its name has a variable.
const MAX_RENAMES: usize = 64;

pub fn has_any(object: &Object) -> bool {
    serde_json::to_string(object).is_ok_and(|text| text.contains(UNKNOWN))
}

pub fn soften(finding: &mut Finding) {
    if finding.severity == Severity::Error {
        finding.severity = Severity::Warning;
        finding.message += "; but that depends on a variable whose value is unknown";
    }
}

pub fn soften_uncertain(
    findings: &mut [Finding],
    upgrades: &[Upgrade],
    existing: &[Object],
    live: Option<&dyn Cluster>,
    check: &dyn Fn(&[Upgrade]) -> Vec<Finding>,
) {
    let is_error = |finding: &Finding| finding.severity == Severity::Error;
    if !findings.iter().any(is_error) || !upgrades.iter().flat_map(|it| it.new.iter().chain(it.deployed)).any(has_any) {
        return;
    }
    let existing: HashMap<_, _> = existing.iter().map(|object| (object.id(), object)).collect();
    let stored = |object: &Object| {
        let asked = || {
            let kind = object.kind().filter(|kind| kind.runs_pods_or_holds_data())?;
            live?.get(kind, object.namespace(), object.name()).found()
        };
        existing.get(&object.id()).map(|stored| Object::clone(stored)).or_else(asked)
    };
    let mut renamed = HashMap::new();
    let mut settle = |upgrade: &Upgrade| {
        let settled = best_case(upgrade, &stored);
        renamed.extend(upgrade.new.iter().zip(&settled).map(|(new, settled)| (new.id(), settled.id())));
        settled
    };
    let settled: Vec<_> = upgrades.iter().map(&mut settle).collect();
    let mut best_case = upgrades.to_vec();
    best_case.iter_mut().zip(&settled).for_each(|(upgrade, new)| upgrade.new = new);
    let certain: HashSet<_> =
        check(&best_case).into_iter().filter(is_error).map(|it| (it.rule.id, it.object)).collect();

    for finding in findings {
        let id = renamed.get(&finding.object).unwrap_or(&finding.object).clone();
        let beyond_its_name = finding.message.replace(&finding.object.to_string(), "");
        if !certain.contains(&(finding.rule.id, id))
            || (COMPARING.contains(&finding.rule.id) && beyond_its_name.contains(UNKNOWN))
        {
            soften(finding);
        }
    }
}

/// The new objects, each as close to its old or its stored form as its unknown values let it be.
fn best_case(upgrade: &Upgrade, stored: &dyn Fn(&Object) -> Option<Object>) -> Vec<Object> {
    let old: HashMap<_, _> = upgrade.deployed.iter().map(|object| (object.id(), object)).collect();
    let staying: HashSet<_> = upgrade.new.iter().map(Object::id).collect();
    let mut gone: Vec<_> = upgrade.deployed.iter().rev().filter(|object| !staying.contains(&object.id())).collect();
    let settle = |new: &Object| {
        let may_be_it = |old: &&Object| {
            old.kind() == new.kind()
                && may_be_equal(old.namespace(), new.namespace())
                && may_be_equal(old.name(), new.name())
        };
        let renamed = || {
            let from_end = gone.iter().rev().take(MAX_RENAMES).position(may_be_it)?;
            Some(gone.remove(gone.len() - 1 - from_end))
        };
        let old = old.get(&new.id()).copied().or_else(renamed).cloned();
        let mut value = new.to_value();
        let stored = if has_any(new) { stored(new) } else { None };
        stored.into_iter().chain(old).for_each(|other| fill_unknowns_from(&mut value, &other.to_value()));
        Object::from_value(&value).unwrap_or_else(|_| new.clone())
    };
    upgrade.new.iter().map(settle).collect()
}

fn fill_unknowns_from(value: &mut Value, other: &Value) {
    match (&mut *value, other) {
        (Value::Object(entries), Value::Object(_)) => {
            entries.iter_mut().for_each(|(key, inner)| fill_unknowns_from(inner, &other[key]))
        }
        (Value::Array(items), Value::Array(others)) => {
            for (position, item) in items.iter_mut().enumerate() {
                let same_name = others.iter().find(|other| item.get("name").is_some_and(|name| other["name"] == *name));
                fill_unknowns_from(item, same_name.unwrap_or(&other[position]));
            }
        }
        (_, Value::Null) => {}
        _ => {
            let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
            if may_be_equal(&text(value), &text(other)) {
                value.clone_from(other);
            }
        }
    }
}

/// A variable has the same value wherever it stands, so what both texts share at their ends decides nothing.
fn may_be_equal(one: &str, other: &str) -> bool {
    if !one.contains(UNKNOWN) && !other.contains(UNKNOWN) {
        return one == other;
    }
    let (one, other) = (pieces(one), pieces(other));
    let start = one.iter().zip(&other).take_while(|(a, b)| a == b).count();
    let (one, other) = (&one[start..], &other[start..]);
    let end = one.iter().rev().zip(other.iter().rev()).take_while(|(a, b)| a == b).count();
    let (one, other) = (&one[..one.len() - end], &other[..other.len() - end]);
    // Where they first and last differ, a variable must make up for it.
    let is_variable = |piece: Option<&&str>| piece.is_some_and(|piece| piece.starts_with(UNKNOWN));
    one == other
        || ((is_variable(one.first()) || is_variable(other.first()))
            && (is_variable(one.last()) || is_variable(other.last())))
}

/// Each variable, and each other character.
fn pieces(mut text: &str) -> Vec<&str> {
    let mut pieces = Vec::new();
    while let Some(first) = text.chars().next() {
        let name = text.strip_prefix(UNKNOWN).map(|rest| rest.bytes().take_while(u8::is_ascii_alphanumeric).count());
        let (piece, rest) = text.split_at(name.map_or(first.len_utf8(), |name| UNKNOWN.len() + name));
        pieces.push(piece);
        text = rest;
    }
    pieces
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_texts_may_be_equal_only_where_a_variable_can_make_up_their_difference() {
        let may_be =
            |(one, other): (&str, &str)| may_be_equal(&one.replace('$', UNKNOWN), &other.replace('$', UNKNOWN));
        assert!(
            [("fast", "$a"), ("data-prod", "data-$env"), ("$a", "$b"), ("$a-x", "y-$b"), ("$a", "$a")]
                .into_iter()
                .all(may_be)
        );
        assert!(
            ![("$r/pg:16", "$r/pg:17"), ("data-$a", "logs-$a"), ("$a", "$a-new"), ("cache", "data-$a")]
                .into_iter()
                .any(may_be)
        );
    }
}
