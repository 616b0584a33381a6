//! How long the pods of a renamed StatefulSet are down, with the controllers at their default pace.

use std::time::{Duration, Instant};

use anyhow::Result;
use serde_json::json;
use statewarden_e2e::control_plane::ControlPlane;

use super::objects::{edited, set};
use super::site::{Site, Tool};

const RUNS: usize = 5;

#[test]
#[ignore = "a benchmark: `make bench` runs it"]
fn one_replica_and_eight() -> Result<()> {
    let plane = Box::leak(Box::new(ControlPlane::start_at_default_pace()?));
    for replicas in [1, 8] {
        let mut runs = (0..RUNS).map(|_| measure(plane, replicas)).collect::<Result<Vec<_>>>()?;
        let mut median = |part: usize| {
            runs.sort_by_key(|run| run[part]);
            runs[RUNS / 2][part].as_secs_f64()
        };
        println!(
            "{replicas} replicas: migrate takes {:.1} s, and the pods are back after {:.1} s",
            median(0),
            median(1)
        );
    }
    Ok(())
}

/// From the start of `migrate` to its end, and to when the new pods are ready.
fn measure(plane: &'static ControlPlane, replicas: i64) -> Result<[Duration; 2]> {
    let edits = [("/spec/replicas", json!(replicas)), ("/spec/podManagementPolicy", json!("Parallel"))];
    let mut site =
        Site::in_namespace(plane.namespace("downtime")?, Tool::ServerSide, &[edited(set("db", "data"), &edits)])?;
    let (volumes, start) = (site.mounted()?, Instant::now());
    site.want(&[edited(set("store", "data"), &edits)])?.migrate(&[])?;
    let migrated = start.elapsed();
    site.deploy()?;
    site.pods()?;
    let is_back = start.elapsed();
    site.take_up("--resume")?;
    site.ensure_settled_on(&volumes).map(|()| [migrated, is_back])
}
