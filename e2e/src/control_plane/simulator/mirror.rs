//! A local copy of some collections, kept current by watches, since polling would starve the servers of CPU.

use std::collections::{BTreeMap, HashMap};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::Duration;

use serde_json::Value;

use crate::control_plane::{Api, Resource, name_of, text};

pub(super) const RETRY: Duration = Duration::from_secs(1);

/// A namespace and a name.
type Key = (String, String);

enum Update {
    Restarted,
    Event(Value),
}

/// The objects of some collections, as of the last call to [`Self::catch_up`].
pub struct Mirror {
    objects: HashMap<Resource, BTreeMap<Key, Value>>,
    pods_by_node: HashMap<String, Vec<Key>>,
    updates: Receiver<(Resource, Update)>,
}

impl Mirror {
    /// Starts to watch.
    pub fn follow(api: &Api, resources: &[Resource]) -> Self {
        let (sender, updates) = mpsc::channel();
        for &resource in resources {
            let (api, sender) = (api.clone(), sender.clone());
            thread::spawn(move || forward(&api, resource, &sender));
        }
        Self { objects: HashMap::new(), pods_by_node: HashMap::new(), updates }
    }

    /// Waits at most this long for something to change, then takes in every change so far.
    pub fn catch_up(&mut self, patience: Duration) {
        let first = self.updates.recv_timeout(patience).ok();
        for (resource, update) in first.into_iter().chain(self.updates.try_iter()) {
            let objects = self.objects.entry(resource).or_default();
            let Update::Event(mut event) = update else {
                objects.clear();
                continue;
            };
            let object = event["object"].take();
            let key = (text(&object["metadata"]["namespace"]).to_owned(), name_of(&object).to_owned());
            match text(&event["type"]) {
                "ADDED" | "MODIFIED" => objects.insert(key, object),
                _ => objects.remove(&key),
            };
        }
        self.pods_by_node.clear();
        for (key, pod) in self.objects.entry(Resource::PODS).or_default() {
            self.pods_by_node.entry(text(&pod["spec"]["nodeName"]).to_owned()).or_default().push(key.clone());
        }
    }

    pub(super) fn pods_on(&self, node: &str) -> impl Iterator<Item = &Value> {
        self.pods_by_node.get(node).into_iter().flatten().map(|key| &self.objects[&Resource::PODS][key])
    }

    /// Every object of a collection, in order of namespace and name.
    pub fn all(&self, resource: Resource) -> impl Iterator<Item = &Value> {
        self.objects.get(&resource).into_iter().flat_map(BTreeMap::values)
    }

    /// One object.
    pub fn get(&self, resource: Resource, namespace: &str, name: &str) -> Option<&Value> {
        self.objects.get(&resource)?.get(&(namespace.to_owned(), name.to_owned()))
    }
}

fn forward(api: &Api, resource: Resource, sender: &Sender<(Resource, Update)>) -> Option<()> {
    loop {
        if let Ok(events) = api.watch(&resource.path("")) {
            sender.send((resource, Update::Restarted)).ok()?;
            for event in events {
                sender.send((resource, Update::Event(event))).ok()?;
            }
        }
        thread::sleep(RETRY);
    }
}
