//! Follows data from one render to the next, where its workload's name or its claim's name changes.

use std::collections::{BTreeMap, BTreeSet};

use crate::{
    Answer,
    deployer::Pruning,
    model::{ClaimSeries, DataMount, series::is_seeded},
    release::{Side, grouped},
    rules::prelude::*,
};

/// A directory that had one claim behind it, and gets another.
pub(super) struct Move<'a> {
    pub from: DataMount<'a>,
    pub to: DataMount<'a>,
}

impl Move<'_> {
    pub fn new_namespace(&self) -> Option<&str> {
        let [old, new] = [&self.from, &self.to].map(|side| side.workload.object.namespace());
        (old != new).then_some(new)
    }
}

/// The moves from claims with data to empty ones.
pub(super) fn to_empty_claims<'a>(change: &'a Change, cx: Context<'a>) -> Vec<Move<'a>> {
    of(change, cx).into_iter().filter(|Move { from, to }| holds_data(from, cx) && starts_empty(to, cx)).collect()
}

/// The moves of a long-running workload, or to the one that replaces it. One for each claim that is left.
fn of<'a>(change: &'a Change, cx: Context<'a>) -> Vec<Move<'a>> {
    let Some(old) = change.before().and_then(Workload::of).filter(|old| old.is_long_running()) else {
        return Vec::new();
    };
    if change.hook().is_some() {
        return Vec::new();
    }
    let mut moves = match change.workload() {
        Some(new) => within(old, new),
        None => to_successors(old, change.pruning() != Pruning::Kept, cx),
    };
    let mut seen = BTreeSet::new();
    moves.retain(|moved| seen.insert(moved.from.claim.clone()));
    moves
}

fn within<'a>(old: Workload<'a>, new: Workload<'a>) -> Vec<Move<'a>> {
    let data_mounts = new.data_mounts();
    let still_mounted: BTreeSet<_> =
        data_mounts.iter().flat_map(|data_mount| [data_mount.source(), &data_mount.claim]).collect();
    let by = |key: fn(&DataMount<'a>) -> &'a str| {
        data_mounts.iter().rev().map(|to| (key(to), to)).collect::<BTreeMap<_, _>>()
    };
    let (by_path, by_volume) = (by(|data_mount| data_mount.path), by(|data_mount| data_mount.volume));
    let is_mounted =
        |from: &DataMount| still_mounted.contains(from.source()) || still_mounted.contains(from.claim.as_str());
    let left = old.data_mounts().into_iter().filter(|from| !is_mounted(from));
    left.filter_map(|from| Some(Move { to: (*by_path.get(from.path).or(by_volume.get(from.volume))?).clone(), from }))
        .collect()
}

fn to_successors<'a>(old: Workload<'a>, is_pruned: bool, cx: Context<'a>) -> Vec<Move<'a>> {
    let (release, mut data_mounts) = (cx.release(), BTreeMap::new());
    let is_taken_over = |from: &DataMount| {
        let mut users = release.users_of(old.object.namespace(), &from.claim).iter().filter_map(Workload::of);
        users.any(|user| user.is_long_running() && user.object.id() != old.object.id())
    };
    let moved = |from: DataMount<'a>| {
        // `claims-stranded` follows a StatefulSet's own claims to another namespace.
        let elsewhere = || match release.namesakes_of(old.object) {
            [namesake] if is_pruned && from.series.is_none() => Some(namesake),
            _ => None,
        };
        let successor = Workload::of(release.successor_at(&from).or_else(elsewhere)?)?;
        let by_place = data_mounts
            .entry(successor.object.to_string())
            .or_insert_with(|| grouped(successor.data_mounts().into_iter().map(|to| (to.place(), to))));
        let to = by_place.get(&from.place())?.first()?.clone();
        Some(Move { from, to }).filter(|moved| moved.to.claim != moved.from.claim || moved.new_namespace().is_some())
    };
    old.data_mounts().into_iter().filter(|from| !is_taken_over(from)).filter_map(moved).collect()
}

/// A PVC that cannot be read is assumed to hold data.
fn holds_data(data_mount: &DataMount, cx: Context) -> bool {
    let namespace = data_mount.workload.object.namespace();
    let in_release = cx.release().change(Kind::Claim, namespace, &data_mount.claim).and_then(Change::before).cloned();
    match in_release.map_or_else(|| cx.quietly().get(Kind::Claim, namespace, &data_mount.claim), Answer::Found) {
        Answer::Found(claim) => claim.at("status.phase") != "Pending" && !was_rebound(&data_mount.claim, namespace, cx),
        Answer::Absent => false,
        Answer::Unknown(_) => true,
    }
}

/// Whether a PVC's volume is now bound to another PVC, as after a migration.
pub(super) fn was_rebound(claim: &str, namespace: &str, cx: Context) -> bool {
    let successor = || {
        let lost = cx.release().object(Kind::Claim, namespace, claim, Side::Before)?;
        let name = Claim::of(&lost)?.volume_name()?;
        if lost.at("status.phase") != "Lost" {
            return None;
        }
        let volume = cx.quietly().get(Kind::Volume, "", name).found()?;
        let (namespace, successor) = volume.claim_reference()?;
        let successor = cx.quietly().get(Kind::Claim, namespace, successor).found()?;
        Some(successor.id() != lost.id() && Claim::of(&successor)?.volume_name() == Some(name))
    };
    successor() == Some(true)
}

/// A shared claim that does not exist stops the pod instead, so nothing starts empty.
fn starts_empty(data_mount: &DataMount, cx: Context) -> bool {
    let namespace = data_mount.workload.object.namespace();
    match &data_mount.series {
        Some(series) => is_made_empty(series, &data_mount.claim, namespace, cx),
        None => cx.get(Kind::Claim, namespace, &data_mount.claim).found().is_some_and(|claim| is_empty(&claim, cx)),
    }
}

/// Whether a controller's pod will find this claim of a series empty.
pub(super) fn is_made_empty(series: &ClaimSeries, claim: &str, namespace: &str, cx: Context) -> bool {
    match cx.quietly().get(Kind::Claim, namespace, claim) {
        Answer::Found(existing) => is_empty(&existing, cx),
        Answer::Absent | Answer::Unknown(_) => !series.is_seeded && !cx.release().has_volume_for(namespace, claim),
    }
}

fn is_empty(claim: &Object, cx: Context) -> bool {
    !Claim::of(claim).is_some_and(Claim::is_bound)
        && !is_seeded(claim.at("spec"))
        && !cx.release().has_volume_for(claim.namespace(), claim.name())
}
