//! Flux's `postBuild`: `kustomize/kustomize_varsub.go` in fluxcd/pkg.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail};
use serde_json::Value;
use statewarden_manifests::parse_documents;

use super::envsubst::{self, Form, Found};
use crate::{
    budget::Budget,
    data::{self, Data, UNKNOWN},
    error::ToolError,
    units::{Strictness, VariableSource, Variables},
};

const OPT_OUT: &str = "kustomize.toolkit.fluxcd.io/substitute";

struct Scope {
    values: BTreeMap<String, Option<String>>,
    /// Whether a source that cannot be seen may set any other.
    has_unknown_source: bool,
    strictness: Strictness,
    budget: Budget,
}

impl Variables {
    /// The objects of a build, with their variables put in.
    pub(super) fn substitute_in(&self, name: &str, built: &str) -> Result<Vec<Value>> {
        let documents = parse_documents(name, built)?;
        let scope = self.scope(&documents.iter().map(|document| &document.value).collect::<Vec<_>>());
        let is_on = self.is_always_on || scope.has_unknown_source || !scope.values.is_empty();
        let mut objects = Vec::new();
        for document in documents {
            let (text, metadata) = (&built[document.range], &document.value["metadata"]);
            let opts_out = ["labels", "annotations"].iter().any(|map| metadata[map][OPT_OUT] == "disabled");
            if !is_on || opts_out || !text.contains('$') {
                objects.extend(data::objects_among(&[document.value]).cloned());
                continue;
            }
            let name = format!("{} {}, with its variables", document.value.kind(), document.value.name());
            let expanded = match self.keeps_unset {
                true => scope.expand_known(text),
                false => envsubst::expand(text, &|name, form| scope.find(name, form), &scope.budget),
            };
            objects.extend(data::objects(&name, &expanded.with_context(|| name.clone())?)?);
        }
        Ok(objects)
    }

    fn scope(&self, built: &[&Value]) -> Scope {
        let mut scope = Scope {
            values: BTreeMap::new(),
            has_unknown_source: false,
            strictness: self.strictness,
            budget: Budget::new("its variables", 32),
        };
        for source in &self.sources {
            match source {
                VariableSource::Values(values) => scope.values.extend(values.clone()),
                VariableSource::Elsewhere { kind, name, is_optional } => {
                    match built.iter().find(|object| object.kind() == kind && object.name() == name) {
                        Some(own) => scope.values.extend(data::payload(own).map(|(key, value)| (key.clone(), value))),
                        None => scope.has_unknown_source |= !is_optional || kind == "Secret",
                    }
                }
            }
        }
        scope
    }
}

impl Scope {
    fn find(&self, name: &str, form: Form) -> Result<Found> {
        let is_required = match self.strictness {
            Strictness::Lenient => false,
            Strictness::PlainForm => form == Form::Plain,
            Strictness::Full => form != Form::WithDefault,
        };
        Ok(match self.values.get(name) {
            // What reads as a name may be a part of a password.
            None if is_required => bail!(ToolError(format!(
                "the variable {name} is not set, which fails the build of this cluster's kustomize-controller: \
                set it, give it a default, or write $${{ to keep it as it is"
            ))),
            Some(Some(value)) if value.starts_with(UNKNOWN) => Found::Placeholder(value.clone()),
            Some(Some(value)) => Found::Value(value.replace('\n', "")),
            None if !self.has_unknown_source || form == Form::WithDefault => Found::Value(String::new()),
            _ => Found::Placeholder(data::placeholder(name)),
        })
    }

    /// Leaves all but `${NAME}` of the names that are set.
    fn expand_known(&self, text: &str) -> Result<String> {
        let mut pieces = text.split("${");
        let mut expanded = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            match piece.split_once('}').and_then(|(name, rest)| Some((self.values.get(name)?.as_ref()?, rest))) {
                Some((value, rest)) if !expanded.ends_with('$') => {
                    self.budget.spend(value.len())?;
                    expanded.extend([value, rest]);
                }
                _ => expanded.extend(["${", piece]),
            }
        }
        Ok(expanded)
    }
}
