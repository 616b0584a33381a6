//! The setting `roots` that says what discovery has found, for a user to paste and correct.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::{
    configured,
    context::Context,
    doubt,
    graph::{ClusterGraph, EntryPoint, HEAD},
    helmfile,
};
use crate::{
    paths,
    source::Tree,
    units::{Root, Unit},
};

/// A note has no more than so many.
const MAX_IN_A_NOTE: usize = 9;
const START: &str = "{path: ";

/// An entry in flow style for each group of entry points that one pattern can name. What never renders is left out.
pub(super) fn roots<'a>(clusters: impl Iterator<Item = (&'a ClusterGraph, &'a String)>, cx: &Context) -> Vec<String> {
    // By the entry with a gap, the paths that fill it.
    let mut groups: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    let (doubted, clusters): (Vec<_>, Vec<_>) = clusters.partition(|(it, _)| doubt::is_in_doubt(&it.graph, cx));
    let in_part: BTreeSet<_> = doubted.iter().flat_map(|(it, _)| &it.entry_points).filter_map(helmfile_of).collect();
    for (cluster, name) in clusters {
        let shared =
            if cluster.entry_points.len() > 1 { format!(", cluster: {}", quoted(name)) } else { String::new() };
        let own = cluster.entry_points.iter().flat_map(|it| entries(it, &in_part));
        let own = own.map(|(start, path, end)| (start, path, format!("{end}{shared}}}")));
        let behind_plugins = cluster.graph.0.values().flat_map(|pair| helmfile::behind_a_plugin(pair, cx));
        let behind_plugins =
            behind_plugins.map(|path| (START.to_owned(), path.clone(), ", deployer: argocd}".to_owned()));
        for (start, path, end) in own.chain(behind_plugins) {
            let family = (path.split('/').next().map(str::to_owned), path.matches('/').count());
            groups.entry((start, end, family)).or_default().insert(path);
        }
    }
    let entry =
        |((start, end, _), paths)| format!("{start}{}{end}", quoted(&pattern_for(&paths, &cx.layouts[HEAD].tree)));
    groups.into_iter().map(entry).collect()
}

/// `lead` says what is unsure.
pub(super) fn note(lead: &str, roots: &[String]) -> String {
    if roots.is_empty() {
        return format!("{lead}. The setting `roots` can say where the clusters begin");
    }
    if roots.len() > MAX_IN_A_NOTE {
        return format!("{lead}. `statewarden repo --list` prints the setting `roots` to start from");
    }
    format!("{lead}. Put this in statewarden.yaml, and correct it: roots: [{}]", roots.join(", "))
}

fn helmfile_of(entry_point: &EntryPoint) -> Option<&String> {
    if let Some(Unit::Root(Root::Helmfile(path, _))) = &entry_point.units[HEAD] { Some(path) } else { None }
}

/// Each as what comes before a path, the path, and what comes after it. The helmfiles `in_part` have environments that
/// are left out.
fn entries(entry_point: &EntryPoint, in_part: &BTreeSet<&String>) -> Vec<(String, String, String)> {
    let plain = |path: &str| (START.to_owned(), if path.is_empty() { "." } else { path }.to_owned(), String::new());
    match entry_point.units[HEAD].as_ref().map(Unit::root) {
        None => Vec::new(),
        Some(Some(Root::Chart(chart, Some(values)))) => {
            vec![(format!("{{path: {}, values: [", quoted(&plain(chart).1)), values.clone(), "]".to_owned())]
        }
        Some(Some(Root::Helmfile(path, environment))) if in_part.contains(path) => {
            vec![(START.to_owned(), path.clone(), format!(", environment: {}", quoted(environment)))]
        }
        Some(Some(Root::File(path) | Root::Helmfile(path, _))) => vec![plain(path)],
        Some(Some(Root::Folder(_, files))) => files.iter().map(|file| plain(file)).collect(),
        Some(_) => vec![plain(&entry_point.folder)],
    }
}

/// With `*` where they differ, if that matches no other path. Or else with their names in braces.
fn pattern_for(all: &BTreeSet<String>, tree: &Tree) -> String {
    let (Some(first), 2..) = (all.first(), all.len()) else { return all.iter().cloned().collect() };
    let name = |(position, own): (usize, &str)| {
        let names = || all.iter().filter_map(|path| path.split('/').nth(position));
        let fits = |start: &&str| names().all(|name| name.starts_with(start));
        let start =
            own.split_inclusive('-').next().filter(|start| start.ends_with('-')).filter(fits).unwrap_or_default();
        let end = own.rfind('.').map(|dot| &own[dot..]).filter(|end| names().all(|name| name.ends_with(end)));
        if names().all(|name| name == own) { own.to_owned() } else { format!("{start}*{}", end.unwrap_or_default()) }
    };
    let starred = first.split('/').enumerate().map(name).collect::<Vec<_>>().join("/");
    if configured::matches(tree, &starred).is_ok_and(|found| found == *all) {
        return starred;
    }
    let folder = all.iter().fold(paths::parent(first), |folder, path| paths::shared(folder, paths::parent(path)));
    let names: Vec<_> = all.iter().filter_map(|path| paths::below(path, folder)).collect();
    paths::child(folder, &format!("{{{}}}", names.join(",")))
}

fn quoted(text: &str) -> String {
    let is_plain = text.contains('/') && text.chars().all(|it| it.is_ascii_alphanumeric() || "/._-".contains(it));
    if is_plain { text.to_owned() } else { Value::from(text).to_string() }
}
