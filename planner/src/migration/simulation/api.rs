//! What the API server does with a write.

use statewarden::{
    Change, Cluster, Kind, KubeVersion, Object,
    internals::{Claim, ClassName, Json, class, immutable, ownership},
};

use super::Simulation;
use crate::migration::{FIELD_MANAGER, Halt, Verb, Write};

const MANAGED_FIELDS: &str = "metadata.managedFields";

impl Simulation<'_> {
    /// Carries out a migration's write. Fails where a server would answer 404 or 409.
    pub fn send(&mut self, namespace: &str, write: &Write) -> Result<(), Halt> {
        let namespace = if write.kind.is_namespaced() { namespace } else { "" };
        let (live, body) = (self.find(write.kind, namespace, &write.name), Json::from(&write.body));
        let preconditions = &body[if write.verb == Verb::Delete { "preconditions" } else { "metadata" }];
        let is_as_read = |live: &Object| {
            let holds = |key| preconditions[key].is_null() || preconditions[key] == live.at("metadata")[key];
            holds("uid") && holds("resourceVersion")
        };
        match (write.verb, live) {
            (Verb::Create, None) => {
                let object = Object::of_kind(write.kind, body.with(MANAGED_FIELDS, Json::from_iter([own_entry()])));
                self.create(&object.in_namespace(namespace));
            }
            (Verb::Patch, Some(live)) if is_as_read(&live) => {
                let json = live.json().patched(&body).with(MANAGED_FIELDS, managers_after(&live, &body));
                self.edit(&live, json);
            }
            (Verb::Delete, Some(live)) if is_as_read(&live) => {
                self.delete(&live, body["propagationPolicy"] == "Orphan")
            }
            _ => {
                return Err(Halt(format!(
                    "A request to {write} would find the object changed, there already or gone."
                )));
            }
        }
        Ok(())
    }

    /// Carries out what a deployer does to one object. Fails for an edit of an immutable field.
    pub fn apply(&mut self, change: &Change) -> Result<(), Halt> {
        let object = change.object();
        let Some(kind @ (Kind::Claim | Kind::Deployment | Kind::StatefulSet)) = object.kind() else { return Ok(()) };
        let live = self.find(kind, object.namespace(), object.name());
        match (live, change.after(), change.updated()) {
            _ if change.is_skipped() => {}
            (Some(live), _, Some((_, new))) => {
                if immutable::is_invalid(&live, new, KubeVersion::default()) {
                    return Err(Halt(format!("{live} would be refused, as it changes an immutable field.")));
                }
                self.edit(&live, with_defaults(new));
            }
            (Some(live), None, _) => self.delete(&live, false),
            // A hook or force: the deployer waits for the old one to go.
            (Some(live), Some(new), None) => {
                self.remove(&live);
                self.create(new);
            }
            (None, new, _) => new.into_iter().for_each(|new| self.create(new)),
        }
        Ok(())
    }

    /// Stores a new object, as a user or a controller would.
    pub fn create(&mut self, object: &Object) {
        let version = self.next_version();
        let identity =
            [("uid", version.as_str().into()), ("resourceVersion", version.as_str().into()), ("generation", 1.into())];
        let mut json = with_defaults(object).with("metadata", object.at("metadata").merged(&Json::map(identity)));
        if Claim::of(object).is_some_and(|claim| claim.class_name() == ClassName::Default)
            && let Some(class) = self.list(Kind::StorageClass, None).found().and_then(|all| class::default_in(&all))
        {
            json = json.with("spec.storageClassName", class.name());
        }
        if matches!(object.kind(), Some(Kind::Claim | Kind::Volume | Kind::Pod)) {
            json = json.with("status", Json::map([("phase", "Pending".into())]));
        }
        self.keep(object.with_json(json));
    }

    /// Only a StatefulSet can orphan what it owns here.
    pub(super) fn delete(&mut self, object: &Object, orphans: bool) {
        if orphans || object.is(Kind::Claim) || object.is(Kind::Pod) {
            self.update(object, object.json().with("metadata.deletionTimestamp", "2000-01-01T00:00:00Z"));
        } else {
            self.remove(object);
        }
    }

    fn edit(&mut self, live: &Object, json: Json) {
        let generation =
            live.at("metadata.generation").int().unwrap_or(0) + i64::from(json["spec"] != *live.at("spec"));
        self.update(live, json.with("metadata.generation", generation));
    }
}

fn with_defaults(object: &Object) -> Json {
    let is_scaled = object.is(Kind::Deployment) || object.is(Kind::StatefulSet);
    if is_scaled && object.at("spec.replicas").is_null() {
        object.json().with("spec.replicas", 1)
    } else {
        object.json().clone()
    }
}

/// Whoever writes a field takes it from its other managers. Only the count's matter to a later deploy.
fn managers_after(live: &Object, patch: &Json) -> Json {
    if let given @ Json::List(_) = patch.at(MANAGED_FIELDS).parsed() {
        return given.items().iter().filter(|entry| !entry.is_empty()).cloned().collect();
    }
    let takes_count = !patch.at("spec.replicas").is_null() && patch.at("spec.replicas") != live.at("spec.replicas");
    let entries = live.at(MANAGED_FIELDS).parsed();
    let others = entries.items().iter().filter(|entry| ownership::manager(entry) != FIELD_MANAGER);
    let left = |entry: &Json| if takes_count { entry.without("fieldsV1.f:spec.f:replicas") } else { entry.clone() };
    others.map(left).chain([own_entry()]).collect()
}

fn own_entry() -> Json {
    Json::map([("manager", FIELD_MANAGER.into()), ("operation", "Update".into())])
}
