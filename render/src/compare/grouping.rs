//! Tells which entry points the change renames, and which share a cluster.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, HashMap, HashSet},
};

use super::{
    context::Context,
    graph::{BASE, ClusterGraph, EntryPoint, HEAD, PlannedUnit, SIDES},
};
use crate::{
    data::title_of,
    paths,
    units::{Root, Unit},
};

/// An object or a file that more entry points than this have says nothing about which of them is meant.
const MAX_HOLDERS: usize = 64;

/// Pairs each removed entry point with the added one that renders the most alike, or else reads the same files.
pub(super) fn paired(mut entry_points: Vec<EntryPoint>, cx: &Context) -> Vec<EntryPoint> {
    let only_at = |side: usize| -> Vec<_> {
        let is_unpaired =
            |it: &EntryPoint| it.units[1 - side].is_none() && it.adopted.is_empty() && it.predecessor.is_none();
        let unpaired = entry_points.iter().enumerate().filter(|(_, it)| is_unpaired(it));
        unpaired
            .filter_map(|(position, it)| Some((position, cx.plan_in_full(it.units[side].as_ref()?, side))))
            .collect()
    };
    let [old, new] = SIDES.map(only_at);
    if old.is_empty() || new.is_empty() {
        return entry_points;
    }
    cx.session.render(old.iter().chain(&new).map(|(_, plan)| plan));

    let mut holders: HashMap<_, Vec<_>> = HashMap::new();
    for (position, plan) in &new {
        features(plan).for_each(|(_, feature)| holders.entry(feature).or_default().push(*position));
    }
    let mut scores: HashMap<_, [usize; 3]> = HashMap::new();
    for (from, plan) in &old {
        for (rank, feature) in features(plan) {
            let successors = holders.get(&feature).into_iter().flatten().take(MAX_HOLDERS);
            successors
                .filter(|to| can_become(&entry_points[*from], &entry_points[**to]))
                .for_each(|to| scores.entry((*from, *to)).or_default()[rank] += 1);
        }
    }
    let mut ranked: Vec<_> = scores.into_iter().collect();
    ranked.sort_by_key(|(positions, score)| (Reverse(*score), *positions));
    for ((from, to), _) in ranked {
        if entry_points[to].units[BASE].is_none() {
            entry_points[to].units[BASE] = entry_points[from].units[BASE].take();
        }
    }
    entry_points.retain(|entry_point| entry_point.units.iter().any(Option::is_some));
    entry_points
}

/// Each with its rank: the titles of its objects, the objects themselves, and the files that it reads.
fn features(plan: &PlannedUnit) -> impl Iterator<Item = (usize, String)> {
    let objects = plan.objects().iter().flat_map(|object| [(0, title_of(object)), (1, object.to_string())]);
    objects.chain(plan.recipe.inputs.iter().map(|path| (2, path.clone())))
}

fn can_become(old: &EntryPoint, new: &EntryPoint) -> bool {
    let family = |unit: &Option<Unit>| match unit {
        Some(Unit::Kustomization(_) | Unit::Root(Root::FluxEntry(_))) => "Flux",
        Some(unit) if unit.is_helmfile() => "Helmfile",
        Some(Unit::Root(_)) | None => "by hand",
        Some(_) => "Argo CD",
    };
    old.is_deployed == new.is_deployed && family(&old.units[BASE]) == family(&new.units[HEAD])
}

struct Group {
    entry_points: Vec<EntryPoint>,
    /// With their sides.
    titles: HashSet<(usize, String)>,
}

/// The entry points of each cluster. They share one unless they define the same object, as two environments do.
pub(super) fn grouped(entry_points: Vec<EntryPoint>, cx: &Context) -> Vec<Vec<EntryPoint>> {
    let (mut named, mut unnamed) = (BTreeMap::<_, Vec<_>>::new(), Vec::new());
    for entry_point in entry_points {
        match name_of(&entry_point) {
            Some(name) => named.entry(name).or_default().push(entry_point),
            None => unnamed.push(entry_point),
        }
    }
    let (alone, mut others): (Vec<_>, Vec<_>) = unnamed.into_iter().partition(stands_alone);
    // One that comes or goes belongs where its objects come from or go to.
    others.sort_by_key(|entry_point| entry_point.units.iter().any(Option::is_none));
    let mut groups: Vec<Group> = Vec::new();
    for entry_point in others {
        let mut titles = HashSet::new();
        for (side, unit) in SIDES.into_iter().filter_map(|side| Some((side, entry_point.units[side].as_ref()?))) {
            titles.extend(cx.plan_alone(unit, side).summary().titles().map(|title| (side, title)));
        }
        let elsewhere = titles.iter().map(|(side, title)| (1 - side, title.clone()));
        let moved: Vec<_> = elsewhere.filter(|title| !titles.contains(title)).collect();
        let fits = |group: &&mut Group| {
            group.entry_points[0].is_deployed == entry_point.is_deployed && group.titles.is_disjoint(&titles)
        };
        let nearness = |group: &&mut Group| {
            let last = group.entry_points.last().map_or("", |last| &last.folder);
            let moved_here = moved.iter().filter(|title| group.titles.contains(title)).count();
            (moved_here, paths::shared(last, &entry_point.folder).len())
        };
        match groups.iter_mut().rev().filter(fits).max_by_key(nearness) {
            Some(group) => {
                group.titles.extend(titles);
                group.entry_points.push(entry_point);
            }
            None => groups.push(Group { entry_points: vec![entry_point], titles }),
        }
    }
    let mut all: Vec<_> = alone.into_iter().map(|entry_point| vec![entry_point]).collect();
    all.extend(named.into_values());
    all.extend(groups.into_iter().map(|group| group.entry_points));
    all.sort_by_key(|entry_points| !entry_points[0].is_deployed);
    all
}

/// Whether it stands for a whole cluster, or release, and so shares objects with no other.
fn stands_alone(entry_point: &EntryPoint) -> bool {
    let is_whole = |unit: &Unit| {
        matches!(unit, Unit::Kustomization(_) | Unit::Root(Root::FluxEntry(_) | Root::Chart(..) | Root::Helmfile(..)))
    };
    entry_point.given.is_some() || entry_point.units.iter().flatten().any(is_whole)
}

/// The name that the settings give its cluster.
fn name_of(entry_point: &EntryPoint) -> Option<String> {
    entry_point.given.as_ref()?.cluster.clone()
}

/// A unique name for each cluster: the folder that holds it, or else its first entry point.
pub(super) fn names(clusters: &[ClusterGraph]) -> Vec<String> {
    let mut taken = HashSet::from([String::new()]);
    let name = |ClusterGraph { entry_points, .. }: &ClusterGraph| {
        let EntryPoint { folder, units, .. } = &entry_points[0];
        let shared = entry_points.iter().fold(folder.as_str(), |shared, it| paths::shared(shared, &it.folder));
        let root = units.iter().flatten().next_back().and_then(Unit::root);
        let own = root.map_or(folder.as_str(), |root| root.identity().1);
        let own = root.and_then(Root::environment).map_or_else(|| own.to_owned(), |name| format!("{own}:{name}"));
        let first =
            if matches!(root.map(Root::bare), Some(Root::Chart(..) | Root::Helmfile(..))) { &own } else { shared };
        let mut names = name_of(&entry_points[0])
            .into_iter()
            .chain([first.to_owned(), own.clone()])
            .chain((2..).map(|n| format!("{own}#{n}")));
        names.find(|name| taken.insert(name.clone())).unwrap_or_default()
    };
    clusters.iter().map(name).collect()
}
