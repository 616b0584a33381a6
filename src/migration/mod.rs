//! Prepares a cluster for a deploy that would be refused, or would leave its data behind.
//!
//! Like the rules, this only decides. [`propose`] works out the steps, and [`Migration::next`] says what to send next,
//! from what the cluster holds at that moment. So a run can stop anywhere, and another can take it up.

mod adoption;
mod capacity;
mod continuity;
mod draft;
mod owners;
mod proposal;
mod relocation;
mod replacement;
mod reversal;
mod scene;
mod steps;
mod succession;

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

pub use self::{
    owners::FIELD_MANAGER,
    proposal::{Consent, Proposal, propose},
    reversal::Reversal,
    scene::{Halt, Next, Verb, Write},
};
use self::{scene::Scene, steps::Step};
use crate::{Cluster, Kind, deployer::Reconciler};
pub(crate) use proposal::can_mend;

/// The steps for one namespace, and how far they have come. Its JSON is the plan in a journal, which is a stored format.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Migration {
    steps: Vec<Step>,
    /// What must stay suspended until the deploy.
    reconcilers: Vec<Reconciler>,
    /// Whether it takes an earlier one back.
    is_reversal: bool,
    /// Whether every step before the deploy has been taken once. `done` falls back when a claim has to be bound again.
    has_reached_deploy: bool,
    /// No step names one of its own, so a forged journal reaches no further than its namespace.
    #[serde(skip)]
    namespace: String,
    #[serde(skip)]
    done: usize,
}

impl Migration {
    /// Reads the plan in a namespace's journal, of which `done` steps are behind it.
    pub fn read(plan: &str, namespace: &str, done: usize) -> Result<Self, serde_json::Error> {
        let read: Self = serde_json::from_str(plan)?;
        Ok(Self { namespace: namespace.to_owned(), done: done.min(read.steps.len()), ..read })
    }

    /// Where it works.
    pub fn namespace(&self) -> &str {
        &self.namespace
    }

    /// How many steps are behind it. The next one may have been begun.
    pub fn done(&self) -> usize {
        self.done
    }

    /// Whether it takes an earlier migration back.
    pub fn is_reversal(&self) -> bool {
        self.is_reversal
    }

    /// Each step in words.
    pub fn steps(&self) -> impl ExactSizeIterator<Item = String> {
        self.steps.iter().map(|step| step.action().to_string())
    }

    /// Whether it lasts until after the user's deploy.
    pub fn includes_deploy(&self) -> bool {
        self.deploy().is_some()
    }

    /// Whether the next step is the user's deploy.
    pub fn awaits_deploy(&self) -> bool {
        self.deploy() == Some(self.done)
    }

    /// The commands that let Flux or Argo CD deploy again.
    pub fn resumptions(&self) -> impl Iterator<Item = String> {
        self.reconcilers.iter().map(Reconciler::resumption)
    }

    /// What it asks of the API server, and what taking it back would.
    pub fn permissions(&self) -> BTreeSet<(&'static str, Kind)> {
        let verbs = self.steps.iter().flat_map(|step| step.action().permissions());
        verbs.flat_map(|(verbs, kind)| verbs.split(' ').map(move |verb| (verb, kind))).collect()
    }

    /// Fails if Flux or Argo CD would undo the steps that are left.
    pub fn ensure_undisturbed(&self, cluster: &dyn Cluster) -> Result<(), Halt> {
        if self.deploy().is_some_and(|deploy| self.done >= deploy) {
            return Ok(());
        }
        let active = self.reconcilers.iter().find(|reconciler| reconciler.is_paused(cluster) == Some(false));
        active.map_or(Ok(()), |reconciler| Err(Halt(reconciler.objection())))
    }

    /// What to do now. `cluster` must answer from no cache, and the journal must be saved before a write is sent.
    pub fn next(&mut self, cluster: &dyn Cluster) -> Result<Next, Halt> {
        let scene = Scene { cluster, namespace: &self.namespace };
        // A deploy that was rolled back has pruned the new claims, and the next would find them empty.
        if self.awaits_deploy() {
            self.has_reached_deploy = true;
            for (position, step) in self.steps.iter_mut().enumerate() {
                if matches!(step, Step::Bind(_)) && !matches!(step.action_mut().next(scene), Ok(Next::Done(_))) {
                    self.done = self.done.min(position);
                }
            }
        }
        let Some(step) = self.steps.get_mut(self.done) else { return Ok(Next::End) };
        let next = step.action_mut().next(scene)?;
        self.done += usize::from(matches!(next, Next::Done(_)));
        Ok(next)
    }

    fn deploy(&self) -> Option<usize> {
        self.steps.iter().position(|step| matches!(step, Step::Deploy(_)))
    }
}
