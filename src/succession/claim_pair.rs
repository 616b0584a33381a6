//! An old claim or claim template, and the new one that takes its place.

use std::collections::BTreeSet;

use super::{Halt, claim_use::ClaimUse, mapping::flags_to_give_up};
use crate::{Kind, Object, context::Context};

/// Where some data is, and where the new pods will look for it. A claim template that keeps its name has one too.
pub struct ClaimPair<'a> {
    /// Before the deploy.
    pub from: ClaimUse<'a>,
    /// After it.
    pub to: ClaimUse<'a>,
    /// What becomes of the data.
    pub transfer: Transfer,
    /// The claims of a template that the user has given up one by one.
    pub except: BTreeSet<String>,
}

/// What becomes of the data of a [`ClaimPair`].
#[derive(Clone, Copy, PartialEq)]
pub enum Transfer {
    /// The claims keep their names.
    Stays,
    /// The volumes go to claims with other names.
    Moves,
    /// The new claims are restored or cloned, or name a volume of their own.
    HasOwnSource,
    /// The user wants the new claims as they are.
    IsGivenUp,
}

impl ClaimPair<'_> {
    /// The name under which the new pods look for this claim's data. One claim can take only the first pod's.
    pub fn successor_of(&self, claim: &str) -> Option<String> {
        match (&self.from.series, &self.to.series) {
            _ if self.except.contains(claim) => None,
            (Some(old), Some(new)) => Some(new.name(old.ordinal_of(claim)?)),
            _ => (claim == self.from.claim).then(|| self.to.claim.clone()),
        }
    }

    /// Fails if the new render goes on using a claim, which would then be left without its volume.
    pub(super) fn ensure_given_up(&self, claim: &str, cx: Context) -> Result<(), Halt> {
        let (release, namespace) = (cx.release(), self.from.namespace());
        let own = self
            .from
            .change
            .workload()
            .filter(|own| self.from.series.is_some() && own.uses(claim))
            .map(|own| own.object);
        let mut users = release.users_of(namespace, claim).iter().filter(|user| release.renders(user)).chain(own);
        let is_rendered = release.change(Kind::Claim, namespace, claim).is_some_and(|change| change.after().is_some());
        let need = match users.next() {
            Some(user) => format!("{user} mounts it in the new render"),
            None if is_rendered => "the new render still has it".to_owned(),
            None => return Ok(()),
        };
        Err(Halt(format!(
            "PVC {claim} cannot give its volume to {}, as {need}. Take it out of that render. Or, if {} is to go \
         without that data:\n  {}",
            self.to.claim,
            self.to.workload.object,
            flags_to_give_up(namespace, [claim.to_owned()])
        )))
    }

    /// Fails for a claim that only its name shows to be the set's, if a new replica would start without it.
    pub fn ensure_no_unlabelled_claim(&self, cx: Context) -> Result<(), Halt> {
        let Some((old, new)) = self.from.series.as_ref().zip(self.to.series.as_ref()) else { return Ok(()) };
        let is_missed = |claim: &&Object| {
            !old.holds(claim) && self.successor_of(claim.name()).is_some_and(|successor| new.has_replica_on(&successor))
        };
        let Some(claim) = cx.release().claims_named_like(self.from.namespace(), old).iter().find(is_missed) else {
            return Ok(());
        };
        let set = self.from.workload.object;
        Err(Halt(format!(
            "{claim} is named like a PVC of {set}, but lacks its labels, so a new replica would start without it. If it is \
         that StatefulSet's, give it the selector's labels or scale the StatefulSet up to it. If it is not, say so:\n  {}",
            flags_to_give_up(claim.namespace(), [claim.name().to_owned()])
        )))
    }
}
