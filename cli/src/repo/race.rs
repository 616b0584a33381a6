//! Judges the states between the base and the head, and reports the harm that the next sync does not undo.

use std::collections::{HashMap, HashSet};

use statewarden::{Change, Finding, Kind, Object, ObjectId, Settings, Severity};
use statewarden_manifests::Upgrade;
use statewarden_render::{Cluster, Interim, Race, ReleaseDiff};

use super::split;

/// The rules that report a deletion.
const DELETING: [&str; 4] = [CLAIM_REMOVED, "owner-deletes-claims", "retention-deletes-claims", "hook-claim-recreated"];
/// Those that report a workload which starts on the wrong data, or on none.
const STARTING: [&str; 4] = ["claims-stranded", "claim-replaced", "data-location-changed", "data-not-persisted"];
const CLAIM_REMOVED: &str = "claim-removed";
const ENGINE_STEP_FAILS: &str = "engine-step-fails";

/// The findings that some releases cause, beside an upgrade that holds their surroundings.
type Check<'a> = &'a dyn Fn(&[&ReleaseDiff], Upgrade) -> Vec<Finding>;

struct Races<'a> {
    cluster: &'a Cluster,
    check: Check<'a>,
    /// The errors of the change as a whole, by rule and object.
    reported: HashSet<(&'static str, ObjectId)>,
    /// What the change as a whole deletes. The verdict on that stands, and so does any waiver.
    deleted: HashSet<ObjectId>,
    /// The objects of the base.
    by_namespace: HashMap<&'a str, Vec<&'a Object>>,
}

/// The errors that a state adds to those of the change as a whole.
struct Verdict {
    lasting: Vec<Finding>,
    /// A commit that leads to the state would pass, and so would the next.
    is_clean: bool,
}

/// Adds to the findings of the change as a whole.
pub fn add_to(findings: &mut Vec<Finding>, cluster: &Cluster, settings: &Settings, check: Check) {
    if cluster.races.is_empty() {
        return;
    }
    let mut races = Races {
        cluster,
        check,
        reported: findings.iter().filter(|it| is_error(it)).map(key_of).collect(),
        deleted: deleted_by(cluster, settings),
        by_namespace: HashMap::new(),
    };
    for object in cluster.releases.iter().flat_map(|release| release.upgrade().deployed) {
        races.by_namespace.entry(object.namespace()).or_default().push(object);
    }
    let mut seen = HashSet::new();
    let found = cluster.races.iter().flat_map(|race| races.judge(race));
    let found: Vec<_> = found.filter(|finding| seen.insert(key_of(finding))).collect();
    // A warning that the head would do the same on request is beside the point now.
    findings.retain(|finding| !seen.contains(&key_of(finding)));
    findings.splice(..0, found);
}

impl Races<'_> {
    fn judge(&self, race: &Race) -> Vec<Finding> {
        let possible = race.states.iter().filter(|state| state.may_occur);
        let mut harmful: Vec<_> = possible.map(|state| (state, self.verdict(state).lasting)).collect();
        harmful.retain(|(_, lasting)| !lasting.is_empty());
        let states: Vec<_> = harmful.iter().map(|(state, _)| &state.arrived).collect();
        if states.is_empty() {
            return Vec::new();
        }
        // Each of the two commits has states in between of its own.
        let avoids_harm = |first: &&Interim| {
            states.iter().all(|state| !state.is_subset(&first.arrived) && !state.is_superset(&first.arrived))
        };
        let first = race.states.iter().filter(avoids_harm).find(|first| self.verdict(first).is_clean);
        let mut findings = Vec::new();
        for (state, lasting) in harmful {
            for mut finding in lasting {
                finding.message = format!("{}, and then {}", split::cause(race, &state.arrived), finding.message);
                finding.fix = split::fix(race, first.map(|first| &first.arrived), &states, finding.fix);
                findings.push(finding);
            }
        }
        findings
    }

    fn verdict(&self, state: &Interim) -> Verdict {
        let neighbours = self.neighbours(state);
        let mut rest = Upgrade::new(&neighbours);
        rest.deployed = &neighbours;
        let is_news = |it: &Finding| is_error(it) && !self.reported.contains(&key_of(it));
        let mut entering = (self.check)(&Vec::from_iter(&state.releases), rest);
        let refused: HashSet<_> =
            entering.iter().filter(|it| is_error(it) && it.is_refused()).map(|it| it.object.clone()).collect();
        let stopped_by_refusal = |kind| {
            let Some(Upgrade { unit: Some(unit), new, .. }) = state.releases.first().map(ReleaseDiff::upgrade) else {
                return false;
            };
            unit.is(kind) && new.iter().any(|object| refused.contains(&object.id()))
        };
        // A Kustomization applies nothing if its dry run refuses one object. Helm applies the rest, and prunes nothing.
        if stopped_by_refusal(Kind::Kustomization) {
            return Verdict { lasting: Vec::new(), is_clean: false };
        }
        entering.retain(|finding| is_news(finding) && !self.deleted.contains(&finding.object));

        // These take the place of what the cluster has now.
        let mut written = written_by(state);
        written.retain(|object| !refused.contains(&object.id()));
        rest.existing = &written;
        let onward = state.releases.iter().filter_map(|release| self.cluster.onward_from(release, &refused));
        let mut leaving = (self.check)(&Vec::from_iter(&onward.collect::<Vec<_>>()), rest);
        leaving.retain(is_news);
        let is_clean = entering.is_empty() && leaving.is_empty();

        entering.retain(|finding| match finding.rule.id {
            CLAIM_REMOVED if stopped_by_refusal(Kind::HelmRelease) => false,
            rule if DELETING.contains(&rule) => true,
            _ if refused.contains(&finding.object) => false,
            // A Deployment replaces a crashing pod once its template is right again. A StatefulSet waits for it.
            ENGINE_STEP_FAILS => finding.object.kind != Kind::Deployment.name(),
            rule => STARTING.contains(&rule),
        });
        // What cannot be undone, such as a PVC's growth, keeps the head from being applied.
        leaving.retain(|finding| finding.is_refused() || finding.rule.id == ENGINE_STEP_FAILS);
        if entering.is_empty() {
            leaving.iter_mut().for_each(|it| it.message.insert_str(0, "the next sync cannot finish the change: "));
            return Verdict { lasting: leaving, is_clean };
        }
        Verdict { lasting: entering, is_clean }
    }

    /// The other objects of the base that rules may read. A Namespace or a CRD may take any of them along.
    fn neighbours(&self, state: &Interim) -> Vec<Object> {
        let upgrades: Vec<_> = state.releases.iter().map(ReleaseDiff::upgrade).collect();
        let own = || upgrades.iter().flat_map(|upgrade| upgrade.deployed.iter().chain(upgrade.new));
        let staying: HashSet<_> = upgrades.iter().flat_map(|upgrade| upgrade.new).map(Object::id).collect();
        let takes_others =
            |it: &Object| (it.is(Kind::Namespace) || it.is(Kind::Definition)) && !staying.contains(&it.id());
        let mut namespaces: Vec<_> = match own().any(takes_others) {
            true => self.by_namespace.keys().copied().collect(),
            false => own().map(Object::namespace).chain([""]).collect(),
        };
        namespaces.sort_unstable();
        namespaces.dedup();
        let mut seen: HashSet<_> = own().map(Object::id).collect();
        let near = namespaces.into_iter().filter_map(|namespace| self.by_namespace.get(namespace)).flatten();
        near.filter(|object| object.kind().is_some() && seen.insert(object.id())).map(|&it| it.clone()).collect()
    }
}

/// The objects that a state creates or changes.
fn written_by(state: &Interim) -> Vec<Object> {
    let upgrades = || state.releases.iter().map(ReleaseDiff::upgrade);
    let old: HashMap<_, _> = upgrades().flat_map(|upgrade| upgrade.deployed).map(|it| (it.id(), it)).collect();
    upgrades().flat_map(|upgrade| upgrade.new).filter(|new| old.get(&new.id()) != Some(new)).cloned().collect()
}

fn deleted_by(cluster: &Cluster, settings: &Settings) -> HashSet<ObjectId> {
    let mut removals: HashMap<ObjectId, Change> = HashMap::new();
    for upgrade @ Upgrade { unit, deployed, new, .. } in cluster.releases.iter().map(ReleaseDiff::upgrade) {
        let (deploy, staying) = (upgrade.deploy(settings), new.iter().map(Object::id).collect::<HashSet<_>>());
        let uninstall = unit.and_then(|unit| removals.get(&unit.id())).cloned();
        for old in deployed.iter().filter(|old| !staying.contains(&old.id())) {
            let removal = match &uninstall {
                Some(unit) => deploy.remove_with(unit, old, None),
                None => deploy.remove(old, None),
            };
            removals.insert(old.id(), removal);
        }
    }
    removals.into_iter().filter(|(_, removal)| removal.is_deletion()).map(|(id, _)| id).collect()
}

fn is_error(finding: &Finding) -> bool {
    finding.severity == Severity::Error
}

fn key_of(finding: &Finding) -> (&'static str, ObjectId) {
    (finding.rule.id, finding.object.clone())
}
