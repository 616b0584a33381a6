//! Questions about the cluster that several rules ask.

mod affinity;
mod class;
mod holders;
pub(crate) mod operator;
mod rwo;
mod series;
mod volumes;

pub(crate) use class::{can_expand, class_of, shipped_class_of};
pub(crate) use holders::{holders_of, holds, warning_against_stopping};
pub(crate) use rwo::{Contention, RwoMount, worst_rwo_mount};
pub(crate) use series::{MOST_CLAIMS, claims_in};
pub(crate) use volumes::{retains_series, retention_of};
