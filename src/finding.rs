use std::fmt;

use crate::{
    Edit, Field, Object, ObjectId, Quantity, Rule, Severity,
    plan::{FixStep, Plan, to_paste},
    rule::Fails,
};

/// What stands for the user's own arguments in [`Fix::migration`].
pub(crate) const MIGRATE: &str = "statewarden migrate NEW --from OLD";

/// One thing that will go wrong with one object.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Finding {
    /// The rule that found it.
    pub rule: &'static Rule,
    /// How much it matters.
    pub severity: Severity,
    /// The object at fault.
    pub object: ObjectId,
    /// The field at fault, which the manifest may have left to its default.
    pub field: Field,
    /// One sentence on what will happen.
    pub message: String,
    /// A few words to show under the field. May be empty.
    pub label: String,
    /// Another place that takes part.
    pub related: Option<Related>,
    /// What to do.
    pub fix: Fix,
    /// In a scan, the size of the claim or volume at fault.
    pub size: Option<Quantity>,
    pub(crate) facts: Facts,
}

/// A second place that a [`Finding`] points at.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Related {
    /// The object.
    pub object: ObjectId,
    /// The field.
    pub field: Field,
    /// A few words to show under the field.
    pub label: String,
}

/// What to do about a [`Finding`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Fix {
    /// Steps for a person.
    pub advice: String,
    /// Shell commands that carry out the advice, in order.
    pub commands: Vec<String>,
    /// Edits to the object's manifest that are safe to make unasked.
    pub edits: Vec<Edit>,
    /// The `statewarden migrate` command that prepares the cluster for this change, where it can.
    pub migration: Option<String>,
    /// The edit that the advice names, as block YAML to merge into a manifest. Its first line says into which.
    pub yaml: Option<String>,
    /// Where a migration is the best way, what to say of it before the advice.
    lead: Option<&'static str>,
}

/// A mutation at admission.
#[derive(Clone, Debug)]
pub(crate) struct Repair {
    pub edits: Vec<Edit>,
    /// A sentence on what was done, and what is left for the user.
    pub announcement: String,
}

/// What the decision needs to know about a finding, beyond what the user reads.
#[derive(Clone, Debug, Default)]
pub(crate) struct Facts {
    /// Tells this problem from the rule's others on the same object, across versions of that object.
    pub key: String,
    /// Grows as the problem gets worse.
    pub magnitude: i128,
    pub evidence: Evidence,
    pub age: Age,
    pub trigger: Trigger,
    /// Whether each deploy of the object's release meets the problem.
    pub recurs: bool,
    /// Whether the problem is gone if the old version never ran.
    pub may_be_rollback: bool,
    pub fails: Fails,
    pub plan: Plan,
    pub repair: Option<Repair>,
}

/// What a finding rests on, from the weakest evidence for a denial to the strongest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Evidence {
    /// A lookup failed, so there may be no problem at all.
    Unchecked,
    /// A risk. No setting makes it more than a warning.
    Advisory,
    /// Probably true, which is enough to fail a check but not to stop a deploy.
    Likely,
    /// The objects show it.
    #[default]
    Shown,
    /// The API server will refuse the change, whatever the verdict.
    Refused,
    /// Data is deleted, and the object is marked as protected.
    Protected,
}

/// Whether the object had the problem before the change.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Age {
    #[default]
    New,
    Old,
}

/// What makes the problem bite.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Trigger {
    #[default]
    LaterEvent,
    ThisChange,
}

impl Facts {
    /// Whether the change neither brings the problem nor sets it off.
    pub fn is_dormant(&self) -> bool {
        (self.age, self.trigger) == (Age::Old, Trigger::LaterEvent)
    }
}

impl Finding {
    /// Whether it says that the API server will refuse the change.
    pub fn is_refused(&self) -> bool {
        self.facts.evidence == Evidence::Refused
    }

    /// Whether the object had the problem before the change.
    pub fn is_old(&self) -> bool {
        self.facts.age == Age::Old
    }

    /// Whether the change itself makes the problem bite, and not some later event.
    pub fn is_set_off(&self) -> bool {
        self.facts.trigger == Trigger::ThisChange
    }

    /// Whether each deploy of its release meets the problem, even one that leaves the object's manifest as it was.
    pub fn recurs(&self) -> bool {
        self.facts.recurs
    }

    /// Whether it is about a step down that is harmless if it undoes an upgrade which failed.
    pub fn may_be_rollback(&self) -> bool {
        self.facts.may_be_rollback
    }

    pub(crate) fn new(rule: &'static Rule, object: &Object, field: Field, message: String) -> Self {
        Self {
            rule,
            severity: rule.severity.unwrap_or(Severity::Warning),
            object: object.id(),
            field,
            message,
            label: String::new(),
            related: None,
            fix: Fix::default(),
            size: None,
            facts: Facts { fails: rule.fails, ..Facts::default() },
        }
    }

    pub(crate) fn label(mut self, label: impl Into<String>) -> Self {
        self.label = label.into();
        self
    }

    pub(crate) fn related(mut self, object: &Object, field: impl Into<Field>, label: impl Into<String>) -> Self {
        self.related = Some(Related { object: object.id(), field: field.into(), label: label.into() });
        self
    }

    pub(crate) fn advice(mut self, advice: impl Into<String>) -> Self {
        self.fix.advice = advice.into();
        self
    }

    /// Shows the advised edit to this finding's object: some fields, each with its value as YAML. `when` may be empty.
    pub(crate) fn yaml(mut self, when: &str, settings: &[(Field, &str)]) -> Self {
        self.fix.yaml = (!settings.is_empty()).then(|| to_paste(&self.object, when, settings));
        self
    }

    /// Puts a migration first, in a sentence without its full stop.
    pub(crate) fn leading_with_migration(mut self, lead: &'static str) -> Self {
        self.fix.lead = Some(lead);
        self
    }

    pub(crate) fn plan(mut self, steps: impl IntoIterator<Item = FixStep>) -> Self {
        self.facts.plan = steps.into_iter().collect();
        self.fix.commands = self.facts.plan.commands();
        self
    }

    pub(crate) fn edits(mut self, edits: impl IntoIterator<Item = Edit>) -> Self {
        self.fix.edits.extend(edits);
        self
    }

    pub(crate) fn repair(mut self, repair: Option<Repair>) -> Self {
        self.facts.repair = repair;
        self
    }

    pub(crate) fn key(mut self, key: impl ToString) -> Self {
        self.facts.key = key.to_string();
        self
    }

    pub(crate) fn magnitude(mut self, magnitude: impl Into<i128>) -> Self {
        self.facts.magnitude = magnitude.into();
        self
    }

    pub(crate) fn old_if(mut self, is_old: bool) -> Self {
        self.facts.age = if is_old { Age::Old } else { Age::New };
        self
    }

    pub(crate) fn set_off_if(mut self, is_set_off: bool) -> Self {
        self.facts.trigger = if is_set_off { Trigger::ThisChange } else { Trigger::LaterEvent };
        self
    }

    pub(crate) fn recurring_if(mut self, recurs: bool) -> Self {
        self.facts.recurs = recurs;
        self
    }

    pub(crate) fn rollback_if(mut self, may_be_rollback: bool) -> Self {
        self.facts.may_be_rollback = may_be_rollback;
        self
    }

    pub(crate) fn recurring(self) -> Self {
        self.recurring_if(true)
    }

    /// For a finding that does more, or less, to the deploy than its rule's others.
    pub(crate) fn failing(mut self, fails: Fails) -> Self {
        self.facts.fails = fails;
        self
    }

    pub(crate) fn with_evidence(mut self, evidence: Evidence) -> Self {
        self.facts.evidence = evidence;
        self.severity = match evidence {
            Evidence::Unchecked => Severity::Note,
            Evidence::Advisory => self.severity.min(Severity::Warning),
            Evidence::Likely | Evidence::Shown | Evidence::Refused | Evidence::Protected => self.severity,
        };
        self
    }

    pub(crate) fn advisory(self) -> Self {
        self.with_evidence(Evidence::Advisory)
    }

    pub(crate) fn advisory_if(self, is_advisory: bool) -> Self {
        if is_advisory { self.advisory() } else { self }
    }

    /// For a finding that matters more, or less, than its rule's others.
    pub(crate) fn graded(self, severity: Severity) -> Self {
        Self { severity, ..self }
    }

    pub(crate) fn refused(self) -> Self {
        self.with_evidence(Evidence::Refused)
    }

    pub(crate) fn protected_if(self, is_protected: bool) -> Self {
        if is_protected { self.with_evidence(Evidence::Protected) } else { self }
    }
}

impl Fix {
    /// Where a migration is the best way, a sentence on it without its full stop. The advice is then the way by hand.
    pub fn lead(&self) -> Option<&str> {
        self.lead
    }

    /// The lead, if there is one, and the advice.
    pub(crate) fn in_one_line(&self) -> String {
        self.lead.map_or_else(|| self.advice.clone(), |lead| format!("{lead}. Or do it by hand. {}", self.advice))
    }

    /// Takes the planner's word on whether a migration would work.
    pub(crate) fn offer(&mut self, migration: Option<String>) {
        if migration.is_none() {
            self.lead = None;
        }
        self.migration = migration;
    }

    /// Puts a command with the user's own arguments in [`Self::migration`], and keeps the flags that it needs besides.
    pub fn migrate_by(&mut self, command: &str) {
        self.migration = self.migration.take().map(|suggested| suggested.replacen(MIGRATE, command, 1));
    }
}

/// The lead and the advice, then each command on an indented line of its own.
impl fmt::Display for Fix {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.in_one_line())?;
        self.commands.iter().try_for_each(|command| write!(f, "\n  {command}"))
    }
}
