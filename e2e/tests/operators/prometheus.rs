//! prometheus-operator. It has no webhook for the kinds that run pods.

use std::path::Path;
use std::process::Command;

use anyhow::Result;
use serde_json::{Value, json};
use statewarden_e2e::control_plane::{ControlPlane, Namespace, Resource};
use statewarden_e2e::process::Scratch;

use crate::operator::Operator;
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
