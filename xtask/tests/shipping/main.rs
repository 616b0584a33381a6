//! What is shipped beside the code: generated files, the chart, plain manifests, OCI artifacts and CI hooks.

mod action;
mod artifact_hub;
mod chart;
mod coverage;
mod generated;
mod helm;
mod imports;
mod manual;
mod registry;
mod settings;
mod support;
