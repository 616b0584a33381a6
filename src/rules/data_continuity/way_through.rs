//! Words what to do about a step.

use super::transition::{DATA_VERSION, Transition};
use crate::engines::VersionChange;

pub(super) fn pin(transition: &Transition) -> String {
    format!(
        "For now keep the image {}; in a chart, pin its tag in the values.",
        transition.old.process.container.image()
    )
}

/// The stops and what to do at each, or else how to transfer the data.
pub(super) fn onward(transition: &Transition, step: &VersionChange) -> String {
    let Some(target) = transition.new.version.filter(|_| !step.stops.is_empty()) else {
        return step.transfer.to_owned();
    };
    let stops: String = step.stops.iter().map(|stop| format!("{stop}, then ")).collect();
    sentences([&format!("Back up the data and deploy {stops}{target}, each until it is ready."), step.preparation])
}

pub(super) fn declaration(transition: &Transition) -> String {
    let Transition { old, new, .. } = transition;
    let version = new.series().filter(|series| new.is_named_by(&series.to_string(), old)).or(new.version);
    version.map_or_else(String::new, |version| {
        format!("Once the data is ready for it, the annotation {DATA_VERSION}: \"{version}\" lets this one step pass.")
    })
}

pub(super) fn sentences<const N: usize>(parts: [&str; N]) -> String {
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ")
}
