//! An upgrade that deletes a hook's claim while a pod holds it.

use anyhow::Result;
use rstest::rstest;
use serde_json::Value;
use statewarden_e2e::control_plane::{Namespace, Resource, is_terminating, name_of, text, wait_until};

use super::Policies::{self, Bundled, Off, Split};
use super::observe::{assert_quiet, live_uids, only_pod, uid};
use super::release::ChartRelease;
use super::release::Client::{self, Helm3, Helm4};

/// How long Helm waits for a deletion that never finishes.
const BRIEFLY: &str = "--timeout=5s";
const HELD_BY_JOB: &str = "--set=holder=Job";
const HELD_BY_DEPLOYMENT: &str = "--set=holder=Deployment";

/// Installs the chart, and returns the claim once its pod has started.
fn install(release: &ChartRelease, holder: &str) -> Result<Value> {
    release.deploy(&[holder])?.success()?;
    if holder == HELD_BY_DEPLOYMENT {
        only_pod(release.namespace)?;
    }
    release.namespace.get(Resource::CLAIMS, "migration")
}

fn assert_data_goes_with_the_pod(namespace: &Namespace, claim: &Value) -> Result<()> {
    assert!(is_terminating(&namespace.get(Resource::CLAIMS, "migration")?));
    namespace.kubectl(&["delete", "pods", "--all"])?.success()?;
    namespace.wait_until_gone(Resource::CLAIMS, "migration")?;
    let volume = Resource::VOLUMES.object("", text(&claim["spec"]["volumeName"]));
    wait_until("the volume to go", || Ok(namespace.api().find(&volume)?.is_none()))
}

#[rstest]
#[case::running_pod(HELD_BY_DEPLOYMENT)]
#[case::finished_pod(HELD_BY_JOB)]
fn without_the_policy_helm_3_fails_and_the_claim_is_lost(#[case] holder: &str) -> Result<()> {
    let namespace = Off.namespace("hook-claim")?;
    let release = ChartRelease::new(&namespace, Helm3, "migration");
    let claim = install(&release, holder)?;

    release.deploy(&[holder, BRIEFLY])?.failure()?.saying("pre-upgrade hooks failed")?;
    assert_data_goes_with_the_pod(&namespace, &claim)
}

#[test]
fn without_the_policy_helm_4_succeeds_and_the_claim_is_lost() -> Result<()> {
    let namespace = Off.namespace("hook-claim")?;
    let release = ChartRelease::new(&namespace, Helm4, "migration");
    let claim = install(&release, HELD_BY_DEPLOYMENT)?;

    release.deploy(&[HELD_BY_DEPLOYMENT])?.success()?;
    assert_data_goes_with_the_pod(&namespace, &claim)
}

#[rstest]
#[case::helm3_running_pod(Bundled, Helm3, HELD_BY_DEPLOYMENT)]
#[case::helm3_finished_pod(Bundled, Helm3, HELD_BY_JOB)]
#[case::helm4_running_pod(Bundled, Helm4, HELD_BY_DEPLOYMENT)]
#[case::helm4_finished_pod_split(Split, Helm4, HELD_BY_JOB)]
fn with_the_policy_the_claim_survives_and_the_message_says_why(
    #[case] policies: Policies,
    #[case] client: Client,
    #[case] holder: &str,
) -> Result<()> {
    let namespace = policies.namespace("hook-claim")?;
    let release = ChartRelease::new(&namespace, client, "migration");
    let before = install(&release, holder)?;
    let pod = &namespace.list(Resource::PODS)?[0];

    release.deploy(&[holder])?.failure()?.saying("[hook-claim-in-use]")?.saying(name_of(pod))?;
    let after = namespace.get(Resource::CLAIMS, "migration")?;
    assert_eq!(uid(&after), uid(&before));
    assert!(!is_terminating(&after));
    Ok(())
}

#[rstest]
fn with_the_policy_the_printed_commands_make_it_an_ordinary_claim(
    #[values(Helm3, Helm4)] client: Client,
) -> Result<()> {
    let namespace = Bundled.namespace("hook-claim")?;
    let release = ChartRelease::new(&namespace, client, "migration");
    let claim = install(&release, HELD_BY_DEPLOYMENT)?;
    release.run_printed_commands(&release.deploy(&[])?.failure()?)?;

    // The first upgrade adopts the claim, and the second shows that it is no longer treated as a hook.
    for _ in 0..2 {
        assert_quiet(release.deploy(&["--set=claimIsHook=false"])?);
        assert_eq!(live_uids(&namespace, Resource::CLAIMS)?, [uid(&claim)]);
    }
    Ok(())
}
