//! Argo CD's own servers and controllers, which are all in its one program.

use std::fs;
use std::net::{Ipv4Addr, TcpStream};
use std::process::Command;

use anyhow::Result;
use serde_json::{Value, json};
use statewarden_e2e::control_plane::{
    ControlPlane, Mirror, Resource, bin_directory, is_terminating, items, path_with, run, text, wait_until,
};
use statewarden_e2e::process::{Scratch, Server};

use crate::controller::Controller;
use crate::outcome::Deploy;

const APPLICATIONS: Resource = Resource::new("argoproj.io/v1alpha1", "applications");
const SETS: Resource = Resource::new("argoproj.io/v1alpha1", "applicationsets");
const PROJECTS: Resource = Resource::new("argoproj.io/v1alpha1", "appprojects");
const REFRESH: &str = "argocd.argoproj.io/refresh";
const REFRESH_SET: &str = "argocd.argoproj.io/application-set-refresh";

/// Each with the port that it opens once it is ready, and its flags. Some ports have no flag for their address.
const PROGRAMS: [(&str, u16, &str); 4] = [
    ("argocd-repo-server", 8081, "--address=127.0.0.1 --metrics-address=127.0.0.1 --redis=127.0.0.1:6379"),
    (
        "argocd-application-controller",
        8082,
        "-n argocd --repo-server=127.0.0.1:8081 --redis=127.0.0.1:6379 --app-resync=86400",
    ),
    (
        "argocd-applicationset-controller",
        8091,
        "-n argocd --argocd-repo-server=127.0.0.1:8081 --metrics-addr=127.0.0.1:8090 --probe-addr=127.0.0.1:8091 \
         --webhook-addr=127.0.0.1:8092",
    ),
    (
        "argocd-server",
        8080,
        "-n argocd --address=127.0.0.1 --metrics-address=127.0.0.1 --repo-server=127.0.0.1:8081 \
         --redis=127.0.0.1:6379 --insecure --disable-auth",
    ),
];

pub struct ArgoCd;

impl Controller for ArgoCd {
    fn folder(&self) -> &'static str {
        "argo-cd"
    }

    fn root_file(&self) -> &'static str {
        "bootstrap/root.yaml"
    }

    fn resources(&self) -> &'static [Resource] {
        &[APPLICATIONS, SETS]
    }

    fn start(&self, plane: &ControlPlane, scratch: &Scratch) -> Result<(Vec<Server>, String)> {
        install(plane)?;
        let programs = bin_directory("argo");
        let mut redis = Command::new(programs.join("redis-server"));
        let mut servers = vec![scratch.serve("redis", redis.args(["--bind", "127.0.0.1", "--save", ""]))?];
        let empty = scratch.path().join("argocd");
        fs::create_dir(&empty)?;
        // Argo CD 3.4 ships with Helm 3.
        let path = path_with(["helm3", "gitops"].map(bin_directory))?;
        for (name, port, flags) in PROGRAMS {
            let mut command = plane.command(programs.join("argocd"))?;
            command.args(flags.split_whitespace()).arg("--loglevel=warn").env("PATH", &path);
            command.envs([
                ("ARGOCD_BINARY_NAME", name),
                ("ARGOCD_FAKE_IN_CLUSTER", "true"),
                ("ARGOCD_GPG_ENABLED", "false"),
            ]);
            command.envs(["TMPDIR", "ARGOCD_TLS_DATA_PATH", "ARGOCD_APP_CONF_PATH"].map(|name| (name, &empty)));
            command.env("ARGOCD_ASK_PASS_SOCK", empty.join("ask"));
            let mut server = scratch.serve(name, &mut command)?;
            wait_until(name, || {
                server.ensure_running().map(|()| TcpStream::connect((Ipv4Addr::LOCALHOST, port)).is_ok())
            })?;
            servers.push(server);
        }
        wait_for_garbage_collector(plane)?;
        let version = run(plane.command(programs.join("argocd"))?.args(["version", "--client", "--short"]))?.stdout;
        Ok((servers, version.replace("argocd: v", "Argo CD ").split('+').next().unwrap_or_default().trim().to_owned()))
    }

    fn configure(&self, command: &mut Command) {
        command.env("ARGOCD_OPTS", "--server 127.0.0.1:8080 --plaintext");
    }

    fn wake(&self, resource: Resource) -> Value {
        let annotations = if resource == SETS { json!({REFRESH_SET: "true"}) } else { json!({REFRESH: "normal"}) };
        json!({"metadata": {"annotations": annotations}})
    }

    fn hold(&self, is_held: bool) -> Value {
        json!({"metadata": {"annotations": {"argocd.argoproj.io/skip-reconcile": is_held.then_some("true")}}})
    }

    fn progress(&self, _: &Mirror, unit: &Value, _: &str) -> (Deploy, String) {
        let (status, annotations) = (&unit["status"], &unit["metadata"]["annotations"]);
        let (operation, sync) = (&status["operationState"], text(&status["sync"]["status"]));
        let conditions = items(&status["conditions"]).iter().chain([operation]);
        let message = conditions.map(|condition| text(&condition["message"])).collect::<Vec<_>>().join("; ");
        let is_unread = status.is_null() || !annotations[REFRESH].is_null() || !annotations[REFRESH_SET].is_null();
        let is_waiting = text(&operation["message"]).to_lowercase().starts_with("waiting");
        // A failure stays on show after a revert, which needs no sync.
        let tried = &operation["syncResult"];
        let is_of_what_it_has =
            tried["revision"] == status["sync"]["revision"] && tried["source"] == unit["spec"]["source"];
        let deploy = match text(&operation["phase"]) {
            _ if is_terminating(unit) => Deploy::Hangs,
            _ if is_unread => Deploy::Busy,
            _ if unit["kind"] == "ApplicationSet" => Deploy::Done,
            "Running" if text(&operation["message"]).contains("confirmation") => Deploy::Waits,
            "Running" if is_waiting => Deploy::Hangs,
            _ if !unit["operation"].is_null() => Deploy::Busy,
            _ if sync == "Unknown" => Deploy::DoesNotRender,
            "Failed" | "Error" if is_of_what_it_has => Deploy::Fails,
            _ if sync == "Synced" => Deploy::Done,
            _ => Deploy::Waits,
        };
        (deploy, message)
    }
}

/// The package has no CRDs, so these have no schema.
fn install(plane: &ControlPlane) -> Result<()> {
    let api = plane.api();
    for (kind, resource) in [("Application", APPLICATIONS), ("ApplicationSet", SETS), ("AppProject", PROJECTS)] {
        let version = json!({
            "name": "v1alpha1", "served": true, "storage": true,
            "schema": {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}},
            "subresources": {"status": (resource == SETS).then_some(json!({}))},
        });
        let names = json!({"kind": kind, "plural": resource.plural});
        let definition = json!({
            "metadata": {"name": format!("{}.argoproj.io", resource.plural)},
            "spec": {"group": "argoproj.io", "scope": "Namespaced", "names": names, "versions": [version]},
        });
        api.create(&Resource::DEFINITIONS.path(""), &definition)?;
        wait_until(kind, || Ok(api.list(&resource.path("")).is_ok()))?;
    }
    api.create(&Resource::NAMESPACES.path(""), &json!({"metadata": {"name": "argocd"}}))?;
    let metadata = |name| json!({"name": name, "labels": {"app.kubernetes.io/part-of": "argocd"}});
    api.create(&Resource::CONFIG_MAPS.path("argocd"), &json!({"metadata": metadata("argocd-cm")}))?;
    let secret = json!({"metadata": metadata("argocd-secret"), "stringData": {"server.secretkey": "unused"}});
    api.create(&Resource::SECRETS.path("argocd"), &secret)?;
    api.create(&PROJECTS.path("argocd"), &project(metadata("default"))).map(drop)
}

fn project(metadata: Value) -> Value {
    let spec = json!({
        "sourceRepos": ["*"],
        "destinations": [{"server": "*", "namespace": "*"}],
        "clusterResourceWhitelist": [{"group": "*", "kind": "*"}],
    });
    json!({"apiVersion": PROJECTS.api_version, "kind": "AppProject", "metadata": metadata, "spec": spec})
}

/// It learns of new kinds twice a minute, and it is what deletes the Applications of a deleted set.
fn wait_for_garbage_collector(plane: &ControlPlane) -> Result<()> {
    let owner = json!({"apiVersion": "v1", "kind": "ConfigMap", "name": "gone", "uid": "gone"});
    plane.api().create(&PROJECTS.path("argocd"), &project(json!({"name": "orphan", "ownerReferences": [owner]})))?;
    wait_until("the garbage collector", || Ok(plane.api().find(&PROJECTS.object("argocd", "orphan"))?.is_none()))
}
