//! Renders a chart with `helm template`.

use std::{collections::BTreeMap, io::Read};

use anyhow::{Context, Result, ensure};
use flate2::read::GzDecoder;
use statewarden::KubeVersion;
use statewarden_manifests::limits::SOURCE_BYTES;

use super::{kustomize, sandbox, scratch::Scratch};
use crate::{
    data::{self, Data},
    paths,
    source::{Blob, charts::ChartFetcher},
    units::{Chart, HelmInstall},
};

/// Many charts fail unless the cluster has these, once their values ask for monitoring.
const COMMON_APIS: [&str; 4] = [
    "monitoring.coreos.com/v1",
    "monitoring.coreos.com/v1/ServiceMonitor",
    "monitoring.coreos.com/v1/PodMonitor",
    "monitoring.coreos.com/v1/PrometheusRule",
];

pub(super) fn render(install: &HelmInstall, charts: &ChartFetcher, kube_version: KubeVersion) -> Result<String> {
    ensure!(!install.release.starts_with('-'), "{:?} cannot be the name of a release", install.release);
    let mut scratch = Scratch::new()?;
    let chart = match (&install.chart, install.values_files.as_slice()) {
        (chart, []) => write(chart, "chart", charts, &mut scratch)?,
        (chart, values_files) => {
            write(&with_values_files(chart, values_files, charts)?, "chart", charts, &mut scratch)?
        }
    };
    scratch.write("values.json", install.values.to_string().as_bytes())?;

    // A schema may refer to any file or address, and the unknown values would fail it.
    let fixed = ["template", "--values=values.json", "--skip-schema-validation", "--skip-tests"].map(str::to_owned);
    let own = [
        format!("--namespace={}", install.namespace),
        format!("--kube-version={kube_version}"),
        format!("--is-upgrade={}", install.is_upgrade),
        format!("--include-crds={}", install.include_crds),
        format!("--no-hooks={}", !install.with_hooks),
        format!("--api-versions={}", COMMON_APIS.join(",")),
    ];
    let names = ["--".to_owned(), install.release.clone(), format!("./{chart}")];
    let mut rendered =
        sandbox::run("helm", &[&fixed[..], &own, &install.overrides, &names].concat(), scratch.path(), "")?;
    for renderer in &install.post_renderers {
        rendered = kustomize::post_render(&rendered, renderer.items("patches"), renderer.items("images"))?;
    }
    Ok(rendered)
}

/// Puts a chart at a path, as a folder or with `.tgz` added, and returns which.
fn write(chart: &Chart, place: &str, charts: &ChartFetcher, scratch: &mut Scratch) -> Result<String> {
    let archive = match chart {
        Chart::Remote(remote) => Blob::on_disk(charts.fetch(remote)?),
        Chart::Archive { archive, .. } => archive.clone(),
        Chart::Local { files, dependencies, .. } => {
            for (path, blob) in files {
                scratch.write(&paths::child(place, path), blob.bytes(path)?)?;
            }
            for (position, dependency) in dependencies.iter().enumerate() {
                write(dependency, &format!("{place}/charts/dependency-{position}"), charts, scratch)?;
            }
            return Ok(place.to_owned());
        }
    };
    let path = format!("{place}.tgz");
    scratch.write(&path, archive.bytes(chart.name())?)?;
    Ok(path)
}

/// The chart with some of its own files for its defaults.
fn with_values_files(chart: &Chart, values_files: &[String], charts: &ChartFetcher) -> Result<Chart> {
    let (mut files, dependencies) = match chart {
        Chart::Remote(remote) => (unpack(&Blob::on_disk(charts.fetch(remote)?))?, Vec::new()),
        Chart::Archive { archive, .. } => (unpack(archive)?, Vec::new()),
        Chart::Local { files, dependencies, .. } => (files.clone(), dependencies.clone()),
    };
    let mut values = data::empty_map();
    for path in values_files {
        data::merge(&mut values, &files.get(path).with_context(|| format!("the chart has no {path}"))?.values(path)?);
    }
    files.insert("values.yaml".to_owned(), Blob::made(values.to_string()));
    Ok(Chart::Local { name: chart.name().to_owned(), files, dependencies, is_copy: true })
}

/// Links in the archive are left out.
fn unpack(archive: &Blob) -> Result<BTreeMap<String, Blob>> {
    let mut files = BTreeMap::new();
    for entry in tar::Archive::new(GzDecoder::new(archive.bytes("the chart")?).take(SOURCE_BYTES as u64)).entries()? {
        let mut entry = entry?;
        let path = entry.path()?.to_string_lossy().split_once('/').map(|(_, path)| paths::join("", path));
        if let Some(path) = path
            && entry.header().entry_type().is_file()
        {
            let mut bytes = Vec::new();
            entry.read_to_end(&mut bytes)?;
            files.insert(path?, Blob::made(bytes));
        }
    }
    Ok(files)
}
