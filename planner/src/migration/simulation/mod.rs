//! A small cluster in memory: the API server and the controllers, as far as they decide where a volume ends up.
//!
//! A plan is proven on it, and the seeded tests run on it. The control plane's tests hold it against the real ones.

mod api;
mod collector;
mod jobs;
mod volumes;
mod workloads;

use std::{collections::BTreeMap, sync::Arc, time::SystemTime};

use statewarden::{Answer, Cluster, Kind, Object, internals::Json};

use super::view::runs;

/// Objects of its own, over another cluster that it never changes.
#[derive(Clone)]
pub struct Simulation<'a> {
    beyond: &'a dyn Cluster,
    /// By kind, namespace and name. None for one that has been deleted. Controllers look after only these.
    own: BTreeMap<Kind, BTreeMap<String, BTreeMap<String, Option<Object>>>>,
    /// Counts the writes, and so gives uids and versions.
    revision: u64,
    /// What those begin with. A copy of a simulation must not repeat its uids.
    prefix: &'static str,
}

/// A part of Kubernetes that acts on what it sees.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Controller {
    /// Binds claims and volumes, and releases and deletes volumes.
    Binder,
    /// Makes an empty volume for a claim that has none.
    Provisioner,
    /// Grows a bound claim.
    Resizer,
    /// Makes and deletes the pods of Deployments and StatefulSets, and the claims of the latter.
    Workloads,
    /// Starts a pod whose claims are bound.
    Scheduler,
    /// Runs a migration's Jobs.
    Jobs,
    /// Removes what is being deleted once nothing holds it, and deletes what has lost its owners.
    Collector,
}

impl Controller {
    /// Each of them.
    pub const ALL: &[Self] = &[
        Self::Workloads,
        Self::Collector,
        Self::Provisioner,
        Self::Binder,
        Self::Resizer,
        Self::Scheduler,
        Self::Jobs,
    ];

    /// A claim or a pod that is stuck in the real cluster must not get going on its copy.
    pub(super) const BEFORE_DEPLOY: &'static [Self] =
        &[Self::Workloads, Self::Collector, Self::Binder, Self::Resizer, Self::Jobs];
}

impl<'a> Simulation<'a> {
    /// With no object of its own yet.
    pub fn over(beyond: &'a dyn Cluster) -> Self {
        Self { beyond, own: BTreeMap::new(), revision: 0, prefix: "simulated" }
    }

    /// With these claims and workloads as its own, and their volumes and pods as far as those can be read.
    pub fn copying(live: &'a dyn Cluster, claims: &[Object], workloads: &[Object]) -> Self {
        let mut copy = Self { prefix: "copied", ..Self::over(live) };
        for claim in claims {
            let volume = claim.at("spec.volumeName").text().and_then(|name| live.get(Kind::Volume, "", name).found());
            volume.into_iter().chain([claim.clone()]).for_each(|object| copy.keep(object));
        }
        for workload in workloads {
            let pods = live.list(Kind::Pod, Some(workload.namespace())).found().unwrap_or_default();
            // There are no ReplicaSets here.
            for pod in pods.iter().filter(|pod| runs(workload, pod)) {
                copy.keep(pod.with_json(pod.json().with(OWNERS, owned_by(workload))));
            }
            copy.keep(workload.clone());
        }
        copy
    }

    /// Its own objects.
    pub fn objects(&self) -> impl Iterator<Item = &Object> {
        self.own.values().flat_map(BTreeMap::values).flat_map(BTreeMap::values).flatten()
    }

    /// Lets a controller look at each object once. Returns whether it changed any.
    pub fn run(&mut self, controller: Controller) -> bool {
        let revision = self.revision;
        match controller {
            Controller::Binder => {
                self.each(Kind::Volume, Self::sync_volume);
                self.each(Kind::Claim, Self::sync_claim);
            }
            Controller::Provisioner => self.each(Kind::Claim, Self::provision),
            Controller::Resizer => self.each(Kind::Claim, Self::resize),
            Controller::Workloads => {
                self.each(Kind::StatefulSet, Self::sync_set);
                self.each(Kind::Deployment, Self::sync_deployment);
            }
            Controller::Scheduler => self.each(Kind::Pod, Self::start),
            Controller::Jobs => self.each(Kind::Job, Self::sync_job),
            Controller::Collector => {
                [Kind::StatefulSet, Kind::Pod, Kind::Claim].into_iter().for_each(|kind| self.each(kind, Self::collect));
            }
        }
        self.revision > revision
    }

    /// Runs these controllers until none has more to do. Returns whether they got somewhere.
    pub fn settle(&mut self, controllers: &[Controller]) -> bool {
        let start = self.revision;
        let has_settled = (0..MOST_ROUNDS).any(|_| controllers.iter().filter(|it| self.run(**it)).count() == 0);
        has_settled && self.revision > start
    }

    fn each(&mut self, kind: Kind, sync: fn(&mut Self, &Object)) {
        let all = self.own.get(&kind).into_iter().flat_map(BTreeMap::values).flat_map(BTreeMap::values).flatten();
        for object in all.cloned().collect::<Vec<_>>() {
            sync(self, &object);
        }
    }

    fn own_in(&self, kind: Kind, namespace: &str) -> impl Iterator<Item = &Object> {
        self.own.get(&kind).and_then(|own| own.get(namespace)).into_iter().flat_map(BTreeMap::values).flatten()
    }

    fn find(&self, kind: Kind, namespace: &str, name: &str) -> Option<Object> {
        self.get(kind, namespace, name).found()
    }

    fn keep(&mut self, object: Object) {
        self.set(&object.clone(), Some(object));
    }

    fn remove(&mut self, object: &Object) {
        self.set(object, None);
    }

    /// Stores an edit of an object, unless it changes nothing.
    fn update(&mut self, object: &Object, json: Json) {
        if json != *object.json() {
            self.keep(object.with_json(json.with("metadata.resourceVersion", self.next_version().as_str())));
        }
    }

    fn next_version(&self) -> String {
        format!("{}-{}", self.prefix, self.revision + 1)
    }

    fn set(&mut self, object: &Object, state: Option<Object>) {
        let kind = object.kind().expect("only objects of known kinds are simulated");
        let names = self.own.entry(kind).or_default().entry(object.namespace().to_owned()).or_default();
        names.insert(object.name().to_owned(), state);
        self.revision += 1;
    }
}

/// Controllers can undo each other's work for ever, as two workloads with one selector do.
const MOST_ROUNDS: usize = 10_000;
const OWNERS: &str = "metadata.ownerReferences";

fn owned_by(owner: &Object) -> Json {
    let kind = owner.kind().map_or("", Kind::name);
    let uid = owner.at("metadata.uid").clone();
    let reference =
        [("kind", kind.into()), ("name", owner.name().into()), ("uid", uid), ("controller", Json::Bool(true))];
    Json::from_iter([Json::map(reference)])
}

impl Cluster for Simulation<'_> {
    fn get(&self, kind: Kind, namespace: &str, name: &str) -> Answer<Object> {
        match self.own.get(&kind).and_then(|own| own.get(namespace)?.get(name)) {
            Some(own) => own.clone().map_or(Answer::Absent, Answer::Found),
            None => self.beyond.get(kind, namespace, name),
        }
    }

    fn list(&self, kind: Kind, namespace: Option<&str>) -> Answer<Arc<[Object]>> {
        let (beyond, own) = (self.beyond.list(kind, namespace), self.own.get(&kind));
        let (Answer::Found(others), Some(own)) = (&beyond, own) else { return beyond };
        let is_own = |other: &&Object| own.get(other.namespace()).is_some_and(|own| own.contains_key(other.name()));
        let wanted = own.iter().filter(|(name, _)| namespace.is_none_or(|namespace| namespace == *name));
        let own = wanted.flat_map(|(_, objects)| objects.values().flatten());
        Answer::Found(others.iter().filter(|other| !is_own(other)).chain(own).cloned().collect())
    }

    fn now(&self) -> Option<SystemTime> {
        self.beyond.now()
    }
}
