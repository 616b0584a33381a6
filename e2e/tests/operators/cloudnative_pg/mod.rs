//! CloudNativePG.

mod instances;

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::Command;

use anyhow::Result;
use serde_json::{Value, json};
use statewarden_e2e::control_plane::{ControlPlane, Namespace, Resource, items, text};
use statewarden_e2e::process::Scratch;

use crate::operator::Operator;
use crate::view::View;
use crate::{install, suite};

const KINDS: [(&str, Resource); 1] = [("Cluster", instances::CLUSTERS)];
const CATALOGS: Resource = Resource::new("postgresql.cnpg.io/v1", "imagecatalogs");

#[test]
#[ignore = "make test-operators runs it"]
fn does_as_recorded() -> Result<()> {
    suite::check(&CloudNativePg)
}

struct CloudNativePg;

impl Operator for CloudNativePg {
    fn name(&self) -> &'static str {
        "cloudnative-pg"
    }

    fn program(&self) -> &'static str {
        "cloudnative-pg"
    }

    fn kinds(&self) -> &'static [(&'static str, Resource)] {
        &KINDS
    }

    fn install(&self, plane: &ControlPlane, source: &Path, scratch: &Scratch, command: &mut Command) -> Result<()> {
        install::definitions(plane, &source.join("config/crd/bases"))?;
        let certificates = scratch.path().join("certificates");
        install::webhooks(plane, &source.join("config/webhook/manifests.yaml"), &certificates.join("apiserver"))?;
        command.args(["controller", "--metrics-bind-address=0"]);
        command.env("OPERATOR_NAMESPACE", "default").env("WEBHOOK_CERT_DIR", certificates);
        // It would connect to any socket in /plugins.
        command.env("PLUGIN_SOCKET_DIR", scratch.path().join("plugins"));
        // As in its image, where it finds the program that it copies into each pod.
        let architecture = if cfg!(target_arch = "aarch64") { "arm64" } else { "amd64" };
        fs::create_dir(scratch.path().join("operator"))?;
        symlink(command.get_program(), scratch.path().join(format!("operator/manager_{architecture}")))?;
        instances::answer_for_all(plane)
    }

    fn furnish(&self, namespace: &Namespace) -> Result<()> {
        let image = |major| json!({"major": major, "image": format!("ghcr.io/cloudnative-pg/postgresql:{major}.4")});
        let catalog = json!({
            "apiVersion": CATALOGS.api_version,
            "kind": "ImageCatalog",
            "metadata": {"name": "catalog"},
            "spec": {"images": [image(16), image(17)]},
        });
        namespace.api().create(&CATALOGS.path(namespace.name()), &catalog).map(drop)
    }

    /// Labels and annotations would not do: the operator patches them in early, even in a pass that then fails.
    fn probe(&self, _: &Value, mark: &str) -> Value {
        json!({"spec": {"env": [{"name": "PROBE", "value": mark}]}})
    }

    fn asks_of(&self, manifest: &Value, claim: &Value) -> Value {
        let (spec, labels) = (&manifest["spec"], &claim["metadata"]["labels"]);
        let is_its = |tablespace: &&Value| tablespace["name"] == labels["cnpg.io/tablespaceName"];
        let storage = match text(&labels["cnpg.io/pvcRole"]) {
            "PG_DATA" => &spec["storage"],
            "PG_WAL" => &spec["walStorage"],
            _ => items(&spec["tablespaces"]).iter().find(is_its).map_or(&Value::Null, |found| &found["storage"]),
        };
        let mut asked = storage["pvcTemplate"].clone();
        if let Some(class) = storage.get("storageClass") {
            asked["storageClassName"] = class.clone();
        }
        if let Some(size) = storage.get("size") {
            asked["resources"]["requests"]["storage"] = size.clone();
        }
        asked
    }

    fn is_done(&self, view: &View) -> bool {
        view.resource["status"]["phase"] == "Cluster in healthy state"
            && view.resource["spec"]["instances"] == view.running_pods().count()
    }

    fn stand_in(&self, namespace: &Namespace, view: &View) -> Result<()> {
        instances::promote(namespace, view)
    }
}
