//! Requests and objects that cannot be read.

use serde_json::json;
use statewarden::{NoCluster, Object, Policy, Request, Settings, Verdict, admit};

use crate::support::{case_named, settings, verdict};

#[test]
fn a_malformed_object_names_its_field() {
    for (patch, error) in [
        (json!({"kind": null}), "kind is missing"),
        (json!({"metadata": {"name": null}}), "metadata.name is missing"),
        (json!({"metadata": {"labels": []}}), "metadata.labels must be a map"),
        (json!({"spec": {"replicas": "2"}}), "spec.replicas must be a whole number"),
        (json!({"spec": {"strategy": "Recreate"}}), "spec.strategy must be a map"),
        (
            json!({"spec": {"strategy": {"rollingUpdate": {"maxSurge": "1"}}}}),
            "spec.strategy.rollingUpdate.maxSurge must be a whole number or a percentage",
        ),
        (
            json!({"kind": "StatefulSet", "spec": {"volumeClaimTemplates": [{"spec": {"resources": {"requests": {"storage": "1GB"}}}}]}}),
            "spec.volumeClaimTemplates[0].spec.resources.requests.storage is not a quantity such as 10Gi or 500M",
        ),
    ] {
        let mut object = json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "web"}});
        json_patch::merge(&mut object, &patch);
        assert_eq!(Object::from_value(&object).unwrap_err().to_string(), error);
    }
}

#[test]
fn a_request_without_its_objects_is_malformed() {
    let mut review = case_named("resize-shrink: a smaller request").review;
    review["request"]["oldObject"].take();
    assert_eq!(Request::from_value(&review).unwrap_err().to_string(), "oldObject must be an object");
    assert!(Request::from_value(&json!([])).is_err());
}

#[test]
fn a_kind_of_the_same_name_in_another_group_is_not_judged() {
    let mut review = case_named("claim-size-typo: a template").review;
    review["request"]["kind"]["group"] = "apps.example.com".into();
    let verdict = admit(&Request::from_value(&review).unwrap(), Policy::All, &NoCluster, &Settings::default());
    assert!(verdict.allowed && verdict.warnings.is_empty());
}

#[test]
fn an_unreadable_request_is_allowed_with_a_warning_unless_the_settings_say_otherwise() {
    let verdict = Verdict::unreadable("x\n".repeat(500), &Settings::default());
    assert!(verdict.allowed && verdict.warnings.len() == 1 && verdict.warnings[0].len() <= 256);
    assert_eq!(Verdict::unreadable("x", &settings(&json!({"onUnknown": "deny"}))).code, Some(400));
}

#[test]
fn a_misspelt_waiver_gets_a_warning_that_names_the_nearest_rule() {
    let warnings = verdict(&case_named("rwo-replicas: a misspelt waiver waives nothing"), Policy::All).warnings;
    let expected =
        "[statewarden] statewarden/ignore on Deployment shop/web names an unknown rule `rwo-replica`; did you mean";
    assert!(warnings.iter().any(|warning| warning.starts_with(expected)), "{warnings:?}");
}
