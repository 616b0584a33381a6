//! A chart that brings the next major version of PostgreSQL. The simulated kubelet starts any image, and
//! `e2e/tests/engines/` shows what the real server does.

use anyhow::Result;
use rstest::rstest;
use statewarden_e2e::control_plane::{Namespace, Resource};

use super::Policies::{self, Bundled, Off, Split};
use super::observe::{assert_quiet, image, only_pod, rolled_out, uid};
use super::release::ChartRelease;
use super::release::Client::{self, Helm3, Helm4};

const TO_17: &str = "--set-string=tag=17.2";
const DECLARED_17: &str = "--set-string=annotations.statewarden/data-version=17";
const DENIAL: &str = "denied the request: [engine-step-fails]";

fn installed<'a>(namespace: &'a Namespace<'a>, client: Client) -> Result<ChartRelease<'a>> {
    let release = ChartRelease::new(namespace, client, "postgres");
    assert_quiet(release.deploy(&[])?);
    rolled_out(namespace, Resource::STATEFUL_SETS, "db")?;
    Ok(release)
}

fn running_image(namespace: &Namespace) -> Result<String> {
    rolled_out(namespace, Resource::STATEFUL_SETS, "db")?;
    Ok(image(&only_pod(namespace)?).to_owned())
}

#[test]
fn without_the_policy_the_new_version_gets_the_old_data() -> Result<()> {
    let namespace = Off.namespace("major")?;
    installed(&namespace, Helm4)?.deploy(&[TO_17])?.success()?;
    assert_eq!(running_image(&namespace)?, "postgres:17.2");
    Ok(())
}

#[rstest]
#[case::helm3(Bundled, Helm3)]
#[case::helm4_split(Split, Helm4)]
fn an_atomic_upgrade_is_denied_before_any_pod_restarts(
    #[case] policies: Policies,
    #[case] client: Client,
) -> Result<()> {
    let namespace = policies.namespace("major")?;
    let release = installed(&namespace, client)?;
    let pod = only_pod(&namespace)?;

    release.deploy(&[TO_17, "--atomic"])?.failure()?.saying(DENIAL)?.saying("has been rolled back")?;

    assert_eq!(namespace.get(Resource::STATEFUL_SETS, "db")?["metadata"]["generation"], 1);
    assert_eq!(uid(&only_pod(&namespace)?), uid(&pod));
    Ok(())
}

/// The new version even counts as ready here, which is the strongest case for a denial that a rollback can meet.
#[rstest]
fn the_rollback_of_a_waived_upgrade_goes_through(#[values(Helm3, Helm4)] client: Client) -> Result<()> {
    let namespace = Bundled.namespace("waived")?;
    let release = installed(&namespace, client)?;
    release.deploy(&[TO_17, "--set=annotations.statewarden/ignore=engine-step-fails"])?.success()?;
    assert_eq!(running_image(&namespace)?, "postgres:17.2");

    release.helm(&["rollback", ChartRelease::NAME])?.success()?.saying("[engine-step-fails]")?;
    assert_eq!(running_image(&namespace)?, "postgres:16.4");
    Ok(())
}

#[test]
fn a_declared_version_lets_exactly_one_step_pass() -> Result<()> {
    let namespace = Bundled.namespace("declared")?;
    let release = installed(&namespace, Helm4)?;
    let to_18 = ["--set-string=tag=18.1", DECLARED_17];
    release.deploy(&to_18)?.failure()?.saying(DENIAL)?;

    assert_quiet(release.deploy(&[TO_17, DECLARED_17])?);
    assert_eq!(running_image(&namespace)?, "postgres:17.2");

    release.deploy(&to_18)?.failure()?.saying(DENIAL)?;
    assert_eq!(running_image(&namespace)?, "postgres:17.2");
    Ok(())
}
