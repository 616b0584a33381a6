//! The scenarios in `tests/deployers/`: `repo` against what real Argo CD and Flux did, and those against their record.

mod agreement;
mod argo_cd;
mod controller;
mod flux;
mod git_server;
mod lab;
mod outcome;
mod repository;
mod scenario;
mod trial;

use std::sync::Mutex;
use std::{env, fs, thread};

use anyhow::{Result, ensure};
use statewarden_e2e::isolation::{find_or_skip, with_loopback_only};

use argo_cd::ArgoCd;
use controller::Controller;
use flux::Flux;
use lab::Lab;
use scenario::{Record, Scenario};

#[test]
fn repo_agrees_with_what_argo_cd_did() -> Result<()> {
    check_all(ArgoCd.folder())
}

#[test]
fn repo_agrees_with_what_flux_did() -> Result<()> {
    check_all(Flux.folder())
}

#[test]
#[ignore = "make test-deployers runs it"]
fn argo_cd_does_as_recorded() -> Result<()> {
    with_loopback_only(|| play_all(&ArgoCd))
}

#[test]
#[ignore = "make test-deployers runs it"]
fn flux_does_as_recorded() -> Result<()> {
    match find_or_skip("the scenarios under Flux", flux::PROGRAMS)? {
        Some(_) => with_loopback_only(|| play_all(&Flux)),
        None => Ok(()),
    }
}

fn check_all(folder: &str) -> Result<()> {
    let scenarios = Scenario::all_in(folder)?;
    for_each(&scenarios, 2, |_, scenario| agreement::check(scenario))
}

fn play_all(controller: &dyn Controller) -> Result<()> {
    let scenarios = Scenario::all_in(controller.folder())?;
    if scenarios.is_empty() {
        return Ok(());
    }
    let lab = Lab::start(controller)?;
    let records = env::var("STATEWARDEN_RECORD").is_ok_and(|value| !value.is_empty());
    // They mostly wait.
    for_each(&scenarios, 12, |number, scenario| {
        let outcomes = trial::play(&lab, scenario, &format!("s{number:03}"))?;
        let fixed = trial::follow_fix(&lab, scenario, &format!("f{number:03}"))?;
        let seen = Record { with: lab.versions.clone(), outcomes, fixed };
        eprintln!("played {}", scenario.name());
        if records {
            return Ok(fs::write(&scenario.path, scenario.text_with(&seen)?)?);
        }
        let recorded = scenario.record()?;
        let is_same = (&seen.outcomes, &seen.fixed) == (&recorded.outcomes, &recorded.fixed);
        ensure!(is_same, "the outcome has changed to:\n{}", serde_saphyr::to_string(&seen)?);
        Ok(())
    })
}

/// Goes on past a failure, and reports them all.
fn for_each(
    scenarios: &[Scenario],
    threads: usize,
    test: impl Fn(usize, &Scenario) -> Result<()> + Sync,
) -> Result<()> {
    let (queue, failures) = (Mutex::new(scenarios.iter().enumerate()), Mutex::new(Vec::new()));
    let next = || queue.lock().expect("no test has panicked").next();
    thread::scope(|scope| {
        for _ in 0..threads {
            scope.spawn(|| {
                while let Some((number, scenario)) = next() {
                    if let Err(error) = test(number, scenario) {
                        eprintln!("FAILED {}: {error:#}\n", scenario.name());
                        failures.lock().expect("no test has panicked").push(scenario.name());
                    }
                }
            });
        }
    });
    let failures = failures.into_inner()?;
    ensure!(failures.is_empty(), "{} of {} scenarios failed: {}", failures.len(), scenarios.len(), failures.join(", "));
    Ok(())
}
