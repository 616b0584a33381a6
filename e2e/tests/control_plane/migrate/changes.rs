//! Each kind of change is migrated and then deployed, with the policies in protect mode.

use anyhow::Result;
use rstest::rstest;
use serde_json::{Value, json};
use statewarden_e2e::control_plane::{Resource, items, text};

use super::objects::*;
use super::site::{Site, Tool, Tool::*};
use crate::cli::{CLEAN, FINDINGS, exits, file};
use crate::scenarios::Policies;

fn guarded(tool: Tool, objects: &[Value]) -> Result<Site> {
    Site::new(tool, Policies::Bundled, objects)
}

fn capacity(site: &Site, claim: &str) -> Result<Value> {
    Ok(site.namespace.get(Resource::CLAIMS, claim)?["status"]["capacity"]["storage"].take())
}

/// Migrates, deploys and finishes. `check` has to object before, and no more after.
fn carry_out(site: &mut Site, objects: &[Value], flags: &[&str]) -> Result<String> {
    let volumes = site.mounted()?;
    site.want(objects)?;
    let report = exits(FINDINGS, &site.on_renders(&["check", "--live"])?)?.stdout;
    assert!(report.contains("statewarden migrate /"), "{report}");
    let said = site.migrate(flags)?;
    exits(CLEAN, &site.on_renders(&["check", "--live"])?)?;
    site.deploy()?;
    if said.contains("This is an outage") {
        assert_eq!(site.policy_of(&volumes[0])?, "Retain");
    }
    site.take_up("--resume")?;
    site.ensure_settled_on(&volumes)?;
    Ok(said)
}

#[rstest]
fn frozen_fields_change_under_the_running_pods(
    #[values(Helm3, Helm4, ClientSide, ServerSide)] tool: Tool,
) -> Result<()> {
    let old = edited(set("db", "data"), &[deleting_claims()]);
    let mut site = guarded(tool, std::slice::from_ref(&old))?;
    let pods = site.pod_uids()?;
    let edits = [
        (SIZE, json!("2Gi")),
        ("/spec/volumeClaimTemplates/0/metadata/labels", json!({"tier": "gold"})),
        ("/spec/serviceName", json!("db-headless")),
        ("/spec/podManagementPolicy", json!("Parallel")),
    ];
    let new = edited(old, &edits);
    let said = carry_out(&mut site, std::slice::from_ref(&new), &[])?;
    assert!(said.contains("No pod of StatefulSet"), "{said}");
    assert_eq!(site.pod_uids()?, pods);
    assert_eq!([capacity(&site, "data-db-0")?, capacity(&site, "data-db-1")?], ["2Gi", "2Gi"]);

    // The deployer can change, and remove, what it could before.
    let later =
        [(IMAGE, json!("example.com/store:2")), ("/spec/replicas", json!(3)), (deleting_claims().0, Value::Null)];
    site.want(&[edited(new, &later)])?.deploy()?;
    let live = site.namespace.get(Resource::STATEFUL_SETS, "db")?;
    assert_eq!(live["spec"]["persistentVolumeClaimRetentionPolicy"]["whenDeleted"], "Retain");
    Ok(())
}

#[rstest]
fn a_count_that_the_manifest_omits_stays(#[values(Helm3, Helm4, ClientSide, ServerSide)] tool: Tool) -> Result<()> {
    let unscaled = edited(set("db", "data"), &[deleting_claims(), ("/spec/replicas", Value::Null)]);
    // Helm 3 reads the count in its own record, so there it was never written.
    let mut site =
        guarded(tool, &[edited(unscaled.clone(), &[("/spec/replicas", json!((tool != Helm3).then_some(2)))])])?;
    site.namespace.kubectl(&["scale", "statefulset/db", "--replicas=2"])?.success()?;
    let pods = site.pod_uids()?;
    carry_out(&mut site, &[edited(unscaled, &[(SIZE, json!("2Gi"))])], &[])?;
    site.redeploy()?;
    assert_eq!(site.pod_uids()?, pods);
    Ok(())
}

#[rstest]
fn a_selector_restarts_pods_only_if_it_misses_them(#[values(Helm3, Helm4)] tool: Tool) -> Result<()> {
    let labels = ("/spec/template/metadata/labels", json!({"app": "db", "part": "store"}));
    let mut site = guarded(tool, &[edited(set("db", "data"), &[labels])])?;
    let pods = site.pod_uids()?;
    carry_out(&mut site, &[labelled(set("db", "data"), json!({"app": "db", "part": "store"}))], &[])?;
    assert_eq!(site.pod_uids()?, pods);

    let said = carry_out(&mut site, &[labelled(set("db", "data"), json!({"app": "store", "role": "main"}))], &[])?;
    assert!(said.contains("they are replaced"), "{said}");
    assert!(site.pod_uids()?.iter().all(|uid| !pods.contains(uid)));
    Ok(())
}

#[rstest]
fn a_renamed_set_or_template_keeps_each_ordinals_volume(
    #[values(Helm3, Helm4, ServerSide)] tool: Tool,
    #[values(("store", "data"), ("db", "disk"))] (name, template): (&str, &str),
) -> Result<()> {
    let mut site = guarded(tool, &[edited(set("db", "data"), &[("/spec/replicas", json!(3))])])?;
    let spare = site.volume_of("data-db-2")?;
    site.want(&[set("db", "data")])?.deploy()?;
    let said = carry_out(&mut site, &[edited(set(name, template), &[(SIZE, json!("2Gi"))])], &[])?;
    assert!(said.contains("This is an outage"), "{said}");
    assert_eq!(site.volume_of(&format!("{template}-{name}-2"))?, spare);
    assert_eq!(capacity(&site, &format!("{template}-{name}-1"))?, "2Gi");
    assert_eq!(site.namespace.list(Resource::CLAIMS)?.len(), 3);
    Ok(())
}

#[rstest]
fn a_protected_set_that_owns_its_claims_is_renamed(#[values(Helm3, Helm4)] tool: Tool) -> Result<()> {
    let protected = ("/spec/volumeClaimTemplates/0/metadata/labels", json!({"statewarden/protect": "true"}));
    let mut site = guarded(tool, &[edited(set("db", "data"), &[deleting_claims(), protected])])?;
    let new = [edited(set("store", "data"), &[deleting_claims(), ("/spec/replicas", Value::Null)])];
    site.want(&new)?.refuses(&[], &["is protected", "--allow-protected"])?;
    carry_out(&mut site, &new, &["--allow-protected"])?;
    let claim = site.namespace.get(Resource::CLAIMS, "data-store-1")?;
    assert_eq!(claim["metadata"]["labels"], json!({"app": "store", "statewarden/protect": "true"}));
    Ok(())
}

#[rstest]
fn a_renamed_claim_is_the_deployers_own(#[values(Helm3, Helm4, ClientSide, ServerSide)] tool: Tool) -> Result<()> {
    let mut site = guarded(tool, &web("data"))?;
    carry_out(&mut site, &web("files"), &[])?;
    let grown = edited(claim("files"), &[("/spec/resources/requests/storage", json!("3Gi"))]);
    site.want(&[grown, deployment("web", "files")])?.deploy()?;
    site.namespace
        .wait_for(Resource::CLAIMS, "files", |claim| claim["status"]["capacity"]["storage"] == "3Gi")
        .map(drop)
}

#[rstest]
fn a_deployment_becomes_a_set(#[values(Helm3, Helm4)] tool: Tool) -> Result<()> {
    let mut site = guarded(tool, &web("data"))?;
    carry_out(&mut site, &[edited(set("web", "data"), &[("/spec/replicas", json!(1))])], &[]).map(drop)
}

#[rstest]
fn a_release_gets_another_name(#[values(Helm3, Helm4)] tool: Tool) -> Result<()> {
    let mut site = guarded(tool, &web("data"))?;
    let (volumes, old) = (site.mounted()?, file(site.release().helm(&["get", "manifest", "app"])?.success()?.stdout)?);
    let new = [claim("shop-data"), deployment("shop-web", "shop-data")];
    exits(CLEAN, &site.want(&new)?.on_chart("shop", &["--yes", "--from", &old.path().to_string_lossy()])?)?;

    let (release, manifests) = (site.release(), file(format!("{}\n---\n{}", new[0], new[1]))?);
    release
        .helm(&["install", "shop", &release.chart, &format!("--set-file=manifests={}", manifests.path().display())])?
        .success()?;
    release.helm(&["uninstall", "app"])?.success()?;
    site.take_up("--resume")?;
    site.ensure_settled_on(&volumes)
}

#[rstest]
fn a_release_adopts_its_hook_claim(#[values(Helm3, Helm4)] tool: Tool) -> Result<()> {
    let hook = edited(claim("data"), &[("/metadata/annotations", json!({"helm.sh/hook": "pre-install,pre-upgrade"}))]);
    let mut site = guarded(tool, &[hook.clone(), deployment("web", "data")])?;
    let (volumes, pods) = (site.mounted()?, site.pod_uids()?);
    site.want(&[hook, deployment("web", "data")])?
        .refuses(&[], &["hook-claim-recreated", "removing its hook annotations"])?;

    site.want(&web("data"))?.migrate(&[])?;
    site.deploy()?;
    site.take_up("--resume")?;
    site.redeploy()?;
    site.ensure_settled_on(&volumes)?;
    assert_eq!(site.pod_uids()?, pods);
    Ok(())
}

#[test]
fn a_wait_has_a_limit_and_says_what_it_is_for() -> Result<()> {
    let mut site = Site::new(Helm4, Policies::Off, &[set("db", "data")])?;
    let (pods, set_uid) =
        (site.pod_uids()?, site.namespace.get(Resource::STATEFUL_SETS, "db")?["metadata"]["uid"].take());
    site.want(&[edited(set("db", "data"), &[(SIZE, json!("200Gi"))])])?;
    exits(2, &site.on_renders(&["migrate", "--yes", "--timeout=1s"])?)?
        .saying("gave up after 1s of waiting for the driver to grow PVC data-db-0")?;
    let has_failed =
        |claim: &Value| items(&claim["status"]["conditions"]).iter().any(|it| text(&it["type"]).ends_with("Error"));
    site.namespace.wait_for(Resource::CLAIMS, "data-db-0", has_failed)?;
    exits(2, &site.command(&["migrate", "--resume", "--timeout=0s"])?)?
        .saying("volume resize failed")?
        .saying("--abort -n")?;

    site.take_up("--abort")?;
    assert_eq!(
        (site.pod_uids()?, &site.namespace.get(Resource::STATEFUL_SETS, "db")?["metadata"]["uid"]),
        (pods, &set_uid)
    );
    Ok(())
}
