//! Fills the Go templates of an ApplicationSet or a ResourceSet.

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::{sandbox, scratch::Scratch};
use crate::{
    actions,
    data::{self, Data},
};

/// Helm is the Go template engine at hand. It has Sprig's functions, and these templates stand in for two more.
const FUNCTIONS: [&str; 2] = ["normalize", "slugify"];
const CHART: [(&str, &str); 2] = [
    ("Chart.yaml", "{apiVersion: v2, name: template, version: 1.0.0}"),
    (
        "templates/all.yaml",
        r#"{{- define "normalize" }}{{ regexReplaceAll "[^-a-z0-9.]" (lower (last .)) "-" | trunc 253 | trimAll "-." }}{{ end }}
{{- define "slugify" }}
  {{- $slug := regexReplaceAll "[^a-z0-9]+" (lower (toString (last .))) "-" | trimAll "-" }}
  {{- $most := 50 }}{{ if gt (len .) 1 }}{{ $most = int (first .) }}{{ end }}
  {{- $words := regexReplaceAll "-[^-]*$" (trunc (int (add1 $most)) $slug) "" }}
  {{- if or (le (len $slug) $most) (has false .) }}{{ trunc $most $slug | trimAll "-" }}{{ else }}{{ trunc $most $words }}{{ end }}
{{- end }}
{{- $filled := list }}
{{- range .Files.Get "jobs.json" | fromJsonArray }}{{ $filled = append $filled (tpl .text .parameters) }}{{ end }}
{{ dict "apiVersion" "v1" "kind" "Filled" "filled" $filled | toJson }}"#,
    ),
];

/// Each job has a `text` and its `parameters`.
pub(super) fn fill(jobs: &[Value]) -> Result<Vec<String>> {
    let for_helm = |job: &Value| json!({"text": actions::rewrite(job.text("text").unwrap_or_default(), with_includes), "parameters": job["parameters"]});
    let jobs: Value = jobs.iter().map(for_helm).collect();
    let mut chart = Scratch::new()?;
    for (path, text) in CHART.into_iter().chain([("jobs.json", jobs.to_string().as_str())]) {
        chart.write(path, text.as_bytes())?;
    }
    // The controllers have functions that Helm lacks, so a failure is no misconfiguration. No Secret is among the inputs.
    let output = sandbox::run("helm", &["template", "."].map(str::to_owned), chart.path(), "");
    let output = output.map_err(|error| anyhow::anyhow!("{error:#}")).context("cannot fill its Go template")?;
    Ok(data::map_in("the filled template", &output)?.texts("filled").map(str::to_owned).collect())
}

/// Turns `slugify 9 .a` into `list 9 .a | include "slugify"`.
fn with_includes(action: &str) -> String {
    let (body, trim) = action.strip_suffix(" -").map_or((action, ""), |body| (body, " -"));
    // For each open bracket, the function that its current command calls.
    let (mut rewritten, mut calls) = (String::new(), vec![None]);
    for token in actions::tokens(body).chain([""]) {
        if matches!(token, "|" | ")" | "")
            && let Some(name) = calls.last_mut().and_then(Option::take)
        {
            rewritten += &format!(" | include {name:?} ");
        }
        match (token, calls.last_mut()) {
            ("(", _) => calls.push(None),
            (")", _) => drop(calls.pop()),
            (name, Some(call)) if FUNCTIONS.contains(&name) => *call = Some(name),
            _ => {}
        }
        rewritten += if FUNCTIONS.contains(&token) { "list" } else { token };
    }
    rewritten + trim
}
