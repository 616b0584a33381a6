//! A Flux HelmRelease: `api/v2/helmrelease_types.go` in fluxcd/helm-controller.

use anyhow::{Context, Result, bail};
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::{
    checkout::Checkout,
    planner::Planner,
    recipe::{Chart, Defaults, HelmInstall, MAX_RELEASE_LENGTH, Recipe, RenderStep},
    release_values,
    remote::or_unfetched,
};
use crate::{data::Data, paths, source::charts::RemoteChart};

/// With what takes the place of its `values.yaml`.
type ChartWithDefaults = (Chart, Vec<Defaults>);

pub(super) fn plan(definition: &Value, planner: &Planner, recipe: &mut Recipe) -> Result<()> {
    let spec = &definition["spec"];
    recipe.namespace = target_namespace(definition).to_owned();
    recipe.metadata = spec["commonMetadata"].clone();
    let chart = recipe.attempt(|recipe| chart(definition, planner, recipe));
    let (values, overrides) = release_values::of(definition, planner, recipe);
    let Some((chart, defaults)) = chart else { return Ok(()) };
    let install = HelmInstall {
        defaults,
        overrides,
        is_upgrade: true,
        with_hooks: !spec.is_true("upgrade.disableHooks"),
        post_renderers: spec.items("postRenderers").iter().map(|renderer| renderer["kustomize"].clone()).collect(),
        ..HelmInstall::new(chart, release_name(definition), recipe.namespace.clone(), values)
    };
    recipe.steps.push(RenderStep::Helm(install.into()));
    Ok(())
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
    if name.len() <= MAX_RELEASE_LENGTH {
        name
    } else {
        format!("{name:.40}-{:.12}", format!("{:x}", Sha256::digest(&name)))
    }
}

fn chart(definition: &Value, planner: &Planner, recipe: &mut Recipe) -> Result<ChartWithDefaults> {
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
            Ok((planner.remote_chart(remote, Some(name), recipe)?, Vec::new()))
        }
        _ => bail!("a chart from an {kind} is not supported"),
    }
}

fn from_template(spec: &Value, namespace: &str, planner: &Planner, recipe: &mut Recipe) -> Result<ChartWithDefaults> {
    let (chart, reference) = (spec.text("chart").context("it names no chart")?, &spec["sourceRef"]);
    let [kind, name] = ["kind", "name"].map(|key| reference.text(key).unwrap_or_default());
    let (version, is_optional) = (spec.scalar("version"), spec.is_true("ignoreMissingValuesFiles"));
    // Their paths start at the chart for a HelmRepository, and else at the root of the source.
    let files = spec.text("valuesFile").into_iter().chain(spec.texts("valuesFiles"));
    let files: Vec<_> = files.map(paths::from_root).collect::<Result<_>>()?;
    let folder = if kind == "HelmRepository" { String::new() } else { paths::from_root(chart)? };
    let in_chart = |path: &String| {
        let path =
            paths::below(path, &folder).with_context(|| format!("{path} is not in the local copy of its chart"))?;
        Ok(Defaults::File { path: path.to_owned(), is_optional })
    };
    let key = format!("{name}/{}", chart.trim_start_matches("./"));
    if let Some(copy) = planner.mapped_chart(&key, version.as_deref().unwrap_or("*"), recipe)? {
        return Ok((copy, files.iter().map(in_chart).collect::<Result<_>>()?));
    }
    if kind == "HelmRepository" {
        let namespace = reference.text("namespace").unwrap_or(namespace);
        let source = planner.find(kind, namespace, name, recipe).with_context(|| missing(kind, namespace, name))?;
        let mut remote =
            RemoteChart::new(source.text("spec.url").context("its HelmRepository has no URL")?, chart, version);
        remote.is_plain_http = source.is_true("spec.insecure");
        return Ok((planner.remote_chart(remote, None, recipe)?, files.iter().map(in_chart).collect::<Result<_>>()?));
    }
    let Checkout { tree, root } = match planner.flux_checkout(reference, namespace, &folder, recipe) {
        Ok(checkout) => checkout,
        Err(error) => return Ok((or_unfetched(Err(error), &folder)?, Vec::new())),
    };
    let mut defaults = Vec::new();
    for path in &files {
        recipe.attempt(|recipe| {
            let path = paths::join(&root, path)?;
            planner.ensure_known(&tree, &path, recipe)?;
            if tree.may_be_file(&path) || !is_optional {
                defaults.push(Defaults::Values(recipe.read(&tree, &path)?.values(&path)?));
            }
            Ok(())
        });
    }
    let folder = paths::join(&root, &folder)?;
    planner.ensure_known(&tree, &folder, recipe)?;
    Ok((planner.local_chart(&tree, &folder, recipe)?, defaults))
}

fn missing(kind: &str, namespace: &str, name: &str) -> String {
    format!("its {kind} {namespace}/{name} is not in the repository: pass it with --with")
}
