//! `statewarden scan`

use anyhow::{Result, ensure};
use statewarden::{Cluster, Kind, Object};
use statewarden_manifests::{locate, parse_namespace, scan};

use crate::Status;
use crate::config::Config;
use crate::live::{Flags, Live};
use crate::output::{Output, Report};

/// Of other kinds, but for the resources of operators, rules judge only changes.
const SCANNED: [Kind; 11] = [
    Kind::Deployment,
    Kind::StatefulSet,
    Kind::DaemonSet,
    Kind::ReplicaSet,
    Kind::Job,
    Kind::CronJob,
    Kind::Rollout,
    Kind::Pod,
    Kind::Claim,
    Kind::Volume,
    Kind::Autoscaler,
];

#[derive(clap::Args)]
pub struct Args {
    /// The namespace to scan [default: the context's]
    #[arg(short, long, value_parser = parse_namespace)]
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
    let lists: Vec<_> = SCANNED
        .into_iter()
        .chain(Kind::ALL.iter().copied().filter(|kind| kind.has_operator() && live.serves(*kind)))
        .filter_map(|kind| live.list(kind, if kind.is_namespaced() { scope } else { None }).found())
        .collect();
    let mut stored = lists.concat();
    stored.retain(|object| scope.is_none_or(|namespace| is_within(object, namespace)));
    let findings = locate(scan(&stored, &live, &settings), &[]);
    let report = live.conclude(Report { findings, objects: stored.len(), is_grouped: true, ..Report::default() })?;
    ensure!(!lists.is_empty(), "nothing was scanned: {}", report.notes.join("; "));
    args.output.print(&report.waiving(&stored, &settings))
}

/// A volume belongs to the namespace of the claim that it has or had.
fn is_within(object: &Object, namespace: &str) -> bool {
    object.kind() != Some(Kind::Volume) || object.to_value()["spec"]["claimRef"]["namespace"] == namespace
}
