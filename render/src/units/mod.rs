//! The second layer: the things that deploy objects, and how each becomes a recipe. Nothing is rendered here.

mod address;
mod allow_list;
mod application;
mod application_helm;
mod application_set;
mod artifact;
mod assignment;
mod build_environment;
mod chart;
mod chart_text;
mod checkout;
mod flux_version;
mod helm_release;
pub(crate) mod helmfile;
pub(crate) mod helmfile_release;
mod kustomization;
mod layout;
mod overlay;
mod own_urls;
mod planner;
mod plugins;
mod recipe;
mod release_upgrade;
mod release_values;
mod remote;
mod resource_set;
mod root;
mod selector;
mod source_ignore;
mod summary;
mod unit;
mod unknown_fields;
mod variables;
mod wildcards;

pub(crate) use self::{
    layout::{Layout, is_kustomization, kustomization_in},
    own_urls::OwnUrls,
    planner::{ClusterObjects, INPUT_PROVIDER, Mode, ObjectIndex, PlanContext, Planner, Resolved},
    recipe::{Apis, Capabilities, Chart, Defaults, HelmInstall, HelmfileBuild, KustomizeBuild, Recipe, RenderStep},
    root::{Given, Root},
    summary::Summary,
    unit::{Unit, as_upgrade},
    variables::{Strictness, VariableSource, Variables},
};
