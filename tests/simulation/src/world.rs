//! The cluster of a story, and what users and deployers do to it.

use anyhow::Result;
use fastrand::Rng;
use serde_json::{Value, json};
use statewarden::{Change, Cluster, Deploy, Kind, Object, Settings};
use statewarden_planner::migration::{Controller, Simulation, Verb, Write};

use crate::scenario::App;

/// A write by anyone, and the objects once the controllers have done with it.
#[derive(Debug)]
pub struct Moment {
    /// Where it went.
    pub namespace: String,
    /// What it was.
    pub write: Write,
    /// All that the cluster then held.
    pub objects: Vec<Value>,
}

pub struct World<'a> {
    pub cluster: Simulation<'a>,
    /// The render that was last deployed, with what a deploy that failed has left of another.
    pub deployed: Vec<Object>,
    /// If there is one, the controllers never lag.
    trace: Option<&'a mut Vec<Moment>>,
    random: Rng,
}

impl<'a> World<'a> {
    pub fn new(classes: &'a dyn Cluster, trace: Option<&'a mut Vec<Moment>>, random: Rng) -> Self {
        Self { cluster: Simulation::over(classes), deployed: Vec::new(), trace, random }
    }

    pub fn settle(&mut self) -> bool {
        self.cluster.settle(Controller::ALL)
    }

    /// Returns whether the server took it.
    pub fn send(&mut self, namespace: &str, write: &Write) -> bool {
        let is_taken = self.cluster.send(namespace, write).is_ok();
        if is_taken {
            self.after(namespace, || write.clone());
        }
        is_taken
    }

    /// Applies a render and, if all of it was taken, prunes. Returns whether it was.
    pub fn deploy(&mut self, render: &[Object]) -> bool {
        // Whoever goes back to a claim that has grown leaves its size as it is.
        let refused =
            render.iter().filter(|manifest| !self.apply(manifest) && kind_of(manifest) != Kind::Claim).count();
        if refused == 0 {
            self.prune(render);
        }
        refused == 0
    }

    pub fn apply(&mut self, manifest: &Object) -> bool {
        let (live, known) = (self.live(manifest), self.deployed.iter().position(|old| old.id() == manifest.id()));
        let deployed = live.as_ref().and(known).map(|known| &self.deployed[known]);
        let change = Deploy::new(&self.cluster, &Settings::default()).apply(manifest, deployed, live.as_ref());
        if self.cluster.apply(&change).is_err() {
            return false;
        }
        self.deployed.retain(|old| old.id() != manifest.id());
        self.deployed.push(manifest.clone());
        self.after(manifest.namespace(), || as_write(&change));
        true
    }

    /// Deletes what was deployed and is not in this render.
    pub fn prune(&mut self, render: &[Object]) {
        let is_gone = |old: &mut Object| render.iter().all(|manifest| manifest.id() != old.id());
        for old in self.deployed.extract_if(.., is_gone).collect::<Vec<_>>() {
            self.delete(kind_of(&old), old.namespace(), old.name());
        }
    }

    pub fn delete(&mut self, kind: Kind, namespace: &str, name: &str) {
        let body = json!({"propagationPolicy": "Background"});
        self.send(namespace, &Write { verb: Verb::Delete, kind, name: name.to_owned(), body });
    }

    pub fn scale(&mut self, app: &App, replicas: i64) -> bool {
        let body = json!({"spec": {"replicas": replicas}});
        self.send(app.namespace, &Write { verb: Verb::Patch, kind: app.api_kind(), name: app.name.clone(), body })
    }

    pub fn suspend_flux(&mut self, is_suspended: bool) -> Result<()> {
        let unit = json!({"metadata": {"name": "apps"}, "spec": {"suspend": is_suspended}});
        let exists = self.cluster.get(Kind::Kustomization, "flux-system", "apps").found().is_some();
        let verb = if exists { Verb::Patch } else { Verb::Create };
        Ok(self
            .cluster
            .send("flux-system", &Write { verb, kind: Kind::Kustomization, name: "apps".into(), body: unit })?)
    }

    pub fn find(&self, kind: Kind, namespace: &str, name: &str) -> Option<Value> {
        Some(self.cluster.get(kind, namespace, name).found()?.to_value())
    }

    pub fn replicas(&self, app: &App) -> Option<i64> {
        self.find(app.api_kind(), app.namespace, &app.name)?["spec"]["replicas"].as_i64()
    }

    fn live(&self, manifest: &Object) -> Option<Object> {
        self.cluster.get(kind_of(manifest), manifest.namespace(), manifest.name()).found()
    }

    /// Some of the controllers get a turn, in any order.
    fn after(&mut self, namespace: &str, write: impl FnOnce() -> Write) {
        let Some(trace) = &mut self.trace else {
            while self.random.bool() {
                self.cluster.run(Controller::ALL[self.random.usize(..Controller::ALL.len())]);
            }
            return;
        };
        self.cluster.settle(Controller::ALL);
        let typed = |object: &Object| {
            let mut value = object.to_value();
            value["kind"] = kind_of(object).name().into();
            value
        };
        let objects = self.cluster.objects().map(typed).collect();
        trace.push(Moment { namespace: namespace.to_owned(), write: write(), objects });
    }
}

impl App {
    pub fn api_kind(&self) -> Kind {
        if self.is_set { Kind::StatefulSet } else { Kind::Deployment }
    }
}

fn kind_of(object: &Object) -> Kind {
    object.kind().expect("a story has only known kinds")
}

/// A request with the same effect on all that a story changes.
fn as_write(change: &Change) -> Write {
    let object = change.after().expect("a deploy's removals are sent as they are");
    let (verb, body) = match (change.before(), object.to_value()) {
        (None, value) => (Verb::Create, value),
        (Some(_), value) => {
            let keys = ["replicas", "ordinals", "template", "persistentVolumeClaimRetentionPolicy", "resources"];
            let fields = keys.into_iter().filter_map(|key| Some((key, value["spec"].get(key)?.clone())));
            (Verb::Patch, json!({"spec": Value::from_iter(fields)}))
        }
    };
    Write { verb, kind: kind_of(object), name: object.name().to_owned(), body }
}
