//! `statewarden check`

use std::path::PathBuf;

use anyhow::{Result, ensure};
use statewarden::KubeVersion;
use statewarden_manifests::InputError;

use crate::ask_server::ServerCheckFlags;
use crate::config::Config;
use crate::input::{self, Input};
use crate::job::Job;
use crate::live::{self, Live};
use crate::output::Output;
use crate::renders::{Reader, Renders};
use crate::{Status, fix, terminal};

/// One fix can uncover another, and a second run of `--fix` must find nothing left to do.
const FIX_PASSES: usize = 4;

#[derive(clap::Args)]
#[command(mut_group("cluster", |flags| flags.requires("live")))]
pub struct Args {
    #[command(flatten)]
    renders: Renders,
    /// Objects that exist but are not part of the release, such as PVCs and StorageClasses (repeatable)
    #[arg(long, value_name = "PATH")]
    with: Vec<PathBuf>,
    /// Read what is deployed, and PVCs and StorageClasses, from the cluster
    #[arg(long)]
    live: bool,
    #[command(flatten)]
    ask_server: ServerCheckFlags,
    #[command(flatten)]
    cluster: live::Flags,
    /// The API server's version [default: 1.34, or with --live the server's]
    #[arg(long, value_name = "X.Y[.Z]")]
    kube_version: Option<KubeVersion>,
    /// Make the safe fixes in the files, then report what is left
    #[arg(long)]
    fix: bool,
    #[command(flatten)]
    config: Config,
    #[command(flatten)]
    output: Output,
}

pub fn run(args: &Args) -> Result<Status> {
    let paths = args.renders.paths(&args.with)?;
    ensure!(!args.fix || !paths.iter().any(|path| input::is_stdin(path)), "--fix edits files, not standard input");

    let mut settings = args.config.load()?;
    let live = args.live.then(|| Live::connect(&(&args.cluster).into())).transpose()?;
    settings.kube_version = args.kube_version.or(live.as_ref().map(Live::version)).unwrap_or(settings.kube_version);
    let reader = Reader::new(args.renders.namespace(live.as_ref()), &settings)?;
    let mut job = args.renders.job(&paths, &reader, live.as_ref(), settings)?;
    job.existing = reader.read(&args.with);
    let write_errors = if args.fix { fix_files(&mut job, || reader.read(&paths)) } else { Vec::new() };
    let migration = terminal::command("migrate", [args.renders.words(&paths), args.cluster.words()].concat());
    let mut report = job.report(args.ask_server.server_check(live.as_ref())).migrating_by(&migration);
    report.errors.extend(write_errors);
    if let Some(live) = live {
        report = live.conclude(report)?;
    }
    args.output.print(&report)
}

/// Fixes and rereads the new render, and returns the files that could not be written.
fn fix_files(job: &mut Job, read_again: impl Fn() -> Input) -> Vec<InputError> {
    if !job.errors().is_empty() {
        terminal::warning("nothing was fixed, as some input could not be read");
        return Vec::new();
    }
    let mut outcome = fix::Outcome::default();
    for _ in 0..FIX_PASSES {
        let mut findings = job.findings();
        findings.retain(|finding| !job.settings.waivers.iter().any(|waiver| waiver.covers(finding)));
        outcome = fix::apply(&job.new, &findings);
        if !outcome.wrote {
            break;
        }
        job.new = read_again();
    }
    outcome.refused.iter().for_each(terminal::warning);
    outcome.errors
}
