//! Holds the table of engines against the real programs, from conda-forge. See `histories.txt`.

mod bson;
mod prediction;
mod programs;
mod volume;

use anyhow::{Context, Result, bail, ensure};
use statewarden::Severity;

use self::{
    programs::EngineRelease,
    volume::{Start, Store, Volume},
};

const HISTORIES: &str = include_str!("histories.txt");

#[test]
fn the_table_agrees_with_a_few_quick_histories() -> Result<()> {
    run(groups().take(1))
}

#[test]
#[ignore = "slow: `make test-engines` runs it"]
fn the_table_agrees_with_every_other_history() -> Result<()> {
    run(groups().skip(1))
}

fn groups() -> impl Iterator<Item = &'static str> {
    HISTORIES.split("\n\n").filter(|group| !group.starts_with('#'))
}

fn run<'a>(groups: impl Iterator<Item = &'a str>) -> Result<()> {
    let (only, mut failures) = (std::env::var("STATEWARDEN_HISTORY").unwrap_or_default(), Vec::new());
    for group in groups {
        let store = Store::new()?;
        for history in group.lines().filter(|history| history.contains(&only)) {
            let result = live_through(history, &store);
            println!("{history}: {}", if result.is_ok() { "agrees" } else { "DISAGREES" });
            failures.extend(result.err().map(|error| format!("{history}: {error:#}")));
        }
    }
    ensure!(failures.is_empty(), "{}", failures.join("\n\n"));
    Ok(())
}

fn live_through(history: &str, store: &Store) -> Result<()> {
    let (releases, end) = history.rsplit_once(' ').context("a history needs an end")?;
    let releases: Vec<_> = releases.split(' ').map(EngineRelease::parse).collect::<Result<_>>()?;
    let [earlier @ .., old, new] = releases.as_slice() else { bail!("a history needs two versions") };

    let volume = Volume::new(store)?;
    for (position, release) in earlier.iter().chain([old]).enumerate() {
        if let Start::Exited(log) = volume.run(release, position == 0)? {
            bail!("{release} exited before the last step:\n{log}");
        }
    }
    let predicted = prediction::of(old, new)?;
    match (end, volume.run(new, false)?) {
        ("opens", Start::Opened) => {
            ensure!(predicted.severity < Some(Severity::Error), "false error: {}", predicted.message)
        }
        ("refuses", Start::Exited(log)) => {
            ensure!(predicted.severity == Some(Severity::Error), "no error, but: {}\n{log}", predicted.message);
            ensure!(log.contains(predicted.symptom()), "{}, but it said:\n{log}", predicted.message);
        }
        ("depends", Start::Exited(_)) => {
            ensure!(predicted.severity == Some(Severity::Warning), "{}", predicted.message)
        }
        (_, Start::Exited(log)) => bail!("it exited:\n{log}"),
        (_, Start::Opened) => bail!("it opened the data"),
    }
    let is_failed_rollback = end != "opens" && earlier.last().is_some_and(|first| first.to_string() == new.to_string());
    ensure!(
        !is_failed_rollback || prediction::of(new, old)?.severity.is_some(),
        "no warning that there is no way back"
    );
    Ok(())
}
