//! Which workloads and claims take the place of which in an upgrade, and whether their data can follow.
//!
//! A finding names `statewarden migrate` by the same answers from which that plans its steps.

mod claim_pair;
mod claim_use;
mod continuity;
mod given_up;
mod mapping;
mod need;
mod offer;
mod operated;
mod pairing;
mod shared_claim;
mod workloads;

pub(crate) use self::offer::Offers;
pub use self::{
    claim_pair::{ClaimPair, Transfer},
    claim_use::ClaimUse,
    given_up::GivenUp,
    mapping::{InvalidMapping, Mapping, flags_to_give_up},
    need::{Need, ensure_old_server_is_deployed},
    operated::OperatedGrowth,
    pairing::Pairing,
    shared_claim::SharedClaim,
    workloads::{Succession, is_planned_for},
};
pub use crate::rules::{Dump, Postgres};

/// Why a migration cannot begin or go on, and what to do about it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Halt(pub String);
