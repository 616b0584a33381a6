//! Which volumes the pods of a namespace have had, and whether they still do.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use serde_json::Value;
use statewarden_e2e::control_plane::{Namespace, Resource, is_terminating, items, name_of, text, wait_until};

use crate::scenarios::observe::{rolled_out, uid};

/// Waits until every workload has all its pods, and returns the volumes that those mount.
pub fn mounted(namespace: &Namespace) -> Result<BTreeSet<String>> {
    for resource in [Resource::DEPLOYMENTS, Resource::STATEFUL_SETS] {
        for workload in namespace.list(resource)? {
            rolled_out(namespace, resource, name_of(&workload))?;
        }
    }
    let pods = namespace.list(Resource::PODS)?;
    let running = pods.iter().filter(|pod| pod["status"]["phase"] == "Running" && !is_terminating(pod));
    let volumes = running.flat_map(|pod| items(&pod["spec"]["volumes"]));
    let claims = volumes.filter_map(|volume| volume["persistentVolumeClaim"]["claimName"].as_str());
    claims.map(|claim| Ok(text(&namespace.get(Resource::CLAIMS, claim)?["spec"]["volumeName"]).to_owned())).collect()
}

/// Replaces every pod first, as a deleted claim lives on for as long as its old pod does.
pub fn ensure_still_mounted(namespace: &Namespace, volumes: &BTreeSet<String>) -> Result<()> {
    ensure!(!volumes.is_empty(), "the story never mounted a volume");
    let old = namespace.list(Resource::PODS)?;
    namespace.kubectl(&["delete", "pods", "--all", "--wait=false"])?.success()?;
    let is_old = |pod: &Value| old.iter().any(|old| uid(old) == uid(pod));
    wait_until("the old pods to go", || Ok(!namespace.list(Resource::PODS)?.iter().any(is_old)))?;
    for volume in volumes {
        let volume = namespace.api().get(&Resource::VOLUMES.object("", volume))?;
        let claim = namespace.get(Resource::CLAIMS, text(&volume["spec"]["claimRef"]["name"]))?;
        let is_sound = volume["status"]["phase"] == "Bound" && !is_terminating(&volume) && !is_terminating(&claim);
        ensure!(is_sound, "{} is on its way out: {volume:#}", name_of(&volume));
    }
    let pods = old.iter().filter(|pod| !is_terminating(pod) && pod["status"]["phase"] != "Succeeded").count();
    wait_until("the pods to come back", || {
        Ok(namespace.list(Resource::PODS)?.iter().filter(|pod| pod["status"]["phase"] == "Running").count() >= pods)
    })?;
    let now = mounted(namespace)?;
    ensure!(now.is_superset(volumes), "the pods had {volumes:?}, and now mount {now:?}");
    Ok(())
}
