//! Upgrades that edit a StatefulSet's claim template, which the API server refuses without naming the field.

use anyhow::Result;
use rstest::rstest;
use statewarden_e2e::control_plane::{Outcome, Resource, name_of};

use super::Policies::{self, Bundled, Off, Split};
use super::observe::{capacity, image, live_uids, requested_size, rolled_out, uid};
use super::release::ChartRelease;
use super::release::Client::{self, Helm3, Helm4, Kubectl};

const SERVERS_REFUSAL: &str = "updates to statefulset spec for fields other than";
const VERSION_LABEL: &str = "--set=versionLabel=true";
const LARGER: &str = "--set=size=2Gi";

/// Installs version 1.0.0 of the chart, with its version in the claim template, and upgrades to 1.1.0.
fn upgrade_the_chart(release: ChartRelease) -> Result<Outcome> {
    release.deploy(&[VERSION_LABEL])?.success()?;
    rolled_out(release.namespace, Resource::STATEFUL_SETS, "db")?;

    let packages = tempfile::tempdir()?;
    let destination = packages.path().to_string_lossy();
    release.helm(&["package", &release.chart, "--version=1.1.0", "--destination", &destination])?.success()?;
    ChartRelease { chart: format!("{destination}/database-1.1.0.tgz"), ..release }.deploy(&[VERSION_LABEL])
}

#[rstest]
fn without_the_policy_a_version_label_fails_the_upgrade(#[values(Helm3, Helm4)] client: Client) -> Result<()> {
    let namespace = Off.namespace("version-label")?;
    upgrade_the_chart(ChartRelease::new(&namespace, client, "database"))?.failure()?.saying(SERVERS_REFUSAL)?;

    let set = namespace.get(Resource::STATEFUL_SETS, "db")?;
    assert_eq!(image(&set["spec"]["template"]), "registry.example.com/db:1.0.0");
    Ok(())
}

#[rstest]
#[case::helm3(Bundled, Helm3)]
#[case::helm4(Bundled, Helm4)]
#[case::kubectl_split(Split, Kubectl)]
fn with_the_policy_a_version_label_is_kept_and_the_upgrade_succeeds(
    #[case] policies: Policies,
    #[case] client: Client,
) -> Result<()> {
    let namespace = policies.namespace("version-label")?;
    upgrade_the_chart(ChartRelease::new(&namespace, client, "database"))?
        .success()?
        .saying("[frozen-field-changed]")?;

    let set = rolled_out(&namespace, Resource::STATEFUL_SETS, "db")?;
    assert_eq!(set["spec"]["volumeClaimTemplates"][0]["metadata"]["labels"]["helm.sh/chart"], "database-1.0.0");
    let pods = namespace.list(Resource::PODS)?;
    assert_eq!(pods.iter().map(image).collect::<Vec<_>>(), ["registry.example.com/db:1.1.0"; 2]);
    Ok(())
}

#[test]
fn without_the_policy_a_size_change_fails_unexplained() -> Result<()> {
    let namespace = Off.namespace("larger")?;
    let release = ChartRelease::new(&namespace, Helm4, "database");
    release.deploy(&[])?.success()?;
    rolled_out(&namespace, Resource::STATEFUL_SETS, "db")?;

    let refusal = release.deploy(&[LARGER])?.failure()?.saying(SERVERS_REFUSAL)?;
    assert!(!refusal.stderr.contains("volumeClaimTemplates"), "{}", refusal.stderr);
    assert_eq!(namespace.list(Resource::CLAIMS)?.iter().map(requested_size).collect::<Vec<_>>(), ["1Gi"; 2]);
    Ok(())
}

#[rstest]
fn with_the_policy_the_printed_commands_grow_the_claims_under_running_pods(
    #[values(Helm3, Helm4, Kubectl)] client: Client,
) -> Result<()> {
    let namespace = Bundled.namespace("larger")?;
    let release = ChartRelease::new(&namespace, client, "database");
    release.deploy(&[])?.success()?;
    rolled_out(&namespace, Resource::STATEFUL_SETS, "db")?;
    let (pods, claims) = (live_uids(&namespace, Resource::PODS)?, live_uids(&namespace, Resource::CLAIMS)?);

    let denial = release.deploy(&[LARGER])?.failure()?.saying("[frozen-field-changed]")?;
    let denial = denial.saying("spec.volumeClaimTemplates[0].spec.resources.requests.storage")?;
    release.run_printed_commands(&denial)?;
    release.deploy(&[LARGER])?.success()?;

    let set = rolled_out(&namespace, Resource::STATEFUL_SETS, "db")?;
    assert_eq!(requested_size(&set["spec"]["volumeClaimTemplates"][0]), "2Gi");
    for claim in ["data-db-0", "data-db-1"] {
        namespace.wait_for(Resource::CLAIMS, claim, |claim| capacity(claim) == "2Gi")?;
    }
    assert_eq!(live_uids(&namespace, Resource::CLAIMS)?, claims);
    assert_eq!(live_uids(&namespace, Resource::PODS)?, pods);
    for pod in namespace.list(Resource::PODS)? {
        assert_eq!(pod["metadata"]["ownerReferences"][0]["uid"], uid(&set), "{} was not adopted", name_of(&pod));
    }
    Ok(())
}
