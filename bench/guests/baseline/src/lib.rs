//! Parses a StatefulSet update in the SDK's usual way and accepts it, with no rule at all.

#![allow(unsafe_code, reason = "the host finds the entry point and the metadata by name")]

#[path = "../../metadata.rs"]
mod metadata;

use std::hint::black_box;

use k8s_openapi::api::apps::v1::StatefulSet;
use kubewarden_policy_sdk::{accept_request, request::ValidationRequest, wapc_guest};

#[derive(Default, serde::Deserialize)]
struct Settings {}

#[unsafe(no_mangle)]
extern "C" fn wapc_init() {
    wapc_guest::register_function("validate", validate);
}

fn validate(payload: &[u8]) -> wapc_guest::CallResult {
    let request = ValidationRequest::<Settings>::new(payload)?.request;
    let new: StatefulSet = serde_json::from_value(request.object)?;
    let old: StatefulSet = serde_json::from_value(request.old_object)?;
    black_box((&old, &new));
    accept_request()
}
