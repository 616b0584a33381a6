//! `statewarden scan`

use anyhow::{Result, ensure};
use clap::builder::NonEmptyStringValueParser;
use statewarden::{Cluster, Kind, Rule};
use statewarden_manifests::{locate, scan};

use crate::Status;
use crate::config::Config;
use crate::live::{Flags, Live};
use crate::output::{Output, Report};

/// Rules judge only changes to these, and to the custom resources of all but prometheus-operator.
const NOTHING_TO_FIND: &[Kind] = &[Kind::Pod, Kind::ReplicaSet, Kind::Service, Kind::Namespace, Kind::Definition];

#[derive(clap::Args)]
pub struct Args {
    /// The namespace to scan [default: the context's]
    #[arg(short, long, value_parser = NonEmptyStringValueParser::new())]
    namespace: Option<String>,
    /// Scan every namespace
    #[arg(short = 'A', long, conflicts_with = "namespace")]
    all_namespaces: bool,
    #[command(flatten)]
    cluster: Flags,
    #[command(flatten)]
    config: Config,
    #[command(flatten)]
    output: Output,
}

pub fn run(args: &Args) -> Result<Status> {
    let mut settings = args.config.load()?;
    let live = Live::connect(&(&args.cluster).into())?;
    settings.kube_version = live.version();
    let namespace = args.namespace.clone().unwrap_or_else(|| live.namespace().to_owned());
    let scope = (!args.all_namespaces).then_some(namespace.as_str());
    if scope.is_some() {
        ensure!(!live.lacks_namespace(&namespace)?, "the cluster has no namespace {namespace:?}");
    }

    let live = live.listing(scope);
    let lists: Vec<_> = scanned_kinds().filter_map(|kind| live.list(kind, scope).found()).collect();
    let stored = lists.concat();
    let findings = locate(scan(&stored, &live, &settings), &[]);
    let report = live.conclude(Report { findings, objects: stored.len(), ..Report::default() })?;
    ensure!(!lists.is_empty(), "nothing was scanned: {}", report.notes.join("; "));
    args.output.print(&report.waiving(&stored, &settings))
}

fn scanned_kinds() -> impl Iterator<Item = Kind> {
    let is_judged = |kind: &Kind| {
        Rule::all().any(|rule| rule.severity.is_some() && rule.watches.iter().any(|watch| watch.kind == *kind))
    };
    let has_faults_at_rest = |kind: &Kind| {
        !NOTHING_TO_FIND.contains(kind) && (!kind.is_custom() || kind.group() == Kind::Prometheus.group())
    };
    Kind::ALL.iter().copied().filter(is_judged).filter(has_faults_at_rest)
}
