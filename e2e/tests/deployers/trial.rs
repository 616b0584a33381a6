//! Plays a scenario, or its fix, under the real deployer.

use std::collections::{BTreeMap, BTreeSet};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;
use statewarden_e2e::control_plane::{Resource, name_of, text};

use crate::lab::Lab;
use crate::outcome::{Deploy, Outcome, Snapshot};
use crate::repository::{Repository, commands_in};
use crate::scenario::{Commit, FixStep, Scenario};

const ROUND: Duration = Duration::from_millis(500);
/// How long nothing must change where all say that they are done. Another controller may be about to react.
const QUIET_WHEN_DONE: Duration = Duration::from_secs(3);
/// And where they do not, as nothing but time shows that something hangs.
const QUIET_OTHERWISE: Duration = Duration::from_secs(20);
const PATIENCE: Duration = Duration::from_secs(400);

/// The outcome of each commit after the first.
pub fn play(lab: &Lab, scenario: &Scenario, name: &str) -> Result<Vec<Outcome>> {
    let mut trial = Trial::begin(lab, scenario, name)?;
    let mut outcomes = Vec::new();
    for commit in &scenario.commits[1..] {
        let before = trial.mark();
        trial.deploy(commit)?;
        outcomes.push(trial.outcome_since(&before));
    }
    trial.retire()?;
    Ok(outcomes)
}

/// The outcome where `repo` stops the last commit, and its author does as it says.
pub fn follow_fix(lab: &Lab, scenario: &Scenario, name: &str) -> Result<Option<Outcome>> {
    let Some(fix) = &scenario.fix else { return Ok(None) };
    let (change, earlier) = scenario.change()?;
    let mut trial = Trial::begin(lab, scenario, name)?;
    earlier[1..].iter().try_for_each(|commit| trial.deploy(commit))?;
    let renders = lab.scratch.path().join(format!("{name}-renders"));
    let verdict = trial.repository.judge(change, &["--out", &renders.to_string_lossy()])?;
    let before = trial.mark();
    for step in &fix.steps {
        match step {
            FixStep::Printed => trial.run_commands_in(&verdict.advice())?,
            FixStep::Change => trial.deploy(change)?,
            FixStep::Commit(commit) => trial.deploy(commit)?,
            FixStep::Run(line) => lab.shell(&trial.repository.named(line))?.success().map(drop)?,
            FixStep::Migrate => {
                let command = verdict.errors().find_map(|finding| finding["migrate"].as_str());
                trial.migrate(
                    command.with_context(|| format!("no error names migrate: {}", verdict.summary()))?,
                    change,
                )?;
            }
        }
    }
    trial.wake_and_settle()?;
    let outcome = trial.outcome_since(&before);
    trial.retire()?;
    Ok(Some(outcome))
}

struct Trial<'a> {
    lab: &'a Lab<'a>,
    scenario: &'a Scenario,
    name: &'a str,
    repository: Repository,
    commit: String,
    /// The unit that has not yet seen the commit.
    held: Option<String>,
    seen: State,
    /// Every image that has run since the last call to `mark`.
    started: BTreeSet<String>,
}

#[derive(Debug, Default, PartialEq)]
struct State {
    snapshot: Snapshot,
    /// By path.
    units: BTreeMap<String, Deploy>,
}

impl<'a> Trial<'a> {
    fn begin(lab: &'a Lab, scenario: &'a Scenario, name: &'a str) -> Result<Self> {
        let repository = Repository::new(lab.scratch.path(), scenario, name)?;
        repository.edit(&scenario.commits[0])?;
        let commit = repository.commit()?;
        let root = repository.folder.join(lab.controller.root_file());
        lab.shell(&format!("kubectl apply --filename {}", root.display()))?.success()?;
        let mut trial = Self {
            lab,
            scenario,
            name,
            repository,
            commit,
            held: None,
            seen: State::default(),
            started: BTreeSet::new(),
        };
        trial.settle()?;
        let is_deployed = trial.seen.snapshot.has_data_in_use() && trial.seen.deploy() <= Deploy::Waits;
        ensure!(is_deployed, "the first commit did not deploy: {}", trial.messages()?);
        Ok(trial)
    }

    fn deploy(&mut self, commit: &Commit) -> Result<()> {
        if self.scenario.root_is_late {
            self.hold_root(true)?;
        }
        self.repository.edit(commit)?;
        self.commit = self.repository.commit()?;
        self.wake_and_settle()?;
        if self.scenario.root_is_late {
            self.hold_root(false)?;
        }
        // The next interval, at which a unit reads its ConfigMaps and its own new policy.
        self.wake_and_settle()
    }

    fn migrate(&mut self, command: &str, change: &Commit) -> Result<()> {
        let command = format!("{command} --namespace {} --yes", self.name);
        let refusal = self.lab.shell(&command)?.failure()?;
        self.run_commands_in(&(refusal.stdout + &refusal.stderr))?;
        let prepared = self.lab.shell(&command)?.success()?;
        self.deploy(change)?;
        self.run_commands_in(&(prepared.stdout + &prepared.stderr))?;
        self.wake_and_settle()?;
        let end =
            self.lab.shell(&format!("statewarden migrate --resume --namespace {} --yes", self.name))?.success()?;
        commands_in(&(end.stdout + &end.stderr)).iter().try_for_each(|line| self.lab.shell(line)?.success().map(drop))
    }

    fn run_commands_in(&self, message: &str) -> Result<()> {
        let commands = commands_in(message);
        ensure!(!commands.is_empty(), "there is no command in: {message}");
        commands.iter().try_for_each(|line| self.lab.shell(line)?.success().map(drop))
    }

    fn hold_root(&mut self, is_held: bool) -> Result<()> {
        let root = format!("{}-root", self.name);
        let units = self.units()?;
        let (resource, unit) = units.iter().rfind(|(_, unit)| name_of(unit) == root).context("the root is gone")?;
        let path = path_of(*resource, unit);
        self.lab.plane.api().patch(&path, &self.lab.controller.hold(is_held))?;
        self.held = is_held.then_some(path);
        Ok(())
    }

    fn wake_and_settle(&mut self) -> Result<()> {
        self.patch_units(|resource| self.lab.controller.wake(resource))?;
        self.settle()
    }

    /// Units that have failed would keep trying.
    fn retire(self) -> Result<()> {
        if self.seen.deploy() != Deploy::Done {
            eprintln!("{} ends with: {}", self.scenario.name(), self.messages()?);
        }
        self.patch_units(|_| self.lab.controller.hold(true))
    }

    fn patch_units(&self, patch: impl Fn(Resource) -> Value) -> Result<()> {
        for (resource, unit) in self.units()? {
            let reply = self.lab.plane.api().send("PATCH", &path_of(resource, &unit), &patch(resource))?;
            ensure!(reply.is_success() || reply.code == 404, "{}", reply.message());
        }
        Ok(())
    }

    fn settle(&mut self) -> Result<()> {
        let (start, mut quiet) = (Instant::now(), Duration::ZERO);
        while start.elapsed() < PATIENCE {
            // Rounds are counted, as they grow longer on a busy machine.
            thread::sleep(ROUND);
            let now = self.state()?;
            quiet = if now == self.seen { quiet + ROUND } else { Duration::ZERO };
            self.started.extend(now.snapshot.images.iter().cloned());
            self.seen = now;
            let is_done = self.seen.deploy() == Deploy::Done && !self.seen.snapshot.is_changing;
            if self.seen.deploy() != Deploy::Busy && quiet >= if is_done { QUIET_WHEN_DONE } else { QUIET_OTHERWISE } {
                return Ok(());
            }
        }
        bail!("it did not settle: {}", self.messages()?)
    }

    fn state(&self) -> Result<State> {
        let (units, mirror) = (self.units()?, self.lab.look()?);
        let progress = |(resource, unit): &(Resource, Value)| {
            (path_of(*resource, unit), self.lab.controller.progress(&mirror, unit, &self.commit).0)
        };
        let units = units.iter().map(progress).filter(|(path, _)| self.held.as_ref() != Some(path)).collect();
        Ok(State { snapshot: Snapshot::of(&mirror, self.name), units })
    }

    fn units(&self) -> Result<Vec<(Resource, Value)>> {
        let mirror = self.lab.look()?;
        let all = self.lab.controller.resources().iter();
        let all = all.flat_map(|&resource| mirror.all(resource).map(move |unit| (resource, unit)));
        let own = all.filter(|(_, unit)| name_of(unit).contains(self.name));
        Ok(own.map(|(resource, unit)| (resource, unit.clone())).collect())
    }

    fn messages(&self) -> Result<String> {
        let (units, mirror) = (self.units()?, self.lab.look()?);
        let line = |(_, unit): &(Resource, Value)| {
            let (deploy, message) = self.lab.controller.progress(&mirror, unit, &self.commit);
            (deploy != Deploy::Done)
                .then(|| format!("\n  {} {}: {deploy:?}: {message}", text(&unit["kind"]), name_of(unit)))
        };
        Ok(units.iter().filter_map(line).collect())
    }

    /// The state against which the next outcome is told.
    fn mark(&mut self) -> Snapshot {
        self.started.clear();
        self.seen.snapshot.clone()
    }

    fn outcome_since(&self, before: &Snapshot) -> Outcome {
        self.seen.snapshot.outcome_since(before, self.seen.deploy(), &self.started)
    }
}

impl State {
    fn deploy(&self) -> Deploy {
        match self.units.values().copied().max().unwrap_or(Deploy::Done) {
            Deploy::Busy if self.snapshot.has_doomed_volume() => Deploy::Hangs,
            worst => worst,
        }
    }
}

fn path_of(resource: Resource, unit: &Value) -> String {
    resource.object(text(&unit["metadata"]["namespace"]), name_of(unit))
}
