//! One release of a helmfile: `ReleaseSpec` in `pkg/state/state.go` of helmfile/helmfile.

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};
use statewarden::Deployer;

use super::{
    address::{GitPlace, is_on_the_web},
    assignment::Assignment,
    layout::kustomization_in,
    overlay,
    planner::Planner,
    recipe::{Chart, HelmInstall, Recipe, RenderStep},
    remote::or_unfetched,
};
use crate::{
    budget::Budget,
    data::{self, Data},
    error::Misconfiguration,
    paths,
    source::{Files, Tree, charts::RemoteChart},
};

/// No cluster has such objects. They only carry a release from its helmfile to its unit.
pub(crate) const GROUP: &str = "helmfile.statewarden";
pub(crate) const KIND: &str = "HelmfileRelease";
/// The only key of a file that stands in for one which is not there. Its value is the path.
pub(crate) const MISSING: &str = "statewardenMissingFile";
/// The key in its spec for the tool that the settings name.
pub(crate) const DEPLOYER: &str = "statewardenDeployer";

pub(crate) fn deployer(definition: &Value) -> Deployer {
    definition["spec"].text(DEPLOYER).and_then(|name| name.parse().ok()).unwrap_or(Deployer::Helm)
}

/// The releases of a state that `helmfile build` has printed, whose file is in `folder`.
pub(crate) fn releases_in(state: &Value, folder: &str) -> Result<Vec<Value>> {
    let is_enabled = |release: &&Value| release.text("condition").is_none_or(|it| state["renderedvalues"].is_true(it));
    let object = |release: &Value| {
        let mut spec = release.clone();
        let repository = release.text("chart").and_then(|chart| chart.split_once('/')).map(|(name, _)| name);
        let repository = state.items("repositories").iter().find(|it| it.text("name") == repository);
        spec["repository"] = repository.map_or(Value::Null, |it| json!({"url": it["url"], "oci": it["oci"]}));
        (spec["folder"], spec["chartPath"]) = (folder.into(), Value::Null);
        let defaults = [
            ("reuseValues", "helmDefaults"),
            ("postRenderer", "helmDefaults"),
            ("kubeVersion", ""),
            ("apiVersions", ""),
        ];
        for (key, holder) in defaults.into_iter().filter(|(key, _)| release[key].is_null()) {
            spec[key] = state.at(holder)[key].clone();
        }
        let metadata = json!({"name": release["name"], "namespace": release.text("namespace").unwrap_or("default")});
        json!({"apiVersion": format!("{GROUP}/v1"), "kind": KIND, "metadata": metadata, "spec": spec})
    };
    let releases: Vec<_> =
        state.items("releases").iter().filter(|release| release.is_object()).filter(is_enabled).collect();
    for release in releases
        .iter()
        .filter(|it| it["installed"] != false && it.text("missingFileHandler").is_none_or(|it| it == "Error"))
    {
        if let Some(path) = release.items("values").iter().find_map(|values| values.text(MISSING)) {
            ensure!(!path.contains(data::UNKNOWN), "the path {path} holds a variable that is not set");
            bail!(Misconfiguration(format!("cannot read {path}: the repository has no such file")));
        }
    }
    Ok(releases.into_iter().map(object).collect())
}

pub(super) fn plan(definition: &Value, planner: &Planner, recipe: &mut Recipe) -> Result<()> {
    let (spec, tree) = (&definition["spec"], planner.tree());
    recipe.namespace = spec.text("forceNamespace").unwrap_or(definition.namespace()).to_owned();
    if spec["installed"] == false {
        return Ok(());
    }
    let (folder, name) = (spec.text("folder").unwrap_or_default(), spec.text("chart").context("it names no chart")?);
    for key in ["transformers", "dependencies"] {
        ensure!(spec.items(key).is_empty(), "a release with {key} is not supported");
    }
    recipe.unknown.extend(spec.text("postRenderer").map(|_| "its postRenderer".to_owned()));
    recipe.unknown.extend(spec.is_true("reuseValues").then(|| "the values that reuseValues keeps".to_owned()));
    let patches = patches(spec, tree, folder, recipe)?;

    let local = paths::join(folder, name).ok().filter(|path| tree.is_folder(path) || tree.is_file(path));
    if let Some(path) =
        local.as_ref().filter(|it| tree.is_folder(it) && !tree.may_be_file(&paths::child(it, "Chart.yaml")))
    {
        let step = without_chart(planner, path, patches, recipe)?;
        recipe.steps.push(step);
        return Ok(());
    }
    let chart = match local {
        Some(path) => planner.local_chart(tree, &path, recipe),
        None => or_unfetched(remote_chart(spec, name, planner, recipe), name),
    };
    let mut values = data::empty_map();
    for layer in spec.items("values").iter().chain(spec.items("secrets")) {
        match layer.text(MISSING) {
            Some(path) => drop(recipe.unknown.insert(format!("{path}, which the repository lacks"))),
            None if layer.is_object() => data::merge(&mut values, layer),
            None => {}
        }
    }
    let (mut overrides, budget) = (Vec::new(), Budget::new("the files that it sets", 32));
    for (key, flag) in [("set", "--set"), ("setString", "--set-string")] {
        for entry in spec.items(key) {
            let (name, escaped) = (entry.text("name").unwrap_or_default(), |text: &str| text.replace(',', "\\,"));
            if let Some(file) = entry.text("file") {
                let text = recipe.read(tree, &paths::join(folder, file)?)?.text(file)?;
                budget.spend(text.len())?;
                Assignment::literal(name, &text)?.apply(&mut values, &budget)?;
            } else if let Some(value) = entry.text("value") {
                overrides.push(format!("{flag}={name}={}", escaped(value).replace('{', "\\{").replace('}', "\\}")));
            } else if !entry.items("values").is_empty() {
                overrides.push(format!(
                    "{flag}={name}={{{}}}",
                    Vec::from_iter(entry.texts("values").map(escaped)).join(",")
                ));
            }
        }
    }
    let mut install = HelmInstall {
        overrides,
        is_upgrade: true,
        post_renderers: Vec::from_iter((!patches.is_empty()).then(|| json!({"patches": patches}))),
        ..HelmInstall::new(chart?, definition.name().to_owned(), definition.namespace().to_owned(), values)
    };
    install.capabilities.kube_version = spec.scalar("kubeVersion");
    recipe.steps.push(RenderStep::Helm(install.into()));
    Ok(())
}

fn remote_chart(spec: &Value, name: &str, planner: &Planner, recipe: &mut Recipe) -> Result<Chart> {
    let (url, (source, chart)) = (spec.text("repository.url"), name.split_once('/').unwrap_or(("", name)));
    let in_git = GitPlace::of_chart(name)
        .or_else(|| GitPlace::of_chart(url?).map(|place| GitPlace { path: paths::child(&place.path, chart), ..place }));
    if let Some(place) = in_git {
        let tree = planner.tree_at(&place, recipe)?;
        return planner.local_chart(&tree, &paths::from_root(&place.path)?, recipe);
    }
    if is_on_the_web(name) {
        return planner.chart_at(name, recipe);
    }
    let (url, chart) = match url {
        _ if name.starts_with("oci://") => {
            name.rsplit_once('/').map(|(url, chart)| (url.to_owned(), chart)).unwrap_or_default()
        }
        Some(url) => (url.to_owned(), chart),
        None if source.is_empty() || source.starts_with('.') => bail!("the repository has no chart {name}"),
        // It may have been added with `helm repo add`.
        None => (format!("@{source}"), chart),
    };
    let (chart, tag) =
        chart.split_once('@').or(chart.split_once(':')).map_or((chart, None), |(it, tag)| (it, Some(tag.to_owned())));
    planner.remote_chart(RemoteChart::new(&url, chart, tag.or(spec.scalar("version"))), Some(source), recipe)
}

/// Helmfile makes a chart of a kustomization, or of a folder of manifests.
fn without_chart(planner: &Planner, folder: &str, patches: Vec<Value>, recipe: &mut Recipe) -> Result<RenderStep> {
    let tree = planner.tree();
    if kustomization_in(tree, folder).is_some() {
        let mut top = overlay::read(tree, folder, recipe)?;
        overlay::append(&mut top, "patches", patches);
        return overlay::collect(planner, tree, folder, &top, recipe).map(RenderStep::Kustomize);
    }
    let all = tree.files_below(folder)?;
    ensure!(patches.is_empty(), "patches for a folder of manifests are not supported");
    ensure!(!all.iter().any(|path| path.ends_with(".gotmpl")), "templates in a folder of manifests are not supported");
    let read =
        all.into_iter().filter(|path| paths::is_yaml(path)).map(|path| Ok((path.clone(), recipe.read(tree, &path)?)));
    read.collect::<Result<Files>>().map(RenderStep::Manifests)
}

/// As a kustomization has them.
fn patches(spec: &Value, tree: &Tree, folder: &str, recipe: &mut Recipe) -> Result<Vec<Value>> {
    let mut patches = Vec::new();
    for key in ["strategicMergePatches", "jsonPatches"] {
        for entry in spec.items(key) {
            let documents = match entry.as_str() {
                Some(file) => {
                    ensure!(!file.ends_with(".gotmpl"), "a patch that is a template, as {file} is, is not supported");
                    recipe.read(tree, &paths::join(folder, file)?)?.documents(file)?.to_vec()
                }
                None => vec![entry.clone()],
            };
            patches.extend(documents.iter().map(|patch| match key {
                "jsonPatches" => json!({"target": patch["target"], "patch": patch["patch"].to_string()}),
                _ => json!({"patch": patch.to_string()}),
            }));
        }
    }
    Ok(patches)
}
