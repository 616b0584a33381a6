//! A resize that fails in the storage system, and a claim that an autoresizer has grown past its manifest.

use anyhow::Result;
use rstest::rstest;
use serde_json::json;
use statewarden_e2e::control_plane::{Namespace, Outcome, RESIZE_ERROR, Resource, items};

use super::Policies::{self, Bundled, Off, Split};
use super::observe::{assert_quiet, capacity, requested_size};
use super::release::ChartRelease;
use super::release::Client::{self, Helm3, Helm4, Kubectl};

const AUTORESIZED: &str = r"--set=claimAnnotations.resize\.topolvm\.io/storage_limit=50Gi";

fn request(namespace: &Namespace, size: &str) -> Result<Outcome> {
    let patch = json!({"spec": {"resources": {"requests": {"storage": size}}}});
    namespace.kubectl(&["patch", "pvc", "web", "--field-manager=resizer", "--patch", &patch.to_string()])
}

fn wait_for_capacity(namespace: &Namespace, size: &str) -> Result<()> {
    namespace.wait_for(Resource::CLAIMS, "web", |claim| capacity(claim) == size).map(drop)
}

/// Asks a 10Gi claim for more than the driver can give.
fn fail_a_resize(namespace: &Namespace) -> Result<()> {
    ChartRelease::new(namespace, Kubectl, "web").deploy(&[])?.success()?;
    wait_for_capacity(namespace, "10Gi")?;
    request(namespace, "200Gi")?.success()?;
    namespace.wait_for(Resource::CLAIMS, "web", |claim| {
        items(&claim["status"]["conditions"]).iter().any(|condition| condition["type"] == "ControllerResizeError")
    })?;
    Ok(())
}

/// Installs a 10Gi claim, grows it as an autoresizer would, and upgrades with a manifest that still says 10Gi.
fn upgrade_after_growth(release: &ChartRelease) -> Result<Outcome> {
    release.deploy(&[AUTORESIZED])?.success()?;
    wait_for_capacity(release.namespace, "10Gi")?;
    request(release.namespace, "11Gi")?.success()?;
    wait_for_capacity(release.namespace, "11Gi")?;
    match release.client {
        // Without this flag, server-side apply reports a conflict before any webhook is called.
        Helm4 => release.deploy(&[AUTORESIZED, "--set=tag=2", "--force-conflicts"]),
        _ => release.deploy(&[AUTORESIZED, "--set=tag=2"]),
    }
}

#[test]
fn without_the_policy_a_failed_resize_is_grown_further_in_silence() -> Result<()> {
    let namespace = Off.namespace("stalled")?;
    fail_a_resize(&namespace)?;

    assert_quiet(request(&namespace, "300Gi")?);
    let claim = namespace.get(Resource::CLAIMS, "web")?;
    assert_eq!((requested_size(&claim), capacity(&claim)), ("300Gi", "10Gi"));
    Ok(())
}

#[rstest]
fn with_the_policy_a_failed_resize_is_reported_with_its_way_out(
    #[values(Bundled, Split)] policies: Policies,
) -> Result<()> {
    let namespace = policies.namespace("stalled")?;
    fail_a_resize(&namespace)?;

    let report = request(&namespace, "300Gi")?.success()?.saying("[resize-stalled]")?.saying(RESIZE_ERROR)?;
    report.saying("may be lowered to anything above 10Gi")?;
    assert_quiet(request(&namespace, "20Gi")?);
    wait_for_capacity(&namespace, "20Gi")
}

#[rstest]
fn without_the_policy_an_autoresized_claim_fails_the_next_apply(
    #[values(Helm3, Helm4, Kubectl)] client: Client,
) -> Result<()> {
    let namespace = Off.namespace("autoresized")?;
    upgrade_after_growth(&ChartRelease::new(&namespace, client, "web"))?.failure()?.saying("can not be less than")?;

    assert_eq!(namespace.get(Resource::CLAIMS, "web")?["metadata"]["labels"]["tag"], "1");
    Ok(())
}

#[rstest]
fn with_the_policy_an_autoresized_claim_survives_the_next_apply(
    #[values(Helm3, Helm4, Kubectl)] client: Client,
) -> Result<()> {
    let namespace = Bundled.namespace("autoresized")?;
    upgrade_after_growth(&ChartRelease::new(&namespace, client, "web"))?.success()?.saying("[resize-shrink]")?;

    let claim = namespace.get(Resource::CLAIMS, "web")?;
    assert_eq!(claim["metadata"]["labels"]["tag"], "2");
    assert_eq!((requested_size(&claim), capacity(&claim)), ("11Gi", "11Gi"));
    Ok(())
}
