//! A deploy that is rolled back, and what `--abort` and `--resume` then make of it.

use anyhow::Result;
use rstest::rstest;
use serde_json::json;
use statewarden_e2e::control_plane::Resource;

use super::objects::*;
use super::site::{Site, Tool, Tool::*};
use crate::cli::{COULD_NOT_RUN, exits};
use crate::scenarios::Policies;

fn roll_back(site: &Site) -> Result<()> {
    site.release().helm(&["rollback", "app"])?.success().map(drop)
}

/// The claim `data` was migrated to `files`, deployed and rolled back. Also returns the volumes with the data.
fn rolled_back_rename(tool: Tool, policies: Policies) -> Result<(Site, Vec<String>)> {
    let mut site = Site::new(tool, policies, &web("data"))?;
    let volumes = site.mounted()?;
    site.want(&web("files"))?.migrate(&[])?;
    site.deploy()?;
    site.pods()?;
    roll_back(&site)?;
    Ok((site, volumes))
}

#[rstest]
fn a_rolled_back_set_waits_for_its_data(#[values(Helm3, Helm4)] tool: Tool) -> Result<()> {
    let mut site = Site::new(tool, Policies::Bundled, &[set("db", "data")])?;
    let volumes = site.mounted()?;
    site.want(&[edited(set("store", "data"), &[deleting_claims()])])?.migrate(&[])?;
    site.deploy()?;
    site.pods()?;
    exits(COULD_NOT_RUN, &site.command(&["migrate", "--abort"])?)?.saying("used by StatefulSet")?;

    site.namespace.wait_for(Resource::CLAIMS, "data-db-0", |claim| claim["status"]["phase"] == "Lost")?;
    roll_back(&site)?;
    site.namespace.wait_until_gone(Resource::CLAIMS, "data-store-0")?;
    site.namespace
        .wait_for(Resource::PODS, "db-0", |pod| pod["status"]["conditions"][0]["reason"] == "Unschedulable")?;
    site.take_up("--abort")?;
    site.ensure_settled_on(&volumes)
}

#[rstest]
fn a_claim_that_a_rollback_made_anew_gives_way(#[values(Helm3, Helm4)] tool: Tool) -> Result<()> {
    let (mut site, volumes) = rolled_back_rename(tool, Policies::Bundled)?;
    let empty = site.mounted()?;
    assert_ne!(empty, volumes);

    exits(COULD_NOT_RUN, &site.command(&["migrate", "--abort"])?)?.saying("--yes")?;
    site.take_up("--abort")?;
    site.ensure_settled_on(&volumes)?;
    assert_eq!(site.policy_of(&empty[0])?, "Retain");
    site.want(&web("data"))?.deploy()
}

#[rstest]
fn a_second_try_finds_the_data(#[values(Helm3, Helm4)] tool: Tool) -> Result<()> {
    let (mut site, volumes) = rolled_back_rename(tool, Policies::Bundled)?;
    site.namespace.wait_until_gone(Resource::CLAIMS, "files")?;

    assert!(site.take_up("--status")?.contains("Do not deploy yet"));
    assert!(site.take_up("--resume")?.contains("Now deploy"));
    site.deploy()?;
    site.take_up("--resume")?;
    site.ensure_settled_on(&volumes)
}

#[test]
fn a_second_try_on_an_empty_claim_is_never_taken_for_success() -> Result<()> {
    let (mut site, volumes) = rolled_back_rename(Helm4, Policies::Off)?;
    site.namespace.wait_until_gone(Resource::CLAIMS, "files")?;
    site.deploy()?;
    assert_ne!(site.mounted()?, volumes);

    exits(COULD_NOT_RUN, &site.command(&["migrate", "--resume"])?)?.saying("which is retained and holds the data")?;
    assert_eq!(site.policy_of(&volumes[0])?, "Retain");
    site.namespace.kubectl(&["delete", "pvc,pods", "--all", "--wait=false"])?.success()?;
    site.take_up("--resume")?;
    site.ensure_settled_on(&volumes)
}

#[rstest]
fn an_adopted_claim_that_a_rollback_prunes_comes_back(#[values("--resume", "--abort")] task: &str) -> Result<()> {
    let hook = edited(claim("data"), &[("/metadata/annotations", json!({"helm.sh/hook": "pre-install,pre-upgrade"}))]);
    let mut site = Site::new(Helm4, Policies::Off, &[hook, deployment("web", "data")])?;
    let volumes = site.mounted()?;
    site.want(&web("data"))?.migrate(&[])?;
    site.deploy()?;
    roll_back(&site)?;
    site.namespace.kubectl(&["delete", "pods", "--all", "--wait=false"])?.success()?;
    site.namespace.wait_until_gone(Resource::CLAIMS, "data")?;

    if site.take_up(task)?.contains("Now deploy") {
        site.deploy()?;
        site.take_up(task)?;
    }
    site.ensure_settled_on(&volumes)
}
