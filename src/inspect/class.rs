use crate::{
    Answer, Kind, Object, Unknown,
    context::Context,
    missed_lookup::MissedLookup,
    model::{Claim, ClassName, class},
};

/// The StorageClass that a claim has or will be given.
pub(crate) fn class_of(claim: Claim, cx: Context) -> Option<Object> {
    match claim.class_name() {
        ClassName::Named(name) => cx.require(Kind::StorageClass, "", name),
        ClassName::None => None,
        ClassName::Default => {
            let default = class::default_in(&cx.list(Kind::StorageClass, None)?);
            if default.is_none() {
                let subject = "the default StorageClass".to_owned();
                cx.note(MissedLookup { kind: Kind::StorageClass, subject, cause: None });
            }
            default
        }
    }
}

/// Whether a claim's class lets it grow, if that can be told.
pub(crate) fn can_expand(claim: Claim, cx: Context) -> Option<bool> {
    let expands = |class: &Object| class.at("allowVolumeExpansion").is_true();
    if claim.class_name() == ClassName::None {
        return Some(false);
    }
    let class = class_of(claim, cx)?;
    // Someone who was just refused turns the flag on and retries, within the life of the host's cache.
    Some(expands(&class) || expands(&cx.confirm(Kind::StorageClass, "", class.name()).found()?))
}

/// What a claim's class most likely is, if it is outside the input and has the name of one that comes with a distribution.
pub(crate) fn shipped_class_of(claim: Claim, cx: Context) -> Option<&'static class::Shipped> {
    let ClassName::Named(name) = claim.class_name() else { return None };
    let shipped = class::shipped(name)?;
    (cx.quietly().get(Kind::StorageClass, "", name) == Answer::Unknown(Unknown::OutsideInput)).then_some(shipped)
}
