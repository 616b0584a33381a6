//! Carries out what the library plans: shows it, asks, checks, and keeps a journal while it runs.

mod journal;
mod preflight;
mod question;
mod runner;

use std::cmp::Ordering;
use std::collections::BTreeSet;
use std::fmt::Display;
use std::time::Duration;

use anyhow::{Result, anyhow, bail};
use statewarden::Kind;
use statewarden::migration::{Consent, Migration, Proposal};

use self::journal::Journal;
use self::runner::Stop;
use crate::Status;
use crate::job::Job;
use crate::live::{Flags, Live};
use crate::output::Output;
use crate::terminal::{self, printable};

/// How a run deals with its user.
#[derive(clap::Args)]
pub struct Manner {
    /// Show the plan and check it, but change nothing
    #[arg(long, conflicts_with = "yes")]
    pub dry_run: bool,
    /// Do not ask first
    #[arg(long)]
    yes: bool,
    /// How long to wait at any one step
    #[arg(long, value_name = "TIME", default_value = "10m", value_parser = humantime::parse_duration)]
    timeout: Duration,
}

pub struct Session<'a> {
    pub live: &'a Live,
    pub manner: &'a Manner,
    /// For the commands that it prints.
    pub cluster: Flags,
}

impl<'a> Session<'a> {
    /// `vet` may turn the proposal down for reasons of the caller's own.
    pub fn begin(&self, job: &Job, consent: &Consent, vet: impl FnOnce(&Proposal) -> Result<()>) -> Result<Status> {
        if !job.errors().is_empty() {
            job.errors().iter().for_each(terminal::error);
            bail!("nothing was changed, as some input could not be read");
        }
        self.ensure_none_is_open(job)?;
        let mut proposal = self.live.afresh(|_| job.proposal(consent))?;
        vet(&proposal)?;
        if self.is_opposed(job, &mut proposal)? {
            say("Nothing was changed.")?;
            return Ok(Status::Findings);
        }
        if proposal.migrations.is_empty() {
            say("Nothing to migrate.")?;
            if job.deployed.is_blank() {
                terminal::note(
                    "a renamed workload shows only beside the render that is deployed: give that with --from",
                );
            }
            return Ok(Status::Clean);
        }
        if let Some(status) = self.unless_agreed(&proposal.migrations, &proposal.warnings, true)? {
            return Ok(status);
        }
        for migration in proposal.migrations {
            let mut journal = Journal::new(self.live.writer(), migration);
            journal.take()?;
            self.run(journal)?;
        }
        Ok(Status::Clean)
    }

    /// The journal of a namespace. Says so if there is none.
    pub fn journal(&self, namespace: Option<&str>) -> Result<Option<Journal<'a>>> {
        let name = namespace.unwrap_or(self.live.namespace());
        let journal = Journal::read(self.live.writer(), name)?;
        if journal.is_none() {
            say(format!("No migration is under way in namespace {name}."))?;
        }
        if journal.is_none() && namespace.is_none() {
            // This is only a hint, and few may list every Secret.
            for other in self.live.writer().namespaces_with_secret(journal::NAME).unwrap_or_default() {
                terminal::note(format!("there is one in namespace {other}: pass -n {other}"));
            }
        }
        Ok(journal)
    }

    pub fn status(&self, journal: &Journal) -> Result<Status> {
        let migration = &journal.migration;
        say(format!("The {} in namespace {}:", noun(migration), migration.namespace()))?;
        for (position, step) in migration.steps().enumerate() {
            let mark = match position.cmp(&migration.done()) {
                Ordering::Less => "done",
                Ordering::Equal => "next",
                Ordering::Greater => "",
            };
            say(format!("  {mark:4}  {step}"))?;
        }
        if journal.is_held() {
            say("\nA run is at work on it, or was cut off.")?;
        }
        say(format!("\n{}", self.ways_on(migration)))?;
        Ok(Status::Clean)
    }

    pub fn resume(&self, mut journal: Journal) -> Result<Status> {
        self.ensure_ready(&journal.migration)?;
        journal.take()?;
        self.run(journal)
    }

    pub fn abort(&self, mut journal: Journal) -> Result<Status> {
        if !journal.migration.is_reversal() {
            let reversal = self.live.afresh(|live| journal.migration.reversed(live))??;
            journal.migration = reversal.migration;
            self.ensure_ready(&journal.migration)?;
            let migrations = std::slice::from_ref(&journal.migration);
            if let Some(status) = self.unless_agreed(migrations, &reversal.warnings, reversal.disturbs_pods)? {
                return Ok(status);
            }
            journal.take()?;
            return self.run(journal);
        }
        if self.manner.dry_run { self.status(&journal) } else { self.resume(journal) }
    }

    /// Halfway through one migration, the cluster shows a state that no other should be planned from.
    fn ensure_none_is_open(&self, job: &Job) -> Result<()> {
        let objects = job.new.manifests.objects().iter();
        let stateful =
            objects.filter(|object| matches!(object.kind(), Some(Kind::Claim | Kind::Deployment | Kind::StatefulSet)));
        let writer = self.live.writer();
        for namespace in stateful.map(|object| object.namespace()).collect::<BTreeSet<_>>() {
            if writer.may("get", Kind::Secret, namespace, Some(journal::NAME))?
                && let Some(Journal { migration, .. }) = Journal::read(writer, namespace)?
            {
                bail!(
                    "a {} is under way in namespace {namespace}, and has to end first.\n{}",
                    noun(&migration),
                    self.ways_on(&migration)
                );
            }
        }
        Ok(())
    }

    /// Says what stands in the way of a proposal, and returns whether anything does.
    fn is_opposed(&self, job: &Job, proposal: &mut Proposal) -> Result<bool> {
        let mut report = self.live.conclude(job.report_of(std::mem::take(&mut proposal.findings)))?;
        report.notes.clear();
        let mut objections: Vec<_> = proposal.refusals.iter().map(ToString::to_string).collect();
        if !report.findings.is_empty() {
            Output::TEXT.print(&report)?;
            objections.push(
                "No migration mends that, and the deploy would fail or lose data. Mend it or waive it first."
                    .to_owned(),
            );
        }
        if objections.is_empty() {
            objections = preflight::objections(proposal, self.live.writer())?;
        }
        objections.iter().for_each(terminal::error);
        Ok(!objections.is_empty())
    }

    fn ensure_ready(&self, migration: &Migration) -> Result<()> {
        self.live.afresh(|live| migration.ensure_undisturbed(live))??;
        preflight::missing_permissions(migration, self.live.writer())?.map_or(Ok(()), |missing| Err(anyhow!(missing)))
    }

    /// Shows the plan. Returns how the run ends, unless it is to go ahead.
    fn unless_agreed(&self, migrations: &[Migration], warnings: &[String], must_ask: bool) -> Result<Option<Status>> {
        for migration in migrations {
            say(format!("The {} in namespace {}:", noun(migration), migration.namespace()))?;
            for (position, step) in migration.steps().enumerate() {
                say(format!("{:>4}. {step}", position + 1))?;
            }
            say("")?;
        }
        warnings.iter().try_for_each(|warning| say(format!("* {warning}")))?;
        if self.manner.dry_run {
            say("\nThis was a dry run: nothing was changed.")?;
            return Ok(Some(Status::Clean));
        }
        if must_ask && !self.manner.yes && !question::ask()? {
            say("Nothing was changed.")?;
            return Ok(Some(Status::Findings));
        }
        say("").map(|()| None)
    }

    fn run(&self, mut journal: Journal) -> Result<Status> {
        let stop = runner::run(&mut journal, self.live, self.manner.timeout);
        let migration = &journal.migration;
        match stop {
            Err(error) => bail!(
                "{error:#}\nThe {} has stopped, and no volume was deleted.\n{}",
                noun(migration),
                self.ways_on(migration)
            ),
            Ok(Stop::AtDeploy) => say(format!("\n{}", self.ways_on(migration))),
            Ok(Stop::AtEnd) if migration.is_reversal() => say("\nThe migration has been taken back."),
            Ok(Stop::AtEnd) if migration.includes_deploy() => say("\nThe migration is finished."),
            Ok(Stop::AtEnd) => say(format!("\nThe migration is finished. {}", way_to_deploy(migration))),
        }?;
        Ok(Status::Clean)
    }

    /// What the user can do with a migration that has not ended.
    fn ways_on(&self, migration: &Migration) -> String {
        let command = |task: &str| {
            let words = [task, "-n", migration.namespace()].map(str::to_owned);
            terminal::command("migrate", words.into_iter().chain(self.cluster.words()))
        };
        let (resume, abort) = (command("--resume"), command("--abort"));
        if migration.is_reversal() {
            return format!("To go on with it:\n  {abort}");
        }
        let lead = if migration.awaits_deploy() {
            format!(
                "{}\nThe volumes stay retained until, once that has gone well, you finish:",
                way_to_deploy(migration)
            )
        } else {
            "To go on:".to_owned()
        };
        format!("{lead}\n  {resume}\nTo go back:\n  {abort}")
    }
}

fn way_to_deploy(migration: &Migration) -> String {
    let commands: String = migration.resumptions().map(|command| format!("\n  {command}")).collect();
    if commands.is_empty() {
        "Now deploy as usual.".to_owned()
    } else {
        format!("Now deploy, with the change in Git:{commands}")
    }
}

fn noun(migration: &Migration) -> &'static str {
    if migration.is_reversal() { "way back" } else { "migration" }
}

/// Lines on standard output. They hold names from manifests and from the journal.
fn say(text: impl Display) -> Result<()> {
    terminal::print(|out| text.to_string().split('\n').try_for_each(|line| writeln!(out, "{}", printable(line))))
}
