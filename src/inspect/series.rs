use std::collections::BTreeMap;

use crate::{Answer, Kind, Object, context::Context, model::ClaimSeries};

/// Beyond this many claims or pods, a list of commands is no help to read.
pub(crate) const MOST_CLAIMS: usize = 50;

/// The claims of a series that exist, those of scaled-down replicas too.
pub(crate) struct ExistingClaims {
    /// By ordinal. One that is in use but cannot be read is taken to exist.
    pub claims: BTreeMap<i64, Answer<Object>>,
    /// Whether it is known that there are no more.
    pub is_complete: bool,
}

/// Stops looking soon after [`MOST_CLAIMS`]. Admission may not list claims, so it asks for each until one is missing.
pub(crate) fn claims_in(series: &ClaimSeries, namespace: &str, cx: Context) -> ExistingClaims {
    let listed = cx.release().claims_of(namespace, series);
    let entry = |claim: &Object| Some((series.ordinal_of(claim.name())?, Answer::Found(claim.clone())));
    let mut existing = ExistingClaims { claims: BTreeMap::new(), is_complete: false };
    existing.claims.extend(listed.filter_map(entry));
    let Some(in_use) = &series.ordinals else { return existing };
    for ordinal in (in_use.start..i64::MAX).take(MOST_CLAIMS + 1) {
        if existing.claims.contains_key(&ordinal) {
            continue;
        }
        match (cx.get(Kind::Claim, namespace, &series.name(ordinal)), in_use.contains(&ordinal)) {
            (Answer::Absent, true) => {}
            (Answer::Found(claim), false) if !series.holds(&claim) => {}
            (answer @ Answer::Found(_), _) | (answer, true) => drop(existing.claims.insert(ordinal, answer)),
            (answer, false) => return ExistingClaims { is_complete: answer == Answer::Absent, ..existing },
        }
    }
    existing
}
