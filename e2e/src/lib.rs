//! Runs the built modules: in a wasm host that keeps Kubewarden's contract, then behind a real API server.

pub mod built;
pub mod containers;
pub mod control_plane;
pub mod examples;
pub mod host;
pub mod http;
pub mod isolation;
pub mod process;
pub mod samples;
mod wait;

use std::path::Path;

/// Keeps `kwctl` and `policy-server` from fetching Sigstore's trust root as they start. They only warn that it is empty.
pub const WITHOUT_SIGSTORE: &str = "--sigstore-trust-config=/dev/null";

/// The root of the repository.
pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("this package is a folder of the repository")
}
