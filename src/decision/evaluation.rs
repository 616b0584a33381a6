use std::{borrow::Cow, cell::RefCell};

use super::{is_exempt, on_prediction};
use crate::{
    Change, Cluster, Finding, Settings,
    context::{Context, World},
    release::ReleaseIndex,
    rules::{CHECKS, Check},
};

/// The changes of one upgrade, indexed so that the rules can judge each.
#[derive(Clone, Copy)]
pub struct Evaluation<'a> {
    changes: &'a [Change],
    pub(crate) before: World<'a>,
    pub(crate) after: World<'a>,
    context: Context<'a>,
}

impl<'a> Evaluation<'a> {
    /// Hands one to `work`. The other arguments are those of [`judge`](crate::judge).
    pub fn with<T>(
        changes: &[Change],
        before: &dyn Cluster,
        after: &dyn Cluster,
        settings: &Settings,
        work: impl FnOnce(Evaluation) -> T,
    ) -> T {
        let changes: Cow<_> = match settings.deployer {
            None => changes.into(),
            deployer => changes.iter().map(|change| change.clone().or_by(deployer)).collect(),
        };
        let deployed: Vec<_> =
            changes.iter().filter_map(|change| Some(change.standing(change.before()?.clone()))).collect();
        let (old_release, new_release) = (ReleaseIndex::new(&deployed, before), ReleaseIndex::new(&changes, after));
        let before = World { cluster: before, release: &old_release, settings };
        let after = World { cluster: after, release: &new_release, settings };
        work(Evaluation { changes: &changes, before, after, context: after.outside_rules(&RefCell::default()) })
    }

    /// Each under its deployer.
    pub fn changes(self) -> &'a [Change] {
        self.changes
    }

    /// For questions about the cluster as the changes will leave it.
    pub fn context(self) -> Context<'a> {
        self.context
    }

    /// What the rules find in one of the changes.
    pub fn findings(self, change: &Change) -> Vec<Finding> {
        self.findings_of(CHECKS, change)
    }

    pub(crate) fn findings_of(self, checks: &'static [Check], change: &Change) -> Vec<Finding> {
        if change.is_skipped() || is_exempt(change, self.after.settings) {
            return Vec::new();
        }
        on_prediction(change.clone(), checks, self.before, self.after)
    }
}
