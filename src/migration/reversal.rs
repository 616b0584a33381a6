//! Plans the way back from a migration, from what the cluster holds.

use super::{
    Halt, Migration, Migrations,
    scene::Scene,
    steps::{Bind, DeleteClaim, Mark, Phase, Retain, Scale, Step, Volume},
};
use crate::{Cluster, Kind, model::Workload, prose};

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
        let turned = |bind: &Bind| if migration.is_reversal { bind.clone() } else { bind.reversed() };
        let binds: Vec<_> = migration.binds().map(turned).collect();
        binds.iter().try_for_each(|bind| ensure_unused(bind.old_name(), migration, scene))?;
        let steps = if migration.is_reversal { left_of(migration, scene)? } else { self.undoing(migration, scene)? };
        let mut back = Migration { steps, is_reversal: true, has_reached_deploy: false, done: 0, ..migration.clone() };
        self.evict(&binds, migration, &mut back, scene)?;
        Ok(back)
    }

    /// In the order of their phases, from the last.
    fn undoing(&mut self, migration: &Migration, scene: Scene) -> Result<Vec<Step>, Halt> {
        let (mut steps, mut deletions) = (Vec::<Step>::new(), Vec::<Step>::new());
        for bind in migration.binds() {
            let namesake = scene.find(Kind::Claim, bind.new_name())?;
            if !bind.reversed().holds(scene)? || namesake.is_some_and(|claim| bind.other_volume_of(&claim).is_none()) {
                steps.push(bind.reversed().into());
                deletions.push(DeleteClaim { claim: bind.new_name().to_owned(), volume: bind.volume.clone() }.into());
            }
        }
        let moved: Vec<_> = steps.iter().filter_map(Step::volume).cloned().collect();
        steps.append(&mut deletions);
        let mut reclaims = Vec::new();
        for step in migration.steps.iter().rev() {
            match step {
                Step::Retain(retain) => {
                    let is_retained = scene.find(Kind::Volume, &retain.volume.name)?.is_some_and(|it| it.is_retained());
                    if is_retained || moved.contains(&retain.volume) {
                        reclaims.push(retain.until(&retain.claim).into());
                    }
                }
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
                // A prune can take a claim from a workload that was never stopped.
                Step::Scale(stop) if !stop.is_pending || !moved.is_empty() => steps.push(stop.reversed().into()),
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
    fn evict(&mut self, binds: &[Bind], migration: &Migration, back: &mut Migration, scene: Scene) -> Result<(), Halt> {
        let workloads: Vec<_> = migration.scales().map(|scale| &scale.workload).collect();
        let (mut retains, mut deletions, mut claims) = (Vec::new(), Vec::new(), Vec::new());
        for bind in binds {
            let Some(claim) = scene.find(Kind::Claim, bind.new_name())? else { continue };
            let other = bind.other_volume_of(&claim).map(|other| scene.find(Kind::Volume, other));
            let Some(volume) = other.transpose()?.flatten() else {
                // One that is being deleted comes back only once its pods have let it go.
                claims.extend(claim.is_terminating().then_some(bind.new_name()));
                continue;
            };
            let users = scene.users_of(claim.name(), &workloads)?;
            if !users.is_empty() {
                let users = prose::list(users);
                return Err(Halt(format!(
                    "{claim} was made anew, and has to go, but it is used by {users}. Stop that first."
                )));
            }
            self.warnings.push(format!(
                "{claim} was made anew, on volume {}. Its pods stop and it is deleted. That volume is retained with \
                 whatever they wrote: delete it when you need it no more.",
                volume.name()
            ));
            retains.extend(Retain::of(&volume, claim.name()).map(Step::from));
            deletions.push(DeleteClaim { claim: claim.name().to_owned(), volume: Volume::of(&volume) }.into());
            claims.push(bind.new_name());
        }

        let mut stops = Vec::<Scale>::new();
        for scale in migration.scales() {
            let Some(live) = scale.workload.find(scene)? else { continue };
            let is_on_one = Workload::of(&live).is_some_and(|live| claims.iter().any(|claim| live.uses(claim)));
            if is_on_one && stops.iter().all(|stop| stop.workload != scale.workload) {
                stops.push(scale.again(&live, scene)?);
            }
        }
        for stop in &stops {
            back.steps.retain(|step| !matches!(step, Step::Scale(start) if start.workload == stop.workload));
            let reclaims = back.steps.iter().position(|step| step.phase() == Phase::Reclaim);
            back.steps.insert(reclaims.unwrap_or(back.steps.len()), stop.reversed().into());
        }
        self.disturbs_pods |= !stops.is_empty() || !deletions.is_empty();
        back.steps.splice(..0, retains.into_iter().chain(stops.into_iter().map(Step::from)).chain(deletions));
        Ok(())
    }
}

/// The steps of a way back that is taken up again. What stands in the way of its bindings is looked for anew.
fn left_of(reversal: &Migration, scene: Scene) -> Result<Vec<Step>, Halt> {
    let first_bind = reversal.steps.iter().position(|step| step.phase() == Phase::Bind);
    let mut steps = reversal.steps[first_bind.unwrap_or(0)..].to_vec();
    for step in &mut steps {
        if let Step::Replace(replace) = step {
            replace.aim_anew(scene)?;
        }
    }
    Ok(steps)
}

/// Fails if a claim that the way back deletes is in use, or would be by a workload that it starts.
fn ensure_unused(claim: &str, migration: &Migration, scene: Scene) -> Result<(), Halt> {
    let mut users = scene.users_of(claim, &[])?;
    for scale in migration.scales() {
        let live = scale.workload.find(scene)?;
        let is_user = |live: &_| Workload::of(live).is_some_and(|live| live.uses(claim)) && !users.contains(live);
        users.extend(live.filter(is_user));
    }
    if users.is_empty() {
        return Ok(());
    }
    let lead = format!("Claim {claim} is used by {}, so the deploy has come.", prose::list(users));
    let finish = if migration.is_reversal { "" } else { " To finish, pass --resume." };
    for Bind { volume, .. } in migration.binds() {
        if migration.has_reached_deploy && !volume.read(scene)?.is_retained() {
            return Err(Halt(format!(
                "{lead} Do not roll back: volume {} is retained no longer, and would be deleted.{finish} Then migrate back.",
                volume.name
            )));
        }
    }
    Err(Halt(format!(
        "{lead}{finish} To go back, first roll the release back or delete that: until a migration has ended, its volumes \
         are retained."
    )))
}
