//! What the project's Helm chart renders.

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::Value;
use statewarden::Policy;

use crate::control_plane::{ControlPlane, Helm, run, text};

const REGISTRY: &str = "registry.example.com/statewarden";

pub(super) struct RenderedChart {
    pub policies: Vec<PolicyResource>,
    pub rbac: Vec<Value>,
}

/// A ClusterAdmissionPolicy.
#[derive(Deserialize)]
pub(super) struct PolicyResource {
    metadata: Value,
    pub spec: Spec,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Spec {
    module: String,
    mode: String,
    mutating: bool,
    pub rules: Value,
    pub settings: Value,
    #[serde(default)]
    pub context_aware_resources: Vec<Value>,
    #[serde(default)]
    pub namespace_selector: Value,
}

impl RenderedChart {
    pub fn render(plane: &ControlPlane, name: &str, values: &[&str]) -> Result<Self> {
        let mut helm = plane.command(Helm::V4.program()?)?;
        helm.args(["template", name, "chart", "--set", &format!("registry={REGISTRY}"), "--set", "mode=protect"]);
        helm.args(values.iter().flat_map(|value| ["--set", value]));
        let objects: Vec<Value> = serde_saphyr::from_multiple(&run(&helm)?.success()?.stdout)?;

        let (policies, rbac) = objects.into_iter().partition(|object| object["kind"] == "ClusterAdmissionPolicy");
        let policies: Vec<PolicyResource> = serde_json::from_value(Value::Array(policies))?;
        for policy in &policies {
            let Spec { mode, mutating, .. } = &policy.spec;
            ensure!(*mutating && mode == "protect", "{} is not a mutating policy in protect mode", policy.id());
        }
        Ok(Self { policies, rbac })
    }
}

impl PolicyResource {
    /// The name under which Kubewarden serves it.
    pub fn id(&self) -> String {
        format!("clusterwide-{}", text(&self.metadata["name"]))
    }

    /// Which of the built modules its `module` URL names.
    pub fn policy(&self) -> Result<Policy> {
        let url = &self.spec.module;
        let reference = url.strip_prefix(&format!("registry://{REGISTRY}/")).and_then(|rest| rest.split_once(':'));
        let (name, _tag) = reference.with_context(|| format!("{url} is not a tagged module in {REGISTRY}"))?;
        Ok(name.parse()?)
    }
}
