//! Runs `tests/cases/operators.yaml`.

use std::{collections::BTreeSet, slice};

use serde_json::json;
use statewarden::{Kind, NoCluster, Policy, Request, Rule, admit};
use statewarden_cases::operator_edits;
use statewarden_manifests::{Upgrade, check};

use crate::support::{objects, settings};

#[test]
fn each_edit_gets_exactly_its_findings() {
    let mut failures = Vec::new();
    for edit in operator_edits() {
        let [old, new, cluster] = [slice::from_ref(&edit.old), edit.new.as_slice(), &edit.cluster].map(objects);
        let mut upgrade = Upgrade::new(&new);
        (upgrade.deployed, upgrade.existing) = (&old, &cluster);
        let findings = check(&upgrade, &settings(&json!({"deployer": "helm"})));
        let found = Vec::from_iter(findings.iter().map(|finding| format!("{} {}", finding.severity, finding.rule.id)));
        if found.join(", ") != edit.finds {
            let messages = Vec::from_iter(findings.iter().map(|finding| &finding.message));
            failures.push(format!("{}: expected {:?}, got {found:?} {messages:#?}", edit.name, edit.finds));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn admission_names_the_same_rules_for_an_update() {
    let has_placeholder = |finds: &str| finds.contains("value-unknown");
    for edit in operator_edits() {
        if edit.new.is_none() || edit.is_beyond_admission || has_placeholder(&edit.finds) {
            continue;
        }
        let request = Request::from_value(&edit.request).unwrap();
        let verdict = admit(&request, Policy::All, &objects(&edit.cluster), &settings(&json!({})));
        let named = verdict.warnings.iter().filter_map(|line| Some(line.strip_prefix('[')?.split_once(']')?.0));
        let expected = edit.finds.split(", ").filter_map(|finding| Some(finding.split_once(' ')?.1));
        let expected = expected.filter(|id| Rule::find(id).unwrap().action.is_some());
        assert_eq!(BTreeSet::from_iter(named), BTreeSet::from_iter(expected), "{}", edit.name);
    }
}

#[test]
fn each_operator_has_edits() {
    let covered = Vec::from_iter(operator_edits().into_iter().map(|edit| objects(&[edit.old])[0].id().group));
    for kind in Kind::ALL.iter().filter(|kind| kind.has_operator()) {
        assert!(covered.iter().any(|group| group == kind.group()), "{kind}");
    }
}

#[test]
fn a_value_of_the_wrong_type_in_any_field_is_judged_without_a_panic() {
    fn pointers(value: &serde_json::Value, at: String) -> Vec<String> {
        let entries = value.as_object().into_iter().flatten().map(|(key, inner)| (key.clone(), inner));
        let items = value.as_array().into_iter().flatten().enumerate().map(|(index, item)| (index.to_string(), item));
        entries
            .chain(items)
            .flat_map(|(key, inner)| pointers(inner, format!("{at}/{key}")))
            .chain([at.clone()])
            .collect()
    }
    for edit in operator_edits().into_iter().filter(|edit| edit.name.ends_with(" 1")) {
        let below_spec = pointers(&edit.old["spec"], "/spec".to_owned()).into_iter().filter(|at| at != "/spec");
        for (pointer, side) in
            below_spec.flat_map(|pointer| ["object", "oldObject"].map(|side| (pointer.clone(), side)))
        {
            for value in [json!(null), json!(-1), json!(i64::MAX), json!("é"), json!([[]]), json!({})] {
                let mut request = edit.request.clone();
                request[side] = edit.old.clone();
                *request[side].pointer_mut(&pointer).unwrap() = value;
                let verdict =
                    admit(&Request::from_value(&request).unwrap(), Policy::All, &NoCluster, &settings(&json!({})));
                assert!(verdict.warnings.iter().all(|line| line.len() <= 256), "{}: {pointer}", edit.name);
            }
        }
    }
}
