//! Metadata, chart and RBAC give the rules every request and every read that they need, and no more.

use std::{cell::RefCell, collections::BTreeSet, sync::Arc};

use serde_json::{Value, json};
use statewarden::{Action, Answer, Cluster, Kind, Object, Policy, Request, Rule, Settings, admit};
use statewarden_cases::Case;

use crate::{
    helm::{Render, render},
    support::{items, metadata, text},
};

/// Each entry is a few words, such as "UPDATE apps/v1 deployments".
type Entries = BTreeSet<String>;

fn admission_rules(policy: Policy) -> Vec<&'static Rule> {
    policy.rules().filter(|rule| rule.action.is_some()).collect()
}

fn requests_needed(rules: &[&Rule]) -> Entries {
    let mut needed = Entries::new();
    for watch in rules.iter().flat_map(|rule| rule.watches) {
        let version = if watch.kind.is_custom() { "*" } else { watch.kind.version() };
        let resource = format!("{}/{version} {}", watch.kind.group(), watch.resource());
        needed.extend(watch.operations.iter().map(|operation| format!("{operation} {resource}")));
    }
    needed
}

fn requests_sent(policy: &Value) -> Entries {
    let mut sent = Entries::new();
    for rule in items(&policy["rules"]) {
        let [group, version, resource] = ["apiGroups", "apiVersions", "resources"].map(|key| only(&rule[key]));
        sent.extend(
            items(&rule["operations"]).iter().map(|verb| format!("{} {group}/{version} {resource}", text(verb))),
        );
    }
    sent
}

fn kinds_needed(rules: &[&Rule]) -> Entries {
    let kinds = rules.iter().flat_map(|rule| rule.reads.iter().chain(rule.lists));
    kinds.map(|kind| format!("{} {}", kind.api_version(), kind.name())).collect()
}

fn kinds_allowed(policy: &Value) -> Entries {
    let entries = items(&policy["contextAwareResources"]).iter();
    entries.map(|entry| format!("{} {}", text(&entry["apiVersion"]), text(&entry["kind"]))).collect()
}

fn permission(verb: &str, kind: Kind) -> String {
    format!("{verb} {}/{}", kind.group(), kind.plural())
}

fn permissions_needed(rules: &[&Rule]) -> Entries {
    let mut needed = Entries::new();
    for rule in rules {
        needed.extend(rule.reads.iter().map(|&kind| permission("get", kind)));
        needed.extend(rule.lists.iter().flat_map(|&kind| ["get", "list", "watch"].map(|verb| permission(verb, kind))));
    }
    needed
}

fn permissions_granted(render: &Render) -> Entries {
    let mut granted = Entries::new();
    for rule in render.all("ClusterRole").into_iter().flat_map(|role| items(&role["rules"])) {
        let (group, resource) = (only(&rule["apiGroups"]), only(&rule["resources"]));
        granted.extend(items(&rule["verbs"]).iter().map(|verb| format!("{} {group}/{resource}", text(verb))));
    }
    granted
}

fn only(list: &Value) -> &str {
    assert_eq!(items(list).len(), 1, "{list}");
    text(&list[0])
}

fn assert_serves(policy: &Value, rules: &[&Rule]) {
    assert_eq!(requests_sent(policy), requests_needed(rules), "{rules:?}");
    assert_eq!(kinds_allowed(policy), kinds_needed(rules), "{rules:?}");
}

/// The `rules` setting under which just these are on.
fn just(rules: &[&Rule]) -> Value {
    let action = |rule: &Rule| if rules.contains(&rule) { "mutate" } else { "off" };
    Rule::all().map(|rule| (rule.id, action(rule))).collect()
}

#[test]
fn metadata_serves_every_rule() {
    for &policy in Policy::ALL {
        let (metadata, rules) = (metadata(policy), admission_rules(policy));
        assert_serves(&metadata, &rules);
        let capabilities: Vec<&str> = items(&metadata["hostCapabilities"]).iter().map(text).collect();
        assert_eq!(capabilities.contains(&"kubernetes/get_resource"), rules.iter().any(|rule| !rule.reads.is_empty()));
        for (namespaced, capability) in [(true, "list_resources_by_namespace"), (false, "list_resources_all")] {
            let needed = rules.iter().flat_map(|rule| rule.lists).any(|kind| kind.is_namespaced() == namespaced);
            assert_eq!(capabilities.contains(&format!("kubernetes/{capability}").as_str()), needed, "{policy}");
        }
    }
}

#[test]
fn the_default_chart_serves_the_rules_that_are_on() {
    let mut rules = admission_rules(Policy::All);
    rules.retain(|rule| rule.action != Some(Action::Off));
    let render = render("");
    assert_serves(render.spec(), &rules);
    assert_eq!(permissions_granted(&render), permissions_needed(&rules));
}

#[test]
fn the_split_chart_serves_each_policy() {
    let every_rule = admission_rules(Policy::All);
    let render = render(&json!({"split": true, "settings": {"rules": just(&every_rule)}}).to_string());
    assert_eq!(render.policies().len(), 7);
    for (object, &policy) in render.policies().into_iter().zip(Policy::ALL) {
        assert_serves(&object["spec"], &admission_rules(policy));
    }
    assert_eq!(permissions_granted(&render), permissions_needed(&every_rule));
}

#[test]
fn the_chart_serves_each_rule_alone() {
    for rule in admission_rules(Policy::All) {
        let render = render(&json!({"settings": {"rules": just(&[rule])}}).to_string());
        assert_serves(render.spec(), &[rule]);
        assert_eq!(permissions_granted(&render), permissions_needed(&[rule]), "{rule:?}");
    }
}

/// One such rule whose CRD is not installed makes the audit scanner give up on the whole policy.
#[test]
fn no_create_rule_names_a_custom_resource() {
    let sent = requests_sent(&metadata(Policy::All));
    for kind in Kind::ALL.iter().filter(|kind| kind.is_custom()) {
        assert!(!sent.contains(&format!("CREATE {} {}", kind.api_version(), kind.plural())), "{kind}");
    }
}

/// A cluster that notes the permission behind each question.
struct Recorder {
    objects: Vec<Object>,
    used: RefCell<Entries>,
}

impl Cluster for Recorder {
    fn get(&self, kind: Kind, namespace: &str, name: &str) -> Answer<Object> {
        self.used.borrow_mut().insert(permission("get", kind));
        Cluster::get(&self.objects, kind, namespace, name)
    }

    fn list(&self, kind: Kind, namespace: Option<&str>) -> Answer<Arc<[Object]>> {
        assert_eq!(
            namespace.is_some(),
            kind.is_namespaced(),
            "the host capability for a list of {kind} follows its scope"
        );
        self.used.borrow_mut().insert(permission("list", kind));
        self.objects.list(kind, namespace)
    }
}

fn permissions_used(case: &Case, policy: Policy, enabled: &[&Rule]) -> Entries {
    let Ok(request) = Request::from_value(&case.review) else { return Entries::new() };
    let mut settings = case.settings.clone();
    settings["rules"] = just(enabled);
    let objects = case.cluster.iter().map(|object| Object::from_value(object).unwrap()).collect();
    let recorder = Recorder { objects, used: RefCell::default() };
    admit(&request, policy, &recorder, &Settings::from_value(&settings).unwrap());
    recorder.used.take()
}

/// The tests above trust the declarations. This one watches what the rules really ask for.
#[test]
fn rules_read_only_what_they_declare() {
    let every_rule = admission_rules(Policy::All);
    let alone = every_rule.iter().map(|&rule| (rule.policy, vec![rule], vec![rule]));
    let by_module = Policy::ALL.iter().map(|&policy| (policy, every_rule.clone(), admission_rules(policy)));

    let cases = statewarden_cases::all();
    let (mut seen, mut undeclared) = (Entries::new(), Vec::new());
    for (policy, enabled, declaring) in alone.chain(by_module) {
        let used: Entries = cases.iter().flat_map(|case| permissions_used(case, policy, &enabled)).collect();
        undeclared
            .extend(used.difference(&permissions_needed(&declaring)).map(|use_| format!("{declaring:?}: {use_}")));
        seen.extend(used);
    }
    assert!(undeclared.is_empty(), "{undeclared:#?}");
    assert!(seen.contains(&permission("list", Kind::Pod)), "the cases reach the cluster");
}
