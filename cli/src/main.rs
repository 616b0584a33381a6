//! The `statewarden` command: reads files, talks to clusters and Helm, and prints findings.

mod ask_server;
mod commands;
mod config;
mod error_search;
mod fix;
mod helm;
mod input;
mod job;
mod live;
mod migrate;
mod output;
mod renders;
mod repo;
mod terminal;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use commands::{check, completions, eval, explain, rules, scan};

/// A large check takes a third longer on the system allocator.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Finds Kubernetes changes that would hang a stateful workload, fail its upgrade halfway or lose its data.
#[derive(Parser)]
#[command(name = "statewarden", version, after_help = "Exit status: 0 clean, 1 findings, 2 could not run.")]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Check a change to a Flux, Argo CD, Helmfile, Kustomize or Helm repository
    Repo(commands::repo::Args),
    /// Check manifests, or the upgrade from one render to the next
    Check(check::Args),
    /// Check what `helm upgrade` would do, without changing the cluster
    Helm(commands::helm::Args),
    /// Prepare a cluster for a deploy that would be refused or leave its data behind
    Migrate(commands::migrate::Args),
    /// Find what is wrong in a cluster now
    Scan(scan::Args),
    /// Answer an admission request, as the Kubewarden modules would
    Eval(eval::Args),
    /// List the rules
    Rules,
    /// Say what a rule finds, why it matters and what to do
    Explain(explain::Args),
    /// Print a completion script for a shell
    Completions(completions::Args),
}

/// How a run ends. The numbers are the exit statuses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Status {
    Clean = 0,
    Findings = 1,
    CouldNotRun = 2,
}

fn main() -> ExitCode {
    let result = match Cli::parse().command {
        Command::Repo(args) => commands::repo::run(&args),
        Command::Check(args) => check::run(&args),
        Command::Helm(args) => commands::helm::run(&args),
        Command::Migrate(args) => commands::migrate::run(args),
        Command::Scan(args) => scan::run(&args),
        Command::Eval(args) => eval::run(&args),
        Command::Rules => rules::run(),
        Command::Explain(args) => explain::run(&args),
        Command::Completions(args) => completions::run(&args),
    };
    let status = result.unwrap_or_else(|error| {
        terminal::error(format!("{error:#}"));
        Status::CouldNotRun
    });
    ExitCode::from(status as u8)
}
