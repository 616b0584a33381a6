//! Takes a migration's steps.

use std::collections::HashSet;
use std::fmt::Display;
use std::io::{self, IsTerminal};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use signal_hook::consts::{SIGINT, SIGTERM};
use statewarden_planner::migration::{Next, Wait, Write};

use super::journal::Journals;
use super::preflight::awaits_quota;
use super::progress::Progress;
use super::say;
use crate::Status;
use crate::live::{Live, Written};
use crate::terminal::{self, printable, replace_line};

const FIRST_PAUSE: Duration = Duration::from_millis(50);
const LONGEST_PAUSE: Duration = Duration::from_secs(1);
/// A log has no status line, and would show nothing of a long wait.
const SILENCE: Duration = Duration::from_secs(5);
/// How often it gets a line on a copy.
const REPORTS: Duration = Duration::from_secs(10);

/// No step needs more to one object, unless something undoes them.
const MOST_WRITES: usize = 6;

/// Where a run that went well has stopped.
pub enum Stop {
    AtDeploy,
    AtEnd,
}

/// The journals must be this run's. They are removed at the end, and otherwise released.
pub fn run(journals: &mut Journals, live: &Live, limit: Duration) -> Result<Stop> {
    let stop = take_steps(journals, live, limit);
    replace_line("");
    match stop {
        Ok(Stop::AtEnd) => journals.remove()?,
        Ok(Stop::AtDeploy) => journals.release()?,
        // A journal that stays held only costs the next run a short wait.
        Err(_) => drop(journals.release()),
    }
    stop
}

fn take_steps(journals: &mut Journals, live: &Live, limit: Duration) -> Result<Stop> {
    let (is_interrupted, mut backoff) = (catch_interrupts()?, Backoff::new(limit));
    let (mut sent, mut named): (Vec<Write>, _) = (Vec::new(), HashSet::new());
    let mut progress = Progress::default();
    loop {
        ensure!(!is_interrupted.load(Ordering::Relaxed), "interrupted");
        let (index, next) = live.afresh(|live| journals.migrations.next(live))??;
        match next {
            Next::End => return Ok(Stop::AtEnd),
            Next::Deploy => return Ok(Stop::AtDeploy),
            Next::Done(remark) => {
                let parts = journals.migrations.parts();
                let (done, mut steps) = (parts[index].done(), parts[index].steps());
                let place = if parts.len() > 1 { format!("{} ", parts[index].namespace()) } else { String::new() };
                replace_line("");
                say(format!("[{place}{done}/{}] {}", steps.len(), steps.nth(done - 1).unwrap_or_default()))?;
                remark.iter().for_each(terminal::note);
                (backoff, sent) = (Backoff::new(limit), Vec::new());
            }
            Next::Wait(Wait { what, troubles, logs }) => {
                for trouble in troubles.into_iter().filter(|trouble| named.insert(trouble.clone())) {
                    replace_line("");
                    terminal::warning(live.aiming(&trouble));
                }
                if progress.follow(&logs, live.writer()) {
                    backoff.since = Instant::now();
                }
                match progress.summary() {
                    Some(summary) => backoff.watch(&what, &summary)?,
                    None => backoff.wait(&what)?,
                }
            }
            Next::Write(write) => {
                if sent.iter().filter(|earlier| (earlier.kind, &earlier.name) == (write.kind, &write.name)).count()
                    > MOST_WRITES
                {
                    backoff.wait(&format!("the request to {write} to take effect"))?;
                }
                journals.save_for(index)?;
                match live.writer().send(journals.migrations.parts()[index].namespace(), &write)? {
                    Written::Taken(_) => {
                        sent.push(write);
                        backoff.pause = FIRST_PAUSE;
                    }
                    Written::Refused(reason) if !awaits_quota(&write, &reason) => bail!("cannot {write}: {reason}"),
                    Written::Outdated(reason) | Written::Refused(reason) => {
                        backoff.wait(&format!("a chance to {write} ({reason})"))?
                    }
                }
            }
        }
        journals.keep_alive()?;
    }
}

/// The first Ctrl-C lets the run say where it stands. A second ends it at once, which loses nothing either.
fn catch_interrupts() -> Result<Arc<AtomicBool>> {
    let is_interrupted = Arc::new(AtomicBool::new(false));
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register_conditional_shutdown(signal, Status::CouldNotRun as i32, is_interrupted.clone())?;
        signal_hook::flag::register(signal, is_interrupted.clone())?;
    }
    Ok(is_interrupted)
}

/// For one step.
struct Backoff {
    limit: Duration,
    since: Instant,
    pause: Duration,
    told_at: Option<Instant>,
}

impl Backoff {
    fn new(limit: Duration) -> Self {
        Self { limit, since: Instant::now(), pause: FIRST_PAUSE, told_at: None }
    }

    fn wait(&mut self, what: &str) -> Result<()> {
        let waited = self.since.elapsed();
        if waited >= SILENCE && self.told_at.is_none() {
            self.tell(format!("waiting, for at most {}, for {what}", humantime::format_duration(self.limit)));
        }
        self.pause(what, &format!("Waiting {}s for {:.60}", waited.as_secs(), printable(what)))
    }

    /// The same for Jobs that are at work.
    fn watch(&mut self, what: &str, progress: &str) -> Result<()> {
        if !io::stderr().is_terminal() && self.told_at.is_none_or(|told_at| told_at.elapsed() >= REPORTS) {
            self.tell(progress);
        }
        self.pause(&format!("{what} to make progress"), progress)
    }

    fn tell(&mut self, note: impl Display) {
        replace_line("");
        terminal::note(note);
        self.told_at = Some(Instant::now());
    }

    fn pause(&mut self, what: &str, status: &str) -> Result<()> {
        let limit = humantime::format_duration(self.limit);
        ensure!(
            self.since.elapsed() < self.limit,
            "gave up after {limit} of waiting for {what}; --timeout sets that limit"
        );
        replace_line(status);
        thread::sleep(self.pause);
        self.pause = LONGEST_PAUSE.min(self.pause * 3 / 2);
        Ok(())
    }
}
