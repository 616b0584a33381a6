//! Kubewarden's audit scanner, on what the five reports have left behind in monitor mode.

use anyhow::{Context, Result, ensure};
use statewarden_e2e::control_plane::{Resource, items, run, text};
use statewarden_e2e::process::Scratch;

use crate::container::{self, NAMESPACE};
use crate::installation::Kubewarden;

const CRON_JOBS: Resource = Resource::new("batch/v1", "cronjobs");
const REPORTS: Resource = Resource::new("openreports.io/v1alpha1", "reports");

/// The start of the namespace, the kind and the name of an object, and the rule that it must fail by, if any.
const VERDICTS: [(&str, &str, &str, Option<&str>); 6] = [
    ("multi-attach", "Deployment", "web", Some("[rwo-rollout-deadlock]")),
    ("multi-attach", "PersistentVolumeClaim", "web", None),
    ("frozen-statefulset", "StatefulSet", "db", None),
    ("frozen-statefulset", "PersistentVolumeClaim", "data-db-0", None),
    ("stalled-resize", "PersistentVolumeClaim", "web", Some("[resize-stalled]")),
    ("stalled-resize", "Deployment", "web", None),
];

pub fn assert_reports_the_damage(kubewarden: &Kubewarden) -> Result<()> {
    scan(kubewarden)?;
    let reports = kubewarden.plane.api().list(&REPORTS.path(""))?;
    for report in &reports {
        ensure!(report["summary"]["error"].as_u64().unwrap_or(0) == 0, "the scanner met an error: {report}");
    }
    for (namespace, kind, name, rule) in VERDICTS {
        let report = reports.iter().find(|report| {
            let scope = &report["scope"];
            text(&scope["namespace"]).starts_with(namespace) && scope["kind"] == kind && scope["name"] == name
        });
        let report = report.with_context(|| format!("no report on {kind} {name} in {namespace}"))?;
        let is_right = match (items(&report["results"]), rule) {
            ([result], Some(rule)) => result["result"] == "fail" && text(&result["message"]).contains(rule),
            ([result], None) => result["result"] == "pass",
            _ => false,
        };
        ensure!(is_right, "expected {rule:?} in {report}");
    }
    Ok(())
}

/// Runs the scanner as its CronJob would.
fn scan(kubewarden: &Kubewarden) -> Result<()> {
    let Kubewarden { plane, policy_server, .. } = kubewarden;
    let cron_job = plane.api().get(&CRON_JOBS.object(NAMESPACE, "audit-scanner"))?;
    let (spec, root) = (&cron_job["spec"]["jobTemplate"]["spec"]["template"]["spec"], Scratch::new()?);
    let mut scanner = container::command(plane, "audit-scanner", spec, root.path())?;
    // There is no DNS for the Service's name, which is the only one in its certificate.
    scanner.args([&format!("--policy-server-url=https://{policy_server}"), "--insecure-ssl"]);
    let log = run(&scanner)?.success()?.stderr;
    ensure!(!log.contains(r#""level":"error""#), "the scanner logged an error:\n{log}");
    Ok(())
}
