//! What a trial needs of a deployer.

use std::process::Command;

use anyhow::Result;
use serde_json::Value;
use statewarden_e2e::control_plane::{ControlPlane, Mirror, Resource};
use statewarden_e2e::process::{Scratch, Server};

use crate::outcome::Deploy;

pub trait Controller: Sync {
    /// In `tests/deployers/`, and in its `trees/`.
    fn folder(&self) -> &'static str;

    /// The file that is applied by hand, once. It defines the unit `SCENARIO-root`.
    fn root_file(&self) -> &'static str;

    /// The kinds of its units and sources, whose names all hold their run's.
    fn resources(&self) -> &'static [Resource];

    /// Installs its CRDs and starts its programs. Also gives their versions.
    fn start(&self, plane: &ControlPlane, scratch: &Scratch) -> Result<(Vec<Server>, String)>;

    /// Points its CLI at its servers.
    fn configure(&self, _command: &mut Command) {}

    /// The patch that has a unit or a source look at Git again, as a webhook or its interval would.
    fn wake(&self, resource: Resource) -> Value;

    /// The patch that keeps a unit from doing anything, or lets it go on.
    fn hold(&self, is_held: bool) -> Value;

    /// How far a unit or a source has got with the commit, and what it says.
    fn progress(&self, mirror: &Mirror, unit: &Value, commit: &str) -> (Deploy, String);
}
