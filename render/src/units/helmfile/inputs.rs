//! Finds the helmfiles, and the files that each may read: those whose paths it has in it, with `*` for each action.

use std::{collections::BTreeSet, sync::LazyLock};

use anyhow::{Result, ensure};
use globset::GlobBuilder;
use rayon::prelude::*;
use regex::Regex;

use super::outline;
use crate::{
    actions::{self, pattern},
    paths,
    source::Tree,
};

const FOLDER: &str = "helmfile.d";
/// Of the patterns that are tried for one helmfile.
const MAX_PATTERNS: usize = 20_000;

/// A word with an extension.
static PATH: LazyLock<Regex> = LazyLock::new(|| pattern(r"[\w./*-]*[\w*]\.[A-Za-z][A-Za-z0-9]*\b"));

fn is_state_or_values(path: &str) -> bool {
    paths::is_yaml(path) || path.ends_with(".gotmpl")
}

pub(super) fn text_of(tree: &Tree, path: &str) -> String {
    tree.text_of(path).ok().flatten().unwrap_or_default()
}

/// One by its name, or a file with a list of releases that have charts.
pub(crate) fn is_helmfile(tree: &Tree, path: &str) -> bool {
    let name = paths::name(path).trim_end_matches(".gotmpl");
    if name == FOLDER || ["helmfile.yaml", "helmfile.yml"].contains(&name) {
        return true;
    }
    let text = if is_state_or_values(path) { text_of(tree, path) } else { String::new() };
    if !text.contains("releases:") && !text.contains("helmfiles:") {
        return false;
    }
    let lines: Vec<_> = text.lines().collect();
    let is_list = |key: &str| {
        let is_so = |section: &[&str]| section.iter().any(|line| line.trim_start().starts_with("- "));
        outline::sections(&lines, key).into_iter().any(|section| is_so(&lines[section]))
    };
    // Other tools have such lists too, but not with only these beside them.
    const KEYS: &str = "releases helmfiles bases environments repositories helmDefaults templates values hooks \
        commonLabels missingFileHandler missingFileHandlerConfig helmBinary kustomizeBinary namespace kubeContext \
        apiVersions kubeVersion lockFilePath defaultInherit";
    let is_known = |key: &str| key.starts_with('.') || KEYS.split_whitespace().any(|known| known == key);
    (is_list("helmfiles") || (is_list("releases") && text.contains("chart:")))
        && outline::keys(&lines, 0..lines.len()).iter().all(|(key, _)| is_known(key))
}

/// The helmfiles among some paths that no other brings in.
pub(super) fn top_most<'a>(tree: &Tree, paths: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let whole = |path: &'a str| Some(paths::parent(path)).filter(|it| paths::name(it) == FOLDER).unwrap_or(path);
    let candidates: Vec<_> =
        paths.filter(|path| is_state_or_values(path) && !paths::is_hidden(path)).map(whole).collect();
    let found: BTreeSet<_> = candidates.into_par_iter().filter(|path| is_helmfile(tree, path)).collect();
    let brought_in: BTreeSet<_> =
        found.iter().flat_map(|path| parts_of(tree, path).into_iter().filter(move |it| it != path)).collect();
    found.into_iter().filter(|path| !brought_in.contains(*path)).collect()
}

fn files_of(tree: &Tree, helmfile: &str) -> Vec<String> {
    let is_own = |path: &String| paths::parent(path) == helmfile && is_state_or_values(path);
    match tree.is_folder(helmfile) {
        true => tree.files_below(helmfile).unwrap_or_default().into_iter().filter(is_own).collect(),
        false => vec![helmfile.to_owned()],
    }
}

/// A helmfile with its bases and the helmfiles in it, at any depth.
pub(super) fn parts_of(tree: &Tree, helmfile: &str) -> BTreeSet<String> {
    let (mut parts, mut pending) = (BTreeSet::new(), files_of(tree, helmfile));
    while let Some(path) = pending.pop().filter(|_| parts.len() < MAX_PATTERNS) {
        if !parts.insert(path.clone()) {
            continue;
        }
        let text = text_of(tree, &path);
        let lines: Vec<_> = text.lines().collect();
        let sections = ["bases", "helmfiles"].into_iter().flat_map(|key| outline::sections(&lines, key));
        let included = lines.iter().filter(|line| line.starts_with("{{") && line.contains("readFile"));
        for line in sections.flat_map(|section| &lines[section]).chain(included) {
            pending.extend(patterns_in(line, None).iter().flat_map(|it| matching(tree, paths::parent(&path), it)));
        }
    }
    parts
}

/// The files that it names, and the others near it that it may read by a path which is worked out.
pub(super) fn of(tree: &Tree, helmfile: &str, environment: &str) -> Result<(BTreeSet<String>, BTreeSet<String>)> {
    let (parts, top) = (parts_of(tree, helmfile), paths::parent(helmfile));
    let folders: BTreeSet<_> = parts.iter().map(|part| paths::parent(part)).collect();
    let (mut named, mut pending, mut tried) = (BTreeSet::new(), Vec::from_iter(parts.iter().cloned()), BTreeSet::new());
    while let Some(path) = pending.pop() {
        let text = without_others(&text_of(tree, &path), environment);
        // Plain values name files only for a template to read, as `../shared/a.yaml` or `{{ readFile }}` do.
        let is_template = parts.contains(&path) || path.ends_with(".gotmpl");
        if !named.insert(path.clone()) || !is_state_or_values(&path) {
            continue;
        }
        for glob in patterns_in(&text, Some(environment)).into_iter().filter(|it| is_template || it.starts_with("../"))
        {
            // A base's paths start at the helmfile that has it.
            let starts = [paths::parent(&path), top]
                .into_iter()
                .chain(folders.iter().copied().filter(|it| paths::below(&path, it).is_some()));
            for folder in starts.filter(|folder| tried.insert((folder.to_string(), glob.clone()))) {
                pending.extend(
                    matching(tree, folder, &glob).into_iter().filter(|it| parts.contains(it) || !is_helmfile(tree, it)),
                );
            }
            ensure!(tried.len() <= MAX_PATTERNS, "it names more than the limit of {MAX_PATTERNS} paths");
        }
    }
    let is_in_a_chart =
        |path: &str| paths::ancestors(path).any(|it| it != top && tree.has(&paths::child(it, "Chart.yaml")));
    let mut others = BTreeSet::from_iter(tree.files_below(top)?);
    others.retain(|path| (is_state_or_values(path) || path.ends_with(".lock")) && !is_in_a_chart(path));
    others.retain(|path| !named.contains(path) && !paths::is_hidden(path));
    named.extend(others.extract_if(.., |path| path.ends_with(".lock") && folders.contains(paths::parent(path))));
    Ok((named, others))
}

/// A text without the lines of the other environments.
fn without_others(text: &str, environment: &str) -> String {
    let mut lines: Vec<_> = text.lines().collect();
    for (_, range) in outline::environments(&lines).into_iter().filter(|(name, _)| *name != environment) {
        // An anchor or an action may lend its files to this one.
        if !lines[range.clone()].iter().any(|line| line.contains('&')) && !lines[range.start].contains("{{") {
            lines[range].fill("");
        }
    }
    lines.join("\n")
}

/// The files in a helmfile's lists of `secrets`.
pub(super) fn secrets(tree: &Tree, helmfile: &str) -> Vec<String> {
    let text = text_of(tree, helmfile);
    let lists = text
        .split("secrets:")
        .skip(1)
        .map(|rest| rest.lines().skip(1).map_while(|line| line.trim().strip_prefix("- ")));
    let files = lists
        .flatten()
        .map(|item| item.trim_matches(['"', '\'']))
        .filter(|item| paths::is_yaml(item) && !item.contains([' ', '{', '*']));
    files.filter_map(|file| paths::join(paths::parent(helmfile), file).ok()).collect()
}

/// The words of a text that look like paths, those in the strings of its actions too.
pub(super) fn patterns_in(text: &str, environment: Option<&str>) -> BTreeSet<String> {
    // A release template is escaped, to be filled later.
    let text = text.replace("{{`", "").replace("`}}", "").replace("{{ `", "").replace("` }}", "");
    let strings = actions::all(&text).flat_map(actions::tokens).filter(|token| token.starts_with('"'));
    let strings: Vec<_> = strings.map(|string| string.replace("%s", "*")).collect();
    let for_action = |action: &regex::Captures| match environment {
        Some(name) if action[1].trim_matches([' ', '-']) == ".Environment.Name" => name.to_owned(),
        _ => "*".to_owned(),
    };
    let outside = actions::IN_BRACES.replace_all(&text, for_action);
    let lines = outside.lines().filter(|line| !line.trim_start().starts_with('#'));
    let words = lines.chain(strings.iter().map(String::as_str)).flat_map(|text| PATH.find_iter(text));
    words.map(|word| word.as_str().to_owned()).chain(actions::all(&text).flat_map(read_by)).collect()
}

/// The paths that an action hands to a function which reads. They need no extension.
fn read_by(action: &str) -> Vec<String> {
    let reads = |start: &str| actions::tokens(action).any(|token| token.starts_with(start));
    let inside = if reads("readDir") { "/*" } else { "" };
    let strings = actions::tokens(action).filter_map(|token| token.strip_prefix('"')?.strip_suffix('"'));
    let paths = strings.filter(|string| !string.is_empty()).map(|string| string.replace("%s", "*") + inside);
    if reads("read") || reads("isFile") { paths.collect() } else { Vec::new() }
}

pub(super) fn matching(tree: &Tree, folder: &str, pattern: &str) -> Vec<String> {
    let Ok(pattern) = paths::join(folder, pattern) else { return Vec::new() };
    let Some((start, _)) = pattern.split_once('*') else {
        return Vec::from_iter(tree.is_file(&pattern).then_some(pattern));
    };
    let Ok(glob) = GlobBuilder::new(&pattern).literal_separator(true).build() else { return Vec::new() };
    let glob = glob.compile_matcher();
    tree.paths_starting(start).filter(|path| glob.is_match(path)).map(str::to_owned).collect()
}
