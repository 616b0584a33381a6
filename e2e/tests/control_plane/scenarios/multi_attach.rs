//! A rolling update whose new pod needs the old pod's disk on another node.

use anyhow::{Context, Result};
use rstest::rstest;
use serde_json::{Value, json};
use statewarden_e2e::control_plane::{Namespace, Resource, is_terminating, name_of, text};

use super::Policies::{self, Bundled, Off, Split};
use super::observe::{event, image, only_pod, rolled_out, uid};
use super::release::ChartRelease;
use super::release::Client::{self, Helm3, Helm4, Kubectl};

const TO_RECREATE: [&str; 2] = ["--set", "strategy.type=Recreate"];

/// Installs the chart and cordons its pod's node, so that the next pod must go to the other one.
fn install_and_cordon(release: &ChartRelease) -> Result<Value> {
    release.deploy(&[])?.success()?;
    let pod = only_pod(release.namespace)?;
    release.namespace.kubectl(&["cordon", text(&pod["spec"]["nodeName"])])?.success()?;
    Ok(pod)
}

/// Upgrades the image, and returns the old pod once the new one is stuck behind it.
fn hang_a_rollout(release: &ChartRelease) -> Result<Value> {
    let namespace = release.namespace;
    let old = install_and_cordon(release)?;
    release.deploy(&["--set", "tag=2"])?.success()?;
    let refusal = event(namespace, "a Multi-Attach error", |event| text(&event["message"]).contains("Multi-Attach"))?;

    // Rollouts that complete report Multi-Attach too, in passing. This one's old pod is not being asked to leave.
    namespace.wait_for(Resource::DEPLOYMENTS, "web", |web| {
        web["status"]["replicas"] == 2 && web["status"]["availableReplicas"] == 1
    })?;
    assert!(!is_terminating(&namespace.get(Resource::PODS, name_of(&old))?));
    let new = namespace.get(Resource::PODS, text(&refusal["involvedObject"]["name"]))?;
    assert_eq!(new["status"]["phase"], "Pending");
    Ok(old)
}

fn assert_moved_on(namespace: &Namespace, old: &Value) -> Result<()> {
    let deployment = rolled_out(namespace, Resource::DEPLOYMENTS, "web")?;
    assert_eq!(deployment["spec"]["strategy"], json!({"type": "Recreate"}));
    let new = only_pod(namespace)?;
    assert_eq!(image(&new), "registry.example.com/web:2");
    assert_ne!(new["spec"]["nodeName"], old["spec"]["nodeName"]);
    Ok(())
}

#[test]
fn without_the_policy_the_rollout_hangs_until_its_deadline() -> Result<()> {
    let namespace = Off.namespace("multi-attach")?;
    let old = hang_a_rollout(&ChartRelease::new(&namespace, Helm4, "web"))?;

    let deadline = json!({"spec": {"progressDeadlineSeconds": 3}});
    namespace.api().patch(&Resource::DEPLOYMENTS.object(namespace.name(), "web"), &deadline)?;
    namespace.kubectl(&["rollout", "status", "deployment/web"])?.failure()?.saying("exceeded its progress deadline")?;
    let pods = namespace.list(Resource::PODS)?;
    let running = pods.iter().find(|pod| pod["status"]["phase"] == "Running").context("no pod runs")?;
    assert_eq!(uid(running), uid(&old));
    Ok(())
}

#[rstest]
#[case::helm3(Bundled, Helm3)]
#[case::helm4(Bundled, Helm4)]
#[case::kubectl_split(Split, Kubectl)]
fn with_the_policy_the_rollout_completes(#[case] policies: Policies, #[case] client: Client) -> Result<()> {
    let namespace = policies.namespace("multi-attach")?;
    let release = ChartRelease::new(&namespace, client, "web");
    let old = install_and_cordon(&release)?;
    release.deploy(&["--set", "tag=2"])?.success()?;
    assert_moved_on(&namespace, &old)
}

#[rstest]
fn with_the_policy_an_older_deployment_completes_too(#[values(Helm3, Helm4)] client: Client) -> Result<()> {
    let namespace = Off.namespace("multi-attach")?;
    let release = ChartRelease::new(&namespace, client, "web");
    let old = install_and_cordon(&release)?;
    assert_eq!(namespace.get(Resource::DEPLOYMENTS, "web")?["spec"]["strategy"]["type"], "RollingUpdate");

    Bundled.guard(&namespace)?;
    release.deploy(&["--set", "tag=2"])?.success()?.saying("[rwo-rollout-deadlock]")?;
    assert_moved_on(&namespace, &old)
}

#[test]
fn without_the_policy_helm_4_cannot_switch_to_recreate() -> Result<()> {
    let namespace = Off.namespace("to-recreate")?;
    let release = ChartRelease::new(&namespace, Helm4, "web");
    release.deploy(&[])?.success()?;

    release.deploy(&TO_RECREATE)?.failure()?.saying("spec.strategy.rollingUpdate: Forbidden")?;
    assert_eq!(namespace.get(Resource::DEPLOYMENTS, "web")?["spec"]["strategy"]["type"], "RollingUpdate");
    Ok(())
}

#[test]
fn with_the_policy_helm_4_switches_to_recreate_and_frees_a_hung_rollout() -> Result<()> {
    let namespace = Off.namespace("to-recreate")?;
    let release = ChartRelease::new(&namespace, Helm4, "web");
    let old = hang_a_rollout(&release)?;

    Bundled.guard(&namespace)?;
    let upgrade = release.deploy(&[&TO_RECREATE[..], &["--set", "tag=2"]].concat())?;
    upgrade.success()?.saying("[recreate-keeps-rolling-update]")?;
    assert_moved_on(&namespace, &old)
}
