//! `statewarden repo`

use std::{env, path::PathBuf};

use anyhow::{Result, ensure};
use statewarden::{Cluster, KubeVersion, Object};
use statewarden_render::{Comparison, Options, Patterns, Renderer, Repository};

use crate::ask_server::ServerCheckFlags;
use crate::config::Config;
use crate::input::{self, Input};
use crate::live::{self, Live};
use crate::output::{Output, Releases, Report};
use crate::repo::{Allowances, Judge, RepoSettings, list, marks_added, out};
use crate::{Status, terminal};

#[derive(clap::Args)]
#[command(mut_group("cluster", |flags| flags.requires("live")))]
pub struct Args {
    /// The repository, or the folder in it where some of its clusters begin
    #[arg(default_value = ".")]
    path: PathBuf,
    /// The branch or commit that the change will be merged into
    #[arg(long, value_name = "REF", required_unless_present = "list")]
    base: Option<String>,
    /// The commit that has the change [default: the working tree]
    #[arg(long, value_name = "REF")]
    head: Option<String>,
    /// List the clusters and units that are found, and what each reads
    #[arg(long, conflicts_with_all = ["live", "out"])]
    list: bool,
    /// Render every unit, whether or not the change reaches it
    #[arg(long)]
    all: bool,
    /// Write each changed release's two renders to this new folder, as `check` and `migrate` take them
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Objects that only the cluster has, such as StorageClasses, and ConfigMaps with variables (repeatable)
    #[arg(long, value_name = "PATH")]
    with: Vec<PathBuf>,
    /// Read what is deployed, and PersistentVolumeClaims and StorageClasses, from the cluster
    #[arg(long)]
    live: bool,
    #[command(flatten)]
    ask_server: ServerCheckFlags,
    #[command(flatten)]
    cluster: live::Flags,
    /// The API server's version [default: 1.34, or with --live the server's]
    #[arg(long, value_name = "X.Y[.Z]")]
    kube_version: Option<KubeVersion>,
    #[command(flatten)]
    config: Config,
    #[command(flatten)]
    output: Output,
}

pub fn run(args: &Args) -> Result<Status> {
    input::ensure_stdin_once(&args.with)?;
    if let Some(folder) = &args.out {
        out::ensure_empty(folder)?;
    }
    let repository = Repository::open(&args.path)?;
    let base = args.base.as_deref().unwrap_or("HEAD");
    let revisions = repository.revisions(base, args.head.as_deref())?;
    let RepoSettings {
        mut settings,
        local_charts,
        sources,
        roots,
        earlier_roots,
        changes,
        is_from_repository,
        was_excluded,
    } = RepoSettings::read(&args.config, &repository, &revisions)?;
    let live = args.live.then(|| Live::connect(&(&args.cluster).into())).transpose()?;
    settings.kube_version = args.kube_version.or(live.as_ref().map(Live::version)).unwrap_or(settings.kube_version);
    let existing = Input::read(&args.with, "", &|_| false);

    let options = Options {
        excluded: Patterns::new(settings.exclude.iter().map(String::as_str))?,
        // The change may be the one that fixes a pattern.
        was_excluded: Patterns::new(was_excluded.iter().map(String::as_str)).or_else(|_| Patterns::new([]))?,
        local_charts,
        sources,
        roots,
        earlier_roots,
        supplied: existing.manifests.objects(),
        kube_version: settings.kube_version,
        cache: cache_folder(),
        all: args.all,
        progress: &|line| terminal::replace_line(&format!("{:.78}", terminal::printable(line))),
    };
    let renderer = rendering(|| Renderer::new(&repository, &revisions, options))?;
    if args.list {
        if let Some(error) = existing.errors.first() {
            return Err(error.clone().into());
        }
        let listing = rendering(|| renderer.list())?;
        let write = if args.output.is_json() { list::write_as_json } else { list::write };
        return terminal::print(|out| write(out, &listing)).map(|()| Status::Clean);
    }
    let comparison = rendering(|| renderer.compare())?;
    if live.is_some() {
        ensure_one_cluster(&comparison)?;
    }
    let judge = Judge {
        renderer: &renderer,
        comparison: &comparison,
        existing: existing.manifests.objects().iter().map(|object| object.clone().in_namespace("default")).collect(),
        live: live.as_ref().map(|live| live as &dyn Cluster),
        server_check: args.ask_server.server_check(live.as_ref()),
        settings: &settings,
    };
    let (findings, notes) = rendering(|| judge.findings())?;
    let changed = changed_objects(&comparison);
    let mut report = Report {
        findings,
        releases: Some(Releases {
            examined: comparison.examined,
            unchanged: comparison.unchanged,
            not_examined: comparison.failures.len(),
        }),
        paths: comparison.paths.clone(),
        errors: existing.errors.clone(),
        notes: [comparison.notes.clone(), notes].concat(),
        objects: changed.len(),
        settings_changes: changes.into_iter().chain(marks_added(&comparison)).collect(),
        ..Report::default()
    };
    if let Some(live) = &live {
        report = live.conclude(report)?;
    }
    if let Some(folder) = &args.out {
        out::write(folder, &comparison, &mut report)?;
    }
    let report =
        Allowances::read(&revisions.messages, is_from_repository).apply(report, &comparison.failures, &mut settings);
    let mut report = report.waiving(&changed, &settings);
    if comparison.clusters.len() == 1 {
        report.findings.iter_mut().for_each(|located| located.clusters.clear());
    }
    args.output.print(&report)
}

/// Clears the status line afterwards.
fn rendering<T>(work: impl FnOnce() -> T) -> T {
    let result = work();
    terminal::replace_line("");
    result
}

fn ensure_one_cluster(comparison: &Comparison) -> Result<()> {
    let deployed = comparison.clusters.iter().filter(|cluster| cluster.is_deployed && !cluster.is_preview);
    let names: Vec<_> = deployed.map(|cluster| format!("{:?}", cluster.name)).collect();
    ensure!(
        names.len() <= 1,
        "--live reads one cluster, but the change reaches {}: name the folder of one",
        names.join(", ")
    );
    Ok(())
}

fn changed_objects(comparison: &Comparison) -> Vec<Object> {
    let upgrades = comparison.clusters.iter().flat_map(|cluster| &cluster.releases).map(|release| release.upgrade());
    upgrades.filter(|upgrade| upgrade.new != upgrade.deployed).flat_map(|upgrade| upgrade.new).cloned().collect()
}

fn cache_folder() -> Option<PathBuf> {
    let set = env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
    Some(set.or_else(|| Some(env::home_dir()?.join(".cache")))?.join("statewarden"))
}
