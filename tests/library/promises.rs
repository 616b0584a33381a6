//! What holds for every rule: on each case, and on seeded random corruptions of it.

use std::sync::LazyLock;

use fastrand::Rng;
use serde_json::{Value, json};
use statewarden::{NoCluster, Object, Policy, Request, Rule, Verdict, admit};
use statewarden_cases::Case;
use statewarden_manifests::{Upgrade, check};

use crate::support::{objects, request, settings, verdict};

const CORRUPTIONS_PER_CASE: usize = 8;

/// Each case as it is written, and corrupted wherever the result is still a readable request.
static JUDGED: LazyLock<Vec<(Case, Verdict)>> = LazyLock::new(|| {
    let mut rng = Rng::with_seed(1);
    let mut cases = statewarden_cases::all();
    for case in cases.clone().iter().flat_map(|case| [case; CORRUPTIONS_PER_CASE]) {
        let mut case = case.clone();
        corrupt(&mut case.review["request"], &mut rng);
        case.cluster.iter_mut().take(rng.usize(..3)).for_each(|object| corrupt(object, &mut rng));
        case.cluster.retain(|object| Object::from_value(object).is_ok());
        cases.extend(Request::from_value(&case.review).is_ok().then_some(case));
    }
    cases.into_iter().map(|case| (case.clone(), verdict(&case, Policy::All))).collect()
});

/// Puts arbitrary JSON in place of one value, mostly a deep one.
fn corrupt(value: &mut Value, rng: &mut Rng) {
    let children: Vec<_> = match value {
        Value::Object(entries) => entries.values_mut().collect(),
        Value::Array(items) => items.iter_mut().collect(),
        _ => Vec::new(),
    };
    let (nested, flat): (Vec<_>, Vec<_>) =
        children.into_iter().partition(|child| child.is_object() || child.is_array());
    let candidates = if nested.is_empty() || (!flat.is_empty() && rng.u8(..4) == 0) { flat } else { nested };
    let Some(child) = rng.choice(candidates) else {
        *value = arbitrary(rng, 2);
        return;
    };
    if rng.u8(..8) == 0 { *child = arbitrary(rng, 2) } else { corrupt(child, rng) }
}

fn arbitrary(rng: &mut Rng, depth: u8) -> Value {
    let long = "é".repeat(400);
    let texts = [
        "",
        "0",
        "100%",
        "-1",
        "1e999999999",
        "8Ei",
        "Recreate",
        "a\nb\u{1b}[31m",
        "x is immutable",
        "'; rm -rf / #",
        &long,
    ];
    let numbers =
        [json!(0), json!(-1), json!(2), json!(i64::MAX), json!(i64::MIN), json!(u64::MAX), json!(1e300), json!(0.5)];
    match rng.u8(..if depth == 0 { 8 } else { 10 }) {
        0 => Value::Null,
        1 => rng.bool().into(),
        2 | 3 => rng.choice(numbers).unwrap(),
        4..=7 => rng.choice(texts).unwrap().into(),
        8 => (0..rng.u8(..3)).map(|_| arbitrary(rng, depth - 1)).collect(),
        _ => ["name", "spec", "type"]
            .into_iter()
            .take(rng.usize(..4))
            .map(|key| (key, arbitrary(rng, depth - 1)))
            .collect(),
    }
}

fn denied() -> Vec<Case> {
    let cases = statewarden_cases::all().into_iter();
    let is_audit = |case: &Case| case.review["request"]["userInfo"]["username"].is_null();
    let denied: Vec<_> = cases.filter(|case| !is_audit(case) && !verdict(case, Policy::All).allowed).collect();
    assert!(denied.len() > 50);
    denied
}

#[test]
fn no_denial_makes_a_client_delete_the_object() {
    for (case, verdict) in JUDGED.iter() {
        assert_eq!(verdict.code, (!verdict.allowed).then_some(400), "{}", case.name);
        let message = verdict.message.as_deref().unwrap_or_default();
        assert!(!message.contains("is immutable") && !message.contains("immutable field"), "{message}");
    }
}

#[test]
fn a_denial_names_its_rule_and_waiver_and_is_repeated_in_the_warnings() {
    let denials = JUDGED.iter().filter_map(|(_, verdict)| Some((verdict.message.as_ref()?, verdict)));
    for (message, verdict) in denials {
        assert_eq!(verdict.mutated, None);
        for line in message.lines().filter(|line| !line.starts_with("  kubectl ")) {
            let rule = rule_of(line);
            assert!(line.contains(&format!("statewarden/ignore={}", rule.id)), "{line}");
            assert!(verdict.warnings.iter().any(|warning| line.starts_with(warning)), "{line} {:?}", verdict.warnings);
        }
    }
}

#[test]
fn a_warning_is_one_short_line_that_names_its_rule_and_keeps_secrets() {
    for (_, verdict) in JUDGED.iter() {
        for warning in &verdict.warnings {
            assert!(warning.len() <= 256 && !warning.contains(char::is_control), "{warning:?}");
            assert!(warning.starts_with("[statewarden] ") || rule_of(warning).action.is_some());
        }
        assert!(verdict.warnings.concat().len() <= 4096);
        assert!(!format!("{:?}", (&verdict.message, &verdict.warnings)).contains("hunter2"));
    }
}

fn rule_of(line: &str) -> &'static Rule {
    let id =
        line.strip_prefix('[').and_then(|rest| rest.split_once("] ")).unwrap_or_else(|| panic!("no rule in {line:?}"));
    Rule::find(id.0).unwrap()
}

#[test]
fn a_mutation_is_minimal_idempotent_announced_and_clears_its_finding() {
    let mutations: Vec<_> =
        JUDGED.iter().filter_map(|(case, verdict)| Some((case, verdict, verdict.mutated.as_ref()?))).collect();
    assert!(mutations.len() > 100);
    for (case, first, mutated) in mutations {
        let repairable =
            ["/spec/strategy", "/metadata/annotations", "/spec/resources/requests/storage", "/metadata/labels"];
        for operation in json_patch::diff(&case.review["request"]["object"], mutated).iter() {
            let path = operation.path().as_str();
            assert!(repairable.iter().any(|part| path.contains(part)), "{}: changes {path}", case.name);
        }

        let mut again = case.clone();
        again.review["request"]["object"] = mutated.clone();
        let second = verdict(&again, Policy::All);
        assert_eq!((second.allowed, &second.mutated), (true, &None), "{}: {}", case.name, case.review);
        assert!(first.warnings.iter().any(|warning| !second.warnings.contains(warning)), "{}", case.name);
    }
}

#[test]
fn controllers_are_only_warned_except_in_a_loop() {
    for mut case in denied().into_iter().filter(|case| case.rule != "recreate-loop") {
        case.review["request"]["userInfo"]["username"] = "system:serviceaccount:kube-system:some-controller".into();
        let verdict = verdict(&case, Policy::All);
        assert!(verdict.allowed && verdict.mutated.is_none() && !verdict.warnings.is_empty(), "{}", case.name);
    }
}

#[test]
fn clean_up_is_never_blocked() {
    let clean_ups = [
        json!({"userInfo": {"username": "system:serviceaccount:kube-system:generic-garbage-collector"}}),
        json!({"userInfo": {"username": "system:serviceaccount:kube-system:namespace-controller"}}),
        json!({"subResource": "status"}),
    ];
    for (case, clean_up) in denied().iter().flat_map(|case| clean_ups.iter().map(move |clean_up| (case, clean_up))) {
        let mut case = case.clone();
        json_patch::merge(&mut case.review["request"], clean_up);
        assert!(verdict(&case, Policy::All).allowed, "{} with {clean_up}", case.name);
    }
}

#[test]
fn a_problem_that_the_object_already_had_is_never_denied() {
    for mut case in denied().into_iter().filter(|case| case.review["request"]["operation"] == "CREATE") {
        let request = &mut case.review["request"];
        request["operation"] = "UPDATE".into();
        request["oldObject"] = request["object"].clone();
        request["object"]["metadata"]["labels"]["touched"] = "yes".into();
        assert!(verdict(&case, Policy::All).allowed, "{}", case.name);
    }
}

#[test]
fn the_waiver_that_a_denial_names_lifts_it() {
    for mut case in denied().into_iter().filter(|case| case.review["request"]["subResource"].is_null()) {
        let request = &mut case.review["request"];
        let key = if request["object"].is_null() { "oldObject" } else { "object" };
        request[key]["metadata"]["annotations"]["statewarden/ignore"] = case.rule.clone().into();
        let message = verdict(&case, Policy::All).message.unwrap_or_default();
        assert!(!message.contains(&format!("[{}]", case.rule)), "{}", case.name);
    }
}

#[test]
fn without_a_cluster_no_denial_turns_into_silence() {
    for case in denied() {
        let verdict = admit(&request(&case), Policy::All, &NoCluster, &settings(&case.settings));
        assert!(!verdict.warnings.is_empty(), "{}", case.name);
    }
}

#[test]
fn corrupted_upgrades_are_judged_without_a_panic_or_a_leak() {
    let mut rng = Rng::with_seed(2);
    for case in statewarden_cases::upgrades().iter().flat_map(|case| [case; CORRUPTIONS_PER_CASE]) {
        let [new, deployed] = [&case.render, &case.deployed].map(|render| {
            let mut render = render.clone();
            render.iter_mut().for_each(|object| corrupt(object, &mut rng));
            render.iter().filter_map(|object| Object::from_value(object).ok()).collect::<Vec<_>>()
        });
        let existing = objects(&case.cluster);
        let mut upgrade = Upgrade::new(&new);
        (upgrade.deployed, upgrade.existing) = (&deployed, &existing);
        assert!(!format!("{:?}", check(&upgrade, &settings(&case.settings))).contains("hunter2"), "{}", case.name);
    }
}
