//! Whatever a module is sent, it answers, and the answer keeps the promises.
//!
//! The input is a `validate` payload. Its extra key `cluster`, which the guest ignores, holds the objects to look up.

#![no_main]

use libfuzzer_sys::fuzz_target;
use serde_json::Value;
use statewarden::{NoCluster, Object};
use statewarden_guest::{Policy, validate, validate_settings};

fuzz_target!(init: statewarden_fuzz::seed_guest(), |payload: &[u8]| {
    validate_settings(payload).unwrap();
    check_reply(&validate(payload, Policy::All, &NoCluster).unwrap());

    let Ok(json) = serde_json::from_slice::<Value>(payload) else { return };
    let objects = json["cluster"].as_array().into_iter().flatten();
    let cluster: Vec<_> = objects.filter_map(|object| Object::from_value(object).ok()).collect();
    check_reply(&validate(payload, Policy::All, &cluster).unwrap());
});

fn check_reply(reply: &[u8]) {
    let reply: Value = serde_json::from_slice(reply).unwrap();
    let warnings: Vec<_> = reply["warnings"].as_array().into_iter().flatten().filter_map(Value::as_str).collect();
    for warning in &warnings {
        assert!(warning.chars().count() <= 256 && !warning.contains(char::is_control), "{warning:?}");
    }
    if !reply["accepted"].as_bool().unwrap() {
        let message = reply["message"].as_str().unwrap();
        assert!(reply["code"] == 400 && !warnings.is_empty(), "{reply}");
        assert!(!message.contains("is immutable") && !message.contains("immutable field"), "{message}");
    }
}
