//! Holds the cluster in memory against the real one.
//!
//! Every write of a seeded story is sent to the control plane in turn, which has to come to the state that the model did.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Mutex;
use std::thread;

use anyhow::{Context, Result};
use serde_json::{Value, json};
use statewarden::Kind;
use statewarden_e2e::control_plane::{ControlPlane, Namespace, Resource, items, name_of, text, wait_until};
use statewarden_planner::migration::{Verb, Write};
use statewarden_simulation::{Moment, NAMESPACES, tell};

const KINDS: [Kind; 5] = [Kind::Volume, Kind::Claim, Kind::StatefulSet, Kind::Deployment, Kind::Pod];

#[test]
fn the_model_does_what_the_control_plane_does() -> Result<()> {
    replay_all(0..2, 2)
}

#[test]
#[ignore = "slow: `make test-migrate` runs it"]
fn it_does_so_in_many_stories() -> Result<()> {
    replay_all(2..100, 12)
}

fn replay_all(seeds: Range<u64>, at_once: usize) -> Result<()> {
    let (seeds, outcomes) = (Mutex::new(seeds), Mutex::new(Vec::new()));
    let next = || seeds.lock().unwrap().next();
    thread::scope(|scope| {
        for _ in 0..at_once {
            scope.spawn(|| {
                while let Some(seed) = next() {
                    let outcome = replay(seed).with_context(|| format!("seed {seed}"));
                    outcome.iter().for_each(|writes| eprintln!("seed {seed}: {writes} writes agree"));
                    outcomes.lock().unwrap().push(outcome);
                }
            });
        }
    });
    let faults = outcomes.into_inner()?.into_iter().filter_map(Result::err);
    let faults: String = faults.map(|fault| format!("{fault:#}\n")).collect();
    anyhow::ensure!(faults.is_empty(), "{faults}");
    Ok(())
}

fn replay(seed: u64) -> Result<usize> {
    let mut trace = Vec::new();
    tell(seed, Some(&mut trace))?;
    let namespace = |name| Ok((name, ControlPlane::shared()?.namespace("model")?));
    let mut real =
        Real { namespaces: NAMESPACES.map(namespace).into_iter().collect::<Result<_>>()?, volumes: BTreeMap::new() };
    for (position, moment) in trace.iter().enumerate() {
        let Moment { namespace, write, objects } = moment;
        let step = || format!("write {position}, to {write} with {}", write.body);
        real.send(namespace, write).with_context(step)?;
        let (wanted, mut seen) = (summary(objects), BTreeSet::new());
        let agreement = wait_until("the control plane to do as the model did", || {
            seen = summary(&real.objects(objects)?);
            Ok(seen == wanted)
        });
        let only = |a: &BTreeSet<_>, b| Vec::from_iter(a.difference(b).cloned());
        agreement.with_context(|| {
            format!("{}: model {:?}, real {:?}", step(), only(&wanted, &seen), only(&seen, &wanted))
        })?;
    }
    Ok(trace.len())
}

/// The control plane, under the names that the model has.
struct Real {
    namespaces: BTreeMap<&'static str, Namespace<'static>>,
    /// The real name of each of the model's volumes.
    volumes: BTreeMap<String, String>,
}

impl Real {
    fn send(&self, namespace: &str, Write { verb, kind, name, body }: &Write) -> Result<()> {
        let (namespace, mut body) = (&self.namespaces[namespace], body.clone());
        body.as_object_mut().and_then(|options| options.remove("preconditions"));
        if let Some(metadata) = body.get_mut("metadata").and_then(Value::as_object_mut) {
            metadata.retain(|key, _| !["namespace", "uid", "resourceVersion", "managedFields"].contains(&key.as_str()));
        }
        if let Some(volume) = body.pointer_mut("/spec/volumeName") {
            *volume = json!(self.volumes[text(volume)]);
        }
        if let Some(reference) = body.pointer_mut("/spec/claimRef") {
            let home = reference["namespace"].as_str().map_or(namespace, |alias| &self.namespaces[alias]);
            let claim = home.find(Resource::CLAIMS, text(&reference["name"]))?;
            // A reference that names no namespace is meant to fit no claim.
            if let Some(claim) = claim.filter(|_| reference["uid"].is_string() && reference["namespace"].is_string()) {
                reference["uid"] = claim["metadata"]["uid"].clone();
            }
            reference["namespace"] = json!(home.name());
        }
        // The model has one node, and its Jobs need no scratch volume.
        if let Some(pod) = body.pointer_mut("/spec/template/spec").filter(|_| *kind == Kind::Job) {
            let mut volumes = items(&pod["volumes"]).to_vec();
            volumes.retain(|volume| volume["name"] == "target");
            *pod = json!({"restartPolicy": "Never", "containers": [{"name": "copy", "image": "copy"}], "volumes": volumes});
        }
        let object = match kind {
            Kind::Volume => Resource::VOLUMES.object("", &self.volumes[name]),
            _ => resource(*kind).object(namespace.name(), name),
        };
        let reply = match verb {
            Verb::Create => namespace.api().send("POST", &resource(*kind).path(namespace.name()), &body),
            // The model's pods restart only for other claims, so a real one may be between two lives.
            Verb::Patch if *kind == Kind::Pod => return namespace.api().send("PATCH", &object, &body).map(drop),
            Verb::Patch => namespace.api().send("PATCH", &object, &body),
            Verb::Delete => namespace.api().send("DELETE", &object, &body),
        };
        reply?.success().map(drop)
    }

    /// A volume is the model's if the same claim is the first to have it.
    fn objects(&mut self, model: &[Value]) -> Result<Vec<Value>> {
        let mut objects = Vec::new();
        for (alias, namespace) in &self.namespaces {
            for kind in KINDS {
                let mut listed = namespace.api().list(&resource(kind).path(if kind.is_namespaced() {
                    namespace.name()
                } else {
                    ""
                }))?;
                listed.retain(|it| kind.is_namespaced() || it["spec"]["claimRef"]["namespace"] == namespace.name());
                for object in &mut listed {
                    (object["kind"], object["metadata"]["namespace"]) = (json!(kind.name()), json!(alias));
                }
                objects.append(&mut listed);
            }
        }
        for claim in model.iter().filter(|object| object["kind"] == Kind::Claim.name()) {
            let real = objects.iter().find(|real| identity(real) == identity(claim));
            let [own, real] =
                [Some(claim), real].map(|claim| claim.and_then(|claim| claim["spec"]["volumeName"].as_str()));
            if let Some((own, real)) =
                own.zip(real).filter(|(_, real)| self.volumes.values().all(|known| known != real))
            {
                self.volumes.entry(own.to_owned()).or_insert_with(|| real.to_owned());
            }
        }
        for object in &mut objects {
            let pointer = if object["kind"] == Kind::Volume.name() { "/metadata/name" } else { "/spec/volumeName" };
            let Some(name) = object.pointer_mut(pointer) else { continue };
            if let Some((own, _)) = self.volumes.iter().find(|(_, real)| *name == **real) {
                *name = json!(own);
            }
        }
        Ok(objects)
    }
}

fn resource(kind: Kind) -> Resource {
    Resource::new(kind.api_version(), kind.plural())
}

fn identity(object: &Value) -> String {
    format!("{} {}/{}", text(&object["kind"]), text(&object["metadata"]["namespace"]), name_of(object))
}

/// All that a migration reads or leaves, a line for each object.
fn summary(objects: &[Value]) -> BTreeSet<String> {
    let line = |object: &Value| {
        let (metadata, spec, phase) = (&object["metadata"], &object["spec"], text(&object["status"]["phase"]));
        let going = if metadata["deletionTimestamp"].is_null() { "" } else { " going" };
        Some(match text(&object["kind"]) {
            "PersistentVolume" => {
                let (policy, claim) = (&spec["persistentVolumeReclaimPolicy"], &spec["claimRef"]["name"]);
                format!("{} {phase} {policy} {claim} {} {}", name_of(object), spec["capacity"], spec["accessModes"])
            }
            "PersistentVolumeClaim" => {
                let owners =
                    Vec::from_iter(items(&metadata["ownerReferences"]).iter().map(|owner| text(&owner["name"])));
                format!("{} {phase}{going} {} {owners:?}", identity(object), spec["volumeName"])
            }
            "Pod" if metadata["labels"]["job-name"].is_null() => {
                let claims =
                    items(&spec["volumes"]).iter().filter_map(|it| it["persistentVolumeClaim"]["claimName"].as_str());
                format!("a pod in {} on {:?} {phase}{going}", metadata["namespace"], Vec::from_iter(claims))
            }
            "StatefulSet" | "Deployment" => format!("{} {}{going}", identity(object), spec["replicas"]),
            _ => return None,
        })
    };
    objects.iter().filter_map(line).collect()
}
