//! Immutable fields, and updates that do not take effect.

pub(super) mod field_misspelt;
pub(crate) mod frozen_field_changed;
pub(super) mod frozen_field_versioned;
mod immutable_advice;
pub(super) mod operator_ignores;
pub(super) mod operator_refuses;
pub(super) mod operator_stalls;
pub(super) mod pod_orphaned;
mod recreation;
pub(super) mod reference_missing;
mod replaced_whole;
pub(super) mod rollout_stuck;
pub(crate) mod server_refuses;
pub(super) mod service_loses_pods;
pub(super) mod update_not_rolled;
pub(super) mod value_unknown;

use crate::model::Json;

/// Whether a label holds a chart's or an application's version, and so changes from release to release.
fn is_version_label(key: &str, value: &Json) -> bool {
    let Some(value) = value.scalar().filter(|value| !value.is_empty()) else { return false };
    match key {
        "app.kubernetes.io/version" => true,
        "helm.sh/chart" | "chart" => value.split('-').any(starts_with_version),
        _ => false,
    }
}

fn starts_with_version(text: &str) -> bool {
    let Some((major, rest)) = text.strip_prefix('v').unwrap_or(text).split_once('.') else { return false };
    major.parse::<u64>().is_ok() && rest.starts_with(|c: char| c.is_ascii_digit())
}
