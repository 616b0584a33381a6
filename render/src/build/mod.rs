//! The third layer: turns a recipe into objects, with `helm`, `kustomize` and `helmfile` in a sandbox.

mod capabilities;
mod envsubst;
mod go_template;
mod helm;
mod helmfile;
#[cfg(target_os = "linux")]
mod kernel;
mod kustomize;
mod sandbox;
mod scratch;
mod substitution;

/// Elsewhere the allow-list, the empty environment and the limit on time are all that there is.
#[cfg(not(target_os = "linux"))]
mod kernel {
    pub(super) fn confine(
        _: &std::path::Path,
        _: &[&std::path::Path],
        _: Option<&std::path::Path>,
    ) -> anyhow::Result<bool> {
        Ok(false)
    }

    pub(super) fn limit(_: &std::process::Child, _: std::time::Duration, _: u64) -> anyhow::Result<()> {
        Ok(())
    }
}

use std::{path::Path, sync::Arc};

use anyhow::Result;
use serde_json::Value;
use statewarden::KubeVersion;
use statewarden_manifests::{InputError, overwritten_manifests};

pub(crate) use self::capabilities::custom_apis;
pub use self::sandbox::is_enforced as is_sandbox_enforced;
use self::{capabilities::Cluster, kustomize::Kustomize};
use crate::{
    budget::{Budget, weight},
    data::{self, Data},
    error::RenderError,
    memo::Memo,
    prose::listed,
    source::charts::ChartFetcher,
    units::{HelmInstall, Recipe, RenderStep},
};

/// What a recipe gives.
pub(crate) struct Render {
    pub objects: Arc<[Value]>,
    /// Where a manifest is lost to the one after it.
    pub overwritten: Vec<InputError>,
}

pub(crate) struct Builder {
    pub charts: ChartFetcher,
    kustomize: Kustomize,
    cluster: Cluster,
    /// Bounds the memory of the renders, which are all kept.
    budget: Budget,
    /// Filled Go templates, which are mostly the same in both revisions.
    templates: Memo<Vec<Value>, Vec<String>>,
}

impl Builder {
    /// Every cluster has the `supplied` objects.
    pub fn new(cache: Option<&Path>, kube_version: KubeVersion, supplied: &[Value]) -> Result<Self> {
        Ok(Self {
            charts: ChartFetcher::new(cache.map(|folder| folder.join("charts")))?,
            kustomize: Kustomize::new(cache.map(|folder| folder.join("builds")))?,
            cluster: Cluster::new(kube_version).with(&supplied.iter().flat_map(custom_apis).collect()),
            budget: Budget::new("the objects of all renders", 2048),
            templates: Memo::default(),
        })
    }

    pub fn render(&self, recipe: &Recipe) -> Result<Render, RenderError> {
        if let Some(error) = &recipe.error {
            return Err(error.clone());
        }
        if recipe.is_unfetched {
            return Err(RenderError::limitation("what it reads from elsewhere was not fetched".to_owned()));
        }
        self.objects(recipe).map_err(RenderError::from).map_err(|error| {
            // kustomize blames the patch whose target is missing.
            if let Some((remote, cause)) = recipe.fetch_errors.first_key_value()
                && error.message.starts_with("kustomize")
            {
                return RenderError::limitation(format!("it cannot be built without {remote}: {cause}"));
            }
            // With what is left out here, it may render for its deployer.
            let is_whole =
                recipe.omitted.is_empty() && recipe.unknown.is_empty() && recipe.unversioned_copies.is_empty();
            let mut message = error.message;
            if message.starts_with("helm failed") && !recipe.unknown.is_empty() {
                message += &format!(". It had to do without {}", listed(&Vec::from_iter(&recipe.unknown)));
            }
            RenderError { is_misconfiguration: error.is_misconfiguration && is_whole, message, ..error }
        })
    }

    pub fn fill_templates(&self, jobs: &[Value]) -> Result<Vec<String>> {
        self.templates.get(jobs.to_vec(), || go_template::fill(jobs))
    }

    fn objects(&self, recipe: &Recipe) -> Result<Render> {
        let render = |install: &HelmInstall| helm::render(install, &self.charts, &self.cluster.with(&recipe.apis));
        let (mut objects, mut overwritten) = (Vec::new(), Vec::new());
        let mut add =
            |more: Vec<Value>| self.budget.spend(more.iter().map(weight).sum()).map(|()| objects.extend(more));
        let read = |name: &str, text: &str| match &recipe.variables {
            Some(variables) => variables.substitute_in(name, text),
            None => data::objects(name, text),
        };
        for step in &recipe.steps {
            match step {
                RenderStep::Manifests(files) => {
                    for (path, blob) in files {
                        overwritten.extend(overwritten_manifests(path, blob.utf8()));
                        add(match recipe.variables {
                            Some(_) => read(path, &blob.text(path)?)?,
                            None => data::objects_among(blob.documents(path)?).cloned().collect(),
                        })?;
                    }
                }
                RenderStep::Kustomize(overlay) => {
                    add(read("kustomize's output", &self.kustomize.build(overlay, render)?)?)?
                }
                RenderStep::Helm(install) => {
                    let output = render(install)?;
                    overwritten.extend(overwritten_manifests("the chart's output", &output));
                    add(read("the chart's output", &output)?)?
                }
                RenderStep::Helmfile(build) => add(helmfile::releases(build)?)?,
                RenderStep::Objects(own) => add(own.clone())?,
            }
        }
        for object in &mut objects {
            self.budget.spend(weight(&recipe.metadata) + recipe.namespace.len())?;
            if object.namespace().is_empty() {
                object["metadata"]["namespace"] = recipe.namespace.clone().into();
            }
            for (key, values) in recipe.metadata.entries("").filter(|(_, values)| values.is_object()) {
                data::set(object, &["metadata", key], values.clone());
            }
        }
        Ok(Render { objects: objects.into(), overwritten })
    }
}
