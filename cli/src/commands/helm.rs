//! `statewarden helm`

use anyhow::Result;
use clap::Parser;
use statewarden::internals::quoted;
use statewarden::{Fix, Severity};
use statewarden_manifests::Source;

use crate::Status;
use crate::config::Config;
use crate::helm::{Helm, Words};
use crate::output::Output;

const USAGE: &str = "statewarden helm RELEASE CHART [HELM FLAGS] [OPTIONS]";
const OWN_FLAGS: [&str; 3] = ["--config", "--format", "--fail-on"];
/// Helm's arguments may hold a password, so they are not repeated.
const MIGRATE: &str = "statewarden migrate helm RELEASE CHART [HELM FLAGS]";
const ONE_RENDER_NOTE: &str = "values came from a stream, so the chart was rendered only once: a password that it draws \
    at random looks like an edit";

/// clap cannot tell Helm's flags from ours, so it hands over every word.
#[derive(clap::Args)]
#[command(override_usage = USAGE, disable_help_flag = true)]
pub struct Args {
    /// What would follow `helm upgrade`, with any of --ask-server, --config, --format and --fail-on
    #[arg(allow_hyphen_values = true, trailing_var_arg = true, value_name = "ARGUMENTS")]
    words: Vec<String>,
}

/// Check what `helm upgrade` would do, without changing the cluster.
///
/// Every argument but the options below goes to `helm upgrade --install --dry-run=server`. HELM_BIN names the Helm
/// to run [default: helm].
#[derive(Parser)]
#[command(name = "statewarden helm", override_usage = USAGE, no_binary_name = true)]
struct Options {
    /// Also send each object to the API server as a dry run, which Helm's own dry run does not
    #[arg(long)]
    ask_server: bool,
    #[command(flatten)]
    config: Config,
    #[command(flatten)]
    output: Output,
}

pub fn run(args: &Args) -> Result<Status> {
    let mut words = Words::new(&args.words);
    let options = take_options(&mut words)?;
    let settings = options.config.load()?;
    let mut helm = Helm::new(words)?;

    let live = helm.connect()?;
    let plan = helm.plan(live.version())?;
    let namespace = plan.namespace(&live);
    let absence = plan.first_install_of.as_deref().map(|names| helm.explain_absence(names, namespace)).transpose()?;
    let (mut job, mut notes) = (plan.job(&live, settings), plan.notes.clone());
    if plan.needs_adoption() {
        job.takes_ownership = false;
        let findings = job.findings();
        let left_over =
            findings.iter().filter(|found| found.rule.id == "hook-left-over" && found.severity == Severity::Error);
        plan.ensure_refusal_is_for(left_over.map(|found| &found.object.name))?;
    }
    if job.wants_second_render() {
        match helm.render_again()? {
            Some(text) => job.second_render = Source::parse("<new>", text, namespace).into(),
            None => notes.push(ONE_RENDER_NOTE.to_owned()),
        }
    }
    let mut report = job.report(options.ask_server.then(|| helm.server_check(&live, &plan))).migrating_by(MIGRATE);
    report.notes.extend(notes);
    if let Some(release) = &plan.release {
        report.findings.iter_mut().for_each(|located| name_release(&mut located.finding.fix, release));
    }
    let mut report = live.conclude(report)?;
    report.notes.extend(absence);
    options.output.print(&report)
}

/// Where no label shows a rule the release's name, its commands read that from a variable.
fn name_release(fix: &mut Fix, release: &str) {
    if fix.commands.iter().any(|command| command.contains("${RELEASE")) {
        fix.commands.insert(0, format!("RELEASE={}", quoted(release)));
    }
}

fn take_options(words: &mut Words) -> Result<Options> {
    Ok(Options::parse_from(words.take_own(&["--help", "-h", "--ask-server"], &OWN_FLAGS)?))
}
