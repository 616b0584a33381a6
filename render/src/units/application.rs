//! An Argo CD Application: `reposerver/repository/repository.go` in argoproj/argo-cd.

use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use globset::Glob;
use serde_json::{Value, json};

use super::Planner;
use crate::{
    data::{self, Data},
    paths,
    recipe::{
        Recipe, Step,
        helm::{Chart, Install},
        kustomize::{self, Overlay},
    },
    tree::{self, Files, Tree},
};

pub(super) fn plan(definition: &Value, planner: &Planner, recipe: &mut Recipe) -> Result<()> {
    recipe.namespace = definition.text("spec.destination.namespace").unwrap_or("default").to_owned();
    let sources = match definition.items("spec.sources") {
        [] => std::slice::from_ref(definition.at("spec.source")),
        sources => sources,
    };
    let application = Application { name: definition.name(), sources, planner };
    // Each source is read, whichever fails, so that a change to any is seen.
    let steps: Vec<_> = sources.iter().map(|source| application.step(source, recipe)).collect();
    recipe.steps = steps.into_iter().filter_map(Result::transpose).collect::<Result<_>>()?;
    Ok(())
}

struct Application<'a> {
    name: &'a str,
    sources: &'a [Value],
    planner: &'a Planner<'a>,
}

/// A folder of the repository at some revision.
type Folder<'a> = (&'a Tree, &'a str);

impl Application<'_> {
    /// None for a source that only lends its files to others.
    fn step(&self, source: &Value, recipe: &mut Recipe) -> Result<Option<Step>> {
        let (url, version) = (source.text("repoURL").unwrap_or_default(), source.scalar("targetRevision"));
        let artifact = url.starts_with("oci://").then(|| url.rsplit_once('/')).flatten();
        if let Some((url, name)) = source.text("chart").map(|name| (url, name)).or(artifact) {
            let chart = self.planner.remote_chart(Chart::at(url, name, version), None, recipe)?;
            return self.install(chart, source, None, recipe).map(Some);
        }
        let Some(path) = source.text("path").or(source["ref"].is_null().then_some(".")) else { return Ok(None) };
        let folder = paths::from_root(path)?;
        let keys = [format!("{url}/{folder}")].into_iter();
        if let Some(copy) = self.planner.mapped_chart(keys, version.as_deref().unwrap_or("HEAD"), recipe)? {
            return self.install(copy, source, None, recipe).map(Some);
        }
        let tree = self.checkout(source, &folder)?;
        ensure!(tree.is_folder(&folder), "the repository has no folder {folder}/");
        let mut source = source.clone();
        for name in [".argocd-source.yaml".to_owned(), format!(".argocd-source-{}.yaml", self.name)] {
            let path = paths::child(&folder, &name);
            if tree.is_file(&path) {
                json_patch::merge(&mut source, &data::map_in(&path, &read(&tree, &path, recipe)?)?);
            }
        }
        self.step_in((&tree, &folder), &source, recipe).map(Some)
    }

    fn step_in(&self, (tree, folder): Folder, source: &Value, recipe: &mut Recipe) -> Result<Step> {
        let named = ["plugin", "helm", "kustomize", "directory"].into_iter().find(|key| source[key].is_object());
        let is_chart = tree.is_file(&paths::child(folder, "Chart.yaml"));
        let found = if is_chart {
            "helm"
        } else if kustomize::file_in(tree, folder).is_some() {
            "kustomize"
        } else {
            "directory"
        };
        match named.unwrap_or(found) {
            "helm" => {
                self.install(self.planner.local_chart(tree, folder, recipe)?, source, Some((tree, folder)), recipe)
            }
            "kustomize" => {
                let top = edited(kustomize::read(tree, folder, recipe)?, &source["kustomize"]);
                Ok(Step::Build(Overlay::gather(self.planner, tree, folder, top, recipe)?))
            }
            "directory" => directory((tree, folder), &source["directory"], recipe),
            _ => {
                tree.files_below(folder)?.iter().try_for_each(|path| read(tree, path, recipe).map(drop))?;
                bail!("it is rendered by a plugin, and statewarden runs none")
            }
        }
    }

    fn checkout(&self, source: &Value, path: &str) -> Result<Arc<Tree>> {
        self.planner.checkout(source.text("repoURL"), source.scalar("targetRevision").as_deref(), path)
    }

    fn install(&self, chart: Chart, source: &Value, folder: Option<Folder>, recipe: &mut Recipe) -> Result<Step> {
        let helm = &source["helm"];
        let release = helm.text("releaseName").unwrap_or(self.name).to_owned();
        let namespace = helm.text("namespace").unwrap_or(&recipe.namespace).to_owned();
        let mut install = Install::new(chart, release, namespace, data::empty_map());
        install.with_definitions = !helm.is_true("skipCrds");
        for file in helm.texts("valueFiles") {
            if folder.is_none() && !file.starts_with('$') {
                install.own_values.extend(install.own_values.is_empty().then(|| "values.yaml".to_owned()));
                install.own_values.push(paths::from_root(file)?);
            } else if let Some(text) = self.file(file, folder, helm.is_true("ignoreMissingValueFiles"), recipe)? {
                data::merge(&mut install.values, &data::map_in(file, &text)?);
            }
        }
        match (&helm["valuesObject"], helm.text("values")) {
            (values @ Value::Object(_), _) => data::merge(&mut install.values, values),
            (_, Some(text)) => data::merge(&mut install.values, &data::map_in("its values", text)?),
            _ => {}
        }
        for parameter in helm.items("parameters") {
            let flag = if parameter.is_true("forceString") { "--set-string" } else { "--set" };
            let value = parameter.scalar("value").unwrap_or_default();
            // Argo CD escapes commas, except in a list.
            let value = if value.starts_with('{') { value } else { value.replace("\\,", ",").replace(',', "\\,") };
            install.overrides.push(format!("{flag}={}={value}", parameter.text("name").unwrap_or_default()));
        }
        for parameter in helm.items("fileParameters") {
            let text =
                self.file(parameter.text("path").unwrap_or_default(), folder, false, recipe)?.unwrap_or_default();
            data::set(
                &mut install.values,
                &parameter.text("name").unwrap_or_default().split('.').collect::<Vec<_>>(),
                text.into(),
            );
        }
        Ok(Step::Install(install.into()))
    }

    /// A file by its path from the chart, from the root, or from the root of the source that `$name/` stands for.
    fn file(&self, file: &str, folder: Option<Folder>, may_lack: bool, recipe: &mut Recipe) -> Result<Option<String>> {
        ensure!(!file.contains("://"), "values from a URL or a plugin are not supported");
        let mut read =
            |tree: &Tree, path: &str| (tree.is_file(path) || !may_lack).then(|| read(tree, path, recipe)).transpose();
        if let Some((name, path)) = file.strip_prefix('$').and_then(|rest| rest.split_once('/')) {
            let lender = self
                .sources
                .iter()
                .find(|source| source["ref"] == name)
                .with_context(|| format!("no source has ref: {name}"))?;
            let path = paths::from_root(path)?;
            return read(&*self.checkout(lender, if may_lack { "" } else { &path })?, &path);
        }
        let (tree, folder) = folder.with_context(|| format!("{file} is not in the repository"))?;
        read(tree, &if file.starts_with('/') { paths::from_root(file)? } else { paths::join(folder, file)? })
    }
}

fn read(tree: &Tree, path: &str, recipe: &mut Recipe) -> Result<String> {
    Ok(tree::text(recipe.files.entry(path.to_owned()).insert_entry(tree.read(path)?).get()))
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
    kustomize::append(&mut top, "labels", options["commonLabels"].is_object().then_some(labels));
    kustomize::append(&mut top, "patches", options.items("patches").to_vec());
    kustomize::append(&mut top, "components", options.items("components").to_vec());
    let counted = |entry: &Value| json!({"name": entry["name"], "count": entry.scalar("count").and_then(|count| count.parse::<u32>().ok())});
    kustomize::override_by_name(&mut top, "replicas", options.items("replicas").iter().map(counted).collect());
    kustomize::override_by_name(&mut top, "images", options.texts("images").map(image).collect());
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

fn directory((tree, folder): Folder, options: &Value, recipe: &mut Recipe) -> Result<Step> {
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
        if !read(tree, &path, recipe)?.contains("+argocd:skip-file-rendering") {
            files.insert(path.clone(), tree.read(&path)?);
        }
    }
    ensure!(!files.keys().any(|path| path.ends_with(".jsonnet")), "Jsonnet is not supported");
    files.retain(|path, _| !path.ends_with("sonnet"));
    Ok(Step::Read(files))
}
