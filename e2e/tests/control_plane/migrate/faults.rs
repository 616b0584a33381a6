//! A migration is broken off at each point in turn, and then resumed or aborted.
//!
//! The trials of one test follow each other on the same volumes, so a volume that any of them lost would stay lost.

use anyhow::{Context, Result, ensure};
use rstest::rstest;
use serde_json::{Value, json};
use statewarden_e2e::control_plane::{ControlPlane, DISK_CLASS, FIXED_DISK_CLASS, Resource, name_of};

use self::{Change::*, Recovery::*};
use super::files;
use super::objects::*;
use super::saboteur::{Fault, Fault::*, Saboteur};
use super::site::{JOURNAL, Site, Tool};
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
    // A copy polls its Jobs, and one poll is like the next.
    trials(change, fault, recovery, if (change, fault) == (Class, Error) { 11 } else { 1 })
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
