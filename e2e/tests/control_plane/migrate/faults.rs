//! A migration is broken off at each point in turn, and then resumed or aborted.
//!
//! The trials of one test follow each other on the same volumes, so a volume that any of them lost would stay lost.

use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result, ensure};
use rstest::rstest;
use serde_json::{Value, json};
use statewarden_e2e::control_plane::{
    Api, ControlPlane, DISK_CLASS, FIXED_DISK_CLASS, Resource, name_of, text, wait_for,
};

use self::{Change::*, Fault::*, Recovery::*};
use super::files;
use super::objects::*;
use super::site::{JOURNAL, Site, Tool};
use crate::cli::relay::{Fate, Relay};
use crate::cli::{CLEAN, exits};
use crate::scenarios::Policies;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Change {
    Size,
    Selector,
    SetName,
    TemplateName,
    ClaimName,
    Kind,
    Hook,
    Mode,
    Class,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Fault {
    /// SIGKILL, once the server has carried a write out and before its answer arrives.
    Kill,
    /// A request of any kind gets a 500.
    Error,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Recovery {
    /// The fault may also hit the run that finishes after the deploy.
    Resume,
    Abort,
    /// The fault hits an abort, which is then run again.
    AbortAgain,
}

impl Change {
    /// Each round's render needs a migration from any earlier one's.
    fn render(self, round: usize, deploys: usize) -> Vec<Value> {
        let owning = |set| edited(set, &[deleting_claims()]);
        match self {
            Size => vec![edited(owning(set("db", "data")), &[(SIZE, json!(format!("{}Mi", 1024 + round)))])],
            Selector => vec![labelled(set("db", "data"), json!({"app": format!("db{round}")}))],
            SetName => vec![owning(set(&format!("db{round}"), "data"))],
            TemplateName => vec![owning(set("db", &format!("data{round}")))],
            Kind if deploys % 2 == 1 => {
                vec![edited(set("web", &format!("data{round}")), &[("/spec/replicas", json!(1))])]
            }
            ClaimName | Kind => web(&format!("data{round}")),
            Hook => web("data"),
            Mode => {
                let mode = json!([if deploys.is_multiple_of(2) { "ReadWriteOnce" } else { "ReadWriteOncePod" }]);
                vec![edited(claim("data"), &[("/spec/accessModes", mode)]), deployment("web", "data")]
            }
            Class => vec![on_disk(owning(set("db", "data")), [DISK_CLASS, FIXED_DISK_CLASS][deploys % 2], "16Mi")],
        }
    }
}

#[rstest]
#[case(Size, Resume)]
#[case(SetName, Abort)]
fn a_few_kills_lose_nothing(#[case] change: Change, #[case] recovery: Recovery) -> Result<()> {
    trials(change, Kill, recovery, 9)
}

#[rstest]
#[ignore = "slow: `make test-migrate` runs it"]
fn no_fault_loses_a_volume(
    #[values(Size, Selector, SetName, TemplateName, ClaimName, Kind, Hook, Mode, Class)] change: Change,
    #[values(Kill, Error)] fault: Fault,
    #[values(Resume, Abort)] recovery: Recovery,
) -> Result<()> {
    trials(change, fault, recovery, 1)
}

#[rstest]
#[ignore = "slow: `make test-migrate` runs it"]
fn no_kill_of_an_abort_loses_a_volume(
    #[values(SetName, TemplateName, ClaimName, Hook, Mode, Class)] change: Change,
) -> Result<()> {
    trials(change, Kill, AbortAgain, 1)
}

fn trials(change: Change, fault: Fault, recovery: Recovery, stride: usize) -> Result<()> {
    let tool = if (fault == Kill) == (recovery == Resume) { Tool::Helm3 } else { Tool::Helm4 };
    if change == Class && !ControlPlane::shared()?.has_disks_or_skip("the faults of a copy")? {
        return Ok(());
    }
    let site = Site::new(tool, Policies::Off, &change.render(0, 0))?;
    let saboteur = Saboteur::start(&site, fault)?;
    let mut chain = Chain { volumes: site.mounted()?, site, saboteur, change, deploys: 0 };
    let (mut count, listings) = (0, chain.scatter_files()?);
    for point in (1..).map(|trial| trial * stride) {
        chain.trial(point, recovery).with_context(|| format!("at point {point} in {}", chain.site.namespace.name()))?;
        ensure!(
            change != Class || chain.site.listings(&chain.volumes)? == listings,
            "files were lost at point {point}"
        );
        if !chain.saboteur.has_struck() {
            break;
        }
        count += 1;
    }
    eprintln!("{change:?}, {fault:?}, {recovery:?}: {count} faults");
    ensure!(count > 0, "no fault ever struck");
    Ok(())
}

struct Chain {
    site: Site,
    saboteur: Saboteur,
    change: Change,
    volumes: Vec<String>,
    deploys: usize,
}

impl Chain {
    /// Returns the listing of each volume, if they have disks.
    fn scatter_files(&self) -> Result<Vec<String>> {
        let volumes = if self.change == Class { &self.volumes[..] } else { &[] };
        volumes.iter().try_for_each(|volume| files::scatter(&self.site.folder_of(volume)?, None))?;
        self.site.listings(volumes)
    }

    fn trial(&mut self, point: usize, recovery: Recovery) -> Result<()> {
        let Self { site, saboteur, change, .. } = self;
        if *change == Hook {
            let hook = json!({"metadata": {"annotations": {"helm.sh/hook": "pre-upgrade", "meta.helm.sh/release-name": null}}});
            site.namespace.api().patch(&Resource::CLAIMS.object(site.namespace.name(), "data"), &hook)?;
        }
        let pods = site.pod_uids()?;
        site.want(&change.render(point, self.deploys + 1))?;
        saboteur.aim(point);
        let mut begin = site.on_renders(&["migrate", "--yes", "--release=app"])?;
        let is_open = |site: &Site| anyhow::Ok(site.namespace.find(Resource::SECRETS, JOURNAL)?.is_some());
        let before = site.state()?;
        if recovery == AbortAgain {
            exits(CLEAN, &begin)?;
            saboteur.run(&mut site.command(&["migrate", "--abort"])?)?;
        } else if !saboteur.run(&mut begin)? && !is_open(site)? && site.state()? == before && *change != Hook {
            return Ok(());
        }

        // Without a journal, it has come to its end or has never begun.
        if recovery != Resume && (is_open(site)? || recovery == AbortAgain) {
            site.take_up("--abort")?;
            site.redeploy()?;
        } else {
            if saboteur.has_struck() {
                exits(
                    CLEAN,
                    &if is_open(site)? {
                        site.command(&["migrate", "--resume"])?
                    } else {
                        site.on_renders(&["migrate", "--yes", "--release=app"])?
                    },
                )?;
            }
            site.deploy()?;
            self.deploys += 1;
            if recovery != Resume || !saboteur.run(&mut site.command(&["migrate", "--resume"])?)? {
                site.take_up("--resume")?;
            }
            if *change == Class {
                self.volumes = site.mounted()?;
            }
        }
        if *change == Class {
            // Each has a loop device, of which there are only so many.
            for spare in site.volumes()?.iter().filter(|volume| volume["status"]["phase"] == "Released") {
                let policy = json!({"spec": {"persistentVolumeReclaimPolicy": "Delete"}});
                site.namespace.api().send("PATCH", &Resource::VOLUMES.object("", name_of(spare)), &policy)?;
            }
        }
        site.ensure_settled_on(&self.volumes)?;
        ensure!(!matches!(change, Size | Hook) || site.pod_uids()? == pods, "a pod restarted");
        saboteur.ensure_no_rash_write()
    }
}

/// Stands between `migrate` and the API server.
struct Saboteur {
    relay: Relay,
    /// How many more requests go by before the fault, that one included.
    countdown: Arc<AtomicUsize>,
    rash_writes: Arc<Mutex<Vec<String>>>,
}

impl Saboteur {
    fn start(site: &Site, fault: Fault) -> Result<Self> {
        let (countdown, rash_writes) = (Arc::new(AtomicUsize::new(0)), Arc::new(Mutex::new(Vec::new())));
        let (left, rash, api) = (countdown.clone(), rash_writes.clone(), site.namespace.api());
        let judge = move |method: &str, path: &str, body: &[u8]| {
            let body: Value = serde_json::from_slice(body).unwrap_or_default();
            let is_write = method != "GET"
                && !path.contains("dryRun")
                && body["dryRun"].is_null()
                && !path.contains("accessreviews");
            if is_write && !is_careful(api, method, path, &body).is_ok_and(|is_careful| is_careful) {
                rash.lock().unwrap().push(format!("{method} {path}"));
            }
            let is_due =
                (is_write || fault == Error) && left.fetch_update(SeqCst, SeqCst, |left| left.checked_sub(1)) == Ok(1);
            match fault {
                Kill if is_due => Fate::Withhold,
                Error if is_due => Fate::Fail,
                _ => Fate::Pass,
            }
        };
        let relay = Relay::judged_by(site.namespace.plane(), site.namespace.name(), Box::new(judge))?;
        Ok(Self { relay, countdown, rash_writes })
    }

    fn aim(&self, point: usize) {
        self.countdown.store(point, SeqCst);
    }

    fn has_struck(&self) -> bool {
        self.countdown.load(SeqCst) == 0
    }

    /// Whether the command ran to a good end. Nothing but the fault may keep it from that.
    fn run(&self, command: &mut Command) -> Result<bool> {
        let (log, was_armed) = (tempfile::NamedTempFile::new()?, !self.has_struck());
        command.arg("--kubeconfig").arg(self.relay.kubeconfig.path());
        let mut child = command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(log.reopen()?).spawn()?;
        let status = wait_for("migrate to end", || {
            if self.relay.is_withholding() {
                child.kill()?;
            }
            Ok(child.try_wait()?)
        })?;
        self.relay.take();
        ensure!(status.success() || (was_armed && self.has_struck()), "{}", std::fs::read_to_string(log)?);
        Ok(status.success())
    }

    fn ensure_no_rash_write(&self) -> Result<()> {
        let rash = self.rash_writes.lock().unwrap();
        ensure!(rash.is_empty(), "{rash:?}");
        Ok(())
    }
}

/// Whether a write has both preconditions, and could delete no volume with data.
fn is_careful(api: &Api, method: &str, path: &str, body: &Value) -> Result<bool> {
    let guard = if method == "DELETE" { &body["preconditions"] } else { &body["metadata"] };
    let is_guarded = method == "POST" || (guard["uid"].is_string() && guard["resourceVersion"].is_string());
    let object = path.split('?').next().unwrap_or_default();
    if method != "DELETE" || ["/secrets/", "/pods/", "/jobs/"].iter().any(|kind| object.contains(kind)) {
        return Ok(is_guarded);
    }
    if object.contains("/statefulsets/") {
        return Ok(is_guarded && body["propagationPolicy"] == "Orphan");
    }
    let Some(claim) = api.find(object)?.filter(|claim| claim["spec"]["volumeName"].is_string()) else {
        return Ok(is_guarded);
    };
    let volume = api.get(&Resource::VOLUMES.object("", text(&claim["spec"]["volumeName"])))?;
    let is_empty = || {
        let folder = ControlPlane::shared()?.folder_of(name_of(&volume))?;
        anyhow::Ok(!folder.join("sparse").exists())
    };
    Ok(is_guarded && (volume["spec"]["persistentVolumeReclaimPolicy"] == "Retain" || is_empty()?))
}
