//! Upgrades that the API server accepts, and that then hang, skip their hook, cut traffic or lose a quorum.

use anyhow::Result;
use rstest::rstest;
use serde_json::{Value, json};
use statewarden_e2e::control_plane::{Namespace, Outcome, Resource, items, wait_until};

use super::Policies::{self, Bundled, Off, Split};
use super::observe::{assert_quiet, image, rolled_out, uid};
use super::release::ChartRelease;
use super::release::Client::{self, Helm3, Helm4};
use crate::cli::objects::{claim, claim_volume, create_bound, install_rollouts, list, set, with, workload};
use crate::cli::{CLEAN, FINDINGS, Report, file, statewarden};

const SLICES: Resource = Resource::new("discovery.k8s.io/v1", "endpointslices");

fn apply(namespace: &Namespace, object: &Value) -> Result<Outcome> {
    namespace.apply(&object.to_string(), &[])?.success()
}

fn check(status: i32, namespace: &Namespace, render: &Value) -> Result<Report> {
    let mut check = statewarden(namespace.plane(), &["check", "--live", "--deployer=kubectl", "-n", namespace.name()])?;
    Report::of(status, check.arg(file(render)?.path()))
}

fn wait_for_set(namespace: &Namespace, condition: impl Fn(&Value) -> bool) -> Result<Value> {
    namespace.wait_for(Resource::STATEFUL_SETS, "db", |set| {
        set["status"]["observedGeneration"] == set["metadata"]["generation"] && condition(&set["status"])
    })
}

fn wait_for_crash(namespace: &Namespace, pod: &str) -> Result<Value> {
    namespace.wait_for(Resource::PODS, pod, |pod| pod["status"]["containerStatuses"][0]["restartCount"] == 3)
}

fn replace_first_pod(namespace: &Namespace) -> Result<Value> {
    let old = namespace.get(Resource::PODS, "db-0")?;
    namespace.kubectl(&["delete", "pod", "db-0", "--wait=false"])?.success()?;
    namespace.wait_for(Resource::PODS, "db-0", |pod| uid(pod) != uid(&old))
}

/// The controller records a generation only after it has done what it means to do about it.
#[rstest]
fn the_cure_never_reaches_a_crashing_pod(#[values(Off, Bundled, Split)] policies: Policies) -> Result<()> {
    let namespace = policies.namespace("stuck")?;
    apply(&namespace, &set("db", 1, "app:1-crashing"))?;
    let crashing = wait_for_crash(&namespace, "db-0")?;
    wait_for_set(&namespace, |status| status["replicas"] == 1)?;

    let cure = set("db", 1, "app:2");
    assert_eq!(check(CLEAN, &namespace, &cure)?.findings(), ["warning rollout-stuck db"]);
    let answer = apply(&namespace, &cure)?;
    wait_for_set(&namespace, |status| status["updateRevision"] != status["currentRevision"])?;
    let pod = namespace.get(Resource::PODS, "db-0")?;
    assert!(uid(&pod) == uid(&crashing) && pod["metadata"]["deletionTimestamp"].is_null());

    if policies != Off {
        answer.saying("[rollout-stuck]")?.saying("CrashLoopBackOff")?.saying("delete pod db-0")?;
    }
    replace_first_pod(&namespace)?;
    rolled_out(&namespace, Resource::STATEFUL_SETS, "db").map(drop)
}

#[test]
fn a_parallel_set_replaces_its_crashing_pod() -> Result<()> {
    let namespace = Bundled.namespace("parallel")?;
    let parallel = |image| with(set("db", 1, image), json!({"spec": {"podManagementPolicy": "Parallel"}}));
    apply(&namespace, &parallel("app:1-crashing"))?;
    wait_for_crash(&namespace, "db-0")?;
    assert_quiet(apply(&namespace, &parallel("app:2"))?);
    rolled_out(&namespace, Resource::STATEFUL_SETS, "db").map(drop)
}

#[test]
fn without_a_partition_a_deleted_pod_comes_back_with_its_old_template() -> Result<()> {
    let namespace = Off.namespace("unpartitioned")?;
    let bare = |image| with(set("db", 2, image), json!({"spec": {"updateStrategy": {"type": "RollingUpdate"}}}));
    apply(&namespace, &bare("app:1"))?;
    rolled_out(&namespace, Resource::STATEFUL_SETS, "db")?;
    let fail = json!({"status": {"conditions": [{"type": "Ready", "status": "False"}]}});
    namespace.api().patch(&format!("{}/status", Resource::PODS.object(namespace.name(), "db-0")), &fail)?;
    wait_for_set(&namespace, |status| status["readyReplicas"] == 1)?;
    assert!(check(CLEAN, &namespace, &bare("app:2"))?.fix("rollout-stuck")?.contains("partition: 0"));

    // A node that takes no pod keeps the replacement from starting, and so from being rolled in its turn.
    for node in ["a", "b"] {
        namespace.kubectl(&["cordon", &format!("{}-{node}", namespace.name())])?.success()?;
    }
    let image_after_deleting = |manifest: &Value| {
        apply(&namespace, manifest)?;
        wait_for_set(&namespace, |_| true)?;
        anyhow::Ok(image(&replace_first_pod(&namespace)?).to_owned())
    };
    assert_eq!(image_after_deleting(&bare("app:2"))?, "app:1");
    let advised = with(bare("app:2"), json!({"spec": {"updateStrategy": {"rollingUpdate": {"partition": 0}}}}));
    assert_eq!(image_after_deleting(&advised)?, "app:2");
    Ok(())
}

fn hook(image: &str, policy: &str) -> Value {
    let pod = json!({"restartPolicy": "Never", "containers": [{"name": "job", "image": image}]});
    let annotations = json!({"helm.sh/hook": "pre-install,pre-upgrade", "helm.sh/hook-delete-policy": policy});
    json!({
        "apiVersion": "batch/v1", "kind": "Job", "metadata": {"name": "migrate", "annotations": annotations},
        "spec": {"backoffLimit": 0, "template": {"spec": pod}},
    })
}

#[rstest]
#[case::helm3(Helm3, "job:1", "already exists", Some("already exists"))]
#[case::helm4_changed(Helm4, "job:2", "cannot be changed", Some("field is immutable"))]
#[case::helm4_unchanged(Helm4, "job:1", "will not run it again", None)]
fn a_left_over_hook_fails_the_upgrade_or_does_not_run(
    #[case] client: Client,
    #[case] next_image: &str,
    #[case] prediction: &str,
    #[case] failure: Option<&str>,
) -> Result<()> {
    let namespace = Off.namespace("left-over")?;
    let release = ChartRelease::new(&namespace, client, "plain");
    let values = |hook: Value| file(json!({"manifests": hook.to_string()}));
    let deploy = |values: &tempfile::NamedTempFile| release.deploy(&["-f", &values.path().to_string_lossy()]);
    let check = |status, values: &tempfile::NamedTempFile| {
        let mut check =
            statewarden(namespace.plane(), &["helm", "-n", namespace.name(), ChartRelease::NAME, &release.chart])?;
        Report::of(
            status,
            check.args(["--ask-server", "-f"]).arg(values.path()).env("HELM_BIN", client.helm().program()?),
        )
    };
    deploy(&values(hook("job:1", "hook-failed"))?)?.success()?;
    let first_run = namespace.get(Resource::JOBS, "migrate")?;

    let next = values(hook(next_image, "hook-failed"))?;
    let report = check(FINDINGS, &next)?;
    assert_eq!(report.findings(), ["error hook-left-over migrate"]);
    assert!(report.message("hook-left-over")?.contains(prediction), "{report:#?}");
    match failure {
        Some(words) => deploy(&next)?.failure()?.saying(words)?,
        None => deploy(&next)?.success()?,
    };
    assert_eq!(uid(&namespace.get(Resource::JOBS, "migrate")?), uid(&first_run));

    let mended = values(hook(next_image, "hook-failed,before-hook-creation"))?;
    assert!(check(CLEAN, &mended)?.findings().is_empty());
    deploy(&mended)?.success()?;
    assert_ne!(uid(&namespace.get(Resource::JOBS, "migrate")?), uid(&first_run));
    Ok(())
}

fn endpoints(namespace: &Namespace) -> Result<usize> {
    Ok(namespace.list(SLICES)?.iter().map(|slice| items(&slice["endpoints"]).len()).sum())
}

#[rstest]
#[case::for_good("1", FINDINGS, "error")]
#[case::until_the_pods_are_replaced("2", CLEAN, "warning")]
fn a_service_loses_its_endpoints(#[case] label: &str, #[case] status: i32, #[case] severity: &str) -> Result<()> {
    let namespace = Off.namespace("selector")?;
    let release = |selected: &str, labelled: &str| {
        let spec = json!({"clusterIP": "None", "selector": {"app": "db", "release": selected}, "ports": [{"port": 1}]});
        // The set holds its pods back, so that the moment before the first is replaced lasts.
        let held = json!({"updateStrategy": {"type": "OnDelete"}, "template": {"metadata": {"labels": {"release": labelled}}}});
        let service = json!({"apiVersion": "v1", "kind": "Service", "metadata": {"name": "db"}, "spec": spec});
        list(&[service, with(set("db", 2, "app:1"), json!({"spec": held}))])
    };
    apply(&namespace, &release("1", "1"))?;
    wait_until("two endpoints", || Ok(endpoints(&namespace)? == 2))?;

    let findings = check(status, &namespace, &release("2", label))?.findings();
    assert!(findings.contains(&format!("{severity} service-loses-pods db")), "{findings:?}");
    apply(&namespace, &release("2", label))?;
    wait_until("no endpoints", || Ok(endpoints(&namespace)? == 0))
}

#[rstest]
#[case::without_a_probe(Value::Null, 3)]
#[case::with_one(json!({"tcpSocket": {"port": 2181}}), 1)]
fn members_that_are_slow_to_join_are_all_replaced_without_a_probe(
    #[case] probe: Value,
    #[case] down: u32,
) -> Result<()> {
    let namespace = Bundled.namespace("quorum")?;
    let ensemble = |image| {
        let mut ensemble = set("db", 3, image);
        ensemble["spec"]["template"]["spec"]["containers"][0]["readinessProbe"] = probe.clone();
        ensemble
    };
    apply(&namespace, &ensemble("zookeeper:3.9.2"))?;
    rolled_out(&namespace, Resource::STATEFUL_SETS, "db")?;

    let answer = apply(&namespace, &ensemble("zookeeper:3.9.3-slow"))?;
    assert_eq!(answer.stderr.contains("[quorum-at-risk]"), probe.is_null(), "{answer:#?}");
    wait_for_set(&namespace, |status| status["updatedReplicas"] == down)?;
    namespace.kubectl(&["scale", "statefulset/db", "--replicas=1"])?.success()?.saying("no majority").map(drop)
}

/// Argo Rollouts' controller is not run. The CRD stands in for it, to show that the webhook gets these requests.
#[test]
fn a_blue_green_rollout_on_one_disk_is_denied() -> Result<()> {
    let namespace = Bundled.namespace("argo")?;
    install_rollouts(&namespace)?;
    create_bound(&namespace, &claim("data", "1Gi"))?;
    let rollout = |strategy: Value| {
        let rollout = workload("Rollout", "web", json!([claim_volume("data")]));
        with(rollout, json!({"apiVersion": "argoproj.io/v1alpha1", "spec": {"strategy": strategy}}))
    };
    let denial = namespace.apply(&rollout(json!({"blueGreen": {"activeService": "web"}})).to_string(), &[])?;
    denial.failure()?.saying("[rwo-rollout-deadlock]")?;
    assert_quiet(apply(&namespace, &rollout(json!({"canary": {"maxSurge": 0, "maxUnavailable": 1}})))?);
    Ok(())
}
