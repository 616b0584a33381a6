//! Says what a pairing cannot tell, and prints the `--map` that would settle it.

use std::collections::BTreeSet;

use super::candidates::{Candidates, places};
use crate::{
    Kind,
    context::Context,
    model::series,
    prose::NAMED,
    release::{grouped, or_empty},
    succession::{
        Halt,
        claim_use::ClaimUse,
        mapping::{Mapping, Reference, flags_to_give_up},
    },
};

/// A `--map` that names nothing would leave its user sure of a pairing that was never made.
pub(super) fn about_mappings(all: &Candidates, changed: &Candidates, mappings: &[Mapping]) -> Vec<Halt> {
    let fault = |mapping: &Mapping| {
        let Mapping { old, new } = mapping;
        let Some(from) = all.old.iter().find(|usage| usage.is_named_by(old)) else {
            return Some(format!("{old} is neither a deployed workload with PVCs nor a PVC of one"));
        };
        if mappings.iter().any(|other| other.old == *old && other != mapping) {
            return Some(format!("another --map names {old} too"));
        }
        let new = new.as_ref()?;
        let named = all.new.iter().filter(|usage| usage.is_named_by(new));
        let Some(to) = named.min_by_key(|to| to.namespace() != from.namespace()) else {
            return Some(format!("{new} is neither a workload with PVCs in the new render nor a PVC of one"));
        };
        for (name, usages) in [(old, &changed.old), (new, &changed.new)] {
            if !usages.iter().any(|usage| usage.is_named_by(name)) {
                return Some(format!("{name} is in both renders, on the same PVCs, and so it keeps its volumes"));
            }
        }
        let ordinal = |claim: &str| series::split(claim).map(|(_, ordinal)| ordinal);
        let keeps_ordinal = match (&from.series, &to.series) {
            (Some(_), Some(_)) => ordinal(&old.name) == ordinal(&new.name),
            _ => from.claim == old.name && to.claim == new.name,
        };
        (old.kind == Kind::Claim && !keeps_ordinal).then(|| {
            "each volume of a StatefulSet keeps its ordinal, and only the first can come from or go to a single PVC"
                .to_owned()
        })
    };
    mappings.iter().filter_map(|mapping| Some(Halt(format!("--map {mapping}: {}.", fault(mapping)?)))).collect()
}

/// For a claim of a workload that the user has paired, with no one counterpart there.
pub(super) fn unplaced(usage: &ClaimUse, cx: Context) -> Option<Halt> {
    let old = claim_of(usage);
    usage.may_hold_data(cx).then(|| {
        Halt(format!(
            "Nothing shows which new PVC is to get the data that {} has in PVC {}. Say so too:\n  \
             {}PersistentVolumeClaim/NAME\nOr, if none is:\n  {}",
            usage.workload.object,
            usage.claim,
            old.clone().without_successor().flag(),
            give_up(usage, &old, cx),
        ))
    })
}

/// Data that is left behind while some other claim starts empty may be a rename that no likeness shows.
pub(super) fn about_leftovers(open: &Candidates, cx: Context) -> Vec<Halt> {
    let by_namespace = grouped(open.new.iter().map(|usage| (usage.namespace(), usage)));
    let by_place =
        grouped(open.new.iter().flat_map(|usage| places(usage, "").into_iter().map(move |key| (key, usage))));
    let doubt = |from: &ClaimUse| {
        let alike = places(from, "").into_iter().flat_map(|key| or_empty(by_place.get(&key))).copied();
        let near = or_empty(by_namespace.get(from.namespace()));
        let (old, left) = (reference(from), format!("{} has data in PVC {}", from.workload.object, from.claim));
        let mut seen = BTreeSet::new();
        let flags = alike.take(NAMED).chain(near.iter().copied()).map(|to| option(from, to).flag());
        let flags: Vec<_> = flags.filter(|flag| seen.insert(flag.clone())).take(NAMED).collect();
        if flags.is_empty() {
            return None;
        }
        Some(format!(
            "{left}, and nothing shows which new PVC is to get it. Say so with one of:\n  {}\nOr, if none is:\n  {}",
            flags.join("\n  "),
            give_up(from, &old, cx)
        ))
    };
    let mut seen = BTreeSet::new();
    let with_data = open.old.iter().filter(|usage| !open.new.is_empty() && usage.may_hold_data(cx));
    with_data.filter(|usage| seen.insert(usage.source())).filter_map(doubt).map(Halt).collect()
}

/// Only the user may send data to another namespace, whose people may be others. This is what they would say.
pub(super) fn crossings(mut open: Candidates, cx: Context) -> Vec<Mapping> {
    open.old.retain(|usage| !open.new.is_empty() && usage.may_hold_data(cx));
    let mut pairs = open.pair(|usage| places(usage, usage.workload.object.name()), ClaimUse::is_same_place);
    pairs.extend(open.pair(|usage| places(usage, ""), ClaimUse::is_same_place));
    let mut mappings: Vec<_> = pairs.iter().map(|(from, to)| option(from, to)).collect();
    mappings.dedup();
    mappings
}

/// A workload that comes or goes as a whole is named, as its user knows it best by that. Otherwise its claim is.
fn reference(usage: &ClaimUse) -> Reference {
    let is_whole = usage.change.before().is_none() || usage.change.after().is_none();
    match Reference::to(usage.workload.object) {
        Some(workload) if is_whole => workload,
        _ => claim_of(usage),
    }
}

fn option(from: &ClaimUse, to: &ClaimUse) -> Mapping {
    match (reference(from), reference(to)) {
        (old, new) if old.kind != Kind::Claim && new.kind != Kind::Claim => Mapping { old, new: Some(new) },
        _ => Mapping { old: claim_of(from), new: Some(claim_of(to)) },
    }
}

fn claim_of(usage: &ClaimUse) -> Reference {
    Reference::new(Kind::Claim, usage.namespace(), &usage.claim)
}

fn give_up(usage: &ClaimUse, old: &Reference, cx: Context) -> String {
    match old.kind {
        Kind::Claim => flags_to_give_up(usage.namespace(), usage.claims(cx).into_iter().map(|(name, _)| name)),
        _ => old.clone().without_successor().flag(),
    }
}
