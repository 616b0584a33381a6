//! Operators' resources, with CRDs that stand in for theirs. `make test-operators` runs the operators themselves.

use anyhow::Result;
use rstest::rstest;
use serde_json::{Value, json};
use statewarden_e2e::control_plane::{Helm, Namespace, Resource, wait_until};

use super::Policies::{self, Bundled, Off, Split};
use crate::cli::objects::{definition, set};
use crate::cli::{CLEAN, FINDINGS, Report, file, statewarden};

const PLAIN_CHART: &str = "e2e/tests/control_plane/scenarios/charts/plain";

pub fn install(namespace: &Namespace, api_version: &str, kind: &str) -> Result<()> {
    namespace.api().ensure(&Resource::DEFINITIONS.path(""), &definition(api_version, kind))?;
    wait_until("the kind to be served", || Ok(namespace.kubectl(&["get", kind])?.status.success()))
}

fn queue(replicas: u32) -> Value {
    let spec = json!({"replicas": replicas, "persistence": {"storage": "1Gi"}});
    json!({"apiVersion": "rabbitmq.com/v1beta1", "kind": "RabbitmqCluster", "metadata": {"name": "queue"}, "spec": spec})
}

#[rstest]
fn a_protected_pool_is_guarded_at_a_version_that_no_rule_names(
    #[values(Bundled, Split)] policies: Policies,
) -> Result<()> {
    let namespace = policies.namespace("strimzi")?;
    install(&namespace, "kafka.strimzi.io/v9", "KafkaNodePool")?;
    let pool = |id: u32| {
        let volume = json!({"id": id, "type": "persistent-claim", "size": "1Gi", "deleteClaim": true});
        let metadata = json!({"name": "brokers", "labels": {"statewarden/protect": "true"}});
        let spec = json!({"replicas": 1, "storage": {"type": "jbod", "volumes": [volume]}});
        json!({"apiVersion": "kafka.strimzi.io/v9", "kind": "KafkaNodePool", "metadata": metadata, "spec": spec})
            .to_string()
    };
    namespace.apply(&pool(0), &[])?.success()?;

    namespace.apply(&pool(1), &[])?.failure()?.saying("[owner-deletes-claims]")?;
    namespace.kubectl(&["delete", "kafkanodepool", "brokers"])?.failure()?.saying("[owner-deletes-claims]")?;
    Ok(())
}

#[test]
fn helm_foresees_a_stall_that_scan_then_finds_and_its_revert_passes() -> Result<()> {
    let namespace = Off.namespace("rabbitmq")?;
    install(&namespace, "rabbitmq.com/v1beta1", "RabbitmqCluster")?;
    let values = |replicas| file(json!({"manifests": queue(replicas).to_string()}));
    let deploy = |replicas| {
        let values = values(replicas)?;
        let arguments = ["upgrade", "--install", "app", PLAIN_CHART, "--values", &values.path().to_string_lossy()];
        namespace.helm(Helm::V4, &arguments)?.success()
    };
    let check = |status, replicas| {
        let mut command = statewarden(namespace.plane(), &["helm", "-n", namespace.name(), "app", PLAIN_CHART])?;
        let values = values(replicas)?;
        Report::of(status, command.env("HELM_BIN", Helm::V4.program()?).arg("--values").arg(values.path()))
    };
    deploy(2)?;
    let mut servers = set("queue-server", 2, "app:1");
    servers["spec"]["volumeClaimTemplates"][0]["metadata"]["name"] = "persistence".into();
    servers["spec"]["template"]["spec"]["containers"][0]["volumeMounts"] = json!([]);
    namespace.apply(&servers.to_string(), &[])?.success()?;

    assert_eq!(check(FINDINGS, 1)?.findings(), ["error operator-stalls queue"]);
    deploy(1)?;
    let scanned = Report::of(FINDINGS, &mut statewarden(namespace.plane(), &["scan", "-n", namespace.name()])?)?;
    assert!(scanned.message("operator-stalls")?.contains("from 2 to 1"), "{scanned:#?}");
    assert!(check(CLEAN, 2)?.findings().is_empty());
    Ok(())
}
