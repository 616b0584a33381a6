//! Prepares a cluster for a deploy that would be refused, or would leave its data behind.
//!
//! Like the rules, this only decides. [`propose`] works out the steps and proves them on a [`Simulation`].
//! [`Migrations::next`] then says what to send next, from what the cluster holds at that moment. So a run can stop
//! anywhere, and another can take it up.

mod adoption;
mod choices;
mod copies;
mod deployed;
mod draft;
mod drift;
mod dry_runs;
mod expectations;
mod field_managers;
mod foreign;
mod handover;
mod job;
mod new_claim;
mod next;
mod operated;
mod outage;
mod proof;
mod proposal;
mod quota;
mod reconciler;
mod relocation;
mod remains;
mod replacement;
mod reversal;
mod run;
mod scalable;
mod shared_claim;
mod simulation;
mod steps;
mod view;

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use statewarden::{Cluster, Kind};

pub use self::{
    choices::Choices,
    dry_runs::DryRun,
    field_managers::FIELD_MANAGER,
    job::COPY_IMAGE,
    next::{Log, Next, Verb, Wait, Write},
    proposal::{Proposal, propose},
    reversal::Reversal,
    run::{Migrations, Stage},
    simulation::{Controller, Simulation},
};
use self::{
    reconciler::Reconciler,
    steps::{Bind, MigrationStep, Phase, Scale, is_false},
    view::NamespaceView,
};
pub use statewarden::internals::succession::{Halt, InvalidMapping, Mapping};

/// The steps for one namespace, and how far they have come. Its JSON is the plan in a journal, which is a stored format.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Migration {
    steps: Vec<MigrationStep>,
    /// What must stay suspended until the deploy.
    reconcilers: Vec<Reconciler>,
    /// Whether the user has said that one which no mark shows is suspended.
    #[serde(default, skip_serializing_if = "is_false")]
    has_unseen_reconciler: bool,
    /// Whether it takes an earlier one back.
    is_reversal: bool,
    /// Whether every step before the deploy has been taken once. `done` falls back when a claim has to be bound again.
    has_reached_deploy: bool,
    /// All that the same deploy needs a migration in, its own included.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    namespaces: Vec<String>,
    /// The uid of each claim that had a volume when the plan was made.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    claims: Option<BTreeMap<String, String>>,
    /// The bindings that no step makes, and that a way back has to put right if a prune has undone them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    spares: Vec<Bind>,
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

    /// The other namespaces whose journals belong with this one. None for a copy in a namespace that it was not made for.
    pub fn siblings(&self) -> impl Iterator<Item = &str> {
        let namespaces = if self.namespaces.contains(&self.namespace) { &self.namespaces[..] } else { &[] };
        namespaces.iter().map(String::as_str).filter(|other| *other != self.namespace)
    }

    /// Whether each of the two names the other.
    pub fn belongs_with(&self, other: &Self) -> bool {
        self.namespaces == other.namespaces && self.siblings().any(|sibling| sibling == other.namespace)
    }

    /// How many steps are behind it. The next ones may have been begun.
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

    /// What it asks of the API server, and what taking it back would.
    pub fn permissions(&self) -> BTreeSet<(&'static str, Kind)> {
        let lists_claims = self.claims.is_some().then_some(("list", Kind::Claim));
        let verbs = self.steps.iter().flat_map(|step| step.action().permissions()).chain(lists_claims);
        verbs.flat_map(|(verbs, kind)| verbs.split(' ').map(move |verb| (verb, kind))).collect()
    }

    fn view<'a>(&'a self, cluster: &'a dyn Cluster) -> NamespaceView<'a> {
        NamespaceView { cluster, namespace: &self.namespace }
    }

    /// That of the next step. None at the end.
    fn phase(&self) -> Option<Phase> {
        self.steps.get(self.done).map(MigrationStep::phase)
    }

    fn deploy(&self) -> Option<usize> {
        self.steps.iter().position(|step| step.phase() == Phase::Deploy)
    }

    fn binds(&self) -> impl Iterator<Item = &Bind> {
        self.steps.iter().filter_map(|step| if let MigrationStep::Bind(bind) = step { Some(bind) } else { None })
    }

    /// Those that give a volume to a claim of another name.
    fn moves(&self) -> impl Iterator<Item = &Bind> {
        self.binds().filter(|bind| bind.is_move())
    }

    fn scales(&self) -> impl Iterator<Item = &Scale> {
        self.steps.iter().filter_map(|step| if let MigrationStep::Scale(scale) = step { Some(scale) } else { None })
    }
}
