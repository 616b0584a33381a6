//! prometheus-operator. It has no webhook for the kinds that run pods.

use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use statewarden_e2e::built;
use statewarden_e2e::control_plane::{ControlPlane, Namespace, Resource};
use statewarden_e2e::isolation::with_loopback_only;
use statewarden_e2e::process::Scratch;

use crate::lab::Lab;
use crate::operator::Operator;
use crate::site::Site;
use crate::view::{View, uid_of};
use crate::{install, suite};

const KINDS: [(&str, Resource); 4] = [
    ("Prometheus", Resource::new("monitoring.coreos.com/v1", "prometheuses")),
    ("PrometheusAgent", Resource::new("monitoring.coreos.com/v1alpha1", "prometheusagents")),
    ("Alertmanager", Resource::new("monitoring.coreos.com/v1", "alertmanagers")),
    ("ThanosRuler", Resource::new("monitoring.coreos.com/v1", "thanosrulers")),
];

#[test]
#[ignore = "make test-operators runs it"]
fn does_as_recorded() -> Result<()> {
    suite::check(&Prometheus)
}

#[test]
#[ignore = "make test-operators runs it"]
fn migrate_grows_its_claims_under_the_running_pods() -> Result<()> {
    let Some((program, source)) = suite::program_and_source(&Prometheus)? else { return Ok(()) };
    let resource = |kind: &str, size: &str| {
        let claim = json!({"spec": {"storageClassName": "expands", "resources": {"requests": {"storage": size}}}});
        let mut spec = json!({"replicas": 2, "storage": {"volumeClaimTemplate": claim}});
        match kind {
            "Prometheus" => spec["shards"] = json!(2),
            "ThanosRuler" => spec["queryEndpoints"] = json!(["query"]),
            _ => spec["persistentVolumeClaimRetentionPolicy"] = json!({"whenDeleted": "Delete"}),
        }
        let version = if kind == "PrometheusAgent" { "v1alpha1" } else { "v1" };
        json!({"apiVersion": format!("monitoring.coreos.com/{version}"), "kind": kind, "metadata": {"name": "main"}, "spec": spec})
    };
    built::cli()?;
    with_loopback_only(|| {
        let lab = Lab::start(&Prometheus, &program, &source, &resource("Prometheus", "10Gi"))?;
        KINDS.into_iter().try_for_each(|(kind, _)| {
            let mut site = Site::new(&lab, resource(kind, "10Gi"))?;
            site.create()?;
            let before = site.come_up()?;
            site.migrate(resource(kind, "20Gi"))?;
            let after = site.settle()?;
            let uids =
                |view: &View| Vec::from_iter(view.pods.iter().chain(&view.claims).map(|it| uid_of(it).to_owned()));
            ensure!(uids(&after) == uids(&before) && site.is_as_asked(&after), "{kind}:\n{before}\n{after}");
            ensure!(after.sets.iter().all(|set| set["metadata"]["ownerReferences"][0]["kind"] == kind), "{after}");
            ensure!(site.applies_edits()?, "the operator leaves its {kind} alone");
            let probed = site.settle()?;
            ensure!(
                probed.sets.iter().map(uid_of).eq(after.sets.iter().map(uid_of)),
                "the operator has recreated a set"
            );
            site.leave()
        })
    })
}

struct Prometheus;

impl Operator for Prometheus {
    fn name(&self) -> &'static str {
        "prometheus"
    }

    fn program(&self) -> &'static str {
        "prometheus-operator"
    }

    fn kinds(&self) -> &'static [(&'static str, Resource)] {
        &KINDS
    }

    fn install(&self, plane: &ControlPlane, source: &Path, _: &Scratch, command: &mut Command) -> Result<()> {
        command.arg("--web.listen-address=127.0.0.1:0");
        install::definitions(plane, &source.join("example/prometheus-operator-crd"))
    }

    /// The operator accepts only a `serviceName` that exists.
    fn furnish(&self, namespace: &Namespace) -> Result<()> {
        let service = json!({"metadata": {"name": "other"}, "spec": {"clusterIP": "None"}});
        namespace.api().create(&Resource::SERVICES.path(namespace.name()), &service).map(drop)
    }

    fn probe(&self, _: &Value, mark: &str) -> Value {
        json!({"spec": {"podMetadata": {"annotations": {"test.example.com/probe": mark}}}})
    }

    fn asks_of(&self, manifest: &Value, _: &Value) -> Value {
        manifest["spec"]["storage"]["volumeClaimTemplate"]["spec"].clone()
    }
}
