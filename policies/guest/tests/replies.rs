//! A module's reply holds the whole verdict.

use kubewarden_policy_sdk::{response::ValidationResponse, settings::SettingsValidationResponse};
use serde_json::{Value, json};
use statewarden::{NoCluster, Object, Request, Settings, admit};
use statewarden_guest::{Policy, validate, validate_settings};

fn payload(request: &str) -> Vec<u8> {
    let request: Value = serde_json::from_str(request).unwrap();
    json!({"request": request, "settings": {}}).to_string().into()
}

#[test]
fn a_denial_keeps_its_message_code_and_warnings() {
    let text = include_str!("../../../examples/frozen-statefulset/request.json");
    let (payload, request): (_, Request) = (payload(text), serde_json::from_str(text).unwrap());
    let verdict = admit(&request, Policy::FrozenFields, &NoCluster, &Settings::default());
    let reply: ValidationResponse =
        serde_json::from_slice(&validate(&payload, Policy::FrozenFields, &NoCluster).unwrap()).unwrap();

    assert!(!reply.accepted && reply.message.is_some() && reply.code.is_some());
    assert_eq!((reply.message, reply.code, reply.warnings), (verdict.message, verdict.code, Some(verdict.warnings)));
}

#[test]
fn a_mutation_keeps_its_object() {
    let payload = payload(include_str!("../../../examples/multi-attach/request.json"));
    let claim = json!({
        "apiVersion": "v1",
        "kind": "PersistentVolumeClaim",
        "metadata": {"namespace": "monitoring", "name": "grafana"},
        "spec": {"accessModes": ["ReadWriteOncePod"]},
    });
    let cluster = vec![Object::from_value(&claim).unwrap()];
    let reply: ValidationResponse =
        serde_json::from_slice(&validate(&payload, Policy::RwoRollout, &cluster).unwrap()).unwrap();

    assert!(reply.accepted);
    assert_eq!(reply.mutated_object.unwrap()["spec"]["strategy"], json!({"type": "Recreate"}));
}

#[test]
fn bad_settings_are_refused_with_the_reason() {
    let read = |settings: &[u8]| -> SettingsValidationResponse {
        serde_json::from_slice(&validate_settings(settings).unwrap()).unwrap()
    };
    let refusal = read(br#"{"colour": 1}"#);

    assert!(read(b"{}").valid);
    assert!(!refusal.valid && refusal.message.unwrap().contains("colour"));
}
