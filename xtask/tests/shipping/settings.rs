//! Settings that a module refuses stop the whole policy-server, so Helm must refuse them first.

use serde_json::Value;
use statewarden::Settings;

use crate::{
    helm::{HELMS, render},
    support::{read, yaml},
};

const GOOD: &[&str] = &[
    "{}",
    "{rules: {rwo-rollout-deadlock: deny, rwo-replicas: mutate, claim-class-null: 'off', resize-limit: warn}}",
    "{rules: {rwo-replicas: off}}",
    "{rules: null, exempt: {users: null}, rolloutFix: null, assume: {accessMode: null}}",
    "{rolloutFix: noSurge, onUnknown: deny, singleNode: true}",
    "{assume: {accessMode: ReadWriteOncePod, attaches: true}}",
    "{kubeVersion: '1.30'}",
    "{kubeVersion: v1.34.3-gke.100}",
    "{exempt: {namespaces: ['no', '123'], users: ['system:serviceaccount:ci:deploy', '{{ .Values }}: # \"x\"']}}",
    "{resize: {maxGrowthFactor: 4294967295, classes: {a: {maxSize: 2Ti}, b: {maxSize: 0.5Gi}, c: {maxSize: 500G}}}}",
    "{resize: {classes: {a: {maxSize: 1099511627776}, b: {maxSize: '1099511627776'}, c: {maxSize: 999999999.999Ei}}}}",
    "{recreateLoop: {count: 2, windowSeconds: 1}}",
    "{waivers: [{rule: claim-removed, object: PersistentVolumeClaim/shop/*, reason: a cache, until: '2027-01-31'}]}",
    "{exclude: ['archive/**'], charts: {bjw-s/app-template: ../charts/app-template}}",
    "{engines: {'example.com:5000/db': postgresql, cache: bitnami/redis, tools/mysql: none, other: null}}",
];

/// Each with the key that the complaint must name.
const BAD: &[(&str, &str)] = &[
    ("[]", "settings"),
    ("{rule: {}}", "rule"),
    ("{rules: [rwo-replicas]}", "rules"),
    ("{rules: {rwo-replica: deny}}", "rwo-replica"),
    ("{rules: {rwo-replicas: block}}", "rwo-replicas"),
    ("{rules: {rwo-replicas: Deny}}", "rwo-replicas"),
    ("{rules: {rwo-replicas: true}}", "rwo-replicas"),
    ("{rules: {rwo-replicas: 'false'}}", "rwo-replicas"),
    ("{rolloutFix: Recreate}", "rolloutFix"),
    ("{onUnknown: warn}", "onUnknown"),
    ("{singleNode: 'true'}", "singleNode"),
    ("{assume: ReadWriteOnce}", "assume"),
    ("{assume: {accessMode: RWO}}", "accessMode"),
    ("{assume: {accessModes: [ReadWriteOnce]}}", "accessModes"),
    ("{kubeVersion: 1.30}", "kubeVersion"),
    ("{kubeVersion: latest}", "kubeVersion"),
    ("{kubeVersion: ''}", "kubeVersion"),
    ("{kubeVersion: '2.0'}", "kubeVersion"),
    ("{kubeVersion: '1.34.x'}", "kubeVersion"),
    ("{kubeVersion: '1.99999999999'}", "kubeVersion"),
    ("{exempt: {namespaces: dev}}", "namespaces"),
    ("{exempt: {namespaces: [123]}}", "namespaces"),
    ("{exempt: {users: [null]}}", "users"),
    ("{exempt: {groups: [admins]}}", "groups"),
    ("{resize: {maxGrowthFactor: 0}}", "maxGrowthFactor"),
    ("{resize: {maxGrowthFactor: 1.5}}", "maxGrowthFactor"),
    ("{resize: {maxGrowthFactor: 4294967296}}", "maxGrowthFactor"),
    ("{resize: {classes: {fast: 2Ti}}}", "fast"),
    ("{resize: {classes: {fast: {}}}}", "maxSize"),
    ("{resize: {classes: {fast: {maxSize: null}}}}", "maxSize"),
    ("{resize: {classes: {fast: {maxSize: 2TB}}}}", "maxSize"),
    ("{resize: {classes: {fast: {maxSize: 0}}}}", "maxSize"),
    ("{resize: {classes: {fast: {maxSize: 0.0Gi}}}}", "maxSize"),
    ("{resize: {classes: {fast: {maxSize: -1Gi}}}}", "maxSize"),
    ("{resize: {classes: {fast: {maxSize: 9999999999999999999Ei}}}}", "maxSize"),
    ("{resize: {classes: {fast: {maxSize: 1Gi, minSize: 1Mi}}}}", "minSize"),
    ("{waivers: [{rule: claim-removed, object: a/b}]}", "reason"),
    ("{waivers: [{rule: claim-removed, object: a/b, reason: ' '}]}", "reason"),
    ("{waivers: [{rule: claim-remove, object: a/b, reason: c}]}", "rule"),
    ("{waivers: [{rule: claim-removed, object: data, reason: c}]}", "object"),
    ("{waivers: [{rule: claim-removed, object: a/b, reason: c, until: 31.1.2027}]}", "until"),
    ("{exclude: archive}", "exclude"),
    ("{charts: {a: [b]}}", "charts"),
    ("{engines: [db]}", "engines"),
    ("{engines: {db: postgres}}", "engines"),
    ("{engines: {'db:16': postgresql}}", "db:16"),
    ("{recreateLoop: {count: 1}}", "count"),
    ("{recreateLoop: {windowSeconds: 2m}}", "windowSeconds"),
    ("{recreateLoop: {windowSeconds: -1}}", "windowSeconds"),
];

fn meaning(settings: &Value) -> String {
    format!("{:?}", Settings::from_value(settings).unwrap_or_else(|error| panic!("{settings}: {error}")))
}

#[test]
fn good_settings_reach_the_module_with_their_meaning() {
    for settings in GOOD {
        for helm in HELMS.iter() {
            let render = helm.template(&format!("settings: {settings}")).unwrap_or_else(|error| panic!("{error}"));
            assert_eq!(meaning(&render.spec()["settings"]), meaning(&yaml(settings)));
        }
    }
}

#[test]
fn helm_refuses_what_the_module_refuses() {
    for (settings, key) in BAD {
        assert!(Settings::from_value(&yaml(settings)).is_err(), "the module accepts {settings}");
        for helm in HELMS.iter() {
            let complaint = helm.template(&format!("settings: {settings}")).expect_err(settings);
            assert!(complaint.contains("schema") && complaint.contains(key), "{settings}: {complaint}");
        }
    }
}

#[test]
fn the_examples_in_the_manual_are_valid() {
    let manual = read("docs/settings.md") + &read("docs/gitops.md");
    let blocks = manual.split("```yaml\n").skip(1).filter_map(|rest| rest.split("```").next());
    let is_manifest = |block: &Value| block.get("metadata").or(block.get("spec")).is_some();
    let examples: Vec<Value> = blocks.map(yaml).filter(|block| !is_manifest(block)).collect();
    assert!(!examples.is_empty());
    for example in examples {
        let settings = example.get("settings").unwrap_or(&example);
        assert_eq!(meaning(&render(&format!("settings: {settings}")).spec()["settings"]), meaning(settings));
    }
}
