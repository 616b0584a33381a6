//! Fills an ApplicationSet's templates: `applicationset/utils/utils.go` in argoproj/argo-cd.

use std::fs;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use crate::{
    build::sandbox,
    data::{self, Data},
};

const FINALIZER: &str = "resources-finalizer.argocd.argoproj.io";

/// Helm is the Go template engine at hand. It has Sprig's functions, and this stands in for Argo CD's `normalize`.
const NORMALIZE: &str = r#"include "normalize""#;
const CHART: [(&str, &str); 2] = [
    ("Chart.yaml", "{apiVersion: v2, name: template, version: 1.0.0}"),
    (
        "templates/all.yaml",
        r#"{{- define "normalize" }}{{ regexReplaceAll "[^-a-z0-9.]" (lower .) "-" | trunc 253 | trimAll "-." }}{{ end }}
{{- $filled := list }}
{{- range .Files.Get "jobs.json" | fromJsonArray }}{{ $filled = append $filled (tpl .text .parameters) }}{{ end }}
{{ dict "apiVersion" "v1" "kind" "Filled" "filled" $filled | toJson }}"#,
    ),
];

#[derive(Clone, PartialEq)]
pub(crate) struct Templates {
    pub set: Value,
    /// For each Application, its template and the parameters.
    pub elements: Vec<(Value, Value)>,
}

impl Templates {
    pub fn fill(&self) -> Result<Vec<Value>> {
        let with_patch = |template: &Value| json!([template, self.set.at("spec.templatePatch")]);
        let jobs: Vec<_> =
            self.elements.iter().map(|(template, parameters)| (with_patch(template), parameters)).collect();
        Self::filled(jobs, self.set.is_true("spec.goTemplate"))?.iter().map(|filled| self.application(filled)).collect()
    }

    /// Each value with its parameters put into every text in it, keys too.
    pub fn filled(jobs: Vec<(Value, &Value)>, is_go: bool) -> Result<Vec<Value>> {
        let mut hard = Vec::new();
        for (value, parameters) in &jobs {
            map_texts(value, &mut |text| {
                hard.extend(simply(text, parameters, is_go).is_none().then(|| for_helm(text, parameters)));
                String::new()
            });
        }
        let mut answers = if hard.is_empty() { Vec::new() } else { by_helm(&hard)? }.into_iter();
        let mut fill =
            |text: &str, parameters| simply(text, parameters, is_go).or_else(|| answers.next()).unwrap_or_default();
        Ok(jobs.iter().map(|(value, parameters)| map_texts(value, &mut |text| fill(text, parameters))).collect())
    }

    fn application(&self, filled: &Value) -> Result<Value> {
        let mut application = filled[0].clone();
        ensure!(application["metadata"].is_object(), "its template has no metadata");
        if let Some(patch) = filled[1].as_str() {
            json_patch::merge(&mut application, &data::map_in("its templatePatch", patch)?);
        }
        let identity = json!({"apiVersion": "argoproj.io/v1alpha1", "kind": "Application", "metadata": {"namespace": self.set.namespace()}});
        data::merge(&mut application, &identity);
        if !self.set.is_true("spec.syncPolicy.preserveResourcesOnDeletion")
            && application.items("metadata.finalizers").is_empty()
        {
            application["metadata"]["finalizers"] = json!([FINALIZER]);
        }
        Ok(application)
    }
}

/// A text whose every action only names a parameter. Outside Go templates, one that names none stays as it is.
fn simply(text: &str, parameters: &Value, is_go: bool) -> Option<String> {
    let (mut filled, mut rest) = (String::new(), text);
    while let Some((before, (action, after))) = rest.split_once("{{").and_then(|(a, b)| Some((a, b.split_once("}}")?)))
    {
        let value = if is_go {
            let path = action.trim().strip_prefix('.')?;
            Some(parameters.scalar(path).filter(|_| path.chars().all(|c| c.is_alphanumeric() || "._".contains(c)))?)
        } else {
            parameters[action.trim()].scalar("")
        };
        filled.extend([before, value.as_deref().unwrap_or(&rest[before.len()..rest.len() - after.len()])]);
        rest = after;
    }
    Some(filled + rest)
}

fn for_helm(text: &str, parameters: &Value) -> Value {
    let calls = [
        ("| normalize", "| "),
        ("|normalize", "| "),
        ("(normalize ", "("),
        ("{{ normalize ", "{{ "),
        ("{{normalize ", "{{ "),
    ];
    let text =
        calls.iter().fold(text.to_owned(), |text, (call, start)| text.replace(call, &format!("{start}{NORMALIZE} ")));
    json!({"text": text, "parameters": parameters})
}

fn by_helm(jobs: &[Value]) -> Result<Vec<String>> {
    let chart = tempfile::tempdir()?;
    fs::create_dir(chart.path().join("templates"))?;
    for (path, text) in CHART.into_iter().chain([("jobs.json", Value::from(jobs).to_string().as_str())]) {
        fs::write(chart.path().join(path), text)?;
    }
    let output = sandbox::run("helm", &["template", "."].map(str::to_owned), chart.path(), "")
        .context("cannot fill its Go template")?;
    Ok(data::map_in("the filled template", &output)?.texts("filled").map(str::to_owned).collect())
}

fn map_texts(value: &Value, fill: &mut impl FnMut(&str) -> String) -> Value {
    match value {
        Value::String(text) => fill(text).into(),
        Value::Array(items) => items.iter().map(|item| map_texts(item, fill)).collect(),
        Value::Object(entries) => entries.iter().map(|(key, inner)| (fill(key), map_texts(inner, fill))).collect(),
        other => other.clone(),
    }
}
