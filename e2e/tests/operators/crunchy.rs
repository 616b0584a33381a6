//! Crunchy Data's postgres-operator.

use std::path::Path;
use std::process::Command;

use anyhow::Result;
use serde_json::{Value, json};
use statewarden_e2e::control_plane::{ControlPlane, Namespace, Resource, items, name_of, text};
use statewarden_e2e::process::Scratch;

use crate::operator::Operator;
use crate::view::View;
use crate::{install, suite};

const KINDS: [(&str, Resource); 1] =
    [("PostgresCluster", Resource::new("postgres-operator.crunchydata.com/v1beta1", "postgresclusters"))];
const ENDPOINTS: Resource = Resource::new("v1", "endpoints");
const ROLE: &str = "postgres-operator.crunchydata.com/role";

#[test]
#[ignore = "make test-operators runs it"]
fn does_as_recorded() -> Result<()> {
    suite::check(&Crunchy)
}

struct Crunchy;

impl Operator for Crunchy {
    fn name(&self) -> &'static str {
        "crunchy"
    }

    fn program(&self) -> &'static str {
        "crunchy-postgres-operator"
    }

    fn kinds(&self) -> &'static [(&'static str, Resource)] {
        &KINDS
    }

    /// The addresses of its metrics and health servers cannot be set, so only the network namespace confines them.
    fn install(&self, plane: &ControlPlane, source: &Path, _: &Scratch, command: &mut Command) -> Result<()> {
        install::definitions(plane, &source.join("config/crd/bases"))?;
        // Some releases ask their makers for upgrades.
        command.env("CHECK_FOR_UPGRADES", "false");
        command.env("PGO_FEATURE_GATES", "TablespaceVolumes=true").env("PGO_WORKERS", "12");
        // The majors for which its own Deployment names an image.
        for major in 15..=18 {
            command.env(format!("RELATED_IMAGE_POSTGRES_{major}"), format!("crunchy-postgres:ubi9-{major}.0-0"));
        }
        command.env("RELATED_IMAGE_PGBACKREST", "crunchy-pgbackrest").env("RELATED_IMAGE_PGUPGRADE", "crunchy-upgrade");
        Ok(())
    }

    fn probe(&self, _: &Value, mark: &str) -> Value {
        json!({"spec": {"imagePullSecrets": [{"name": mark}]}})
    }

    fn asks_of(&self, manifest: &Value, claim: &Value) -> Value {
        let spec = &manifest["spec"];
        if let Some(repository) = named(&spec["backups"]["pgbackrest"]["repos"], label(claim, "pgbackrest-repo")) {
            return repository["volume"]["volumeClaimSpec"].clone();
        }
        let Some(set) = named(&spec["instances"], label(claim, "instance-set")) else { return Value::Null };
        match label(claim, "role") {
            "pgdata" => set["dataVolumeClaimSpec"].clone(),
            "pgwal" => set["walVolumeClaimSpec"].clone(),
            _ => named(&set["tablespaceVolumes"], label(claim, "data"))
                .map_or(Value::Null, |tablespace| tablespace["dataVolumeClaimSpec"].clone()),
        }
    }

    /// Two things that Patroni would write.
    fn stand_in(&self, namespace: &Namespace, view: &View) -> Result<()> {
        let instances: Vec<_> = view.running_pods().filter(|pod| !label(pod, "instance").is_empty()).collect();
        let Some(first) = instances.first().filter(|_| !view.resource.is_null()) else { return Ok(()) };

        // Until the database has an identifier, the operator makes a pass every second.
        if view.resource["status"]["patroni"]["systemIdentifier"].is_null() {
            let name = format!("{}-config", name_of(&view.resource));
            let endpoints = json!({"metadata": {"name": name, "annotations": {"initialize": "1"}}});
            namespace.api().ensure(&ENDPOINTS.path(namespace.name()), &endpoints)?;
        }
        // A shutdown waits for a leader. At other times there is none, as replacing its pod takes a command in it.
        if view.resource["spec"]["shutdown"] == true && instances.iter().all(|pod| label(pod, "role").is_empty()) {
            let path = Resource::PODS.object(namespace.name(), name_of(first));
            namespace.api().send("PATCH", &path, &json!({"metadata": {"labels": {ROLE: "master"}}}))?;
        }
        Ok(())
    }
}

fn label<'a>(object: &'a Value, key: &str) -> &'a str {
    text(&object["metadata"]["labels"][format!("postgres-operator.crunchydata.com/{key}")])
}

/// An entry without a name goes by its position.
fn named<'a>(list: &'a Value, name: &str) -> Option<&'a Value> {
    let mut entries = items(list).iter().enumerate();
    let found = entries.find(|(index, entry)| entry["name"].as_str().unwrap_or(&format!("{index:02}")) == name);
    found.map(|(_, entry)| entry)
}
