//! Carries out what the library plans: shows it, asks, checks, and keeps a journal while it runs.

mod guide;
mod journal;
mod preflight;
mod progress;
mod question;
mod runner;

use std::collections::BTreeSet;
use std::fmt::Display;
use std::time::Duration;

use anyhow::{Result, anyhow, bail, ensure};
use statewarden::Kind;
use statewarden_planner::migration::{Choices, Migrations, Proposal, Stage};

use self::guide::noun;
use self::journal::{Journal, Journals};
use self::runner::Stop;
use crate::Status;
use crate::job::Job;
use crate::live::{Flags, Live};
use crate::output::Output;
use crate::terminal::{self, printable};

/// How a run deals with its user.
#[derive(clap::Args)]
pub struct RunOptions {
    /// Show the plan and check it, but change nothing
    #[arg(long, conflicts_with = "yes")]
    pub dry_run: bool,
    /// Do not ask first
    #[arg(long)]
    yes: bool,
    /// How long to wait at any one step, with no progress
    #[arg(long, value_name = "TIME", default_value = "10m", value_parser = humantime::parse_duration)]
    timeout: Duration,
}

pub struct Session<'a> {
    pub live: &'a Live,
    pub options: &'a RunOptions,
    /// For the commands that it prints.
    pub cluster: Flags,
}

impl<'a> Session<'a> {
    /// `vet` may turn the proposal down for reasons of the caller's own.
    pub fn begin(&self, job: &Job, choices: &Choices, vet: impl FnOnce(&Proposal) -> Result<()>) -> Result<Status> {
        if !job.errors().is_empty() {
            job.errors().iter().for_each(terminal::error);
            bail!("nothing was changed, as some input could not be read");
        }
        self.ensure_none_is_open(job)?;
        let mut proposal = self.proposal(job, choices)?;
        vet(&proposal)?;
        if self.report_objections(job, &mut proposal)? {
            say("Nothing was changed.")?;
            return Ok(Status::Findings);
        }
        if proposal.migrations.parts().is_empty() {
            proposal.warnings.iter().try_for_each(|warning| say(format!("* {warning}")))?;
            say(if proposal.warnings.is_empty() {
                "Nothing to migrate."
            } else {
                "\nNo volume is moved: each new PVC starts empty, or from its own source."
            })?;
            if job.deployed.is_empty() {
                terminal::note(
                    "a renamed workload shows only beside the render that is deployed: give that with --from",
                );
            }
            return Ok(Status::Clean);
        }
        guide::show_plan(&proposal.migrations)?;
        if let Some(status) = self.unless_agreed(&proposal.warnings, true)? {
            return Ok(status);
        }
        self.run(Journals::create(self.live.writer(), proposal.migrations)?)
    }

    /// If the server refuses a copy's pod, one that is more like its workload's may do. If none does, the server's words
    /// about the first say the most.
    fn proposal(&self, job: &Job, choices: &Choices) -> Result<Proposal> {
        let proposal = self.live.afresh(|live| job.proposal(live, choices))?;
        if !preflight::refuses_a_pod(&proposal, self.live.writer())? {
            return Ok(proposal);
        }
        for (without_root, with_workloads_resources) in [(false, true), (true, false), (true, true)] {
            let choices = Choices { without_root, with_workloads_resources, ..choices.clone() };
            let other = self.live.afresh(|live| job.proposal(live, &choices))?;
            if other.refusals.is_empty() && !preflight::refuses_a_pod(&other, self.live.writer())? {
                return Ok(other);
            }
        }
        Ok(proposal)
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

    pub fn status(&self, journal: Journal) -> Result<Status> {
        let journals = Journals::beside(journal)?;
        let (now, _, obstacle) = self.live.afresh(|live| journals.migrations.survey(live))?;
        guide::show_progress(&now)?;
        if journals.is_held() {
            say("A run is at work on it, or was cut off.")?;
        }
        obstacle.iter().try_for_each(say)?;
        if self.live.afresh(|live| now.ensure_is_for(live))?.is_ok() {
            say(self.state_and_next_steps(&now))?;
        }
        Ok(Status::Clean)
    }

    pub fn resume(&self, journal: Journal) -> Result<Status> {
        let mut journals = Journals::beside(journal)?;
        if journals.migrations.is_reversal() {
            return self.go_back(journals);
        }
        self.live.afresh(|live| journals.migrations.take_up(live))??;
        self.ensure_permitted(&journals.migrations)?;
        journals.take()?;
        self.run(journals)
    }

    pub fn abort(&self, journal: Journal) -> Result<Status> {
        self.go_back(Journals::beside(journal)?)
    }

    /// Drops one namespace's journal, and changes nothing else.
    pub fn forget(&self, journal: &Journal) -> Result<Status> {
        let namespace = journal.namespace();
        let remains = match journal.migration() {
            Ok(migration) => self.live.afresh(|live| migration.remains(live))??,
            Err(_) => {
                vec!["The journal is damaged. Look for retained volumes and Lost PVCs: statewarden scan".into()]
            }
        };
        say(format!(
            "Without the journal in namespace {namespace}, nothing will finish its migration or take it back."
        ))?;
        if let Some(status) = self.unless_agreed(&remains, true)? {
            return Ok(status);
        }
        journal.forget()?;
        say("The journal has been dropped. Nothing else was changed.").map(|()| Status::Clean)
    }

    fn go_back(&self, mut journals: Journals) -> Result<Status> {
        let reversal = self.live.afresh(|live| journals.migrations.reversed(live))??;
        self.ensure_permitted(&reversal.migrations)?;
        guide::show_plan(&reversal.migrations)?;
        if let Some(status) = self.unless_agreed(&reversal.warnings, reversal.disturbs_pods)? {
            return Ok(status);
        }
        // An answer can take long, and once the way back is in the journal the migration can no longer be finished.
        self.live.afresh(|live| journals.migrations.reversed(live))??;
        journals.migrations = reversal.migrations;
        journals.take()?;
        self.run(journals)
    }

    /// Halfway through one migration, the cluster shows a state that no other should be planned from.
    fn ensure_none_is_open(&self, job: &Job) -> Result<()> {
        let objects = [&job.new, &job.deployed].into_iter().flat_map(|render| render.manifests.objects());
        let stateful =
            objects.filter(|object| matches!(object.kind(), Some(Kind::Claim | Kind::Deployment | Kind::StatefulSet)));
        let writer = self.live.writer();
        for namespace in stateful.map(|object| object.namespace()).collect::<BTreeSet<_>>() {
            if writer.may("get", Kind::Secret, namespace, Some(journal::NAME))?
                && let Some(journal) = Journal::read(writer, namespace)?
            {
                let open = Journals::beside(journal)?.migrations;
                self.live.afresh(|live| open.ensure_is_for(live))??;
                let next_steps = self.state_and_next_steps(&open);
                bail!("a {} is under way in namespace {namespace}, and has to end first.\n{next_steps}", noun(&open));
            }
        }
        Ok(())
    }

    /// Says what stands in the way of a proposal, and returns whether anything does.
    fn report_objections(&self, job: &Job, proposal: &mut Proposal) -> Result<bool> {
        let mut report = self.live.conclude(job.report_of(std::mem::take(&mut proposal.findings)))?;
        report.notes.clear();
        let mut objections: Vec<_> = proposal.refusals.iter().map(ToString::to_string).collect();
        if !report.findings.is_empty() {
            Output::TEXT.print(&report)?;
            objections.push(
                "No migration fixes that: the deploy would still have this error. Fix it or waive it first.".to_owned(),
            );
        }
        if objections.is_empty() {
            objections = preflight::objections(proposal, self.live.writer())?;
        }
        objections.iter().for_each(|objection| terminal::error(self.live.aiming(objection)));
        Ok(!objections.is_empty())
    }

    fn ensure_permitted(&self, migrations: &Migrations) -> Result<()> {
        let missing = preflight::missing_permissions(migrations, self.live.writer())?;
        ensure!(missing.is_empty(), "{}", missing.join("\n"));
        Ok(())
    }

    /// Shows what to mind. Returns how the run ends, unless it is to go ahead.
    fn unless_agreed(&self, warnings: &[String], must_ask: bool) -> Result<Option<Status>> {
        warnings.iter().try_for_each(|warning| say(format!("* {warning}")))?;
        if self.options.dry_run {
            say("\nThis was a dry run: nothing was changed.")?;
            return Ok(Some(Status::Clean));
        }
        if must_ask && !self.options.yes && !question::ask()? {
            say("Nothing was changed.")?;
            return Ok(Some(Status::Findings));
        }
        say("").map(|()| None)
    }

    fn run(&self, mut journals: Journals) -> Result<Status> {
        let stop = runner::run(&mut journals, self.live, self.options.timeout);
        let migrations = &journals.migrations;
        let stop = stop.map_err(|error| {
            let (noun, next_steps) = (noun(migrations), self.state_and_next_steps(migrations));
            let error = self.live.aiming(&format!("{error:#}"));
            anyhow!("{error}\nThe {noun} has stopped, and no volume was deleted.\n{next_steps}")
        })?;
        say("")?;
        self.loose_ends(migrations)
            .iter()
            .try_for_each(|loose_end| say(format!("* {}", self.live.aiming(loose_end))))?;
        say(match stop {
            Stop::AtDeploy => self.next_steps(migrations, Stage::AtDeploy),
            Stop::AtEnd => self.ending(migrations),
        })?;
        Ok(Status::Clean)
    }
}

/// Lines on standard output. They hold names from manifests and from the journal.
fn say(text: impl Display) -> Result<()> {
    terminal::print(|out| text.to_string().split('\n').try_for_each(|line| writeln!(out, "{}", printable(line))))
}
