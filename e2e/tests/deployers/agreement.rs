//! Holds `repo` against a scenario's record. It needs no server.

use anyhow::{Context, Result, bail, ensure};

use crate::outcome::{Deploy, Outcome, STARTED_EMPTY};
use crate::repository::{Repository, Verdict, commands_in};
use crate::scenario::{Fix, FixStep, Scenario};

pub fn check(scenario: &Scenario) -> Result<()> {
    let (record, folder) = (scenario.record()?, tempfile::tempdir()?);
    ensure!(record.outcomes.len() + 1 == scenario.commits.len(), "its record is of other commits");
    let repository = Repository::new(folder.path(), scenario, "test")?;
    let mut last = None;
    for (pair, outcome) in scenario.commits.windows(2).zip(&record.outcomes) {
        repository.edit(&pair[0])?;
        repository.commit()?;
        let verdict = repository.judge(&pair[1], &[])?;
        ensure_agrees(scenario, &verdict, outcome).with_context(|| verdict.summary())?;
        last = Some(verdict);
    }
    let verdict = last.context("it needs two commits")?;
    let finds_it = match &scenario.finds {
        Some(rule) => verdict.errors().any(|finding| finding["rule"] == rule.as_str()),
        None => verdict.status != 1,
    };
    ensure!(finds_it, "it should find {:?}: {}", scenario.finds, verdict.summary());
    match (&scenario.fix, &record.fixed) {
        (Some(fix), Some(fixed)) => check_fix(scenario, &repository, fix, &verdict, fixed),
        (Some(_), None) => bail!("its fix has no record"),
        (None, _) if commands_in(&verdict.advice()).is_empty() => Ok(()),
        (None, _) => bail!("no fix follows the commands in: {}", verdict.advice()),
    }
}

fn ensure_agrees(scenario: &Scenario, verdict: &Verdict, outcome: &Outcome) -> Result<()> {
    match (outcome.harm(), verdict.status) {
        (Some(_), 1) => Ok(()),
        (Some(harm), _) => bail!("{harm}, and repo has no error"),
        (None, 2) if outcome.deploy == Deploy::DoesNotRender => Ok(()),
        (None, _) if outcome.deploy == Deploy::DoesNotRender => bail!("it did not render, and repo does not say so"),
        (None, 0) => Ok(()),
        (None, 1) if scenario.stricter.is_some() => Ok(()),
        (None, _) => bail!("nothing went wrong, and repo fails"),
    }
}

/// The fix is the one that is printed, it did no harm, and `repo` lets its commits through.
fn check_fix(
    scenario: &Scenario,
    repository: &Repository,
    fix: &Fix,
    verdict: &Verdict,
    fixed: &Outcome,
) -> Result<()> {
    ensure!(verdict.advice().contains(&fix.says), "the fix does not say {:?}: {}", fix.says, verdict.summary());
    let (harm, expected) = (fixed.harm(), fix.starts_empty.then_some(STARTED_EMPTY));
    ensure!(harm == expected, "after the fix, {}: {}", harm.unwrap_or("no pod starts empty"), verdict.summary());
    for step in &fix.steps {
        let commit = match step {
            FixStep::Change => scenario.change()?.0,
            FixStep::Commit(commit) => commit,
            // Git cannot see what is done in the cluster, so the commits after that need a waiver.
            FixStep::Printed | FixStep::Run(_) | FixStep::Migrate => break,
        };
        let is_before_commands = fix.steps.iter().any(|step| matches!(step, FixStep::Printed));
        let verdict = repository.judge(commit, &[])?;
        ensure!(verdict.status == 0 || is_before_commands, "repo fails a commit of its own fix: {}", verdict.summary());
        repository.edit(commit)?;
        repository.commit()?;
    }
    Ok(())
}
