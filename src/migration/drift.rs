//! Holds a plan against the cluster as it is now, which others have been free to change.

use super::{
    Halt, Migration,
    scene::PLAN_AGAIN,
    steps::{Phase, Retain, Scale, Step},
};
use crate::{
    Cluster, Kind, Object,
    model::{Claim, Workload},
};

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
        let scene = self.scene(cluster);
        for (step, volume) in self.steps.iter().filter_map(|step| Some((step, step.volume()?))) {
            let live = scene.find(Kind::Volume, &volume.name)?;
            let holder = live.as_ref().and_then(Object::claim_reference).map(|(namespace, _)| namespace);
            let sign = match &live {
                None if step.phase() == Phase::Bind => "does not exist",
                Some(live) if live.uid() != Some(&volume.uid) => "has another uid",
                Some(_) if holder.is_some_and(|holder| holder != self.namespace) => "belongs to another namespace",
                _ => continue,
            };
            return Ok(Some(format!("volume {} {sign}", volume.name)));
        }
        // Without a volume to go by. Only a rollback of a rename has a reason to make every claim anew.
        let Some(planned) = self.claims.as_ref().filter(|_| self.binds().next().is_none()) else { return Ok(None) };
        let claims = scene.list(Kind::Claim)?;
        let are_same = claims.iter().filter_map(|claim| Some(claim.uid() == Some(planned.get(claim.name())?)));
        Ok((are_same.max() == Some(false)).then(|| "each of its claims has another uid".to_owned()))
    }

    /// Goes back to stopping a workload that someone has started since. Only a user who resumes asks for that.
    pub(super) fn return_to_stop(&mut self, cluster: &dyn Cluster) -> Result<(), Halt> {
        if let Some((position, _)) = self.restarted(cluster)? {
            self.done = position;
        }
        Ok(())
    }

    /// Fails if the steps that are left no longer fit, and goes back to any that a rollback has undone.
    pub(super) fn check_for_drift(&mut self, cluster: &dyn Cluster) -> Result<(), Halt> {
        let Some(phase) = self.phase() else { return Ok(()) };
        if self.is_reversal {
            self.ensure_undisturbed(cluster)?;
            return self.return_to_binding(cluster);
        }
        if phase >= Phase::Deploy {
            self.return_to_binding(cluster)?;
        }
        if self.has_reached_deploy {
            return self.retain_claims_made_anew(cluster);
        }
        if phase < Phase::Deploy {
            self.ensure_undisturbed(cluster)?;
        }
        if let Some((_, workload)) = self.restarted(cluster)? {
            return Err(Halt::restarted(&workload));
        }
        // Nothing is lost by going on to retain the volumes.
        if phase > Phase::Retain { self.ensure_claims_are_as_planned(cluster) } else { Ok(()) }
    }

    /// Fails if Flux or Argo CD would undo the steps that are left.
    pub(super) fn ensure_undisturbed(&self, cluster: &dyn Cluster) -> Result<(), Halt> {
        let active = self.reconcilers.iter().find(|reconciler| reconciler.is_paused(cluster) == Some(false));
        active.map_or(Ok(()), |reconciler| Err(Halt(reconciler.objection())))
    }

    /// Whether a deploy has put a workload on its new claims, so that it is not to be stopped.
    pub(super) fn has_moved_on(&self, stop: &Scale, cluster: &dyn Cluster) -> Result<bool, Halt> {
        let live = stop.workload.find(self.scene(cluster))?;
        let Some(live) = live.as_ref().and_then(Workload::of) else { return Ok(false) };
        // Where no volume moves, the set is deleted, and one that is there after that is the deploy's.
        if self.binds().next().is_none() {
            return Ok(!stop.is_pending && !stop.is_for(live.object));
        }
        Ok(self.binds().any(|bind| live.uses(bind.new_name())) && !self.binds().any(|bind| live.uses(bind.old_name())))
    }

    /// The first stop that is behind it and no longer holds, before the deploy has been asked for.
    fn restarted(&self, cluster: &dyn Cluster) -> Result<Option<(usize, Object)>, Halt> {
        if self.has_reached_deploy || self.is_reversal {
            return Ok(None);
        }
        for (position, step) in self.steps[..self.done].iter().enumerate() {
            if let Step::Scale(stop) = step
                && let Some(live) = stop.workload.find(self.scene(cluster))?
                && Workload::of(&live).is_some_and(|live| live.replicas() > 0)
                && !self.has_moved_on(stop, cluster)?
            {
                return Ok(Some((position, live)));
            }
        }
        Ok(None)
    }

    /// A replica that was added since the plan has data that no step moves, and an early deploy has taken the new names.
    fn ensure_claims_are_as_planned(&self, cluster: &dyn Cluster) -> Result<(), Halt> {
        let Some(planned) = &self.claims else { return Ok(()) };
        let scene = self.scene(cluster);
        let claims = scene.list(Kind::Claim)?;
        for bind in self.binds() {
            let namesake = claims.iter().find(|claim| claim.name() == bind.new_name());
            namesake.into_iter().try_for_each(|claim| bind.ensure_name_is_free(claim))?;
        }
        for step in &self.steps {
            let set = match step {
                Step::Scale(stop) if !self.has_moved_on(stop, cluster)? => stop.workload.find(scene)?,
                Step::Replace(replace) => replace.old_set(scene)?,
                _ => None,
            };
            let Some(set) = set else { continue };
            let has_data = |claim: &&Object| Claim::of(claim).and_then(Claim::volume_name).is_some();
            let mut own = claims.iter().filter(has_data).filter(|claim| claim.is_claim_of(&set));
            if let Some(added) = own.find(|claim| planned.get(claim.name()).map(String::as_str) != claim.uid()) {
                return Err(Halt(format!(
                    "{set} has got claim {} since the plan was made, and no step looks after its data. {PLAN_AGAIN}",
                    added.name()
                )));
            }
        }
        Ok(())
    }

    /// A deploy that was rolled back has pruned the new claims, and the next would find them empty.
    fn return_to_binding(&mut self, cluster: &dyn Cluster) -> Result<(), Halt> {
        for position in 0..self.done {
            let holds = match &self.steps[position] {
                Step::Bind(bind) => bind.holds(self.scene(cluster))?,
                Step::Deploy(deploy) => deploy.heirs.is_empty() || deploy.has_come(self.scene(cluster))?,
                _ => true,
            };
            if !holds {
                // A volume may have its old policy back by now, and its step retains it again.
                let first = self.steps.iter().position(|step| step.phase() == Phase::Bind);
                self.done = first.unwrap_or(position).min(position);
                break;
            }
        }
        Ok(())
    }

    /// A rollback makes the old claims anew. Pods may have written to those, and the next deploy prunes them.
    fn retain_claims_made_anew(&mut self, cluster: &dyn Cluster) -> Result<(), Halt> {
        if self.phase() > Some(Phase::Deploy) {
            return Ok(());
        }
        let (scene, mut retains) = (self.scene(cluster), Vec::new());
        for bind in self.binds() {
            let Some(claim) = scene.find(Kind::Claim, bind.old_name())? else { continue };
            let volume = bind.other_volume_of(&claim).map(|name| scene.find(Kind::Volume, name)).transpose()?.flatten();
            retains.extend(volume.and_then(|volume| Retain::of(&volume, claim.name())).map(Step::from));
        }
        retains.retain(|retain| !self.steps[self.done..].contains(retain));
        self.steps.splice(self.done..self.done, retains);
        Ok(())
    }
}
