//! Migrations through the crate's public API, on a simulated cluster.

mod copies;
mod journals;
mod proofs;
mod proposals;
mod site;
mod support;
