//! The things that deploy objects, and how each becomes a recipe.

pub(crate) mod allow_list;
mod application;
mod application_set;
pub(crate) mod artifact;
mod helm_release;
mod kustomization;
mod planner;
mod root;

use serde_json::Value;

pub(crate) use self::{
    helm_release::identity,
    planner::{Ownership, Planner},
    root::Root,
};
use crate::{data::Data, recipe::Recipe};

#[derive(Clone, PartialEq)]
pub(crate) enum Unit {
    /// A part of the repository that nothing in it deploys.
    Root(Root),
    Kustomization(Value),
    HelmRelease(Value),
    Application(Value),
    ApplicationSet(Value),
}

impl Unit {
    pub fn defined_by(object: &Value) -> Option<Self> {
        let unit = match (object.group(), object.kind()) {
            ("kustomize.toolkit.fluxcd.io", "Kustomization") => Self::Kustomization,
            ("helm.toolkit.fluxcd.io", "HelmRelease") => Self::HelmRelease,
            ("argoproj.io", "Application") => Self::Application,
            ("argoproj.io", "ApplicationSet") => Self::ApplicationSet,
            _ => return None,
        };
        Some(unit(object.clone()))
    }

    pub fn definition(&self) -> Option<&Value> {
        match self {
            Self::Root(_) => None,
            Self::Kustomization(it) | Self::HelmRelease(it) | Self::Application(it) | Self::ApplicationSet(it) => {
                Some(it)
            }
        }
    }

    /// What tells it from the others of its cluster, in words for a message.
    pub fn title(&self) -> String {
        match (self, self.definition()) {
            (Self::Root(root), _) => root.title(),
            (_, definition) => definition.map(title_of).unwrap_or_default(),
        }
    }

    /// The cluster that it deploys to, unless that is the one that it is in.
    pub fn destination(&self) -> Option<&str> {
        let keys = ["spec.destination.name", "spec.destination.server", "spec.kubeConfig.secretRef.name"];
        let named = keys.iter().find_map(|key| self.definition()?.text(key));
        named.filter(|name| *name != "in-cluster" && !name.contains("kubernetes.default.svc"))
    }

    pub fn plan(&self, planner: &Planner) -> Recipe {
        Recipe::planned(|recipe| match self {
            Self::Root(root) => root.plan(planner, recipe),
            Self::Kustomization(definition) => kustomization::plan(definition, planner, recipe),
            Self::HelmRelease(definition) => helm_release::plan(definition, planner, recipe),
            Self::Application(definition) => application::plan(definition, planner, recipe),
            Self::ApplicationSet(definition) => application_set::plan(definition, planner, recipe),
        })
    }
}

pub(crate) fn title_of(object: &Value) -> String {
    format!("{} {}/{}", object.kind(), object.namespace(), object.name())
}
