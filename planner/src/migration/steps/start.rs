//! Brings back a count that the deploy does not.

use std::fmt;

use serde::{Deserialize, Serialize};
use statewarden::internals::{Json, Workload};

use super::{Action, DONE, Permission, patching};
use crate::migration::{Halt, Next, field_managers::FieldManagers, scalable::Scalable, view::NamespaceView};

/// For a workload whose manifest leaves the count to an autoscaler or a person: no deploy brings that back.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::migration) struct Start {
    pub workload: Scalable,
    pub replicas: i64,
    /// The workload whose count at its stop this brings back.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub predecessor: Option<Scalable>,
}

impl Action for Start {
    fn next(&mut self, view: NamespaceView) -> Result<Next, Halt> {
        let Some(live) = view.workload(&self.workload)? else { return DONE };
        let replicas = self.replicas.max(Workload::of(&live).map_or(0, Workload::replicas));
        patching(&live, &Json::Null.with("spec.replicas", replicas), &FieldManagers::default()).map_or(DONE, Ok)
    }

    fn permissions(&self) -> Vec<Permission> {
        vec![("get patch", self.workload.kind())]
    }
}

impl fmt::Display for Start {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Scale {} to {}, as the deploy sets no count", self.workload, self.replicas)
    }
}
