//! Flux's source-, kustomize- and helm-controller, from `PATH`.

use std::fs;

use anyhow::Result;
use serde_json::{Value, json};
use statewarden_e2e::control_plane::{
    ControlPlane, Mirror, Resource, bin_directory, is_terminating, items, run, text, wait_until,
};
use statewarden_e2e::process::{Scratch, Server};

use crate::controller::Controller;
use crate::outcome::Deploy;

pub const PROGRAMS: [&str; 3] = ["source-controller", "kustomize-controller", "helm-controller"];

const CHARTS: Resource = Resource::new("source.toolkit.fluxcd.io/v1", "helmcharts");
const RESOURCES: [Resource; 5] = [
    Resource::new("source.toolkit.fluxcd.io/v1", "gitrepositories"),
    Resource::new("source.toolkit.fluxcd.io/v1", "helmrepositories"),
    CHARTS,
    Resource::new("kustomize.toolkit.fluxcd.io/v1", "kustomizations"),
    Resource::new("helm.toolkit.fluxcd.io/v2", "helmreleases"),
];
const REQUESTED_AT: &str = "reconcile.fluxcd.io/requestedAt";

pub struct Flux;

impl Controller for Flux {
    fn folder(&self) -> &'static str {
        "flux"
    }

    fn root_file(&self) -> &'static str {
        "cluster/root.yaml"
    }

    fn resources(&self) -> &'static [Resource] {
        &RESOURCES
    }

    fn start(&self, plane: &ControlPlane, scratch: &Scratch) -> Result<(Vec<Server>, String)> {
        install(plane)?;
        let storage = scratch.path().join("artifacts");
        fs::create_dir(&storage)?;
        let (mut servers, mut versions) = (Vec::new(), Vec::new());
        for name in PROGRAMS {
            let mut command = plane.command(name)?;
            command.env("TMPDIR", scratch.path()).env("RUNTIME_NAMESPACE", "flux-system");
            command.args([
                "--metrics-addr=0",
                "--health-addr=127.0.0.1:0",
                "--concurrent=16",
                "--requeue-dependency=2s",
            ]);
            if name == "source-controller" {
                command.args(["--storage-addr=127.0.0.1:9090", "--storage-adv-addr=127.0.0.1:9090"]);
                command.arg("--storage-path").arg(&storage);
            }
            servers.push(scratch.serve(name, &mut command)?);
            versions.push(format!("{name} {}", version_of(plane, name)?));
        }
        Ok((servers, versions.join(", ")))
    }

    fn wake(&self, _: Resource) -> Value {
        json!({"metadata": {"annotations": {REQUESTED_AT: fastrand::u64(..).to_string()}}})
    }

    fn hold(&self, is_held: bool) -> Value {
        json!({"spec": {"suspend": is_held.then_some(true)}})
    }

    fn progress(&self, mirror: &Mirror, unit: &Value, commit: &str) -> (Deploy, String) {
        let (status, metadata) = (&unit["status"], &unit["metadata"]);
        let ready = items(&status["conditions"]).iter().find(|condition| condition["type"] == "Ready");
        let ready = ready.unwrap_or(&Value::Null);
        let message = text(&ready["message"]);
        let has_commit = |revision: &Value| text(revision).ends_with(commit);
        let chart = text(&status["helmChart"]).split_once('/');
        let chart = chart.and_then(|(namespace, name)| mirror.get(CHARTS, namespace, name));
        let is_current = match text(&unit["kind"]) {
            "GitRepository" => has_commit(&status["artifact"]["revision"]),
            "Kustomization" => has_commit(&status["lastAttemptedRevision"]),
            "HelmRelease" => {
                chart.is_some_and(|chart| chart["status"]["artifact"]["revision"] == status["lastAttemptedRevision"])
            }
            _ => true,
        };
        let is_unread = ready["observedGeneration"] != metadata["generation"]
            || status["lastHandledReconcileAt"] != metadata["annotations"][REQUESTED_AT];
        let deploy = match text(&ready["reason"]) {
            _ if is_terminating(unit) => Deploy::Hangs,
            _ if unit["spec"]["suspend"] == true => Deploy::Waits,
            _ if is_unread || ready["status"] == "Unknown" => Deploy::Busy,
            "BuildFailed" | "ArtifactFailed" | "ValuesError" | "ChartPackageError" | "InvalidChartReference" => {
                Deploy::DoesNotRender
            }
            "DependencyNotReady" | "SourceNotReady" => Deploy::Waits,
            _ if message.contains("execution error at") => Deploy::DoesNotRender,
            _ if ready["status"] == "False" => Deploy::Fails,
            _ if is_current => Deploy::Done,
            _ => Deploy::Busy,
        };
        (deploy, message.to_owned())
    }
}

/// The CRDs that `flux` prints.
fn install(plane: &ControlPlane) -> Result<()> {
    let mut export = plane.command(bin_directory("gitops").join("flux"))?;
    export.args(["install", "--export", &format!("--components={}", PROGRAMS.join(","))]);
    let mut objects: Vec<Value> = serde_saphyr::from_multiple(&run(&export)?.success()?.stdout)?;
    for definition in objects.iter_mut().filter(|object| object["kind"] == "CustomResourceDefinition") {
        keep_unknown_fields(&mut definition["spec"]["versions"]);
        plane.api().create(&Resource::DEFINITIONS.path(""), definition)?;
    }
    plane.api().create(&Resource::NAMESPACES.path(""), &json!({"metadata": {"name": "flux-system"}}))?;
    wait_until("Flux's CRDs", || Ok(RESOURCES.iter().all(|resource| plane.api().list(&resource.path("")).is_ok())))
}

/// The controllers may be newer than `flux`, and have more fields.
fn keep_unknown_fields(schema: &mut Value) {
    match schema {
        Value::Array(items) => items.iter_mut().for_each(keep_unknown_fields),
        Value::Object(map) => {
            map.values_mut().for_each(keep_unknown_fields);
            if map.contains_key("properties") && map.get("type").is_some_and(|kind| kind == "object") {
                map.insert("x-kubernetes-preserve-unknown-fields".into(), true.into());
            }
        }
        _ => {}
    }
}

/// They have no flag for it. Go writes the version of each module into a program, and their API's is their own.
fn version_of(plane: &ControlPlane, name: &str) -> Result<String> {
    let line = format!(r#"grep -aoE -m1 "fluxcd/{name}/api[[:space:]]v[0-9.]+" "$(command -v {name})""#);
    let found = run(plane.command("sh")?.args(["-c", &line]))?.stdout;
    Ok(found.split_whitespace().nth(1).unwrap_or("unknown").trim_start_matches('v').to_owned())
}
