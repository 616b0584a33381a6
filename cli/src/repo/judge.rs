//! Judges each cluster apart, and keeps what the change is to blame for.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use anyhow::Result;
use statewarden::{Finding, Object, ObjectId, Settings, Severity};
use statewarden_manifests::{LocatedFinding, Upgrade, check_together};
use statewarden_planner::dry_run::ServerCheck;
use statewarden_render::{Cluster, Comparison, ReleaseDiff, Renderer};

use super::allow::NOT_CHECKED;
use super::rollback::Rollback;
use super::unknowns;

/// This finding fails any change to the hook's release.
const HOOK_LEFT_OVER: &str = "hook-left-over";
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
        for cluster in &self.comparison.clusters {
            let mut findings = self.in_cluster(cluster);
            if self.live_for(cluster).is_none() {
                let rollback = Rollback { cluster, existing: &self.existing, settings: self.settings };
                notes.extend(rollback.soften_errors(&mut findings, self.comparison, self.renderer)?);
            }
            for mut finding in findings {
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

    /// What nothing deploys is in no cluster.
    fn live_for(&self, cluster: &Cluster) -> Option<&dyn statewarden::Cluster> {
        if cluster.is_deployed { self.live } else { None }
    }

    fn in_cluster(&self, cluster: &Cluster) -> Vec<Finding> {
        let check = |upgrades: &[Upgrade]| {
            let mut outside = Upgrade::new(&[]);
            (outside.existing, outside.live) = (&self.existing, self.live_for(cluster));
            check_together(&[&[outside], upgrades].concat(), self.settings)
        };
        let upgrades: Vec<_> = cluster.releases.iter().map(ReleaseDiff::upgrade).collect();
        let mut findings = check(&upgrades);
        findings.retain(|finding| finding.rule.id != NOT_CHECKED);
        if !findings.is_empty() {
            let redeploy_base: Vec<_> = cluster.releases.iter().map(ReleaseDiff::redeploy_base).collect();
            let earlier: HashSet<_> = check(&redeploy_base).iter().map(key_of).collect();
            let redeployed = redeployed(&upgrades);
            let is_triggered = |finding: &Finding| match finding.rule.id {
                HOOK_LEFT_OVER => redeployed.contains(&finding.object),
                _ => finding.severity == Severity::Error && !is_untouched(cluster, &finding.object),
            };
            findings.retain(|finding| !earlier.contains(&key_of(finding)) || is_triggered(finding));
        }
        unknowns::soften_uncertain(&mut findings, &upgrades, &self.existing, self.live_for(cluster), &check);
        if let Some(server_check) = self.server_check
            && cluster.is_deployed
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
        findings
    }
}

/// The objects of the releases that change, whose hooks then run.
fn redeployed(upgrades: &[Upgrade]) -> HashSet<ObjectId> {
    let changed = upgrades.iter().filter(|upgrade| upgrade.new != upgrade.deployed);
    changed.flat_map(|upgrade| upgrade.new).map(Object::id).collect()
}

fn key_of(finding: &Finding) -> (&'static str, ObjectId, String) {
    (finding.rule.id, finding.object.clone(), finding.message.clone())
}

fn is_untouched(cluster: &Cluster, id: &ObjectId) -> bool {
    cluster.find(id).is_some_and(|(_, [old, new])| old == new)
}
