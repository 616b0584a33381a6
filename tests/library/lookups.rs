//! How rules read the cluster.

use std::{cell::RefCell, sync::Arc};

use serde_json::json;
use statewarden::{Answer, Cluster, Kind, Object, Policy, Request, Rule, Unknown, Verdict, admit};
use statewarden_cases::Case;

use crate::support::{case_named, objects, request, settings};

/// A cluster whose cache shows `stale`, and which records what it is asked.
#[derive(Default)]
struct Watched {
    stale: Vec<Object>,
    fresh: Vec<Object>,
    failure: Option<(Kind, Unknown)>,
    asked: RefCell<Vec<(Kind, String)>>,
}

impl Watched {
    fn of(case: &Case) -> Self {
        Self { stale: objects(&case.cluster), fresh: objects(&case.cluster), ..Self::default() }
    }

    fn answer<T>(&self, kind: Kind, question: String, answer: Answer<T>) -> Answer<T> {
        self.asked.borrow_mut().push((kind, question));
        self.failure.filter(|(failing, _)| *failing == kind).map_or(answer, |(_, cause)| Answer::Unknown(cause))
    }

    fn judge(&self, case: &Case, policy: Policy) -> Verdict {
        admit(&request(case), policy, self, &settings(&case.settings))
    }
}

impl Cluster for Watched {
    fn get(&self, kind: Kind, namespace: &str, name: &str) -> Answer<Object> {
        self.answer(kind, format!("get {name}"), self.stale.get(kind, namespace, name))
    }

    fn get_fresh(&self, kind: Kind, namespace: &str, name: &str) -> Answer<Object> {
        self.answer(kind, format!("fresh {name}"), self.fresh.get(kind, namespace, name))
    }

    fn list(&self, kind: Kind, namespace: Option<&str>) -> Answer<Arc<[Object]>> {
        self.answer(kind, "list".to_owned(), self.stale.list(kind, namespace))
    }
}

#[test]
fn a_rule_asks_each_question_once_and_only_of_the_kinds_that_it_declares() {
    for mut case in statewarden_cases::all() {
        let rule = Rule::find(&case.rule).unwrap();
        for other in rule.policy.rules().filter(|other| *other != rule) {
            case.settings["rules"][other.id] = "off".into();
        }
        let cluster = Watched::of(&case);
        cluster.judge(&case, rule.policy);
        let asked = cluster.asked.take();
        for (position, (kind, question)) in asked.iter().enumerate() {
            assert!(!asked[..position].contains(&asked[position]), "{}: {question} twice", case.name);
            let declared = if question == "list" { rule.lists } else { rule.reads };
            assert!(declared.contains(kind), "{}: {question} of {kind}", case.name);
        }
    }
}

#[test]
fn a_healthy_workload_costs_one_lookup_for_each_claim() {
    for (name, lookups) in
        [("no claim", 0), ("ReadWriteMany", 1), ("Recreate", 1), ("the repair stays while the claim does", 1)]
    {
        let case = case_named(&format!("rwo-rollout-deadlock: {name}"));
        let cluster = Watched::of(&case);
        cluster.judge(&case, Policy::All);
        assert_eq!(cluster.asked.take().len(), lookups, "{name}");
    }
}

#[test]
fn lookups_are_bounded_and_a_warning_says_what_was_left() {
    let mut case = case_named("rwo-rollout-deadlock: ReadWriteMany");
    let names = || (0..200).map(|number| format!("data-{number}"));
    let volumes = names().map(|name| json!({"name": name, "persistentVolumeClaim": {"claimName": name}}));
    case.review["request"]["object"]["spec"]["template"]["spec"]["volumes"] = volumes.collect();
    case.settings = json!({"assume": {"accessMode": "ReadWriteMany"}});

    let cluster = Watched::of(&case);
    let verdict = cluster.judge(&case, Policy::RwoRollout);
    assert_eq!(cluster.asked.take().len(), 20);
    assert!(verdict.allowed);
    assert!(verdict.warnings.concat().contains("and 175 more (too many lookups"), "{:?}", verdict.warnings);
}

#[test]
fn a_state_that_has_passed_is_not_denied() {
    for name in ["claim-terminating: a new Deployment mounts it", "hook-claim-in-use: a running pod"] {
        let case = case_named(name);
        assert!(Watched { fresh: Vec::new(), ..Watched::of(&case) }.judge(&case, Policy::All).allowed, "{name}");
    }
    let case = case_named("resize-unsupported: one that does not");
    let fresh = objects(&case_named("resize-unsupported: a class that expands").cluster);
    assert!(Watched { fresh, ..Watched::of(&case) }.judge(&case, Policy::All).allowed);
}

#[test]
fn a_failed_lookup_is_a_warning_that_says_how_to_mend_it() {
    for (name, kind, cause, mend) in [
        (
            "rwo-replicas: a Deployment",
            Kind::Claim,
            Unknown::Forbidden,
            "Grant get, list and watch on persistentvolumeclaims",
        ),
        (
            "rwo-replicas: a Deployment",
            Kind::StorageClass,
            Unknown::NotGranted,
            "storage.k8s.io/v1/StorageClass in the policy's",
        ),
        ("rwo-replicas: scale", Kind::Deployment, Unknown::Failed, "the lookup failed"),
        ("claim-terminating: a new Deployment mounts it", Kind::Claim, Unknown::NoCluster, "or set assume.accessMode"),
        ("recreate-loop: the fourth set", Kind::Event, Unknown::Forbidden, "the list of events"),
    ] {
        let case = case_named(name);
        let verdict = Watched { failure: Some((kind, cause)), ..Watched::of(&case) }.judge(&case, Policy::All);
        assert!(verdict.allowed && verdict.warnings.concat().contains(mend), "{name}: {verdict:?}");
    }
}

#[test]
fn an_operators_resource_costs_no_lookup_unless_its_storage_version_or_groups_change() {
    for edit in statewarden_cases::operator_edits().into_iter().filter(|edit| edit.new.is_some()) {
        let mut request = edit.request;
        request["object"] = edit.old;
        request["object"]["spec"]["resources"] = json!({"limits": {"memory": "1Gi"}});
        let cluster = Watched::default();
        admit(&Request::from_value(&request).unwrap(), Policy::All, &cluster, &settings(&json!({})));
        assert_eq!(cluster.asked.take(), [], "{}", edit.name);
    }
}
