//! The user's deploy, and the wait for its pods.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Action, DONE, Permission, Scalable};
use crate::{
    migration::{Halt, Next, scene::Scene},
    model::Workload,
};

/// A workload that the deploy will put on a claim.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::migration) struct Heir {
    pub workload: Scalable,
    pub claim: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(in crate::migration) struct Deploy {
    pub heirs: Vec<Heir>,
    /// Without heirs nothing shows the deploy, and a run that comes back here is taken to follow it.
    pub was_asked_for: bool,
}

impl Action for Deploy {
    fn next(&mut self, scene: Scene) -> Result<Next, Halt> {
        let mut has_come = self.was_asked_for || !self.heirs.is_empty();
        for Heir { workload, claim } in &self.heirs {
            has_come &= workload.find(scene)?.as_ref().and_then(Workload::of).is_some_and(|live| live.uses(claim));
        }
        self.was_asked_for = true;
        if has_come { DONE } else { Ok(Next::Deploy) }
    }

    fn permissions(&self) -> Vec<Permission> {
        self.heirs.iter().map(|heir| ("get", heir.workload.kind())).collect()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::migration) struct AwaitReady(pub Heir);

impl Action for AwaitReady {
    fn next(&mut self, scene: Scene) -> Result<Next, Halt> {
        let Heir { workload, claim } = &self.0;
        let live = workload.find(scene)?;
        let Some(live) = live.as_ref().and_then(Workload::of).filter(|live| live.uses(claim)) else {
            return Err(Halt(format!("{workload} is no longer deployed with claim {claim}.")));
        };
        let ready = live.object.at("status.readyReplicas").int().unwrap_or(0);
        if live.is_observed() && ready >= live.replicas() {
            return DONE;
        }
        Ok(Next::Wait(format!("the pods of {workload} to be ready: {ready} of {} are", live.replicas())))
    }

    fn permissions(&self) -> Vec<Permission> {
        vec![("get", self.0.workload.kind())]
    }
}

impl fmt::Display for Deploy {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("Wait for your deploy; --resume then takes the steps after this")
    }
}

impl fmt::Display for AwaitReady {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Wait until the pods of {} are ready", self.0.workload)
    }
}
