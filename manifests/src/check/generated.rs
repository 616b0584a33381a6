//! Objects that no render holds, because a controller or a Job makes them.

use std::{
    cell::OnceCell,
    collections::{HashMap, HashSet},
    sync::Arc,
    time::SystemTime,
};

use serde_json::Value;
use statewarden::{Answer, Cluster, Kind, Object, Unknown};

use crate::Index;

/// A cluster in which a Secret or ConfigMap is not absent for sure if something in the release may make it.
pub(super) struct Generated<'a> {
    base: &'a dyn Cluster,
    release: &'a [Object],
    deleted: Index,
    names: OnceCell<GeneratedNames>,
}

#[derive(Default)]
struct GeneratedNames {
    /// Named by a resource that exists to make one, such as a Certificate or an ExternalSecret.
    declared: HashSet<String>,
    /// Named on a Job's command line.
    mentioned: HashSet<String>,
    /// Other custom resources, after which operators name what they make.
    prefixes: HashSet<String>,
}

impl<'a> Generated<'a> {
    pub fn new(base: &'a dyn Cluster, release: &'a [Object], deleted: Vec<Object>) -> Self {
        Self { base, release, deleted: Index::from_iter(deleted), names: OnceCell::new() }
    }

    fn may_be_generated(&self, kind: Kind, namespace: &str, name: &str) -> bool {
        let names = self.names.get_or_init(|| GeneratedNames::of(self.release));
        let is_deleted = self.deleted.get(kind, namespace, name) != Answer::Absent;
        let has_prefix = || name.match_indices(['-', '.']).any(|(end, _)| names.prefixes.contains(&name[..end]));
        names.declared.contains(name) || (!is_deleted && (names.mentioned.contains(name) || has_prefix()))
    }
}

impl Cluster for Generated<'_> {
    fn get(&self, kind: Kind, namespace: &str, name: &str) -> Answer<Object> {
        match self.base.get(kind, namespace, name) {
            Answer::Absent
                if matches!(kind, Kind::Secret | Kind::ConfigMap) && self.may_be_generated(kind, namespace, name) =>
            {
                Answer::Unknown(Unknown::OutsideInput)
            }
            answer => answer,
        }
    }

    fn has_whole_lists(&self) -> bool {
        self.base.has_whole_lists()
    }

    fn now(&self) -> Option<SystemTime> {
        self.base.now()
    }

    fn list(&self, kind: Kind, namespace: Option<&str>) -> Answer<Arc<[Object]>> {
        self.base.list(kind, namespace)
    }
}

impl GeneratedNames {
    fn of(release: &[Object]) -> Self {
        let mut names = Self::default();
        for object in release {
            let id = object.id();
            let is_custom =
                id.group.contains('.') && !id.group.ends_with(".k8s.io") && id.group != "monitoring.coreos.com";
            if is_custom && (id.kind.contains("Secret") || id.kind == "Certificate") {
                let spec = &object.to_value()["spec"];
                let targets = ["/secretName", "/target/name", "/destination/name"];
                names
                    .declared
                    .extend(targets.iter().filter_map(|path| spec.pointer(path)?.as_str()).map(str::to_owned));
                names.declared.insert(id.name);
            } else if is_custom {
                names.prefixes.insert(id.name);
            } else if object.kind() == Some(Kind::Job) {
                names.mentioned.extend(command_words(&object.to_value()));
            }
        }
        names
    }
}

fn command_words(job: &Value) -> Vec<String> {
    let containers = items(&job["spec"]["template"]["spec"]["containers"]);
    let arguments = containers.flat_map(|container| items(&container["command"]).chain(items(&container["args"])));
    let words = arguments
        .filter_map(Value::as_str)
        .flat_map(|text| text.split(|c: char| !c.is_alphanumeric() && !"-.".contains(c)));
    words.map(str::to_owned).collect()
}

/// The stored StatefulSets among some objects, by the name of their PVCs up to the ordinal.
pub(super) fn sets_by_claim_prefix(objects: &[Object]) -> HashMap<String, &Object> {
    let sets = objects.iter().filter(|object| object.kind() == Some(Kind::StatefulSet) && object.is_stored());
    let prefixes = sets.flat_map(|set| {
        let value = set.to_value();
        let names =
            items(&value["spec"]["volumeClaimTemplates"]).filter_map(|template| template["metadata"]["name"].as_str());
        names.map(|template| (format!("{template}-{}", set.name()), set)).collect::<Vec<_>>()
    });
    prefixes.collect()
}

/// The output of `kubectl get` also holds what controllers made, which an upgrade does not remove.
pub(super) fn is_made_by_controller(object: &Object, sets: &HashMap<String, &Object>) -> bool {
    let set = object.name().rsplit_once('-').and_then(|(prefix, _)| sets.get(prefix));
    let is_from_template = object.kind() == Some(Kind::Claim) && set.is_some_and(|set| object.is_claim_of(set));
    object.is_stored()
        && (is_from_template || items(&object.to_value()["metadata"]["ownerReferences"]).next().is_some())
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}
