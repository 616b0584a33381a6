//! Whether an existing volume can become what a manifest now asks for.

use super::Halt;
use crate::{
    Change,
    context::Context,
    inspect::class_of,
    model::{Claim, ClassName, Json},
    replacement::Obstacle,
};

/// The advice for a change that no existing volume can take.
pub const HOW_TO_COPY: &str = "That change needs a copy of the data, which migrate does not make. Give the PVC, or its template, a \
    new name in the manifest, and create PVCs under the new names. Stop the pods, copy the data with a tool such as \
    pv-migrate or restore a backup, and check the copy. Keep the old PVCs until the new pods are well.";

/// Whether a claim's update asks for what only another volume can give.
pub fn needs_copy(change: &Change, cx: Context) -> bool {
    change
        .updated_claim()
        .is_some_and(|(old, new)| new.size() < old.size() || need_for_copy(old, new, old, cx).is_some())
}

/// What `wanted` changes from `was`, but for its size, that `actual` does not have, and cannot be given.
pub(super) fn need_for_copy(was: Claim, wanted: Claim, actual: Claim, cx: Context) -> Option<String> {
    let name = actual.name();
    let class = |claim: Claim| match claim.class_name() {
        ClassName::Named(name) => Some(name.to_owned()),
        ClassName::Default => class_of(claim, cx).map(|class| class.name().to_owned()),
        ClassName::None => Some(String::new()),
    };
    if was.class_name() != wanted.class_name()
        && let Some((class, has)) = class(wanted).zip(class(actual))
        && class != has
    {
        return Some(format!("PVC {name} is of class {has:?}, and cannot move to {class:?}."));
    }
    if wanted.is_block() != actual.is_block() {
        return Some(format!("PVC {name} cannot change its volumeMode."));
    }
    let lacks = |mode: &&Json| {
        !was.json().at("spec.accessModes").items().contains(mode)
            && !mode.text().is_some_and(|mode| actual.asks_for(mode))
    };
    let mode = wanted.json().at("spec.accessModes").items().iter().find(lacks)?.text()?;
    Some(format!("PVC {name} cannot become {mode}."))
}

/// The obstacle as a sentence of its own, with the way round it.
pub(super) fn refusal(subject: &impl std::fmt::Display, obstacle: &Obstacle) -> Halt {
    let way = match obstacle {
        Obstacle::CannotShrink { .. } | Obstacle::CannotExpand(_) => format!(" {HOW_TO_COPY}"),
        Obstacle::DropsTemplate(_) => {
            " Or, if the data may stay behind, delete the StatefulSet with --cascade=orphan, deploy, \
            and then delete its pods one at a time."
                .to_owned()
        }
        Obstacle::SelectorMissesTemplate | Obstacle::PartitionedRollout => String::new(),
    };
    Halt(format!("{subject} cannot be migrated: {obstacle}.{way}"))
}
