//! One run of `statewarden migrate`, with the journals kept as the CLI keeps them.

use anyhow::{Result, ensure};
use statewarden_planner::migration::{Halt, Migration, Migrations, Next};

use super::{Ending, Story};

pub enum Task {
    Begin(Migrations),
    Resume,
    Abort,
}

#[derive(Debug)]
pub enum Outcome {
    AtDeploy,
    Ended(Ending),
    /// Killed, or refused a write.
    Broken,
    Halted(String),
}

/// No story has nearly so many writes and waits.
const MOST_TURNS: usize = 2000;

impl Story<'_> {
    pub(super) fn run(&mut self, task: Task) -> Result<Outcome> {
        let mut migrations = match self.load(task)? {
            Ok(migrations) => migrations,
            Err(halt) => return Ok(self.ending_in(Outcome::Halted(halt.to_string()))),
        };
        if self.journals.is_empty() && self.interference.cuts_journals_short && migrations.parts().len() > 1 {
            self.save(&migrations.parts()[..1])?;
            self.interference.disturb();
            return Ok(self.ending_in(Outcome::Broken));
        }
        let outcome = self.take_steps(&mut migrations)?;
        self.save(migrations.parts())?;
        self.marks.observe(&self.world)?;
        Ok(self.ending_in(outcome))
    }

    fn ending_in(&mut self, outcome: Outcome) -> Outcome {
        self.log.push(format!("=> {outcome:?}"));
        outcome
    }

    fn load(&mut self, task: Task) -> Result<Result<Migrations, Halt>> {
        let read = |(namespace, (plan, done)): (&String, &(String, usize))| Migration::read(plan, namespace, *done);
        let mut stored: Migrations = self.journals.iter().map(read).collect::<Result<_, _>>()?;
        Ok(match task {
            Task::Begin(migrations) => Ok(migrations),
            Task::Resume if !stored.is_reversal() => {
                self.log.push("--resume".into());
                stored.take_up(&self.world.cluster).map(|()| stored)
            }
            Task::Resume | Task::Abort => {
                self.log.push("--abort".into());
                self.marks.observe(&self.world)?;
                stored.reversed(&self.world.cluster).map(|reversal| {
                    self.marks.may_go_back |= reversal.disturbs_pods;
                    self.interference.is_going_back = true;
                    reversal.migrations
                })
            }
        })
    }

    fn save(&mut self, parts: &[Migration]) -> Result<()> {
        for part in parts {
            self.journals.insert(part.namespace().to_owned(), (serde_json::to_string(part)?, part.done()));
        }
        Ok(())
    }

    fn take_steps(&mut self, migrations: &mut Migrations) -> Result<Outcome> {
        let mut has_written = false;
        for turn in 0.. {
            ensure!(turn < MOST_TURNS, "a run never ends");
            let (part, next) = match migrations.next(&self.world.cluster) {
                Ok(next) => next,
                Err(halt) => return Ok(Outcome::Halted(halt.to_string())),
            };
            match next {
                Next::End => break,
                Next::Deploy => return self.hand_over().map(|()| Outcome::AtDeploy),
                // It has said why a replica may be without its data.
                Next::Done(Some(remark)) if remark.contains("stays retained") => {
                    self.marks.release(|_, volume| remark.contains(&format!("{volume} ")));
                    self.log.push(remark);
                }
                Next::Done(remark) => self.log.extend(remark),
                Next::Wait(wait) => {
                    if !self.world.settle() && !std::mem::take(&mut has_written) {
                        return Ok(Outcome::Halted(format!("gave up waiting for {}", wait.what)));
                    }
                    if self.interference.has_changed_cluster() {
                        self.marks.observe(&self.world)?;
                    }
                }
                Next::Write(write) => {
                    has_written = true;
                    if !self.write(migrations.parts()[part].namespace(), &write)? {
                        return Ok(Outcome::Broken);
                    }
                }
            }
        }
        self.log.extend(migrations.loose_ends(&self.world.cluster)?);
        Ok(Outcome::Ended(if migrations.is_reversal() { Ending::TakenBack } else { Ending::Finished }))
    }

    /// A run that asks for the deploy vouches for every replica of the workloads that it has stopped.
    fn hand_over(&mut self) -> Result<()> {
        self.marks.observe(&self.world)?;
        let scenario = &self.scenario;
        self.marks.confirm(|id| scenario.old.iter().any(|old| old.id == id && scenario.moves(old)));
        self.interference.has_handed_over = true;
        Ok(())
    }
}
