//! Migrations through the crate's public API, on a simulated cluster.

mod journals;
mod proofs;
mod proposals;
mod support;
