//! Playing an operator's scenarios, and comparing or recording what happens.

use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::{env, thread};

use anyhow::{Result, ensure};
use statewarden_e2e::control_plane::run;
use statewarden_e2e::isolation::{find_or_skip, with_loopback_only};

use crate::lab::Lab;
use crate::operator::Operator;
use crate::record::{Record, Scenario, Seen};
use crate::trial;

/// They mostly wait.
const AT_ONCE: usize = 12;

/// The whole of an operator's test.
pub fn check(operator: &dyn Operator) -> Result<()> {
    let name = operator.name();
    let Some((program, source)) = program_and_source(operator)? else { return Ok(()) };
    let mut record = Record::read(name)?;
    let words = env::var("STATEWARDEN_ONLY").unwrap_or_default();
    record.scenarios.retain(|scenario| words.split(',').any(|word| format!("{name}/{}", scenario.name).contains(word)));
    if record.scenarios.is_empty() {
        return Ok(());
    }
    with_loopback_only(|| {
        let lab = Lab::start(operator, &program, &source, &record.resource)?;
        let (version, results) = (version_of(&lab, &source)?, play_all(&lab, &record));
        eprintln!("{name} is at {version}, and was recorded at {}", record.version);
        let mut failures: Vec<_> = record.scenarios.iter().collect();
        let seen_in = |scenario: &Scenario| results.iter().find(|(played, _)| *played == scenario.name);
        if is_set("STATEWARDEN_RECORD") {
            Record::rewrite(name, &version, &results)?;
            failures.retain(|scenario| seen_in(scenario).is_none());
        } else {
            failures.retain(|scenario| seen_in(scenario).is_none_or(|(_, seen)| *seen != scenario.recorded()));
        }
        let names: Vec<_> = failures.iter().map(|scenario| scenario.name.as_str()).collect();
        ensure!(
            names.is_empty(),
            "{} of {} scenarios failed: {}",
            names.len(),
            record.scenarios.len(),
            names.join(", ")
        );
        Ok(())
    })
}

/// If either is missing, says that the test is skipped.
pub fn program_and_source(operator: &dyn Operator) -> Result<Option<(PathBuf, PathBuf)>> {
    let name = operator.name();
    let Some([program]) = find_or_skip(name, [operator.program()])? else { return Ok(None) };
    let variable = format!("STATEWARDEN_{}_SOURCE", name.to_uppercase().replace('-', "_"));
    let source = env::var_os(&variable).map(PathBuf::from).filter(|folder| folder.is_dir());
    if source.is_none() {
        eprintln!("SKIPPED: {name}, as {variable} names no folder");
    }
    Ok(source.map(|source| (program, source)))
}

/// Goes on past a scenario that cannot be played, which it reports and leaves out.
fn play_all<'a>(lab: &Lab, record: &'a Record) -> Vec<(&'a str, Seen)> {
    let queue = Mutex::new(record.scenarios.iter());
    let next = || queue.lock().expect("no test has panicked").next();
    let play = |scenario: &'a Scenario| {
        let name = format!("{}/{}", lab.operator.name(), scenario.name);
        let played = trial::play(lab, &record.resource, scenario);
        let (seen, story) = played.inspect_err(|error| eprintln!("FAILED {name}: {error:#}\n")).ok()?;
        if seen != scenario.recorded() {
            eprintln!("CHANGED {name}: {:?}\n{story}", seen.outcome);
        } else {
            eprint!("played {name}: {:?}\n{}", seen.outcome, if is_set("STATEWARDEN_VERBOSE") { &story } else { "" });
        }
        Some((scenario.name.as_str(), seen))
    };
    thread::scope(|scope| {
        let work = || std::iter::from_fn(next).filter_map(play).collect::<Vec<_>>();
        let workers: Vec<_> = (0..AT_ONCE).map(|_| scope.spawn(work)).collect();
        workers.into_iter().flat_map(|worker| worker.join().expect("no test has panicked")).collect()
    })
}

/// Of the source, as a program that is built without its makers' flags does not know its own.
fn version_of(lab: &Lab, source: &Path) -> Result<String> {
    let described = run(lab.plane.command("git")?.current_dir(source).args(["describe", "--tags", "--exclude=*/*"]))?;
    let version = described.stdout.trim().trim_start_matches(|letter: char| !letter.is_ascii_digit());
    Ok(if version.is_empty() { "unknown" } else { version }.to_owned())
}

fn is_set(variable: &str) -> bool {
    env::var(variable).is_ok_and(|value| !value.is_empty())
}
