//! `statewarden eval`

use std::path::PathBuf;

use anyhow::Result;
use statewarden::{NoCluster, Policy, admit};
use statewarden_manifests::{Index, parse_review};

use crate::config::Config;
use crate::input::{self, Input};
use crate::{Status, output, terminal};

#[derive(clap::Args)]
pub struct Args {
    /// An AdmissionReview or the bare request in one, or - for standard input
    #[arg(value_name = "REVIEW.json")]
    review: PathBuf,
    /// The module to answer as; `statewarden` holds every rule
    #[arg(long, value_name = "NAME", default_value_t = Policy::All)]
    policy: Policy,
    /// The whole cluster (repeatable). Without it there is no cluster, as in a bare `kwctl run`
    #[arg(long, value_name = "PATH")]
    with: Vec<PathBuf>,
    #[command(flatten)]
    config: Config,
}

pub fn run(args: &Args) -> Result<Status> {
    input::ensure_stdin_once(args.with.iter().chain([&args.review]))?;
    let settings = args.config.load()?;
    let review = parse_review(&input::name_of(&args.review), &input::read_text(&args.review)?)?;
    let cluster = Input::read(&args.with, &review.namespace, &|_| false);
    if !cluster.errors.is_empty() {
        cluster.errors.iter().for_each(terminal::error);
        return Ok(Status::CouldNotRun);
    }
    let verdict = if args.with.is_empty() {
        admit(&review.request, args.policy, &NoCluster, &settings)
    } else {
        let cluster: Index = cluster.manifests.objects().iter().cloned().collect();
        admit(&review.request, args.policy, &cluster, &settings)
    };
    let response = review.respond(verdict);
    terminal::print(|out| output::write_json(out, &serde_json::to_string(&response)?))?;
    Ok(Status::Clean)
}
