//! `statewarden check`

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use clap::ValueEnum;
use clap::builder::{NonEmptyStringValueParser, PossibleValuesParser, TypedValueParser};
use statewarden::{Applier, Cluster, Deployer, Finding, KubeVersion, Object, Settings, Severity};
use statewarden_manifests::{InputError, Upgrade, check, locate};
use statewarden_render::Patterns;

use crate::config::Config;
use crate::input::{self, Input};
use crate::live::{self, Live};
use crate::output::{Output, Report};
use crate::{Status, fix, terminal};

/// One fix can uncover another, and a second run of `--fix` must find nothing left to do.
const FIX_PASSES: usize = 4;

#[derive(clap::Args)]
#[command(mut_group("cluster", |flags| flags.requires("live")))]
pub struct Args {
    /// Files or folders of YAML or JSON, or - for standard input [default: -]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The render that is deployed now: judge the upgrade from it (repeatable)
    #[arg(long, value_name = "PATH")]
    from: Vec<PathBuf>,
    /// Objects that exist but are not part of the release, such as claims and classes (repeatable)
    #[arg(long, value_name = "PATH")]
    with: Vec<PathBuf>,
    /// Read what is deployed, and claims and classes, from the cluster
    #[arg(long)]
    live: bool,
    #[command(flatten)]
    cluster: live::Flags,
    /// The namespace of objects that name none [default: default, or with --live the context's]
    #[arg(short, long, value_parser = NonEmptyStringValueParser::new())]
    namespace: Option<String>,
    /// The API server's version [default: the newest supported, or with --live the server's]
    #[arg(long, value_name = "X.Y[.Z]")]
    kube_version: Option<KubeVersion>,
    /// The tool that deploys the manifests [default: the settings', or as each object's tracking marks show]
    #[arg(long, value_parser = deployers())]
    deployer: Option<Deployer>,
    /// How the manifests will be applied [default: as the deployer does, or else server]
    #[arg(long, value_enum)]
    apply: Option<Apply>,
    /// Make the safe fixes in the files, then report what is left
    #[arg(long)]
    fix: bool,
    #[command(flatten)]
    config: Config,
    #[command(flatten)]
    output: Output,
}

#[derive(Clone, Copy, ValueEnum)]
enum Apply {
    /// Server-side apply, as in Helm 4 and Flux
    Server,
    /// A three-way merge, as in Helm 3 and plain `kubectl apply`
    Client,
}

fn deployers() -> impl TypedValueParser<Value = Deployer> {
    PossibleValuesParser::new(Deployer::ALL.iter().map(|deployer| deployer.name())).try_map(|name| name.parse())
}

pub fn run(args: &Args) -> Result<Status> {
    let paths = if args.paths.is_empty() { vec![input::piped_stdin()?] } else { args.paths.clone() };
    input::ensure_stdin_once(paths.iter().chain(&args.from).chain(&args.with))?;
    ensure!(!args.fix || !paths.iter().any(|path| input::is_stdin(path)), "--fix edits files, not standard input");

    let mut settings = args.config.load()?;
    settings.deployer = args.deployer.or(settings.deployer);
    let live = args.live.then(|| Live::connect(&(&args.cluster).into())).transpose()?;
    settings.kube_version = args.kube_version.or(live.as_ref().map(Live::version)).unwrap_or(settings.kube_version);
    let namespace = args.namespace.as_deref().or(live.as_ref().map(Live::namespace)).unwrap_or("default");
    let excluded = Patterns::new(settings.exclude.iter().map(String::as_str))?;
    let read = |paths: &[PathBuf]| Input::read(paths, namespace, &|file| is_excluded(file, paths, &excluded));
    let mut job = Job {
        new: read(&paths),
        deployed: read(&args.from),
        existing: read(&args.with),
        second_render: Input::default(),
        live: live.as_ref().map(|live| live as &dyn Cluster),
        applier: match args.apply {
            Some(Apply::Server) => Applier::Server,
            Some(Apply::Client) => Applier::Client,
            None => Applier::Auto,
        },
        settings,
    };
    if job.new.errors.is_empty() && job.new.manifests.objects().is_empty() {
        bail!("no Kubernetes objects in {}", names(&paths));
    }
    // Judging an upgrade as a first install would pass everything that --from is there to catch.
    if !args.from.is_empty() && job.deployed.is_blank() {
        bail!("no Kubernetes objects in {}: for a first install, leave out --from", names(&args.from));
    }
    let write_errors = if args.fix { fix_files(&mut job, || read(&paths)) } else { Vec::new() };
    let mut report = job.report();
    report.errors.extend(write_errors);
    // The process is about to end, and freeing tens of thousands of objects one by one would only delay that.
    std::mem::forget(job);
    if let Some(live) = live {
        report = live.conclude(report)?;
    }
    args.output.print(&report)
}

/// A pattern holds from any folder down to the one that was named, so also for the same files in another checkout.
fn is_excluded(file: &Path, named: &[PathBuf], excluded: &Patterns) -> bool {
    let starts = named.iter().filter(|folder| file.starts_with(folder)).flat_map(|folder| folder.ancestors());
    starts.filter_map(|start| file.strip_prefix(start).ok()).any(|rest| excluded.matches(&rest.to_string_lossy()))
}

fn names(paths: &[PathBuf]) -> String {
    paths.iter().map(|path| input::name_of(path)).collect::<Vec<_>>().join(", ")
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

/// An upgrade to judge, wherever its parts came from.
pub struct Job<'a> {
    pub new: Input,
    pub deployed: Input,
    pub existing: Input,
    pub second_render: Input,
    pub live: Option<&'a dyn Cluster>,
    pub applier: Applier,
    pub settings: Settings,
}

impl Job<'_> {
    /// Judges the upgrade and finds the line of each finding.
    pub fn report(&self) -> Report {
        let manifests = self.inputs().map(|input| &input.manifests);
        self.new.manifests.overridden().iter().for_each(terminal::warning);
        Report {
            findings: locate(self.findings(), &manifests),
            errors: self.errors(),
            objects: self.new.manifests.objects().len(),
            skipped_files: self.inputs().iter().map(|input| input.skipped).sum(),
            ..Report::default()
        }
        .waiving(self.new.manifests.objects(), &self.settings)
    }

    /// Whether a value has changed that a second render would show to be an edit, or to be drawn at random.
    pub fn wants_second_render(&self) -> bool {
        self.findings()
            .iter()
            .any(|finding| finding.rule.id == "init-value-changed" && finding.severity > Severity::Note)
    }

    fn findings(&self) -> Vec<Finding> {
        // An object in a document that could not be read would look removed, and be reported as lost data.
        let is_comparable = |object: &&Object| self.new.errors.is_empty() || self.new.manifests.contains(&object.id());
        let deployed: Vec<_> = self.deployed.manifests.objects().iter().filter(is_comparable).cloned().collect();
        let mut upgrade = Upgrade::new(self.new.manifests.objects());
        upgrade.deployed = &deployed;
        upgrade.existing = self.existing.manifests.objects();
        upgrade.second_render = self.second_render.manifests.objects();
        upgrade.live = self.live;
        upgrade.applier = self.applier;
        check(&upgrade, &self.settings)
    }

    fn errors(&self) -> Vec<InputError> {
        self.inputs().iter().flat_map(|input| &input.errors).cloned().collect()
    }

    fn inputs(&self) -> [&Input; 3] {
        [&self.new, &self.deployed, &self.existing]
    }
}
