//! How much one finding counts. The promise never to make things worse is kept here, for every rule.

use super::leniency::{is_controlled, is_restore, keeps_dependents};
use crate::{
    Action, Change, Finding, Settings, Severity,
    finding::{Age, Evidence},
    settings::OnUnknown,
};

/// What one finding does to a request.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Outcome {
    Deny,
    Repair,
    Warn,
}

/// A finding's severity once the settings and its history are taken into account.
pub(crate) fn severity(finding: &Finding, settings: &Settings) -> Severity {
    let (facts, chosen) = (&finding.facts, settings.chosen(finding.rule));
    let could_fail = chosen == Some(Action::Deny) || finding.rule.severity == Some(Severity::Error);
    let severity = match facts.evidence {
        Evidence::Unchecked if settings.on_unknown == OnUnknown::Deny && could_fail => Severity::Error,
        Evidence::Unchecked | Evidence::Advisory => finding.severity,
        Evidence::Protected => Severity::Error,
        Evidence::Likely | Evidence::Shown | Evidence::Refused if chosen == Some(Action::Deny) => Severity::Error,
        Evidence::Likely | Evidence::Shown | Evidence::Refused => finding.severity,
    };
    let is_softened = (chosen == Some(Action::Warn) && facts.evidence != Evidence::Protected) || facts.is_dormant();
    if is_softened { severity.min(Severity::Warning) } else { severity }
}

pub(crate) fn outcome(finding: &Finding, change: &Change, settings: &Settings) -> Outcome {
    let (facts, action) = (&finding.facts, settings.action(finding.rule));
    // An audit's report shows nothing but denials.
    if change.is_stored() {
        return if severity(finding, settings) == Severity::Error { Outcome::Deny } else { Outcome::Warn };
    }
    let left_to_controller = is_controlled(change) && !finding.rule.binds_controllers;
    if left_to_controller || keeps_dependents(change) || (is_restore(change) && facts.evidence != Evidence::Refused) {
        return Outcome::Warn;
    }
    if action == Action::Mutate && facts.repair.is_some() && !facts.is_dormant() {
        return Outcome::Repair;
    }
    let is_enforced = matches!(action, Action::Deny | Action::Mutate);
    let is_denied = match facts.evidence {
        Evidence::Unchecked => is_enforced && settings.on_unknown == OnUnknown::Deny,
        Evidence::Advisory | Evidence::Likely => false,
        Evidence::Shown | Evidence::Refused => is_enforced,
        Evidence::Protected => true,
    };
    if is_denied && facts.age == Age::New { Outcome::Deny } else { Outcome::Warn }
}
