//! What an Application sends under `RespectIgnoreDifferences=true`: each ignored field as the cluster has it.
//!
//! `normalizeTargetResources` in argoproj/argo-cd's `controller/sync.go` takes the ignored fields out of the manifest
//! and of the live object, and then patches the manifest with what the live object lost.

mod jq;
mod lifted;
mod restore;

use std::collections::{BTreeSet, HashMap, HashSet};

use globset::{Glob, GlobMatcher};
use serde_json::{Value, json};
use statewarden::{Applier, Change, Kind, NoCluster, Object, ObjectId};

use self::jq::Fault;
use super::release::ReleaseDiff;
use crate::{data::Data, prose::listed};

/// Each is tried on each object.
const MAX_PATHS: usize = 500;
/// A hook is not compared, and so is sent whole.
const HOOKS: [&str; 2] = ["argocd.argoproj.io/hook", "helm.sh/hook"];
const SYNC_OPTIONS: &str = "argocd.argoproj.io/sync-options";

/// A release's objects, as its Application sends them.
#[derive(Default)]
pub struct Sent {
    /// In the order of the render.
    pub objects: Vec<Object>,
    /// The base's objects, without the sync options that may never have reached the cluster.
    pub deployed: Vec<Object>,
    /// As `objects`, for a second render if there is one.
    pub second_render: Vec<Object>,
    /// Those that are sent whole here, though a field manager that is ignored may own some of their fields.
    pub unknown_owners: BTreeSet<ObjectId>,
    /// Those that are removed, and whose sync options `deployed` leaves out.
    pub ignored_options: BTreeSet<ObjectId>,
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
        let (title, written, mut sent) = (&self.title, ignored_by(&application), Sent::default());
        if written.is_empty() {
            return None;
        }
        let count: usize = written.iter().map(|entry| 1 + entry.children().flat_map(Data::children).count()).sum();
        if count > MAX_PATHS {
            sent.notes.push(format!("{title} ignores more than {MAX_PATHS} fields, so all count as sent"));
        }
        let entries: Vec<_> =
            if count > MAX_PATHS { Vec::new() } else { written.iter().filter_map(Entry::new).collect() };
        let [deployed, again]: [HashMap<_, _>; 2] =
            [upgrade.deployed, upgrade.second_render].map(|all| all.iter().map(|it| (it.id(), it)).collect());
        let covering = |id: &ObjectId| -> Vec<_> {
            entries.iter().filter(|entry| entry.covers(id)).map(|entry| entry.spec).collect()
        };
        let staying: HashSet<_> = upgrade.new.iter().map(Object::id).collect();
        let mut run = jq::Run::default();
        for old in upgrade.deployed {
            let id = old.id();
            let bare =
                if staying.contains(&id) { None } else { without_ignored_options(old, &covering(&id), &mut run) };
            if bare.is_some() {
                sent.ignored_options.insert(id);
            }
            sent.deployed.push(bare.unwrap_or_else(|| old.clone()));
        }
        let (mut held_back, mut unread) = (Vec::new(), BTreeSet::new());
        for manifest in upgrade.new {
            let id = manifest.id();
            let (old, again) = (deployed.get(&id).copied(), again.get(&id).copied());
            let entries = covering(&id);
            let is_compared = !entries.is_empty() && HOOKS.iter().all(|key| manifest.annotation(key).is_null());
            let live = if is_compared { stored(manifest).or(old.cloned()) } else { None };
            let Some(live) = live.as_ref().map(as_stored) else {
                sent.objects.push(manifest.clone());
                sent.second_render.extend(again.cloned());
                continue;
            };
            let has_managers = entries.iter().any(|entry| !entry.items("managedFieldsManagers").is_empty());
            if has_managers && live.at("metadata.managedFields").is_null() {
                sent.unknown_owners.insert(id);
            }
            let mut unsupported = BTreeSet::new();
            let mut send = |manifest: &Object| {
                let value = with_live_fields(manifest.to_value(), &live, &entries, &mut run, &mut unsupported);
                Object::from_value(&value).unwrap_or_else(|_| manifest.clone())
            };
            let object = send(manifest);
            sent.second_render.extend(again.map(&mut send));
            if let Some(old) = old.filter(|old| *old != manifest) {
                if count_edits(&send(old), &object) < count_edits(old, manifest) {
                    held_back.push(manifest.to_string());
                }
                unread.extend(unsupported);
            }
            sent.objects.push(object);
        }
        if !held_back.is_empty() {
            let objects = listed(&held_back);
            sent.notes.push(format!("{title} does not send the edits to {objects} that its ignoreDifferences cover"));
        }
        for expression in unread {
            sent.notes.push(format!(
                "{title} ignores `{expression:.80}`, which is more than a path of a usual length, so its fields count as sent"
            ));
        }
        Some(sent)
    }
}

/// The entries whose fields an Application does not send.
fn ignored_by(application: &Value) -> &[Value] {
    let mut options = application.texts("spec.syncPolicy.syncOptions");
    if options.any(|option| option == "RespectIgnoreDifferences=true") {
        application.items("spec.ignoreDifferences")
    } else {
        &[]
    }
}

/// Argo CD reads a keep marker from the live object, which has an ignored one only if it was created with it.
fn without_ignored_options(deployed: &Object, entries: &[&Value], run: &mut jq::Run) -> Option<Object> {
    if entries.is_empty() {
        return None;
    }
    let mut bare = deployed.to_value();
    let annotations = bare.pointer_mut("/metadata/annotations")?.as_object_mut()?;
    let options = annotations.insert(SYNC_OPTIONS.to_owned(), "".into())?;
    let sent = with_live_fields(deployed.to_value(), &bare, entries, run, &mut BTreeSet::new());
    if sent["metadata"]["annotations"][SYNC_OPTIONS] == options { None } else { Object::from_value(&bare).ok() }
}

fn count_edits(from: &Object, to: &Object) -> usize {
    json_patch::diff(&from.to_value(), &to.to_value()).0.len()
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

/// With the fields that the server adds, as people ignore just those.
fn as_stored(object: &Object) -> Value {
    let update = Change::applied(object, Some(object), None, Applier::Auto, &NoCluster);
    let mut value = update.before().unwrap_or(object).to_value();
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
    run: &mut jq::Run,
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
        run.next_object();
        for entry in entries {
            for pointer in entry.texts("jsonPointers") {
                if pointer.len() > jq::MAX_LENGTH {
                    unread.insert(pointer);
                    continue;
                }
                let keys = pointer.split('/').skip(1).map(|key| key.replace("~1", "/").replace("~0", "~"));
                restore::remove(object, &[keys.collect()]);
            }
            for expression in entry.texts("jqPathExpressions") {
                match run.paths(expression, object) {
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
