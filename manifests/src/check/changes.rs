//! Turns the renders of some upgrades into what happens to each object.

use std::collections::HashMap;

use statewarden::{Answer, Change, Cluster, Deploy, Kind, Object, ObjectId, Settings, Unknown};

use super::{Upgrade, generated, overlay::Overlay};
use crate::Index;

/// Those that are applied, then those that are removed. `existing` is the part of the cluster that the input holds.
pub(super) fn of(upgrades: &[Upgrade], cluster: &dyn Cluster, existing: &Index, settings: &Settings) -> Vec<Change> {
    let deployed = upgrades.iter().flat_map(|upgrade| upgrade.deployed);
    let classes = deployed.filter(|object| object.kind() == Some(Kind::StorageClass));
    let with_deployed_classes = Overlay::new(cluster, classes.cloned(), []);
    let deploy = |upgrade: &Upgrade| {
        let deploy = Deploy::new(&with_deployed_classes, settings).by(upgrade.deployer).applying(upgrade.applier);
        upgrade.unit.map_or(deploy, |unit| deploy.under(unit))
    };

    let mut removals = Removals::default();
    let fates: Vec<_> = upgrades.iter().map(|upgrade| removals.add(upgrade, deploy(upgrade), cluster)).collect();
    let mut changes = Vec::new();
    for (upgrade, is_uninstalled) in upgrades.iter().zip(fates) {
        let still_deployed = if is_uninstalled { &[] } else { upgrade.deployed };
        let [deployed, second_render]: [Index; 2] =
            [still_deployed, upgrade.second_render].map(|objects| objects.iter().cloned().collect());
        for manifest in upgrade.new.iter().filter(|manifest| manifest.kind().is_some()) {
            let deployed = find(manifest, &deployed).found();
            let change = match removals.of(manifest).filter(|_| deployed.is_none()) {
                Some(removal) => deploy(upgrade).take_over(removal, manifest),
                None => {
                    let live = live_state(manifest, cluster, existing);
                    let deployed = deployed.filter(|_| live != Answer::Absent);
                    deploy(upgrade).apply(manifest, deployed.as_ref(), live.found().as_ref())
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
        let claim_prefixes = generated::claim_prefixes(upgrade.deployed);
        let gone = upgrade.deployed.iter().filter(|old| old.kind().is_some() && (fate.is_some() || !new.holds(old)));
        for old in gone.filter(|old| !generated::is_controllers_work(old, &claim_prefixes)) {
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

/// A cluster is never asked what a Secret or ConfigMap holds, so only the input can have the live state of one.
fn live_state(manifest: &Object, cluster: &dyn Cluster, existing: &Index) -> Answer<Object> {
    if !matches!(manifest.kind(), Some(Kind::Secret | Kind::ConfigMap)) {
        return find(manifest, cluster);
    }
    find(manifest, existing).found().map_or(Answer::Unknown(Unknown::OutsideInput), Answer::Found)
}

fn find(object: &Object, cluster: &dyn Cluster) -> Answer<Object> {
    object.kind().map_or(Answer::Absent, |kind| cluster.get(kind, object.namespace(), object.name()))
}
