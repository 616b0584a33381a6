//! What statewarden says of a step, for a StatefulSet that is ready on the old version.

use anyhow::Result;
use serde_json::json;
use statewarden::{Applier, Change, NoCluster, Object, Settings, Severity, judge};

use crate::programs::EngineRelease;

#[derive(Default)]
pub struct Prediction {
    pub severity: Option<Severity>,
    pub message: String,
}

impl Prediction {
    /// The words that it says the server will exit with, if any.
    pub fn symptom(&self) -> &str {
        self.message.split_once("it will exit with ").map_or("", |(_, quoted)| quoted.trim_matches('"'))
    }
}

pub fn of(old: &EngineRelease, new: &EngineRelease) -> Result<Prediction> {
    let change = Change::applied(&set(new)?, None, Some(&set(old)?), Applier::Server, &NoCluster);
    let findings = judge(&[change], &NoCluster, &NoCluster, &Settings::default());
    let step = findings.into_iter().find(|finding| finding.rule.id.starts_with("engine-step-"));
    Ok(step.map(|step| Prediction { severity: Some(step.severity), message: step.message }).unwrap_or_default())
}

/// The directory is named, as it is on the real program's command line, so that no image's default moves it.
fn set(release: &EngineRelease) -> Result<Object> {
    let variables =
        ["PGDATA", "RABBITMQ_MNESIA_DIR", "ETCD_DATA_DIR"].map(|name| json!({"name": name, "value": "/data"}));
    let container = json!({
        "name": "db",
        "image": format!("{}:{}", release.program.image, release.version),
        "args": ["--datadir=/data", "--dbpath=/data"],
        "env": variables,
        "volumeMounts": [{"name": "data", "mountPath": "/data"}],
        "readinessProbe": {"tcpSocket": {"port": 1}},
    });
    Ok(Object::from_value(&json!({
        "apiVersion": "apps/v1", "kind": "StatefulSet",
        "metadata": {"namespace": "shop", "name": "db", "uid": "db"},
        "spec": {"template": {"spec": {"containers": [container]}}, "volumeClaimTemplates": [{"metadata": {"name": "data"}}]},
        "status": {"replicas": 1, "updatedReplicas": 1, "readyReplicas": 1},
    }))?)
}
