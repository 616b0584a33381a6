//! Stops and starts a workload's pods.

use std::fmt;

use serde::{Deserialize, Serialize};
use statewarden::{
    Kind, Object,
    internals::{Json, Pod, Workload, is_merged, prose, series},
};

use super::{Action, DONE, Permission, is_false, patching, uid_of, undoing};
use crate::migration::{
    Halt, Next, Wait, Write,
    field_managers::FieldManagers,
    scalable::{Running, Scalable},
    view::{NamespaceView, replaced},
};

const REPLICAS: &str = "spec.replicas";
const RETENTION: &str = "spec.persistentVolumeClaimRetentionPolicy";

/// Stops a workload or, on the way back, starts it again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(in crate::migration) struct Scale {
    pub workload: Scalable,
    /// None where it may have been created anew since, by a rollback or by an earlier step.
    pub uid: Option<String>,
    patch: Json,
    undo: Json,
    /// Those from before the stop. Meanwhile the count is nobody's, so that any deployer may set it.
    owners: FieldManagers,
    /// Whether the stop has yet to be written, so that there is nothing to take back.
    #[serde(default, skip_serializing_if = "is_false")]
    pub is_pending: bool,
    /// Whether it takes a stop back, which its count does not show if that was 0.
    #[serde(default, skip_serializing_if = "is_false")]
    is_undo: bool,
    /// Whether it may delete the pods that the controller would wait on for ever.
    #[serde(default, skip_serializing_if = "is_false")]
    deletes_pods: bool,
    /// The only server that may be started on the old data.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub server: Option<Running>,
    /// The uid and generation that it had when the deploy was first asked for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    left_as: Option<String>,
}

impl Scale {
    pub fn to_zero(workload: Scalable, live: &Object, view: NamespaceView) -> Result<Self, Halt> {
        let patch = stopping(live);
        Ok(Self {
            workload,
            uid: Some(uid_of(live)),
            undo: undoing(&patch, live.json()),
            patch,
            owners: FieldManagers::of(live),
            is_pending: true,
            is_undo: false,
            deletes_pods: unready_in_order(live, &view.pods_of(live)?).len() > 1,
            server: None,
            left_as: None,
        })
    }

    /// The stop that this is or takes back, for the workload as it is now.
    pub fn again(&self, live: &Object, view: NamespaceView) -> Result<Self, Halt> {
        let mut stop = if self.is_stop() { self.clone() } else { self.reversed() };
        let fresh = Self::to_zero(self.workload.clone(), live, view)?;
        stop.note(live);
        Ok(Self { uid: None, is_undo: false, deletes_pods: fresh.deletes_pods, ..stop })
    }

    pub fn reversed(&self) -> Self {
        let (patch, undo) = (self.undo.clone(), self.patch.clone());
        Self { uid: None, patch, undo, is_undo: self.is_stop(), is_pending: false, deletes_pods: false, ..self.clone() }
    }

    pub fn is_stop(&self) -> bool {
        !self.is_undo && count(&self.patch) == 0
    }

    pub fn is_for(&self, live: &Object) -> bool {
        self.uid.as_ref().is_none_or(|uid| live.uid() == Some(uid))
    }

    /// Notes the workload down, the first time that the user's turn comes.
    pub fn leave(&mut self, view: NamespaceView) -> Result<(), Halt> {
        let live = view.workload(&self.workload)?;
        let is_stopped = live.as_ref().is_none_or(|live| count(live.json()) == 0);
        self.left_as.get_or_insert(if is_stopped { edition(live) } else { "running".to_owned() });
        Ok(())
    }

    /// Whether nothing has edited the workload since then, so that no pod of it can have run.
    pub fn is_as_left(&self, view: NamespaceView) -> Result<bool, Halt> {
        Ok(self.left_as == Some(edition(view.workload(&self.workload)?)))
    }

    /// Whether the stop also changes a retention policy.
    pub fn changes_policy(&self) -> bool {
        !self.patch.at(RETENTION).is_null()
    }

    /// How many replicas the stop has found.
    pub fn found(&self) -> i64 {
        count(&self.undo).max(count(&self.patch))
    }

    /// Notes down what a stop takes from the workload now. After a second stop, the higher count comes back.
    fn note(&mut self, live: &Object) {
        let patch = stopping(live);
        let undo = undoing(&patch, live.json());
        if self.is_pending {
            (self.patch, self.undo, self.owners, self.is_pending) = (patch, undo, FieldManagers::of(live), false);
        } else {
            let replicas = self.found().max(count(&undo));
            (self.patch, self.undo) = (self.patch.merged(&patch), self.undo.merged(&undo).with(REPLICAS, replicas));
        }
    }

    fn stop(&mut self, live: &Object, view: NamespaceView) -> Result<Next, Halt> {
        let patch = stopping(live);
        if !is_merged(&patch, live.json()) {
            self.note(live);
        }
        if let Some(write) = patching(live, &patch, &FieldManagers::default()) {
            return Ok(write);
        }
        let is_observed = Workload::of(live).is_some_and(Workload::is_observed);
        if is_observed && live.at("status.replicas").int().unwrap_or(0) == 0 {
            return DONE;
        }
        let pods = view.pods_of(live)?;
        let names: Vec<_> = pods.iter().map(Object::name).collect();
        let left = if names.is_empty() { String::new() } else { format!(" ({})", prose::list(names)) };
        let what = format!("the pods of {} to stop{left}", self.workload);
        // The controller stops the last pod first, and an unready one only if no earlier one is unready.
        let blocker = match unready_in_order(live, &pods)[..] {
            [_, .., last] if is_observed && pods.iter().all(|pod| ordinal(pod) <= ordinal(last)) => last,
            _ => return Ok(view.awaiting_stop(&pods, what)),
        };
        if self.deletes_pods {
            return Ok(Next::Write(Write::delete(blocker)));
        }
        let trouble = format!(
            "The controller will not stop pod {} while it and an earlier pod are not ready. Delete that pod: its PVCs stay.",
            blocker.name()
        );
        Ok(Next::Wait(Wait { what, troubles: vec![trouble], logs: Vec::new() }))
    }

    /// Never scales down, and brings a policy of Delete back only once it would find no pod to take a claim along.
    fn start(&self, live: &Object, view: NamespaceView) -> Result<Next, Halt> {
        if let Some(server) = self.server.as_ref().filter(|server| !server.is_in(live)) {
            let remark = format!(
                "{} is not started: only the image {} can open its old data. Roll back.",
                self.workload, server.image
            );
            return Ok(Next::Done(Some(remark)));
        }
        let replicas = count(&self.patch).max(count(live.json()));
        if self.patch.at(RETENTION)["whenScaled"] == "Delete" {
            let first = Workload::of(live).map_or(0, |set| set.ordinals().start);
            let mut surplus = view.pods_of(live)?;
            surplus.retain(|pod| ordinal(pod) >= first + replicas);
            if !surplus.is_empty() {
                let wait = || view.awaiting_stop(&surplus, format!("the surplus pods of {} to stop", self.workload));
                return Ok(patching(live, &Json::Null.with(REPLICAS, replicas), &self.owners).unwrap_or_else(wait));
            }
        }
        patching(live, &self.patch.with(REPLICAS, replicas), &self.owners).map_or(DONE, Ok)
    }
}

/// The retention policy changes in the same write, as Delete would take the claims along with the pods.
fn stopping(live: &Object) -> Json {
    let deleting = live.at(RETENTION).entries().filter(|(_, policy)| **policy == "Delete");
    let retain = |patch: Json, (when, _)| patch.with(&format!("{RETENTION}.{when}"), "Retain");
    deleting.fold(Json::Null.with(REPLICAS, 0), retain)
}

fn count(workload: &Json) -> i64 {
    workload.at(REPLICAS).int().unwrap_or(1)
}

/// Empty for one that does not exist.
fn edition(workload: Option<Object>) -> String {
    let generation = |live: &Object| live.at("metadata.generation").int().unwrap_or(0);
    workload.map(|live| format!("{}/{}", uid_of(&live), generation(&live))).unwrap_or_default()
}

fn ordinal(pod: &Object) -> i64 {
    series::split(pod.name()).map_or(0, |(_, ordinal)| ordinal)
}

/// The pods that are not ready, by ordinal, if they are of a StatefulSet that stops its pods in order.
fn unready_in_order<'a>(workload: &Object, pods: &'a [Object]) -> Vec<&'a Object> {
    if !workload.is(Kind::StatefulSet) || workload.at("spec.podManagementPolicy") == "Parallel" {
        return Vec::new();
    }
    let mut unready: Vec<_> = pods.iter().filter(|pod| Pod(pod).is_unready()).collect();
    unready.sort_by_key(|pod| ordinal(pod));
    unready
}

impl Action for Scale {
    fn next(&mut self, view: NamespaceView) -> Result<Next, Halt> {
        let Some(live) = view.workload(&self.workload)? else {
            return Ok(Next::Done(Some(format!("{} no longer exists.", self.workload))));
        };
        if !self.is_for(&live) {
            return Err(replaced(&live));
        }
        if self.is_stop() { self.stop(&live, view) } else { self.start(&live, view) }
    }

    fn permissions(&self) -> Vec<Permission> {
        vec![("get patch", self.workload.kind()), (if self.deletes_pods { "list delete" } else { "list" }, Kind::Pod)]
    }
}

impl fmt::Display for Scale {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if !self.is_stop() {
            return write!(f, "Scale {} back to {}", self.workload, count(&self.patch));
        }
        write!(f, "Stop the pods of {}", self.workload)?;
        if self.changes_policy() {
            f.write_str(", with its PVCs' retention policy set to Retain")?;
        }
        if self.deletes_pods {
            f.write_str(", and delete the unready ones that its controller would wait for")?;
        }
        Ok(())
    }
}
