//! An Argo CD Application: `reposerver/repository/repository.go` in argoproj/argo-cd.

use std::sync::Arc;

use anyhow::{Result, bail};
use globset::Glob;
use serde_json::{Value, json};

use super::{
    application_helm::HelmSource,
    build_environment::BuildEnvironment,
    layout::kustomization_in,
    overlay,
    planner::Planner,
    recipe::{Chart, Recipe, RenderStep},
    remote::or_unfetched,
};
use crate::{
    budget::Budget,
    data::{self, Data, ObjectKey},
    error::Misconfiguration,
    paths,
    source::{Files, Tree, charts::RemoteChart},
};

const USUAL_NAMESPACE: &str = "argocd";

pub(super) fn plan(definition: &Value, planner: &Planner, recipe: &mut Recipe) -> Result<()> {
    recipe.namespace = definition.text("spec.destination.namespace").unwrap_or("default").to_owned();
    let dry_source = definition.at("spec.sourceHydrator.drySource");
    let sources = match definition.items("spec.sources") {
        _ if dry_source.is_object() => std::slice::from_ref(dry_source),
        [] => std::slice::from_ref(definition.at("spec.source")),
        sources => sources,
    };
    let application = Application { definition, sources, planner, variables: Budget::new("its build variables", 1) };
    for source in sources.iter().filter(|source| !is_only_for_values(source)) {
        let step = recipe.attempt(|recipe| application.step(source, recipe));
        recipe.steps.extend(step.flatten());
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
    definition: &'a Value,
    sources: &'a [Value],
    planner: &'a Planner<'a>,
    variables: Budget,
}

/// A folder of the repository at some revision.
type Folder<'a> = (&'a Arc<Tree>, &'a str);

impl Application<'_> {
    /// None if the recipe has been told why not.
    fn step(&self, source: &Value, recipe: &mut Recipe) -> Result<Option<RenderStep>> {
        let (url, version) = (source.text("repoURL").unwrap_or_default(), source.scalar("targetRevision"));
        let environment = self.environment(source, None);
        if let Some((url, name)) = remote_chart_of(source) {
            let chart = self.planner.remote_chart(RemoteChart::new(url, name, version), None, recipe);
            return Ok(self.install(chart, source, &environment, None, recipe));
        }
        let folder = paths::from_root(source.text("path").unwrap_or("."))?;
        let version = version.as_deref().unwrap_or("HEAD");
        if let Some(copy) = self.planner.mapped_chart(&format!("{url}/{folder}"), version, recipe).transpose() {
            return Ok(self.install(copy, source, &environment, None, recipe));
        }
        let tree = match self.planner.argo_cd_checkout(source, &folder, recipe) {
            Ok(tree) => tree,
            // Its values may be here all the same.
            Err(error) => {
                return Ok(self.install(or_unfetched(Err(error), &folder), source, &environment, None, recipe));
            }
        };
        let found = self.planner.ensure_known(&tree, &folder, recipe).and_then(|()| recipe.look_for(&tree, &folder));
        if let Err(error) = found.and_then(|real| tree.ensure_folder(&real)) {
            return Ok(self.install(Err(error), source, &environment, Some((&tree, &folder)), recipe));
        }
        let (environment, mut source) = (self.environment(source, Some((&tree, &folder))), normalized(source));
        for name in [".argocd-source.yaml".to_owned(), override_file(&environment.instance_name)] {
            let path = paths::child(&folder, &name);
            if tree.may_be_file(&path)
                && let Some(overrides) = recipe.attempt(|recipe| recipe.read(&tree, &path)?.map(&path))
            {
                json_patch::merge(&mut source, &overrides);
            }
        }
        self.step_in((&tree, &folder), &source, &environment, recipe)
    }

    /// An Application's own namespace is taken for Argo CD's, unless the repository shows that it is not.
    fn environment<'a>(&'a self, source: &'a Value, folder: Option<Folder>) -> BuildEnvironment<'a> {
        let (namespace, name) = (self.definition.namespace(), self.definition.name());
        let qualified = format!("{namespace}_{name}");
        let is_elsewhere = !["", USUAL_NAMESPACE].contains(&namespace) && {
            let settings = self.planner.look_up(ObjectKey::new("ConfigMap", USUAL_NAMESPACE, "argocd-cmd-params-cm"));
            settings.is_some_and(|(it, _)| {
                it.namespace() == USUAL_NAMESPACE && it["data"]["application.namespaces"].is_string()
            }) || folder.is_some_and(|(tree, folder)| tree.is_file(&paths::child(folder, &override_file(&qualified))))
        };
        let instance_name = if is_elsewhere { qualified } else { name.to_owned() };
        BuildEnvironment { application: self.definition, instance_name, source, budget: &self.variables }
    }

    fn step_in(
        &self,
        (tree, folder): Folder,
        source: &Value,
        environment: &BuildEnvironment,
        recipe: &mut Recipe,
    ) -> Result<Option<RenderStep>> {
        let named: Vec<_> =
            ["plugin", "helm", "kustomize", "directory"].into_iter().filter(|key| source[key].is_object()).collect();
        if let [one, other, ..] = named[..] {
            let problem = format!("Argo CD refuses a source that has both `{one}` and `{other}`");
            recipe.fail(Misconfiguration(problem).into());
        }
        let found = if kustomization_in(tree, folder).is_some() {
            "kustomize"
        } else if tree.may_be_file(&paths::child(folder, "Chart.yaml")) {
            "helm"
        } else {
            "directory"
        };
        let is_kustomize =
            source.text("plugin.name").is_some_and(|name| self.planner.context.layout.has_kustomize_plugin(name));
        match if is_kustomize { "kustomize" } else { named.first().copied().unwrap_or(found) } {
            "helm" => {
                let chart = self.planner.local_chart(tree, folder, recipe);
                Ok(self.install(chart, source, environment, Some((tree, folder)), recipe))
            }
            "kustomize" => {
                let options = &source["kustomize"];
                let mut top = edited(overlay::read(tree, folder, recipe)?, options, environment)?;
                overlay::add_components(&mut top, options, tree, folder);
                let mut build = overlay::collect(self.planner, tree, folder, &top, recipe)?;
                build.charts.iter_mut().for_each(|(_, install)| install.capabilities.set_from(options));
                Ok(Some(RenderStep::Kustomize(build)))
            }
            "directory" => directory((tree, folder), &source["directory"], recipe).map(Some),
            _ => {
                self.planner.read_all(tree, tree.files_below(folder)?.iter().map(String::as_str), recipe);
                bail!("it is rendered by a plugin, and statewarden runs none")
            }
        }
    }

    fn install(
        &self,
        chart: Result<Chart>,
        source: &Value,
        environment: &BuildEnvironment,
        folder: Option<Folder>,
        recipe: &mut Recipe,
    ) -> Option<RenderStep> {
        let Self { planner, sources, .. } = self;
        HelmSource { planner, environment, sources, options: &source["helm"], folder }.install(chart, recipe)
    }
}

fn override_file(instance_name: &str) -> String {
    format!(".argocd-source-{instance_name}.yaml")
}

/// Options that set nothing do not decide the type of a source: `NormalizeSource` in `util/argo/argo.go`.
fn normalized(source: &Value) -> Value {
    fn is_unset(value: &Value) -> bool {
        match value {
            Value::Object(_) | Value::Array(_) => value.children().all(is_unset),
            _ => value.is_null() || value == false || value == "",
        }
    }
    let mut source = source.clone();
    for key in ["helm", "kustomize", "directory"] {
        if source[key].is_object() && source[key]["valuesObject"].is_null() && is_unset(&source[key]) {
            source[key] = Value::Null;
        }
    }
    source
}

/// What Argo CD does with `kustomize edit`.
fn edited(mut top: Value, options: &Value, environment: &BuildEnvironment) -> Result<Value> {
    let expanded = |key: &str| -> Result<Value> {
        let entries = options.entries(key);
        entries.map(|(name, value)| Ok((name, environment.expand(&value.scalar("").unwrap_or_default())?))).collect()
    };
    for key in ["namePrefix", "nameSuffix", "namespace"].into_iter().filter(|key| options.text(key).is_some()) {
        top[key] = options[key].clone();
    }
    if options["commonAnnotations"].is_object() {
        let annotations = match options.is_true("commonAnnotationsEnvsubst") {
            true => expanded("commonAnnotations")?,
            false => options["commonAnnotations"].clone(),
        };
        data::set(&mut top, &["commonAnnotations"], annotations);
    }
    let labels = json!({
        "pairs": expanded("commonLabels")?,
        "includeSelectors": !options.is_true("labelWithoutSelector"),
        "includeTemplates": options.is_true("labelIncludeTemplates"),
    });
    if options["commonLabels"].is_object() {
        overlay::append(&mut top, "labels", [labels]);
    }
    overlay::append(&mut top, "patches", options.items("patches").to_vec());
    let count = |entry: &Value| entry.scalar("count").and_then(|count| count.parse::<u32>().ok());
    let counted = |entry: &Value| json!({"name": entry["name"], "count": count(entry)});
    overlay::override_by_name(&mut top, "replicas", options.items("replicas").iter().map(counted).collect());
    let images = options.texts("images").map(|text| Ok(image(&environment.expand(text)?)));
    overlay::override_by_name(&mut top, "images", images.collect::<Result<_>>()?);
    Ok(top)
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
