//! `statewarden migrate`

use std::env;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::builder::NonEmptyStringValueParser;
use clap::{Args as _, Command, FromArgMatches, Parser, Subcommand};
use statewarden::Settings;
use statewarden_planner::migration::{Choices, Mapping};

use crate::config::Config;
use crate::helm::{Helm, Words};
use crate::live::{self, Live};
use crate::migrate::{RunOptions, Session};
use crate::output::today;
use crate::renders::{Reader, Renders};
use crate::{Status, terminal};

const HELM_USAGE: &str = "statewarden migrate helm RELEASE CHART [HELM FLAGS] [OPTIONS]";
const OWN_SWITCHES: [&str; 11] = [
    "--help",
    "-h",
    "--dry-run",
    "--yes",
    "--resume",
    "--abort",
    "--status",
    "--forget",
    "--allow-protected",
    "--allow-new-hostnames",
    "--suspended",
];
const OWN_FLAGS: [&str; 6] = ["--config", "--timeout", "--from", "--from-namespace", "--map", "--copy-image"];

#[derive(clap::Args)]
#[command(disable_help_subcommand = true)]
pub struct Args {
    #[command(subcommand)]
    form: Option<HelmCommand>,
    #[command(flatten)]
    renders: Renders,
    /// The Helm release that will own a new PersistentVolumeClaim (PVC) [default: as the objects' marks and labels show]
    #[arg(long, value_name = "NAME")]
    release: Option<String>,
    /// So that `check --live` can be turned into `migrate` by one word.
    #[arg(long, hide = true)]
    live: bool,
    #[command(flatten)]
    cluster: live::Flags,
    #[command(flatten)]
    common: Common,
}

#[derive(Subcommand)]
enum HelmCommand {
    /// Take the arguments of `helm upgrade` in place of manifests
    #[command(override_usage = HELM_USAGE, disable_help_flag = true)]
    Helm {
        #[arg(allow_hyphen_values = true, trailing_var_arg = true, value_name = "ARGUMENTS")]
        words: Vec<String>,
    },
}

/// Prepare a cluster for a `helm upgrade`. It does not run the upgrade.
///
/// Every argument but the options below goes to `helm upgrade --install --dry-run=server`.
#[derive(Parser)]
#[command(name = "statewarden migrate helm", override_usage = HELM_USAGE, no_binary_name = true)]
struct HelmOptions {
    /// For a release that gets another name: what `helm get manifest` prints for the old one
    #[arg(long, value_name = "PATH")]
    from: Option<PathBuf>,
    /// The namespace of that release, if it is another
    #[arg(long, value_name = "NAMESPACE", requires = "from", value_parser = statewarden_manifests::parse_namespace)]
    from_namespace: Option<String>,
    #[command(flatten)]
    common: Common,
}

#[derive(clap::Args)]
struct Common {
    /// Go on with a migration that was interrupted, or finish one after the deploy
    #[arg(long, group = "task")]
    resume: bool,
    /// Take a migration back, as far as that is possible
    #[arg(long, group = "task")]
    abort: bool,
    /// Show where a migration stands
    #[arg(long, group = "task")]
    status: bool,
    /// Drop the journal of a migration that cannot go on, and list what it leaves
    #[arg(long, group = "task")]
    forget: bool,
    /// Say which workload or PVC takes the place of which, each as Kind/namespace/name or Kind/name; OLD= for none
    #[arg(long = "map", value_name = "OLD=NEW", conflicts_with = "task")]
    mappings: Vec<Mapping>,
    /// The image that copies a volume, with rsync 3.2 or later and BusyBox's programs [default: Alpine with rsync, pinned]
    #[arg(long, value_name = "IMAGE", conflicts_with = "task", value_parser = NonEmptyStringValueParser::new())]
    copy_image: Option<String>,
    #[command(flatten)]
    options: RunOptions,
    /// Move volumes out of PVCs that have the label statewarden/protect
    #[arg(long)]
    allow_protected: bool,
    /// Change hostnames under a program that keeps them in its data
    #[arg(long)]
    allow_new_hostnames: bool,
    /// Take it that a Flux or Argo CD which cannot be read from here is suspended
    #[arg(long)]
    suspended: bool,
    #[command(flatten)]
    config: Config,
}

pub fn run(args: Args) -> Result<Status> {
    if let Some(HelmCommand::Helm { words }) = &args.form {
        return match with_helm_as_a_path() {
            Some(args) => run(args),
            None => run_for_helm(Words::new(&[flags_before_helm(words.len()), words.clone()].concat())),
        };
    }
    let Args { renders, common, cluster, release, .. } = args;
    let paths = if common.is_about_a_journal() { Vec::new() } else { renders.paths(&[])? };
    let live = Live::connect(&(&cluster).into())?;
    let session = Session { live: &live, options: &common.options, cluster };
    if common.is_about_a_journal() {
        return common.take_up(&session, renders.namespace.as_deref());
    }
    let mut settings = common.config.load()?;
    settings.kube_version = live.version();
    let reader = Reader::new(renders.namespace(Some(&live)), &settings)?;
    let job = renders.job(&paths, &reader, Some(&live), settings)?;
    session.begin(&job, &Choices { release, ..common.choices(&job.settings) }, |_| Ok(()))
}

/// After a flag, `helm` may also be a folder of manifests. It is if all the paths in that reading exist.
fn with_helm_as_a_path() -> Option<Args> {
    let command = Args::augment_args(Command::new("migrate")).args_conflicts_with_subcommands(true);
    let matches = command.try_get_matches_from(env::args_os().skip(1)).ok()?;
    if !matches.get_many::<PathBuf>("paths")?.all(|path| path.exists()) {
        return None;
    }
    Args::from_arg_matches(&matches).ok().filter(|args| args.form.is_none())
}

/// What stands between `migrate` and `helm`, which means what it would among the `following` words.
fn flags_before_helm(following: usize) -> Vec<String> {
    let mut words: Vec<_> = env::args_os().skip(2).map(|word| word.to_string_lossy().into_owned()).collect();
    words.truncate(words.len() - following);
    words.truncate(words.iter().rposition(|word| word == "helm").unwrap_or_default());
    words
}

fn run_for_helm(mut words: Words) -> Result<Status> {
    // Helm would refuse it, but is not run for a journal, which would then be looked for in another cluster.
    ensure!(words.take_values(&["--context"])?.is_empty(), "with `helm`, name the context by --kube-context");
    let HelmOptions { from, from_namespace, common } =
        HelmOptions::parse_from(words.take_own(&OWN_SWITCHES, &OWN_FLAGS)?);
    let mut helm = Helm::new(words)?;
    let target = helm.target();
    let live = helm.connect()?;
    let session = Session { live: &live, options: &common.options, cluster: target.flags };
    if common.is_about_a_journal() {
        return common.take_up(&session, helm.namespace().as_deref());
    }
    let plan = helm.plan(live.version())?;
    let namespace = plan.namespace(&live);
    let mut job = plan.job(&live, common.config.load()?);
    match (from, &plan.first_install_of) {
        (Some(from), _) => {
            job.deployed =
                Reader::new(from_namespace.as_deref().unwrap_or(namespace), &job.settings)?.read_deployed(&[from])?
        }
        (None, Some(names)) => terminal::note(helm.explain_absence(names, namespace)?),
        (None, None) => {}
    }
    let choices = Choices {
        release: plan.release.clone(),
        release_namespace: Some(namespace.to_owned()),
        ..common.choices(&job.settings)
    };
    session.begin(&job, &choices, |proposal| plan.ensure_refusal_is_for(proposal.adopted.iter()))
}

impl Common {
    fn is_about_a_journal(&self) -> bool {
        self.resume || self.abort || self.status || self.forget
    }

    fn take_up(&self, session: &Session, namespace: Option<&str>) -> Result<Status> {
        let Some(journal) = session.journal(namespace)? else { return Ok(Status::Clean) };
        if self.abort {
            session.abort(journal)
        } else if self.forget {
            session.forget(&journal)
        } else if self.status || self.options.dry_run {
            session.status(journal)
        } else {
            session.resume(journal)
        }
    }

    fn choices(&self, settings: &Settings) -> Choices {
        let today = today();
        Choices {
            protected: self.allow_protected,
            new_hostnames: self.allow_new_hostnames,
            suspended: self.suspended,
            mappings: self.mappings.clone(),
            copy_image: self.copy_image.clone(),
            waivers: settings.waivers.iter().filter(|waiver| !waiver.has_expired(&today)).cloned().collect(),
            ..Choices::default()
        }
    }
}
