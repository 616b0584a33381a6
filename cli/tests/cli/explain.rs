use statewarden::Rule;

use crate::{Folder, Run};

/// Errors as they are printed, each after the rules that it must get, in order.
const ERRORS: &str = include_str!("errors.txt");

fn explain<'a>(arguments: impl IntoIterator<Item = &'a str>) -> Run {
    Run::of(Folder::with(&[]).command("explain").args(arguments), "")
}

/// The ids in the list that opens the answer.
fn rules_in(run: &Run) -> Vec<&str> {
    let list = run.stdout.lines().skip(1).take_while(|line| line.starts_with("  "));
    list.filter_map(|line| line.split_whitespace().next()).collect()
}

#[test]
fn every_rule_is_explained_with_its_errors() {
    for rule in Rule::all() {
        let page = explain([format!("[{}]", rule.id).as_str()]).stdout;
        assert!(page.starts_with(rule.id) && page.contains("\nWhat to do\n"), "{page}");
        assert!(rule.error_texts().iter().all(|error| page.contains(error.text)), "{page}");
    }
}

#[test]
fn an_error_gets_its_rules_however_it_is_pasted() {
    for entry in ERRORS.split("\n\n") {
        let (rules, error) = entry.split_once('\n').unwrap();
        let rules: Vec<_> = rules.split(' ').collect();
        let (unquoted, shouted) = (error.replace(['"', '\''], ""), error.to_uppercase().replace("\\N", "\\n"));
        let as_json = serde_json::to_string(error).unwrap();
        let wrapped = textwrap::fill(error, 37);
        for run in [explain([error]), explain(unquoted.split_whitespace()), explain([&*shouted]), explain([&*as_json])]
        {
            assert_eq!((run.status, rules_in(&run)), (0, rules.clone()), "{error}");
            assert!(run.stdout.contains(&format!("\n\n{}: ", rules[0])), "{run:?}");
        }
        assert_eq!(rules_in(&explain([&*wrapped])), rules, "{wrapped}");
    }
}

#[test]
fn a_part_of_an_error_is_enough() {
    for (part, rule) in [
        ("Multi-Attach error", "rwo-rollout-deadlock"),
        ("multi-attach", "rwo-rollout-deadlock"),
        ("ClaimMisbound", "claim-lost"),
        ("FailedAttachVolume", "rwo-rollout-deadlock"),
        ("updates to statefulset spec for fields other than", "frozen-field-changed"),
        ("The StatefulSet \"db\" is invalid: spec: Forbidden: updates to statefulset spec", "frozen-field-changed"),
        ("for fields other than 'replicas', 'ordinals', 'template'", "frozen-field-changed"),
        ("immutable", "frozen-field-changed"),
        ("field can not be less than", "resize-shrink"),
        ("only dynamically provisioned pvc can be resized", "resize-unsupported"),
        ("database files are incompatible", "engine-step-fails"),
        ("persistentvolumeclaim not found", "claim-missing"),
        ("Forbidden: is immutable after creation except resources.requests for bound claims", "frozen-field-changed"),
        ("timeout expired waiting for volumes to attach or mount for pod", "rwo-rollout-deadlock"),
        ("has wrong ownership", "data-uid-changed"),
    ] {
        assert_eq!(rules_in(&explain([part])).first(), Some(&rule), "{part}");
    }
}

#[test]
fn every_declared_text_leads_to_its_rule() {
    for rule in Rule::all() {
        for error in rule.error_texts() {
            let run = explain([error.text.replace('…', "data-db-0").as_str()]);
            assert!(rules_in(&run).contains(&rule.id), "{}: {run:?}", error.text);
        }
    }
}

#[test]
fn it_says_how_sure_it_is() {
    assert!(explain(["Multi-Attach error"]).stdout.starts_with("4 rules fit that error."));
    let [sure, unsure] = ["field can not be less than", "etcdserver: no leader"].map(|error| explain([error]).stdout);
    assert!(sure.starts_with("One rule fits") && !sure.contains("causes that no rule finds"), "{sure}");
    assert!(unsure.contains("causes that no rule finds"), "{unsure}");
    for fragment in ["permission denied", "Operation not permitted", "Resource temporarily unavailable", "FailedMount"]
    {
        assert!(explain([fragment]).stdout.contains("causes that no rule finds"), "{fragment}");
    }
}

#[test]
fn an_error_that_no_rule_knows_gets_no_guess() {
    for error in [
        "CrashLoopBackOff",
        "Pending",
        "connection-refused",
        "not found",
        "",
        "Back-off pulling image \"nginx:nope\"",
        "0/3 nodes are available: 3 node(s) had untolerated taint.",
        "Error from server (NotFound): deployments.apps \"web\" not found",
        "MountVolume.SetUp failed for volume \"tls\" : failed to sync secret cache: timed out waiting for the condition",
    ] {
        explain([error]).assert_could_not_run("no rule has that id or knows that error");
    }
}

#[test]
fn a_misspelt_rule_gets_a_suggestion() {
    for (word, id) in
        [("rwo-replica", "rwo-replicas"), ("frozn-feild-changed", "frozen-field-changed"), ("claim_lost", "claim-lost")]
    {
        explain([word]).assert_could_not_run(&format!("did you mean `{id}`?"));
    }
}
