//! Turns the renders of some upgrades into what happens to each object.

use std::collections::HashMap;

use statewarden::{Answer, Change, Cluster, Deploy, Interest, Kind, Object, ObjectId, Settings};

use super::{OutsideInput, Upgrade, generated, overlay::Overlay};
use crate::Index;

/// Those that are applied, then those that are removed.
pub(super) fn of(upgrades: &[Upgrade], cluster: &dyn Cluster, settings: &Settings) -> Vec<Change> {
    let input = Overlay::new(&OutsideInput, upgrades.iter().flat_map(|upgrade| upgrade.existing).cloned(), []);
    let deployed = upgrades.iter().flat_map(|upgrade| upgrade.deployed);
    let classes = deployed.filter(|object| object.kind() == Some(Kind::StorageClass));
    let with_deployed_classes = Overlay::new(cluster, classes.cloned(), []);
    let deploy = |upgrade: &Upgrade| upgrade.deploy(&with_deployed_classes, settings);

    let mut removals = Removals::default();
    let fates: Vec<_> = upgrades.iter().map(|upgrade| removals.add(upgrade, deploy(upgrade), cluster)).collect();
    let mut changes = Vec::new();
    for (upgrade, is_uninstalled) in upgrades.iter().zip(fates) {
        let still_deployed = if is_uninstalled { &[] } else { upgrade.deployed };
        let [deployed, second_render]: [Index; 2] =
            [still_deployed, upgrade.second_render].map(|objects| objects.iter().cloned().collect());
        let deploy = deploy(upgrade);
        for manifest in upgrade.new {
            let source: &dyn Cluster = match deploy.interest_in(manifest) {
                Interest::Nothing => continue,
                Interest::Written => &input,
                Interest::Live => cluster,
            };
            let deployed = find(manifest, &deployed).found();
            let change = match removals.of(manifest).filter(|_| deployed.is_none()) {
                Some(removal) => deploy.take_over(removal, manifest),
                None => {
                    let needs_live_state = deployed.is_none() && !settings.exempts_namespace(manifest.namespace());
                    let live = match manifest.kind() {
                        Some(kind) if needs_live_state && kind.runs_pods_or_holds_data() => {
                            source.get_judged(kind, manifest.namespace(), manifest.name())
                        }
                        _ => find(manifest, source),
                    };
                    match (deployed, live) {
                        (Some(deployed), Answer::Absent) => deploy.apply(manifest, None, None).with_vanished(deployed),
                        (deployed, live) => deploy.apply(manifest, deployed.as_ref(), live.found().as_ref()),
                    }
                }
            };
            changes.push(find(manifest, &second_render).found().into_iter().fold(change, Change::with_second_render));
        }
    }
    changes.extend(removals.in_order);
    changes
}

#[derive(Default)]
struct Removals {
    in_order: Vec<Change>,
    positions: HashMap<ObjectId, usize>,
}

impl Removals {
    fn of(&self, object: &Object) -> Option<&Change> {
        // Most upgrades remove nothing, and an id is not free.
        Some(&self.in_order[*(!self.positions.is_empty()).then(|| self.positions.get(&object.id()))??])
    }

    /// Adds what an upgrade gives up, and returns whether that is all that it had, as its unit goes.
    fn add(&mut self, upgrade: &Upgrade, deploy: Deploy, cluster: &dyn Cluster) -> bool {
        let fate = upgrade.unit.and_then(|unit| {
            self.of(unit).cloned().or_else(|| upgrade.reinstalls.then(|| deploy.apply(unit, Some(unit), None)))
        });
        let new: Index = upgrade.new.iter().cloned().collect();
        let sets = generated::sets_by_claim_prefix(upgrade.deployed);
        let gone = upgrade
            .deployed
            .iter()
            .filter(|old| deploy.interest_in(old) != Interest::Nothing && (fate.is_some() || !new.holds(old)));
        for old in gone.filter(|old| !generated::is_controllers_work(old, &sets)) {
            let live = match find(old, cluster) {
                Answer::Absent => continue,
                live => live.found(),
            };
            self.positions.insert(old.id(), self.in_order.len());
            self.in_order.push(match &fate {
                Some(unit) => deploy.remove_with(unit, old, live.as_ref()),
                None => deploy.remove(old, live.as_ref()),
            });
        }
        fate.is_some()
    }
}

fn find(object: &Object, cluster: &dyn Cluster) -> Answer<Object> {
    object.kind().map_or(Answer::Absent, |kind| cluster.get(kind, object.namespace(), object.name()))
}
