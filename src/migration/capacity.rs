//! Whether an existing volume can become what a manifest now asks for.

use super::{
    Halt,
    draft::{Draft, Phase},
    steps::{AwaitGrowth, Grow},
    succession::Link,
};
use crate::{
    Object,
    context::Context,
    inspect::{can_expand, class_of},
    model::{Claim, ClassName, Json},
};

pub(super) const HOW_TO_COPY: &str = "That needs a copy, which migrate does not make. Give the claim, or its template, a \
    new name in the manifest, and create claims under the new names. Stop the pods, copy the data with a tool such as \
    pv-migrate or restore a backup, and check the copy. Keep the old claims until the new pods are well.";

/// What `wanted` changes from `was` that `actual` does not have, and cannot be given.
pub(super) fn need_for_copy(was: Claim, wanted: Claim, actual: Claim, cx: Context) -> Option<String> {
    let name = actual.name();
    if let Some((size, has)) = wanted.size().zip(actual.size())
        && Some(size) < was.size()
        && size < has
    {
        return Some(format!("Claim {name} has {has}, and cannot shrink to {size}."));
    }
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

/// Adds the growth that a link asks of a bound claim. One that has always been smaller than its template stays so.
pub(super) fn fit(link: &Link, live: &Object, draft: &mut Draft, cx: Context) -> Result<(), Halt> {
    let (was, wanted) = (link.from.declared(), link.to.declared());
    let Some(actual) = Claim::of(live) else { return Ok(()) };
    if let Some(need) = need_for_copy(was, wanted, actual, cx) {
        return Err(Halt(format!("{need} {HOW_TO_COPY}")));
    }
    let Some(size) = wanted.size().filter(|size| Some(*size) > was.size().max(actual.capacity())) else {
        return Ok(());
    };
    // Whoever may not read classes learns it from the dry run.
    if actual.size() < Some(size) && can_expand(actual, cx.quietly()) == Some(false) {
        return Err(Halt(format!(
            "The class of claim {} cannot expand. If its driver can, set allowVolumeExpansion on the class. Or else: {HOW_TO_COPY}",
            live.name()
        )));
    }
    draft.add(Phase::Grow, Grow::of(live, size));
    draft.add(Phase::AwaitGrowth, AwaitGrowth(Grow::of(live, size)));
    draft.warn("A claim that has grown cannot shrink again, not even with --abort.");
    Ok(())
}
