//! The user's deploy, and the wait for its pods.

use std::fmt;

use serde::{Deserialize, Serialize};
use statewarden::{Object, internals::Workload};

use super::{Action, DONE, Permission};
use crate::migration::{
    Halt, Next,
    scalable::{Running, Scalable},
    view::NamespaceView,
};

/// A workload that the deploy will put on a claim.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::migration) struct Successor {
    pub workload: Scalable,
    pub claim: String,
    /// Set where it is not the journal's own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub namespace: Option<String>,
    /// Set where it has that claim already.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sign: Option<Sign>,
}

/// What shows that a workload which keeps its claim has been deployed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(in crate::migration) enum Sign {
    Started,
    /// It no longer has this container.
    Without(Running),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(in crate::migration) struct Deploy {
    #[serde(rename = "heirs")]
    pub successors: Vec<Successor>,
    /// Without successors nothing shows the deploy, and a run that comes back here is taken to follow it.
    pub was_asked_for: bool,
}

impl Successor {
    pub fn new(workload: Scalable, claim: &str) -> Self {
        Self { workload, claim: claim.to_owned(), namespace: None, sign: None }
    }

    fn deployed(&self, view: NamespaceView) -> Result<Option<Object>, Halt> {
        let view = NamespaceView { namespace: self.namespace.as_deref().unwrap_or(view.namespace), ..view };
        let shows_it = |live: Workload| match &self.sign {
            None => live.uses(&self.claim),
            Some(Sign::Started) => live.replicas() > 0,
            Some(Sign::Without(old)) => !old.is_in(live.object),
        };
        Ok(view.workload(&self.workload)?.filter(|live| Workload::of(live).is_some_and(shows_it)))
    }
}

impl Deploy {
    pub fn has_come(&self, view: NamespaceView) -> Result<bool, Halt> {
        for successor in &self.successors {
            if successor.deployed(view)?.is_none() {
                return Ok(false);
            }
        }
        Ok(self.was_asked_for || !self.successors.is_empty())
    }
}

impl Action for Deploy {
    fn next(&mut self, view: NamespaceView) -> Result<Next, Halt> {
        if self.has_come(view)? { DONE } else { Ok(Next::Deploy) }
    }

    fn permissions(&self) -> Vec<Permission> {
        self.successors.iter().map(|successor| ("get", successor.workload.kind())).collect()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::migration) struct AwaitReady(pub Successor);

impl Action for AwaitReady {
    fn next(&mut self, view: NamespaceView) -> Result<Next, Halt> {
        let Successor { workload, claim, .. } = &self.0;
        let live = self.0.deployed(view)?;
        let Some(live) = live.as_ref().and_then(Workload::of) else {
            return Ok(Next::wait(format!("{workload} to be deployed with PVC {claim}")));
        };
        let ready = live.object.at("status.readyReplicas").int().unwrap_or(0);
        if live.is_observed() && ready >= live.replicas() {
            return DONE;
        }
        Ok(Next::wait(format!("the pods of {workload} to be ready: {ready} of {} are", live.replicas())))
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
