//! How to stop a deployer from pruning an object.

use crate::{deployer::Pruning, rules::prelude::*};

pub(super) const OR_WAIVE: &str = "If the data is not needed, add a waiver to the settings.";

/// The words that end a message on a prune: nothing if it is certain, and otherwise who would make it.
pub(super) fn condition(pruning: &Pruning) -> String {
    match pruning {
        Pruning::Possible(pruners) => {
            let titles: Vec<_> = pruners.iter().map(ToString::to_string).collect();
            format!(" if {} deploys it", titles.join(" or "))
        }
        Pruning::OnRequest => " at the next sync with pruning".to_owned(),
        Pruning::Adopted => {
            ", unless Flux has Helm 4.3 or later: that leaves what another release has adopted".to_owned()
        }
        Pruning::Kept | Pruning::Certain => String::new(),
    }
}

/// Advises the keep annotation of each tool that would prune the change's object.
pub(super) fn against_pruning(finding: Finding, change: &Change) -> Finding {
    let object = change.before().unwrap_or(change.object());
    let pruners = match change.pruning() {
        Pruning::Possible(pruners) => pruners,
        Pruning::Kept | Pruning::OnRequest | Pruning::Adopted | Pruning::Certain => {
            change.deployers.possible().collect()
        }
    };
    let (mut steps, mut sentences) = (Vec::new(), String::new());
    for pruner in &pruners {
        let Some(marker) = change.deployers.tool(*pruner).keep_marker() else { continue };
        let overwrites = !object.annotation(marker.key).is_null();
        // Git may hold the key, and then the next reconciliation would put the old value back.
        if overwrites && pruner.tool().pause().is_some() {
            sentences += &format!(
                "Under {pruner}, commit the annotation {}: {}, keeping its other options, and deploy \
                 that first. ",
                marker.key, marker.value
            );
        } else {
            steps.extend(FixStep::on(object, FixAction::Keep { marker, overwrites }));
        }
    }
    let lead = match (steps.is_empty(), change.deployers.known()) {
        (true, _) => "Or keep it in the release.".to_owned(),
        (false, Some(known)) => {
            format!("Keep it in the release, or have {known} leave it behind before you upgrade:")
        }
        (false, None) => {
            "Keep it in the release, or annotate it before you upgrade. Each tool reads only its own annotation, and \
             --deployer says which one is yours:"
                .to_owned()
        }
    };
    finding.advice(sentences + &lead).plan(steps)
}

/// The annotation that keeps the change's object, or that of each tool.
pub(super) fn keep_annotations(change: &Change) -> String {
    let is_known = change.deployers.known().is_some();
    let keep_annotations = change.deployers.keep_markers().map(|(tool, marker)| {
        format!("{}: {}{}", marker.key, marker.value, if is_known { String::new() } else { format!(" for {tool}") })
    });
    format!("the annotation {}", keep_annotations.collect::<Vec<_>>().join(", or "))
}
