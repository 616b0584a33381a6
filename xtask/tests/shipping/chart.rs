//! What the chart's values do.

use serde_json::{Value, json};
use statewarden::{Policy, Rule};

use crate::{
    helm::{HELMS, REGISTRY, Render, render},
    support::{VERSION, items, read, run, text},
};

/// The fields of `spec` in Kubewarden's ClusterAdmissionPolicy CRD, at policies.kubewarden.io/v1.
const CRD_FIELDS: [&str; 17] = [
    "allowInsideAdmissionControllerNamespace",
    "backgroundAudit",
    "contextAwareResources",
    "failurePolicy",
    "matchConditions",
    "matchPolicy",
    "message",
    "mode",
    "module",
    "mutating",
    "namespaceSelector",
    "objectSelector",
    "policyServer",
    "rules",
    "settings",
    "timeoutEvalSeconds",
    "timeoutSeconds",
];

fn names(render: &Render) -> Vec<&str> {
    render.policies().into_iter().map(|policy| text(&policy["metadata"]["name"])).collect()
}

fn granted_resources(render: &Render) -> Vec<&str> {
    items(&render.only("ClusterRole")["rules"]).iter().flat_map(|rule| items(&rule["resources"])).map(text).collect()
}

/// Values that turn off every admission rule except those chosen.
fn keeping(chosen: impl Fn(&Rule) -> bool) -> Value {
    let others = Rule::all().filter(|rule| rule.action.is_some() && !chosen(rule));
    json!({"settings": {"rules": others.map(|rule| (rule.id, "off")).collect::<Value>()}})
}

#[test]
fn passes_helm_lint() {
    for helm in HELMS.iter() {
        run(helm.command("lint").args(["--strict", "--set", &format!("registry={REGISTRY}")])).unwrap();
    }
}

#[test]
fn by_default_one_bundle_monitors_and_fails_open() {
    let render = render("");
    assert_eq!(names(&render), ["statewarden-monitor"]);
    let mut spec = render.spec().as_object().unwrap().clone();
    spec.retain(|field, _| field != "rules" && field != "contextAwareResources");
    let outside_kube_system =
        json!({"key": "kubernetes.io/metadata.name", "operator": "NotIn", "values": ["kube-system"]});
    let expected = json!({
        "module": format!("registry://{REGISTRY}/statewarden:v{VERSION}"),
        "policyServer": "default",
        "mode": "monitor",
        "mutating": true,
        "failurePolicy": "Ignore",
        "timeoutSeconds": 10,
        "timeoutEvalSeconds": 10,
        "backgroundAudit": true,
        "namespaceSelector": {"matchExpressions": [outside_kube_system]},
        "settings": {},
    });
    assert_eq!(Value::from(spec), expected);
}

#[test]
fn policies_have_only_fields_that_kubewarden_knows() {
    for policy in render("split: true").policies() {
        for field in policy["spec"].as_object().unwrap().keys() {
            assert!(CRD_FIELDS.contains(&field.as_str()), "{field}");
        }
    }
}

#[test]
fn a_new_mode_is_a_new_object() {
    let render = render("mode: protect");
    assert_eq!(names(&render), ["statewarden-protect"]);
    assert_eq!(render.spec()["mode"], "protect");
}

#[test]
fn another_release_has_other_names() {
    for helm in HELMS.iter() {
        let output =
            run(helm.command("template").args(["--name-template", "staging", "--set", "registry=localhost:5000"]));
        let render = Render::parse(&output.unwrap());
        assert_eq!(names(&render), ["staging-statewarden-monitor"]);
        assert_eq!(render.only("ClusterRole")["metadata"]["name"], "staging-statewarden");
        assert_eq!(render.only("ClusterRoleBinding")["roleRef"]["name"], "staging-statewarden");
    }
}

#[test]
fn split_gives_the_single_policies_with_the_same_access() {
    let split = render("{split: true, tag: nightly}");
    let single: Vec<&str> =
        Policy::ALL.iter().filter(|policy| **policy != Policy::All).map(|policy| policy.name()).collect();
    assert_eq!(split.policies().len(), 7);
    for (policy, name) in split.policies().into_iter().zip(single) {
        assert_eq!(policy["metadata"]["name"], format!("statewarden-{name}-monitor"));
        assert_eq!(policy["spec"]["module"], format!("registry://{REGISTRY}/{name}:nightly"));
    }
    assert_eq!(split.only("ClusterRole"), render("").only("ClusterRole"));
}

#[test]
fn the_registry_may_be_written_as_people_write_it() {
    for written in
        ["localhost:5000/a/b", "localhost:5000/a/b/", "registry://localhost:5000/a/b", "oci://localhost:5000/a/b"]
    {
        let render = render(&json!({"registry": written}).to_string());
        assert_eq!(render.spec()["module"], format!("registry://localhost:5000/a/b/statewarden:v{VERSION}"));
    }
}

#[test]
fn bad_values_are_refused_by_name() {
    let cases = [
        ("registry: ''", "registry is required"),
        ("registry: https://registry.example.com", "registry"),
        ("registry: registry.example.com/statewarden:v1", "registry"),
        ("tag: 1.10", "tag"),
        ("mode: enforce", "mode"),
        ("mdoe: protect", "mdoe"),
        ("timeoutSeconds: 31", "timeoutSeconds"),
        ("failurePolicy: ignore", "failurePolicy"),
        ("namespaces: {exclude: ['team-*']}", "exclude"),
        ("namespaces: {matchLabels: {a: b}}", "matchLabels"),
        ("namespaces: {matchExpressions: [{key: a, operator: In}]}", "values"),
    ];
    for helm in HELMS.iter() {
        for (values, named) in cases {
            let complaint = helm.template(values).expect_err(values);
            assert!(complaint.contains(named), "{values}: {complaint}");
        }
    }
}

#[test]
fn namespaces_can_be_chosen() {
    let opted_in = json!({"key": "guarded", "operator": "In", "values": ["true"]});
    let chosen = render(&json!({"namespaces": {"exclude": ["no"], "matchExpressions": [opted_in]}}).to_string());
    let excluded = json!({"key": "kubernetes.io/metadata.name", "operator": "NotIn", "values": ["no"]});
    assert_eq!(chosen.spec()["namespaceSelector"], json!({"matchExpressions": [excluded, opted_in]}));
    assert_eq!(render("namespaces: {exclude: []}").spec().get("namespaceSelector"), None);
}

#[test]
fn access_goes_to_the_policy_servers_account() {
    let subjects = |values| render(values).only("ClusterRoleBinding")["subjects"].clone();
    assert_eq!(subjects(""), json!([{"kind": "ServiceAccount", "name": "policy-server", "namespace": "kubewarden"}]));
    assert_eq!(
        subjects("policyServer: {serviceAccount: guard, namespace: admission}"),
        json!([{"kind": "ServiceAccount", "name": "guard", "namespace": "admission"}])
    );
    let without_rbac = render("rbac: {create: false}");
    assert_eq!(without_rbac.0.iter().collect::<Vec<_>>(), without_rbac.policies());
}

#[test]
fn secrets_are_readable_only_while_the_rule_that_needs_them_is_on() {
    let actions = [("'off'", false), ("off", false), ("null", false), ("warn", true), ("deny", true)];
    let chosen = actions.map(|(action, on)| (format!("reference-missing: {action}"), on));
    for (rules, on) in chosen.into_iter().chain([(String::new(), false)]) {
        let render = render(&format!("settings: {{rules: {{{rules}}}}}"));
        for (kind, resource) in [("Secret", "secrets"), ("ConfigMap", "configmaps")] {
            let allowed = items(&render.spec()["contextAwareResources"]).iter().any(|entry| entry["kind"] == kind);
            assert_eq!(allowed, on, "{kind} with {rules}");
            assert_eq!(granted_resources(&render).contains(&resource), on, "{resource} with {rules}");
        }
    }
}

#[test]
fn a_policy_whose_rules_are_all_off_is_left_out() {
    let mut values = keeping(|rule| rule.policy == Policy::RecreateLoop);
    values["split"] = json!(true);
    let one = render(&values.to_string());
    assert_eq!(names(&one), ["statewarden-recreate-loop-monitor"]);
    assert!(!granted_resources(&one).contains(&"pods"));

    assert_eq!(render(&keeping(|_| false).to_string()), Render(Vec::new()));
}

#[test]
fn the_plain_manifests_are_the_charts_defaults() {
    for mode in ["monitor", "protect"] {
        let plain = read("deploy/statewarden.yaml").replace("__REGISTRY__", REGISTRY).replace("__MODE__", mode);
        let mut expected = render(&format!("mode: {mode}"));
        for object in &mut expected.0 {
            object["metadata"]["labels"].as_object_mut().unwrap().retain(|key, _| key == "app.kubernetes.io/name");
        }
        assert_eq!(Render::parse(&plain), expected);
    }
}
