//! An Argo CD ApplicationSet: `applicationset/controllers/` in argoproj/argo-cd.

mod clusters;
mod element;
mod generators;
mod git;
mod guesses;
mod template;

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use self::generators::Generators;
use super::{
    application,
    planner::Planner,
    recipe::{Recipe, RenderStep},
};
use crate::{
    budget::{Budget, weight},
    data::{self, Data},
    secrets,
};

const FINALIZER: &str = "resources-finalizer.argocd.argoproj.io";

pub(super) fn plan(set: &Value, planner: &Planner, recipe: &mut Recipe) -> Result<()> {
    let budget = Budget::new("its templates and parameters", 512);
    let generators = Generators { planner, namespace: set.namespace(), is_go: set.is_true("spec.goTemplate"), budget };
    let mut runs = Vec::new();
    for generator in set.items("spec.generators") {
        let mut template = set.at("spec.template").clone();
        for own in generator.entries("").map(|(_, options)| &options["template"]).filter(|own| own.is_object()) {
            data::merge(&mut template, own);
        }
        let template = json!([template, set.at("spec.templatePatch")]);
        generators.budget.spend(weight(&template))?;
        runs.push((template, generators.run(generator, recipe)));
    }
    let jobs: Vec<_> =
        runs.iter().flat_map(|(template, elements)| elements.iter().map(move |it| (template, it))).collect();
    if generators.is_go && set.texts("spec.goTemplateOptions").any(|option| option == "missingkey=error") {
        recipe
            .attempt(|_| jobs.iter().try_for_each(|(value, element)| template::ensure_no_missing_key(value, element)));
    }
    let (filled, mut applications) = (generators.fill(&jobs, recipe)?, Vec::new());
    for (filled, (_, element)) in filled.iter().zip(jobs) {
        let Some(application) = recipe.attempt(|_| application_of(set, filled)) else { continue };
        if !element.is_unknown {
            applications.push(application);
            continue;
        }
        for guess in guesses::of(application, &element.guesses, planner, &generators.budget)? {
            let kind = if element.is_preview { &mut recipe.previews } else { &mut recipe.guessed };
            kind.insert(data::title_of(&guess));
            applications.push(guess);
        }
    }
    if recipe.error.is_none() {
        recipe.steps.push(RenderStep::Objects(applications));
        return Ok(());
    }
    // No Application will follow, so the set stands for all that they would read.
    for filled in &filled {
        let mut own = Recipe::default();
        own.attempt(|own| application::plan(&filled[0], planner, own));
        recipe.files.extend(own.files);
        recipe.inputs.extend(own.inputs);
    }
    Ok(())
}

/// Where a change adds the first cluster Secrets, the Applications that stood for unknown clusters are not deleted.
pub(super) fn as_upgrade(was: &Recipe, now: &Recipe) -> Option<Recipe> {
    let has_clusters = |recipe: &Recipe| recipe.references.iter().any(secrets::is_argo_cd_cluster);
    let ([RenderStep::Objects(old)], [RenderStep::Objects(new)]) = (&was.steps[..], &now.steps[..]) else {
        return None;
    };
    if was.guessed.is_empty() || has_clusters(was) || !has_clusters(now) {
        return None;
    }
    let gone = &was.guessed - &new.iter().map(data::title_of).collect();
    let objects = new.iter().chain(old.iter().filter(|it| gone.contains(&data::title_of(it)))).cloned().collect();
    let (guessed, queries) = (&now.guessed | &gone, was.queries.clone());
    Some(Recipe { steps: vec![RenderStep::Objects(objects)], guessed, queries, ..now.clone() })
}

/// From a filled template and its patch.
fn application_of(set: &Value, filled: &Value) -> Result<Value> {
    let mut application = filled[0].clone();
    ensure!(application["metadata"].is_object(), "its template has no metadata");
    if let Some(patch) = filled[1].as_str() {
        let patch = data::map_in("its templatePatch", patch)?;
        json_patch::merge(&mut application, &patch);
        // It is a strategic merge patch, under which this one list is merged.
        if patch.at("metadata.finalizers").is_array() {
            let finalizers = [&patch, &filled[0]].map(|it| it.items("metadata.finalizers")).concat();
            application["metadata"]["finalizers"] = finalizers.into();
        }
        ensure!(application["metadata"].is_object(), "its templatePatch removes the metadata");
        data::set(&mut application, &["spec", "project"], filled[0].at("spec.project").clone());
    }
    (application["apiVersion"], application["kind"]) = ("argoproj.io/v1alpha1".into(), "Application".into());
    data::set(&mut application, &["metadata", "namespace"], set.namespace().into());
    if !set.is_true("spec.syncPolicy.preserveResourcesOnDeletion")
        && application.items("metadata.finalizers").is_empty()
    {
        application["metadata"]["finalizers"] = json!([FINALIZER]);
    }
    Ok(application)
}
