//! Stops and starts a workload's pods.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Action, DONE, Permission, patching, uid_of, undoing};
use crate::{
    Kind, Object,
    migration::{Halt, Next, owners::Owners, scene::Scene},
    model::{Json, Workload},
};

const RETENTION: &str = "spec.persistentVolumeClaimRetentionPolicy";

/// A workload that a count of replicas stops and starts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(in crate::migration) enum Scalable {
    Deployment(String),
    StatefulSet(String),
}

impl Scalable {
    pub fn of(object: &Object) -> Option<Self> {
        let name = object.name().to_owned();
        match object.kind()? {
            Kind::Deployment => Some(Self::Deployment(name)),
            Kind::StatefulSet => Some(Self::StatefulSet(name)),
            _ => None,
        }
    }

    pub fn kind(&self) -> Kind {
        match self {
            Self::Deployment(_) => Kind::Deployment,
            Self::StatefulSet(_) => Kind::StatefulSet,
        }
    }

    pub fn find(&self, scene: Scene) -> Result<Option<Object>, Halt> {
        scene.find(self.kind(), self.name())
    }

    fn name(&self) -> &str {
        let (Self::Deployment(name) | Self::StatefulSet(name)) = self;
        name
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::migration) struct Scale {
    pub workload: Scalable,
    /// None where it may have been created anew since, by a rollback or by an earlier step.
    uid: Option<String>,
    patch: Json,
    undo: Json,
    /// Those from before the stop. Meanwhile the count is nobody's, so that any deployer may set it.
    owners: Owners,
}

impl Scale {
    /// The retention policy changes in the same write, as Delete would take the claims along with the pods.
    pub fn to_zero(workload: Scalable, live: &Object) -> Self {
        let deleting = live.at(RETENTION).entries().filter(|(_, policy)| **policy == "Delete");
        let retain = |patch: Json, (when, _)| patch.with(&format!("{RETENTION}.{when}"), "Retain");
        let patch = deleting.fold(Json::Null.with("spec.replicas", 0), retain);
        Self { workload, uid: Some(uid_of(live)), undo: undoing(&patch, live.json()), patch, owners: Owners::of(live) }
    }

    pub fn again(&self) -> Self {
        Self { uid: None, ..self.clone() }
    }

    pub fn reversed(&self) -> Self {
        Self { patch: self.undo.clone(), undo: self.patch.clone(), ..self.again() }
    }

    fn replicas(&self) -> i64 {
        self.patch.at("spec.replicas").int().unwrap_or(1)
    }
}

impl Action for Scale {
    fn next(&mut self, scene: Scene) -> Result<Next, Halt> {
        let Some(live) = self.workload.find(scene)? else {
            return Ok(Next::Done(Some(format!("{} no longer exists.", self.workload))));
        };
        if self.uid.as_ref().is_some_and(|uid| live.uid() != Some(uid)) {
            return Err(Halt::replaced(&live));
        }
        if self.replicas() > 0 {
            return patching(&live, &self.patch, &self.owners).map_or(DONE, Ok);
        }
        let has_stopped = Workload::of(&live).is_some_and(Workload::is_observed)
            && live.at("status.replicas").int().unwrap_or(0) == 0;
        let wait = || (!has_stopped).then(|| Next::Wait(format!("the pods of {} to stop", self.workload)));
        patching(&live, &self.patch, &Owners::default()).or_else(wait).map_or(DONE, Ok)
    }

    fn permissions(&self) -> Vec<Permission> {
        vec![("get patch", self.workload.kind())]
    }
}

/// For a workload whose manifest leaves the count to an autoscaler or a person: no deploy brings that back.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::migration) struct Start {
    pub workload: Scalable,
    pub replicas: i64,
}

impl Action for Start {
    fn next(&mut self, scene: Scene) -> Result<Next, Halt> {
        let Some(live) = self.workload.find(scene)? else { return DONE };
        let replicas = self.replicas.max(Workload::of(&live).map_or(0, Workload::replicas));
        patching(&live, &Json::Null.with("spec.replicas", replicas), &Owners::default()).map_or(DONE, Ok)
    }

    fn permissions(&self) -> Vec<Permission> {
        vec![("get patch", self.workload.kind())]
    }
}

impl fmt::Display for Scalable {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {}", self.kind(), self.name())
    }
}

impl fmt::Display for Scale {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match (self.replicas(), self.patch.at(RETENTION).is_null()) {
            (0, true) => write!(f, "Stop the pods of {}", self.workload),
            (0, false) => {
                write!(f, "Stop the pods of {}, with its claims' retention policy set to Retain", self.workload)
            }
            (replicas, _) => write!(f, "Scale {} back to {replicas}", self.workload),
        }
    }
}

impl fmt::Display for Start {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Scale {} to {}, as its manifest sets no count", self.workload, self.replicas)
    }
}
