//! Judges each cluster apart, and keeps what the change is to blame for.

use std::cell::LazyCell;
use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use anyhow::Result;
use statewarden::{Finding, Kind, Object, ObjectId, Settings, Severity};
use statewarden_manifests::{LocatedFinding, Upgrade, check_together};
use statewarden_planner::dry_run::ServerCheck;
use statewarden_render::{Cluster, Comparison, ReleaseDiff, Renderer, Sent};

use super::allow::NOT_CHECKED;
use super::rollback::Rollback;
use super::{by_hand, race, unknowns};

const SERVER_REFUSES: &str = "server-refuses";

pub struct Judge<'a> {
    pub renderer: &'a Renderer<'a>,
    pub comparison: &'a Comparison,
    /// What `--with` gives.
    pub existing: Vec<Object>,
    pub live: Option<&'a dyn statewarden::Cluster>,
    pub server_check: Option<ServerCheck<'a>>,
    pub settings: &'a Settings,
}

impl Judge<'_> {
    /// A finding that several clusters share comes once, with their names. Then come notes.
    pub fn findings(&self) -> Result<(Vec<LocatedFinding>, Vec<String>)> {
        let (mut all, mut notes) = (Vec::<LocatedFinding>::new(), Vec::new());
        let (mut positions, mut deployed) = (HashMap::new(), HashSet::new());
        let supplied: HashSet<_> = self.existing.iter().map(Object::id).collect();
        for cluster in &self.comparison.clusters {
            let mut findings = self.in_cluster(cluster, &mut notes);
            for finding in findings.iter_mut().filter(|it| cluster.is_preview && it.severity > Severity::Note) {
                finding.severity = Severity::Note;
                finding.message += "; but it is a preview of a pull request";
            }
            if self.live_for(cluster).is_none() {
                let rollback = Rollback { cluster, existing: &self.existing, settings: self.settings };
                notes.extend(rollback.soften_errors(&mut findings, self.comparison, self.renderer)?);
            }
            race::add_to(&mut findings, cluster, self.settings, &|releases, rest| {
                self.in_part_of(cluster, releases, rest)
            });
            by_hand::soften_errors(&mut findings, cluster, &|id| {
                self.settings.deployer.is_some() || self.live_for(cluster).is_some() || supplied.contains(id)
            });
            for mut finding in findings {
                if cluster.is_spare {
                    finding.severity = finding.severity.min(Severity::Warning);
                }
                // This command has no such flag.
                finding.fix.advice = finding.fix.advice.replace("--deployer", "the setting `deployer`");
                if cluster.is_deployed {
                    deployed.insert(key_of(&finding));
                } else if deployed.contains(&key_of(&finding)) {
                    continue;
                } else {
                    finding.message += "; nothing was found to deploy it, so if nothing does, list it under `exclude`";
                }
                let position = *positions.entry((key_of(&finding), finding.severity)).or_insert(all.len());
                if position == all.len() {
                    all.push(self.comparison.locate(cluster, finding));
                }
                let clusters = &mut all[position].clusters;
                if !clusters.contains(&cluster.name) {
                    clusters.push(cluster.name.clone());
                }
            }
        }
        all.sort_by_key(|located| Reverse(located.finding.severity));
        notes.dedup();
        Ok((all, notes))
    }

    /// What nothing deploys is in no cluster, and a preview's names are unknown.
    fn live_for(&self, cluster: &Cluster) -> Option<&dyn statewarden::Cluster> {
        if cluster.is_deployed && !cluster.is_preview { self.live } else { None }
    }

    fn in_cluster(&self, cluster: &Cluster, notes: &mut Vec<String>) -> Vec<Finding> {
        let releases = Vec::from_iter(&cluster.releases);
        let sent = self.as_sent(cluster, &releases);
        let upgrades = upgrades(&releases, &sent);
        let mut findings = self.caused_by(cluster, &releases, &upgrades);
        if let Some(server_check) = self.server_check
            && self.live_for(cluster).is_some()
        {
            // The server is asked only about what the change edits.
            findings =
                server_check.add_to(findings, &upgrades, |object| !is_untouched(cluster, &object.id()), self.settings);
            let is_guessed =
                |id: &ObjectId| cluster.find(id).and_then(|(_, [_, new])| new.as_ref()).is_some_and(unknowns::has_any);
            findings
                .iter_mut()
                .filter(|it| it.rule.id == SERVER_REFUSES && is_guessed(&it.object))
                .for_each(unknowns::soften);
        }
        notes.extend(sent.iter().flatten().flat_map(|sent| sent.notes.clone()));
        notes.extend(releases.iter().flat_map(|release| release.notes_on_lifted_holds()));
        explain_ignored(&mut findings, &sent);
        findings
    }

    fn in_part_of(&self, cluster: &Cluster, releases: &[&ReleaseDiff], rest: Upgrade) -> Vec<Finding> {
        let sent = self.as_sent(cluster, releases);
        self.caused_by(cluster, releases, &[upgrades(releases, &sent), vec![rest]].concat())
    }

    fn as_sent(&self, cluster: &Cluster, releases: &[&ReleaseDiff]) -> Vec<Option<Sent>> {
        let supplied = LazyCell::new(|| self.existing.iter().map(|it| (it.id(), it)).collect::<HashMap<_, _>>());
        let stored = |object: &Object| {
            if let Some(&supplied) = supplied.get(&object.id()) {
                return Some(supplied.clone());
            }
            let kind = object.kind().filter(|kind| kind.runs_pods_or_holds_data())?;
            self.live_for(cluster)?.get(kind, object.namespace(), object.name()).found()
        };
        releases.iter().map(|release| release.as_sent(&stored)).collect()
    }

    /// Without the findings that deploying the old objects again would give too, unless the upgrades set those off.
    /// The upgrades begin with those of the releases.
    fn caused_by(&self, cluster: &Cluster, releases: &[&ReleaseDiff], upgrades: &[Upgrade]) -> Vec<Finding> {
        let check = |upgrades: &[Upgrade]| {
            let mut outside = Upgrade::new(&[]);
            (outside.existing, outside.live) = (&self.existing, self.live_for(cluster));
            check_together(&[&[outside], upgrades].concat(), self.settings)
        };
        let mut findings = check(upgrades);
        // What a unit deploys has been rendered.
        let is_of_unit = |id: &ObjectId| Kind::find(&id.group, &id.kind).is_some_and(|kind| !kind.has_operator());
        findings.retain(|finding| finding.rule.id != NOT_CHECKED || !is_of_unit(&finding.object));
        if !findings.is_empty() {
            let earlier: HashSet<_> = check(&Vec::from_iter(upgrades.iter().map(|upgrade| redeploy(cluster, upgrade))))
                .iter()
                .map(key_of)
                .collect();
            let redeployed = redeployed(releases, upgrades);
            let is_triggered = |finding: &Finding| {
                (finding.recurs() && redeployed.contains(&finding.object))
                    || (finding.severity == Severity::Error && !is_untouched(cluster, &finding.object))
            };
            findings.retain(|finding| !earlier.contains(&key_of(finding)) || is_triggered(finding));
        }
        unknowns::soften_uncertain(&mut findings, upgrades, &self.existing, self.live_for(cluster), &check);
        findings
    }
}

fn upgrades<'a>(releases: &[&'a ReleaseDiff], sent: &'a [Option<Sent>]) -> Vec<Upgrade<'a>> {
    let upgrade = |(release, sent): (&&'a ReleaseDiff, &'a Option<Sent>)| {
        let mut upgrade = release.upgrade();
        if let Some(sent) = sent {
            (upgrade.deployed, upgrade.new) = (&sent.deployed, &sent.objects);
            upgrade.second_render = &sent.second_render;
        }
        upgrade
    };
    releases.iter().zip(sent).map(upgrade).collect()
}

/// Says where an Application's `ignoreDifferences` bear on a finding.
fn explain_ignored(findings: &mut [Finding], sent: &[Option<Sent>]) {
    let unknown_owners: HashSet<_> = sent.iter().flatten().flat_map(|sent| &sent.unknown_owners).collect();
    let ignored_options: HashSet<_> = sent.iter().flatten().flat_map(|sent| &sent.ignored_options).collect();
    for finding in findings {
        if finding.is_refused() && unknown_owners.contains(&finding.object) {
            finding.message += "; unless a manager in ignoreDifferences owns the field, which --live shows";
        }
        if ignored_options.contains(&finding.object) {
            let first =
                "Its sync options may never have reached the cluster: stop covering them with ignoreDifferences. ";
            finding.fix.advice.insert_str(0, first);
        }
    }
}

/// From the old objects to themselves, under the old unit.
fn redeploy<'a>(cluster: &'a Cluster, upgrade: &Upgrade<'a>) -> Upgrade<'a> {
    let mut again = *upgrade;
    again.unit = upgrade.unit.and_then(|unit| cluster.find(&unit.id())?.1[0].as_ref()).or(upgrade.unit);
    (again.new, again.second_render, again.reinstalls) = (upgrade.deployed, &[], false);
    again
}

/// The objects of the releases that change, whose hooks then run.
fn redeployed(releases: &[&ReleaseDiff], upgrades: &[Upgrade]) -> HashSet<ObjectId> {
    let changed = releases.iter().zip(upgrades).filter(|(release, it)| release.is_upgraded || it.new != it.deployed);
    changed.flat_map(|(_, upgrade)| upgrade.new).map(Object::id).collect()
}

fn key_of(finding: &Finding) -> (&'static str, ObjectId, String) {
    (finding.rule.id, finding.object.clone(), finding.message.clone())
}

fn is_untouched(cluster: &Cluster, id: &ObjectId) -> bool {
    cluster.find(id).is_some_and(|(_, [old, new])| old == new)
}
