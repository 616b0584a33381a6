//! How the table writes down which versions open whose data.

use std::ops::Range;

use super::Layout;
use crate::model::{
    Process,
    program_version::{Exact, Version, before, since, v},
};

pub(crate) struct Compatibility {
    pub read: fn(&str) -> Option<Version>,
    /// How many numbers name the series of a version. What differs after them is a patch release.
    pub series: fn(Version) -> usize,
    /// A tag with a number far outside these is no version of the engine.
    pub oldest: Version,
    pub newest: Version,
    pub up: Up,
    pub down: Down,
    pub incompatibilities: &'static [Incompatibility],
    /// The engines whose data it opens, unless an incompatibility stands between.
    pub also_opens: &'static [&'static str],
    /// What the server says when it refuses a step up, and a step down.
    pub too_old: &'static str,
    pub too_new: &'static str,
    /// What to do around each step up, in sentences.
    pub preparation: &'static str,
    /// How to get the data to a version that will not open it, in sentences.
    pub transfer: &'static str,
    /// What a change between two listed images may call for whatever their versions.
    pub caution: fn(ListedImage, ListedImage) -> Option<Caution>,
}

/// A move to a fork counts as up, and one back to the original as down.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Direction {
    Up,
    Down,
}

pub(crate) enum Up {
    /// As far as the next stop.
    Stops(&'static [RequiredStop]),
    /// One major version at a time.
    EachMajor,
    /// To no other series. This holds for versions that the table does not know too.
    Never,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Down {
    /// As far as the next incompatibility.
    Starts,
    /// To another series only until the newer one has been told to use its own features.
    UntilFinalised,
    /// To another series at the user's own risk.
    Unsupported,
    /// Within a series.
    Patches,
    Never,
}

/// A version that older data must run on before a later version gets it.
#[derive(Clone, Copy)]
pub(crate) struct RequiredStop {
    pub at: Version,
    /// The first version that needs it, if that is not the next series.
    pub needed_from: Option<Version>,
    /// Whether skipping it is refused, and not just unsupported.
    pub is_enforced: bool,
}

/// Data that some versions cannot open, whichever way they are reached.
pub(crate) struct Incompatibility {
    pub direction: Direction,
    /// The engine that wrote the data, if it is another.
    pub writer: Option<&'static str>,
    pub written_by: Range<Exact>,
    pub opened_by: Range<Exact>,
    /// Whether it concerns these two containers, and the same in words.
    pub applies: fn(&Process, &Process) -> Certainty,
    pub condition: &'static str,
    /// What the new container can be given that lifts it, as a clause.
    pub unless: &'static str,
    /// Whether it leaves a step within one series alone.
    pub spares_patches: bool,
    /// These replace the engine's own words, unless they are empty.
    pub symptom: &'static str,
    pub transfer: &'static str,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Certainty {
    No,
    Maybe,
    Yes,
}

#[derive(Clone, Copy)]
pub(crate) struct ListedImage<'a> {
    /// As the table lists it.
    pub name: &'static str,
    pub layout: &'static Layout,
    pub tag: &'a str,
}

pub(crate) struct Caution {
    /// What follows from the change, as a clause.
    pub effect: &'static str,
    pub advice: String,
}

impl Compatibility {
    pub const DEFAULTS: Self = Self {
        read: Version::leading,
        series: |_| 2,
        oldest: v("1"),
        newest: v("1"),
        up: Up::Stops(&[]),
        down: Down::Unsupported,
        incompatibilities: &[],
        also_opens: &[],
        too_old: "",
        too_new: "",
        preparation: "",
        transfer: "Restore a backup into a second workload with its own PVC.",
        caution: |_, _| None,
    };

    pub fn version_in(&self, tag: &str) -> Option<Version> {
        // Room for a switch to calendar versions, as MySQL made, but not for a build number.
        let plausible = self.oldest.major()..self.newest.major() + 20;
        (self.read)(tag).filter(|version| plausible.contains(&version.major()))
    }

    pub fn series_of(&self, version: Version) -> Version {
        version.cut((self.series)(version))
    }
}

pub(super) const fn stop(at: &str) -> RequiredStop {
    RequiredStop { at: v(at), needed_from: None, is_enforced: true }
}

impl RequiredStop {
    pub(super) const fn before(self, version: &str) -> Self {
        Self { needed_from: Some(v(version)), ..self }
    }

    pub(super) const fn advised(self) -> Self {
        Self { is_enforced: false, ..self }
    }
}

impl Incompatibility {
    pub(super) const UP: Self = Self {
        direction: Direction::Up,
        writer: None,
        written_by: since("0"),
        opened_by: since("0"),
        applies: |_, _| Certainty::Yes,
        condition: "",
        unless: "",
        spares_patches: false,
        symptom: "",
        transfer: "",
    };

    pub(super) const DOWN: Self = Self { direction: Direction::Down, ..Self::UP };

    /// A version brings a format that no earlier one reads.
    pub(super) const fn format(version: &str) -> Self {
        Self { written_by: since(version), opened_by: before(version), ..Self::DOWN }
    }
}

impl From<bool> for Certainty {
    fn from(is_so: bool) -> Self {
        if is_so { Self::Yes } else { Self::No }
    }
}

/// Whether none of these variables holds a value.
pub(super) fn lacks(process: &Process, variables: &[&str], value: &str) -> Certainty {
    let lacks = |name: &&str| match process.variable(name) {
        Some(given) if !given.is_known() => Certainty::Maybe,
        given => Certainty::from(given.is_none_or(|given| given.text != value)),
    };
    variables.iter().map(lacks).min().unwrap_or(Certainty::Yes)
}

/// Reads a tag that may have a channel before its version or a distribution after it, as `version-10.10.7ubu2404` has.
pub(super) fn version_among(tag: &str) -> Option<Version> {
    tag.split('-').find_map(|part| Version::leading(part.split("ubu").next()?))
}
