//! RabbitMQ's cluster-operator.

use std::path::Path;
use std::process::Command;

use anyhow::Result;
use serde_json::{Value, json};
use statewarden_e2e::control_plane::{ControlPlane, Namespace, Resource, items, name_of};
use statewarden_e2e::process::Scratch;

use crate::operator::Operator;
use crate::view::View;
use crate::{install, suite};

const KINDS: [(&str, Resource); 1] = [("RabbitmqCluster", Resource::new("rabbitmq.com/v1beta1", "rabbitmqclusters"))];
/// On a StatefulSet until the operator has enabled the feature flags, by a command in the first pod.
const IS_NEW: &str = "rabbitmq.com/createdAt";

#[test]
#[ignore = "make test-operators runs it"]
fn does_as_recorded() -> Result<()> {
    suite::check(&RabbitMq)
}

struct RabbitMq;

impl Operator for RabbitMq {
    fn name(&self) -> &'static str {
        "rabbitmq"
    }

    fn program(&self) -> &'static str {
        "rabbitmq-cluster-operator"
    }

    fn kinds(&self) -> &'static [(&'static str, Resource)] {
        &KINDS
    }

    fn install(&self, plane: &ControlPlane, source: &Path, scratch: &Scratch, command: &mut Command) -> Result<()> {
        install::definitions(plane, &source.join("config/crd/bases"))?;
        let certificate = scratch.path().join("k8s-webhook-server/serving-certs/tls");
        install::webhooks(plane, &source.join("config/webhook/manifests.yaml"), &certificate)?;
        command.args(["--metrics-bind-address=0", "--health-probe-bind-address=0"]);
        command.env("OPERATOR_NAMESPACE", "default").env("DISABLE_DEPRECATED_FEATURES_CHECK", "true");
        // It always elects a leader, and would exit if a busy machine kept it from renewing its lease.
        command.env("LEASE_DURATION", "300").env("RENEW_DEADLINE", "240").env("RETRY_PERIOD", "30");
        Ok(())
    }

    fn probe(&self, _: &Value, mark: &str) -> Value {
        json!({"spec": {"tolerations": [{"key": mark, "operator": "Exists"}]}})
    }

    fn asks_of(&self, manifest: &Value, claim: &Value) -> Value {
        let (spec, persistence) = (&manifest["spec"], &manifest["spec"]["persistence"]);
        let templates = items(&spec["override"]["statefulSet"]["spec"]["volumeClaimTemplates"]);
        let is_its = |template: &&Value| name_of(claim).starts_with(&format!("{}-", name_of(template)));
        match templates.iter().find(is_its) {
            Some(template) => template["spec"].clone(),
            None => json!({
                "storageClassName": persistence["storageClassName"],
                "resources": {"requests": {"storage": persistence["storage"]}},
            }),
        }
    }

    /// No command can run in a pod, so this marks the feature flags as enabled. Otherwise every pass would end in an
    /// error, though only after its work on the StatefulSet and the PVCs.
    fn stand_in(&self, namespace: &Namespace, view: &View) -> Result<()> {
        for set in view.sets.iter().filter(|set| set["metadata"]["annotations"][IS_NEW].is_string()) {
            let path = Resource::STATEFUL_SETS.object(namespace.name(), name_of(set));
            namespace.api().send("PATCH", &path, &json!({"metadata": {"annotations": {IS_NEW: null}}}))?;
        }
        Ok(())
    }
}
