//! Turns the renders of some upgrades into what happens to each object.

use std::collections::HashMap;

use statewarden::{Answer, Change, Cluster, Deploy, Kind, Object, ObjectId, Settings, Unknown, internals::Interest};

use super::generated;
use super::layered::{Layered, OutsideInput};
use super::upgrade::Upgrade;
use crate::Index;

/// Those that are applied, then those that are removed.
pub(super) fn of(upgrades: &[Upgrade], cluster: &dyn Cluster, settings: &Settings) -> Vec<Change> {
    let input = Layered::new(&OutsideInput, upgrades.iter().flat_map(|upgrade| upgrade.existing).cloned(), []);
    let deployed = upgrades.iter().flat_map(|upgrade| upgrade.deployed);
    let classes = deployed.filter(|object| object.kind() == Some(Kind::StorageClass));
    let with_deployed_classes = Layered::new(cluster, classes.cloned(), []);
    let deploy = |upgrade: &Upgrade| upgrade.deploy_to(&with_deployed_classes, settings);

    let mut removals = Removals::default();
    let uninstalled: Vec<_> = upgrades.iter().map(|upgrade| removals.add(upgrade, deploy(upgrade), cluster)).collect();
    let mut changes = Vec::new();
    for (upgrade, is_uninstalled) in upgrades.iter().zip(uninstalled) {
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
            let deployed = deployed.form_of(manifest).cloned();
            // Of a kind that no rule knows, only an edit or a hand-over matters.
            let is_untouched = || deployed.as_ref().map_or(removals.of(manifest).is_none(), |old| old == manifest);
            if manifest.kind().is_none() && is_untouched() {
                continue;
            }
            let change = match removals.of(manifest) {
                Some(removal) if deployed.is_none() => deploy.take_over(removal, manifest),
                _ => {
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
            let change = change.with_unit(upgrade.unit);
            changes.push(match find(manifest, &second_render).found() {
                Some(second) => change.with_second_render(second),
                None => change,
            });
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
        self.positions.get(&object.id()).map(|&position| &self.in_order[position])
    }

    /// Adds the objects that an upgrade removes. Returns whether that is all of them, as its unit is uninstalled.
    fn add(&mut self, upgrade: &Upgrade, deploy: Deploy, cluster: &dyn Cluster) -> bool {
        let uninstall = upgrade.unit.and_then(|unit| {
            self.of(unit).cloned().or_else(|| upgrade.reinstalls.then(|| deploy.apply(unit, Some(unit), None)))
        });
        let new: Index = upgrade.new.iter().cloned().collect();
        let sets = generated::sets_by_claim_prefix(upgrade.deployed);
        let removed = upgrade
            .deployed
            .iter()
            .filter(|old| deploy.interest_in(old) != Interest::Nothing && (uninstall.is_some() || !new.holds(old)));
        for old in removed.filter(|old| !generated::is_made_by_controller(old, &sets)) {
            let live = match find(old, cluster) {
                Answer::Absent => continue,
                live => live.found(),
            };
            self.positions.insert(old.id(), self.in_order.len());
            self.in_order.push(match &uninstall {
                Some(unit) => deploy.remove_with(unit, old, live.as_ref()),
                None => deploy.remove(old, live.as_ref()),
            });
        }
        uninstall.is_some()
    }
}

fn find(object: &Object, cluster: &dyn Cluster) -> Answer<Object> {
    object
        .kind()
        .map_or(Answer::Unknown(Unknown::OutsideInput), |kind| cluster.get(kind, object.namespace(), object.name()))
}
