//! Changes for which the volumes stay: one pod at a time, a further claim template, and another namespace.

use std::path::Path;

use anyhow::Result;
use rstest::rstest;
use serde_json::{Value, json};
use statewarden_e2e::control_plane::{Helm, Resource, text};

use super::objects::*;
use super::site::{Site, Tool, Tool::*};
use crate::cli::{CLEAN, FINDINGS, exits, file};
use crate::scenarios::Policies;
use crate::scenarios::observe::event;

fn with_logs() -> [Value; 1] {
    let templates = ["data", "logs"].map(|name| set("db", name)["spec"]["volumeClaimTemplates"][0].take());
    [edited(set("db", "data"), &[("/spec/volumeClaimTemplates", json!(templates))])]
}

#[rstest]
fn a_volume_becomes_one_pods_and_goes_back(#[values(Helm3, ServerSide)] tool: Tool) -> Result<()> {
    let render = |mode: &str| {
        let set = edited(set("db", "data"), &[("/spec/volumeClaimTemplates/0/spec/accessModes", json!([mode]))]);
        [set, edited(claim("files"), &[("/spec/accessModes", json!([mode]))]), deployment("web", "files")]
    };
    let mut site = Site::new(tool, Policies::Bundled, &render("ReadWriteOnce"))?;
    let volumes = site.mounted()?;
    let ensure_mode = |site: &Site, mode: &str| {
        site.ensure_settled_on(&volumes)?;
        let all = [site.volumes()?, site.namespace.list(Resource::CLAIMS)?].concat();
        assert!(all.len() == 6 && all.iter().all(|it| it["spec"]["accessModes"] == json!([mode])), "{all:?}");
        anyhow::Ok(())
    };
    let report = exits(FINDINGS, &site.want(&render("ReadWriteOncePod"))?.on_renders(&["check", "--live"])?)?.stdout;
    assert!(report.contains("with no copy") && report.matches("statewarden migrate /").count() == 2, "{report}");
    site.migrate(&[])?;
    site.take_up("--abort")?;
    ensure_mode(&site, "ReadWriteOnce")?;
    site.migrate(&[])?;
    site.deploy()?;
    site.take_up("--resume")?;
    ensure_mode(&site, "ReadWriteOncePod")
}

#[rstest]
fn a_template_is_added(#[values("OrderedReady", "Parallel")] order: &str) -> Result<()> {
    let ordered = |[set]: [Value; 1]| [edited(set, &[("/spec/podManagementPolicy", json!(order))])];
    let mut site = Site::new(Helm4, Policies::Bundled, &ordered([set("db", "data")]))?;
    let volumes = site.mounted()?;
    assert!(site.want(&ordered(with_logs()))?.migrate(&[])?.contains("Now deploy as usual"));
    site.deploy()?;
    let mounted = site.mounted()?;
    assert!(mounted.len() == 4 && volumes.iter().all(|volume| mounted.contains(volume)), "{mounted:?}");
    site.ensure_settled_on(&mounted)
}

#[test]
fn the_advice_on_an_added_template_works() -> Result<()> {
    let mut site = Site::new(Helm4, Policies::Off, &[set("db", "data")])?;
    let (volumes, pods) = (site.mounted()?, site.pod_uids()?);
    let way = "pods one at a time, from the first";
    site.want(&with_logs())?;
    assert!(exits(FINDINGS, &site.on_renders(&["check", "--live"])?)?.stdout.contains(way));

    site.namespace.kubectl(&["delete", "statefulset/db", "--cascade=orphan"])?.success()?;
    site.deploy()?;
    for (name, old) in ["db-0", "db-1"].iter().zip(&pods) {
        let is_stuck = |event: &Value| event["reason"] == "FailedUpdate" && text(&event["message"]).contains(name);
        event(&site.namespace, "the controller to fail", is_stuck)?;
        site.namespace.kubectl(&["delete", "pod", name, "--wait=false"])?.success()?;
        let is_back = |pod: &Value| pod["metadata"]["uid"] != **old && pod["status"]["phase"] == "Running";
        site.namespace.wait_for(Resource::PODS, name, is_back)?;
    }
    let mounted = site.mounted()?;
    assert!(mounted.len() == 4 && volumes.iter().all(|volume| mounted.contains(volume)), "{mounted:?}");
    Ok(())
}

#[test]
fn volumes_follow_their_workloads_to_another_namespace() -> Result<()> {
    let objects = [vec![edited(set("db", "data"), &[deleting_claims()])], web("files")].concat();
    let (home, mut away) = (Site::new(Helm4, Policies::Bundled, &objects)?, Site::new(Helm4, Policies::Bundled, &[])?);
    let (volumes, names) = (home.mounted()?, [&home, &away].map(|site| site.namespace.name().to_owned()));
    let render = |namespace: &str| {
        let placed = |object: &Value| edited(object.clone(), &[("/metadata/namespace", json!(namespace))]);
        file(objects.iter().map(|object| format!("---\n{}\n", placed(object))).collect::<String>())
    };
    let (old, new, nowhere) = (render(&names[0])?, render(&names[1])?, render("nowhere")?);
    let offered = |new: &Path| {
        let report =
            exits(FINDINGS, home.command(&["check", "--live"])?.arg(new).arg("--from").arg(old.path()))?.stdout;
        let command = report.lines().find_map(|line| line.split_once("statewarden migrate ")).expect(&report).1;
        home.command(
            &[
                &["migrate", "--yes"],
                &command.split(' ').filter(|word| ![&names[0], "-n", "--namespace"].contains(word)).collect::<Vec<_>>()
                    [..],
            ]
            .concat(),
        )
    };
    exits(FINDINGS, &offered(nowhere.path())?)?.saying("Namespace nowhere does not exist")?;
    exits(CLEAN, &offered(new.path())?)?;
    away.take_up("--abort")?;
    home.ensure_settled_on(&volumes)?;
    away.ensure_settled_on(&[])?;

    exits(CLEAN, &offered(new.path())?)?;
    away.want(&objects)?.deploy()?;
    home.namespace.helm(Helm::V4, &["uninstall", "app"])?.success()?;
    home.take_up("--resume")?;
    away.ensure_settled_on(&volumes)?;
    home.ensure_settled_on(&[])
}
