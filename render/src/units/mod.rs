//! The second layer: the things that deploy objects, and how each becomes a recipe. Nothing is rendered here.

mod allow_list;
mod application;
mod application_set;
mod artifact;
mod chart;
mod checkout;
mod generators;
mod helm_release;
mod kustomization;
mod layout;
mod overlay;
mod own_urls;
mod planner;
mod recipe;
mod root;
mod source_ignore;
mod summary;
mod template;
mod unit;
mod variables;
mod wildcards;

pub(crate) use self::{
    helm_release::identity,
    layout::{Layout, is_kustomization, kustomization_in},
    own_urls::OwnUrls,
    planner::{ClusterObjects, ObjectIndex, PlanContext, Planner, Resolved},
    recipe::{Chart, HelmInstall, KustomizeBuild, Recipe, RenderStep},
    root::Root,
    summary::Summary,
    unit::Unit,
    variables::{VariableSource, Variables},
};
