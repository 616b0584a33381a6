//! What an Application sends under `RespectIgnoreDifferences=true`: each ignored field as the cluster has it.
//!
//! `normalizeTargetResources` in argoproj/argo-cd's `controller/sync.go` takes the ignored fields out of the manifest
//! and of the live object, and then patches the manifest with what the live object lost.

mod jq;
mod restore;

use std::collections::{BTreeSet, HashMap};

use globset::{Glob, GlobMatcher};
use serde_json::{Value, json};
use statewarden::{Kind, Object, ObjectId};

use self::jq::Fault;
use super::release::ReleaseDiff;
use crate::{data::Data, prose::listed};

/// Each is tried on each object.
const MAX_PATHS: usize = 500;

/// A release's objects, as its Application sends them.
#[derive(Default)]
pub struct Sent {
    /// In the order of the render.
    pub objects: Vec<Object>,
    /// Those that are sent whole here, though a field manager that is ignored may own some of their fields.
    pub unknown_owners: BTreeSet<ObjectId>,
    /// On the edits that are not sent, and on what could not be worked out.
    pub notes: Vec<String>,
}

/// An entry of `ignoreDifferences`.
struct Entry<'a> {
    spec: &'a Value,
    group_and_kind: [GlobMatcher; 2],
}

impl ReleaseDiff {
    /// None if it is sent as it is rendered. `stored` gives an object as the cluster has it, where that is known.
    pub fn as_sent(&self, stored: &dyn Fn(&Object) -> Option<Object>) -> Option<Sent> {
        let upgrade = self.upgrade();
        let application = upgrade.unit.filter(|unit| self.is_changed && unit.is(Kind::Application))?.to_value();
        if !application.texts("spec.syncPolicy.syncOptions").any(|option| option == "RespectIgnoreDifferences=true") {
            return None;
        }
        let (entries, mut sent) = (application.items("spec.ignoreDifferences"), Sent::default());
        if entries.iter().map(|entry| 1 + entry.children().flat_map(Data::children).count()).sum::<usize>() > MAX_PATHS
        {
            sent.objects = upgrade.new.to_vec();
            sent.notes.push(format!("{} ignores more than {MAX_PATHS} fields, so all count as sent", self.title));
            return Some(sent);
        }
        let entries: Vec<_> = entries.iter().filter_map(Entry::new).collect();
        let deployed: HashMap<_, _> = upgrade.deployed.iter().map(|object| (object.id(), object)).collect();
        let (mut held_back, mut unread) = (Vec::new(), BTreeSet::new());
        for manifest in upgrade.new {
            let (id, old) = (manifest.id(), deployed.get(&manifest.id()).copied());
            let entries: Vec<_> = entries.iter().filter(|entry| entry.covers(&id)).map(|entry| entry.spec).collect();
            // Hooks are not compared.
            let is_hook =
                ["argocd.argoproj.io/hook", "helm.sh/hook"].iter().any(|it| !manifest.annotation(it).is_null());
            let live = if entries.is_empty() || is_hook { None } else { stored(manifest).or(old.cloned()) };
            let Some(live) = live else {
                sent.objects.push(manifest.clone());
                continue;
            };
            let has_managers = entries.iter().any(|entry| !entry.items("managedFieldsManagers").is_empty());
            if has_managers && live.at("metadata.managedFields").is_null() {
                sent.unknown_owners.insert(id);
            }
            let mut faulty = BTreeSet::new();
            let mut send = |manifest: &Object| {
                let value = with_live_fields(manifest.to_value(), &as_stored(&live), &entries, &mut faulty);
                Object::from_value(&value).unwrap_or_else(|_| manifest.clone())
            };
            let object = send(manifest);
            if let Some(old) = old.filter(|old| *old != manifest) {
                let edits = |from: &Object, to: &Object| json_patch::diff(&from.to_value(), &to.to_value()).0.len();
                if edits(&send(old), &object) < edits(old, manifest) {
                    held_back.push(manifest.to_string());
                }
                unread.extend(faulty);
            }
            sent.objects.push(object);
        }
        if !held_back.is_empty() {
            let objects = listed(&held_back);
            sent.notes
                .push(format!("{} does not send the edits to {objects} that its ignoreDifferences cover", self.title));
        }
        sent.notes.extend(unread.into_iter().map(|expression| {
            format!("{} ignores `{expression:.80}`, which is more than a path: its fields count as sent", self.title)
        }));
        Some(sent)
    }
}

impl<'a> Entry<'a> {
    fn new(spec: &'a Value) -> Option<Self> {
        let matcher = |key| {
            // No group or kind is longer, and a glob that is may not compile.
            let pattern = Some(spec.text(key).unwrap_or_default()).filter(|pattern| pattern.len() <= 253)?;
            Some(Glob::new(pattern).ok()?.compile_matcher())
        };
        Some(Self { spec, group_and_kind: [matcher("group")?, matcher("kind")?] })
    }

    fn covers(&self, id: &ObjectId) -> bool {
        let ([group, kind], fits) = (&self.group_and_kind, |key, own| self.spec.text(key).is_none_or(|it| it == own));
        group.is_match(&id.group)
            && kind.is_match(&id.kind)
            && fits("name", &id.name)
            && fits("namespace", &id.namespace)
    }
}

/// With the fields that the server adds to a claim template, as people ignore just those.
fn as_stored(object: &Object) -> Value {
    let mut value = object.to_value();
    if object.is(Kind::StatefulSet)
        && !object.is_stored()
        && let Some(Value::Array(templates)) = value.pointer_mut("/spec/volumeClaimTemplates")
    {
        let added = json!({"apiVersion": "v1", "kind": "PersistentVolumeClaim", "status": {"phase": "Pending"}});
        templates.iter_mut().for_each(|template| json_patch::merge(template, &added));
    }
    value
}

fn with_live_fields<'e>(
    mut manifest: Value,
    live: &Value,
    entries: &[&'e Value],
    unread: &mut BTreeSet<&'e str>,
) -> Value {
    let mut stripped = live.clone();
    let managers: Vec<_> = entries.iter().flat_map(|entry| entry.texts("managedFieldsManagers")).collect();
    for entry in live.items("metadata.managedFields") {
        if entry.text("manager").is_some_and(|manager| managers.contains(&manager)) {
            restore::remove_contested(&entry["fieldsV1"], &mut manifest, &mut stripped);
        }
    }
    for object in [&mut manifest, &mut stripped] {
        for entry in entries {
            for pointer in entry.texts("jsonPointers") {
                let keys = pointer.split('/').skip(1).map(|key| key.replace("~1", "/").replace("~0", "~"));
                restore::remove(object, &[keys.collect()]);
            }
            for expression in entry.texts("jqPathExpressions") {
                match jq::paths(expression, object) {
                    Ok(paths) => restore::remove(object, &paths),
                    Err(Fault::Fails) => {}
                    Err(Fault::Unsupported) => unread.extend([expression]),
                }
            }
        }
    }
    let is_built_in = Kind::find(live.group(), live.kind()).is_some_and(|kind| !kind.is_custom());
    restore::put_back(&mut manifest, &stripped, live, is_built_in);
    manifest
}
