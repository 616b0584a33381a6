//! The second layer: the things that deploy objects, and how each becomes a recipe. Nothing is rendered here.

mod allow_list;
mod application;
mod application_set;
mod artifact;
mod chart;
mod checkout;
mod contents;
mod generators;
mod helm_release;
mod kustomization;
mod overlay;
mod ownership;
mod patterns;
mod planner;
mod recipe;
mod root;
mod source_ignore;
mod survey;
mod template;
mod unit;
mod variables;

pub(crate) use self::{
    contents::Contents,
    helm_release::identity,
    ownership::Ownership,
    planner::{Answer, Known, Planner, Referable, Surroundings},
    recipe::{Chart, Install, Overlay, Recipe, Step},
    root::Root,
    survey::{Survey, is_kustomization, kustomization_in},
    unit::Unit,
    variables::{Source, Variables},
};
