//! Copies of real files, with the policies in protect mode.

use std::fs::{self, Permissions};
use std::os::unix::fs::{FileExt, PermissionsExt};

use anyhow::Result;
use rstest::rstest;
use serde_json::{Value, json};
use statewarden_e2e::control_plane::{
    DISK_CLASS, FIXED_CLASS, FIXED_DISK_CLASS, GROWABLE_CLASS, LOCAL_DISK_CLASS, Resource, name_of, text, wait_until,
};

use super::disks::Background;
use super::files;
use super::objects::*;
use super::site::{Site, Tool, Tool::*};
use crate::cli::{CLEAN, COULD_NOT_RUN, FINDINGS, exits};
use crate::scenarios::Policies;

fn set_on(name: &str, class: &str, size: &str) -> Vec<Value> {
    vec![on_disk(edited(set(name, "data"), &[deleting_claims()]), class, size)]
}

fn web_on(claim: &str, class: &str, size: &str) -> Vec<Value> {
    web(claim).into_iter().map(|object| on_disk(object, class, size)).collect()
}

fn shared(mut objects: Vec<Value>) -> Vec<Value> {
    objects[0]["spec"]["accessModes"] = json!(["ReadWriteMany"]);
    objects
}

/// Returns the volumes.
fn scatter(site: &Site, owner: Option<u32>) -> Result<Vec<String>> {
    let volumes = site.mounted()?;
    volumes.iter().try_for_each(|volume| files::scatter(&site.folder_of(volume)?, owner))?;
    Ok(volumes)
}

/// Deploys and finishes. Both the copies and the originals have to be as the originals were.
fn finish(site: &mut Site, originals: &[String], listings: &[String]) -> Result<String> {
    site.deploy()?;
    let (said, copies) = (site.take_up("--resume")?, site.mounted()?);
    assert!(copies.iter().all(|copy| !originals.contains(copy)));
    assert_eq!(site.listings(&copies)?, listings);
    assert_eq!(site.listings(originals)?, listings);
    site.ensure_settled_on(&copies)?;
    site.ensure_only(&[&copies, originals].concat()).map(|()| said)
}

#[rstest]
#[case::a_sets_class(Helm4, set_on("db", DISK_CLASS, "32Mi"), set_on("db", FIXED_DISK_CLASS, "32Mi"))]
#[case::a_sets_size(ClientSide, set_on("db", LOCAL_DISK_CLASS, "64Mi"), set_on("db", LOCAL_DISK_CLASS, "16Mi"))]
#[case::a_sets_name_and_class(Helm3, set_on("db", DISK_CLASS, "32Mi"), set_on("store", LOCAL_DISK_CLASS, "32Mi"))]
#[case::a_claims_class(Helm3, web_on("data", LOCAL_DISK_CLASS, "32Mi"), web_on("data", DISK_CLASS, "32Mi"))]
#[case::a_claims_growth(ServerSide, web_on("data", FIXED_DISK_CLASS, "16Mi"), web_on("data", FIXED_DISK_CLASS, "32Mi"))]
#[case::a_claims_mode(ClientSide, web_on("data", DISK_CLASS, "32Mi"), shared(web_on("data", DISK_CLASS, "32Mi")))]
#[case::a_claims_name_and_size(Helm4, web_on("data", DISK_CLASS, "32Mi"), web_on("files", DISK_CLASS, "16Mi"))]
fn every_file_arrives(#[case] tool: Tool, #[case] old: Vec<Value>, #[case] new: Vec<Value>) -> Result<()> {
    let Some(mut site) = Site::with_disks(tool, &old)? else { return Ok(()) };
    let originals = scatter(&site, None)?;
    let listings = site.listings(&originals)?;
    let report = exits(FINDINGS, &site.want(&new)?.on_renders(&["check", "--live"])?)?.stdout;
    assert!(report.contains("statewarden migrate /"), "{report}");
    site.migrate(&[])?;
    exits(CLEAN, &site.on_renders(&["check", "--live"])?)?;
    let said = finish(&mut site, &originals, &listings)?;

    assert!(said.contains(&format!("Volume {} stays retained, with its ", originals[0])), "{said}");
    for command in said.lines().filter(|line| line.starts_with("  kubectl ")) {
        site.namespace.shell(command)?.success()?;
    }
    site.ensure_only(&site.mounted()?)
}

#[test]
fn a_restricted_namespace_is_copied_as_its_workloads_user_or_not_at_all() -> Result<()> {
    let confined = |class| {
        let mut objects = web_on("data", class, "32Mi");
        let pod = &mut objects[1]["spec"]["template"]["spec"];
        let profile = json!({"type": "RuntimeDefault"});
        pod["securityContext"] =
            json!({"runAsNonRoot": true, "runAsUser": 70, "runAsGroup": 70, "fsGroup": 70, "seccompProfile": profile});
        pod["containers"][0]["securityContext"] =
            json!({"allowPrivilegeEscalation": false, "capabilities": {"drop": ["ALL"]}});
        objects
    };
    let Some(mut site) = Site::with_disks(Helm4, &confined(DISK_CLASS))? else { return Ok(()) };
    site.namespace
        .kubectl(&["label", "namespace", site.namespace.name(), "pod-security.kubernetes.io/enforce=restricted"])?
        .success()?;
    let originals = scatter(&site, Some(70))?;
    let strangers = site.folder_of(&originals[0])?.join("of root");
    fs::write(&strangers, "")?;
    site.want(&confined(FIXED_DISK_CLASS))?;
    exits(COULD_NOT_RUN, &site.on_renders(&["migrate", "--yes"])?)?
        .saying("cannot read /of root, or keep its owner")?;
    assert_eq!(site.namespace.get(Resource::DEPLOYMENTS, "web")?["spec"]["replicas"], 1);

    fs::remove_file(&strangers)?;
    let root = site.folder_of(&originals[0])?;
    fs::set_permissions(&root, Permissions::from_mode(0o711))?;
    exits(COULD_NOT_RUN, &site.command(&["migrate", "--resume"])?)?.saying("cannot read all of the old volume")?;

    fs::set_permissions(&root, Permissions::from_mode(0o755))?;
    let listings = site.listings(&originals)?;
    site.take_up("--resume")?;
    finish(&mut site, &originals, &listings).map(drop)
}

#[test]
fn what_cannot_work_is_found_before_anything_stops() -> Result<()> {
    let Some(mut site) = Site::with_disks(Helm4, &web_on("data", DISK_CLASS, "64Mi"))? else { return Ok(()) };
    let (volumes, before) = (site.mounted()?, site.state()?);
    files::fill(&site.folder_of(&volumes[0])?, "large", 3, 8 << 20)?;
    site.want(&web_on("data", DISK_CLASS, "16Mi"))?;
    let cases = [
        (&[][..], "The data does not fit: it takes 24.0Mi"),
        (&["--copy-image=example.com/rsync:1-missing"], "cannot start: ImagePullBackOff"),
    ];
    for (flags, words) in cases {
        let mut run = Background::start(site.on_renders(&[&["migrate", "--yes"], flags].concat())?)?;
        run.wait_until_it_says(words)?;
        drop(run);
        site.take_up("--abort")?;
        site.ensure_only(&volumes)?;
        wait_until("all to be as it was", || Ok(site.state()? == before))?;
    }
    Ok(())
}

#[test]
fn a_copy_goes_on_after_a_kill_a_standstill_and_a_full_disk() -> Result<()> {
    let Some(mut site) = Site::with_disks(ServerSide, &web_on("data", DISK_CLASS, "512Mi"))? else { return Ok(()) };
    let originals = scatter(&site, None)?;
    files::fill(&site.folder_of(&originals[0])?, "large", 10, 32 << 20)?;
    let listings = site.listings(&originals)?;
    site.want(&web_on("data", FIXED_DISK_CLASS, "512Mi"))?;

    let mut run = Background::start(site.on_renders(&["migrate", "--yes"])?)?;
    let target = site.folder_of(&site.new_volume()?)?;
    let pause_at = |number: usize| site.namespace.pause_when(|| Ok(target.join(format!("large-{number}")).exists()));
    let pod = pause_at(2)?;
    let first = files::changed_at(&target.join("large-0"))?;
    run.wait_until_it_says("1 volume")?;
    drop(run);
    exits(COULD_NOT_RUN, &site.command(&["migrate", "--resume", "--timeout=2s"])?)?.saying("to make progress")?;
    site.namespace.kill_pod(&pod)?;

    let run = Background::start(site.command(&["migrate", "--resume"])?)?;
    let pod = pause_at(6)?;
    let ballast = target.join("lost+found/ballast");
    assert!(fs::write(&ballast, vec![1; 512 << 20]).is_err());
    site.namespace.resume_pod(&pod)?;
    let said = run.exits(COULD_NOT_RUN)?;
    assert!(said.contains("No space left on device") && said.contains("Do not deploy yet"), "{said}");

    fs::remove_file(ballast)?;
    site.take_up("--resume")?;
    assert_eq!(files::changed_at(&target.join("large-0"))?, first, "a file was copied again");
    finish(&mut site, &originals, &listings).map(drop)
}

#[test]
fn a_byte_that_goes_wrong_on_the_way_is_found() -> Result<()> {
    let Some(mut site) = Site::with_disks(ServerSide, &web_on("data", DISK_CLASS, "256Mi"))? else { return Ok(()) };
    let originals = scatter(&site, None)?;
    files::fill(&site.folder_of(&originals[0])?, "large", 8, 16 << 20)?;
    let listings = site.listings(&originals)?;
    let run =
        Background::start(site.want(&web_on("data", FIXED_DISK_CLASS, "256Mi"))?.on_renders(&["migrate", "--yes"])?)?;
    let target = site.folder_of(&site.new_volume()?)?;
    let pod = site.namespace.pause_when(|| Ok(target.join("large-2").exists()))?;
    let damaged = fs::File::options().write(true).open(target.join("large-0"))?;
    let time = damaged.metadata()?.modified()?;
    damaged.write_all_at(b"damage", 4096)?;
    damaged.set_modified(time)?;
    site.namespace.resume_pod(&pod)?;
    run.exits(CLEAN)?;
    finish(&mut site, &originals, &listings).map(drop)
}

#[rstest]
#[case(Helm3, set_on("db", DISK_CLASS, "32Mi"), set_on("db", FIXED_DISK_CLASS, "32Mi"))]
#[case(ServerSide, web_on("data", DISK_CLASS, "32Mi"), web_on("data", DISK_CLASS, "16Mi"))]
fn the_way_back_asks_only_once_pods_have_run_on_the_copy(
    #[case] tool: Tool,
    #[case] old: Vec<Value>,
    #[case] new: Vec<Value>,
) -> Result<()> {
    let Some(mut site) = Site::with_disks(tool, &old)? else { return Ok(()) };
    let originals = scatter(&site, None)?;
    let listings = site.listings(&originals)?;
    site.want(&new)?.migrate(&[])?;
    let said = exits(CLEAN, &site.command(&["migrate", "--abort"])?)?.stdout;
    assert!(said.contains("the copy, with whatever"), "{said}");
    site.ensure_settled_on(&originals)?;

    site.migrate(&[])?;
    site.deploy()?;
    let copy = site.mounted()?.remove(0);
    fs::write(site.folder_of(&copy)?.join("later"), "written")?;
    let asked = exits(COULD_NOT_RUN, &site.command(&["migrate", "--abort"])?)?.saying("pass --yes")?.stdout;
    assert!(asked.contains(&format!("is lost to them: it is only on volume {copy}")), "{asked}");
    site.take_up("--abort")?;
    site.want(&old)?.deploy()?;
    site.ensure_settled_on(&originals)?;
    assert_eq!(site.listings(&originals)?, listings);
    assert_eq!(site.namespace.api().get(&Resource::VOLUMES.object("", &copy))?["status"]["phase"], "Released");
    assert_eq!(fs::read_to_string(site.folder_of(&copy)?.join("later"))?, "written");
    Ok(())
}

#[test]
fn a_copy_that_is_forgotten_halfway_can_be_undone_by_hand() -> Result<()> {
    let Some(mut site) = Site::with_disks(ServerSide, &set_on("db", DISK_CLASS, "32Mi"))? else { return Ok(()) };
    let originals = site.mounted()?;
    let mut run =
        Background::start(site.want(&set_on("db", FIXED_DISK_CLASS, "32Mi"))?.on_renders(&["migrate", "--yes"])?)?;
    site.namespace
        .pause_when(|| Ok(site.namespace.list(Resource::JOBS)?.iter().any(|job| name_of(job).contains("-copy-"))))?;
    run.wait_until_it_says("Copy the files of PVC data-db-0")?;
    drop(run);
    site.take_up("--forget")?;
    site.namespace.kubectl(&["delete", "jobs", "--all"])?.success()?;
    for claim in site.namespace.list(Resource::CLAIMS)?.iter().filter(|it| it["metadata"]["labels"]["app"] == "db") {
        let volume = site.namespace.api().get(&Resource::VOLUMES.object("", text(&claim["spec"]["volumeName"])))?;
        if volume["spec"]["claimRef"]["name"] != name_of(claim) {
            site.namespace.wait_for(Resource::CLAIMS, name_of(claim), |claim| claim["status"]["phase"] == "Lost")?;
            let said = exits(FINDINGS, &site.on_renders(&["migrate", "--yes"])?)?.saying("is Lost")?.stderr;
            site.namespace.shell(said.lines().find(|line| line.contains("kubectl patch")).expect(&said))?.success()?;
            site.namespace.wait_for(Resource::CLAIMS, name_of(claim), |claim| claim["status"]["phase"] == "Bound")?;
        }
    }
    site.deploy()?;
    assert_eq!(site.mounted()?, originals);
    Ok(())
}

#[rstest]
fn a_claim_goes_to_the_default_class_under_a_limit_range(#[values(ClientSide, Helm4)] tool: Tool) -> Result<()> {
    let mut site = Site::new(tool, Policies::Bundled, &web_on("data", FIXED_CLASS, "1Gi"))?;
    let range = json!({"limits": [{"type": "Container", "min": {"cpu": "50m"}}]});
    let range = json!({"apiVersion": "v1", "kind": "LimitRange", "metadata": {"name": "floor"}, "spec": range});
    site.namespace.apply(&range.to_string(), &[])?.success()?;
    site.want(&web("data"))?.migrate(&[])?;
    site.deploy()?;
    site.take_up("--resume")?;
    assert_eq!(site.namespace.get(Resource::CLAIMS, "data")?["spec"]["storageClassName"], GROWABLE_CLASS);
    site.ensure_settled_on(&site.mounted()?)
}
