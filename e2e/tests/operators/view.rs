//! One namespace at one moment.

use std::collections::BTreeSet;
use std::fmt;

use serde_json::Value;
use statewarden_e2e::control_plane::{Mirror, Resource, is_terminating, items, name_of, text};

pub struct View {
    /// The operator's resource, or null.
    pub resource: Value,
    pub sets: Vec<Value>,
    pub pods: Vec<Value>,
    pub claims: Vec<Value>,
}

pub fn uid_of(object: &Value) -> &str {
    text(&object["metadata"]["uid"])
}

impl View {
    pub const RESOURCES: [Resource; 3] = [Resource::STATEFUL_SETS, Resource::PODS, Resource::CLAIMS];

    pub fn of(mirror: &Mirror, namespace: &str, resource: Value) -> Self {
        let is_here = |object: &&Value| object["metadata"]["namespace"] == namespace;
        let [sets, pods, claims] = Self::RESOURCES.map(|kind| mirror.all(kind).filter(is_here).cloned().collect());
        Self { resource, sets, pods, claims }
    }

    pub fn running_pods(&self) -> impl Iterator<Item = &Value> {
        self.pods.iter().filter(|pod| pod["status"]["phase"] == "Running")
    }

    pub fn mounted_claims(&self) -> impl Iterator<Item = &Value> {
        let volumes = self.running_pods().flat_map(|pod| items(&pod["spec"]["volumes"]));
        let names: BTreeSet<_> = volumes.map(|volume| text(&volume["persistentVolumeClaim"]["claimName"])).collect();
        self.claims.iter().filter(move |claim| names.contains(name_of(claim)))
    }

    /// Whether a probe has reached a StatefulSet's template, or a pod.
    pub fn bears(&self, mark: &str) -> bool {
        let templates = self.sets.iter().map(|set| &set["spec"]["template"]);
        templates.chain(self.running_pods()).any(|pod| pod.to_string().contains(mark))
    }

    /// Whether Kubernetes' own controllers have nothing left to do.
    pub fn is_at_rest(&self) -> bool {
        let count = |number: &Value| number.as_u64().unwrap_or(0);
        let is_rolled_out = |set: &Value| {
            let (status, wanted) = (&set["status"], count(&set["spec"]["replicas"]));
            let rolls_itself = set["spec"]["updateStrategy"]["type"] == "RollingUpdate";
            status["observedGeneration"] == set["metadata"]["generation"]
                && count(&status["replicas"]) == wanted
                && count(&status["readyReplicas"]) == wanted
                && (!rolls_itself || count(&status["updatedReplicas"]) == wanted)
        };
        !self.objects().any(is_terminating)
            && self.pods.iter().all(|pod| pod["status"]["phase"] != "Pending")
            && self.sets.iter().all(is_rolled_out)
    }

    /// Changes whenever a StatefulSet, pod or PVC does.
    pub fn versions(&self) -> Vec<Value> {
        self.objects().map(|object| object["metadata"]["resourceVersion"].clone()).collect()
    }

    fn objects(&self) -> impl Iterator<Item = &Value> {
        self.sets.iter().chain(&self.pods).chain(&self.claims)
    }
}

impl fmt::Display for View {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        for object in self.objects() {
            let (spec, status) = (&object["spec"], &object["status"]);
            let size = &spec["resources"]["requests"]["storage"];
            let facts = [&status["phase"], size, &spec["storageClassName"]].map(text);
            let owners = items(&object["metadata"]["ownerReferences"]).iter().map(|owner| text(&owner["kind"]));
            let facts: Vec<_> = facts.into_iter().filter(|fact| !fact.is_empty()).collect();
            write!(out, "    {} {} {:.4} {}", text(&object["kind"]), name_of(object), uid_of(object), facts.join(" "))?;
            writeln!(out, ", owned by [{}]", owners.collect::<Vec<_>>().join(", "))?;
        }
        let status = &self.resource["status"];
        if let Some(phase) = status["phase"].as_str() {
            writeln!(out, "    phase: {phase} {}", text(&status["phaseReason"]))?;
        }
        items(&status["conditions"]).iter().try_for_each(|condition| {
            let [kind, state, reason, message] =
                ["type", "status", "reason", "message"].map(|key| text(&condition[key]));
            writeln!(out, "    {kind}={state} {reason} {message:.400}")
        })
    }
}
