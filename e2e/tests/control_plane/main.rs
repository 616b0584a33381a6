//! The rules against a real Kubernetes control plane. `docs/testing.md` says what is real and what is simulated.

mod advice;
mod cli;
mod containers;
mod differential;
mod harness;
mod migrate;
mod reading;
mod scenarios;
