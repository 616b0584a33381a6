//! Sizes and resizes that cannot work.

pub(super) mod autoresize_invalid;
pub(super) mod claim_class_null;
pub(super) mod claim_pending;
pub(super) mod claim_size_typo;
pub(super) mod claim_undersized;
pub(super) mod claim_unprovisionable;
pub(super) mod does_not_fit;
pub(super) mod resize_limit;
pub(crate) mod resize_shrink;
pub(super) mod resize_stalled;
pub(crate) mod resize_unsupported;

use std::collections::HashSet;

use super::prelude::*;
use crate::{
    Quantity,
    inspect::operator,
    model::operators::{EditKind, ResourceEdit},
    rule::and_operators,
};

/// For the rules that judge the size which a claim will ask for.
const SIZES: &[Watch] = and_operators!(
    [Watch::writes(Kind::Claim), Watch::on(Kind::StatefulSet, &[Operation::Create])],
    &[Operation::Create, Operation::Update],
    _
);

const STORAGE_LIMIT: &str = "resize.topolvm.io/storage_limit";

/// A claim's request, before and after an update.
#[derive(Clone, Copy)]
struct Resize<'a> {
    old: Claim<'a>,
    new: Claim<'a>,
    from: Quantity,
    to: Quantity,
}

impl<'a> Resize<'a> {
    fn of(change: &'a Change) -> Option<Self> {
        let (old, new) = change.updated_claim()?;
        Self::between(old, new)
    }

    fn between(old: Claim<'a>, new: Claim<'a>) -> Option<Self> {
        Some(Self { old, new, from: old.size()?, to: new.size()? })
    }

    fn growth(change: &'a Change) -> Option<Self> {
        Self::of(change).filter(|resize| resize.to > resize.from)
    }
}

/// The volumes of an operator's resource that are new or get another size, each as the new side of an edit.
fn sized_volumes(change: &Change, cx: Context) -> Vec<ResourceEdit> {
    use EditKind::*;
    let each = |edit: ResourceEdit| match edit.kind {
        Growth | Shrinking | StorageAdded | StorageRenamed | MadePersistent => vec![edit],
        GroupAdded | Creation => edit.new.volumes().map(|volume| ResourceEdit::alone(edit.kind, volume)).collect(),
        _ => Vec::new(),
    };
    let mut volumes: Vec<_> = operator::edits(change, cx).into_iter().flat_map(each).collect();
    // Shards share one template.
    let mut seen = HashSet::new();
    volumes.retain(|edit| seen.insert(edit.new.storage().map(|storage| storage.size.field.clone())));
    volumes
}

/// The size at which pvc-autoresizer stops. Without one it leaves the claim alone.
fn autoresize_limit(claim: Claim) -> Option<Quantity> {
    Quantity::of(claim.annotation(STORAGE_LIMIT)).filter(|limit| *limit > Quantity::ZERO)
}
