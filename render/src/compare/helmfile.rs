//! What a change does to the list of a helmfile's releases.

use std::collections::{BTreeMap, HashSet};

use serde_json::Value;

use super::{
    context::Context,
    graph::{ClusterGraph, HEAD, Pair, SIDES},
};
use crate::{
    data::{Data, title_of},
    units::{Root, Unit},
};

/// Those that it installs at each revision. None for any other unit.
fn installed(pair: &Pair) -> Option<[Vec<&Value>; 2]> {
    let at = |side| pair.objects(side).iter().filter(|release| release.at("spec.installed") != false).collect();
    pair.latest().plan.unit.is_helmfile().then(|| SIDES.map(at))
}

/// Whether it is a helmfile that the change leaves as it was. The files that it seems to name may then be for another
/// environment, or for other variables.
pub(super) fn is_unaffected(pair: &Pair) -> bool {
    installed(pair).is_some_and(|[old, new]| old == new)
}

/// Helmfile takes a release in another namespace for a new one.
pub(super) fn notes_on_moves(pair: &Pair) -> Vec<String> {
    let Some([old, new]) = installed(pair) else { return Vec::new() };
    let only_in = |own: &[&Value], others: &[&Value]| {
        let titles: HashSet<_> = others.iter().copied().map(title_of).collect();
        let own = own.iter().filter(|release| !titles.contains(&title_of(release)));
        own.map(|it| (it.name().to_owned(), it.namespace().to_owned())).collect::<BTreeMap<_, _>>()
    };
    let (gone, arrived) = (only_in(&old, &new), only_in(&new, &old));
    let note = |(name, to): (&String, &String)| {
        Some(format!(
            "release {name} moves from namespace {} to {to}: it starts there without its data",
            gone.get(name)?
        ))
    };
    arrived.iter().filter_map(note).collect()
}

/// The helmfiles in an Application that cannot be rendered, and so most likely has a plugin run them.
pub(super) fn behind_a_plugin<'a>(pair: &'a Pair, cx: &'a Context) -> impl Iterator<Item = &'a String> {
    let plan = pair.plan(HEAD).filter(|plan| matches!(plan.unit, Unit::Application(_)) && plan.error().is_some());
    let inputs = plan.into_iter().flat_map(|plan| &plan.recipe.inputs);
    inputs.filter(|path| cx.layouts[HEAD].helmfiles.contains_key(*path))
}

/// The helmfiles among a cluster's entry points that the setting `roots` names.
pub(super) fn named_by_roots(cluster: &ClusterGraph) -> impl Iterator<Item = &String> {
    let named = cluster.entry_points.iter().filter(|entry_point| entry_point.given.is_some());
    named.filter_map(|entry_point| match entry_point.units[HEAD].as_ref()?.root()?.bare() {
        Root::Helmfile(path, _) => Some(path),
        _ => None,
    })
}
