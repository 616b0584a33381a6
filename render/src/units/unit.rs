use anyhow::Result;
use serde_json::Value;
use statewarden::Deployer;

use super::{
    application, application_set, checkout, helm_release, helmfile_release, kustomization,
    planner::Planner,
    recipe::{HelmInstall, Recipe},
    release_upgrade, resource_set,
    root::Root,
};
use crate::{
    data::{Data, title_of},
    source::charts::ChartFetcher,
};

#[derive(Clone, PartialEq)]
pub(crate) enum Unit {
    /// A part of the repository that nothing in it deploys.
    Root(Root),
    Kustomization(Value),
    HelmRelease(Value),
    Application(Value),
    ApplicationSet(Value),
    ResourceSet(Value),
    HelmfileRelease(Value),
}

impl Unit {
    pub fn defined_by(object: &Value) -> Option<Self> {
        let unit = match (object.group(), object.kind()) {
            ("kustomize.toolkit.fluxcd.io", "Kustomization") => Self::Kustomization,
            ("helm.toolkit.fluxcd.io", "HelmRelease") => Self::HelmRelease,
            ("argoproj.io", "Application") => Self::Application,
            ("argoproj.io", "ApplicationSet") => Self::ApplicationSet,
            ("fluxcd.controlplane.io", "ResourceSet") => Self::ResourceSet,
            (helmfile_release::GROUP, helmfile_release::KIND) => Self::HelmfileRelease,
            _ => return None,
        };
        Some(unit(object.clone()))
    }

    pub fn definition(&self) -> Option<&Value> {
        match self {
            Self::Root(_) => None,
            Self::Kustomization(it)
            | Self::HelmRelease(it)
            | Self::Application(it)
            | Self::ApplicationSet(it)
            | Self::ResourceSet(it)
            | Self::HelmfileRelease(it) => Some(it),
        }
    }

    pub fn root(&self) -> Option<&Root> {
        if let Self::Root(root) = self { Some(root) } else { None }
    }

    /// The tool that deploys its objects, where no definition of Flux or Argo CD shows that.
    pub fn deployer(&self) -> Option<Deployer> {
        match self {
            Self::HelmfileRelease(release) => Some(helmfile_release::deployer(release)),
            _ => self.root().and_then(Root::deployer),
        }
    }

    /// Whether Helm itself installs and upgrades it.
    pub fn is_helm_release(&self) -> bool {
        matches!(self, Self::HelmRelease(_)) || self.deployer() == Some(Deployer::Helm)
    }

    pub fn is_helmfile(&self) -> bool {
        matches!(self.root().map(Root::bare), Some(Root::Helmfile(..)))
    }

    /// What tells it from the others of its cluster, in words for a message.
    pub fn title(&self) -> String {
        match (self, self.definition()) {
            (Self::Root(root), _) => root.title(),
            (_, definition) => definition.map(title_of).unwrap_or_default(),
        }
    }

    /// The cluster that it deploys to, as it is written, unless that is the one that it is in.
    pub fn destination(&self) -> Option<String> {
        let definition = self.definition()?;
        if let Self::HelmfileRelease(release) = self {
            return release.text("spec.kubeContext").map(str::to_owned);
        }
        let flux = ["spec.kubeConfig.secretRef.name", "spec.kubeConfig.configMapRef.name"];
        if let Some(name) = flux.iter().find_map(|key| definition.text(key)) {
            return Some(format!("{}/{name}", definition.namespace()));
        }
        let named = definition.text("spec.destination.name").or(definition.text("spec.destination.server"))?;
        (named != "in-cluster" && !named.contains("kubernetes.default.svc")).then(|| named.to_owned())
    }

    /// Whether its controller deploys a change with nobody asking.
    pub fn syncs_unasked(&self) -> bool {
        match self {
            Self::Root(_) | Self::HelmfileRelease(_) => false,
            Self::ResourceSet(it) => !resource_set::is_disabled(it),
            Self::Kustomization(it) | Self::HelmRelease(it) => !it.is_true("spec.suspend"),
            Self::Application(it) => {
                let automated = it.at("spec.syncPolicy.automated");
                automated.is_object() && automated["enabled"] != false
            }
            Self::ApplicationSet(_) => true,
        }
    }

    /// Whether it skips a sync that would leave it with no objects.
    pub fn refuses_to_empty(&self) -> bool {
        matches!(self, Self::Application(it) if !it.is_true("spec.syncPolicy.automated.allowEmpty"))
    }

    /// Whether the units that it has made get their new definitions.
    pub fn updates_units(&self) -> bool {
        let Self::ApplicationSet(set) = self else { return true };
        !matches!(set.text("spec.syncPolicy.applicationsSync"), Some("create-only" | "create-delete"))
    }

    /// Whether it deploys nothing while this object is absent.
    pub fn requires(&self, object: &Value) -> bool {
        let Some(definition) = self.definition() else { return false };
        let lists = ["spec.valuesFrom", "spec.postBuild.substituteFrom"].map(|path| definition.items(path));
        let single = ["spec.sourceRef", "spec.chartRef", "spec.chart.spec.sourceRef"].map(|path| definition.at(path));
        let mut references = lists.into_iter().flatten().chain(single);
        references.any(|it| it.kind() == object.kind() && it["name"] == object.name() && !it.is_true("optional"))
    }

    pub fn plan(&self, planner: &Planner) -> Recipe {
        let mut recipe = Recipe::default();
        recipe.attempt(|recipe| self.plan_into(planner, recipe));
        recipe.attempt(|recipe| checkout::ensure_as_in_source(recipe));
        let sees_apis = recipe.installs().any(HelmInstall::may_see_apis);
        recipe.sees_apis = sees_apis;
        if sees_apis {
            recipe.apis = planner.known.apis.clone();
        }
        recipe
    }

    fn plan_into(&self, planner: &Planner, recipe: &mut Recipe) -> Result<()> {
        match self {
            Self::Root(root) => root.plan(planner, recipe),
            Self::Kustomization(definition) => kustomization::plan(definition, planner, recipe),
            Self::HelmRelease(definition) => helm_release::plan(definition, planner, recipe),
            Self::Application(definition) => application::plan(definition, planner, recipe),
            Self::ApplicationSet(definition) => application_set::plan(definition, planner, recipe),
            Self::ResourceSet(definition) => resource_set::plan(definition, planner, recipe),
            Self::HelmfileRelease(definition) => helmfile_release::plan(definition, planner, recipe),
        }
    }
}

/// The recipe of a unit that upgrades an earlier one, if that makes a difference to it.
pub(crate) fn as_upgrade(was: (&Unit, &Recipe), now: (&Unit, &Recipe), charts: &ChartFetcher) -> Option<Recipe> {
    match (was.0, now.0) {
        (Unit::HelmRelease(old), Unit::HelmRelease(new)) => release_upgrade::recipe((old, was.1), (new, now.1), charts),
        (Unit::ApplicationSet(_), Unit::ApplicationSet(_)) => application_set::as_upgrade(was.1, now.1),
        _ => None,
    }
}
