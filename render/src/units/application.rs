//! An Argo CD Application: `reposerver/repository/repository.go` in argoproj/argo-cd.

use std::sync::Arc;

use anyhow::{Result, bail};
use globset::Glob;
use serde_json::{Value, json};

use super::{
    layout::kustomization_in,
    overlay,
    planner::Planner,
    recipe::{Chart, HelmInstall, Recipe, RenderStep},
};
use crate::{
    data::{self, Data},
    paths,
    source::{Blob, Files, Tree, charts::RemoteChart},
};

pub(super) fn plan(definition: &Value, planner: &Planner, recipe: &mut Recipe) -> Result<()> {
    recipe.namespace = definition.text("spec.destination.namespace").unwrap_or("default").to_owned();
    let dry_source = definition.at("spec.sourceHydrator.drySource");
    let sources = match definition.items("spec.sources") {
        _ if dry_source.is_object() => std::slice::from_ref(dry_source),
        [] => std::slice::from_ref(definition.at("spec.source")),
        sources => sources,
    };
    let application = Application { name: definition.name(), sources, planner };
    for source in sources.iter().filter(|source| !is_only_for_values(source)) {
        let step = recipe.attempt(|recipe| application.step(source, recipe));
        recipe.steps.extend(step);
    }
    Ok(())
}

/// Whether other sources only read its files, as `$ref/values.yaml`.
fn is_only_for_values(source: &Value) -> bool {
    !source["ref"].is_null() && source.text("path").is_none() && remote_chart_of(source).is_none()
}

/// The chart's repository and its name. The URL of an OCI artifact has both.
fn remote_chart_of(source: &Value) -> Option<(&str, &str)> {
    let url = source.text("repoURL").unwrap_or_default();
    match source.text("chart") {
        Some(name) => Some((url, name)),
        None if url.starts_with("oci://") => url.rsplit_once('/'),
        None => None,
    }
}

struct Application<'a> {
    name: &'a str,
    sources: &'a [Value],
    planner: &'a Planner<'a>,
}

/// A folder of the repository at some revision.
type Folder<'a> = (&'a Tree, &'a str);

impl Application<'_> {
    fn step(&self, source: &Value, recipe: &mut Recipe) -> Result<RenderStep> {
        let (url, version) = (source.text("repoURL").unwrap_or_default(), source.scalar("targetRevision"));
        if let Some((url, name)) = remote_chart_of(source) {
            let chart = self.planner.remote_chart(RemoteChart::new(url, name, version), None, recipe);
            return self.install(chart, source, None, recipe);
        }
        let folder = paths::from_root(source.text("path").unwrap_or("."))?;
        let version = version.as_deref().unwrap_or("HEAD");
        if let Some(copy) = self.planner.mapped_chart(&format!("{url}/{folder}"), version, recipe).transpose() {
            return self.install(copy, source, None, recipe);
        }
        let tree = match self.checkout(source, &folder, recipe) {
            Ok(tree) => tree,
            // Its values may be here all the same.
            Err(error) => return self.install(Err(error), source, None, recipe),
        };
        let found = self.planner.ensure_known(&tree, &folder, recipe).and_then(|()| recipe.look_for(&tree, &folder));
        if let Err(error) = found.and_then(|real| tree.ensure_folder(&real)) {
            return self.install(Err(error), source, Some((&tree, &folder)), recipe);
        }
        let mut source = source.clone();
        for name in [".argocd-source.yaml".to_owned(), format!(".argocd-source-{}.yaml", self.name)] {
            let path = paths::child(&folder, &name);
            if tree.may_be_file(&path)
                && let Some(overrides) = recipe.attempt(|recipe| recipe.read(&tree, &path)?.map(&path))
            {
                json_patch::merge(&mut source, &overrides);
            }
        }
        self.step_in((&tree, &folder), &source, recipe)
    }

    fn step_in(&self, (tree, folder): Folder, source: &Value, recipe: &mut Recipe) -> Result<RenderStep> {
        let named = ["plugin", "helm", "kustomize", "directory"].into_iter().find(|key| source[key].is_object());
        let found = if tree.may_be_file(&paths::child(folder, "Chart.yaml")) {
            "helm"
        } else if kustomization_in(tree, folder).is_some() {
            "kustomize"
        } else {
            "directory"
        };
        match named.unwrap_or(found) {
            "helm" => {
                self.install(self.planner.local_chart(tree, folder, recipe), source, Some((tree, folder)), recipe)
            }
            "kustomize" => {
                let top = edited(overlay::read(tree, folder, recipe)?, &source["kustomize"]);
                Ok(RenderStep::Kustomize(overlay::collect(self.planner, tree, folder, &top, recipe)?))
            }
            "directory" => directory((tree, folder), &source["directory"], recipe),
            _ => {
                self.planner.read_all(tree, tree.files_below(folder)?.iter().map(String::as_str), recipe);
                bail!("it is rendered by a plugin, and statewarden runs none")
            }
        }
    }

    fn checkout(&self, source: &Value, path: &str, recipe: &mut Recipe) -> Result<Arc<Tree>> {
        self.planner.checkout(source.text("repoURL"), source.scalar("targetRevision").as_deref(), path, recipe)
    }

    /// The values are read even where the chart cannot be, so that a change to them is seen.
    fn install(
        &self,
        chart: Result<Chart>,
        source: &Value,
        folder: Option<Folder>,
        recipe: &mut Recipe,
    ) -> Result<RenderStep> {
        let helm = &source["helm"];
        let (mut values, mut values_files, mut overrides) = (data::empty_map(), Vec::new(), Vec::new());
        let mut errors = Vec::new();
        for file in helm.texts("valueFiles") {
            let mut add = || {
                if folder.is_none() && !file.starts_with('$') && !file.contains("://") {
                    if values_files.is_empty() {
                        values_files.push("values.yaml".to_owned());
                    }
                    values_files.push(paths::from_root(file)?);
                } else if let Some(blob) = self.file(file, folder, helm.is_true("ignoreMissingValueFiles"), recipe)? {
                    data::merge(&mut values, &blob.values(file)?);
                }
                Ok(())
            };
            errors.extend(add().err());
        }
        let mut texts = Vec::new();
        for parameter in helm.items("fileParameters") {
            let [name, path] = ["name", "path"].map(|key| parameter.text(key).unwrap_or_default());
            match self.file(path, folder, false, recipe).and_then(|blob| blob.map(|blob| blob.text(path)).transpose()) {
                Ok(text) => texts.push((name, text.unwrap_or_default())),
                Err(error) => errors.push(error),
            }
        }
        let chart = chart?;
        if let Some(first) = errors.into_iter().next() {
            return Err(first);
        }

        match (&helm["valuesObject"], helm.text("values")) {
            (inline @ Value::Object(_), _) => data::merge(&mut values, inline),
            (_, Some(text)) => {
                data::merge(&mut values, &data::values_in("its values", &data::documents("its values", text)?)?)
            }
            _ => {}
        }
        for (name, text) in texts {
            data::set(&mut values, &name.split('.').collect::<Vec<_>>(), text.into());
        }
        for parameter in helm.items("parameters") {
            let flag = if parameter.is_true("forceString") { "--set-string" } else { "--set" };
            let value = parameter.scalar("value").unwrap_or_default();
            // Argo CD escapes commas, except in a list.
            let value = if value.starts_with('{') { value } else { value.replace("\\,", ",").replace(',', "\\,") };
            overrides.push(format!("{flag}={}={value}", parameter.text("name").unwrap_or_default()));
        }
        let release = helm.text("releaseName").unwrap_or(self.name).to_owned();
        let namespace = helm.text("namespace").unwrap_or(&recipe.namespace).to_owned();
        let (install, include_crds) = (HelmInstall::new(chart, release, namespace, values), !helm.is_true("skipCrds"));
        Ok(RenderStep::Helm(HelmInstall { values_files, overrides, include_crds, ..install }.into()))
    }

    /// A file by its path from the chart, from the root, or from the root of the source that `$name/` stands for.
    fn file(&self, file: &str, folder: Option<Folder>, is_optional: bool, recipe: &mut Recipe) -> Result<Option<Blob>> {
        if let Some((scheme, path)) = file.split_once("://") {
            // A plugin such as helm-secrets reads it from the repository.
            if !scheme.starts_with("http") {
                recipe.attempt(|recipe| self.file(path.rsplit('?').next().unwrap_or(path), folder, true, recipe));
            }
            bail!("values from a URL or a plugin are not supported");
        }
        let reference = file.strip_prefix('$').and_then(|rest| rest.split_once('/'));
        let ref_source =
            reference.and_then(|(name, path)| Some((self.sources.iter().find(|source| source["ref"] == name)?, path)));
        let checkout;
        let (tree, path) = match (ref_source, folder) {
            (Some((ref_source, path)), _) => {
                let path = paths::from_root(path)?;
                checkout = self.checkout(ref_source, if is_optional { "" } else { &path }, recipe)?;
                (&*checkout, path)
            }
            (None, Some((tree, _))) if file.starts_with('/') => (tree, paths::from_root(file)?),
            (None, Some((tree, folder))) => (tree, paths::join(folder, file)?),
            (None, None) => bail!("{file} is not in the repository, and no source has such a ref"),
        };
        self.planner.ensure_known(tree, &path, recipe)?;
        if is_optional && !tree.may_be_file(&path) { Ok(None) } else { recipe.read(tree, &path).map(Some) }
    }
}

/// What Argo CD does with `kustomize edit`.
fn edited(mut top: Value, options: &Value) -> Value {
    for key in ["namePrefix", "nameSuffix", "namespace"].into_iter().filter(|key| options.text(key).is_some()) {
        top[key] = options[key].clone();
    }
    if options["commonAnnotations"].is_object() {
        data::set(&mut top, &["commonAnnotations"], options["commonAnnotations"].clone());
    }
    let labels = json!({
        "pairs": options["commonLabels"],
        "includeSelectors": !options.is_true("labelWithoutSelector"),
        "includeTemplates": options.is_true("labelIncludeTemplates"),
    });
    if options["commonLabels"].is_object() {
        overlay::append(&mut top, "labels", [labels]);
    }
    overlay::append(&mut top, "patches", options.items("patches").to_vec());
    overlay::append(&mut top, "components", options.items("components").to_vec());
    let count = |entry: &Value| entry.scalar("count").and_then(|count| count.parse::<u32>().ok());
    let counted = |entry: &Value| json!({"name": entry["name"], "count": count(entry)});
    overlay::override_by_name(&mut top, "replicas", options.items("replicas").iter().map(counted).collect());
    overlay::override_by_name(&mut top, "images", options.texts("images").map(image).collect());
    top
}

/// Reads `[NAME=]NEW[:TAG][@DIGEST]`.
fn image(text: &str) -> Value {
    let (old, new) = text.split_once('=').map_or((None, text), |(old, new)| (Some(old), new));
    let (new, digest) = new.split_once('@').map_or((new, None), |(new, digest)| (new, Some(digest)));
    let (new, tag) =
        new.rsplit_once(':').filter(|(_, tag)| !tag.contains('/')).map_or((new, None), |(new, tag)| (new, Some(tag)));
    json!({"name": old.unwrap_or(new), "newName": old.and(Some(new)), "newTag": tag, "digest": digest})
}

fn directory((tree, folder): Folder, options: &Value, recipe: &mut Recipe) -> Result<RenderStep> {
    let [include, exclude] = ["include", "exclude"].map(|key| options.text(key).map(Glob::new).transpose());
    let [include, exclude] = [include?, exclude?].map(|glob| glob.map(|glob| glob.compile_matcher()));
    let mut files = Files::new();
    for path in tree.files_below(folder)? {
        let name = paths::below(&path, folder).unwrap_or(&path);
        let is_chosen = (options.is_true("recurse") || !name.contains('/'))
            && include.as_ref().is_none_or(|glob| glob.is_match(name))
            && !exclude.as_ref().is_some_and(|glob| glob.is_match(name));
        if !is_chosen || !(paths::is_yaml(name) || name.ends_with(".json") || name.ends_with("sonnet")) {
            continue;
        }
        let read = recipe.attempt(|recipe| recipe.read(tree, &path).and_then(|blob| Ok((blob.text(&path)?, blob))));
        if let Some((_, blob)) = read.filter(|(text, _)| !text.contains("+argocd:skip-file-rendering")) {
            files.insert(path, blob);
        }
    }
    if files.keys().any(|path| path.ends_with(".jsonnet")) {
        // It may import any of them.
        for path in tree.paths().filter(|path| path.ends_with("sonnet")) {
            recipe.attempt(|recipe| recipe.read(tree, path));
        }
        bail!("Jsonnet is not supported");
    }
    files.retain(|path, _| !path.ends_with("sonnet"));
    Ok(RenderStep::Manifests(files))
}
