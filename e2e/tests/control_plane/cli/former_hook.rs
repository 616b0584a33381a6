//! A PVC that stops being a hook, which Helm has not marked as the release's.

use anyhow::Result;
use rstest::rstest;
use serde_json::{Value, json};
use statewarden_e2e::control_plane::Helm::{self, V3, V4};
use statewarden_e2e::control_plane::Resource;

use super::objects::{claim, create, wait_until_bound, with};
use super::plain::Plain;
use super::{CLEAN, COULD_NOT_RUN, FINDINGS, NONE, exits};

/// With the PVC's uid.
fn unhooked(helm: Helm) -> Result<(Plain, Value)> {
    let hook = json!({"metadata": {"annotations": {"helm.sh/hook": "pre-install,pre-upgrade"}}});
    let release = Plain::installed(helm, &[with(claim("data", "1Gi"), hook)], &[])?;
    wait_until_bound(&release.namespace, "data")?;
    let uid = uid(&release)?;
    Ok((release.rendering(&[claim("data", "1Gi")])?, uid))
}

fn uid(release: &Plain) -> Result<Value> {
    Ok(release.namespace.get(Resource::CLAIMS, "data")?["metadata"]["uid"].take())
}

#[rstest]
fn helm_refuses_it_until_the_fix_is_followed(#[values(V3, V4)] helm: Helm) -> Result<()> {
    let (release, before) = unhooked(helm)?;
    release.upgrade(&[])?.failure()?.saying("cannot be imported into the current release")?;
    assert_eq!(release.check(FINDINGS, &["--ask-server"])?.findings(), ["error hook-left-over data"]);

    let plane = release.namespace.plane();
    release.check(FINDINGS, &[])?.run_fix("hook-left-over", plane, plane.kubeconfig())?;
    assert_eq!(release.check(CLEAN, &["--ask-server"])?.findings(), NONE);
    release.upgrade(&[])?.success()?;
    assert_eq!(release.check(CLEAN, &[])?.findings(), NONE);
    release.upgrade(&[])?.success()?;
    assert_eq!(uid(&release)?, before);
    Ok(())
}

#[rstest]
fn helm_takes_it_when_told_to(#[values(V3, V4)] helm: Helm) -> Result<()> {
    let (release, before) = unhooked(helm)?;
    assert_eq!(release.check(CLEAN, &["--take-ownership", "--ask-server"])?.findings(), NONE);
    release.upgrade(&["--take-ownership"])?.success()?;
    assert_eq!(release.check(CLEAN, &[])?.findings(), NONE);
    release.upgrade(&[])?.success()?;
    assert_eq!(uid(&release)?, before);
    Ok(())
}

#[rstest]
fn a_refusal_that_no_finding_explains_is_passed_on(#[values(V3, V4)] helm: Helm) -> Result<()> {
    let (release, _) = unhooked(helm)?;
    let foreign = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "foreign"}});
    create(&release.namespace, Resource::CONFIG_MAPS, &foreign)?;
    let release = release.rendering(&[foreign, claim("data", "1Gi")])?;
    exits(COULD_NOT_RUN, &release.command(&["helm"])?)?.saying("ConfigMap \"foreign\"").map(drop)
}

#[test]
fn migrate_takes_its_flags_before_the_word_helm_too() -> Result<()> {
    let (release, before) = unhooked(V4)?;
    exits(COULD_NOT_RUN, &release.command(&["migrate", "--abort", "--context=other", "helm"])?)?
        .saying("--kube-context")?;
    exits(CLEAN, release.command(&["migrate", "--yes", "--timeout", "2m", "helm"])?.arg("--set=unused=helm"))?;
    release.upgrade(&[])?.success()?;
    assert_eq!(uid(&release)?, before);
    Ok(())
}

#[test]
fn a_folder_named_helm_is_still_a_path() -> Result<()> {
    let (namespace, folder) = (super::namespace("helm-folder")?, tempfile::tempdir()?);
    std::fs::create_dir(folder.path().join("helm"))?;
    let mut migrate = super::statewarden(namespace.plane(), &["migrate", "--dry-run", "helm", "-n", namespace.name()])?;
    exits(COULD_NOT_RUN, migrate.current_dir(&folder))?.saying("no Kubernetes objects in helm").map(drop)
}
