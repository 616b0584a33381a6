//! The built modules, run in the test host.

mod bad_input;
mod cases;
mod examples;
mod failed_reads;
mod kwctl;
mod large_requests;
mod lookups;
mod packaging;
mod settings;
mod support;
