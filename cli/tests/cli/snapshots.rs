//! What a user reads for each rule: the first of its cases to give each piece of advice, as the binary prints it.
//!
//! After a change of wording, run this with `INSTA_UPDATE=always` and review the difference in `snapshots/`.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use statewarden::Rule;
use statewarden_cases::{Case, UpgradeCase};

use crate::Folder;

#[test]
fn each_rule_reads_as_it_did() {
    let (requests, upgrades) = (statewarden_cases::all(), statewarden_cases::upgrades());
    // The library's tests hold the snapshots of those that run only against a cluster.
    let runs_offline =
        |rule: &&Rule| rule.action.is_some() || upgrades.iter().any(|case| case.rule == rule.id && !case.live);
    for rule in Rule::all().filter(runs_offline) {
        let verdicts = requests.iter().filter(|case| case.rule == rule.id).map(|case| (&case.name, verdict(case)));
        let findings = upgrades.iter().filter(|case| case.rule == rule.id).map(|case| (&case.name, findings(case)));

        let mut seen = BTreeSet::new();
        let distinct = verdicts.chain(findings).filter(|(_, text)| !text.is_empty() && seen.insert(gist(text)));
        let page: Vec<_> = distinct.map(|(name, text)| format!("# {name}\n\n{text}\n")).collect();
        assert!(!page.is_empty(), "no case of {rule:?} shows anything");
        insta::with_settings!({prepend_module_to_snapshot => false, omit_expression => true}, {
            insta::assert_snapshot!(rule.id, page.join("\n"));
        });
    }
}

/// The outcome and the last sentence of advice, without the names and numbers in it.
fn gist(text: &str) -> String {
    let is_command = |line: &str| line.contains("kubectl ") || line.contains("statewarden migrate ");
    let words = text.split("\n# Merge into ").next().unwrap_or_default();
    let mut prose = words.lines().filter(|line| !is_command(line) && !line.is_empty());
    let advice = prose.next_back().and_then(|line| line.rsplit(". ").next()).unwrap_or_default();
    let outcome = text.split(['[', ' ']).next().unwrap_or_default();
    format!("{outcome} {advice}").split('"').step_by(2).flat_map(str::chars).filter(|c| !c.is_ascii_digit()).collect()
}

/// The denial, or else the rule's warnings.
fn verdict(case: &Case) -> String {
    let (review, settings) = (case.review.to_string(), case.settings.to_string());
    let folder = Folder::with(&[
        ("review.json", &review),
        ("cluster.yaml", &yaml(&case.cluster)),
        ("statewarden.yaml", &settings),
    ]);
    let response = folder.run("eval review.json --with cluster.yaml").json();
    if let Some(message) = response["status"]["message"].as_str() {
        return format!("denied: {message}");
    }
    let outcome = if response["patch"].is_null() { "allowed" } else { "mutated" };
    let warnings = response["warnings"].as_array().into_iter().flatten().filter_map(Value::as_str);
    let own = warnings.filter(|warning| warning.starts_with(&format!("[{}]", case.rule)));
    own.map(|warning| format!("{outcome}: {warning}")).collect::<Vec<_>>().join("\n")
}

/// The rule's part of the text report. Without a cluster to reach, a case that needs one shows nothing.
fn findings(case: &UpgradeCase) -> String {
    if case.live || case.is_beyond_check() {
        return String::new();
    }
    let folder = Folder::with(&[
        ("new.yaml", &yaml(&case.render)),
        ("deployed.yaml", &yaml(&case.deployed)),
        ("cluster.yaml", &yaml(&case.cluster)),
        ("statewarden.yaml", &case.settings.to_string()),
    ]);
    let apply = if case.client { " --apply client" } else { "" };
    let run = folder.run(&format!("check new.yaml --from deployed.yaml --with cluster.yaml{apply}"));
    assert_ne!(run.status, 2, "{}: {run:?}", case.name);
    let own = run.stdout.split("\n\n").filter(|finding| finding.contains(&format!("[{}]: ", case.rule)));
    own.collect::<Vec<_>>().join("\n\n")
}

fn yaml(objects: &[Value]) -> String {
    // The CLI takes a render with nothing in it for one that failed.
    let bystander = [json!({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": "bystander"}})];
    let documents = if objects.is_empty() { &bystander } else { objects };
    documents.iter().map(|object| serde_saphyr::to_string(object).unwrap()).collect::<Vec<_>>().join("---\n")
}
