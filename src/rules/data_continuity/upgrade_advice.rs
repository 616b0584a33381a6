//! The advice on a change of version.

use super::transition::{DATA_VERSION, Transition};
use crate::{
    Field, Finding,
    engines::{Server, VersionChange},
};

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

    /// How to stay, and how to go on.
    pub fn way_through(self, step: &VersionChange) -> String {
        sentences([&self.pin(), &self.upgrade_path(step)])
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

    /// Gives `advice`, and then the annotation for the finding's object that says that its data is ready.
    pub fn declaring(self, finding: Finding, advice: &str) -> Finding {
        let Self { old, new } = self;
        let version = new.series().filter(|series| new.is_named_by(&series.to_string(), old)).or(new.version);
        let Some(version) = version.map(|version| format!("\"{version}\"")) else { return finding.advice(advice) };
        let declaration = format!(
            "Once the data is ready for it, the annotation {DATA_VERSION}: {version} on {} allows this change.",
            finding.object
        );
        let field = Field::at("metadata.annotations").key(DATA_VERSION);
        finding.advice(sentences([advice, &declaration])).yaml("only once the data is ready", &[(field, &version)])
    }
}

/// Where the new version would look for its data outside the PVC, the mount that it needs.
pub(super) fn remount(transition: &Transition) -> Option<String> {
    let (_, to) = transition.moved().filter(|(_, to)| to.claim().is_none())?;
    Some(format!("With the new version, mount the PVC at {}.", to.volume.unwrap_or(to.shown())))
}

pub(super) fn sentences<const N: usize>(parts: [&str; N]) -> String {
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ")
}
