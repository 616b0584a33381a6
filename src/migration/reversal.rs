//! Plans the way back from a migration, from what the cluster holds.

use std::collections::BTreeMap;

use super::{
    Halt, Migration, Migrations,
    owners::is_borrowed,
    scene::Scene,
    steps::{Bind, DeleteClaim, Mark, Phase, Retain, Scalable, Scale, Step, Volume},
};
use crate::{Cluster, Kind};

/// A migration that takes another back.
#[derive(Debug, Default)]
pub struct Reversal {
    /// Its steps.
    pub migrations: Migrations,
    /// What it cannot take back, or leaves behind.
    pub warnings: Vec<String>,
    /// Whether pods stop or restart, so that the user should be asked.
    pub disturbs_pods: bool,
}

impl Migrations {
    /// The steps that put back what differs from the start. A way back that was interrupted is brought up to date.
    pub fn reversed(&self, cluster: &dyn Cluster) -> Result<Reversal, Halt> {
        self.ensure_is_for(cluster)?;
        let mut reversal = Reversal::default();
        let parts = self.parts().iter().map(|part| reversal.of(part, part.scene(cluster)));
        let migrations = parts.collect::<Result<_, _>>()?;
        Ok(Reversal { migrations, ..reversal })
    }
}

impl Reversal {
    fn of(&mut self, migration: &Migration, scene: Scene) -> Result<Migration, Halt> {
        migration.ensure_undisturbed(scene.cluster)?;
        let binds = self.bindings_at_start(migration, scene)?;
        migration.ensure_new_claims_are_unused(scene)?;
        let mut steps = rebinding(&binds, scene)?;
        steps.extend(if migration.is_reversal { left_of(migration, scene)? } else { self.undoing(migration, scene)? });
        self.evict(&binds, migration, &mut steps, scene)?;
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
    fn bindings_at_start(&mut self, migration: &Migration, scene: Scene) -> Result<Vec<Bind>, Halt> {
        let mut binds = BTreeMap::new();
        for bind in migration.binds().chain(&migration.spares) {
            let back = if migration.is_reversal { bind.clone() } else { bind.reversed() };
            if scene.find(Kind::Volume, &bind.volume.name)?.is_some() {
                binds.insert(back.new_name().to_owned(), back);
            } else {
                self.warnings.push(format!(
                    "{} no longer exists, so claim {} stays without it.",
                    bind.volume,
                    back.new_name()
                ));
            }
        }
        Ok(binds.into_values().collect())
    }

    /// All but the bindings, from the last step to the first.
    fn undoing(&mut self, migration: &Migration, scene: Scene) -> Result<Vec<Step>, Halt> {
        let mut steps = Vec::new();
        let mut reclaims = Vec::new();
        for step in migration.steps.iter().rev() {
            match step {
                // Even one that has its policy back, as the steps before may retain it again.
                Step::Retain(retain) => reclaims.push(retain.until(&retain.claim).into()),
                Step::Grow(grow) => {
                    if let Some(claim) = grow.grown(scene)? {
                        self.warnings.push(format!(
                            "{claim} has been asked to grow to {}, and stays so. A manifest of its own needs that size too.",
                            grow.size
                        ));
                        steps.extend(Mark::giving_back(&claim).map(Step::from));
                    }
                }
                Step::Mark(mark) => steps.extend(mark.reversed(scene)?.map(Step::from)),
                Step::Scale(stop) if !stop.is_pending => steps.push(stop.reversed().into()),
                Step::Replace(replace) => {
                    let back = replace.reversed(scene)?;
                    if back.as_ref().is_some_and(|back| back.restarts_pods()) {
                        self.warnings
                            .push(format!("Pods of StatefulSet {} that have the new labels restart.", replace.name()));
                        self.disturbs_pods = true;
                    }
                    steps.extend(back.map(Step::from));
                }
                _ => {}
            }
        }
        steps.extend(reclaims.into_iter().rev());
        Ok(steps)
    }

    /// A rollback makes a pruned claim anew, and empty. It has to give up the name, but what was written to it is kept.
    fn evict(
        &mut self,
        binds: &[Bind],
        migration: &Migration,
        steps: &mut Vec<Step>,
        scene: Scene,
    ) -> Result<(), Halt> {
        let (mut retains, mut stops, mut deletions) = (Vec::new(), Vec::<Scale>::new(), Vec::new());
        for bind in binds {
            let Some(claim) = scene.find(Kind::Claim, bind.new_name())? else { continue };
            let other = bind.other_volume_of(&claim).map(|other| scene.find(Kind::Volume, other));
            match other.transpose()?.flatten() {
                Some(volume) => {
                    self.warnings.push(format!(
                        "{claim} was made anew, on volume {}. Its pods stop and it is deleted. That volume is retained \
                         with whatever they wrote: delete it when you need it no more.",
                        volume.name()
                    ));
                    retains.extend(Retain::of(&volume, claim.name()).map(Step::from));
                    deletions.push(DeleteClaim { claim: claim.name().to_owned(), volume: Volume::of(&volume) }.into());
                }
                // One that is being deleted comes back only once its pods have let it go.
                None if claim.is_terminating() => {}
                None => continue,
            }
            for user in scene.users_of(claim.name(), &[])? {
                let Some(workload) = Scalable::of(&user) else {
                    return Err(Halt(format!(
                        "{claim} has to be made again, but it is used by {user}. Stop that first."
                    )));
                };
                if stops.iter().all(|stop| stop.workload != workload) {
                    let earlier = migration.scales().find(|scale| scale.workload == workload).cloned();
                    let stop = earlier.map_or_else(|| Scale::to_zero(workload, &user, scene), Ok)?;
                    stops.push(stop.again(&user, scene)?);
                }
            }
        }
        for stop in &stops {
            steps.retain(|step| !matches!(step, Step::Scale(start) if start.workload == stop.workload));
            let reclaims = steps.iter().position(|step| step.phase() == Phase::Reclaim);
            steps.insert(reclaims.unwrap_or(steps.len()), stop.reversed().into());
        }
        self.disturbs_pods |= !stops.is_empty() || !deletions.is_empty();
        steps.splice(..0, retains.into_iter().chain(stops.into_iter().map(Step::from)).chain(deletions));
        Ok(())
    }
}

/// Gives each volume that has left its claim back to it, and then deletes the claims that the migration has made.
fn rebinding(binds: &[Bind], scene: Scene) -> Result<Vec<Step>, Halt> {
    let (mut steps, mut deletions) = (Vec::<Step>::new(), Vec::new());
    for bind in binds {
        let made = if bind.is_move() { scene.find(Kind::Claim, bind.old_name())? } else { None };
        let is_unfinished = scene.find(Kind::Claim, bind.new_name())?.is_some_and(|claim| is_borrowed(&claim));
        if !bind.holds(scene)? || is_unfinished || made.is_some_and(|claim| bind.other_volume_of(&claim).is_none()) {
            steps.push(bind.clone().into());
            let deletion = DeleteClaim { claim: bind.old_name().to_owned(), volume: bind.volume.clone() };
            deletions.extend(bind.is_move().then(|| deletion.into()));
        }
    }
    Ok([steps, deletions].concat())
}

/// The steps of a way back that is taken up again, but for its bindings and what stood in their way.
fn left_of(reversal: &Migration, scene: Scene) -> Result<Vec<Step>, Halt> {
    let mut steps = Vec::new();
    for mut step in reversal.steps.iter().cloned() {
        match &mut step {
            Step::Retain(_) | Step::Bind(_) | Step::DeleteClaim(_) => continue,
            Step::Scale(scale) if scale.is_stop() => continue,
            Step::Mark(mark) if mark.claim(scene)?.is_none() => continue,
            Step::Replace(replace) => replace.aim_anew(scene)?,
            _ => {}
        }
        steps.push(step);
    }
    Ok(steps)
}
