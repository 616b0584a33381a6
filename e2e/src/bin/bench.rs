//! Times the bundle against a guest that does nothing and one that only parses. docs/performance.md has the method.

use std::{
    env,
    path::Path,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use statewarden::Policy;
use statewarden_e2e::{
    examples::Decision,
    host::{Host, Module},
    samples::{healthy, large},
};

const BATCHES: usize = 5;
const ROUNDS_PER_BATCH: usize = 1000;
const LARGE_RUNS: usize = 15;

fn main() -> Result<()> {
    let folder = env::args_os().nth(1).context("usage: bench FOLDER, which holds noop.wasm and baseline.wasm")?;
    let noop = Module::load(&Path::new(&folder).join("noop.wasm"))?;
    let baseline = Module::load(&Path::new(&folder).join("baseline.wasm"))?;

    compare([&noop, &baseline, Module::built(Policy::All)])?;
    time_large_requests()?;
    println!("\nModules (target: at most 1,500 KiB)");
    for &policy in Policy::ALL {
        println!("  {:<20} {:>5} KiB", policy.name(), Module::built(policy).size() / 1024);
    }
    Ok(())
}

fn compare(modules: [&Module; 3]) -> Result<()> {
    let request = healthy::statefulset_update();
    let hosts = modules.map(Host::new);
    for host in &hosts {
        let response = host.validate(&request)?.response;
        ensure!(Decision::of(&response) == Decision::Allowed, "a guest objects to the healthy request: {response:?}");
    }

    let payload = hosts[0].payload(&request)?;
    let mut batches = (0..BATCHES).map(|_| interleave(&hosts, &payload)).collect::<Result<Vec<_>>>()?;
    batches.sort_by(|a, b| share_of_baseline(a).total_cmp(&share_of_baseline(b)));
    let [lowest, middle, highest] = [0, BATCHES / 2, BATCHES - 1].map(|index| &batches[index]);

    println!("A healthy StatefulSet update of {} bytes, instantiation included", payload.len());
    for ((name, module), time) in ["no-op", "baseline", "bundle"].iter().zip(modules).zip(middle) {
        println!("  {name:<20} {:>5} KiB {:>7} µs", module.size() / 1024, time.as_micros());
    }
    println!(
        "  (bundle - no-op) / (baseline - no-op) = {:.2}, from {:.2} to {:.2} over {BATCHES} batches; target: under 1",
        share_of_baseline(middle),
        share_of_baseline(lowest),
        share_of_baseline(highest),
    );
    Ok(())
}

/// The median time of each guest. They take turns, in a new order each round, so that noise falls on all alike.
fn interleave(hosts: &[Host; 3], payload: &[u8]) -> Result<[Duration; 3]> {
    let mut times = [const { Vec::new() }; 3];
    let mut order = [0, 1, 2];
    for _ in 0..ROUNDS_PER_BATCH {
        fastrand::shuffle(&mut order);
        for guest in order {
            let start = Instant::now();
            hosts[guest].call_validate(payload)?.0?;
            times[guest].push(start.elapsed());
        }
    }
    Ok(times.map(median))
}

fn share_of_baseline(times: &[Duration; 3]) -> f64 {
    let [noop, baseline, bundle] = times.map(|time| time.as_secs_f64());
    (bundle - noop) / (baseline - noop)
}

fn time_large_requests() -> Result<()> {
    let samples = [
        ("2 MiB request", large::at_the_body_limit(large::deployment_with_claims(&["ReadWriteOnce"])?)),
        ("200 claims", large::deployment_with_claims(&["ReadWriteMany"; 200])?),
        ("5,000 pods", large::among_pods(5000)?),
        ("5,000 Events", large::among_events(5000)?),
    ];
    println!("\nLarge requests through the bundle, the host's own work included");
    for (name, sample) in samples {
        let host = sample.host();
        let evaluation = host.validate(&sample.request)?;
        let time = median_time(&host, &sample.request)?;
        let (decision, reads) = (Decision::of(&evaluation.response), evaluation.calls.len());
        println!("  {name:<20} {:>5} ms   {decision}, reads: {reads}", time.as_millis());
    }
    Ok(())
}

fn median_time(host: &Host, request: &Value) -> Result<Duration> {
    let run = |_| {
        let start = Instant::now();
        host.validate(request).map(|_| start.elapsed())
    };
    Ok(median((0..LARGE_RUNS).map(run).collect::<Result<_>>()?))
}

fn median(mut times: Vec<Duration>) -> Duration {
    times.sort();
    times[times.len() / 2]
}
