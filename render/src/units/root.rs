//! The parts of a repository that are deployed from outside it.

use std::collections::BTreeMap;

use anyhow::Result;
use statewarden::Deployer;

use super::{
    helmfile, kustomization, overlay,
    planner::Planner,
    recipe::{HelmInstall, Recipe, RenderStep},
    variables::{VariableSource, Variables},
};
use crate::{
    data::{self, Data},
    paths,
    source::Files,
};

#[derive(Clone, PartialEq)]
pub(crate) enum Root {
    /// Where Flux begins.
    FluxEntry(String),
    Overlay(String),
    /// A folder with all the manifests and overlays below it.
    Tree(String),
    /// A chart's folder, and a values file if any.
    Chart(String, Option<String>),
    /// A manifest that defines units.
    File(String),
    /// With the manifests that lie directly in it and belong to nothing else.
    Folder(String, Vec<String>),
    /// What was deployed by hand until the change added a unit for it, with that unit's namespace.
    Adopted(Vec<Root>, String),
    /// A helmfile or a `helmfile.d`, and one of its environments.
    Helmfile(String, String),
    /// One that the settings name.
    Configured(Box<Root>, Given),
}

/// What the settings say of a root.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Given {
    /// Tells it from other roots at the same path.
    pub label: String,
    /// A chart's files of values.
    pub values: Vec<String>,
    pub variables: BTreeMap<String, String>,
    pub cluster: Option<String>,
    pub deployer: Option<Deployer>,
}

impl Root {
    pub fn folder(&self) -> &str {
        match self {
            Self::FluxEntry(folder)
            | Self::Overlay(folder)
            | Self::Tree(folder)
            | Self::Chart(folder, _)
            | Self::Folder(folder, _) => folder,
            Self::File(path) | Self::Helmfile(path, _) => paths::parent(path),
            Self::Configured(root, _) => root.folder(),
            Self::Adopted(roots, _) => roots.first().map_or("", Self::folder),
        }
    }

    /// The kind and name under which reports and waivers know it.
    pub fn identity(&self) -> (&'static str, &str) {
        let (kind, path) = match self {
            Self::FluxEntry(folder) => ("Cluster", folder.as_str()),
            Self::Overlay(folder) => ("Overlay", folder.as_str()),
            Self::Chart(folder, None) => ("Chart", folder.as_str()),
            Self::Chart(_, Some(values)) => ("Values", values.as_str()),
            Self::File(path) => ("File", path.as_str()),
            Self::Helmfile(path, _) => ("Helmfile", path.as_str()),
            Self::Configured(root, given) => given.values.last().map_or(root.identity(), |file| ("Values", file)),
            Self::Tree(_) | Self::Folder(..) | Self::Adopted(..) => ("Folder", self.folder()),
        };
        (kind, if path.is_empty() { "." } else { path })
    }

    pub fn title(&self) -> String {
        let (kind, path) = self.identity();
        let environment = self.environment().map(|name| format!(" for {name}")).unwrap_or_default();
        format!("{} {path}{environment}", kind.to_lowercase())
    }

    /// Without what the settings say of it.
    pub fn bare(&self) -> &Self {
        if let Self::Configured(root, _) = self { root } else { self }
    }

    /// A helmfile's, unless that is the default one.
    pub fn environment(&self) -> Option<&str> {
        let Self::Helmfile(_, environment) = self.bare() else { return None };
        (environment != helmfile::environments::DEFAULT).then_some(environment)
    }

    /// The tool that deploys its objects, if that is known.
    pub fn deployer(&self) -> Option<Deployer> {
        match self {
            Self::Configured(root, given) => given.deployer.or(root.deployer()),
            Self::Chart(..) => Some(Deployer::Helm),
            Self::FluxEntry(_) => Some(Deployer::Flux),
            _ => None,
        }
    }

    pub(super) fn plan(&self, planner: &Planner, recipe: &mut Recipe) -> Result<()> {
        self.plan_with(&Given::default(), planner, recipe)
    }

    fn plan_with(&self, given: &Given, planner: &Planner, recipe: &mut Recipe) -> Result<()> {
        let (tree, folder) = (planner.tree(), self.folder());
        if recipe.namespace.is_empty() {
            recipe.namespace = "default".to_owned();
        }
        let step = match self {
            Self::FluxEntry(_) => {
                let tree = &planner.context.layout.artifacts.of(tree, "", folder, recipe)?;
                let top = kustomization::kustomization_for(tree, folder, recipe)?;
                RenderStep::Kustomize(overlay::collect(planner, tree, folder, &top, recipe)?)
            }
            Self::Tree(_) => {
                let mut top = kustomization::kustomization_for(tree, folder, recipe)?;
                // Unlike Flux, people keep other YAML beside their manifests.
                let is_deployable = |entry: &&str| {
                    let path = paths::child(folder, entry);
                    tree.is_folder(&path) || planner.context.layout.manifests.contains_key(&path)
                };
                top["resources"] = top.texts("resources").filter(is_deployable).collect();
                RenderStep::Kustomize(overlay::collect(planner, tree, folder, &top, recipe)?)
            }
            Self::Overlay(_) => {
                let top = overlay::read(tree, folder, recipe)?;
                RenderStep::Kustomize(overlay::collect(planner, tree, folder, &top, recipe)?)
            }
            Self::Chart(_, file) => {
                let mut values = data::empty_map();
                for file in file.iter().chain(&given.values) {
                    let layer = recipe.attempt(|recipe| recipe.read_values(tree, file));
                    layer.iter().for_each(|layer| data::merge(&mut values, layer));
                }
                let chart = planner.local_chart(tree, folder, recipe)?;
                let release = chart.name().to_lowercase();
                RenderStep::Helm(HelmInstall::new(chart, release, recipe.namespace.clone(), values).into())
            }
            Self::File(path) => read(std::slice::from_ref(path), planner, recipe),
            Self::Folder(_, paths) => read(paths, planner, recipe),
            Self::Helmfile(path, environment) => RenderStep::Helmfile(helmfile::plan(
                tree,
                &planner.context.layout.manifests,
                path,
                environment,
                &given.variables,
                given.deployer,
                recipe,
            )?),
            Self::Configured(root, given) => {
                if !given.variables.is_empty() && !matches!(**root, Self::Helmfile(..)) {
                    let values = given.variables.iter().map(|(name, value)| (name.clone(), Some(value.clone())));
                    let sources = vec![VariableSource::Values(values.collect())];
                    recipe.variables = Some(Variables { sources, keeps_unset: true, ..Variables::default() });
                }
                return root.plan_with(given, planner, recipe);
            }
            Self::Adopted(roots, namespace) => {
                recipe.namespace.clone_from(namespace);
                for root in roots {
                    recipe.attempt(|recipe| root.plan(planner, recipe));
                }
                return Ok(());
            }
        };
        recipe.steps.push(step);
        Ok(())
    }
}

fn read(paths: &[String], planner: &Planner, recipe: &mut Recipe) -> RenderStep {
    let read = |path: &String| Some((path.clone(), recipe.attempt(|recipe| recipe.read(planner.tree(), path))?));
    RenderStep::Manifests(paths.iter().filter_map(read).collect::<Files>())
}
