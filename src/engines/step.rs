//! Whether one version of an engine opens the data of another.

use std::ops::Range;

use super::{
    Instance, Version,
    steps::{Certainty, Down, Steps, Stop, Up, Wall},
    version::Exact,
};

pub(crate) struct Step {
    pub direction: Direction,
    pub prospect: Prospect,
    /// The versions to run in between, in order. Where a step fails without any, the data must be transferred.
    pub stops: Vec<Version>,
    /// What the server will say, if that is known.
    pub symptom: &'static str,
    /// On what a doubtful step fails, if that is known.
    pub condition: &'static str,
    pub preparation: &'static str,
    pub transfer: &'static str,
    /// Whether it goes to an engine from which the opposite step works, and so may be the rollback of that.
    pub may_be_rollback: bool,
}

/// A move to a fork counts as up, and one back to the original as down.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Direction {
    Up,
    Down,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Prospect {
    /// It starts, and so would the old version afterwards.
    Safe,
    /// It starts, but only after preparation or with no way back.
    OneWay,
    /// A tag does not tell its version.
    Unreadable,
    /// A version is newer than the table.
    Uncharted,
    /// It is unsupported, or depends on what a manifest does not show.
    Doubtful,
    Refused,
}

impl Step {
    /// None if the engine's versions are not known.
    pub fn between(old: &Instance, new: &Instance) -> Option<Self> {
        let step = Self::one_way(old, new)?;
        let back = Self::one_way(new, old).map_or(Prospect::Doubtful, |back| back.prospect);
        let is_other_engine = old.engine.id != new.engine.id;
        let changes_series = is_other_engine || old.series() != new.series();
        let is_final = back >= Prospect::Doubtful && new.steps()?.down != Down::UntilFinalised;
        let is_one_way =
            step.direction == Direction::Up && changes_series && (is_final || !step.preparation.is_empty());
        let prospect = if is_one_way { step.prospect.max(Prospect::OneWay) } else { step.prospect };
        Some(Self { prospect, may_be_rollback: is_other_engine && back == Prospect::Safe, ..step })
    }

    fn one_way(old: &Instance, new: &Instance) -> Option<Self> {
        let steps = new.steps()?;
        let step = Self::new(Direction::Up, Prospect::Safe, steps);
        let is_same_engine = old.engine.id == new.engine.id;
        let Some((from, to)) = old.version.zip(new.version) else {
            let is_same = is_same_engine && old.process.container.image().tag == new.process.container.image().tag;
            return Some(if is_same { step } else { Self { prospect: Prospect::Unreadable, ..step } });
        };
        let step = if !is_same_engine {
            let is_kin = steps.kin.contains(&old.engine.id);
            Self { prospect: if is_kin { Prospect::Safe } else { Prospect::Doubtful }, ..step }
        } else if from.precedes(to) {
            Self::up(steps, from, to)
        } else if to.precedes(from) {
            Self::down(steps, from, to)
        } else {
            let is_one_series = from == to || [from, to].iter().all(|version| version.gives((steps.series)(*version)));
            return Some(if is_one_series { step } else { Self { prospect: Prospect::Unreadable, ..step } });
        };
        let step = step.behind_walls(old, new, steps);
        if new.layout.upgrades_itself && step.direction == Direction::Up {
            return Some(Self { prospect: step.prospect.min(Prospect::OneWay), ..step });
        }
        let is_uncharted = (old.is_uncharted() || new.is_uncharted()) && !matches!(steps.up, Up::Never);
        let is_patch = is_same_engine && old.series() == new.series() && step.prospect == Prospect::Safe;
        Some(if is_uncharted && !is_patch { Self { prospect: Prospect::Uncharted, ..step } } else { step })
    }

    fn new(direction: Direction, prospect: Prospect, steps: &Steps) -> Self {
        let Steps { too_old, too_new, preparation, transfer, .. } = *steps;
        let symptom = if direction == Direction::Up { too_old } else { too_new };
        Self {
            direction,
            prospect,
            stops: Vec::new(),
            symptom,
            condition: "",
            preparation,
            transfer,
            may_be_rollback: false,
        }
    }

    fn up(steps: &Steps, from: Version, to: Version) -> Self {
        let skipped: Vec<_> = match steps.up {
            Up::Never if steps.series_of(from) == steps.series_of(to) => Vec::new(),
            Up::Never => return Self::new(Direction::Up, Prospect::Refused, steps),
            Up::Stops(stops) => stops.iter().copied().filter(|stop| stop.lies_between(from, to, steps)).collect(),
            Up::EachMajor => (from.major() + 1..to.major())
                .map(|major| Stop { at: Version::whole(major), needed_from: None, is_enforced: true })
                .collect(),
        };
        let prospect = skipped.iter().map(|stop| if stop.is_enforced { Prospect::Refused } else { Prospect::Doubtful });
        let step = Self::new(Direction::Up, prospect.max().unwrap_or(Prospect::Safe), steps);
        // A stop is needless if the one after it can be reached without it.
        let is_needed = |(position, stop): &(usize, &Stop)| {
            skipped.get(position + 1).is_none_or(|next| stop.lies_between(from, next.at, steps))
        };
        Self { stops: skipped.iter().enumerate().filter(is_needed).map(|(_, stop)| stop.at).collect(), ..step }
    }

    fn down(steps: &Steps, from: Version, to: Version) -> Self {
        let is_patch = steps.series_of(from) == steps.series_of(to);
        let prospect = match steps.down {
            Down::Never => Prospect::Refused,
            _ if is_patch => Prospect::Safe,
            Down::Patches => Prospect::Refused,
            _ if Self::up(steps, to, from).prospect == Prospect::Refused => Prospect::Refused,
            Down::UntilFinalised | Down::Unsupported => Prospect::Doubtful,
            Down::Starts => Prospect::Safe,
        };
        Self::new(Direction::Down, prospect, steps)
    }

    fn behind_walls(self, old: &Instance, new: &Instance, steps: &Steps) -> Self {
        let is_in_the_way = |wall: &&Wall| match wall.writer {
            Some(writer) => writer == old.engine.id,
            None => old.engine.id == new.engine.id && wall.direction == self.direction,
        };
        let walls = steps.walls.iter().filter(is_in_the_way).map(|wall| {
            let versions = within(old.version, &wall.written_by).min(within(new.version, &wall.opened_by));
            (
                if versions == Certainty::No {
                    versions
                } else {
                    versions.min((wall.stands)(old.process, new.process))
                },
                wall,
            )
        });
        let (prospect, wall) = match walls.rev().max_by_key(|(certainty, _)| *certainty) {
            Some((Certainty::Yes, wall)) => (Prospect::Refused, wall),
            Some((Certainty::Maybe, wall)) if self.prospect < Prospect::Refused => (Prospect::Doubtful, wall),
            _ => return self,
        };
        let usual = Self::new(wall.direction, prospect, steps);
        let or = |own: &'static str, usual| if own.is_empty() { usual } else { own };
        Self {
            condition: wall.condition,
            symptom: or(wall.symptom, usual.symptom),
            transfer: or(wall.transfer, usual.transfer),
            ..usual
        }
    }
}

impl Stop {
    fn lies_between(self, from: Version, to: Version, steps: &Steps) -> bool {
        let is_passed = match self.needed_from {
            Some(first) => first.lowest() <= to.lowest(),
            None => steps.series_of(self.at).precedes(to),
        };
        from.precedes(self.at) && is_passed
    }
}

fn within(version: Option<Version>, range: &Range<Exact>) -> Certainty {
    match version.map(|version| (version.lowest(), version.highest())) {
        Some((lowest, highest)) if range.start <= lowest && highest < range.end => Certainty::Yes,
        Some((lowest, highest)) if highest < range.start || range.end <= lowest => Certainty::No,
        _ => Certainty::Maybe,
    }
}
