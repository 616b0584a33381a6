//! Gathers the writes that the API server is to try out before the first real one.

use std::collections::BTreeSet;

use statewarden::Cluster;

use super::{Halt, Next, Verb, Write, draft::Draft, steps::MigrationStep};

/// A write to try out.
#[derive(Clone, Debug, PartialEq)]
pub struct DryRun {
    /// Where it goes.
    pub namespace: String,
    /// It has no preconditions, as the steps before it have not been taken.
    pub write: Write,
    /// Whether it creates an object whose namesake will have gone by then, and which a quota still counts.
    pub has_namesake: bool,
}

pub(super) struct DryRuns<'a> {
    live: &'a dyn Cluster,
    in_order: Vec<DryRun>,
    seen: BTreeSet<String>,
}

impl<'a> DryRuns<'a> {
    pub fn new(live: &'a dyn Cluster) -> Self {
        Self { live, in_order: Vec::new(), seen: BTreeSet::new() }
    }

    pub fn add(&mut self, namespace: &str, write: Write) {
        let scope = if write.kind.is_namespaced() { namespace } else { "" };
        let exists = self.live.get(write.kind, scope, &write.name).found().is_some();
        let (is_creation, write) = (write.verb == Verb::Create, write.unconditional());
        // No server can be asked about a change to an object that it does not have yet.
        if (exists || is_creation) && self.seen.insert(format!("{namespace} {write} {}", write.body)) {
            self.in_order.push(DryRun { namespace: namespace.to_owned(), write, has_namesake: exists && is_creation });
        }
    }

    /// Adds what no play has written: the retentions that it showed to be needed, the old claims that a way back makes
    /// again after a prune, the pods of its Jobs, and the deploy's new workloads.
    pub fn add_unplayed(&mut self, draft: &Draft) -> Result<(), Halt> {
        let namespace = draft.view.namespace;
        for step in draft.steps() {
            match step {
                MigrationStep::Bind(bind) if bind.is_move() => {
                    bind.reversed().creation().into_iter().for_each(|write| self.add(namespace, write));
                }
                MigrationStep::Provision(provision) => self.add(namespace, provision.trial.creation_of_pod()),
                MigrationStep::Retain(_) => {
                    if let Next::Write(write) = step.clone().action_mut().next(draft.view)? {
                        self.add(namespace, write);
                    }
                }
                _ => {}
            }
        }
        draft.arrivals.iter().for_each(|write| self.add(namespace, write.clone()));
        Ok(())
    }

    pub fn into_vec(self) -> Vec<DryRun> {
        self.in_order
    }
}
