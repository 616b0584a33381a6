//! Plans the way back from a migration, from wherever it stands.

use super::{
    Halt, Migration,
    scene::Scene,
    steps::{Bind, DeleteClaim, Mark, Retain, Scalable, Step, Volume},
};
use crate::{Cluster, Kind, model::Claim, prose};

/// A migration that takes another back.
#[derive(Debug)]
pub struct Reversal {
    /// Its steps.
    pub migration: Migration,
    /// What it cannot take back, or leaves behind.
    pub warnings: Vec<String>,
    /// Whether pods stop or restart, so that the user should be asked.
    pub disturbs_pods: bool,
}

impl Migration {
    /// The steps that undo those which were begun.
    pub fn reversed(&self, cluster: &dyn Cluster) -> Result<Reversal, Halt> {
        let scene = Scene { cluster, namespace: &self.namespace };
        let migration =
            Self { steps: Vec::new(), is_reversal: true, has_reached_deploy: false, done: 0, ..self.clone() };
        let mut reversal = Reversal { migration, warnings: Vec::new(), disturbs_pods: false };
        let reached = self.done.max(self.deploy().filter(|_| self.has_reached_deploy).unwrap_or(0));
        let begun = &self.steps[..self.steps.len().min(reached + 1)];

        let binds: Vec<_> =
            begun.iter().filter_map(|step| if let Step::Bind(bind) = step { Some(bind) } else { None }).collect();
        let stops: Vec<_> =
            begun.iter().filter_map(|step| if let Step::Scale(stop) = step { Some(stop) } else { None }).collect();
        let stopped: Vec<_> = stops.iter().map(|stop| &stop.workload).collect();
        let mut evictions = Vec::new();
        for bind in &binds {
            ensure_unused(bind, scene)?;
            evictions.extend(reversal.eviction(bind, &stopped, scene)?);
        }
        if !evictions.is_empty() {
            reversal.migration.steps.extend(stops.iter().map(|stop| stop.again().into()).chain(evictions));
            reversal.disturbs_pods = true;
        }
        for step in begun.iter().rev() {
            reversal.undo(step, scene)?;
        }
        Ok(reversal)
    }
}

fn ensure_unused(bind: &Bind, scene: Scene) -> Result<(), Halt> {
    let users = scene.users_of(bind.new_name(), &[])?;
    if users.is_empty() {
        return Ok(());
    }
    Err(Halt(format!(
        "Claim {} is used by {}, so the deploy has come. To finish, pass --resume. To go back, first roll the release \
         back or delete that: until a migration has ended, its volumes are retained.",
        bind.new_name(),
        prose::list(users)
    )))
}

impl Reversal {
    /// A rollback makes a pruned claim anew, and empty. It has to give up the name, but what was written to it is kept.
    fn eviction(&mut self, bind: &Bind, stopped: &[&Scalable], scene: Scene) -> Result<Vec<Step>, Halt> {
        let name = bind.old_name();
        let Some(claim) = scene.find(Kind::Claim, name)? else { return Ok(Vec::new()) };
        let other = Claim::of(&claim).and_then(Claim::volume_name).filter(|other| *other != bind.volume.name);
        let Some(volume) = other.map(|other| scene.find(Kind::Volume, other)).transpose()?.flatten() else {
            return Ok(Vec::new());
        };
        let users = scene.users_of(name, stopped)?;
        if !users.is_empty() {
            return Err(Halt(format!(
                "{claim} was made anew, and has to go, but it is used by {}. Stop that first.",
                prose::list(users)
            )));
        }
        self.warnings.push(format!(
            "{claim} was made anew, on volume {}. Its pods stop and it is deleted. That volume is retained with whatever \
             they wrote: delete it when you need it no more.",
            volume.name()
        ));
        let delete = DeleteClaim { claim: name.to_owned(), volume: Volume::of(&volume) };
        Ok(Retain::of(&volume, name).map(Step::from).into_iter().chain([delete.into()]).collect())
    }

    fn undo(&mut self, step: &Step, scene: Scene) -> Result<(), Halt> {
        let steps = &mut self.migration.steps;
        match step {
            Step::Grow(grow) => {
                if let Some(claim) = grow.grown(scene)? {
                    self.warnings.push(format!("{claim} has been asked to grow to {}, and stays so.", grow.size));
                    steps.extend(Mark::giving_back(&claim).map(Step::from));
                }
            }
            Step::Retain(retain) => steps.push(retain.until(&retain.claim).into()),
            Step::Mark(mark) => steps.extend(mark.reversed(scene)?.map(Step::from)),
            Step::Scale(stop) => steps.push(stop.reversed().into()),
            Step::Bind(bind) => {
                let delete = DeleteClaim { claim: bind.new_name().to_owned(), volume: bind.volume.clone() };
                steps.extend([bind.reversed().into(), delete.into()]);
            }
            Step::Replace(replace) => {
                let back = replace.reversed(scene)?;
                if back.as_ref().is_some_and(|back| back.restarts_pods()) {
                    self.warnings
                        .push(format!("Pods of StatefulSet {} that have the new labels restart.", replace.name()));
                    self.disturbs_pods = true;
                }
                steps.extend(back.map(Step::from));
            }
            // Undoing the steps before these undoes them too.
            Step::AwaitGrowth(_)
            | Step::Deploy(_)
            | Step::Start(_)
            | Step::AwaitReady(_)
            | Step::DeleteClaim(_)
            | Step::Reclaim(_) => {}
        }
        Ok(())
    }
}
