//! Accepts a request without reading it: the floor under every guest's time.

#![allow(unsafe_code, reason = "the host finds the entry point and the metadata by name")]

#[path = "../../metadata.rs"]
mod metadata;

#[unsafe(no_mangle)]
extern "C" fn wapc_init() {
    wapc_guest::register_function("validate", |_| Ok(br#"{"accepted":true}"#.to_vec()));
    wapc_guest::register_function("validate_settings", |_| Ok(br#"{"valid":true}"#.to_vec()));
}
