//! Ordinary work finishes with every policy on, just as it does with none.

use anyhow::Result;
use rstest::rstest;
use serde_json::json;
use statewarden_e2e::control_plane::{Namespace, Outcome, Resource, is_terminating, name_of, wait_until};

use super::Policies::{self, Bundled, Off, Split, WithoutRbac};
use super::observe::{assert_quiet, image, live_uids, only_pod, requested_size, rolled_out, uid};
use super::release::ChartRelease;
use super::release::Client::{self, Helm3, Helm4, Kubectl};

/// Waits until the healthy chart's three pods run `tag`, and its hooks have cleaned up after themselves.
fn wait_until_healthy(namespace: &Namespace, tag: &str) -> Result<()> {
    rolled_out(namespace, Resource::DEPLOYMENTS, "web")?;
    rolled_out(namespace, Resource::STATEFUL_SETS, "db")?;
    namespace.wait_until_gone(Resource::CLAIMS, "scratch")?;
    let expected = ["db", "db", "web"].map(|name| format!("registry.example.com/{name}:{tag}"));
    wait_until(&format!("the pods to be {expected:?}"), || {
        Ok(namespace.list(Resource::PODS)?.iter().map(image).eq(&expected))
    })
}

fn install_healthy(namespace: &Namespace) -> Result<()> {
    ChartRelease::new(namespace, Helm4, "healthy").deploy(&[])?.success()?;
    wait_until_healthy(namespace, "1")
}

fn wait_for_no_pods(namespace: &Namespace) -> Result<()> {
    wait_until("the pods to go", || Ok(namespace.list(Resource::PODS)?.is_empty()))
}

#[rstest]
#[case::helm3_off(Off, Helm3)]
#[case::helm4_off(Off, Helm4)]
#[case::helm3(Bundled, Helm3)]
#[case::helm4(Bundled, Helm4)]
#[case::helm4_split(Split, Helm4)]
fn a_healthy_chart_installs_upgrades_rolls_back_and_uninstalls(
    #[case] policies: Policies,
    #[case] client: Client,
) -> Result<()> {
    let namespace = policies.namespace("lifecycle")?;
    let release = ChartRelease::new(&namespace, client, "healthy");
    assert_quiet(release.deploy(&[])?);
    wait_until_healthy(&namespace, "1")?;
    let claims = live_uids(&namespace, Resource::CLAIMS)?;

    assert_quiet(release.deploy(&["--set=tag=2"])?);
    wait_until_healthy(&namespace, "2")?;
    assert_quiet(release.helm(&["rollback", ChartRelease::NAME, "1"])?);
    wait_until_healthy(&namespace, "1")?;
    assert_eq!(live_uids(&namespace, Resource::CLAIMS)?, claims);

    release.helm(&["uninstall", ChartRelease::NAME])?.success()?;
    wait_for_no_pods(&namespace)?;
    namespace.wait_until_gone(Resource::CLAIMS, "web")?;
    assert_eq!(namespace.list(Resource::CLAIMS)?.iter().map(name_of).collect::<Vec<_>>(), ["data-db-0", "data-db-1"]);
    Ok(())
}

#[rstest]
fn workloads_scale_to_zero_and_back(#[values(Off, Bundled)] policies: Policies) -> Result<()> {
    let namespace = policies.namespace("to-zero")?;
    install_healthy(&namespace)?;
    let claims = live_uids(&namespace, Resource::CLAIMS)?;

    assert_quiet(namespace.kubectl(&["scale", "deployment/web", "statefulset/db", "--replicas=0"])?);
    wait_for_no_pods(&namespace)?;
    assert_quiet(namespace.kubectl(&["scale", "deployment/web", "--replicas=1"])?);
    assert_quiet(namespace.kubectl(&["scale", "statefulset/db", "--replicas=2"])?);
    wait_until_healthy(&namespace, "1")?;
    assert_eq!(live_uids(&namespace, Resource::CLAIMS)?, claims);
    Ok(())
}

#[rstest]
fn a_faulty_statefulset_older_than_the_policy_still_scales(#[values(Off, Bundled)] policies: Policies) -> Result<()> {
    let namespace = Off.namespace("older-set")?;
    // The policies would have refused this size, and each new replica's claim repeats it.
    ChartRelease::new(&namespace, Helm4, "database").deploy(&["--set=size=100m,versionLabel=true"])?.success()?;
    rolled_out(&namespace, Resource::STATEFUL_SETS, "db")?;
    policies.guard(&namespace)?;

    namespace.kubectl(&["scale", "statefulset/db", "--replicas=3"])?.success()?;
    namespace.kubectl(&["patch", "statefulset/db", "--patch", r#"{"spec": {"replicas": 4}}"#])?.success()?;
    assert_eq!(rolled_out(&namespace, Resource::STATEFUL_SETS, "db")?["status"]["readyReplicas"], 4);
    assert_eq!(requested_size(&namespace.get(Resource::CLAIMS, "data-db-3")?), "100m");
    Ok(())
}

#[rstest]
fn finalizers_can_be_removed_from_a_terminating_hook_claim(#[values(Off, Bundled)] policies: Policies) -> Result<()> {
    let namespace = Off.namespace("finalizers")?;
    ChartRelease::new(&namespace, Helm4, "migration").deploy(&[])?.success()?;
    only_pod(&namespace)?;
    let (api, claim) = (namespace.api(), Resource::CLAIMS.object(namespace.name(), "migration"));
    api.patch(&claim, &json!({"metadata": {"finalizers": ["example.com/backup", "kubernetes.io/pvc-protection"]}}))?;
    namespace.kubectl(&["delete", "pvc", "migration", "--wait=false"])?.success()?;
    policies.guard(&namespace)?;

    // First a person removes one, then Kubernetes removes its own.
    let remaining = api.patch(&claim, &json!({"metadata": {"finalizers": ["kubernetes.io/pvc-protection"]}}))?;
    assert!(is_terminating(&remaining));
    namespace.kubectl(&["delete", "deployment", "holder", "--cascade=foreground"])?.success()?;
    namespace.wait_until_gone(Resource::CLAIMS, "migration")
}

#[rstest]
fn a_namespace_of_protected_and_held_claims_can_be_deleted(#[values(Off, Bundled)] policies: Policies) -> Result<()> {
    let namespace = policies.namespace("clean-up")?;
    install_healthy(&namespace)?;
    namespace.apply(&ChartRelease::new(&namespace, Kubectl, "migration").render(&[])?, &[])?.success()?;
    rolled_out(&namespace, Resource::DEPLOYMENTS, "holder")?;
    let retention = json!({"spec": {"persistentVolumeClaimRetentionPolicy": {"whenDeleted": "Delete"}}});
    namespace.api().patch(&Resource::STATEFUL_SETS.object(namespace.name(), "db"), &retention)?;
    namespace.kubectl(&["label", "pvc,statefulset", "--all", "statewarden/protect=true"])?.success()?;
    for protected in ["pvc/web", "pvc/migration", "statefulset/db"] {
        let by_a_person = namespace.kubectl(&["delete", protected, "--dry-run=server"])?;
        assert_eq!(by_a_person.status.success(), policies == Off, "{protected}: {}", by_a_person.stderr);
    }

    namespace.kubectl(&["delete", "namespace", namespace.name()])?.success()?;
    assert_eq!(namespace.api().find(&Resource::NAMESPACES.object("", namespace.name()))?, None);
    Ok(())
}

/// Forces a frozen field's change, and returns kubectl's outcome and whether the set is still the same object.
fn force_a_frozen_field(namespace: &Namespace) -> Result<(Outcome, bool)> {
    let release = ChartRelease::new(namespace, Kubectl, "database");
    release.deploy(&[])?.success()?;
    let before = rolled_out(namespace, Resource::STATEFUL_SETS, "db")?;
    let forced = namespace.apply(&release.render(&["--set=size=2Gi"])?, &["--force"])?;
    let after = namespace.get(Resource::STATEFUL_SETS, "db")?;
    Ok((forced, uid(&after) == uid(&before) && !is_terminating(&after)))
}

#[test]
fn without_the_policy_apply_force_deletes_the_statefulset() -> Result<()> {
    let (forced, survived) = force_a_frozen_field(&Off.namespace("force")?)?;
    forced.success()?;
    assert!(!survived);
    Ok(())
}

#[test]
fn with_the_policy_apply_force_deletes_nothing() -> Result<()> {
    let namespace = Bundled.namespace("force")?;
    let (forced, survived) = force_a_frozen_field(&namespace)?;
    forced.failure()?.saying("[frozen-field-changed]")?;
    assert!(survived);
    assert_eq!(live_uids(&namespace, Resource::PODS)?.len(), 2);
    Ok(())
}

// The test host fails a request whose list would hang Kubewarden, and the webhook fails closed.
#[test]
fn without_rbac_requests_are_allowed_with_a_warning() -> Result<()> {
    const UNCHECKED: &str = "RBAC";
    let namespace = WithoutRbac.namespace("no-rbac")?;

    // This one needs to get a claim.
    ChartRelease::new(&namespace, Kubectl, "web").deploy(&[])?.success()?.saying(UNCHECKED)?;
    let deployment = rolled_out(&namespace, Resource::DEPLOYMENTS, "web")?;
    assert_eq!(deployment["spec"]["strategy"]["type"], "RollingUpdate");

    // This one needs to list pods.
    ChartRelease::new(&namespace, Helm4, "migration").deploy(&[])?.success()?;
    rolled_out(&namespace, Resource::DEPLOYMENTS, "holder")?;
    let deletion = namespace.kubectl(&["delete", "pvc", "migration", "--wait=false"])?;
    deletion.success()?.saying("[hook-claim-in-use]")?.saying(UNCHECKED)?;
    assert!(is_terminating(&namespace.get(Resource::CLAIMS, "migration")?));
    Ok(())
}
