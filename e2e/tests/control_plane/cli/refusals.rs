//! Refusals that `check --live` predicts, each held against the server's own answer.

use anyhow::Result;
use serde_json::{Value, json};
use statewarden_e2e::control_plane::{Resource, wait_until};

use super::live::check;
use super::objects::{claim, create_bound, list, with, workload};
use super::{CLEAN, FINDINGS, Report, file, namespace};

#[test]
fn a_storage_class_is_refused_the_same_edits_and_its_fix_works() -> Result<()> {
    let namespace = namespace("class")?;
    let class = json!({
        "apiVersion": "storage.k8s.io/v1", "kind": "StorageClass", "metadata": {"name": namespace.name()},
        "provisioner": "csi.example.com", "reclaimPolicy": "Retain", "parameters": {"type": "fast"},
    });
    namespace.apply(&class.to_string(), &["--server-side"])?.success()?;
    for (patch, is_refused) in [
        (json!({"provisioner": "other.example.com"}), true),
        (json!({"parameters": {"type": "slow"}}), true),
        (json!({"parameters": null}), true),
        (json!({"reclaimPolicy": null}), true),
        (json!({"volumeBindingMode": "WaitForFirstConsumer"}), true),
        (json!({"volumeBindingMode": "Immediate", "allowVolumeExpansion": true, "mountOptions": ["noatime"]}), false),
    ] {
        let edited = with(class.clone(), patch);
        let answer = namespace.apply(&edited.to_string(), &["--server-side", "--dry-run=server"])?;
        assert_eq!(answer.status.success(), !is_refused, "{edited}");
        Report::of(if is_refused { FINDINGS } else { CLEAN }, &mut check(&namespace, &file(&edited)?)?)?;
    }

    let edited = with(class, json!({"parameters": {"type": "slow"}}));
    let report = Report::of(FINDINGS, &mut check(&namespace, &file(&edited)?)?)?;
    report.run_fix("frozen-field-changed", namespace.plane(), namespace.plane().kubeconfig())?;
    namespace.apply(&edited.to_string(), &["--server-side"])?.success().map(drop)
}

#[test]
fn a_quota_refuses_the_pvc_that_is_said_to_exceed_it() -> Result<()> {
    let namespace = namespace("quota")?;
    create_bound(&namespace, &claim("first", "2Gi"))?;
    namespace.kubectl(&["create", "quota", "storage", "--hard=requests.storage=5Gi"])?.success()?;
    wait_until("the quota to be counted", || {
        let used =
            namespace.kubectl(&["get", "quota", "storage", "-o", r"jsonpath={.status.used.requests\.storage}"])?;
        Ok(used.stdout == "2Gi")
    })?;
    let release = |size| list(&[claim("second", "2Gi"), claim("third", size)]);

    Report::of(CLEAN, &mut check(&namespace, &file(release("1Gi"))?)?)?;
    let report = Report::of(FINDINGS, &mut check(&namespace, &file(release("2Gi"))?)?)?;
    assert_eq!(report.findings(), ["error does-not-fit third"]);
    namespace.apply(&release("2Gi").to_string(), &[])?.failure()?.saying(r#""third" is forbidden: exceeded quota"#)?;
    namespace.apply(&release("1Gi").to_string(), &[])?.success()?;
    namespace.wait_for(Resource::CLAIMS, "third", Value::is_object).map(drop)
}

#[test]
fn a_mount_without_a_volume_is_refused() -> Result<()> {
    let namespace = namespace("mount")?;
    let mut deployment = workload("Deployment", "web", json!([]));
    deployment["spec"]["template"]["spec"]["containers"][0]["volumeMounts"] =
        json!([{"name": "data", "mountPath": "/d"}]);

    let report = Report::of(FINDINGS, &mut check(&namespace, &file(&deployment)?)?)?;
    assert_eq!(report.findings(), ["error reference-missing web"]);
    namespace.apply(&deployment.to_string(), &[])?.failure()?.saying("volumeMounts[0].name: Not found").map(drop)
}
