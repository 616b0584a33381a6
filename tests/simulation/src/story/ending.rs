//! What has to hold when a story has ended.

use anyhow::{Result, ensure};
use serde_json::json;
use statewarden::{Cluster, Kind};

use super::{Ending, Story};
use crate::scenario::App;

impl Story<'_> {
    pub(super) fn ensure_nothing_is_left_over(&self) -> Result<()> {
        for kind in [Kind::Job, Kind::Claim, Kind::Volume] {
            for object in self.world.cluster.list(kind, None).found().unwrap_or_default().iter() {
                let value = object.to_value();
                let is_own = value["metadata"]["labels"]["app.kubernetes.io/managed-by"] == "statewarden";
                ensure!(!is_own && value["status"]["phase"] != "Available", "something is left over: {object}");
            }
        }
        Ok(())
    }

    pub(super) fn ensure_claim_is_as_wanted(&self, app: &App) -> Result<()> {
        let Some(claim) = self.world.find(Kind::Claim, app.namespace, &app.claim(0)) else { return Ok(()) };
        let volume = self
            .world
            .find(Kind::Volume, "", claim["spec"]["volumeName"].as_str().unwrap_or_default())
            .unwrap_or_default();
        for key in ["accessModes", "storageClassName"] {
            let wanted = &app.claim_spec()[key];
            let is_as_wanted = claim["spec"][key] == *wanted && volume["spec"][key] == *wanted;
            ensure!(
                is_as_wanted || self.scenario.leftover.is_some(),
                "a claim is not as its manifest says: {key} of {}",
                app.name
            );
        }
        Ok(())
    }

    pub(super) fn ensure_policies_are_back(&self) -> Result<()> {
        for volume in self.world.cluster.list(Kind::Volume, None).found().unwrap_or_default().iter() {
            let is_retained = volume.to_value()["spec"]["persistentVolumeReclaimPolicy"] == "Retain";
            let is_named = || self.log.iter().any(|line| line.contains(&format!("{} stays retained", volume.name())));
            ensure!(!is_retained || is_named(), "a volume stays retained in silence: {}", volume.name());
        }
        Ok(())
    }

    pub(super) fn ensure_count(&self, app: &App) -> Result<()> {
        let (least, count) = (self.counts.get(&app.id).copied(), self.world.replicas(app));
        ensure!(least.is_none() || count >= least, "replicas were lost: {} has {count:?} of {least:?}", app.name);
        Ok(())
    }

    pub(super) fn ensure_backup_is_untouched(&self, ending: Ending) -> Result<Ending> {
        let Some((namespace, name)) = &self.scenario.backup else { return Ok(ending) };
        let backup = self.world.find(Kind::Claim, namespace, name).unwrap_or_default();
        let state = (&backup["status"]["phase"], &backup["spec"]["resources"]["requests"]["storage"]);
        ensure!(state == (&json!("Bound"), &json!("1Gi")), "a backup was taken for a replica's claim: {state:?}");
        Ok(ending)
    }
}
