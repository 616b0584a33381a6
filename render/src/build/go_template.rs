//! Fills the Go templates of an ApplicationSet.

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::{sandbox, scratch::Scratch};
use crate::data::{self, Data};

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

/// Each job has a `text` and its `parameters`.
pub(super) fn fill(jobs: &[Value]) -> Result<Vec<String>> {
    let jobs: Value =
        jobs.iter().map(|job| for_helm(job.text("text").unwrap_or_default(), &job["parameters"])).collect();
    let mut chart = Scratch::new()?;
    for (path, text) in CHART.into_iter().chain([("jobs.json", jobs.to_string().as_str())]) {
        chart.write(path, text.as_bytes())?;
    }
    // Argo CD has functions that Helm lacks, so a failure is no misconfiguration. No Secret is among the inputs.
    let output = sandbox::run("helm", &["template", "."].map(str::to_owned), chart.path(), "");
    let output = output.map_err(|error| anyhow::anyhow!("{error:#}")).context("cannot fill its Go template")?;
    Ok(data::map_in("the filled template", &output)?.texts("filled").map(str::to_owned).collect())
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
