//! The library through its public API.

mod cases;
mod compatibility;
mod declarations;
mod live;
mod lookups;
mod migrations;
mod promises;
mod proofs;
mod requests;
mod settings;
mod support;
mod upgrades;
