//! Whether an existing volume can become what a manifest now asks for.

use super::{
    Halt,
    draft::Draft,
    steps::{AwaitGrowth, Grow},
};
use crate::{
    context::Context,
    inspect::class_of,
    model::{Claim, ClassName, Json},
    replacement::{Growth, Obstacle},
};

pub(super) const HOW_TO_COPY: &str = "To make that change all the same takes a copy, which migrate does not make. Give the claim, or its template, a \
    new name in the manifest, and create claims under the new names. Stop the pods, copy the data with a tool such as \
    pv-migrate or restore a backup, and check the copy. Keep the old claims until the new pods are well.";

/// What `wanted` changes from `was`, but for its size, that `actual` does not have, and cannot be given.
pub(super) fn need_for_copy(was: Claim, wanted: Claim, actual: Claim, cx: Context) -> Option<String> {
    let name = actual.name();
    let class = |claim: Claim| match claim.class_name() {
        ClassName::Named(name) => Some(name.to_owned()),
        ClassName::Default => class_of(claim, cx.quietly()).map(|class| class.name().to_owned()),
        ClassName::None => Some(String::new()),
    };
    if was.class_name() != wanted.class_name()
        && let Some((class, has)) = class(wanted).zip(class(actual))
        && class != has
    {
        return Some(format!("Claim {name} is of class {has:?}, and cannot move to {class:?}."));
    }
    if wanted.is_block() != actual.is_block() {
        return Some(format!("Claim {name} cannot change its volumeMode."));
    }
    let lacks = |mode: &&Json| {
        !was.json().at("spec.accessModes").items().contains(mode)
            && !mode.text().is_some_and(|mode| actual.asks_for(mode))
    };
    let mode = wanted.json().at("spec.accessModes").items().iter().find(lacks)?.text()?;
    Some(format!("Claim {name} cannot become {mode}."))
}

/// The obstacle as a sentence of its own, with the way round it.
pub(super) fn refusal(subject: &impl std::fmt::Display, obstacle: &Obstacle) -> Halt {
    let way = match obstacle {
        Obstacle::CannotShrink { .. } | Obstacle::CannotExpand(_) => format!(" {HOW_TO_COPY}"),
        Obstacle::DropsTemplate(_) => {
            " Or, if the data may stay behind, delete the set with --cascade=orphan, deploy, \
            and then delete its pods one at a time."
                .to_owned()
        }
        Obstacle::SelectorMissesTemplate | Obstacle::PartitionedRollout => String::new(),
    };
    Halt(format!("{subject} cannot be migrated: {obstacle}.{way}"))
}

pub(super) fn grow(growth: Vec<Growth>, draft: &mut Draft) {
    for Growth { state, size, .. } in growth {
        let Some(claim) = state.found() else { continue };
        draft.add(Grow::of(&claim, size));
        draft.add(AwaitGrowth(Grow::of(&claim, size)));
        draft.warn("A claim that has grown cannot shrink again, not even with --abort.");
    }
}
