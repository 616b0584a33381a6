//! The library through its public API.

mod cases;
mod compatibility;
mod declarations;
mod live;
mod lookups;
mod operators;
mod promises;
mod requests;
mod settings;
mod support;
mod upgrades;
