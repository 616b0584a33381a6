//! What a rule sees besides its change. Lookups that fail are recorded here, so no rule can pass in silence.

use std::{
    cell::RefCell,
    sync::Arc,
    time::{Duration, SystemTime},
};

use serde_json::json;

use crate::{
    Answer, Cluster, Field, Finding, Kind, Object, Rule, Settings, StepKind, Unknown, missed_lookup::MissedLookup,
    model::Json, prose, release::ReleaseIndex,
};

/// The state of the world in which changes are judged.
#[derive(Clone, Copy)]
pub(crate) struct World<'a> {
    pub cluster: &'a dyn Cluster,
    pub release: &'a ReleaseIndex<'a>,
    pub settings: &'a Settings,
}

impl<'a> World<'a> {
    /// For questions that are no rule's, so that nothing is reported.
    pub fn outside_rules(self, unread: &'a RefCell<Reported>) -> Context<'a> {
        Context { rule: &Rule::DEFAULTS, world: self, reported: unread, reports: Reports::Nothing }
    }

    /// What a rule reports, and the lookups that failed it.
    pub fn run(self, rule: &'static Rule, check: impl FnOnce(Context)) -> Reported {
        let reported = RefCell::default();
        check(Context { rule, world: self, reported: &reported, reports: Reports::Everything });
        reported.take()
    }
}

#[derive(Default)]
pub(crate) struct Reported {
    pub findings: Vec<Finding>,
    pub missed_lookups: Vec<MissedLookup>,
}

/// The cluster, the release and the settings, as a rule sees them.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    rule: &'static Rule,
    world: World<'a>,
    reported: &'a RefCell<Reported>,
    reports: Reports,
}

#[derive(Clone, Copy, PartialEq, PartialOrd, Eq, Ord)]
enum Reports {
    Nothing,
    Failures,
    Everything,
}

impl<'a> Context<'a> {
    pub(crate) fn finding(self, object: &Object, field: impl Into<Field>, message: String) -> Finding {
        Finding::new(self.rule, object, field.into(), message)
    }

    pub(crate) fn report(self, finding: Finding) {
        let edits = (!finding.fix.edits.is_empty()).then_some(StepKind::EditManifest);
        for kind in finding.facts.plan.kinds().chain(edits) {
            debug_assert!(self.rule.steps.contains(&kind), "{:?} does not declare {kind:?}", self.rule);
        }
        self.reported.borrow_mut().findings.push(finding);
    }

    pub(crate) fn is_waived_on(self, object: &Object) -> bool {
        self.rule.is_waived_on(object)
    }

    pub(crate) fn settings(self) -> &'a Settings {
        self.world.settings
    }

    pub(crate) fn release(self) -> &'a ReleaseIndex<'a> {
        self.world.release
    }

    /// Whether what a list lacks does not exist.
    pub(crate) fn has_whole_lists(self) -> bool {
        self.world.cluster.has_whole_lists()
    }

    /// How long ago something began, if that is known.
    pub(crate) fn age(self, since: Option<SystemTime>) -> Option<Duration> {
        Some(self.world.cluster.now()?.duration_since(since?).unwrap_or_default())
    }

    /// The same as the end of a clause, such as " for 3 hours", or else nothing.
    pub(crate) fn for_how_long(self, since: Option<SystemTime>) -> String {
        self.age(since).map(|age| format!(" for {}", prose::duration(age))).unwrap_or_default()
    }

    /// The age, if it is long enough for a wait to count as stuck.
    pub(crate) fn overdue(self, since: Option<SystemTime>) -> Option<Duration> {
        self.age(since).filter(|age| self.settings().stuck.is_long(*age))
    }

    /// For lookups that only add detail: their failure is not reported.
    pub(crate) fn quietly(self) -> Self {
        Self { reports: Reports::Nothing, ..self }
    }

    /// For lookups that guard against an unusual state of the cluster. Manifests cannot show one, so an object that
    /// is merely outside the input is not reported.
    pub(crate) fn as_precaution(self) -> Self {
        Self { reports: self.reports.min(Reports::Failures), ..self }
    }

    pub(crate) fn get(self, kind: Kind, namespace: &str, name: &str) -> Answer<Object> {
        self.noting(kind, || format!("{kind} {name:?}"), self.world.cluster.get(kind, namespace, name))
    }

    /// Gets an object again, past the host's cache.
    pub(crate) fn confirm(self, kind: Kind, namespace: &str, name: &str) -> Answer<Object> {
        self.noting(kind, || format!("{kind} {name:?}"), self.world.cluster.get_fresh(kind, namespace, name))
    }

    /// Gets an object without which the rule cannot decide, so that its absence is reported too.
    pub(crate) fn require(self, kind: Kind, namespace: &str, name: &str) -> Option<Object> {
        let answer = self.get(kind, namespace, name);
        if matches!(answer, Answer::Absent) {
            self.note(MissedLookup { kind, subject: format!("{kind} {name:?}"), cause: None });
        }
        answer.found()
    }

    /// Gets a claim, or the one that the settings assume in its place.
    pub(crate) fn claim(self, namespace: &str, name: &str) -> Option<Object> {
        let Some(mode) = self.settings().assume.access_mode else { return self.require(Kind::Claim, namespace, name) };
        match self.quietly().get(Kind::Claim, namespace, name) {
            Answer::Found(claim) => Some(claim),
            Answer::Unknown(Unknown::TooMany) => self.require(Kind::Claim, namespace, name),
            _ => {
                let claim = json!({
                    "metadata": {"namespace": namespace, "name": name},
                    "spec": {"accessModes": [mode], "storageClassName": ""},
                });
                Some(Object::of_kind(Kind::Claim, Json::from(&claim)))
            }
        }
    }

    pub(crate) fn list(self, kind: Kind, namespace: Option<&str>) -> Option<Arc<[Object]>> {
        self.noting(kind, || format!("the list of {}", kind.plural()), self.world.cluster.list(kind, namespace)).found()
    }

    pub(crate) fn note(self, missed: MissedLookup) {
        if self.reports == Reports::Everything || (self.reports == Reports::Failures && missed.is_failure()) {
            self.reported.borrow_mut().missed_lookups.push(missed);
        }
    }

    fn noting<T>(self, kind: Kind, subject: impl FnOnce() -> String, answer: Answer<T>) -> Answer<T> {
        if let Answer::Unknown(cause) = answer {
            self.note(MissedLookup { kind, subject: subject(), cause: Some(cause) });
        }
        answer
    }
}
