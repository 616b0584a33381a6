//! Renders a chart with `helm template`.

use std::{
    fs,
    io::Read,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use flate2::read::GzDecoder;
use serde_json::Value;
use statewarden_manifests::limits::SOURCE_BYTES;

use super::kustomize::Overlay;
use crate::{
    build::sandbox,
    charts::{Charts, Remote},
    data::{self, Data},
    tree::{self, Files},
};

#[derive(Clone, PartialEq)]
pub(crate) enum Chart {
    Remote(Remote),
    /// By paths within the chart, with the dependencies that its `charts/` lacks.
    Local {
        name: String,
        files: Files,
        dependencies: Vec<Chart>,
    },
    /// A packaged copy that the user has mapped.
    Archive {
        name: String,
        bytes: tree::Bytes,
    },
}

#[derive(Clone, PartialEq)]
pub(crate) struct Install {
    pub chart: Chart,
    pub release: String,
    pub namespace: String,
    /// Files in a downloaded chart that take the place of its `values.yaml`.
    pub own_values: Vec<String>,
    pub values: Value,
    /// Helm's flags for single values with their arguments, such as `--set=a=1`.
    pub overrides: Vec<String>,
    pub is_upgrade: bool,
    /// Whether `crds/` is rendered too. Helm itself never changes or deletes those.
    pub with_definitions: bool,
    pub with_hooks: bool,
    /// Each with Kustomize's `patches` and `images`.
    pub post_renderers: Vec<Value>,
}

impl Chart {
    /// Argo CD writes the URL of a registry without its scheme.
    pub fn at(url: &str, name: &str, version: Option<String>) -> Remote {
        let url = if url.contains("://") || url.starts_with('@') { url.to_owned() } else { format!("oci://{url}") };
        let version = version.filter(|version| !version.is_empty()).unwrap_or_else(|| "*".to_owned());
        Remote { url: url.trim_end_matches('/').to_owned(), name: name.to_owned(), version, is_plain_http: false }
    }

    pub fn name(&self) -> &str {
        match self {
            Self::Remote(Remote { name, .. }) | Self::Local { name, .. } | Self::Archive { name, .. } => name,
        }
    }

    /// Puts it at a path, as a folder or with `.tgz` added, and returns which.
    fn write(&self, place: &Path, charts: &Charts) -> Result<PathBuf> {
        let archive = place.with_extension("tgz");
        fs::create_dir_all(place.parent().unwrap_or(place))?;
        match self {
            Self::Remote(remote) => drop(fs::copy(charts.fetch(remote)?, &archive)?),
            Self::Archive { bytes, .. } => fs::write(&archive, bytes)?,
            Self::Local { files, dependencies, .. } => {
                tree::write(files, place)?;
                for (position, dependency) in dependencies.iter().enumerate() {
                    dependency.write(&place.join(format!("charts/dependency-{position}")), charts)?;
                }
                return Ok(place.to_owned());
            }
        }
        Ok(archive)
    }
}

impl Install {
    pub fn new(chart: Chart, release: String, namespace: String, values: Value) -> Self {
        let (own_values, overrides, post_renderers) = (Vec::new(), Vec::new(), Vec::new());
        Self {
            chart,
            release,
            namespace,
            own_values,
            values,
            overrides,
            is_upgrade: false,
            with_definitions: false,
            with_hooks: true,
            post_renderers,
        }
    }

    pub fn render(&self, charts: &Charts) -> Result<String> {
        ensure!(!self.release.starts_with('-'), "{:?} cannot be the name of a release", self.release);
        let scratch = tempfile::tempdir()?;
        let mut chart = self.chart.write(&scratch.path().join("chart"), charts)?;
        if !self.own_values.is_empty() {
            chart = self.unpacked(&chart, &scratch.path().join("unpacked"))?;
        }
        fs::write(scratch.path().join("values.json"), self.values.to_string())?;

        // A schema may refer to any file or address, and the unknown values would fail it.
        let fixed = ["template", "--values=values.json", "--skip-schema-validation", "--skip-tests"].map(str::to_owned);
        let own = [
            format!("--namespace={}", self.namespace),
            format!("--kube-version={}", charts.kube_version),
            format!("--is-upgrade={}", self.is_upgrade),
            format!("--include-crds={}", self.with_definitions),
            format!("--no-hooks={}", !self.with_hooks),
            format!("--api-versions={}", COMMON_APIS.join(",")),
        ];
        let names = ["--".to_owned(), self.release.clone(), chart.display().to_string()];
        let mut rendered =
            sandbox::run("helm", &[&fixed[..], &own, &self.overrides, &names].concat(), scratch.path(), "")?;
        for renderer in &self.post_renderers {
            rendered = Overlay::over(&rendered, renderer.items("patches"), renderer.items("images")).build(charts)?;
        }
        Ok(rendered)
    }

    /// The chart as a folder, with `own_values` for its defaults. Links in the archive are not followed.
    fn unpacked(&self, archive: &Path, folder: &Path) -> Result<PathBuf> {
        let mut files = Files::new();
        for entry in tar::Archive::new(GzDecoder::new(fs::File::open(archive)?).take(SOURCE_BYTES as u64)).entries()? {
            let (mut entry, mut bytes) = (entry?, Vec::new());
            entry.read_to_end(&mut bytes)?;
            let path = entry.path()?.to_string_lossy().split_once('/').map(|(_, path)| path.to_owned());
            files.extend(path.filter(|_| entry.header().entry_type().is_file()).map(|path| (path, bytes.into())));
        }
        let mut values = data::empty_map();
        for path in &self.own_values {
            let bytes = files.get(path).with_context(|| format!("the chart has no {path}"))?;
            data::merge(&mut values, &data::map_in(path, &tree::text(bytes))?);
        }
        files.insert("values.yaml".to_owned(), values.to_string().into_bytes().into());
        tree::write(&files, folder)?;
        Ok(folder.to_owned())
    }
}

/// Many charts fail unless the cluster has these, once their values ask for monitoring.
const COMMON_APIS: [&str; 4] = [
    "monitoring.coreos.com/v1",
    "monitoring.coreos.com/v1/ServiceMonitor",
    "monitoring.coreos.com/v1/PodMonitor",
    "monitoring.coreos.com/v1/PrometheusRule",
];
