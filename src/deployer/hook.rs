use super::{
    annotation::Marker,
    name::{Applier, Deployer},
};
use crate::model::{Field, Json};

/// An object that a tool creates at a point in a release, and keeps out of the release itself.
#[derive(Clone, Debug)]
pub struct Hook {
    /// The tool that runs it.
    pub runner: Deployer,
    /// The annotation that names its events.
    pub(crate) field: Field,
    /// All the annotations that make it a hook.
    pub(crate) annotations: Vec<&'static str>,
    /// Empty for a hook that never runs.
    pub(super) events: Vec<&'static Event>,
    /// Its place among the hooks of one event, and the annotation that sets that.
    pub(super) order: i64,
    pub(crate) order_key: &'static str,
    /// Whether a run begins by deleting what the last one left.
    pub is_deleted_before_each_run: bool,
    /// The annotation, and the word in it, that would make it so.
    pub(crate) renewal: Marker,
    /// Whether it is deleted after each good run, so that nothing in it is meant to last.
    pub(crate) is_scratch: bool,
    /// Whether it is deleted when any part of the deploy fails.
    pub(crate) is_deleted_on_failure: bool,
}

/// A point at which hooks run.
#[derive(Debug)]
pub(crate) struct Event {
    pub name: &'static str,
    pub(super) occasions: &'static [Occasion],
    pub stage: Stage,
    /// The event that follows the ordinary objects on the same occasion.
    pub later: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Occasion {
    Install,
    Upgrade,
    /// A rollback, or a sync that has failed.
    Failure,
    Removal,
    Test,
}

/// When, compared with the ordinary objects.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Stage {
    Before,
    During,
    After,
}

/// When a tool creates an object. It waits for a hook before it goes on to whatever comes later.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct HookOrder {
    pub stage: Stage,
    pub order: i64,
}

impl Event {
    pub(super) const fn new(
        name: &'static str,
        occasions: &'static [Occasion],
        stage: Stage,
        later: &'static str,
    ) -> Self {
        Self { name, occasions, stage, later }
    }
}

impl Hook {
    /// Whether its tool fails if it exists already, where others apply the manifest over it.
    pub fn is_only_created(&self, applier: Applier) -> bool {
        self.runner.tool().only_creates_hooks(applier)
    }

    /// The JSON merge patch that makes it an ordinary object.
    pub fn removal_patch(&self) -> Json {
        Json::Null.with("metadata.annotations", Json::map(self.annotations.iter().map(|key| (*key, Json::Null))))
    }

    /// The first event at which it runs on an occasion.
    pub(crate) fn event(&self, occasion: Occasion) -> Option<&'static Event> {
        self.events.iter().copied().filter(|event| event.occasions.contains(&occasion)).min_by_key(|event| event.stage)
    }

    pub(crate) fn order_on(&self, occasion: Occasion) -> Option<HookOrder> {
        self.event(occasion).map(|event| HookOrder { stage: event.stage, order: self.order })
    }

    /// Whether the next deploy runs it. A release that looks new may be an upgrade of which only the hooks are given.
    pub fn runs_next(&self, is_upgrade: bool) -> bool {
        self.event(Occasion::Upgrade).is_some() || (!is_upgrade && self.event(Occasion::Install).is_some())
    }

    pub(crate) fn runs_on_upgrade(&self) -> bool {
        self.event(Occasion::Upgrade).or(self.event(Occasion::Failure)).is_some()
    }
}
