//! One module for each subcommand, with its `Args` and its `run`.

pub mod check;
pub mod completions;
pub mod eval;
pub mod explain;
pub mod helm;
pub mod migrate;
pub mod repo;
pub mod rules;
pub mod scan;
