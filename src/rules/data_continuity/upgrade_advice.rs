//! The advice on a change of version.

use super::transition::{DATA_VERSION, Transition};
use crate::engines::VersionChange;

pub(super) fn pin_image(transition: &Transition) -> String {
    format!(
        "For now keep the image {}; in a chart, pin its tag in the values.",
        transition.old.process.container.image()
    )
}

/// The versions to go through and what to do at each, or else how to transfer the data.
pub(super) fn upgrade_path(transition: &Transition, step: &VersionChange) -> String {
    let target = match transition.new.version {
        Some(target) if !step.stops.is_empty() => target,
        _ => return step.transfer.to_owned(),
    };
    let stops: String = step.stops.iter().map(|stop| format!("{stop}, then ")).collect();
    sentences([
        &format!("Back up the data and deploy {stops}{target}, waiting each time until it is ready."),
        step.preparation,
    ])
}

pub(super) fn annotate_when_ready(transition: &Transition) -> String {
    let Transition { old, new, .. } = transition;
    let version = new.series().filter(|series| new.is_named_by(&series.to_string(), old)).or(new.version);
    version.map_or_else(String::new, |version| {
        format!("Once the data is ready for it, the annotation {DATA_VERSION}: \"{version}\" allows this change.")
    })
}

pub(super) fn sentences<const N: usize>(parts: [&str; N]) -> String {
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ")
}
