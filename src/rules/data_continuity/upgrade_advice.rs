//! The advice on a change of version.

use super::transition::{DATA_VERSION, Transition};
use crate::engines::{Server, VersionChange};

/// The version that wrote the data, and the one that gets it.
#[derive(Clone, Copy)]
pub(super) struct Servers<'a> {
    pub old: Server<'a>,
    pub new: Server<'a>,
}

impl<'a> Servers<'a> {
    pub fn of(transition: &Transition<'a>) -> Self {
        Self { old: transition.old.server(), new: transition.new.server() }
    }

    /// How to stay, go on, and then be let through.
    pub fn way_through(self, step: &VersionChange) -> String {
        sentences([&self.pin(), &self.upgrade_path(step), &self.annotate_when_ready()])
    }

    /// Such as "the image postgres:16".
    pub fn old_setting(self) -> String {
        self.old.image.map_or_else(|| self.old.to_string(), |image| format!("the image {image}"))
    }

    pub fn pin(self) -> String {
        let setting = if self.old.image.is_some() { "its tag" } else { "that" };
        format!("For now keep {}; in a chart, pin {setting} in the values.", self.old_setting())
    }

    /// The versions to go through and what to do at each, or else how to transfer the data.
    pub fn upgrade_path(self, step: &VersionChange) -> String {
        let target = match self.new.version {
            Some(target) if !step.stops.is_empty() => target,
            _ => return step.transfer.to_owned(),
        };
        let stops: String = step.stops.iter().map(|stop| format!("{stop}, then ")).collect();
        sentences([
            &format!("Back up the data and deploy {stops}{target}, waiting each time until it is ready."),
            step.preparation,
        ])
    }

    pub fn annotate_when_ready(self) -> String {
        let Self { old, new } = self;
        let version = new.series().filter(|series| new.is_named_by(&series.to_string(), old)).or(new.version);
        version.map_or_else(String::new, |version| {
            format!("Once the data is ready for it, the annotation {DATA_VERSION}: \"{version}\" allows this change.")
        })
    }
}

pub(super) fn sentences<const N: usize>(parts: [&str; N]) -> String {
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ")
}
