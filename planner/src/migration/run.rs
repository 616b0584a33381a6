//! Decides which step comes next, across all the namespaces of a deploy.

use std::collections::{BTreeSet, VecDeque};

use statewarden::{Cluster, internals::prose};

use super::{
    Halt, Migration, Next, Wait,
    reconciler::Reconciler,
    steps::{MigrationStep, Phase},
    view::NamespaceView,
};

/// The migrations that one deploy needs, one for each namespace. They go through each phase together.
#[derive(Clone, Debug, Default)]
pub struct Migrations {
    parts: Vec<Migration>,
    /// The steps of this phase that have yet to have their turn, each as a part and a position in it.
    round: VecDeque<(usize, usize)>,
    /// What those that have had it are waiting for.
    wait: Option<Wait>,
}

/// Where a migration stands, as to its user's deploy.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// A deploy now would not find the data.
    BeforeDeploy,
    /// It is the user's turn.
    AtDeploy,
    /// Only the clean-up is left.
    AfterDeploy,
}

impl FromIterator<Migration> for Migrations {
    fn from_iter<I: IntoIterator<Item = Migration>>(parts: I) -> Self {
        Self { parts: Vec::from_iter(parts), ..Self::default() }
    }
}

impl Migrations {
    /// One for each namespace.
    pub fn parts(&self) -> &[Migration] {
        &self.parts
    }

    /// Whether it takes an earlier migration back, in any namespace.
    pub fn is_reversal(&self) -> bool {
        self.parts.iter().any(Migration::is_reversal)
    }

    /// Whether it lasts until after the user's deploy.
    pub fn includes_deploy(&self) -> bool {
        self.parts.iter().any(|part| part.deploy().is_some())
    }

    /// Where it stands in the cluster as that is now, and what stops it there, if anything does.
    pub fn survey(&self, cluster: &dyn Cluster) -> (Self, Stage, Option<Halt>) {
        let mut now = Self::from_iter(self.parts.iter().cloned());
        let checked = now.take_up(cluster).and_then(|()| now.check_for_drift(cluster));
        // Nothing shows that an adoption has been deployed.
        let is_shown =
            |step: &MigrationStep| matches!(step, MigrationStep::Deploy(deploy) if !deploy.successors.is_empty());
        let has_come =
            now.parts.iter().flat_map(|part| &part.steps).any(is_shown) && now.is_deployed(cluster) == Ok(true);
        let stage = match now.phase() {
            Some(Phase::Deploy) if checked.is_ok() && !has_come => Stage::AtDeploy,
            Some(Phase::Deploy) if has_come => Stage::AfterDeploy,
            phase if now.includes_deploy() && phase.is_none_or(|phase| phase > Phase::Deploy) => Stage::AfterDeploy,
            _ => Stage::BeforeDeploy,
        };
        (now, stage, checked.err())
    }

    /// The commands that have Flux or Argo CD deploy.
    pub fn deploy_commands(&self) -> Vec<String> {
        self.reconcilers().map(Reconciler::resumption).collect()
    }

    /// What is left to do for a Flux or Argo CD that may still be suspended, with the commands.
    pub fn resumptions(&self, cluster: &dyn Cluster) -> Vec<String> {
        let paused = self.reconcilers().filter(|reconciler| reconciler.is_paused(cluster) != Some(false));
        let resumption = |reconciler: &Reconciler| {
            let caveat = reconciler.caveat().map(|caveat| format!(", {caveat}")).unwrap_or_default();
            format!("Resume {reconciler}{caveat}:\n  {}", reconciler.release())
        };
        let unseen = self.parts.iter().any(|part| part.has_unseen_reconciler);
        paused.map(resumption).chain(unseen.then(|| "Resume the Flux or Argo CD that you suspended.".into())).collect()
    }

    /// Fails for journals that a backup tool has restored beside other volumes. It reads each of those.
    pub fn ensure_is_for(&self, cluster: &dyn Cluster) -> Result<(), Halt> {
        self.parts.iter().try_for_each(|part| part.ensure_is_for(cluster))
    }

    /// Readies a migration that was read from its journals to go on, or says why it cannot.
    pub fn take_up(&mut self, cluster: &dyn Cluster) -> Result<(), Halt> {
        self.ensure_is_for(cluster)?;
        let missing = self.missing_namespaces();
        if !missing.is_empty() && !self.is_reversal() && !self.is_deployed(cluster)? {
            return Err(Halt(format!(
                "This migration has a part in {}, whose journal is missing: a deploy might lose the data there. Take it \
                 back with --abort, and migrate again.",
                prose::named("namespace", &missing)
            )));
        }
        self.parts.iter_mut().try_for_each(|part| part.return_to_stop(cluster))
    }

    /// What to do now, and in which of its parts.
    ///
    /// `cluster` must answer from no cache, and the journals must be saved before a write is sent.
    pub fn next(&mut self, cluster: &dyn Cluster) -> Result<(usize, Next), Halt> {
        if self.round.is_empty() && self.wait.is_none() {
            self.check_for_drift(cluster)?;
            self.round = self.next_round();
        }
        while let Some(&(index, position)) = self.round.front() {
            let part = &mut self.parts[index];
            match part.take(position, cluster)? {
                Next::Done(remark) if position == part.done => {
                    part.done += 1;
                    self.round.pop_front();
                    return Ok((index, Next::Done(remark)));
                }
                // It is counted when the steps before it are.
                Next::Done(_) => {}
                Next::Wait(wait) => match &mut self.wait {
                    Some(first) => {
                        first.troubles.extend(wait.troubles);
                        first.logs.extend(wait.logs);
                    }
                    None => self.wait = Some(wait),
                },
                Next::Deploy => {
                    self.round.clear();
                    self.parts.iter_mut().try_for_each(|part| part.hand_over(cluster))?;
                    return Ok((index, Next::Deploy));
                }
                next @ (Next::Write(_) | Next::End) => return Ok((index, next)),
            }
            self.round.pop_front();
        }
        Ok((0, self.wait.take().map_or(Next::End, Next::Wait)))
    }

    /// Those that it has a part in, and whose journals are not among these.
    pub(super) fn missing_namespaces(&self) -> Vec<&str> {
        let named: BTreeSet<_> = self.parts.iter().flat_map(Migration::siblings).collect();
        named.into_iter().filter(|name| self.parts.iter().all(|part| part.namespace != *name)).collect()
    }

    fn check_for_drift(&mut self, cluster: &dyn Cluster) -> Result<(), Halt> {
        self.parts.iter_mut().try_for_each(|part| part.check_for_drift(cluster))
    }

    /// Steps of one phase wait side by side, which keeps an outage short.
    fn next_round(&self) -> VecDeque<(usize, usize)> {
        let Some(phase) = self.phase() else { return VecDeque::new() };
        // A set that is being replaced looks after no pod, so that is for one at a time.
        let most = if phase == Phase::InPlace { 1 } else { usize::MAX };
        let due = self.parts.iter().enumerate().flat_map(|(index, part)| {
            let steps = part.steps.iter().enumerate().skip(part.done);
            steps.take_while(|(_, step)| step.phase() == phase).map(move |(position, _)| (index, position))
        });
        due.take(most).collect()
    }

    pub(super) fn phase(&self) -> Option<Phase> {
        self.parts.iter().filter_map(Migration::phase).min()
    }

    fn reconcilers(&self) -> impl Iterator<Item = &Reconciler> {
        BTreeSet::from_iter(self.parts.iter().flat_map(|part| &part.reconcilers)).into_iter()
    }

    fn is_deployed(&self, cluster: &dyn Cluster) -> Result<bool, Halt> {
        self.parts.iter().try_fold(true, |all, part| Ok(all && part.is_deployed(part.view(cluster))?))
    }
}

impl Migration {
    fn take(&mut self, position: usize, cluster: &dyn Cluster) -> Result<Next, Halt> {
        if let MigrationStep::Scale(stop) = &self.steps[position]
            && !self.is_reversal
            && self.has_moved_on(stop, cluster)?
        {
            return Ok(Next::Done(Some(format!("{} is deployed on its new PVCs already.", stop.workload))));
        }
        self.note_new_volume(position, cluster)?;
        let view = NamespaceView { cluster, namespace: &self.namespace };
        let (taken, later) = self.steps[position..].split_first_mut().expect("a round has only its own steps");
        let next = taken.action_mut().next(view)?;
        match taken {
            MigrationStep::Deploy(_) => self.has_reached_deploy = true,
            // What a stop finds is what comes back.
            MigrationStep::Scale(stop) if stop.is_stop() && !stop.is_pending => {
                for step in later {
                    match step {
                        MigrationStep::Start(start) if start.predecessor.as_ref() == Some(&stop.workload) => {
                            start.replicas = stop.found();
                        }
                        MigrationStep::Scale(start) if start.workload == stop.workload => *start = stop.reversed(),
                        _ => {}
                    }
                }
            }
            _ => {}
        }
        Ok(next)
    }

    /// It is the user's turn. Only the way back from a copy has to know whether they have taken it.
    fn hand_over(&mut self, cluster: &dyn Cluster) -> Result<(), Halt> {
        let (has_jobs, view) = (self.has_jobs(), NamespaceView { cluster, namespace: &self.namespace });
        for step in self.steps.iter_mut().filter(|_| has_jobs) {
            if let MigrationStep::Scale(stop) = step {
                stop.leave(view)?;
            }
        }
        self.has_reached_deploy = true;
        self.set_asked_for_deploy(true);
        Ok(())
    }

    pub(super) fn set_asked_for_deploy(&mut self, is_asked_for: bool) {
        for step in &mut self.steps {
            if let MigrationStep::Deploy(deploy) = step {
                deploy.was_asked_for = is_asked_for;
            }
        }
    }
}
