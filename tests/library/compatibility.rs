//! What users have stored with a release, from the first, commit 9fa2696. Add to these tests, and never edit their input.

use serde_json::{Value, json};
use statewarden::{Kind, Policy, Request, Rule, Settings, Verdict, admit};

use crate::support::{objects, settings};

const RULES: &str = "recreate-keeps-rolling-update rwo-rollout-deadlock rwo-rollout-overlap rwo-replicas \
    rwo-shared-claim hook-claim-recreated hook-claim-in-use claim-terminating hook-needs-release-claim \
    frozen-field-changed frozen-field-versioned reference-missing update-not-rolled resize-shrink resize-unsupported \
    resize-stalled resize-limit autoresize-invalid claim-size-typo claim-unprovisionable claim-class-null recreate-loop \
    claim-template-type-meta operator-recreates competing-operators claim-removed claims-stranded \
    claim-delete-loses-data retention-deletes-claims";

fn deployment(annotations: Value, strategy: Value, claim: Option<&str>) -> Value {
    let volumes: Value =
        claim.iter().map(|name| json!({"name": "v", "persistentVolumeClaim": {"claimName": name}})).collect();
    let container = json!({"name": "app", "image": "app:1", "volumeMounts": [{"name": "v", "mountPath": "/data"}]});
    json!({
        "apiVersion": "apps/v1", "kind": "Deployment",
        "metadata": {"namespace": "shop", "name": "web", "annotations": annotations},
        "spec": {"strategy": strategy, "template": {"spec": {"containers": [container], "volumes": volumes}}},
    })
}

fn write(old: Option<&Value>, new: &Value, settings: &Settings) -> Verdict {
    let request = json!({
        "uid": "a", "namespace": "shop", "name": "web", "userInfo": {"username": "ops"},
        "kind": {"group": "apps", "version": "v1", "kind": "Deployment"},
        "resource": {"group": "apps", "version": "v1", "resource": "deployments"},
        "operation": if old.is_some() { "UPDATE" } else { "CREATE" }, "oldObject": old, "object": new,
    });
    admit(&Request::from_value(&request).unwrap(), Policy::All, &objects(&[]), settings)
}

#[test]
fn settings_with_every_key_are_read_and_obeyed() {
    let stored = json!({
        "rules": {"rwo-rollout-deadlock": "mutate", "rwo-replicas": "deny", "resize-limit": "warn", "update-not-rolled": "off"},
        "rolloutFix": "noSurge",
        "onUnknown": "deny",
        "assume": {"accessMode": "ReadWriteOnce", "attaches": true},
        "singleNode": false,
        "kubeVersion": "1.32",
        "exempt": {"namespaces": ["scratch"], "users": ["restorer"]},
        "resize": {"maxGrowthFactor": 10, "classes": {"san": {"maxSize": "2Ti"}}},
        "recreateLoop": {"count": 3, "windowSeconds": 60},
    });
    let repaired = write(None, &deployment(json!({}), json!({}), Some("data")), &settings(&stored)).mutated.unwrap();
    assert_eq!(repaired["metadata"]["annotations"], json!({"statewarden/mutated": "rwo-rollout-deadlock=noSurge"}));
}

#[test]
fn every_rule_id_is_still_known() {
    let unknown: Vec<_> = RULES.split(' ').filter_map(|id| Rule::find(id).err()).collect();
    assert_eq!(unknown, []);
}

#[test]
fn a_recorded_mutation_stays_while_it_is_needed_and_is_then_undone() {
    let settings = settings(&json!({"assume": {"accessMode": "ReadWriteOnce"}}));
    for (record, strategy) in [
        ("rwo-rollout-deadlock=recreate", json!({"type": "Recreate"})),
        ("rwo-rollout-deadlock=noSurge", json!({"rollingUpdate": {"maxSurge": 0, "maxUnavailable": 1}})),
    ] {
        let stored = |claim| deployment(json!({"statewarden/mutated": record}), strategy.clone(), claim);
        let old = stored(Some("data"));
        assert_eq!(write(Some(&old), &old, &settings).mutated, None, "{record}");

        let undone = write(Some(&old), &stored(None), &settings).mutated.unwrap();
        let numbers = json!({"maxSurge": "25%", "maxUnavailable": "25%"});
        assert_eq!(undone["spec"]["strategy"], json!({"type": "RollingUpdate", "rollingUpdate": numbers}));
        assert_eq!(undone["metadata"]["annotations"], Value::Null);
    }
}

/// Kubewarden waits for ever on a list that RBAC forbids, and users may have written that release's role themselves.
#[test]
fn no_module_lists_a_kind_that_the_role_could_only_get() {
    for rule in Rule::all().filter(|rule| rule.action.is_some()) {
        assert!(rule.lists.iter().all(|kind| [Kind::Pod, Kind::Event, Kind::StorageClass].contains(kind)), "{rule:?}");
    }
}
