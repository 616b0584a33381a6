//! What a unit's objects are made from, in a form that can be compared without making them.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use anyhow::Result;
use serde_json::Value;
use statewarden::Deployer;

use super::variables::Variables;
use crate::{
    data::{Data, UNKNOWN},
    error::RenderError,
    secrets::{self, Redaction},
    source::{Blob, Files, Tree, charts::RemoteChart},
};

pub(super) const MAX_RELEASE_LENGTH: usize = 53;

/// Custom APIs, as `.Capabilities` names them.
pub(crate) type Apis = Arc<BTreeSet<String>>;

/// Something is in another repository, and the unit is not to be rendered yet. It is no fault.
#[derive(Debug, thiserror::Error)]
#[error("it reads what has not been fetched")]
pub(crate) struct Unfetched;

/// Two equal recipes give the same objects, except for a chart's random values.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Recipe {
    /// Of two objects with one identity, that of the later step counts.
    pub steps: Vec<RenderStep>,
    /// For the objects that name none.
    pub namespace: String,
    pub variables: Option<Variables>,
    /// Labels and annotations for each object.
    pub metadata: Value,
    /// Whether it has a chart that may read `.Capabilities`.
    pub sees_apis: bool,
    /// If so, those of its cluster.
    pub apis: Apis,
    /// The files of the repository that it depends on, by the paths that lead to them.
    pub files: Files,
    /// The real paths of what it reads or looks for, and of the links on the way.
    pub inputs: BTreeSet<String>,
    /// Those of `files` that a secretGenerator reads, or a helmfile has as `secrets`.
    pub secret_files: BTreeSet<String>,
    /// The values that were parsed out of a Secret, and so may be spelled in another way than there.
    pub secret_values: Vec<Value>,
    /// The ConfigMaps, Secrets and sources that it reads.
    pub references: Vec<Value>,
    /// The kinds and names of those that nothing rendered so far has.
    pub missing: BTreeSet<(String, String)>,
    /// The branches and ranges of this repository that it reads, other than the branch that will have the change.
    pub branches: BTreeSet<String>,
    /// The revisions of other repositories, and the remote files, that it reads.
    pub remotes: BTreeSet<String>,
    /// It lacks some of those, and must be planned anew to be rendered.
    pub is_unfetched: bool,
    /// What is left out, such as a remote base, with all that edits it. A change to either cannot be examined.
    pub omitted: BTreeMap<String, BTreeSet<String>>,
    /// Why each of those is left out.
    pub fetch_errors: BTreeMap<String, String>,
    /// The titles of the objects that it makes for each pull request.
    pub previews: BTreeSet<String>,
    /// The titles of the other units that it makes from unknown parameters, and that may not exist.
    pub guessed: BTreeSet<String>,
    /// What its generators ask of a cluster or a service.
    pub queries: BTreeSet<String>,
    /// The addresses that only their paths show to be this repository's.
    pub guessed_urls: BTreeSet<String>,
    /// What is rendered without a value that the cluster has.
    pub unknown: BTreeSet<String>,
    /// The charts, with their versions, whose local copy is the same for every version.
    pub unversioned_copies: BTreeSet<String>,
    /// Its deployer uninstalls the earlier release first.
    pub reinstalls: bool,
    /// The first reason why it cannot be rendered, if that is plain already.
    pub error: Option<RenderError>,
}

#[derive(Clone, PartialEq)]
pub(crate) enum RenderStep {
    /// Files of plain manifests.
    Manifests(Files),
    Kustomize(KustomizeBuild),
    Helm(Box<HelmInstall>),
    /// Those of an ApplicationSet or a ResourceSet.
    Objects(Vec<Value>),
    /// It gives an object for each release.
    Helmfile(HelmfileBuild),
}

/// All that Helmfile is given.
#[derive(Clone, PartialEq)]
pub(crate) struct HelmfileBuild {
    pub path: String,
    pub environment: String,
    /// With nothing in them that runs a program or decrypts.
    pub files: Files,
    /// Those that it names among its `secrets`, and that the repository lacks.
    pub missing: BTreeSet<String>,
    /// Its environment variables.
    pub variables: BTreeMap<String, String>,
    /// The tool that deploys its releases in place of Helm.
    pub deployer: Option<Deployer>,
}

/// All that kustomize is given.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct KustomizeBuild {
    pub folder: String,
    /// Files of objects.
    pub resources: Files,
    /// Patches and the like.
    pub edits: Files,
    /// What generators put in ConfigMaps and Secrets.
    pub payloads: Files,
    /// The kustomizations and plugins, written anew from what was checked.
    pub checked: BTreeMap<String, String>,
    /// Those of `helmCharts`, each with the file that is to hold its output.
    pub charts: Vec<(String, HelmInstall)>,
    pub is_empty: bool,
}

#[derive(Clone, PartialEq)]
pub(crate) enum Chart {
    Remote(RemoteChart),
    /// By paths within the chart, with the dependencies that its `charts/` lacks.
    Local {
        name: String,
        files: Files,
        dependencies: Vec<Chart>,
        /// The settings put it in place of a download.
        is_copy: bool,
    },
    Archive {
        /// As in its `Chart.yaml`.
        name: String,
        archive: Blob,
    },
}

#[derive(Clone, PartialEq)]
pub(crate) struct HelmInstall {
    pub chart: Chart,
    pub release: String,
    pub namespace: String,
    /// If there are any, these are merged to take the place of the chart's `values.yaml`.
    pub defaults: Vec<Defaults>,
    pub values: Value,
    /// Helm's flags for single values with their arguments, such as `--set=a=1`.
    pub overrides: Vec<String>,
    pub is_upgrade: bool,
    /// `.Release.Revision` is 2, and not 1.
    pub is_next_revision: bool,
    /// Whether `crds/` is rendered too. Helm itself never changes or deletes those.
    pub include_crds: bool,
    pub with_hooks: bool,
    /// Each with Kustomize's `patches` and `images`.
    pub post_renderers: Vec<Value>,
    pub capabilities: Capabilities,
}

#[derive(Clone, PartialEq)]
pub(crate) enum Defaults {
    /// One of the chart, which may have to be downloaded first.
    File {
        path: String,
        is_optional: bool,
    },
    Values(Value),
    /// All that the templates of an earlier release saw as `.Values`.
    Release(Box<HelmInstall>),
}

/// What a unit tells its chart in place of the cluster's own version and APIs.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Capabilities {
    pub kube_version: Option<String>,
    pub apis: Vec<String>,
}

impl Defaults {
    /// The chart's own.
    pub fn own() -> Self {
        Self::File { path: "values.yaml".to_owned(), is_optional: true }
    }
}

impl Capabilities {
    /// Takes over those that are set in an entry of `helmCharts`, or in a source's `helm` or `kustomize`.
    pub fn set_from(&mut self, options: &Value) {
        if let Some(version) = options.scalar("kubeVersion").filter(|version| !version.is_empty()) {
            self.kube_version = Some(version);
        }
        if !options.items("apiVersions").is_empty() {
            self.apis = options.texts("apiVersions").map(str::to_owned).collect();
        }
    }
}

impl Recipe {
    /// Planning goes on past an error, as the other inputs still show whether the unit has changed.
    pub fn attempt<T>(&mut self, plan: impl FnOnce(&mut Self) -> Result<T>) -> Option<T> {
        plan(self).map_err(|error| self.fail(error)).ok()
    }

    pub fn fail(&mut self, error: anyhow::Error) {
        if error.is::<Unfetched>() {
            return;
        }
        let error = RenderError::from(error);
        let is_misconfiguration = error.is_misconfiguration;
        // The deployer is only known to fail too if every error is a misconfiguration.
        self.error.get_or_insert(error).is_misconfiguration &= is_misconfiguration;
    }

    pub fn read(&mut self, tree: &Tree, path: &str) -> Result<Blob> {
        self.look_for(tree, path)?;
        let blob = tree.file(path)?;
        self.files.insert(tree.title_of(path), blob.clone());
        Ok(blob)
    }

    /// Returns the real path.
    pub fn look_for(&mut self, tree: &Tree, path: &str) -> Result<String> {
        let mut add = |path: &str| self.inputs.extend(tree.is_own().then(|| path.to_owned()));
        let real = tree.follow(path, &mut add)?;
        if !tree.is_folder(&real) {
            add(&real);
            tree.ensure_not_ignored(&real)?;
        }
        Ok(real)
    }

    /// A file of a chart's values. Those that SOPS has encrypted are unknown.
    pub fn read_values(&mut self, tree: &Tree, path: &str) -> Result<Value> {
        let values = self.read(tree, path)?.values(path)?;
        let Some(masked) = secrets::without_ciphertext(&values) else { return Ok(values) };
        self.unknown.insert(format!("the encrypted values in {}", tree.title_of(path)));
        Ok(masked)
    }

    pub fn installs(&self) -> impl Iterator<Item = &HelmInstall> {
        self.steps.iter().flat_map(|step| match step {
            RenderStep::Helm(install) => vec![&**install],
            RenderStep::Kustomize(overlay) => overlay.charts.iter().map(|(_, install)| install).collect(),
            RenderStep::Manifests(_) | RenderStep::Objects(_) | RenderStep::Helmfile(_) => Vec::new(),
        })
    }

    /// The charts that come from a registry, dependencies too.
    pub fn downloads(&self) -> impl Iterator<Item = &RemoteChart> {
        let charts = self.installs().flat_map(|install| install.chart.parts());
        let remote = charts.filter_map(|chart| if let Chart::Remote(remote) = chart { Some(remote) } else { None });
        remote.filter(|remote| remote.url != RemoteChart::new("", "", None).url)
    }

    pub fn has_chart(&self) -> bool {
        self.installs().next().is_some()
    }

    /// Whether it only installs charts.
    pub fn is_chart(&self) -> bool {
        !self.steps.is_empty() && self.steps.iter().all(|step| matches!(step, RenderStep::Helm(_)))
    }

    /// Adds the secrets among its inputs.
    pub fn add_secrets(&self, redaction: &mut Redaction) {
        for (path, blob) in &self.files {
            let text = blob.text(path).unwrap_or_default();
            if self.secret_files.contains(path) {
                redaction.add_text(&text);
                continue;
            }
            let documents = blob.documents(path);
            documents.iter().copied().flatten().for_each(|value| redaction.add(value));
            if documents.is_err() || text.contains("{{") {
                redaction.add_lines(&text);
            }
        }
        self.secret_values.iter().for_each(|value| redaction.add_all(value));
        let values = self.installs().map(|install| &install.values);
        self.references.iter().chain(values).for_each(|value| redaction.add(value));
    }
}

impl Chart {
    pub fn name(&self) -> &str {
        match self {
            Self::Remote(RemoteChart { name, .. }) | Self::Local { name, .. } | Self::Archive { name, .. } => name,
        }
    }

    /// Itself and all that it depends on.
    pub fn parts(&self) -> Vec<&Self> {
        let dependencies = if let Self::Local { dependencies, .. } = self { dependencies.as_slice() } else { &[] };
        [self].into_iter().chain(dependencies.iter().flat_map(Self::parts)).collect()
    }
}

impl HelmInstall {
    pub fn may_see_apis(&self) -> bool {
        let asks = |text: &str| text.contains("APIVersions");
        let may_ask = |chart: &Chart| match chart {
            Chart::Local { files, .. } => files.iter().any(|(path, blob)| {
                path.ends_with(".tgz") || asks(blob.utf8()) || blob.utf8().contains(".Capabilities ")
            }),
            Chart::Remote(_) | Chart::Archive { .. } => true,
        };
        self.chart.parts().into_iter().any(may_ask) || !self.defaults.is_empty() || asks(&self.values.to_string())
    }

    pub fn new(chart: Chart, release: String, namespace: String, values: Value) -> Self {
        // A placeholder is longer than most values.
        let is_too_long = release.len() > MAX_RELEASE_LENGTH && release.contains(UNKNOWN);
        let release = if is_too_long { release.replace(UNKNOWN, "") } else { release };
        Self {
            chart,
            release: if is_too_long {
                format!("{release:.MAX_RELEASE_LENGTH$}").trim_end_matches('-').to_owned()
            } else {
                release
            },
            namespace,
            defaults: Vec::new(),
            values,
            overrides: Vec::new(),
            is_upgrade: false,
            is_next_revision: false,
            include_crds: false,
            with_hooks: true,
            post_renderers: Vec::new(),
            capabilities: Capabilities::default(),
        }
    }
}
