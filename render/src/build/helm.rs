//! Renders a chart with `helm template`.

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::{capabilities::Cluster, kustomize, sandbox, scratch::Scratch};
use crate::{
    data::{self, Data},
    paths,
    source::{Blob, Files, archive, charts::ChartFetcher},
    units::{Chart, Defaults, HelmInstall},
};

const VALUES_TEMPLATE: &str = r#"{{ dict "apiVersion" "v1" "kind" "Values" "values" .Values | toJson }}"#;
/// `helm template` has no flag for it.
const NEXT_REVISION: &str = r#"{{ $_ := set .Release "Revision" 2 }}"#;

pub(super) fn render(install: &HelmInstall, charts: &ChartFetcher, cluster: &Cluster) -> Result<String> {
    let mut rendered = template(install, None, charts, cluster)?;
    for renderer in &install.post_renderers {
        rendered = kustomize::post_render(&rendered, renderer.items("patches"), renderer.items("images"))?;
    }
    Ok(rendered)
}

/// With `only`, the output is that of this one template, which is added to the chart.
fn template(install: &HelmInstall, only: Option<&str>, charts: &ChartFetcher, cluster: &Cluster) -> Result<String> {
    ensure!(!install.release.starts_with('-'), "{:?} cannot be the name of a release", install.release);
    // A schema may refer to any file or address, and the unknown values would fail it.
    let fixed = ["template", "--values=values.json", "--skip-schema-validation", "--skip-tests"].map(str::to_owned);
    let mut own = vec![
        format!("--namespace={}", install.namespace),
        format!("--is-upgrade={}", install.is_upgrade),
        format!("--include-crds={}", install.include_crds),
        format!("--no-hooks={}", !install.with_hooks),
    ];
    own.extend(cluster.flags(&install.capabilities));

    let mut scratch = Scratch::new()?;
    scratch.write("values.json", install.values.to_string().as_bytes())?;
    let chart = if install.defaults.is_empty() && only.is_none() && !install.is_next_revision {
        write(&install.chart, "chart", charts, &mut scratch)?
    } else {
        let (mut files, dependencies) = unpacked(&install.chart, charts)?;
        if let Some(values) = defaults(install, &files, charts, cluster)? {
            files.insert("values.yaml".to_owned(), Blob::made(values.to_string()));
        }
        if let Some(text) = only.or(install.is_next_revision.then_some(NEXT_REVISION)) {
            // Helm begins with the deepest template, so no other has read or edited anything yet.
            let path = format!("templates/{}statewarden.yaml", "0/".repeat(32));
            own.extend(only.map(|_| format!("--show-only={path}")));
            files.insert(path, Blob::made(text));
        }
        let name = install.chart.name().to_owned();
        write(&Chart::Local { name, files, dependencies, is_copy: true }, "chart", charts, &mut scratch)?
    };
    let names = ["--".to_owned(), install.release.clone(), format!("./{chart}")];
    sandbox::run("helm", &[&fixed[..], &own, &install.overrides, &names].concat(), scratch.path(), "")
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

/// Its files, and the dependencies that are not among them.
fn unpacked(chart: &Chart, charts: &ChartFetcher) -> Result<(Files, Vec<Chart>)> {
    Ok(match chart {
        Chart::Remote(remote) => (archive::unpack(&Blob::on_disk(charts.fetch(remote)?), &remote.name)?, Vec::new()),
        Chart::Archive { name, archive } => (archive::unpack(archive, name)?, Vec::new()),
        Chart::Local { files, dependencies, .. } => (files.clone(), dependencies.clone()),
    })
}

/// None if the chart keeps its own.
fn defaults(install: &HelmInstall, files: &Files, charts: &ChartFetcher, cluster: &Cluster) -> Result<Option<Value>> {
    let mut merged = None;
    for layer in &install.defaults {
        let values = match layer {
            Defaults::File { path, is_optional: true } if !files.contains_key(path) => continue,
            Defaults::File { path, .. } => {
                files.get(path).with_context(|| format!("the chart has no {path}"))?.values(path)?
            }
            Defaults::Values(values) => values.clone(),
            Defaults::Release(earlier) => {
                let output = template(earlier, Some(VALUES_TEMPLATE), charts, cluster)?;
                data::map_in("the earlier values", &output)?["values"].take()
            }
        };
        data::merge(merged.get_or_insert_with(data::empty_map), &values);
    }
    Ok(merged)
}
