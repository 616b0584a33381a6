//! Says what a pairing cannot tell, and prints the `--map` that would settle it.

use std::collections::BTreeSet;

use super::candidates::{Candidates, places};
use crate::{
    Kind,
    context::Context,
    migration::{
        Halt,
        mapping::{Mapping, Reference},
        slot::Slot,
    },
    model::series,
    plan::quoted,
    prose::NAMED,
    release::{grouped, or_empty},
};

/// A `--map` that names nothing would leave its user sure of a pairing that was never made.
pub(super) fn about_mappings(all: &Candidates, changed: &Candidates, mappings: &[Mapping]) -> Vec<Halt> {
    let fault = |mapping: &Mapping| {
        let Mapping { old, new } = mapping;
        let Some(from) = all.old.iter().find(|slot| slot.is_named_by(old)) else {
            return Some(format!("{old} is no deployed workload with claims, nor a claim of one"));
        };
        if mappings.iter().any(|other| other.old == *old && other != mapping) {
            return Some(format!("another --map names {old} too"));
        }
        let new = new.as_ref()?;
        let mut named = all.new.iter().filter(|slot| slot.is_named_by(new)).peekable();
        if named.peek().is_none() {
            return Some(format!("{new} is no workload with claims in the new render, nor a claim of one"));
        }
        let Some(to) = named.find(|to| to.namespace() == from.namespace()) else {
            return Some("migrate moves nothing between namespaces".to_owned());
        };
        for (name, slots) in [(old, &changed.old), (new, &changed.new)] {
            if !slots.iter().any(|slot| slot.is_named_by(name)) {
                return Some(format!("{name} is in both renders, on the same claims, and so it keeps its volumes"));
            }
        }
        let ordinal = |claim: &str| series::split(claim).map(|(_, ordinal)| ordinal);
        let keeps_ordinal = match (&from.series, &to.series) {
            (Some(_), Some(_)) => ordinal(&old.name) == ordinal(&new.name),
            _ => from.claim == old.name && to.claim == new.name,
        };
        (old.kind == Kind::Claim && !keeps_ordinal).then(|| {
            "each volume of a set keeps its ordinal, and only the first can come from or go to a single claim"
                .to_owned()
        })
    };
    mappings.iter().filter_map(|mapping| Some(Halt(format!("--map {mapping}: {}.", fault(mapping)?)))).collect()
}

/// For a slot of a workload that the user has paired, with no one counterpart there.
pub(super) fn unplaced(slot: &Slot, cx: Context) -> Option<Halt> {
    let old = claim_of(slot);
    slot.may_hold_data(cx).then(|| {
        Halt(format!(
            "Nothing shows which new claim is to get the data that {} has in claim {}. Say so too:\n  \
             {}PersistentVolumeClaim/NAME\nOr, if none is:\n  {}",
            slot.workload.object,
            slot.claim,
            flag(&old, None),
            give_up(slot, &old, cx),
        ))
    })
}

/// Data that is left behind while some other claim starts empty may be a rename that no likeness shows.
pub(super) fn about_leftovers(open: &Candidates, cx: Context) -> Vec<Halt> {
    let by_namespace = grouped(open.new.iter().map(|slot| (slot.namespace(), slot)));
    let by_place = grouped(open.new.iter().flat_map(|slot| places(slot, "").into_iter().map(move |key| (key, slot))));
    let doubt = |from: &Slot| {
        let alike = places(from, "").into_iter().flat_map(|key| or_empty(by_place.get(&key))).copied();
        let near = or_empty(by_namespace.get(from.namespace()));
        let (old, left) = (reference(from), format!("{} has data in claim {}", from.workload.object, from.claim));
        if near.is_empty() {
            let to = alike.into_iter().next()?;
            return Some(format!(
                "{left}, and {} would start without it: migrate moves nothing between namespaces. Keep the namespace, \
                 or copy the data. To go on without that claim:\n  {}",
                to.workload.object,
                give_up(from, &old, cx)
            ));
        }
        let mut seen = BTreeSet::new();
        let candidates = alike.take(NAMED).filter(|to| to.namespace() == from.namespace()).chain(near.iter().copied());
        let flags = candidates.map(|to| option(from, to)).filter(|flag| seen.insert(flag.clone())).take(NAMED);
        Some(format!(
            "{left}, and nothing shows which new claim is to get it. Say so with one of:\n  {}\nOr, if none is:\n  {}",
            flags.collect::<Vec<_>>().join("\n  "),
            give_up(from, &old, cx)
        ))
    };
    let mut seen = BTreeSet::new();
    let with_data = open.old.iter().filter(|slot| !open.new.is_empty() && slot.may_hold_data(cx));
    with_data.filter(|slot| seen.insert(slot.source())).filter_map(doubt).map(Halt).collect()
}

/// A workload that comes or goes as a whole is named, as its user knows it best by that. Otherwise its claim is.
fn reference(slot: &Slot) -> Reference {
    let is_whole = slot.change.before().is_none() || slot.change.after().is_none();
    Reference::to(slot.workload.object).filter(|_| is_whole).unwrap_or_else(|| claim_of(slot))
}

fn option(from: &Slot, to: &Slot) -> String {
    match (reference(from), reference(to)) {
        (old, new) if old.kind != Kind::Claim && new.kind != Kind::Claim => flag(&old, Some(new)),
        _ => flag(&claim_of(from), Some(claim_of(to))),
    }
}

fn claim_of(slot: &Slot) -> Reference {
    Reference::new(Kind::Claim, slot.namespace(), &slot.claim)
}

/// The flags that let the successors of these claims keep what they have, or start empty.
pub(in crate::migration) fn flags_to_give_up(namespace: &str, claims: impl IntoIterator<Item = String>) -> String {
    let flags = claims.into_iter().map(|claim| flag(&Reference::new(Kind::Claim, namespace, &claim), None));
    flags.collect::<Vec<_>>().join(" ")
}

fn give_up(slot: &Slot, old: &Reference, cx: Context) -> String {
    match old.kind {
        Kind::Claim => flags_to_give_up(slot.namespace(), slot.claims(cx).into_iter().map(|(name, _)| name)),
        _ => flag(old, None),
    }
}

fn flag(old: &Reference, new: Option<Reference>) -> String {
    let names = [Some(old.clone()), new].map(|side| side.map(|it| quoted(&it.to_string())).unwrap_or_default());
    format!("--map {}", names.join("="))
}
