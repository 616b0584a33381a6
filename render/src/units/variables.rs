//! The sources of a Flux Kustomization's `postBuild`.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::data;

#[derive(Clone, Default, PartialEq)]
pub(crate) struct Variables {
    /// From the weakest to the strongest.
    pub sources: Vec<VariableSource>,
    pub is_always_on: bool,
    /// Only the variables that are set are put in, and all else stays as it is written.
    pub keeps_unset: bool,
    pub strictness: Strictness,
}

/// Which uses of an unset variable fail the build.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Strictness {
    #[default]
    Lenient,
    /// `${NAME}` alone.
    PlainForm,
    /// Each that has no default.
    Full,
}

#[derive(Clone, PartialEq)]
pub(crate) enum VariableSource {
    /// A value is none where it is encrypted.
    Values(BTreeMap<String, Option<String>>),
    /// A Secret or ConfigMap that only this build or the cluster can have.
    Elsewhere { kind: String, name: String, is_optional: bool },
}

impl VariableSource {
    /// The keys of a ConfigMap or a Secret.
    pub(super) fn of(object: &Value) -> Self {
        Self::Values(data::payload(object).map(|(key, value)| (key.clone(), value)).collect())
    }
}
