//! Tells which new claim takes the place of which old one: the same program on the same path, or the user says so.

mod candidates;
mod doubts;

use std::collections::BTreeSet;

use self::candidates::{Candidates, places};
use super::{
    Halt, Mapping,
    claim_pair::{ClaimPair, Transfer},
    claim_use::ClaimUse,
};
use crate::{
    Change, Kind, Object, Rule, Waiver,
    context::Context,
    model::{Json, series::is_seeded},
    release::Side,
    rules::{claim_removed, claim_replaced, claims_stranded},
};

/// The rules that say that a workload will start empty. A waiver of any of them accepts that.
pub(super) static EMPTY_STARTS: [&Rule; 3] = [&claims_stranded::RULE, &claim_replaced::RULE, &claim_removed::RULE];

/// Which new claim takes the place of which old one, for a whole upgrade.
#[derive(Default)]
pub struct Pairing<'a> {
    /// Those that can be told.
    pub pairs: Vec<ClaimPair<'a>>,
    /// The uses of claims whose data `--map OLD=` gives up.
    pub unmapped: Vec<ClaimUse<'a>>,
    /// Those that a waiver gives up.
    pub waived: Vec<ClaimUse<'a>>,
    /// What cannot be told, each with the `--map` that would settle it.
    pub doubts: Vec<Halt>,
    /// The mappings that would move a workload's data after it, to the one other namespace that it seems to go to.
    pub(super) crossings: Vec<Mapping>,
    pub(super) waivers: Vec<Waiver>,
}

impl<'a> Pairing<'a> {
    /// By likeness, and by what the user has said.
    pub fn of(changes: &[&'a Change], mappings: &[Mapping], waivers: &[Waiver], cx: Context<'a>) -> Self {
        let usages = |side| changes.iter().flat_map(|change| ClaimUse::all_of(change, side, cx)).collect::<Vec<_>>();
        let all = Candidates { old: usages(Side::Before), new: usages(Side::After) };
        let mut open = all.clone();
        let kept = open.pair_unchanged();
        let mut pairing = Self {
            doubts: doubts::about_mappings(&all, &open, mappings),
            waivers: waivers.to_vec(),
            ..Self::default()
        };
        let stays = kept.into_iter().filter(|(from, _)| from.series.is_some());
        pairing.pairs.extend(stays.map(|(from, to)| ClaimPair {
            from,
            to,
            transfer: Transfer::Stays,
            except: BTreeSet::new(),
        }));

        let mut matches = Vec::new();
        // One that names a claim says more than one that names its workload.
        let (of_claims, others): (Vec<_>, Vec<_>) = mappings.iter().partition(|it| it.old.kind == Kind::Claim);
        for mapping in of_claims.into_iter().chain(others) {
            matches.extend(open.pair_as_told(mapping));
        }
        let is_told = |usage: &ClaimUse| mappings.iter().any(|it| it.new.is_some() && usage.is_named_by(&it.old));
        let unplaced: Vec<_> = open.old.extract_if(.., |usage| is_told(usage)).collect();
        let workload = |usage: &ClaimUse| usage.workload.object.to_string();
        // A workload that keeps its name keeps its data, whichever others run the same image.
        matches.extend(open.pair(|usage| places(usage, &workload(usage)), ClaimUse::is_same_place));

        let without_successor = |usage: &ClaimUse| {
            let names = mappings.iter().filter(|it| it.new.is_none() && usage.is_named_by(&it.old));
            BTreeSet::from_iter(names.map(|mapping| (mapping.old.kind, mapping.old.name.clone())))
        };
        let is_unmapped = |usage: &ClaimUse| {
            let named = without_successor(usage);
            let has_all = || usage.claims(cx).into_iter().all(|(name, _)| named.contains(&(Kind::Claim, name)));
            named.iter().any(|(kind, _)| *kind != Kind::Claim) || (!named.is_empty() && has_all())
        };
        pairing.unmapped = all.old.iter().filter(|usage| is_unmapped(usage)).cloned().collect();
        // A set whose template is given up for another has to be deleted all the same.
        let is_replaced =
            |a: &ClaimUse, b: &ClaimUse| a.series.is_some() && b.series.is_some() && (is_unmapped(a) || is_unmapped(b));
        matches.extend(open.pair(|usage| vec![workload(usage)], is_replaced));
        open.old.retain(|usage| !is_unmapped(usage));
        let unplaced = unplaced.iter().filter(|usage| !is_unmapped(usage));
        pairing.doubts.extend(unplaced.filter_map(|usage| doubts::unplaced(usage, cx)));
        open.drop_those_in_use(&all);
        matches.extend(open.pair(|usage| places(usage, usage.namespace()), ClaimUse::is_same_place));

        let is_waived = |usage: &ClaimUse| is_waived(usage, waivers, cx);
        for (from, to) in matches.into_iter().filter(|(from, to)| from.source() != to.source()) {
            let transfer = if is_unmapped(&from) {
                Transfer::IsGivenUp
            } else if !is_told(&from) && (is_waived(&from) || is_waived(&to)) {
                pairing.waived.push(from.clone());
                Transfer::IsGivenUp
            } else if has_own_source(&from, &to, cx) {
                Transfer::HasOwnSource
            } else {
                Transfer::Moves
            };
            let except = without_successor(&from).into_iter().map(|(_, claim)| claim).collect();
            pairing.pairs.push(ClaimPair { from, to, transfer, except });
        }
        pairing.waived.extend(open.old.extract_if(.., |usage| is_waived(usage)));
        open.new.retain(|usage| !is_waived(usage));
        pairing.doubts.extend(doubts::about_leftovers(&open, cx));
        pairing.crossings = doubts::crossings(open, cx);
        pairing
    }
}

/// A source that the old claims had too would give the new ones the data of that day, and not of this one.
fn has_own_source(from: &ClaimUse, to: &ClaimUse, cx: Context) -> bool {
    let Some(new) = to.declared.as_ref().map(|claim| claim.at("spec")).filter(|spec| is_seeded(spec)) else {
        return false;
    };
    let has_that_volume =
        |claim: Object| !new["volumeName"].is_empty() && claim.at("spec.volumeName") == &new["volumeName"];
    if from.claims(cx).into_iter().filter_map(|(_, claim)| claim.found()).any(has_that_volume) {
        return false;
    }
    from.declared.as_ref().is_none_or(|old| has_other_source(old.at("spec"), new))
}

/// Whether a claim's new spec names a source or a volume that its old one did not.
pub(super) fn has_other_source(old: &Json, new: &Json) -> bool {
    // The server copies each of these two fields to the other.
    let source = |spec: &Json| {
        let source = if spec["dataSourceRef"].is_empty() { &spec["dataSource"] } else { &spec["dataSourceRef"] };
        [&source["kind"], &source["name"], &spec["selector"], &spec["volumeName"]].map(Clone::clone)
    };
    source(new).iter().zip(source(old)).any(|(new, old)| !new.is_empty() && *new != old)
}

fn is_waived(usage: &ClaimUse, waivers: &[Waiver], cx: Context) -> bool {
    let claim = cx.release().change(Kind::Claim, usage.namespace(), &usage.claim).map(Change::object);
    let has_waiver = |object: &Object| {
        let covers = |rule: &Rule| waivers.iter().any(|waiver| waiver.covers_object(rule.id, &object.id()));
        EMPTY_STARTS.iter().any(|rule| rule.is_waived_on(object) || covers(rule))
    };
    [usage.change.object()].into_iter().chain(claim).any(has_waiver)
}
