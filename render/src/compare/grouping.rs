//! Tells which start the change renames, and which starts share a cluster.

use std::{
    cmp::Reverse,
    collections::{HashMap, HashSet},
};

use super::{
    context::Context,
    graph::{BASE, HEAD, Plan, SIDES, Start},
};
use crate::{
    data::title_of,
    paths,
    units::{Root, Unit},
};

/// An object or a file that more starts than this have says nothing about which of them is meant.
const MOST_NAMESAKES: usize = 64;

/// Joins each start that goes with the one that comes and renders the most alike, or else reads the same files.
pub(super) fn paired(mut starts: Vec<Start>, cx: &Context) -> Vec<Start> {
    let only_at = |side: usize| -> Vec<_> {
        let halves = starts.iter().enumerate().filter(|(_, start)| {
            start.units[1 - side].is_none() && start.adopted.is_empty() && start.precedent.is_none()
        });
        halves
            .filter_map(|(position, start)| Some((position, cx.plan_alone(start.units[side].as_ref()?, side))))
            .collect()
    };
    let [old, new] = SIDES.map(only_at);
    if old.is_empty() || new.is_empty() {
        return starts;
    }
    cx.session.render(old.iter().chain(&new).map(|(_, plan)| plan));

    let mut holders: HashMap<_, Vec<_>> = HashMap::new();
    for (position, plan) in &new {
        features(plan).for_each(|(_, feature)| holders.entry(feature).or_default().push(*position));
    }
    let mut scores: HashMap<_, [usize; 3]> = HashMap::new();
    for (from, plan) in &old {
        for (rank, feature) in features(plan) {
            let heirs = holders.get(&feature).into_iter().flatten().take(MOST_NAMESAKES);
            heirs
                .filter(|to| can_become(&starts[*from], &starts[**to]))
                .for_each(|to| scores.entry((*from, *to)).or_default()[rank] += 1);
        }
    }
    let mut ranked: Vec<_> = scores.into_iter().collect();
    ranked.sort_by_key(|(positions, score)| (Reverse(*score), *positions));
    for ((from, to), _) in ranked {
        if starts[to].units[BASE].is_none() {
            starts[to].units[BASE] = starts[from].units[BASE].take();
        }
    }
    starts.retain(|start| start.units.iter().any(Option::is_some));
    starts
}

/// Each with its rank: the titles of its objects, the objects themselves, and the files that it reads.
fn features(plan: &Plan) -> impl Iterator<Item = (usize, String)> {
    let objects = plan.objects().iter().flat_map(|object| [(0, title_of(object)), (1, object.to_string())]);
    objects.chain(plan.recipe.inputs.iter().map(|path| (2, path.clone())))
}

fn can_become(old: &Start, new: &Start) -> bool {
    let family = |unit: &Option<Unit>| match unit {
        Some(Unit::Kustomization(_) | Unit::Root(Root::FluxEntry(_))) => "Flux",
        Some(Unit::Root(_)) | None => "by hand",
        Some(_) => "Argo CD",
    };
    old.is_deployed == new.is_deployed && family(&old.units[BASE]) == family(&new.units[HEAD])
}

struct Group {
    starts: Vec<Start>,
    /// With their sides.
    titles: HashSet<(usize, String)>,
}

/// The starts of each cluster. They share one unless they define the same object, as two environments do.
pub(super) fn grouped(starts: Vec<Start>, cx: &Context) -> Vec<Vec<Start>> {
    let (alone, mut others): (Vec<_>, Vec<_>) = starts.into_iter().partition(stands_alone);
    // One that comes or goes belongs where its objects come from or go to.
    others.sort_by_key(|start| start.units.iter().any(Option::is_none));
    let mut groups: Vec<Group> = Vec::new();
    for start in others {
        let mut titles = HashSet::new();
        for (side, unit) in SIDES.into_iter().filter_map(|side| Some((side, start.units[side].as_ref()?))) {
            titles.extend(cx.plan_alone(unit, side).contents().titles().map(|title| (side, title)));
        }
        let elsewhere = titles.iter().map(|(side, title)| (1 - side, title.clone()));
        let moved: Vec<_> = elsewhere.filter(|title| !titles.contains(title)).collect();
        let fits =
            |group: &&mut Group| group.starts[0].is_deployed == start.is_deployed && group.titles.is_disjoint(&titles);
        let nearness = |group: &&mut Group| {
            let last = group.starts.last().map_or("", |last| &last.folder);
            (
                moved.iter().filter(|title| group.titles.contains(title)).count(),
                paths::shared(last, &start.folder).len(),
            )
        };
        match groups.iter_mut().rev().filter(fits).max_by_key(nearness) {
            Some(group) => {
                group.titles.extend(titles);
                group.starts.push(start);
            }
            None => groups.push(Group { starts: vec![start], titles }),
        }
    }
    let mut all: Vec<_> =
        alone.into_iter().map(|start| vec![start]).chain(groups.into_iter().map(|group| group.starts)).collect();
    all.sort_by_key(|starts| !starts[0].is_deployed);
    all
}

/// Whether it stands for a whole cluster, or release, and so shares objects with no other.
fn stands_alone(start: &Start) -> bool {
    let is_whole =
        |unit: &Unit| matches!(unit, Unit::Kustomization(_) | Unit::Root(Root::FluxEntry(_) | Root::Chart(..)));
    start.units.iter().flatten().any(is_whole)
}

/// A name for each group that no other has: the folder that holds it, or else its first start.
pub(super) fn names<'a>(groups: impl IntoIterator<Item = &'a [Start]>) -> Vec<String> {
    let mut taken = HashSet::from([String::new()]);
    let name = |starts: &[Start]| {
        let shared =
            starts.iter().fold(starts[0].folder.as_str(), |shared, start| paths::shared(shared, &start.folder));
        let root = starts[0].units.iter().flatten().next_back().and_then(Unit::root);
        let own = root.map_or(starts[0].folder.as_str(), |root| root.identity().1);
        let first = if matches!(root, Some(Root::Chart(..))) { own } else { shared };
        let numbered = (2..).map(|number| format!("{own}#{number}"));
        [first, own]
            .map(str::to_owned)
            .into_iter()
            .chain(numbered)
            .find(|name| taken.insert(name.clone()))
            .unwrap_or_default()
    };
    groups.into_iter().map(name).collect()
}
