//! The `helm` of an Argo CD source: `helmTemplate` in `reposerver/repository/repository.go`.

use std::{collections::HashSet, sync::Arc};

use anyhow::{Result, bail, ensure};
use globset::GlobBuilder;
use serde_json::Value;

use super::{
    address::is_on_the_web,
    assignment::Assignment,
    build_environment::BuildEnvironment,
    planner::Planner,
    recipe::{Chart, Defaults, HelmInstall, Recipe, RenderStep},
};
use crate::{
    budget::Budget,
    data::{self, Data},
    error::Misconfiguration,
    paths,
    source::Tree,
};

pub(super) struct HelmSource<'a> {
    pub planner: &'a Planner<'a>,
    pub environment: &'a BuildEnvironment<'a>,
    /// All those of the Application.
    pub sources: &'a [Value],
    pub options: &'a Value,
    /// None for a chart from elsewhere.
    pub folder: Option<(&'a Arc<Tree>, &'a str)>,
}

/// Where a file of values is.
enum Place {
    Repository(Arc<Tree>, String),
    /// In a chart from elsewhere.
    Chart(String),
    Web(String),
}

impl Place {
    fn key(&self) -> (Option<*const Tree>, String) {
        match self {
            Self::Repository(tree, path) => (Some(Arc::as_ptr(tree)), path.clone()),
            Self::Chart(path) | Self::Web(path) => (None, path.clone()),
        }
    }
}

impl HelmSource<'_> {
    /// The values are read even where the chart cannot be, so that a change to them is seen.
    pub fn install(&self, chart: Result<Chart>, recipe: &mut Recipe) -> Option<RenderStep> {
        let (options, chart) = (self.options, recipe.attempt(|_| chart));
        let (mut values, defaults) = self.value_files(recipe);
        let inline = match (&options["valuesObject"], options.text("values")) {
            (inline @ Value::Object(_), _) => Some(inline.clone()),
            (_, Some(text)) => recipe.attempt(|_| data::values_in("its values", &data::documents("its values", text)?)),
            _ => None,
        };
        inline.iter().for_each(|inline| data::merge(&mut values, inline));

        let (mut from_files, budget) = (HashSet::new(), Budget::new("its fileParameters", 32));
        for parameter in options.items("fileParameters") {
            let [name, path] = ["name", "path"].map(|key| parameter.text(key).unwrap_or_default());
            from_files.insert(name);
            recipe.attempt(|recipe| {
                let Place::Repository(tree, path) = self.locate(path, false, recipe)? else {
                    bail!("{path} is not in the repository, and no source has such a ref")
                };
                let text = recipe.read(&tree, &path)?.text(&path)?;
                budget.spend(text.len())?;
                Assignment::literal(name, &text)?.apply(&mut values, &budget)
            });
        }
        // Helm lets a file beat any other parameter.
        let parameters = options.items("parameters").iter();
        let parameters =
            parameters.filter(|parameter| !from_files.contains(parameter.text("name").unwrap_or_default()));

        let release = options.text("releaseName").unwrap_or(self.environment.application.name()).to_owned();
        let namespace = options.text("namespace").unwrap_or(&recipe.namespace).to_owned();
        let mut install = HelmInstall {
            defaults,
            overrides: parameters.filter_map(|parameter| recipe.attempt(|_| self.flag(parameter))).collect(),
            include_crds: !options.is_true("skipCrds"),
            ..HelmInstall::new(chart?, release, namespace, values)
        };
        install.capabilities.set_from(options);
        Some(RenderStep::Helm(install.into()))
    }

    fn flag(&self, parameter: &Value) -> Result<String> {
        let flag = if parameter.is_true("forceString") { "--set-string" } else { "--set" };
        let value = self.environment.expand(&parameter.scalar("value").unwrap_or_default())?;
        // Argo CD escapes commas, except in a list.
        let is_list = value.starts_with('{') && value.ends_with('}');
        let value = if is_list { value } else { value.replace("\\,", ",").replace(',', "\\,") };
        Ok(format!("{flag}={}={value}", parameter.text("name").unwrap_or_default()))
    }

    /// A file in a chart from elsewhere is read only after the download, so it and all before it go into the defaults.
    fn value_files(&self, recipe: &mut Recipe) -> (Value, Vec<Defaults>) {
        let is_optional = self.options.is_true("ignoreMissingValueFiles");
        let (mut values, mut defaults) = (data::empty_map(), Vec::new());
        for place in self.places(is_optional, recipe) {
            match place {
                Place::Repository(tree, path) if is_optional && !tree.may_be_file(&path) => {}
                Place::Repository(tree, path) => {
                    let layer = recipe.attempt(|recipe| recipe.read_values(&tree, &path));
                    layer.iter().for_each(|layer| data::merge(&mut values, layer));
                }
                Place::Web(url) => {
                    let layer =
                        recipe.attempt(|recipe| self.planner.remote_file(&url, recipe)?.values("its remote values"));
                    layer.iter().for_each(|layer| data::merge(&mut values, layer));
                }
                Place::Chart(path) => {
                    if defaults.is_empty() {
                        defaults.push(Defaults::own());
                    }
                    let earlier = std::mem::replace(&mut values, data::empty_map());
                    defaults.extend([Defaults::Values(earlier), Defaults::File { path, is_optional }]);
                }
            }
        }
        (values, defaults)
    }

    /// Each file counts once: where it is first named, or else where a pattern first matches it.
    fn places(&self, is_optional: bool, recipe: &mut Recipe) -> Vec<Place> {
        let is_absent = |file: &str, place: &Place| {
            file.contains("://?") && matches!(place, Place::Repository(tree, path) if !tree.may_be_file(path))
        };
        let files = self.options.texts("valueFiles");
        let listed: Vec<_> = files
            .filter_map(|file| {
                recipe.attempt(|recipe| self.locate(file, is_optional, recipe)).filter(|it| !is_absent(file, it))
            })
            .collect();
        let named: HashSet<_> = listed.iter().map(Place::key).collect();
        let (mut places, mut seen) = (Vec::new(), HashSet::new());
        for place in listed {
            let found = match &place {
                Place::Repository(tree, pattern) if is_pattern(pattern) => {
                    let paths = recipe.attempt(|_| matches(tree, pattern, is_optional)).unwrap_or_default();
                    let found = paths.into_iter().map(|path| Place::Repository(tree.clone(), path));
                    found.filter(|place| !named.contains(&place.key())).collect()
                }
                _ => vec![place],
            };
            places.extend(found.into_iter().filter(|place| seen.insert(place.key())));
        }
        places
    }

    /// By a path from the chart, from the root, or from the root of the source that `$name/` stands for.
    fn locate(&self, file: &str, is_optional: bool, recipe: &mut Recipe) -> Result<Place> {
        if is_on_the_web(file) {
            return Ok(Place::Web(file.to_owned()));
        }
        if let Some((scheme, rest)) = file.split_once("://") {
            // helm-secrets has a key's path before the `?`, or nothing if the file is optional.
            let path = rest.rsplit('?').next().unwrap_or(rest);
            let place = self.locate(path, true, recipe);
            if scheme.split('+').next() == Some("secrets") {
                return place;
            }
            if let Ok(Place::Repository(tree, path)) = place {
                let _ = recipe.read(&tree, &path);
            }
            bail!("values from the plugin {scheme} are not supported");
        }
        let reference = file.strip_prefix('$').and_then(|rest| rest.split_once('/'));
        let referred =
            reference.and_then(|(name, path)| Some((self.sources.iter().find(|source| source["ref"] == name)?, path)));
        let expanded = self.environment.expand_path(referred.map_or(file, |(_, path)| path))?;
        let (tree, path) = match (referred, self.folder) {
            (Some((source, _)), _) => {
                let path = paths::from_root(&expanded)?;
                let evidence = if is_optional { "" } else { before_pattern(&path) };
                (self.planner.argo_cd_checkout(source, evidence, recipe)?, path)
            }
            (None, Some((tree, _))) if expanded.starts_with('/') => (tree.clone(), paths::from_root(&expanded)?),
            (None, Some((tree, folder))) => (tree.clone(), paths::join(folder, &expanded)?),
            (None, None) => {
                ensure!(
                    !data::has_variable(&expanded),
                    "{file} is not in the repository, and no source has such a ref"
                );
                ensure!(!is_pattern(&expanded), "a pattern for files in a downloaded chart is not supported");
                return Ok(Place::Chart(paths::from_root(&expanded)?));
            }
        };
        self.planner.ensure_known(&tree, &path, recipe)?;
        Ok(Place::Repository(tree, path))
    }
}

fn is_pattern(path: &str) -> bool {
    path.contains(['*', '?', '['])
}

/// The longest start of a path that is no pattern.
fn before_pattern(path: &str) -> &str {
    [path].into_iter().chain(paths::ancestors(path)).find(|start| !is_pattern(start)).unwrap_or_default()
}

/// In Argo CD's order, which has the files of a folder before the folders in it.
fn matches(tree: &Tree, pattern: &str, is_optional: bool) -> Result<Vec<String>> {
    let glob = GlobBuilder::new(pattern).literal_separator(true).build()?.compile_matcher();
    let mut found = tree.files_below(before_pattern(pattern))?;
    found.retain(|path| glob.is_match(path));
    ensure!(is_optional || !found.is_empty(), Misconfiguration(format!("no file matches {pattern}")));
    found.sort_by(|one, other| paths::parent(one).split('/').cmp(paths::parent(other).split('/')));
    Ok(found)
}
