//! The third layer: turns a recipe into objects, with `helm` and `kustomize` in a sandbox.

mod capabilities;
mod go_template;
mod helm;
#[cfg(target_os = "linux")]
mod kernel;
mod kustomize;
mod sandbox;
mod scratch;
mod substitution;

/// Elsewhere the allow-list, the empty environment and the limit on time are all that there is.
#[cfg(not(target_os = "linux"))]
mod kernel {
    pub(super) fn confine(_: &[&std::path::Path]) -> anyhow::Result<bool> {
        Ok(false)
    }

    pub(super) fn limit(_: &std::process::Child, _: std::time::Duration, _: u64) -> anyhow::Result<()> {
        Ok(())
    }
}

use std::collections::HashMap;

use anyhow::Result;
use parking_lot::Mutex;
use serde_json::Value;
use statewarden::KubeVersion;

use self::capabilities::Cluster;
pub(crate) use self::capabilities::custom_apis;
pub use self::sandbox::is_enforced as is_sandbox_enforced;
use crate::{
    budget::{Budget, weight},
    data::{self, Data},
    error::RenderError,
    source::charts::ChartFetcher,
    units::{HelmInstall, Recipe, RenderStep},
};

pub(crate) struct Builder {
    pub charts: ChartFetcher,
    cluster: Cluster,
    /// Bounds the memory of the renders, which are all kept.
    budget: Budget,
    /// Filled Go templates, which are mostly the same in both revisions.
    templates: Mutex<HashMap<Vec<Value>, Vec<String>>>,
}

impl Builder {
    /// Every cluster has the `supplied` objects.
    pub fn new(charts: ChartFetcher, kube_version: KubeVersion, supplied: &[Value]) -> Self {
        Self {
            charts,
            cluster: Cluster::new(kube_version).with(&supplied.iter().flat_map(custom_apis).collect()),
            budget: Budget::new("the objects of all renders", 2048),
            templates: Mutex::default(),
        }
    }

    pub fn render(&self, recipe: &Recipe) -> Result<Vec<Value>, RenderError> {
        if let Some(error) = &recipe.error {
            return Err(error.clone());
        }
        self.objects(recipe).map_err(RenderError::from).map_err(|error| {
            // With what is left out here, it may render for its deployer.
            let is_whole =
                recipe.omitted.is_empty() && recipe.unknown.is_empty() && recipe.unversioned_copies.is_empty();
            RenderError { is_misconfiguration: error.is_misconfiguration && is_whole, ..error }
        })
    }

    pub fn fill_templates(&self, jobs: &[Value]) -> Result<Vec<String>> {
        if let Some(texts) = self.templates.lock().get(jobs) {
            return Ok(texts.clone());
        }
        let texts = go_template::fill(jobs)?;
        self.templates.lock().insert(jobs.to_vec(), texts.clone());
        Ok(texts)
    }

    fn objects(&self, recipe: &Recipe) -> Result<Vec<Value>> {
        let render = |install: &HelmInstall| helm::render(install, &self.charts, &self.cluster.with(&recipe.apis));
        let mut objects = Vec::new();
        let mut add =
            |more: Vec<Value>| self.budget.spend(more.iter().map(weight).sum()).map(|()| objects.extend(more));
        for step in &recipe.steps {
            match step {
                RenderStep::Manifests(files) => {
                    for (path, blob) in files {
                        add(data::objects_among(blob.documents(path)?).cloned().collect())?;
                    }
                }
                RenderStep::Kustomize(overlay) => {
                    let built = kustomize::build(overlay, render)?;
                    add(match &recipe.variables {
                        Some(variables) => variables.substitute_in(&built)?,
                        None => data::objects("kustomize's output", &built)?,
                    })?;
                }
                RenderStep::Helm(install) => add(data::objects("the chart's output", &render(install)?)?)?,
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
        Ok(objects)
    }
}
