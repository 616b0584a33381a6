//! How long pods are down for a rename and for a copy, with the controllers at their default pace.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::Result;
use serde_json::json;
use statewarden_e2e::control_plane::{ControlPlane, DISK_CLASS, FIXED_DISK_CLASS, Resource, name_of, run};
use statewarden_e2e::repository;

use super::disks::Background;
use super::files;
use super::objects::{claim, edited, on_disk, set};
use super::site::{Site, Tool};
use crate::cli::CLEAN;

const RUNS: usize = 5;
const COPIES: usize = 3;

#[test]
#[ignore = "a benchmark: `make bench` runs it"]
fn one_replica_and_eight() -> Result<()> {
    let plane = Box::leak(Box::new(ControlPlane::start_at_default_pace()?));
    for replicas in [1, 8] {
        let mut runs = (0..RUNS).map(|_| measure(plane, replicas)).collect::<Result<Vec<_>>>()?;
        let mut median = |part: usize| {
            runs.sort_by_key(|run| run[part]);
            runs[RUNS / 2][part].as_secs_f64()
        };
        println!(
            "{replicas} replicas: migrate takes {:.1} s, and the pods are back after {:.1} s",
            median(0),
            median(1)
        );
    }
    Ok(())
}

/// From the start of `migrate` to its end, and to when the new pods are ready.
fn measure(plane: &'static ControlPlane, replicas: i64) -> Result<[Duration; 2]> {
    let edits = [("/spec/replicas", json!(replicas)), ("/spec/podManagementPolicy", json!("Parallel"))];
    let mut site =
        Site::in_namespace(plane.namespace("downtime")?, Tool::ServerSide, &[edited(set("db", "data"), &edits)])?;
    let (volumes, start) = (site.mounted()?, Instant::now());
    site.want(&[edited(set("store", "data"), &edits)])?.migrate(&[])?;
    let migrated = start.elapsed();
    site.deploy()?;
    site.pods()?;
    let is_back = start.elapsed();
    site.take_up("--resume")?;
    site.ensure_settled_on(&volumes).map(|()| [migrated, is_back])
}

#[test]
#[ignore = "a benchmark: `make bench` runs it"]
fn large_files_and_small_ones() -> Result<()> {
    let plane = Box::leak(Box::new(ControlPlane::start_at_default_pace()?));
    if !plane.has_disks_or_skip("the benchmark of a copy")? {
        return Ok(());
    }
    for (title, folders, count, bytes) in
        [("2 GiB in 8 files", 1, 8, 256 << 20), ("200,000 files of 1 KiB", 200, 1000, 1 << 10)]
    {
        let fill = |root: &Path| {
            (0..folders).map(|number| root.join(number.to_string())).try_for_each(|folder| {
                fs::create_dir(&folder)?;
                files::fill(&folder, "file", count, bytes)
            })
        };
        let mut runs = (0..COPIES).map(|_| measure_copy(plane, fill)).collect::<Result<Vec<_>>>()?;
        let [bare, down] = [0, 1].map(|part| {
            runs.sort_by_key(|run| run[part]);
            runs[COPIES / 2][part].as_secs_f64()
        });
        println!(
            "{title}: rsync and its verification take {bare:.1} s, and the pod is down for {down:.1} s of at most {:.1} s",
            1.2 * bare + 10.0
        );
    }
    Ok(())
}

/// What rsync takes by itself between two such volumes, and the time from the stop until the new pod is ready.
fn measure_copy(plane: &'static ControlPlane, fill: impl Fn(&Path) -> Result<()>) -> Result<[Duration; 2]> {
    const BARE: &str =
        r#"rsync -aHAXS --numeric-ids "$0/" "$1/" && sync -f "$1" && rsync -aHAXScni --numeric-ids "$0/" "$1/""#;
    let render = |class| {
        let set = edited(set("db", "data"), &[("/spec/replicas", json!(1))]);
        [on_disk(set, class, "4Gi"), on_disk(claim("bare"), FIXED_DISK_CLASS, "4Gi")]
    };
    let mut site = Site::in_namespace(plane.namespace("downtime")?, Tool::ServerSide, &render(DISK_CLASS))?;
    site.namespace.wait_for(Resource::CLAIMS, "bare", |claim| claim["status"]["phase"] == "Bound")?;
    let [source, target] = [site.folder_of(&site.mounted()?[0])?, site.folder_of(&site.volume_of("bare")?)?];
    fill(&source)?;
    let shell = |script| {
        let image = repository().join(".tools/images/debian/usr");
        let mut shell = Command::new("/bin/sh");
        shell.env("PATH", format!("{}:/usr/bin:/bin", image.join("bin").display()));
        // The machine may lack the libraries of the image's rsync.
        shell.env("LD_LIBRARY_PATH", image.join(format!("lib/{}-linux-gnu", std::env::consts::ARCH)));
        run(shell.args(["-c", script]).args([&source, &target]))?.success()
    };
    shell("sync")?;
    let start = Instant::now();
    shell(BARE)?;
    let bare = start.elapsed();

    let migration = Background::start(site.want(&render(FIXED_DISK_CLASS))?.on_renders(&["migrate", "--yes"])?)?;
    site.namespace.wait_for(Resource::STATEFUL_SETS, "db", |set| set["spec"]["replicas"] == 0)?;
    let start = Instant::now();
    migration.exits(CLEAN)?;
    site.deploy()?;
    site.pods()?;
    let down = start.elapsed();
    site.take_up("--resume")?;
    for volume in site.volumes()? {
        let policy = json!({"spec": {"persistentVolumeReclaimPolicy": "Delete"}});
        plane.api().patch(&Resource::VOLUMES.object("", name_of(&volume)), &policy)?;
    }
    site.namespace.kubectl(&["delete", "statefulsets,pvc", "--all"])?.success()?;
    site.ensure_only(&[]).map(|()| [bare, down])
}
