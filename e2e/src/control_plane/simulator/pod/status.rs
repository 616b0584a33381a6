//! The states of a pod's containers, and the status that follows from them.

use std::collections::BTreeMap;
use std::time::SystemTime;

use anyhow::Result;
use serde_json::{Value, json};

use crate::control_plane::{Api, Resource, items, name_of, text};

/// By the containers' names. A container that has none waits for its turn.
pub type States = BTreeMap<String, State>;

#[derive(Clone, PartialEq)]
pub enum State {
    Waiting { reason: &'static str, message: String },
    Running { since: String },
    Terminated { since: String, until: String, exit_code: i32, message: String },
}

impl State {
    pub fn exit_code(&self) -> Option<i32> {
        if let Self::Terminated { exit_code, .. } = self { Some(*exit_code) } else { None }
    }

    fn to_json(&self) -> Value {
        match self {
            Self::Waiting { reason, message } => json!({"waiting": {"reason": reason, "message": message}}),
            Self::Running { since } => json!({"running": {"startedAt": since}}),
            Self::Terminated { since, until, exit_code, message } => json!({"terminated": {
                "startedAt": since,
                "finishedAt": until,
                "exitCode": exit_code,
                "reason": if *exit_code == 0 { "Completed" } else { "Error" },
                "message": message,
            }}),
        }
    }
}

pub fn now() -> String {
    humantime::format_rfc3339_seconds(SystemTime::now()).to_string()
}

fn states_of<'a>(pod: &'a Value, list: &str, states: &'a States) -> Vec<Option<&'a State>> {
    items(&pod["spec"][list]).iter().map(|container| states.get(text(&container["name"]))).collect()
}

/// A pod that is `stopping` starts no more containers, and so ends with those that run.
pub fn phase(pod: &Value, states: &States, stopping: bool) -> &'static str {
    let exit_code = |state: &Option<&State>| state.and_then(State::exit_code);
    let [init, regular] = ["initContainers", "containers"].map(|list| states_of(pod, list, states));
    let is_any_running = states.values().any(|state| matches!(state, State::Running { .. }));
    let is_any_waiting = regular.iter().any(|state| matches!(state, None | Some(State::Waiting { .. })));
    if regular.iter().all(|state| exit_code(state) == Some(0)) {
        "Succeeded"
    } else if init.iter().filter_map(exit_code).any(|code| code != 0) || stopping && !is_any_running {
        "Failed"
    } else if is_any_waiting {
        "Pending"
    } else if is_any_running {
        "Running"
    } else {
        "Failed"
    }
}

/// Writes the pod's status. False if the pod has changed in between, so that it has to be tried again.
pub fn publish(api: &Api, pod: &Value, states: &States, phase: &str) -> Result<bool> {
    let path = Resource::PODS.object(text(&pod["metadata"]["namespace"]), name_of(pod));
    let Some(current) = api.find(&path)?.filter(|found| found["metadata"]["uid"] == pod["metadata"]["uid"]) else {
        return Ok(true);
    };
    let is_initialized =
        states_of(pod, "initContainers", states).iter().all(|state| state.and_then(State::exit_code) == Some(0));
    let is_ready = phase == "Running"
        && states_of(pod, "containers", states).iter().all(|state| matches!(state, Some(State::Running { .. })));
    let turn = State::Waiting {
        reason: if is_initialized { "ContainerCreating" } else { "PodInitializing" },
        message: String::new(),
    };
    let statuses = |list: &str| -> Vec<_> {
        let status =
            |container: &Value| container_status(container, states.get(text(&container["name"])).unwrap_or(&turn));
        items(&pod["spec"][list]).iter().map(status).collect()
    };
    let own = [("Initialized", is_initialized), ("ContainersReady", is_ready), ("Ready", is_ready)];
    let status = json!({
        "phase": phase,
        "startTime": current["status"]["startTime"].as_str().map_or_else(now, String::from),
        "conditions": conditions(&current, own),
        "initContainerStatuses": statuses("initContainers"),
        "containerStatuses": statuses("containers"),
    });
    let patch = json!({"metadata": {"resourceVersion": current["metadata"]["resourceVersion"]}, "status": status});
    let reply = api.send("PATCH", &format!("{path}/status"), &patch)?;
    if matches!(reply.code, 404 | 409) { Ok(false) } else { reply.success().map(|_| true) }
}

fn container_status(container: &Value, state: &State) -> Value {
    let is_running = matches!(state, State::Running { .. });
    json!({
        "name": container["name"],
        "image": container["image"],
        "state": state.to_json(),
        "started": is_running,
        "ready": is_running,
    })
}

/// Keeps those that others own, such as `DisruptionTarget`, and the times of those that stay as they are.
fn conditions(pod: &Value, own: [(&str, bool); 3]) -> Vec<Value> {
    let mut conditions = items(&pod["status"]["conditions"]).to_vec();
    for (kind, holds) in own {
        let status = if holds { "True" } else { "False" };
        conditions.retain(|condition| condition["type"] != kind || condition["status"] == status);
        if conditions.iter().all(|condition| condition["type"] != kind) {
            conditions.push(json!({"type": kind, "status": status, "lastTransitionTime": now()}));
        }
    }
    conditions
}
