//! Reading the state that scenarios assert on.

use anyhow::{Result, ensure};
use serde_json::Value;
use statewarden::Rule;
use statewarden_e2e::control_plane::{Namespace, Outcome, Resource, is_terminating, text, wait_for};

pub fn uid(object: &Value) -> &str {
    text(&object["metadata"]["uid"])
}

pub fn requested_size(claim: &Value) -> &str {
    text(&claim["spec"]["resources"]["requests"]["storage"])
}

pub fn capacity(claim: &Value) -> &str {
    text(&claim["status"]["capacity"]["storage"])
}

pub fn image(pod: &Value) -> &str {
    text(&pod["spec"]["containers"][0]["image"])
}

/// The uid of every object of a kind, none of which may be on its way out.
pub fn live_uids(namespace: &Namespace, resource: Resource) -> Result<Vec<String>> {
    let objects = namespace.list(resource)?;
    ensure!(!objects.iter().any(is_terminating), "one of the {} is terminating", resource.plural);
    Ok(objects.iter().map(|object| uid(object).to_owned()).collect())
}

/// Waits until a Deployment or StatefulSet has all its replicas ready, and only those of its current template.
pub fn rolled_out(namespace: &Namespace, resource: Resource, name: &str) -> Result<Value> {
    namespace.wait_for(resource, name, |workload| {
        let status = &workload["status"];
        let is_complete = |count| status[count].as_u64().unwrap_or(0) == workload["spec"]["replicas"];
        status["observedGeneration"] == workload["metadata"]["generation"]
            && ["replicas", "updatedReplicas", "readyReplicas"].into_iter().all(is_complete)
    })
}

/// Waits until the namespace holds just one pod, and it runs.
pub fn only_pod(namespace: &Namespace) -> Result<Value> {
    wait_for("a single running pod", || {
        let mut pods = namespace.list(Resource::PODS)?;
        Ok(pods.pop().filter(|pod| pods.is_empty() && pod["status"]["phase"] == "Running" && !is_terminating(pod)))
    })
}

/// The command succeeded, and no policy had anything to say. Helm logs other things on a slow machine.
#[track_caller]
pub fn assert_quiet(outcome: Outcome) {
    let Outcome { command, status, stderr, .. } = outcome;
    let is_warned = stderr.contains("[statewarden]") || Rule::all().any(|rule| stderr.contains(rule.id));
    assert!(status.success() && !is_warned, "{command} said:\n{stderr}");
}

pub fn event(namespace: &Namespace, what: &str, matches: impl Fn(&Value) -> bool) -> Result<Value> {
    wait_for(what, || Ok(namespace.list(Resource::EVENTS)?.into_iter().find(&matches)))
}
