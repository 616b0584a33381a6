use serde_json::json;
use statewarden::{KubeVersion, Policy, Settings};

use crate::support::{case_named, settings, verdict};

#[test]
fn bad_settings_name_the_key_and_the_nearest_valid_one() {
    for (bad, error) in [
        (json!({"rolloutfix": "recreate"}), "rolloutfix: unknown key `rolloutfix`; did you mean `rolloutFix`?"),
        (json!({"exempt": {"user": []}}), "exempt.user: unknown key `user`; did you mean `users`?"),
        (
            json!({"rules": {"rwo-replica": "deny"}}),
            "rules.rwo-replica: unknown rule `rwo-replica`; did you mean `rwo-replicas`?",
        ),
        (
            json!({"rules": {"rwo-replicas": "warning"}}),
            "rules.rwo-replicas: unknown value `warning`; did you mean `warn`?",
        ),
        (json!({"rules": {"rwo-replicas": true}}), "rules.rwo-replicas: must be mutate, deny, warn or off"),
        (json!({"onUnknown": "Deny"}), "onUnknown: unknown value `Deny`; did you mean `deny`?"),
        (json!({"kubeVersion": 1.30}), "kubeVersion: put the version in quotes: as a number, 1.30 reads as 1.3"),
        (
            json!({"kubeVersion": "latest"}),
            r#"kubeVersion: "latest" is not a Kubernetes version such as "1.34" or "1.34.3""#,
        ),
        (json!({"resize": {"maxGrowthFactor": 0}}), "resize.maxGrowthFactor: must be a whole number, at least 1"),
        (
            json!({"resize": {"classes": {"a": {"maxSize": "2TB"}}}}),
            "resize.classes.a.maxSize: not a quantity such as 10Gi or 500M",
        ),
        (json!({"resize": {"classes": {"a": {"maxSize": 0}}}}), "resize.classes.a.maxSize: must be more than 0"),
        (json!({"recreateLoop": {"count": 1}}), "recreateLoop.count: must be a whole number, at least 2"),
        (json!({"exempt": []}), "exempt: must be a map"),
        (json!({"stuck": [60]}), "stuck: must be a map"),
        (json!({"exempt": {"users": "me"}}), "exempt.users: must be a list"),
        (json!({"exempt": {"users": ["me", 1]}}), "exempt.users[1]: must be a string"),
        (json!({"singleNode": "yes"}), "singleNode: must be a boolean"),
        (json!([]), "settings must be a map"),
    ] {
        assert_eq!(Settings::from_value(&bad).map(drop).unwrap_err().to_string(), error);
    }
}

#[test]
fn settings_are_read_as_yaml_leaves_them() {
    let read = settings(&json!({"rules": {"claim-class-null": false}, "exempt": null, "kubeVersion": 1.32}));
    assert_eq!(read.kube_version.to_string(), "1.32");
    assert_eq!(settings(&json!(null)).kube_version, KubeVersion::default());
}

#[test]
fn versions_are_read_as_servers_report_them() {
    for (text, version) in [("v1.31.4-gke.100", "1.31.4"), ("v1.30.2+k3s1", "1.30.2"), ("1.29+", "1.29")] {
        assert_eq!(text.parse::<KubeVersion>().unwrap().to_string(), version);
    }
}

#[test]
fn an_unknown_policy_suggests_the_nearest() {
    let error = "frozen-field".parse::<Policy>().unwrap_err();
    assert_eq!(error.to_string(), "unknown policy `frozen-field`; did you mean `frozen-fields`?");
}

#[test]
fn a_version_newer_than_any_known_is_named_beside_a_predicted_refusal_only() {
    let remarks = |name: &str, version: &str| {
        let mut case = case_named(name);
        case.settings["kubeVersion"] = version.into();
        verdict(&case, Policy::All).warnings.iter().filter(|warning| warning.contains("is newer than any")).count()
    };
    let (refused, other) = ("resize-shrink: a smaller request", "rwo-replicas: a Deployment");
    assert_eq!([remarks(refused, "1.38"), remarks(refused, "1.37.9"), remarks(other, "1.38")], [1, 0, 0]);
}

#[test]
fn a_single_module_advises_no_delete_that_another_policy_would_make_final() {
    let mut case = case_named("frozen-field-changed: a larger template");
    let advises_deleting = |case: &_| verdict(case, Policy::FrozenFields).message.unwrap().contains("--cascade=orphan");
    case.settings["rules"] = json!({"data-not-persisted": "deny"});
    assert!(advises_deleting(&case));

    let unpersisted =
        json!({"name": "db", "image": "mysql:8.4", "volumeMounts": [{"name": "data", "mountPath": "/data"}]});
    for side in ["object", "oldObject"] {
        case.review["request"][side]["spec"]["template"]["spec"]["containers"][0] = unpersisted.clone();
    }
    assert!(!advises_deleting(&case));
    assert_eq!(verdict(&case, Policy::FrozenFields).message, verdict(&case, Policy::All).message);
}
