//! Applies the waivers of the settings.

use serde::Serialize;
use statewarden::{Object, Settings};

use crate::LocatedFinding;

/// A finding that a waiver lets pass. It serialises as the finding, with the waiver's reason.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Waived {
    /// The finding.
    #[serde(flatten)]
    pub finding: LocatedFinding,
    /// Why it does not matter.
    pub reason: String,
}

impl Waived {
    /// For a finding that is waived other than by the settings.
    pub fn new(finding: LocatedFinding, reason: String) -> Self {
        Self { finding, reason }
    }
}

/// Takes the waived findings out of `findings`, and returns them with notes on the settings: on each waiver that had no
/// effect, and on a version of Kubernetes that is too new.
///
/// `today` is a day such as `2027-01-31`. `objects` are searched for annotations that name an unknown rule.
pub fn waive(
    findings: &mut Vec<LocatedFinding>,
    objects: &[Object],
    settings: &Settings,
    today: &str,
) -> (Vec<Waived>, Vec<String>) {
    let is_unused = |waiver: &&statewarden::Waiver| !findings.iter().any(|located| waiver.covers(&located.finding));
    let unused =
        settings.waivers.iter().filter(is_unused).map(|waiver| format!("the waiver of {waiver} matches no finding"));
    let notes = settings
        .kube_version
        .caveat()
        .into_iter()
        .chain(unused)
        .chain(objects.iter().flat_map(Object::unknown_waivers))
        .collect();

    let mut waived = Vec::new();
    for mut located in std::mem::take(findings) {
        let waivers = settings.waivers.iter().filter(|waiver| waiver.covers(&located.finding));
        match waivers.min_by_key(|waiver| waiver.has_expired(today)) {
            Some(waiver) if !waiver.has_expired(today) => {
                waived.push(Waived { finding: located, reason: waiver.reason.clone() })
            }
            expired => {
                let until = expired.and_then(|waiver| waiver.until.as_deref());
                located.finding.message.extend(until.map(|until| format!("; its waiver ended on {until}")));
                findings.push(located);
            }
        }
    }
    (waived, notes)
}
