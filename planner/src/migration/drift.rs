//! Holds a plan against the cluster as it is now, which others have been free to change.

use statewarden::{
    Cluster, Kind, Object,
    internals::{Claim, Workload, series},
};

use super::{
    Halt, Migration,
    steps::{MigrationStep, Phase, Retain, Scale},
    view::{NamespaceView, PLAN_AGAIN, restarted},
};

impl Migration {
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
            self.ensure_new_claims_are_unused(self.view(cluster))?;
            return self.return_to_binding(cluster);
        }
        if phase >= Phase::Deploy {
            self.return_to_binding(cluster)?;
        }
        let view = self.view(cluster);
        if self.phase() == Some(Phase::CleanUp) {
            return self.ensure_old_claims_are_unused(view);
        }
        if self.has_reached_deploy && self.is_deployed(view)? {
            return Ok(());
        }
        let (added, made_anew) = self.unplanned_claims(view)?;
        if self.retain_first(added.iter().chain(&made_anew), cluster)? || self.phase() == Some(Phase::Retain) {
            // Nothing is lost by going on to retain volumes.
            return Ok(());
        }
        if self.phase() < Some(Phase::Deploy) {
            self.ensure_undisturbed(cluster)?;
            self.ensure_sources_are_aside(self.view(cluster))?;
        }
        if let Some(claim) = added.first() {
            return Err(Halt(format!(
                "A StatefulSet has gained PVC {} since the plan was made, and no step looks after its data. {PLAN_AGAIN}",
                claim.name()
            )));
        }
        if self.has_reached_deploy { self.ensure_sets_are_gone(cluster) } else { self.ensure_nothing_is_back(cluster) }
    }

    /// Before the deploy has been asked for.
    fn ensure_nothing_is_back(&self, cluster: &dyn Cluster) -> Result<(), Halt> {
        if let Some((_, workload)) = self.restarted(cluster)? {
            return Err(restarted(&workload));
        }
        // An early deploy may have taken the new names, and then nothing had better be stopped.
        let view = self.view(cluster);
        for claim in view.list(Kind::Claim)?.iter() {
            let bind = self.binds().find(|bind| bind.new_name() == claim.name());
            bind.into_iter().try_for_each(|bind| bind.ensure_name_is_free(claim, view))?;
        }
        Ok(())
    }

    fn ensure_sets_are_gone(&self, cluster: &dyn Cluster) -> Result<(), Halt> {
        self.steps.iter().try_for_each(|step| match step {
            MigrationStep::Replace(replace) => replace.ensure_is_gone(self.view(cluster)),
            _ => Ok(()),
        })
    }

    /// While an old claim is Lost it keeps a pod from starting. Once it has gone, a set would make an empty one.
    fn ensure_old_claims_are_unused(&self, view: NamespaceView) -> Result<(), Halt> {
        for stop in self.scales() {
            let live = view.workload(&stop.workload)?;
            let Some(live) = live.as_ref().and_then(Workload::of).filter(|live| live.replicas() > 0) else { continue };
            if let Some(bind) = self.moves().find(|bind| live.uses(bind.old_name())) {
                return Err(Halt(format!(
                    "{} has been started on PVC {}, which is about to go, and would then start empty. Delete that workload.",
                    live.object,
                    bind.old_name()
                )));
            }
        }
        Ok(())
    }

    /// Fails if Flux or Argo CD would undo the steps that are left.
    pub(super) fn ensure_undisturbed(&self, cluster: &dyn Cluster) -> Result<(), Halt> {
        let active = self.reconcilers.iter().find(|reconciler| reconciler.is_paused(cluster) == Some(false));
        active.map_or(Ok(()), |reconciler| Err(Halt(reconciler.objection())))
    }

    /// Whether a deploy has put a workload on its new claims, so that it is not to be stopped.
    pub(super) fn has_moved_on(&self, stop: &Scale, cluster: &dyn Cluster) -> Result<bool, Halt> {
        let live = self.view(cluster).workload(&stop.workload)?;
        let Some(live) = live.as_ref().and_then(Workload::of) else { return Ok(false) };
        // Where none of its claims gets another name, a set is deleted, and one that is there after that is the deploy's.
        let is_its = |claim| live.uses(claim) || live.object.series().iter().any(|own| own.ordinal_of(claim).is_some());
        if !self.moves().any(|bind| is_its(bind.old_name()) || is_its(bind.new_name())) {
            return Ok(!stop.is_pending && !stop.is_for(live.object));
        }
        Ok(self.moves().any(|bind| live.uses(bind.new_name())) && !self.moves().any(|bind| live.uses(bind.old_name())))
    }

    /// The first stop that is behind it and no longer holds, before the deploy has been asked for.
    fn restarted(&self, cluster: &dyn Cluster) -> Result<Option<(usize, Object)>, Halt> {
        if self.has_reached_deploy || self.is_reversal {
            return Ok(None);
        }
        for (position, step) in self.steps[..self.done].iter().enumerate() {
            if let MigrationStep::Scale(stop) = step
                && let Some(live) = self.view(cluster).workload(&stop.workload)?
                && Workload::of(&live).is_some_and(|live| live.replicas() > 0)
                && !self.has_moved_on(stop, cluster)?
            {
                return Ok(Some((position, live)));
            }
        }
        Ok(None)
    }

    /// The claims with a volume that replicas have got since the plan, and those that a rollback has made anew.
    fn unplanned_claims(&self, view: NamespaceView) -> Result<(Vec<Object>, Vec<Object>), Halt> {
        let mut sets = Vec::new();
        for step in &self.steps {
            sets.extend(match step {
                MigrationStep::Scale(stop) if !self.has_moved_on(stop, view.cluster)? => {
                    view.workload(&stop.workload)?
                }
                MigrationStep::Replace(replace) => replace.old_set(view)?,
                _ => None,
            });
        }
        let is_added = |claim: &Object| match &self.claims {
            Some(planned) => !planned.contains_key(claim.name()) && sets.iter().any(|set| claim.is_claim_of(set)),
            // The first format has only its bindings to show which claims a renamed set had.
            None => self.moves().any(|bind| bind.is_sibling_of_old(claim) && series::split(bind.new_name()).is_some()),
        };
        let (mut added, mut made_anew) = (Vec::new(), Vec::new());
        for claim in view.list(Kind::Claim)?.iter().filter(|it| Claim::of(it).and_then(Claim::volume_name).is_some()) {
            match self.binds().find(|bind| bind.old_name() == claim.name()) {
                Some(bind) => made_anew.extend(bind.other_volume_of(claim).map(|_| claim.clone())),
                None if is_added(claim) => added.push(claim.clone()),
                None => {}
            }
        }
        Ok((added, made_anew))
    }

    /// Makes it the next step to retain the volumes of these claims, which a deploy may prune. Returns whether any needs it.
    fn retain_first<'a>(
        &mut self,
        claims: impl Iterator<Item = &'a Object>,
        cluster: &dyn Cluster,
    ) -> Result<bool, Halt> {
        let mut retains = Vec::new();
        for claim in claims {
            let volume =
                self.view(cluster).find(Kind::Volume, claim.at("spec.volumeName").text().unwrap_or_default())?;
            retains.extend(volume.and_then(|volume| Retain::of(&volume, claim.name())).map(MigrationStep::from));
        }
        let is_needed = !retains.is_empty();
        retains.retain(|retain| !self.steps[self.done..].contains(retain));
        self.steps.splice(self.done..self.done, retains);
        Ok(is_needed)
    }

    /// A deploy that was rolled back has pruned the new claims, and the next would find them empty.
    fn return_to_binding(&mut self, cluster: &dyn Cluster) -> Result<(), Halt> {
        let view = self.view(cluster);
        let mut undone = None;
        for (position, step) in self.steps[..self.done].iter().enumerate() {
            let holds = match step {
                MigrationStep::Bind(bind) => bind.holds(view)? || self.is_scaled_away(bind.new_name(), view)?,
                MigrationStep::Deploy(deploy) => deploy.has_come(view)? || deploy.successors.is_empty(),
                _ => true,
            };
            if !holds {
                undone = Some(position);
                break;
            }
        }
        let Some(position) = undone else { return Ok(()) };
        // A volume may have its old policy back by now, and its step retains it again.
        self.done = self.steps[..position].iter().position(|step| step.phase() == Phase::Bind).unwrap_or(position);
        self.set_asked_for_deploy(false);
        Ok(())
    }

    /// Whether the deploy has come, and its set has no replica for this claim any more.
    fn is_scaled_away(&self, claim: &str, view: NamespaceView) -> Result<bool, Halt> {
        let will_scale_up = self.steps[self.done..].iter().any(|step| step.phase() == Phase::Start);
        if self.is_reversal || will_scale_up || !self.is_deployed(view)? {
            return Ok(false);
        }
        let drops = |set: &Object| {
            let is_beyond =
                set.series().iter().any(|own| own.ordinal_of(claim).is_some() && !own.has_replica_on(claim));
            is_beyond && set.deletes_claims_when_scaled()
        };
        Ok(view.list(Kind::StatefulSet)?.iter().any(drops))
    }
}
