//! One resource in a namespace of its own: writing to it, and waiting for what follows.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::{Map, Value, json};
use statewarden::{Kind, Object, Settings, Severity, scan};
use statewarden_e2e::built;
use statewarden_e2e::control_plane::{Namespace, Reply, Resource, name_of, run, wait_for};
use tempfile::NamedTempFile;

use crate::lab::Lab;
use crate::outcome::History;
use crate::view::View;

/// How long a namespace that looks finished has to stay as it is, since an operator may be between two steps.
const PAUSE: Duration = Duration::from_secs(5);
/// Nothing but time shows that an operator will not act.
const STANDSTILL: Duration = Duration::from_secs(25);

pub struct Site<'a> {
    lab: &'a Lab<'a>,
    namespace: Namespace<'static>,
    /// As its author has it, without what the operator and the probes have added.
    pub manifest: Value,
    pub history: History,
}

impl<'a> Site<'a> {
    pub fn new(lab: &'a Lab, manifest: Value) -> Result<Self> {
        let namespace = lab.plane.namespace("trial")?;
        // With a second node, a new pod would at times have to wait for its volume.
        let spare = Resource::NODES.object("", &format!("{}-b", namespace.name()));
        namespace.api().patch(&spare, &json!({"spec": {"unschedulable": true}}))?;
        lab.operator.furnish(&namespace)?;
        Ok(Self { lab, namespace, manifest, history: History::default() })
    }

    pub fn create(&self) -> Result<()> {
        let collection = self.lab.collection_of(&self.manifest)?.path(self.namespace.name());
        self.namespace.api().create(&collection, &self.manifest).map(drop)
    }

    /// Also waits for its workloads to go.
    pub fn delete(&mut self) -> Result<()> {
        self.send("DELETE", "", &Value::Null)?.success()?;
        wait_for("the resource and its workloads to go", || {
            let view = self.look()?;
            Ok((view.resource.is_null() && view.sets.is_empty() && view.pods.is_empty()).then_some(()))
        })
    }

    pub fn patch(&mut self, patch: &Value) -> Result<Reply> {
        let reply = self.send("PATCH", "", patch)?;
        if reply.is_success() {
            json_patch::merge(&mut self.manifest, patch);
        }
        Ok(reply)
    }

    pub fn dry_run(&self, patch: &Value) -> Result<Reply> {
        self.send("PATCH", "?dryRun=All", patch)
    }

    /// What `kubectl apply` would send to get from the manifest to `wanted`.
    pub fn patch_to(&self, wanted: &Value) -> Value {
        difference(&self.manifest, wanted)
    }

    pub fn kubectl(&self, arguments: &str) -> Result<()> {
        let command = format!("NAMESPACE={}; kubectl --namespace $NAMESPACE {arguments}", self.namespace.name());
        self.namespace.shell(&command)?.success().map(drop)
    }

    /// Runs `statewarden migrate` for the step from the manifest to `wanted`, and then takes that for the manifest.
    pub fn migrate(&mut self, wanted: Value) -> Result<()> {
        let file = NamedTempFile::new()?;
        serde_json::to_writer(&file, &wanted)?;
        let mut command = self.lab.plane.command(built::cli()?)?;
        run(command.args(["migrate", "--yes", "-n", self.namespace.name()]).arg(file.path()))?.success()?;
        self.manifest = wanted;
        Ok(())
    }

    /// Whether the rules, as `statewarden scan` runs them, call the stored resource stalled.
    pub fn is_found_stalled(&self, view: &View) -> Result<bool> {
        if view.resource.is_null() {
            return Ok(false);
        }
        let classes = self.namespace.api().get(&Resource::STORAGE_CLASSES.path(""))?;
        let mut cluster = Object::from_list(Kind::StorageClass, classes.to_string().as_bytes())?;
        for object in view.sets.iter().chain(&view.claims) {
            cluster.push(Object::from_value(object)?);
        }
        let findings = scan(&[Object::from_value(&view.resource)?], &cluster, &Settings::default());
        Ok(findings.iter().any(|finding| finding.rule.id == "operator-stalls" && finding.severity > Severity::Note))
    }

    /// Waits for a new resource to run.
    pub fn come_up(&mut self) -> Result<View> {
        let operator = self.lab.operator;
        let is_up = |view: &View| view.running_pods().next().is_some() && view.is_at_rest() && operator.is_done(view);
        self.watch("the resource to come up", |view, quiet| quiet > PAUSE && is_up(view))
    }

    /// Waits until all is done, or nothing happens any more.
    pub fn settle(&mut self) -> Result<View> {
        let operator = self.lab.operator;
        let is_done = |view: &View| view.is_at_rest() && (view.resource.is_null() || operator.is_done(view));
        self.watch("the namespace to settle", |view, quiet| quiet > STANDSTILL || quiet > PAUSE && is_done(view))
    }

    /// Whether a harmless edit reaches the workload. If so, the operator has also seen every edit before it.
    pub fn applies_edits(&mut self) -> Result<bool> {
        let mark = format!("probe-{:08x}", fastrand::u32(..));
        let probe = self.lab.operator.probe(&self.manifest, &mark);
        self.send("PATCH", "", &probe)?.success().context("the probe was refused")?;
        let has_arrived = self.watch("the probe", |view, quiet| quiet > STANDSTILL || view.bears(&mark))?.bears(&mark);
        if !has_arrived {
            // Left waiting, it would replace the pods during the way out.
            let mut probed = self.manifest.clone();
            json_patch::merge(&mut probed, &probe);
            self.send("PATCH", "", &difference(&probed, &self.manifest))?.success()?;
        }
        Ok(has_arrived)
    }

    pub fn is_as_asked(&self, view: &View) -> bool {
        view.mounted_claims().all(|claim| has_all_of(&claim["spec"], &self.lab.operator.asks_of(&self.manifest, claim)))
    }

    /// For a failure's message.
    pub fn describe(&mut self) -> Result<String> {
        Ok(format!("{}{}", self.look()?, self.lab.log_about(self.namespace.name())?))
    }

    /// Keeps a stalled resource from taking the operator's time.
    pub fn leave(self) -> Result<()> {
        self.send("DELETE", "", &Value::Null).map(drop)
    }

    /// `is_over` also gets the time for which nothing has changed.
    fn watch(&mut self, what: &str, is_over: impl Fn(&View, Duration) -> bool) -> Result<View> {
        let (mut versions, mut since) = (Vec::new(), Instant::now());
        wait_for(what, || {
            let view = self.look()?;
            if view.versions() != versions {
                (versions, since) = (view.versions(), Instant::now());
            }
            Ok(is_over(&view, since.elapsed()).then_some(view))
        })
    }

    fn look(&mut self) -> Result<View> {
        let view = self.lab.look(self.namespace.name(), &self.manifest)?;
        self.history.note(&view);
        self.lab.operator.stand_in(&self.namespace, &view)?;
        Ok(view)
    }

    fn send(&self, method: &str, query: &str, body: &Value) -> Result<Reply> {
        let path = self.lab.collection_of(&self.manifest)?.object(self.namespace.name(), name_of(&self.manifest));
        let reply = self.namespace.api().send(method, &format!("{path}{query}"), body)?;
        // A webhook that cannot be reached has refused nothing, and a misspelt field would pass for a handled edit.
        ensure!(reply.code < 500, "{method} {path}: {}", reply.message());
        ensure!(!reply.warnings.iter().any(|warning| warning.contains("unknown field")), "{:?}", reply.warnings);
        Ok(reply)
    }
}

fn difference(old: &Value, new: &Value) -> Value {
    let (Some(old_fields), Some(new_fields)) = (old.as_object(), new.as_object()) else { return new.clone() };
    let changed = old_fields.keys().chain(new_fields.keys()).filter(|key| old[key] != new[key]);
    changed.map(|key| (key.clone(), difference(&old[key], &new[key]))).collect::<Map<_, _>>().into()
}

fn has_all_of(actual: &Value, asked: &Value) -> bool {
    match asked {
        Value::Null => true,
        Value::Object(fields) => fields.iter().all(|(key, value)| has_all_of(&actual[key], value)),
        _ => actual == asked,
    }
}
