//! Runs the built modules: in a wasm host that keeps Kubewarden's contract, then behind a real API server.

pub mod control_plane;
pub mod examples;
pub mod host;
pub mod process;
pub mod samples;
mod wait;

use std::path::Path;

/// The root of the repository.
pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("this package is a folder of the repository")
}
