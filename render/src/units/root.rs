use anyhow::Result;

use super::{Planner, kustomization};
use crate::{
    data, paths,
    recipe::{
        Recipe, Step,
        helm::Install,
        kustomize::{self, Overlay},
    },
    tree::Files,
};

/// A folder that is deployed from outside the repository.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Root {
    /// Where Flux begins.
    FluxEntry(String),
    Overlay(String),
    Chart(String),
    /// With the manifests that lie directly in it and belong to nothing else, in either revision.
    Folder(String, Vec<String>),
}

impl Root {
    pub fn folder(&self) -> &str {
        match self {
            Self::FluxEntry(folder) | Self::Overlay(folder) | Self::Chart(folder) | Self::Folder(folder, _) => folder,
        }
    }

    pub fn title(&self) -> String {
        let noun = match self {
            Self::FluxEntry(_) => "cluster",
            Self::Overlay(_) => "overlay",
            Self::Chart(_) => "chart",
            Self::Folder(..) => "folder",
        };
        format!("{noun} {}", if self.folder().is_empty() { "." } else { self.folder() })
    }

    pub(super) fn plan(&self, planner: &Planner, recipe: &mut Recipe) -> Result<()> {
        let (tree, folder) = (planner.tree, self.folder());
        recipe.namespace = "default".to_owned();
        let step = match self {
            Self::FluxEntry(_) if tree.is_folder(folder) => {
                let top = kustomization::top_of(tree, folder, None, recipe)?;
                Step::Build(Overlay::gather(planner, tree, folder, top, recipe)?)
            }
            Self::Overlay(_) if kustomize::file_in(tree, folder).is_some() => {
                let top = kustomize::read(tree, folder, recipe)?;
                Step::Build(Overlay::gather(planner, tree, folder, top, recipe)?)
            }
            Self::Chart(_) if tree.is_file(&paths::child(folder, "Chart.yaml")) => {
                let chart = planner.local_chart(tree, folder, recipe)?;
                let release = chart.name().to_lowercase();
                Step::Install(Install::new(chart, release, recipe.namespace.clone(), data::empty_map()).into())
            }
            Self::Folder(_, paths) => {
                let present = paths.iter().filter(|path| tree.is_file(path));
                recipe.files = present.map(|path| Ok((path.clone(), tree.read(path)?))).collect::<Result<Files>>()?;
                Step::Read(recipe.files.clone())
            }
            // It is only in the other revision.
            Self::FluxEntry(_) | Self::Overlay(_) | Self::Chart(_) => return Ok(()),
        };
        recipe.steps.push(step);
        Ok(())
    }
}
