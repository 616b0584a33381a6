//! The second layer: the things that deploy objects, and how each becomes a recipe. Nothing is rendered here.

mod allow_list;
mod application;
mod application_helm;
mod application_set;
mod artifact;
mod assignment;
mod build_environment;
mod chart;
mod checkout;
mod flux_version;
mod generators;
mod helm_release;
mod kustomization;
mod layout;
mod overlay;
mod own_urls;
mod planner;
mod recipe;
mod release_upgrade;
mod release_values;
mod root;
mod source_ignore;
mod summary;
mod template;
mod unit;
mod variables;
mod wildcards;

pub(crate) use self::{
    layout::{Layout, is_kustomization, kustomization_in},
    own_urls::OwnUrls,
    planner::{ClusterObjects, ObjectIndex, PlanContext, Planner, Resolved},
    recipe::{Apis, Capabilities, Chart, Defaults, HelmInstall, KustomizeBuild, Recipe, RenderStep},
    release_upgrade::as_upgrade,
    root::Root,
    summary::Summary,
    unit::Unit,
    variables::{Strictness, VariableSource, Variables},
};
