//! The data that the user has said no successor is to get.

use std::collections::BTreeMap;

use super::pairing::{EMPTY_STARTS, Pairing};
use crate::{
    Change, Finding, ObjectId,
    context::Context,
    rules::{claim_removed, retention_deletes_claims},
};

/// The workloads and claims whose data the user has given up, each with whether that was by `--map`.
pub struct GivenUp(BTreeMap<ObjectId, bool>);

impl GivenUp {
    /// By the mappings and waivers that a pairing has followed.
    pub fn of(pairing: &Pairing, cx: Context) -> Self {
        let mut given_up = BTreeMap::new();
        for (usages, is_mapped) in [(&pairing.waived, false), (&pairing.unmapped, true)] {
            for usage in usages {
                let claims = usage.claims(cx).into_iter().filter_map(|(_, claim)| Some(claim.found()?.id()));
                given_up.extend(claims.chain([usage.workload.object.id()]).map(|id| (id, is_mapped)));
            }
        }
        for pair in pairing.pairs.iter().filter(|pair| !pair.except.is_empty()) {
            let claims = pair.from.claims(cx).into_iter().filter(|(name, _)| pair.except.contains(name));
            let ids = claims.filter_map(|(_, claim)| Some(claim.found()?.id()));
            given_up.extend(ids.chain([pair.from.workload.object.id()]).map(|id| (id, true)));
        }
        Self(given_up)
    }

    /// Whether `--map` gives any up.
    pub fn is_any_mapped(&self) -> bool {
        self.0.values().any(|is_mapped| *is_mapped)
    }

    /// Whether a finding only says what the user has asked for. Only `--map` has the volumes retained for it.
    pub fn excuses(&self, finding: &Finding, change: &Change) -> bool {
        let Some(&is_mapped) = self.0.get(&change.object().id()) else { return false };
        if *finding.rule == claim_removed::RULE {
            return is_mapped;
        }
        if *finding.rule == retention_deletes_claims::RULE {
            return is_mapped && change.after().is_none() && !change.object().is_protected();
        }
        EMPTY_STARTS.contains(&finding.rule)
    }
}
