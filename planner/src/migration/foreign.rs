//! Tells a journal that a backup tool has restored beside other volumes from one that is at home.

use statewarden::{Cluster, Kind, Object};

use super::{Halt, Migration, steps::MigrationStep};

impl Migration {
    pub(super) fn ensure_is_for(&self, cluster: &dyn Cluster) -> Result<(), Halt> {
        let Some(sign) = self.sign_of_another_cluster(cluster)? else { return Ok(()) };
        Err(Halt(format!(
            "The journal in namespace {} does not fit this cluster: {sign}. It may have been restored from a backup, or \
             copied from another cluster. Nothing was changed. To drop it, pass --forget.",
            self.namespace
        )))
    }

    fn sign_of_another_cluster(&self, cluster: &dyn Cluster) -> Result<Option<String>, Halt> {
        if !self.namespaces.is_empty() && !self.namespaces.contains(&self.namespace) {
            return Ok(Some(format!("it was written for namespace {}", self.namespaces.join(" and "))));
        }
        let (view, mut missing, mut is_at_home) = (self.view(cluster), None, false);
        for volume in self.steps.iter().filter_map(MigrationStep::volume) {
            let Some(live) = view.find(Kind::Volume, &volume.name)? else {
                missing = Some(format!("volume {} does not exist, nor does any other that it names", volume.name));
                continue;
            };
            if live.uid() != Some(&volume.uid) {
                return Ok(Some(format!("volume {} has another uid", volume.name)));
            }
            if live.claim_reference().is_some_and(|(namespace, _)| !volume.may_be_in(namespace, &self.namespace)) {
                return Ok(Some(format!("volume {} belongs to another namespace", volume.name)));
            }
            is_at_home = true;
        }
        if is_at_home {
            return Ok(None);
        }
        let Some(planned) = &self.claims else { return Ok(missing) };
        let is_same = |claim: &Object| Some(claim.uid() == Some(planned.get(claim.name())?));
        Ok(match view.list(Kind::Claim)?.iter().filter_map(is_same).max() {
            Some(true) => None,
            Some(false) => missing.or(Some("each of its PVCs has another uid".to_owned())),
            None => missing,
        })
    }
}
