//! The states between the base and the head, for a unit to which the parts of a change come one by one.
//!
//! One controller applies a unit's definition while another reads its files, and neither waits.

mod order;
mod plans;
mod refusal;
mod states;

pub(super) use self::states::{Races, find};
pub use self::{
    order::{Arrived, Part},
    plans::Racer,
    states::{Interim, Race},
};
