//! Altinity's clickhouse-operator.

use std::path::Path;
use std::process::Command;

use anyhow::Result;
use serde_json::{Value, json};
use statewarden_e2e::control_plane::{ControlPlane, Resource, items, name_of, text};
use statewarden_e2e::process::Scratch;

use crate::operator::Operator;
use crate::view::View;
use crate::{empty_clickhouse, install, suite};

const KINDS: [(&str, Resource); 1] =
    [("ClickHouseInstallation", Resource::new("clickhouse.altinity.com/v1", "clickhouseinstallations"))];
const CONFIGURATIONS: Resource = Resource::new("clickhouse.altinity.com/v1", "clickhouseoperatorconfigurations");
const TEMPLATES: Resource = Resource::new("clickhouse.altinity.com/v1", "clickhouseinstallationtemplates");
/// From here it watches every namespace.
const HOME: &str = "kube-system";

#[test]
#[ignore = "make test-operators runs it"]
fn does_as_recorded() -> Result<()> {
    suite::check(&Altinity)
}

struct Altinity;

impl Operator for Altinity {
    fn name(&self) -> &'static str {
        "altinity"
    }

    fn program(&self) -> &'static str {
        "clickhouse-operator"
    }

    fn kinds(&self) -> &'static [(&'static str, Resource)] {
        &KINDS
    }

    fn install(&self, plane: &ControlPlane, source: &Path, _: &Scratch, command: &mut Command) -> Result<()> {
        install::definitions(plane, &source.join("deploy/operator/parts/crd.yaml"))?;
        // Only its pace differs from the shipped configuration. A hash of the name picks each resource's worker, and
        // one that had to wait behind another would look stalled.
        let pace = json!({
            "apiVersion": CONFIGURATIONS.api_version,
            "kind": "ClickHouseOperatorConfiguration",
            "metadata": {"name": "pace"},
            "spec": {"reconcile": {
                "runtime": {"reconcileCHIsThreadsNumber": 5000},
                "statefulSet": {"update": {"pollInterval": 1}},
            }},
        });
        plane.api().create(&CONFIGURATIONS.path(HOME), &pace)?;
        let retain = json!({
            "apiVersion": TEMPLATES.api_version,
            "kind": "ClickHouseInstallationTemplate",
            "metadata": {"name": "retain"},
            "spec": {"defaults": {"storageManagement": {"reclaimPolicy": "Retain"}}},
        });
        plane.api().create(&TEMPLATES.path(HOME), &retain)?;

        *command = empty_clickhouse::serve_to(plane, command)?;
        command.arg("--config").arg(source.join("config/config.yaml")).arg("--metrics-endpoint=127.0.0.1:0");
        command.env("OPERATOR_POD_NAMESPACE", HOME);
        command.env("OPERATOR_K8S_CLIENT_QPS_LIMIT", "200").env("OPERATOR_K8S_CLIENT_BURST_LIMIT", "400");
        Ok(())
    }

    /// An annotation would also reach the claim templates, and so have the StatefulSets recreated.
    fn probe(&self, manifest: &Value, mark: &str) -> Value {
        let mut templates = items(&manifest["spec"]["templates"]["podTemplates"]).to_vec();
        for template in &mut templates {
            template["spec"]["tolerations"] = json!([{"key": mark, "operator": "Exists"}]);
        }
        json!({"spec": {"templates": {"podTemplates": templates}}})
    }

    fn asks_of(&self, manifest: &Value, claim: &Value) -> Value {
        let templates = items(&manifest["spec"]["templates"]["volumeClaimTemplates"]);
        let is_its = |template: &&Value| name_of(claim).starts_with(&format!("{}-", text(&template["name"])));
        templates.iter().find(is_its).map_or(Value::Null, |template| template["spec"].clone())
    }

    /// It deletes PVCs only at the end of a pass.
    fn is_done(&self, view: &View) -> bool {
        view.resource["status"]["status"] == "Completed"
    }
}
