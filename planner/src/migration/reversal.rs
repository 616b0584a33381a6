//! Plans the way back from a migration, from what the cluster holds.

use std::collections::BTreeMap;

use statewarden::{Cluster, Kind};

use super::{
    Halt, Migration, Migrations, copies,
    field_managers::has_own_manager,
    scalable::Scalable,
    steps::{Bind, DeleteClaim, DeleteJob, Discard, Job, Mark, MigrationStep, Phase, Retain, Scale, Volume},
    view::NamespaceView,
};

/// A migration that takes another back.
#[derive(Debug, Default)]
pub struct Reversal {
    /// Its steps.
    pub migrations: Migrations,
    /// What it cannot take back, or leaves behind.
    pub warnings: Vec<String>,
    /// Whether pods stop or restart, or lose what they have written, so that the user should be asked.
    pub disturbs_pods: bool,
}

impl Migrations {
    /// The steps that put back what differs from the start. A way back that was interrupted is brought up to date.
    pub fn reversed(&self, cluster: &dyn Cluster) -> Result<Reversal, Halt> {
        self.ensure_is_for(cluster)?;
        let mut reversal = Reversal::default();
        let parts = self.parts().iter().map(|part| reversal.of(part, part.view(cluster)));
        let migrations = parts.collect::<Result<_, _>>()?;
        Ok(Reversal { migrations, ..reversal })
    }
}

impl Reversal {
    fn of(&mut self, migration: &Migration, view: NamespaceView) -> Result<Migration, Halt> {
        migration.ensure_undisturbed(view.cluster)?;
        let binds = self.bindings_at_start(migration, view)?;
        migration.ensure_new_claims_are_unused(view)?;
        let losses = copies::losses(&binds, view)?;
        if !losses.is_empty() && !migration.is_as_left(view)? {
            self.warnings.extend(losses);
            self.disturbs_pods = true;
        }
        let mut steps = rebinding(&binds, view)?;
        steps.extend(if migration.is_reversal { left_of(migration, view)? } else { self.undoing(migration, view)? });
        self.evict(&binds, migration, &mut steps, view)?;
        // Other steps wait for these, here or in another namespace.
        steps.sort_by_key(|step| match step {
            MigrationStep::Bind(bind) => !bind.gives_away(),
            step => !matches!(step, MigrationStep::DeleteJob(_)),
        });
        Ok(Migration {
            steps,
            spares: binds,
            is_reversal: true,
            has_reached_deploy: false,
            done: 0,
            ..migration.clone()
        })
    }

    /// Each as the step that would bring it back.
    fn bindings_at_start(&mut self, migration: &Migration, view: NamespaceView) -> Result<Vec<Bind>, Halt> {
        let mut binds = BTreeMap::new();
        for bind in migration.binds().chain(&migration.spares) {
            let back = if migration.is_reversal { bind.clone() } else { bind.reversed() };
            if view.find(Kind::Volume, &back.volume.name)?.is_some() {
                binds.insert(back.new_name().to_owned(), back);
            } else {
                self.warnings.push(format!(
                    "{} no longer exists, so PVC {} stays without it.",
                    back.volume,
                    back.new_name()
                ));
            }
        }
        Ok(binds.into_values().collect())
    }

    /// All but the bindings, from the last step to the first.
    fn undoing(&mut self, migration: &Migration, view: NamespaceView) -> Result<Vec<MigrationStep>, Halt> {
        // Pods start last. A set that is deleted while it makes one can leave that pod and its claims to the collector.
        let (mut steps, mut starts, mut reclaims) = (Vec::new(), Vec::new(), Vec::new());
        let deletion =
            |job: &Job| Ok::<_, Halt>(view.find(Kind::Job, &job.name)?.map(|_| DeleteJob(job.name.clone()).into()));
        for step in migration.steps.iter().rev() {
            match step {
                // Even one that has its policy back, as the steps before may retain it again.
                MigrationStep::Retain(retain) => reclaims.push(retain.until(&retain.claim).into()),
                MigrationStep::Grow(grow) => {
                    if let Some(claim) = grow.grown(view)? {
                        self.warnings.push(format!(
                            "{claim} has been asked to grow to {}, and stays so. A manifest of its own needs that size too.",
                            grow.size
                        ));
                        steps.extend(Mark::giving_back(&claim).map(MigrationStep::from));
                    }
                }
                MigrationStep::Mark(mark) => steps.extend(mark.reversed(view)?.map(MigrationStep::from)),
                MigrationStep::Provision(provision) => steps.extend(deletion(&provision.trial)?),
                MigrationStep::Fill(fill) => {
                    steps.extend(deletion(&fill.job)?);
                    steps.push(Discard { staging: fill.staging.clone(), volume: fill.volume.clone() }.into());
                }
                MigrationStep::Edit(edit) if !edit.is_pending(view)? => steps.push(edit.reversed().into()),
                MigrationStep::Restart(restart) if restart.has_begun(view)? => {
                    self.warnings.push(format!(
                        "Pods of StatefulSet {} restart without their new PVCs. Those stay: delete them when you need them no more.",
                        restart.set
                    ));
                    self.disturbs_pods = true;
                    starts.push(restart.clone().into());
                }
                MigrationStep::Scale(stop) if !stop.is_pending => starts.push(stop.reversed().into()),
                MigrationStep::Replace(replace) => {
                    let back = replace.reversed(view)?;
                    if back.as_ref().is_some_and(|back| back.restarts_pods()) {
                        self.warnings
                            .push(format!("Pods of StatefulSet {} that have the new labels restart.", replace.name()));
                        self.disturbs_pods = true;
                    }
                    steps.extend(back.map(MigrationStep::from));
                }
                _ => {}
            }
        }
        steps.extend(starts.into_iter().chain(reclaims.into_iter().rev()));
        Ok(steps)
    }

    /// A rollback makes a pruned claim anew, and empty. It has to give up the name, but what was written to it is kept.
    fn evict(
        &mut self,
        binds: &[Bind],
        migration: &Migration,
        steps: &mut Vec<MigrationStep>,
        view: NamespaceView,
    ) -> Result<(), Halt> {
        let (mut retains, mut stops, mut deletions) = (Vec::new(), Vec::<Scale>::new(), Vec::new());
        for bind in binds {
            let Some(claim) = view.find(Kind::Claim, bind.new_name())? else { continue };
            let other = bind.other_volume_of(&claim).map(|other| view.find(Kind::Volume, other));
            match other.transpose()?.flatten() {
                Some(volume) => {
                    self.warnings.push(format!(
                        "{claim} was made again, on volume {}. Its pods stop and it is deleted. That volume is retained \
                         with whatever they wrote: delete it when you need it no more.",
                        volume.name()
                    ));
                    retains.extend(Retain::of(&volume, claim.name()).map(MigrationStep::from));
                    deletions.push(DeleteClaim { claim: claim.name().to_owned(), volume: Volume::of(&volume) }.into());
                }
                // One that is being deleted, or will be, comes back only once its pods have let it go.
                None if claim.is_terminating() || bind.is_outdated(&claim) => {}
                None => continue,
            }
            for user in view.users_of(claim.name(), &[])? {
                let Some(workload) = Scalable::of(&user) else {
                    return Err(Halt(format!(
                        "{claim} has to be made again, but it is used by {user}. Stop that first."
                    )));
                };
                if stops.iter().all(|stop| stop.workload != workload) {
                    let earlier = migration.scales().find(|scale| scale.workload == workload).cloned();
                    let stop = earlier.map_or_else(|| Scale::to_zero(workload, &user, view), Ok)?;
                    stops.push(stop.again(&user, view)?);
                }
            }
        }
        for stop in &stops {
            steps.retain(|step| !matches!(step, MigrationStep::Scale(start) if start.workload == stop.workload));
            let reclaims = steps.iter().position(|step| step.phase() == Phase::Reclaim);
            steps.insert(reclaims.unwrap_or(steps.len()), stop.reversed().into());
        }
        self.disturbs_pods |= !stops.is_empty() || !deletions.is_empty();
        steps.splice(..0, retains.into_iter().chain(stops.into_iter().map(MigrationStep::from)).chain(deletions));
        Ok(())
    }
}

/// Gives each volume that has left its claim back to it, and then deletes the claims that the migration has made.
fn rebinding(binds: &[Bind], view: NamespaceView) -> Result<Vec<MigrationStep>, Halt> {
    let (mut steps, mut deletions) = (Vec::<MigrationStep>::new(), Vec::new());
    for bind in binds {
        let mut has_leftover = false;
        for leftover in bind.leftovers() {
            has_leftover |=
                view.find(Kind::Claim, &leftover.claim)?.is_some_and(|claim| bind.other_volume_of(&claim).is_none());
        }
        let is_unfinished = view.find(Kind::Claim, bind.new_name())?.is_some_and(|claim| has_own_manager(&claim));
        if !bind.holds(view)? || is_unfinished || has_leftover {
            steps.push(bind.clone().into());
            deletions.extend(bind.leftovers().into_iter().filter(|it| it.volume.is_made()).map(MigrationStep::from));
        }
    }
    Ok([steps, deletions].concat())
}

/// The steps of a way back that is taken up again, but for its bindings and what stood in their way.
fn left_of(reversal: &Migration, view: NamespaceView) -> Result<Vec<MigrationStep>, Halt> {
    let mut steps = Vec::new();
    for mut step in reversal.steps.iter().cloned() {
        match &mut step {
            MigrationStep::Retain(_) | MigrationStep::Bind(_) | MigrationStep::DeleteClaim(_) => continue,
            MigrationStep::Scale(scale) if scale.is_stop() => continue,
            MigrationStep::Mark(mark) if mark.claim(view)?.is_none() => continue,
            MigrationStep::Replace(replace) => replace.retarget(view)?,
            _ => {}
        }
        steps.push(step);
    }
    Ok(steps)
}
