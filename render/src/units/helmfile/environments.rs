//! Finds the environments of a helmfile, which Helmfile itself cannot list.

use std::collections::BTreeSet;

use super::{
    inputs::{matching, parts_of, patterns_in, text_of},
    outline,
};
use crate::{
    data::{self, Data},
    paths,
    source::Tree,
};

pub(crate) const DEFAULT: &str = "default";

/// Beside others, the default one counts if it is declared, or has releases that no other has.
pub(crate) fn of(tree: &Tree, helmfile: &str) -> Vec<String> {
    let (mut names, nested) = (BTreeSet::new(), nested_in(tree, helmfile));
    for path in parts_of(tree, helmfile) {
        let text = text_of(tree, &path);
        let lines: Vec<_> = text.lines().collect();
        for (name, range) in outline::environments(&lines) {
            match name.contains("{{") {
                true => names.extend(named_by_files(tree, paths::parent(&path), &lines[range].join("\n"))),
                false => names.extend([name.to_owned()]),
            }
        }
        for section in outline::sections(&lines, "environments") {
            let inline = data::map_in("", lines[section.start]).unwrap_or_default();
            names.extend(inline.entries("environments").map(|(name, _)| name.clone()));
        }
        let has = |key| !outline::sections(&lines, key).is_empty();
        if nested.contains(&path) && has("releases") && !has("environments") && !has("bases") {
            names.insert(DEFAULT.to_owned());
        }
    }
    names.retain(|name| name.chars().all(may_be_in_a_name));
    if names.is_empty() { vec![DEFAULT.to_owned()] } else { Vec::from_iter(names) }
}

/// False only where the name must be a mistake.
pub(crate) fn may_have(tree: &Tree, helmfile: &str, name: &str) -> bool {
    let may_declare = |path: &String| {
        let text = text_of(tree, path);
        let is_computed = outline::environments(&Vec::from_iter(text.lines())).iter().any(|(it, _)| it.contains("{{"));
        is_computed || text.split(|it| !may_be_in_a_name(it)).any(|word| word == name)
    };
    name == DEFAULT || parts_of(tree, helmfile).iter().any(may_declare)
}

fn may_be_in_a_name(letter: char) -> bool {
    letter.is_alphanumeric() || "-_./".contains(letter)
}

/// An environment whose name is computed mostly has a file of values with that name.
fn named_by_files(tree: &Tree, folder: &str, declaration: &str) -> BTreeSet<String> {
    let patterns = patterns_in(declaration, None);
    let shared: BTreeSet<_> = patterns.iter().filter_map(|it| paths::join(folder, it).ok()).collect();
    let mut names = BTreeSet::new();
    for pattern in &shared {
        let Some((start, end)) = pattern.split_once('*') else { continue };
        let own = matching(tree, "", pattern).into_iter().filter(|file| !shared.contains(file));
        names.extend(own.filter_map(|file| Some(file.strip_prefix(start)?.strip_suffix(end)?.to_owned())));
    }
    names
}

/// The files in a helmfile's `helmfiles`. Unlike its bases, they have environments of their own.
fn nested_in(tree: &Tree, helmfile: &str) -> BTreeSet<String> {
    let text = text_of(tree, helmfile);
    let lines: Vec<_> = text.lines().collect();
    let sections = outline::sections(&lines, "helmfiles").into_iter().map(|section| lines[section].join("\n"));
    let patterns = sections.flat_map(|section| patterns_in(&section, None));
    patterns.flat_map(|pattern| matching(tree, paths::parent(helmfile), &pattern)).collect()
}
