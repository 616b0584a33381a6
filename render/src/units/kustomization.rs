//! A Flux Kustomization: `kustomize/kustomize_generator.go` in fluxcd/pkg.

use anyhow::Result;
use serde_json::{Value, json};

use super::{
    checkout::Checkout,
    flux_version,
    layout::{is_kustomization, kustomization_in},
    overlay,
    planner::Planner,
    recipe::{Recipe, RenderStep},
    variables::{Strictness, VariableSource, Variables},
};
use crate::{
    data::{self, Data},
    paths,
    source::Tree,
};

pub(super) fn plan(definition: &Value, planner: &Planner, recipe: &mut Recipe) -> Result<()> {
    let spec = &definition["spec"];
    recipe.namespace = spec.text("targetNamespace").unwrap_or("default").to_owned();
    recipe.metadata = spec["commonMetadata"].clone();
    recipe.variables = spec["postBuild"].is_object().then(|| variables(definition, planner, recipe));
    let folder = paths::from_root(spec.text("path").unwrap_or_default())?;
    let Checkout { tree, root } = planner.flux_checkout(&spec["sourceRef"], definition.namespace(), &folder, recipe)?;
    let folder = paths::join(&root, &folder)?;

    let top = recipe.attempt(|recipe| {
        planner.ensure_known(&tree, &folder, recipe)?;
        kustomization_for(&tree, &folder, recipe)
    });
    let mut top = top.unwrap_or_else(data::empty_map);
    for (from, to) in [("targetNamespace", "namespace"), ("namePrefix", "namePrefix"), ("nameSuffix", "nameSuffix")] {
        if let Some(value) = spec.text(from) {
            top[to] = value.into();
        }
    }
    overlay::add_components(&mut top, spec, &tree, &folder);
    overlay::append(&mut top, "patches", spec.items("patches").to_vec());
    overlay::override_by_name(&mut top, "images", spec.items("images").to_vec());
    let overlay = overlay::collect(planner, &tree, &folder, &top, recipe)?;
    recipe.steps.push(RenderStep::Kustomize(overlay));
    Ok(())
}

/// The folder's own kustomization, or the one that Flux generates: all YAML below, and each kustomization as a whole.
pub(super) fn kustomization_for(tree: &Tree, folder: &str, recipe: &mut Recipe) -> Result<Value> {
    recipe.look_for(tree, folder)?;
    tree.ensure_folder(folder)?;
    if kustomization_in(tree, folder).is_some() {
        return overlay::read(tree, folder, recipe);
    }
    let mut resources = Vec::new();
    let is_resource = |path: &&String| paths::is_yaml(path) || is_kustomization(path);
    for path in tree.files_below(folder)?.iter().filter(is_resource) {
        let above = paths::ancestors(path).take_while(|above| *above != folder);
        let whole = above.filter(|above| kustomization_in(tree, above).is_some()).last().unwrap_or(path);
        resources.extend(paths::below(whole, folder).filter(|name| *name != "statewarden.yaml").map(str::to_owned));
    }
    resources.dedup();
    Ok(json!({"resources": resources}))
}

fn variables(definition: &Value, planner: &Planner, recipe: &mut Recipe) -> Variables {
    let post_build = definition.at("spec.postBuild");
    let mut variables =
        Variables { is_always_on: post_build["substituteStrategy"] == "Always", ..Variables::default() };
    // They stand for the sources that only the cluster has.
    if let Some(given) = planner.given_variables().filter(|_| !post_build.items("substituteFrom").is_empty()) {
        variables.sources.push(VariableSource::of(&given));
    }
    for reference in post_build.items("substituteFrom") {
        let [kind, name] = ["kind", "name"].map(|key| reference.text(key).unwrap_or_default());
        variables.sources.push(match planner.find(kind, definition.namespace(), name, recipe) {
            Some(source) => VariableSource::of(&source),
            None => VariableSource::Elsewhere {
                kind: kind.to_owned(),
                name: name.to_owned(),
                is_optional: reference.is_true("optional"),
            },
        });
    }
    let own = post_build.entries("substitute").map(|(key, value)| (key.clone(), value.scalar("")));
    variables.sources.push(VariableSource::Values(own.collect()));
    // A source that no unit makes may set any variable in the cluster.
    if recipe.missing.is_empty() {
        variables.strictness = strictness(planner);
    }
    variables
}

fn strictness(planner: &Planner) -> Strictness {
    // The Deployment counts only as it is rendered, as its feature gates are mostly patched in.
    let deployment = planner.look_up(flux_version::key(true)).filter(|(_, is_rendered)| *is_rendered);
    let controller = planner.look_up(flux_version::key(false)).or(deployment);
    controller.map(|(object, _)| flux_version::strictness(&object)).unwrap_or_default()
}
