//! Tells the user where a migration stands, and what to do next.

use std::cmp::Ordering;

use anyhow::Result;
use statewarden_planner::migration::{Migration, Migrations, Stage};

use super::{Session, say};
use crate::terminal;

pub fn show_plan(migrations: &Migrations) -> Result<()> {
    show(migrations, |_, position| format!("{:>4}.", position + 1))
}

pub fn show_progress(migrations: &Migrations) -> Result<()> {
    show(migrations, |part, position| {
        let mark = match position.cmp(&part.done()) {
            Ordering::Less => "done",
            Ordering::Equal => "next",
            Ordering::Greater => "",
        };
        format!("  {mark:4} ")
    })
}

fn show(migrations: &Migrations, mark: impl Fn(&Migration, usize) -> String) -> Result<()> {
    for part in migrations.parts() {
        say(format!("The {} in namespace {}:", noun(migrations), part.namespace()))?;
        for (position, step) in part.steps().enumerate() {
            say(format!("{} {step}", mark(part, position)))?;
        }
        say("")?;
    }
    Ok(())
}

pub fn noun(migrations: &Migrations) -> &'static str {
    if migrations.is_reversal() { "way back" } else { "migration" }
}

impl Session<'_> {
    /// What is down, as far as the cluster can be read, and then what to do.
    pub(super) fn state_and_next_steps(&self, migrations: &Migrations) -> String {
        let (outages, stage) = match self.live.afresh(|live| (migrations.outages(live), migrations.survey(live))) {
            Ok((Ok(outages), (_, stage, _))) => (outages, stage),
            _ => (vec!["The cluster cannot be read, so pods may be stopped.".to_owned()], Stage::BeforeDeploy),
        };
        outages.into_iter().chain([self.next_steps(migrations, stage)]).collect::<Vec<_>>().join("\n")
    }

    pub(super) fn loose_ends(&self, migrations: &Migrations) -> Vec<String> {
        match self.live.afresh(|live| migrations.loose_ends(live)) {
            Ok(Ok(loose_ends)) => loose_ends,
            _ => {
                vec!["The cluster could not be read once more, to see what is left. statewarden scan shows it.".into()]
            }
        }
    }

    /// What the user can do with a migration that has not ended.
    pub(super) fn next_steps(&self, migrations: &Migrations, stage: Stage) -> String {
        let command = |task: &str| {
            let words = [task, "-n", migrations.parts()[0].namespace()].map(str::to_owned);
            terminal::command("migrate", words.into_iter().chain(self.cluster.words()))
        };
        let (resume, abort) = (command("--resume"), command("--abort"));
        if migrations.is_reversal() {
            return format!("To go on with it:\n  {abort}");
        }
        let lead = match stage {
            Stage::BeforeDeploy => "Do not deploy yet. To go on:".to_owned(),
            Stage::AtDeploy => {
                let deploy = way_to_deploy(migrations);
                format!("{deploy}\nThe volumes stay retained until, once that has gone well, you finish:")
            }
            Stage::AfterDeploy => "To finish:".to_owned(),
        };
        format!("{lead}\n  {resume}\nTo go back:\n  {abort}")
    }

    pub(super) fn ending(&self, migrations: &Migrations) -> String {
        let (end, commands) = if migrations.is_reversal() {
            ("The migration has been taken back. Keep the old manifests deployed, and in Git.".to_owned(), Vec::new())
        } else if migrations.includes_deploy() {
            ("The migration is finished.".to_owned(), Vec::new())
        } else {
            (format!("The migration is finished. {}", way_to_deploy(migrations)), migrations.deploy_commands())
        };
        // One that cannot be read is named all the same.
        let resumptions = migrations.resumptions(self.live).into_iter();
        let left = resumptions.filter(|resumption| !commands.iter().any(|command| resumption.ends_with(command)));
        [end].into_iter().chain(left).collect::<Vec<_>>().join("\n")
    }
}

fn way_to_deploy(migrations: &Migrations) -> String {
    let commands: String = migrations.deploy_commands().iter().map(|command| format!("\n  {command}")).collect();
    if commands.is_empty() {
        "Now deploy as usual.".to_owned()
    } else {
        format!("Now deploy, with the change in Git:{commands}")
    }
}
