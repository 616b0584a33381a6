//! Whether one version of an engine opens the data of another.

use std::ops::Range;

use super::{
    Server,
    compatibility::{Certainty, Compatibility, Direction, Down, Incompatibility, RequiredStop, Up},
};
use crate::model::program_version::{Exact, Version};

pub(crate) struct VersionChange {
    pub direction: Direction,
    pub risk: Risk,
    /// The versions to run in between, in order. Where a step fails without any, the data must be transferred.
    pub stops: Vec<Version>,
    /// What the server will say, if that is known.
    pub symptom: &'static str,
    /// On what a doubtful step fails, if that is known.
    pub condition: &'static str,
    /// What a doubtful step needs of the new container, if that is known.
    pub unless: &'static str,
    pub preparation: &'static str,
    pub transfer: &'static str,
    /// Whether it goes to an engine from which the opposite step works, and so may be the rollback of that.
    pub may_be_rollback: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Risk {
    /// It starts, and so would the old version afterwards.
    Safe,
    /// It starts, but only after preparation or with no way back.
    OneWay,
    /// A tag does not tell its version.
    Unreadable,
    /// A version is newer than the table.
    TooNew,
    /// It is unsupported, or depends on what a manifest does not show.
    Doubtful,
    Refused,
}

impl VersionChange {
    /// None if the engine's versions are not known.
    pub fn between(old: Server, new: Server) -> Option<Self> {
        let step = Self::one_way(old, new)?;
        let back = Self::one_way(new, old).map_or(Risk::Doubtful, |back| back.risk);
        let is_other_engine = old.engine.id != new.engine.id;
        let changes_series = is_other_engine || old.series() != new.series();
        let is_final = back >= Risk::Doubtful && new.compatibility()?.down != Down::UntilFinalised;
        let is_one_way =
            step.direction == Direction::Up && changes_series && (is_final || !step.preparation.is_empty());
        let risk = if is_one_way { step.risk.max(Risk::OneWay) } else { step.risk };
        Some(Self { risk, may_be_rollback: is_other_engine && back == Risk::Safe, ..step })
    }

    /// Whether nothing in the table stands between two versions of one series.
    pub(super) fn is_plain_patch(compatibility: &Compatibility, from: Version, to: Version) -> bool {
        let is_in_the_way = |incompatibility: &Incompatibility| {
            let Incompatibility { written_by, opened_by, .. } = incompatibility;
            let is_met = within(Some(from), written_by).min(within(Some(to), opened_by)) != Certainty::No;
            let is_own_upgrade = incompatibility.direction == Direction::Up && incompatibility.writer.is_none();
            is_met && is_own_upgrade && !incompatibility.spares_patches
        };
        from.precedes(to)
            && compatibility.series_of(from) == compatibility.series_of(to)
            && Self::up(compatibility, from, to).risk == Risk::Safe
            && !compatibility.incompatibilities.iter().any(is_in_the_way)
    }

    fn one_way(old: Server, new: Server) -> Option<Self> {
        let compatibility = new.compatibility()?;
        let step = Self::new(Direction::Up, Risk::Safe, compatibility);
        let is_same_engine = old.engine.id == new.engine.id;
        let Some((from, to)) = old.version.zip(new.version) else {
            let is_same = is_same_engine && old.image.map(|image| image.tag) == new.image.map(|image| image.tag);
            return Some(if is_same { step } else { Self { risk: Risk::Unreadable, ..step } });
        };
        let step = if !is_same_engine {
            let is_opened = compatibility.also_opens.contains(&old.engine.id);
            Self { risk: if is_opened { Risk::Safe } else { Risk::Doubtful }, ..step }
        } else if from.precedes(to) {
            Self::up(compatibility, from, to)
        } else if to.precedes(from) {
            Self::down(compatibility, from, to)
        } else {
            let is_one_series =
                from == to || [from, to].iter().all(|version| version.gives((compatibility.series)(*version)));
            return Some(if is_one_series { step } else { Self { risk: Risk::Unreadable, ..step } });
        };
        let step = step.with_incompatibilities(old, new, compatibility);
        if new.upgrades_itself && step.direction == Direction::Up {
            return Some(Self { risk: step.risk.min(Risk::OneWay), ..step });
        }
        let is_too_new = (old.is_too_new() || new.is_too_new()) && !matches!(compatibility.up, Up::Never);
        let is_patch = is_same_engine && old.series() == new.series() && step.risk == Risk::Safe;
        Some(if is_too_new && !is_patch { Self { risk: Risk::TooNew, ..step } } else { step })
    }

    fn new(direction: Direction, risk: Risk, compatibility: &Compatibility) -> Self {
        let Compatibility { too_old, too_new, preparation, transfer, .. } = *compatibility;
        let symptom = if direction == Direction::Up { too_old } else { too_new };
        Self {
            direction,
            risk,
            stops: Vec::new(),
            symptom,
            condition: "",
            unless: "",
            preparation,
            transfer,
            may_be_rollback: false,
        }
    }

    fn up(compatibility: &Compatibility, from: Version, to: Version) -> Self {
        let skipped: Vec<_> = match compatibility.up {
            Up::Never if compatibility.series_of(from) == compatibility.series_of(to) => Vec::new(),
            Up::Never => return Self::new(Direction::Up, Risk::Refused, compatibility),
            Up::Stops(stops) => {
                stops.iter().copied().filter(|stop| stop.lies_between(from, to, compatibility)).collect()
            }
            Up::EachMajor => (from.major() + 1..to.major())
                .map(|major| RequiredStop { at: Version::whole(major), needed_from: None, is_enforced: true })
                .collect(),
        };
        let risk = skipped.iter().map(|stop| if stop.is_enforced { Risk::Refused } else { Risk::Doubtful });
        let step = Self::new(Direction::Up, risk.max().unwrap_or(Risk::Safe), compatibility);
        // A stop is needless if the one after it can be reached without it.
        let is_needed = |(position, stop): &(usize, &RequiredStop)| {
            skipped.get(position + 1).is_none_or(|next| stop.lies_between(from, next.at, compatibility))
        };
        Self { stops: skipped.iter().enumerate().filter(is_needed).map(|(_, stop)| stop.at).collect(), ..step }
    }

    fn down(compatibility: &Compatibility, from: Version, to: Version) -> Self {
        let is_patch = compatibility.series_of(from) == compatibility.series_of(to);
        let risk = match compatibility.down {
            Down::Never => Risk::Refused,
            _ if is_patch => Risk::Safe,
            Down::Patches => Risk::Refused,
            _ if Self::up(compatibility, to, from).risk == Risk::Refused => Risk::Refused,
            Down::UntilFinalised | Down::Unsupported => Risk::Doubtful,
            Down::Starts => Risk::Safe,
        };
        Self::new(Direction::Down, risk, compatibility)
    }

    fn with_incompatibilities(self, old: Server, new: Server, compatibility: &Compatibility) -> Self {
        let is_in_the_way = |incompatibility: &&Incompatibility| match incompatibility.writer {
            Some(writer) => writer == old.engine.id,
            None if incompatibility.spares_patches && old.series() == new.series() => false,
            None => old.engine.id == new.engine.id && incompatibility.direction == self.direction,
        };
        let incompatibilities = compatibility.incompatibilities.iter().filter(is_in_the_way).map(|incompatibility| {
            let versions =
                within(old.version, &incompatibility.written_by).min(within(new.version, &incompatibility.opened_by));
            let applies = match old.process.zip(new.process) {
                _ if versions == Certainty::No => Certainty::No,
                Some((old, new)) => (incompatibility.applies)(old, new),
                None if incompatibility.condition.is_empty() && incompatibility.unless.is_empty() => Certainty::Yes,
                None => Certainty::Maybe,
            };
            (versions.min(applies), incompatibility)
        });
        let (risk, incompatibility) = match incompatibilities.rev().max_by_key(|(certainty, _)| *certainty) {
            Some((Certainty::Yes, incompatibility)) => (Risk::Refused, incompatibility),
            Some((Certainty::Maybe, incompatibility)) if self.risk < Risk::Refused => (Risk::Doubtful, incompatibility),
            _ => return self,
        };
        let usual = Self::new(incompatibility.direction, risk, compatibility);
        let or = |own: &'static str, usual| if own.is_empty() { usual } else { own };
        Self {
            condition: incompatibility.condition,
            unless: incompatibility.unless,
            symptom: or(incompatibility.symptom, usual.symptom),
            transfer: or(incompatibility.transfer, usual.transfer),
            ..usual
        }
    }
}

impl RequiredStop {
    fn lies_between(self, from: Version, to: Version, compatibility: &Compatibility) -> bool {
        let is_passed = match self.needed_from {
            Some(first) => first.lowest() <= to.lowest(),
            None => compatibility.series_of(self.at).precedes(to),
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
