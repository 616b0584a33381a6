//! What a migration has to know of its copies beyond any one step.

use statewarden::{
    Cluster, Kind, Object,
    internals::{NO_COMMAND, is_one_name, quoted},
};

use super::{
    Halt, Migration,
    steps::{Bind, Discard, MigrationStep, SetAside},
    view::{NamespaceView, PLAN_AGAIN},
};

impl Migration {
    /// Whether it runs Jobs, whose logs tell of their progress.
    pub fn has_jobs(&self) -> bool {
        self.steps.iter().any(|step| matches!(step, MigrationStep::Fill(_)))
    }

    /// As a copy begins, tells the steps after it which volume has been made.
    pub(super) fn note_new_volume(&mut self, position: usize, cluster: &dyn Cluster) -> Result<(), Halt> {
        if let MigrationStep::Fill(fill) = &self.steps[position]
            && !fill.volume.is_made()
        {
            let (placeholder, made) = (fill.volume.clone(), fill.target(self.view(cluster))?);
            self.steps.iter_mut().for_each(|step| step.note_volume(&placeholder, &made));
        }
        Ok(())
    }

    /// Fails if someone has given an old volume back to its claim, so that the copy may lack what pods wrote since.
    pub(super) fn ensure_sources_are_aside(&self, view: NamespaceView) -> Result<(), Halt> {
        for step in &self.steps[..self.done] {
            if let MigrationStep::SetAside(SetAside(bind)) = step
                && !self.has_reached_deploy
                && bind.volume.read(view)?.at("spec.claimRef.name") != bind.new_name()
            {
                return Err(Halt(format!(
                    "{} has left PVC {}, so its copy may be outdated. {PLAN_AGAIN}",
                    bind.volume,
                    bind.new_name()
                )));
            }
        }
        Ok(())
    }

    /// Whether it is known that no pod has run since the stop.
    pub(super) fn is_as_left(&self, view: NamespaceView) -> Result<bool, Halt> {
        for bind in self.binds().chain(&self.spares).filter(|bind| bind.remakes_claim()) {
            if !view.users_of(bind.new_name(), &[])?.is_empty() {
                return Ok(false);
            }
        }
        self.scales().try_fold(self.scales().next().is_some(), |all, stop| Ok(all && stop.is_as_left(view)?))
    }

    /// A sentence on each original that is left at the end, or each copy after the way back, with how to let it go.
    pub(super) fn spare_volumes(&self, view: NamespaceView) -> Result<Vec<String>, Halt> {
        let mut sentences = Vec::new();
        for step in &self.steps {
            let (volume, content) = match step {
                MigrationStep::SetAside(SetAside(bind)) => {
                    (&bind.volume, format!("the data that PVC {} had", bind.old_name()))
                }
                MigrationStep::Discard(Discard { volume, .. }) if volume.is_made() => {
                    (volume, "the copy, with whatever pods have written to it".to_owned())
                }
                _ => continue,
            };
            sentences.extend(view.find(Kind::Volume, &volume.name)?.map(|live| {
                let size = live.at("spec.capacity.storage").scalar().unwrap_or_default();
                format!(
                    "{volume} stays retained, with its {size} and {content}. When you need it no more:\n  {}",
                    release(&live)
                )
            }));
        }
        Ok(sentences)
    }
}

/// A sentence on each copy that pods have been free to write to, and that these bindings of a way back leave.
pub(super) fn losses(binds: &[Bind], view: NamespaceView) -> Result<Vec<String>, Halt> {
    let mut sentences = Vec::new();
    for (bind, swap) in binds.iter().filter_map(|bind| Some((bind, bind.swap.as_ref()?))) {
        let copy = if swap.other.is_made() { view.find(Kind::Volume, &swap.other.name)? } else { None };
        if copy.is_some_and(|copy| copy.at("spec.claimRef.name") != swap.other_holder.as_str()) {
            sentences.push(format!(
                "PVC {} goes back to its data as of the stop. Whatever pods have written since is lost to them: it is \
                 only on volume {}, which is retained.",
                bind.new_name(),
                swap.other.name
            ));
        }
    }
    Ok(sentences)
}

/// Only its provisioner can erase the disk, and it does so for a released volume with the policy Delete.
fn release(volume: &Object) -> String {
    let name = quoted(volume.name());
    if !is_one_name(volume.name()) {
        NO_COMMAND.to_owned()
    } else if volume.annotation("pv.kubernetes.io/provisioned-by").is_null() {
        format!("kubectl delete pv {name}")
    } else {
        format!(r#"kubectl patch pv {name} -p '{{"spec":{{"persistentVolumeReclaimPolicy":"Delete"}}}}'"#)
    }
}
