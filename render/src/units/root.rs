//! The parts of a repository that are deployed from outside it.

use anyhow::Result;

use super::{
    kustomization, overlay,
    planner::Planner,
    recipe::{HelmInstall, Recipe, RenderStep},
};
use crate::{data, paths, source::Files};

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Root {
    /// Where Flux begins.
    FluxEntry(String),
    Overlay(String),
    /// A chart's folder, and a values file if any.
    Chart(String, Option<String>),
    /// A manifest that defines units.
    File(String),
    /// With the manifests that lie directly in it and belong to nothing else.
    Folder(String, Vec<String>),
    /// What was deployed by hand until the change added a unit for it, with that unit's namespace.
    Adopted(Vec<Root>, String),
}

impl Root {
    pub fn folder(&self) -> &str {
        match self {
            Self::FluxEntry(folder) | Self::Overlay(folder) | Self::Chart(folder, _) | Self::Folder(folder, _) => {
                folder
            }
            Self::File(path) => paths::parent(path),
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
            Self::Folder(..) | Self::Adopted(..) => ("Folder", self.folder()),
        };
        (kind, if path.is_empty() { "." } else { path })
    }

    pub fn title(&self) -> String {
        let (kind, path) = self.identity();
        format!("{} {path}", kind.to_lowercase())
    }

    pub(super) fn plan(&self, planner: &Planner, recipe: &mut Recipe) -> Result<()> {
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
            Self::Overlay(_) => {
                let top = overlay::read(tree, folder, recipe)?;
                RenderStep::Kustomize(overlay::collect(planner, tree, folder, &top, recipe)?)
            }
            Self::Chart(_, file) => {
                let values =
                    file.as_ref().and_then(|file| recipe.attempt(|recipe| recipe.read(tree, file)?.values(file)));
                let chart = planner.local_chart(tree, folder, recipe)?;
                let (release, values) = (chart.name().to_lowercase(), values.unwrap_or_else(data::empty_map));
                RenderStep::Helm(HelmInstall::new(chart, release, recipe.namespace.clone(), values).into())
            }
            Self::File(path) => read(std::slice::from_ref(path), planner, recipe),
            Self::Folder(_, paths) => read(paths, planner, recipe),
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
