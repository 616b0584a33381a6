//! `check --live`

use std::collections::BTreeSet;
use std::process::Command;

use anyhow::Result;
use serde_json::{Value, json};
use statewarden_e2e::control_plane::{FIXED_CLASS, Namespace, Resource, run, wait_until};
use tempfile::NamedTempFile;

use super::objects::{claim, claim_volume, create, create_bound, definition, list, secret_volume, workload};
use super::relay::Relay;
use super::{CLEAN, COULD_NOT_RUN, FINDINGS, NONE, Report, exits, file, namespace, reader, statewarden};

pub fn check(namespace: &Namespace, manifest: &NamedTempFile) -> Result<Command> {
    let mut command = statewarden(namespace.plane(), &["check", "--live", "-n", namespace.name()])?;
    command.arg(manifest.path());
    Ok(command)
}

fn fixed_claim(size: &str) -> Value {
    let mut claim = claim("data", size);
    claim["spec"]["storageClassName"] = json!(FIXED_CLASS);
    claim
}

#[test]
fn deployed_objects_claims_and_classes_come_from_the_cluster() -> Result<()> {
    let namespace = namespace("live")?;
    create_bound(&namespace, &fixed_claim("1Gi"))?;
    let larger = fixed_claim("2Gi");
    let manifest = file(list(&[larger.clone(), workload("Deployment", "web", json!([claim_volume("data")]))]))?;

    let report = Report::of(FINDINGS, &mut check(&namespace, &manifest)?)?;
    assert_eq!(report.findings(), ["error resize-unsupported data", "error rwo-rollout-deadlock web"]);
    namespace.apply(&larger.to_string(), &[])?.failure()?.saying("only dynamically provisioned pvc can be resized")?;
    Ok(())
}

/// Only managedFields tells these two apart, and the real apply confirms each verdict.
#[test]
fn a_switch_to_recreate_is_judged_by_who_owns_the_numbers() -> Result<()> {
    let namespace = namespace("owned")?;
    let with_strategy = |name, strategy: Value| {
        let mut deployment = workload("Deployment", name, json!([]));
        deployment["spec"]["strategy"] = strategy;
        deployment
    };
    let numbers = json!({"type": "RollingUpdate", "rollingUpdate": {"maxSurge": "25%", "maxUnavailable": "25%"}});
    let deployed = list(&[with_strategy("written", numbers), workload("Deployment", "defaulted", json!([]))]);
    namespace.apply(&deployed.to_string(), &["--server-side"])?.success()?;
    let upgrade = list(&["written", "defaulted"].map(|name| with_strategy(name, json!({"type": "Recreate"}))));
    let manifest = file(&upgrade)?;

    let report = Report::of(FINDINGS, &mut check(&namespace, &manifest)?)?;
    assert_eq!(report.findings(), ["error recreate-keeps-rolling-update defaulted"]);
    let refusal = namespace.apply(&upgrade.to_string(), &["--server-side", "--dry-run=server"])?.failure()?;
    assert!(refusal.saying("\"defaulted\" is invalid")?.stdout.contains("written"));

    report.run_fix("recreate-keeps-rolling-update", namespace.plane(), namespace.plane().kubeconfig())?;
    assert_eq!(Report::of(CLEAN, &mut check(&namespace, &manifest)?)?.findings(), NONE);
    namespace.apply(&upgrade.to_string(), &["--server-side"])?.success().map(drop)
}

#[test]
fn each_object_is_read_once_and_no_payload_at_all() -> Result<()> {
    let namespace = namespace("once")?;
    create_bound(&namespace, &claim("data", "1Gi"))?;
    create(&namespace, Resource::SECRETS, &json!({"metadata": {"name": "key"}, "data": {"a": "UEFZ"}}))?;
    create(&namespace, Resource::CONFIG_MAPS, &json!({"metadata": {"name": "conf"}, "data": {"a": "UEFZ"}}))?;
    let settings = json!({"name": "conf", "configMap": {"name": "conf"}});
    let volumes = json!([claim_volume("data"), secret_volume("key"), settings, secret_volume("absent")]);
    let deployments = ["one", "two"].map(|name| workload("Deployment", name, volumes.clone()));
    for deployment in &deployments {
        create(&namespace, Resource::DEPLOYMENTS, deployment)?;
    }
    let (manifest, relay) = (file(list(&deployments))?, Relay::start(namespace.plane(), namespace.name(), None)?);

    for mut command in [check(&namespace, &manifest)?, statewarden(namespace.plane(), &["scan"])?] {
        command.env("KUBECONFIG", relay.kubeconfig.path()).arg("--fail-on=warning");
        assert!(Report::of(FINDINGS, &mut command)?.message("reference-missing")?.contains("Secret \"absent\""));

        let exchanges = relay.take();
        let paths: Vec<_> = exchanges.iter().map(|exchange| &exchange.path).collect();
        assert_eq!(paths.iter().collect::<BTreeSet<_>>().len(), paths.len(), "{paths:#?}");
        assert!(["/secrets", "/configmaps"].iter().all(|kind| paths.iter().any(|path| path.contains(kind))));
        assert!(exchanges.iter().all(|exchange| exchange.method == "GET" && !exchange.answer.contains("UEFZ")));
    }
    Ok(())
}

#[test]
fn a_forbidden_or_uninstalled_kind_is_a_note_and_the_rest_goes_on() -> Result<()> {
    let namespace = namespace("forbidden")?;
    create_bound(&namespace, &claim("data", "2Gi"))?;
    let prometheus =
        json!({"apiVersion": "monitoring.coreos.com/v1", "kind": "ThanosRuler", "metadata": {"name": "a"}});
    let absent = Report::of(CLEAN, &mut check(&namespace, &file(prometheus)?)?)?;
    assert_eq!(absent.notes(), ["not installed, so not read: thanosrulers"]);

    let account = reader(&namespace, "persistentvolumeclaims,deployments")?;
    let manifest = file(list(&[claim("data", "1Gi"), workload("Deployment", "web", json!([secret_volume("key")]))]))?;
    let mut confined = check(&namespace, &manifest)?;
    confined.env("KUBECONFIG", account.kubeconfig);
    let note = format!("forbidden in namespace {}, so not read: secrets", namespace.name());
    exits(FINDINGS, &confined)?.saying(&note)?;
    let report = Report::of(FINDINGS, &mut confined)?;
    assert!(report.notes().contains(&note.as_str()), "{report:#?}");
    assert_eq!(report.findings(), ["error resize-shrink data", "note reference-missing web"]);
    Ok(())
}

#[test]
fn an_object_to_judge_that_is_forbidden_stops_the_check_unless_a_render_stands_in() -> Result<()> {
    let namespace = namespace("unreadable")?;
    let account = reader(&namespace, "deployments")?;
    let confined = |manifest: &NamedTempFile| {
        let mut command = check(&namespace, manifest)?;
        command.env("KUBECONFIG", &account.kubeconfig);
        anyhow::Ok(command)
    };
    let render = |size| file(list(&[claim("data", size), workload("StatefulSet", "db", json!([]))]));
    let (old, new) = (render("2Gi")?, render("1Gi")?);
    let missing = format!("Grant get on statefulsets.apps, persistentvolumeclaims in namespace {}", namespace.name());
    assert_eq!(exits(COULD_NOT_RUN, &confined(&new)?)?.saying(&missing)?.stdout, "");

    let compared = Report::of(FINDINGS, confined(&new)?.arg("--from").arg(old.path()))?;
    assert!(compared.findings().contains(&"error resize-shrink data".to_owned()), "{compared:#?}");

    let exempt = file(json!({"exempt": {"namespaces": [namespace.name()]}}))?;
    assert_eq!(Report::of(CLEAN, confined(&new)?.arg("--config").arg(exempt.path()))?.findings(), NONE);

    let class = json!({"apiVersion": "storage.k8s.io/v1", "kind": "StorageClass", "metadata": {"name": "unread"}});
    let beside = file(list(&[class, workload("Deployment", "web", json!([]))]))?;
    let report = Report::of(CLEAN, &mut confined(&beside)?)?;
    assert!(report.notes().contains(&"forbidden cluster-wide, so not read: storageclasses"), "{report:#?}");
    Ok(())
}

#[test]
fn the_servers_version_outranks_the_settings_but_not_the_flag() -> Result<()> {
    let namespace = namespace("version")?;
    let mut set = workload("StatefulSet", "db", json!([]));
    create(&namespace, Resource::STATEFUL_SETS, &set)?;
    // Frozen before 1.33.
    set["spec"]["revisionHistoryLimit"] = json!(3);
    let (manifest, settings) = (file(set)?, file("kubeVersion: '1.31'")?);

    assert_eq!(Report::of(CLEAN, check(&namespace, &manifest)?.arg("--config").arg(settings.path()))?.findings(), NONE);
    let older = Report::of(FINDINGS, check(&namespace, &manifest)?.arg("--kube-version=1.31"))?;
    assert_eq!(older.findings(), ["error frozen-field-changed db"]);
    Ok(())
}

#[test]
fn each_edit_to_a_job_is_judged_as_the_server_judges_it() -> Result<()> {
    let namespace = namespace("job")?;
    let pod = json!({"restartPolicy": "Never", "containers": [{"name": "app", "image": "app:1"}]});
    let ignore = |condition| json!({"rules": [{"action": "Ignore", "onPodConditions": [condition]}]});
    let job = json!({
        "apiVersion": "batch/v1", "kind": "Job", "metadata": {"name": "batch"},
        "spec": {
            "suspend": true, "completionMode": "Indexed", "completions": 2, "parallelism": 2, "template": {"spec": pod},
            "podFailurePolicy": ignore(json!({"type": "DisruptionTarget"})),
        },
    });
    namespace.apply(&job.to_string(), &["--server-side"])?.success()?;

    for (edit, is_refused) in [
        (json!({"podFailurePolicy": ignore(json!({"type": "DisruptionTarget", "status": "True"}))}), false),
        (json!({"podFailurePolicy": ignore(json!({"type": "DisruptionTarget", "status": "False"}))}), true),
        (json!({"podFailurePolicy": null}), true),
        (json!({"backoffLimitPerIndex": 1}), true),
        (json!({"managedBy": "example.com/queue"}), true),
        (json!({"successPolicy": {"rules": [{"succeededCount": 1}]}}), true),
        (json!({"completions": 3}), true),
        (json!({"completions": 3, "parallelism": 3}), false),
        (json!({"parallelism": 1, "backoffLimit": 1, "activeDeadlineSeconds": 600}), false),
    ] {
        let mut edited = job.clone();
        json_patch::merge(&mut edited["spec"], &edit);
        let by_server = namespace.apply(&edited.to_string(), &["--server-side", "--dry-run=server"])?;
        let by_check = run(&check(&namespace, &file(edited)?)?)?;
        let verdicts = (!by_server.status.success(), by_check.stdout.contains("error[frozen-field-changed]"));
        assert_eq!(verdicts, (is_refused, is_refused), "{edit}: {}", by_server.stderr);
    }
    Ok(())
}

#[test]
fn an_operators_resource_is_read_at_the_version_that_is_served() -> Result<()> {
    let namespace = namespace("kafka")?;
    let definition = definition("kafka.strimzi.io/v1beta2", "Kafka");
    let kafka = |name| {
        let spec = json!({"kafka": {"storage": {"type": "persistent-claim"}}});
        json!({"apiVersion": "kafka.strimzi.io/v1beta2", "kind": "Kafka", "metadata": {"name": name}, "spec": spec})
    };
    namespace.apply(&definition.to_string(), &[])?.success()?;
    wait_until("the kind to be served", || Ok(namespace.apply(&kafka("events").to_string(), &[])?.status.success()))?;

    let (old, new) = (file(kafka("events"))?, file(kafka("bus"))?);
    let report = Report::of(FINDINGS, check(&namespace, &new)?.arg("--from").arg(old.path()))?;
    assert_eq!(report.findings(), ["error claims-stranded events"]);
    Ok(())
}
