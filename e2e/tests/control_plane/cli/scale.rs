//! The requests of a scan grow with pages, not with objects or namespaces.

use std::ops::Range;

use anyhow::Result;
use serde_json::{Value, json};
use statewarden_e2e::control_plane::{Api, ControlPlane, Resource};

use super::objects::{claim, claim_volume, secret_volume, workload};
use super::relay::Relay;
use super::{FINDINGS, Report, statewarden};

const PAGE: usize = 500;
const APPS_PER_NAMESPACE: usize = 25;
/// Each app adds one Deployment, claim, volume and Secret.
const GROWING_LISTS: usize = 4;

/// Stores apps whose rollouts would hang, which only the claim and its volume together can tell.
fn populate(api: &Api, apps: Range<usize>) -> Result<()> {
    for number in apps {
        let (name, namespace) = (format!("app-{number}"), format!("team-{}", number / APPS_PER_NAMESPACE));
        if number % APPS_PER_NAMESPACE == 0 {
            api.create(&Resource::NAMESPACES.path(""), &json!({"metadata": {"name": namespace}}))?;
        }
        let mut claim = claim(&name, "1Gi");
        claim["spec"]["volumeName"] = json!(name);
        let deployment = workload("Deployment", &name, json!([claim_volume(&name), secret_volume(&name)]));
        api.create(&Resource::VOLUMES.path(""), &volume(&name))?;
        api.create(&Resource::CLAIMS.path(&namespace), &claim)?;
        api.create(&Resource::SECRETS.path(&namespace), &json!({"metadata": {"name": name}}))?;
        api.create(&Resource::DEPLOYMENTS.path(&namespace), &deployment)?;
    }
    Ok(())
}

fn volume(name: &str) -> Value {
    json!({
        "metadata": {"name": name},
        "spec": {
            "accessModes": ["ReadWriteOnce"],
            "capacity": {"storage": "1Gi"},
            "csi": {"driver": "ebs.csi.aws.com", "volumeHandle": name},
        },
    })
}

/// Scans a cluster of each size in turn, and checks that only further pages cost further requests.
fn measure(sizes: &[usize]) -> Result<()> {
    let plane = ControlPlane::start_api_server()?;
    let relay = Relay::start(&plane, "default", None)?;
    let (mut stored, mut fixed_cost) = (0, None);
    for &apps in sizes {
        populate(plane.api(), stored..apps)?;
        stored = apps;
        let report =
            Report::of(FINDINGS, statewarden(&plane, &["scan", "-A"])?.env("KUBECONFIG", relay.kubeconfig.path()))?;
        let (findings, requests) = (report.findings(), relay.take().len());
        println!("{:>5} workloads and claims: {requests} requests, {} findings", 2 * apps, findings.len());

        assert_eq!(report.0["objects"], 3 * apps);
        assert_eq!(findings.len(), apps);
        assert!(findings.iter().all(|finding| finding.starts_with("error rwo-rollout-deadlock")), "{findings:?}");
        let other_requests = requests - GROWING_LISTS * apps.div_ceil(PAGE);
        assert_eq!(*fixed_cost.get_or_insert(other_requests), other_requests);
    }
    Ok(())
}

#[test]
fn a_second_page_costs_one_request_for_each_list() -> Result<()> {
    measure(&[1, PAGE + 1])
}

#[test]
#[ignore = "a benchmark: bench/scan runs it"]
fn five_thousand_workloads_and_claims() -> Result<()> {
    measure(&[25, 250, 2_500])
}
