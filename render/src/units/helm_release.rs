//! A Flux HelmRelease: `api/v2/helmrelease_types.go` in fluxcd/helm-controller, and `chartutil/values.go` in fluxcd/pkg.

use anyhow::{Context, Result, bail};
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::{
    checkout::Checkout,
    planner::Planner,
    recipe::{Chart, HelmInstall, Recipe, RenderStep},
    source_ignore::Ignored,
};
use crate::{
    data::{self, Data},
    paths,
    source::{Blob, charts::RemoteChart},
};

const MAX_NAME_LENGTH: usize = 53;

pub(super) fn plan(definition: &Value, planner: &Planner, recipe: &mut Recipe) -> Result<()> {
    let spec = &definition["spec"];
    recipe.namespace = target_namespace(definition).to_owned();
    recipe.metadata = spec["commonMetadata"].clone();
    let chart = recipe.attempt(|recipe| chart(definition, planner, recipe));
    let (mut values, mut overrides) = (data::empty_map(), Vec::new());
    for reference in spec.items("valuesFrom") {
        let [kind, name] = ["kind", "name"].map(|key| reference.text(key).unwrap_or_default());
        let key = reference.text("valuesKey").unwrap_or("values.yaml");
        let source = planner.find(kind, definition.namespace(), name, recipe);
        let text = source.as_ref().and_then(|source| data::payload(source).filter(|(own, _)| *own == key).last());
        match (text, reference.text("targetPath")) {
            (Some((_, Some(text))), None) if !text.starts_with(data::UNKNOWN) => {
                if let Some(layer) = recipe.attempt(|_| data::map_in(&format!("{key} of {kind} {name}"), &text)) {
                    data::merge(&mut values, &layer);
                }
            }
            // Flux's code lets `values` win over this, though its manual does not.
            (Some(_), Some(path)) if !spec["values"].at(path).is_null() => {}
            (Some((_, Some(text))), Some(path)) => overrides.push(assignment(path, &text)),
            (None, _) if reference.is_true("optional") && (source.is_some() || kind != "Secret") => {}
            (_, path) => {
                recipe.unknown.insert(format!("{key} of {kind} {name}"));
                overrides.extend(path.map(|path| assignment(path, &data::placeholder(key))));
            }
        }
    }
    if spec["values"].is_object() {
        data::merge(&mut values, &spec["values"]);
    }
    let Some(chart) = chart else { return Ok(()) };
    let mut install = HelmInstall {
        overrides,
        ..HelmInstall::new(chart, release_name(definition), recipe.namespace.clone(), values)
    };
    if matches!(install.chart, Chart::Remote(_)) {
        install.values_files = spec.texts("chart.spec.valuesFiles").map(paths::from_root).collect::<Result<_>>()?;
    }
    install.with_hooks = !spec.is_true("upgrade.disableHooks");
    install.post_renderers = spec.items("postRenderers").iter().map(|renderer| renderer["kustomize"].clone()).collect();
    recipe.steps.push(RenderStep::Helm(HelmInstall { is_upgrade: true, ..install }.into()));
    Ok(())
}

/// What Flux uninstalls a release over: `internal/action/verify.go`. The chart's name is that of its recipe.
pub(crate) fn identity(definition: &Value, recipe: &Recipe) -> [String; 4] {
    let storage = definition.text("spec.storageNamespace").unwrap_or(definition.namespace());
    let chart = recipe.installs().next().map(|install| paths::name(install.chart.name())).unwrap_or_default();
    [&release_name(definition), target_namespace(definition), storage, chart].map(str::to_owned)
}

fn target_namespace(definition: &Value) -> &str {
    definition.text("spec.targetNamespace").unwrap_or(definition.namespace())
}

fn release_name(definition: &Value) -> String {
    let name = match (definition.text("spec.releaseName"), definition.text("spec.targetNamespace")) {
        (Some(name), _) => name.to_owned(),
        (None, Some(namespace)) => format!("{namespace}-{}", definition.name()),
        (None, None) => definition.name().to_owned(),
    };
    if name.len() <= MAX_NAME_LENGTH {
        name
    } else {
        format!("{name:.40}-{:.12}", format!("{:x}", Sha256::digest(&name)))
    }
}

/// Flux takes a value in quotes as text, and any other as `--set` would.
fn assignment(path: &str, value: &str) -> String {
    let unquoted = ['"', '\''].iter().find_map(|quote| value.strip_prefix(*quote)?.strip_suffix(*quote));
    unquoted.map_or_else(|| format!("--set={path}={value}"), |text| format!("--set-string={path}={text}"))
}

fn chart(definition: &Value, planner: &Planner, recipe: &mut Recipe) -> Result<Chart> {
    let (reference, namespace) = (definition.at("spec.chartRef"), definition.namespace());
    let Some(kind) = reference.text("kind") else {
        return from_template(definition.at("spec.chart.spec"), namespace, planner, recipe);
    };
    let (name, namespace) =
        (reference.text("name").unwrap_or_default(), reference.text("namespace").unwrap_or(namespace));
    let source = planner.find(kind, namespace, name, recipe).with_context(|| missing(kind, namespace, name))?;
    match kind {
        "HelmChart" => from_template(&source["spec"], namespace, planner, recipe),
        "OCIRepository" => {
            let (url, chart) =
                source.text("spec.url").and_then(|url| url.rsplit_once('/')).context("its OCIRepository has no URL")?;
            let version = ["digest", "semver", "tag"].iter().find_map(|key| source.at("spec.ref").scalar(key));
            let mut remote = RemoteChart::new(url, chart, version);
            remote.is_plain_http = source.is_true("spec.insecure");
            planner.remote_chart(remote, Some(name), recipe)
        }
        _ => bail!("a chart from an {kind} is not supported"),
    }
}

fn from_template(spec: &Value, namespace: &str, planner: &Planner, recipe: &mut Recipe) -> Result<Chart> {
    let (chart, reference) = (spec.text("chart").context("it names no chart")?, &spec["sourceRef"]);
    let [kind, name] = ["kind", "name"].map(|key| reference.text(key).unwrap_or_default());
    let version = spec.scalar("version");
    let key = format!("{name}/{}", chart.trim_start_matches("./"));
    if let Some(copy) = planner.mapped_chart(&key, version.as_deref().unwrap_or("*"), recipe)? {
        return Ok(copy);
    }
    let files = spec.texts("valuesFiles").chain(spec.text("valuesFile"));
    if kind == "HelmRepository" {
        let namespace = reference.text("namespace").unwrap_or(namespace);
        let source = planner.find(kind, namespace, name, recipe).with_context(|| missing(kind, namespace, name))?;
        let mut remote =
            RemoteChart::new(source.text("spec.url").context("its HelmRepository has no URL")?, chart, version);
        remote.is_plain_http = source.is_true("spec.insecure");
        return planner.remote_chart(remote, None, recipe);
    }
    let folder = paths::from_root(chart)?;
    let Checkout { tree, root, ignore } = planner.flux_checkout(reference, namespace, &folder, recipe)?;
    // These files, from the root of the source, take the place of the chart's own values.
    let mut values = None;
    for path in files {
        recipe.attempt(|recipe| {
            let path = paths::join(&root, &paths::from_root(path)?)?;
            planner.ensure_known(&tree, &path, recipe)?;
            if tree.may_be_file(&path) || !spec.is_true("ignoreMissingValuesFiles") {
                data::merge(values.get_or_insert_with(data::empty_map), &recipe.read(&tree, &path)?.values(&path)?);
            }
            Ok(())
        });
    }
    let folder = paths::join(&root, &folder)?;
    planner.ensure_known(&tree, &folder, recipe)?;
    let mut chart = planner.local_chart(&tree, &folder, recipe)?;
    if let Chart::Local { files, .. } = &mut chart {
        let ignored = Ignored::in_folder(&tree, &folder, ignore.as_deref(), recipe)?;
        files.retain(|path, _| !ignored.has(&paths::child(&folder, path)));
        files.extend(values.map(|values| ("values.yaml".to_owned(), Blob::made(values.to_string()))));
    }
    Ok(chart)
}

fn missing(kind: &str, namespace: &str, name: &str) -> String {
    format!("its {kind} {namespace}/{name} is not in the repository: pass it with --with")
}
