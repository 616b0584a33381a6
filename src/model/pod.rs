use std::time::SystemTime;

use super::{Json, Object, Workload};

/// A container waits for these reasons on its way to a normal start.
const STARTING: [&str; 2] = ["ContainerCreating", "PodInitializing"];

/// A pod as its status shows it.
#[derive(Clone, Copy)]
pub struct Pod<'a>(pub &'a Object);

impl<'a> Pod<'a> {
    /// Whether it is neither on its way out nor at its end.
    pub fn is_alive(self) -> bool {
        !self.0.is_terminating() && !self.0.has_finished()
    }

    /// Whether it is meant to run, and is known not to be ready.
    pub fn is_unready(self) -> bool {
        self.is_alive() && self.0.at("status").is_map() && self.0.condition("Ready")["status"] != "True"
    }

    pub(crate) fn unready_since(self) -> Option<SystemTime> {
        self.0.condition("Ready")["lastTransitionTime"].time().or(self.0.created())
    }

    pub(crate) fn is_running(self) -> bool {
        self.0.at("status.phase") == "Running"
    }

    /// None until it is scheduled.
    pub fn node(self) -> Option<&'a str> {
        self.0.at("spec.nodeName").text()
    }

    /// Of its StatefulSet's template.
    pub(crate) fn revision(self) -> &'a Json {
        self.0.label("controller-revision-hash")
    }

    /// The names of the claims among its volumes.
    pub fn claims(self) -> impl Iterator<Item = &'a str> {
        Workload::of(self.0).into_iter().flat_map(Workload::mounts).map(|mount| mount.claim)
    }

    /// The kubelet's word for why a container fails, such as CrashLoopBackOff.
    pub fn failure(self) -> Option<&'a str> {
        let lists = ["status.initContainerStatuses", "status.containerStatuses"].map(|path| self.0.at(path).items());
        let mut unready = lists.into_iter().flatten().filter(|status| !status["ready"].is_true());
        unready.find_map(|status| {
            let waiting = status.at("state.waiting.reason").text().filter(|reason| !STARTING.contains(reason));
            // Between two waits, a container that keeps crashing runs for a moment.
            waiting.or((status["restartCount"].int() > Some(2)).then_some("it keeps restarting"))
        })
    }

    /// The scheduler's words, if it has found no node.
    pub fn lack_of_node(self) -> Option<&'a str> {
        let condition = self.0.condition("PodScheduled");
        if condition["status"] == "False" { condition["message"].text().or(condition["reason"].text()) } else { None }
    }

    /// The name of the workload that it is a pod of: a Deployment's in place of its ReplicaSet's.
    pub(crate) fn workload_name(self) -> Option<&'a str> {
        let owner = self.0.controller()?;
        let name = owner["name"].text()?;
        match name.rsplit_once('-') {
            Some((deployment, _)) if owner["kind"] == "ReplicaSet" => Some(deployment),
            _ => Some(name),
        }
    }
}
