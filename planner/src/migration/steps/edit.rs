//! Patches a workload, or an operator's resource.

use std::fmt;

use serde::{Deserialize, Serialize};
use statewarden::{
    Kind, Object,
    internals::{Json, is_merged, succession::OperatedGrowth},
};

use super::{Action, DONE, Permission, Phase, is_false, patching, undoing};
use crate::migration::{Halt, Next, field_managers::FieldManagers, view::NamespaceView};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(in crate::migration) struct Edit {
    kind: String,
    name: String,
    /// What it does to the object, and what the way back does, each as the end of a sentence.
    purposes: [String; 2],
    patch: Json,
    undo: Json,
    owners: FieldManagers,
    /// Whether it has to wait until the new volumes have their names.
    #[serde(default, skip_serializing_if = "is_false")]
    follows_binding: bool,
}

impl Edit {
    pub fn of(live: &Object, patch: Json, purposes: [&str; 2]) -> Self {
        Self {
            kind: live.id().kind,
            name: live.name().to_owned(),
            purposes: purposes.map(str::to_owned),
            undo: undoing(&patch, live.json()),
            patch,
            owners: FieldManagers::of(live),
            follows_binding: false,
        }
    }

    pub fn after_binding(self) -> Self {
        // The count is nobody's until the deploy.
        Self { follows_binding: true, owners: FieldManagers::default(), ..self }
    }

    pub fn reversed(&self) -> Self {
        let [done, undone] = self.purposes.clone();
        Self { purposes: [undone, done], patch: self.undo.clone(), undo: self.patch.clone(), ..self.clone() }
    }

    /// Whether the way back has nothing to do for it. Of two edits that undo each other, the object shows too little.
    pub fn is_pending(&self, view: NamespaceView) -> Result<bool, Halt> {
        Ok(self.follows_binding && self.object(view)?.is_none_or(|live| is_merged(&self.undo, live.json())))
    }

    /// The resource, if this pauses it and it is paused now.
    pub fn paused(&self, view: NamespaceView) -> Result<Option<Object>, Halt> {
        let pauses = self.patch.at("spec.paused").is_true() && !self.undo.at("spec.paused").is_true();
        Ok(if pauses { self.object(view)?.filter(|live| live.at("spec.paused").is_true()) } else { None })
    }

    fn object(&self, view: NamespaceView) -> Result<Option<Object>, Halt> {
        Ok(self.kind().map(|kind| view.find(kind, &self.name)).transpose()?.flatten())
    }

    pub fn phase(&self) -> Phase {
        if self.follows_binding { Phase::Declare } else { Phase::InPlace }
    }

    /// A forged journal reaches no other.
    fn kind(&self) -> Option<Kind> {
        [Kind::Deployment, Kind::StatefulSet]
            .into_iter()
            .chain(OperatedGrowth::KINDS)
            .find(|kind| kind.name() == self.kind)
    }
}

impl Action for Edit {
    fn next(&mut self, view: NamespaceView) -> Result<Next, Halt> {
        self.object(view)?.and_then(|live| patching(&live, &self.patch, &self.owners)).map_or(DONE, Ok)
    }

    fn permissions(&self) -> Vec<Permission> {
        Vec::from_iter(self.kind().map(|kind| ("get patch", kind)))
    }
}

impl fmt::Display for Edit {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Edit {} {} to {}", self.kind, self.name, self.purposes[0])
    }
}
