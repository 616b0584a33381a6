//! What a trial needs of an operator.

use std::path::Path;
use std::process::Command;

use anyhow::Result;
use serde_json::Value;
use statewarden_e2e::control_plane::{ControlPlane, Namespace, Resource};
use statewarden_e2e::process::Scratch;

use crate::view::View;

pub trait Operator: Sync {
    /// Of its record in `tests/operators/`, and in capitals of `STATEWARDEN_<NAME>_SOURCE`.
    fn name(&self) -> &'static str;

    /// On `PATH`.
    fn program(&self) -> &'static str;

    /// The kinds that its scenarios edit, each with its collection.
    fn kinds(&self) -> &'static [(&'static str, Resource)];

    /// Installs its CRDs and webhooks from its source, and completes the command that will start it in `scratch`.
    fn install(&self, plane: &ControlPlane, source: &Path, scratch: &Scratch, command: &mut Command) -> Result<()>;

    /// Gives a new namespace the other objects that scenarios name.
    fn furnish(&self, _namespace: &Namespace) -> Result<()> {
        Ok(())
    }

    /// A harmless merge patch on `manifest` that puts `mark` into the pods.
    fn probe(&self, manifest: &Value, mark: &str) -> Value;

    /// Those fields of a PVC's `spec` that `manifest` asks this one to have. Null if it asks for none.
    fn asks_of(&self, manifest: &Value, claim: &Value) -> Value;

    /// Whether it has nothing more to do, where pods and StatefulSets at rest do not show that.
    fn is_done(&self, _view: &View) -> bool {
        true
    }

    /// Does what the programs in the pods would have done by now. It is called at each look at a namespace.
    fn stand_in(&self, _namespace: &Namespace, _view: &View) -> Result<()> {
        Ok(())
    }
}
