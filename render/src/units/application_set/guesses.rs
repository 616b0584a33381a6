//! The Applications that an unknown one may stand for: one for each file or folder that its paths may mean.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use regex::Regex;
use serde_json::{Value, json};

use super::generators::MAX_APPLICATIONS;
use crate::{
    budget::{Budget, weight},
    data::{self, Data, UNKNOWN},
    paths,
    source::Tree,
    units::planner::Planner,
};

/// Each takes a round.
const MAX_VARIABLES: usize = 8;

/// A path of this repository that an Application reads.
struct Input {
    path: String,
    is_optional: bool,
}

/// `guesses` are the values that have been put in already.
pub(super) fn of(application: Value, guesses: &[String], planner: &Planner, budget: &Budget) -> Result<Vec<Value>> {
    let trees = planner.context.own_urls.trees();
    // One whose file the change deletes stays, as its cluster may still be there.
    let is_there = |path: &str| [planner.tree(), &trees[0]].iter().any(|it| it.is_folder(path) || it.may_be_file(path));
    let (mut pending, mut all) = (vec![(application, guesses.to_vec())], Vec::new());
    while let Some((application, guesses)) = pending.pop() {
        let inputs = inputs_of(&application, planner);
        let (unknown, known): (Vec<_>, Vec<_>) = inputs.iter().partition(|input| input.path.contains(UNKNOWN));
        if !guesses.is_empty() && known.iter().any(|input| !input.is_optional && !is_there(&input.path)) {
            continue;
        }
        let variable = unknown.iter().find_map(|input| data::placeholders(&input.path).next()).unwrap_or_default();
        let mut values = BTreeSet::new();
        for input in unknown.iter().filter(|_| guesses.len() < MAX_VARIABLES) {
            for tree in trees {
                values.extend(values_of(variable, &input.path, tree, budget)?);
            }
        }
        for value in &values {
            budget.spend(weight(&application))?;
            pending.push((
                data::with_value(&application, variable, value),
                [&guesses, std::slice::from_ref(value)].concat(),
            ));
        }
        // With files that it can do without, it may also be one that has none.
        if values.is_empty() || unknown.iter().all(|input| input.is_optional) {
            all.push(told_apart(without_unknown_options(application), &guesses));
        }
        let count = all.len() + pending.len();
        ensure!(count <= MAX_APPLICATIONS, "it has more than the limit of {MAX_APPLICATIONS} Applications");
    }
    Ok(all)
}

fn inputs_of(application: &Value, planner: &Planner) -> Vec<Input> {
    let sources: Vec<_> = data::argo_cd_sources(&application["spec"]).collect();
    let is_own = |source: &Value, path: &str| !planner.is_elsewhere(source.text("repoURL"), path);
    let mut inputs = Vec::new();
    for source in &sources {
        let folder = source.text("path").and_then(|path| paths::from_root(path).ok()).filter(|it| is_own(source, it));
        inputs.extend(folder.clone().map(|path| Input { path, is_optional: false }));
        let locate = |file: &str| match file.strip_prefix('$').and_then(|rest| rest.split_once('/')) {
            Some((name, path)) => {
                let referred = sources.iter().find(|source| source["ref"] == name)?;
                paths::from_root(path).ok().filter(|path| is_own(referred, path))
            }
            None if file.starts_with('/') => folder.as_ref().and(paths::from_root(file).ok()),
            None => paths::join(folder.as_ref()?, file).ok(),
        };
        let files = source.texts("helm.valueFiles").filter(|file| !file.contains("://")).filter_map(locate);
        let is_optional = source.is_true("helm.ignoreMissingValueFiles");
        inputs.extend(files.filter(|path| !path.contains(['*', '$'])).map(|path| Input { path, is_optional }));
    }
    inputs
}

/// What a variable may be for a path to name a file or a folder.
fn values_of(variable: &str, path: &str, tree: &Tree, budget: &Budget) -> Result<BTreeSet<String>> {
    let mut expression = String::new();
    let mut rest = path;
    for placeholder in data::placeholders(path) {
        let (before, after) = rest.split_once(placeholder).unwrap_or_default();
        expression += &(regex::escape(before) + if placeholder == variable { "([^/.][^/]*)" } else { "[^/]+" });
        rest = after;
    }
    let pattern = Regex::new(&format!("^{expression}{}(?:/|$)", regex::escape(rest)))?;
    let start = path.split(UNKNOWN).next().unwrap_or_default();
    let is_folder = !paths::is_yaml_or_json(path);
    let mut values = BTreeSet::new();
    for file in tree.paths_starting(start) {
        budget.spend(8)?;
        let found = pattern.captures(file).filter(|found| found[0].ends_with('/') == is_folder);
        values.extend(found.and_then(|found| Some(found.get(1)?.as_str().to_owned())));
    }
    Ok(values)
}

/// An optional file of values whose name is still unknown is none that is there.
fn without_unknown_options(mut application: Value) -> Value {
    let count = application.items("spec.sources").len();
    for source in (0..count).map(|position| format!("sources/{position}")).chain(["source".to_owned()]) {
        if let Some(helm) = application.pointer_mut(&format!("/spec/{source}/helm"))
            && helm.is_true("ignoreMissingValueFiles")
        {
            helm["valueFiles"] = helm.texts("valueFiles").filter(|file| !file.contains(UNKNOWN)).collect();
        }
    }
    application
}

/// Each guess gets a name of its own, and is taken to go to a cluster of its own unless its destination is known.
fn told_apart(mut application: Value, guesses: &[String]) -> Value {
    let suffix = super::element::normalized(&guesses.join("-"));
    if !guesses.is_empty() && application.name().contains(UNKNOWN) {
        application["metadata"]["name"] = format!("{}-{suffix}", application.name()).into();
    }
    let destination = application.at("spec.destination");
    if ["name", "server"].iter().any(|key| destination.text(key).is_some_and(|text| text.contains(UNKNOWN))) {
        let name = if guesses.is_empty() { "unknown-cluster" } else { &suffix };
        application["spec"]["destination"] = json!({"name": name, "namespace": destination["namespace"]});
    }
    application
}
