//! Takes a migration's steps.

use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use statewarden::migration::{Next, Write};

use super::journal::Journal;
use super::preflight::awaits_quota;
use super::say;
use crate::live::{Live, Written};
use crate::terminal::{self, printable, replace_line};

const FIRST_PAUSE: Duration = Duration::from_millis(50);
const LONGEST_PAUSE: Duration = Duration::from_secs(1);
/// A log has no status line, and would show nothing of a long wait.
const SILENCE: Duration = Duration::from_secs(5);

/// Where a run that went well has stopped.
pub enum Stop {
    AtDeploy,
    AtEnd,
}

/// The journal must be this run's. It is removed at the end, and otherwise released.
pub fn run(journal: &mut Journal, live: &Live, limit: Duration) -> Result<Stop> {
    let stop = take_steps(journal, live, limit);
    replace_line("");
    match stop {
        Ok(Stop::AtEnd) => journal.remove()?,
        Ok(Stop::AtDeploy) => journal.release()?,
        // A journal that stays held only costs the next run a short wait.
        Err(_) => drop(journal.release()),
    }
    stop
}

fn take_steps(journal: &mut Journal, live: &Live, limit: Duration) -> Result<Stop> {
    let mut patience = Patience::new(limit);
    let mut sent: Vec<Write> = Vec::new();
    loop {
        match live.afresh(|live| journal.migration.next(live))?? {
            Next::End => return Ok(Stop::AtEnd),
            Next::Deploy => return Ok(Stop::AtDeploy),
            Next::Done(remark) => {
                let (done, mut steps) = (journal.migration.done(), journal.migration.steps());
                replace_line("");
                say(format!("[{done}/{}] {}", steps.len(), steps.nth(done - 1).unwrap_or_default()))?;
                remark.iter().for_each(terminal::note);
                (patience, sent) = (Patience::new(limit), Vec::new());
            }
            Next::Wait(what) => patience.wait(&what)?,
            Next::Write(write) => {
                // A patch and the one that gives its fields back are the most that one object needs.
                if sent.iter().filter(|earlier| (earlier.kind, &earlier.name) == (write.kind, &write.name)).count() > 3
                {
                    patience.wait(&format!("the request to {write} to take effect"))?;
                }
                journal.save()?;
                match live.writer().send(journal.migration.namespace(), &write)? {
                    Written::Taken(_) => sent.push(write),
                    Written::Refused(reason) if !awaits_quota(&write, &reason) => bail!("cannot {write}: {reason}"),
                    Written::Outdated(reason) | Written::Refused(reason) => {
                        patience.wait(&format!("a chance to {write} ({reason})"))?
                    }
                }
            }
        }
        journal.keep_alive()?;
    }
}

/// For one step.
struct Patience {
    limit: Duration,
    since: Instant,
    pause: Duration,
    has_told: bool,
}

impl Patience {
    fn new(limit: Duration) -> Self {
        Self { limit, since: Instant::now(), pause: FIRST_PAUSE, has_told: false }
    }

    fn wait(&mut self, what: &str) -> Result<()> {
        let (waited, limit) = (self.since.elapsed(), humantime::format_duration(self.limit));
        ensure!(waited < self.limit, "gave up after {limit} of waiting for {what}; --timeout sets that limit");
        if waited >= SILENCE && !self.has_told {
            replace_line("");
            terminal::note(format!("waiting, for at most {limit}, for {what}"));
            self.has_told = true;
        }
        replace_line(&format!("Waiting {}s for {:.60}", waited.as_secs(), printable(what)));
        thread::sleep(self.pause);
        self.pause = LONGEST_PAUSE.min(self.pause * 3 / 2);
        Ok(())
    }
}
