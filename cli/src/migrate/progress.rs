//! Follows the logs of a migration's Jobs, and says how far they have come.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use statewarden_planner::migration::Log;

use crate::live::Writer;
use crate::terminal::{self, count};

/// A Job writes a line no more often.
const INTERVAL: Duration = Duration::from_secs(1);
/// A Job's pod may begin or end between being listed and being asked for its log.
const PATIENCE: usize = 5;

#[derive(Default)]
pub struct Progress {
    stages: BTreeMap<Log, Stage>,
    read_at: Option<Instant>,
    failures: usize,
}

/// What one container is doing.
struct Stage {
    first: (Line, Instant),
    last: (Line, Instant),
}

#[derive(Clone, PartialEq)]
struct Line {
    stage: String,
    total: u64,
    done: u64,
    activity: Option<u64>,
}

impl Progress {
    /// Returns whether any has moved on.
    pub fn follow(&mut self, logs: &[Log], writer: Writer) -> bool {
        self.stages.retain(|log, _| logs.contains(log));
        if logs.is_empty() || self.read_at.is_some_and(|read_at| read_at.elapsed() < INTERVAL) {
            return false;
        }
        self.read_at = Some(Instant::now());
        let mut has_moved = false;
        for log in logs {
            match writer.tail(log) {
                Ok(text) => {
                    self.failures = 0;
                    has_moved |= text
                        .lines()
                        .rev()
                        .find_map(Line::read)
                        .is_some_and(|line| self.note(log, line, Instant::now()));
                }
                Err(error) => {
                    self.failures += 1;
                    if self.failures == PATIENCE {
                        terminal::warning(format!(
                            "cannot read the log of pod {}, so --timeout sees no progress: {error:#}",
                            log.pod
                        ));
                    }
                    break;
                }
            }
        }
        has_moved
    }

    /// Such as "Copying 2 volumes: 1.2 GiB of 4.0 GiB, 210.0 MiB/s, 14s left". It is of the stage that began first.
    pub fn summary(&self) -> Option<String> {
        let busy = self.stages.values().min_by_key(|stage| (stage.last.0.total == 0, stage.first.1))?;
        let name = &busy.last.0.stage;
        let alike: Vec<_> = self.stages.values().filter(|stage| stage.last.0.stage == *name).collect();
        let (total, done) = alike.iter().fold((0, 0), |(total, done), it| (total + it.last.0.total, done + it.done()));
        let mut summary = format!("{}{} {}", name[..1].to_uppercase(), &name[1..], count(alike.len(), "volume"));
        if total > 0 {
            summary += &format!(": {} of {}", in_words(done), in_words(total));
            let rate: u64 = alike.iter().map(|stage| stage.rate()).sum();
            if let Some(left) = (total - done).checked_div(rate) {
                summary +=
                    &format!(", {}/s, {} left", in_words(rate), humantime::format_duration(Duration::from_secs(left)));
            }
        }
        Some(summary)
    }

    fn note(&mut self, log: &Log, line: Line, now: Instant) -> bool {
        let earlier = self.stages.remove(log).filter(|stage| stage.last.0.stage == line.stage);
        let has_moved = earlier.as_ref().is_none_or(|stage| stage.last.0 != line);
        let first = earlier.map_or((line.clone(), now), |stage| stage.first);
        self.stages.insert(log.clone(), Stage { first, last: (line, now) });
        has_moved
    }
}

impl Stage {
    /// Both numbers are estimates.
    fn done(&self) -> u64 {
        self.last.0.done.min(self.last.0.total)
    }

    /// In bytes a second.
    fn rate(&self) -> u64 {
        let bytes = u128::from(self.last.0.done.saturating_sub(self.first.0.done));
        (bytes * 1000).checked_div((self.last.1 - self.first.1).as_millis()).map_or(0, |rate| rate as u64)
    }
}

impl Line {
    fn read(line: &str) -> Option<Self> {
        let mut words = line.strip_prefix("progress ")?.split(' ');
        let stage =
            words.next().filter(|stage| !stage.is_empty() && stage.bytes().all(|it| it.is_ascii_lowercase()))?;
        // So large a number is no size, and would overflow a sum.
        let mut number = || words.next()?.parse().ok().filter(|number| *number < 1 << 56);
        Some(Self { stage: stage.to_owned(), total: number()?, done: number()?, activity: number() })
    }
}

fn in_words(bytes: u64) -> String {
    let (unit, shift) =
        [("TiB", 40), ("GiB", 30)].into_iter().find(|(_, shift)| bytes >> shift > 0).unwrap_or(("MiB", 20));
    format!("{:.1} {unit}", bytes as f64 / (1u64 << shift) as f64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn replicas_are_summed_up_and_only_a_line_that_differs_is_progress() {
        let (mut progress, start) = (Progress::default(), Instant::now());
        let mut note = |pod: &str, line: &str, seconds| {
            let log = Log { namespace: "shop".into(), pod: pod.into(), container: "copy".into() };
            let has_moved = progress.note(&log, Line::read(line).unwrap(), start + Duration::from_secs(seconds));
            (has_moved, progress.summary().unwrap())
        };
        assert_eq!(note("a", "progress measuring 0 512", 0), (true, "Measuring 1 volume".into()));
        assert_eq!(note("a", "progress copying 2147483648 0", 1).1, "Copying 1 volume: 0.0 MiB of 2.0 GiB");
        note("b", "progress copying 2147483648 0", 1);
        note("a", "progress copying 2147483648 536870912", 3);
        let both = "Copying 2 volumes: 1.0 GiB of 4.0 GiB, 512.0 MiB/s, 6s left";
        assert_eq!(note("b", "progress copying 2147483648 536870912", 3), (true, both.into()));
        assert!(!note("b", "progress copying 2147483648 536870912", 4).0);
        assert!(note("b", "progress copying 2147483648 536870912 7", 5).0);
    }
}
