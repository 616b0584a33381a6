//! What a unit's objects are made from, in a form that can be compared without making them.

pub(crate) mod helm;
pub(crate) mod kustomize;
mod substitution;
mod template;

use std::collections::BTreeSet;

use anyhow::Result;
use serde_json::Value;

use self::{helm::Install, kustomize::Overlay};
pub(crate) use self::{substitution::Variables, template::Templates};
use crate::{
    charts::Charts,
    data::{self, Data},
    paths,
    secrets::Redaction,
    tree::{self, Files},
};

/// Two equal recipes give the same objects, but for what a chart draws at random.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Recipe {
    /// Of two objects with one identity, that of the later step counts.
    pub steps: Vec<Step>,
    /// For the objects that name none.
    pub namespace: String,
    pub variables: Option<Variables>,
    /// Labels and annotations for each object.
    pub metadata: Value,
    /// The files of the repository that it reads.
    pub files: Files,
    /// The ConfigMaps, Secrets and sources that it reads.
    pub references: Vec<Value>,
    /// The kinds and names of those that nothing rendered so far has. An empty name stands for any.
    pub missing: BTreeSet<(String, String)>,
    /// What is left out, such as a remote base. A change to this cannot be examined.
    pub omitted: BTreeSet<String>,
    /// What is rendered without a value that the cluster has.
    pub unknown: BTreeSet<String>,
    /// The charts, with their versions, for which one local copy stands whatever the version.
    pub stand_ins: BTreeSet<String>,
    /// The files that a secretGenerator reads.
    pub secret_files: BTreeSet<String>,
    /// Why it cannot be rendered, if that is plain already.
    pub fault: Option<String>,
}

#[derive(Clone, PartialEq)]
pub(crate) enum Step {
    /// Files of plain manifests.
    Read(Files),
    Build(Overlay),
    Install(Box<Install>),
    /// An ApplicationSet's Applications.
    Fill(Templates),
}

impl Recipe {
    /// Keeps what `plan` had found when it failed, as that still shows whether the unit changed.
    pub fn planned(plan: impl FnOnce(&mut Self) -> Result<()>) -> Self {
        let mut recipe = Self::default();
        recipe.fault = plan(&mut recipe).err().map(|error| format!("{error:#}"));
        recipe
    }

    pub fn render(&self, charts: &Charts) -> Result<Vec<Value>> {
        if let Some(fault) = &self.fault {
            anyhow::bail!("{fault}");
        }
        let mut objects = Vec::new();
        for step in &self.steps {
            objects.extend(match step {
                Step::Read(files) => {
                    let read = files.iter().map(|(path, bytes)| data::objects(path, &tree::text(bytes)));
                    read.collect::<Result<Vec<_>>>()?.concat()
                }
                Step::Build(overlay) => {
                    let built = overlay.build(charts)?;
                    match &self.variables {
                        Some(variables) => variables.substitute_in(&built)?,
                        None => data::objects("kustomize's output", &built)?,
                    }
                }
                Step::Install(install) => data::objects("the chart's output", &install.render(charts)?)?,
                Step::Fill(templates) => templates.fill()?,
            });
        }
        for object in &mut objects {
            if object.namespace().is_empty() {
                object["metadata"]["namespace"] = self.namespace.clone().into();
            }
            for (key, values) in self.metadata.entries("").filter(|(_, values)| values.is_object()) {
                data::set(object, &["metadata", key], values.clone());
            }
        }
        Ok(objects)
    }

    /// A complaint about it, without the secrets among its inputs.
    pub fn redacted(&self, complaint: &str, definition: Option<&Value>) -> String {
        let mut redaction = Redaction::default();
        for (path, bytes) in &self.files {
            if self.secret_files.contains(path) {
                redaction.add_text(&tree::text(bytes));
            } else if paths::is_yaml(path) || path.ends_with(".json") || kustomize::is_kustomization(path) {
                data::documents(path, &tree::text(bytes)).iter().flatten().for_each(|value| redaction.add(value));
            }
        }
        let values = self.installs().map(|install| &install.values);
        self.references.iter().chain(definition).chain(values).for_each(|value| redaction.add(value));
        redaction.apply(complaint)
    }

    /// Whether a chart takes part, which may print something else each time.
    pub fn has_chart(&self) -> bool {
        self.installs().next().is_some()
    }

    pub fn installs(&self) -> impl Iterator<Item = &Install> {
        self.steps.iter().flat_map(|step| match step {
            Step::Install(install) => vec![&**install],
            Step::Build(overlay) => overlay.charts.iter().map(|(_, install)| install).collect(),
            Step::Read(_) | Step::Fill(_) => Vec::new(),
        })
    }

    /// Whether only charts take part, which hold no source or variable that another unit is likely to need.
    pub fn is_chart(&self) -> bool {
        !self.steps.is_empty() && self.steps.iter().all(|step| matches!(step, Step::Install(_)))
    }

    /// Whether one of its files has all these words.
    pub fn mentions(&self, words: &[&str]) -> bool {
        self.texts().any(|text| words.iter().all(|word| text.contains(word)))
    }

    /// Whether its files or the values of its charts have a whole name.
    pub fn knows_of(&self, name: &str) -> bool {
        let is_part = |letter: char| letter.is_alphanumeric() || letter == '-';
        let has_it = |text: &str| {
            text.match_indices(name)
                .any(|(start, _)| !text[..start].ends_with(is_part) && !text[start + name.len()..].starts_with(is_part))
        };
        self.texts().any(has_it) || self.installs().any(|install| has_it(&install.values.to_string()))
    }

    /// Whether it seems to make an object.
    pub fn may_hold(&self, kind: &str, name: &str) -> bool {
        let is_generated = matches!(kind, "ConfigMap" | "Secret");
        let holds = |text: &str| count_in(text, kind) > 0 || (is_generated && text.contains("Generator:"));
        !self.is_chart() && self.texts().any(|text| text.contains(name) && holds(text))
    }

    /// How many objects of a kind its files seem to hold.
    pub fn count_of(&self, kind: &str) -> usize {
        self.texts().map(|text| count_in(text, kind)).sum()
    }

    /// Whether its objects may include units that read other parts of the repository.
    pub fn may_lead_on(&self) -> bool {
        self.steps.iter().any(|step| matches!(step, Step::Fill(_)))
            || self.installs().any(|install| install.chart.name().ends_with("argocd-apps"))
            || self.mentions(&["kustomize.toolkit.fluxcd.io/v"])
            || self.mentions(&["argoproj.io/v1alpha1", "Application", "destination"])
    }

    fn texts(&self) -> impl Iterator<Item = &str> {
        self.files.values().filter_map(|bytes| str::from_utf8(bytes).ok())
    }
}

fn count_in(text: &str, kind: &str) -> usize {
    let declared = text.lines().filter_map(|line| line.strip_prefix("kind:")?.split_whitespace().next());
    declared.filter(|own| own.trim_matches(['"', '\'']) == kind).count()
}
