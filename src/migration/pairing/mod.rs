//! Tells which new claim takes the place of which old one: the same program on the same path, or the user says so.

mod candidates;
mod doubts;

use std::collections::BTreeSet;

use self::candidates::{Candidates, places};
pub(super) use self::doubts::flags_to_give_up;
use super::{Consent, Halt, slot::Slot};
use crate::{
    Change, Kind, Object, Rule,
    context::Context,
    model::{Json, series::is_seeded},
    release::Side,
    rules::{claim_removed, claim_replaced, claims_stranded},
};

/// The rules that say that a workload will start empty. A waiver of any of them accepts that.
pub(super) static EMPTY_STARTS: [&Rule; 3] = [&claims_stranded::RULE, &claim_replaced::RULE, &claim_removed::RULE];

/// Where some data is, and where the new pods will look for it. A claim template that keeps its name has one too.
pub(super) struct Link<'a> {
    pub from: Slot<'a>,
    pub to: Slot<'a>,
    pub fate: Fate,
    /// The claims of a template that the user has given up one by one.
    pub except: BTreeSet<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Fate {
    /// The claims keep their names.
    Stays,
    Moves,
    /// The new claims are restored or cloned, or name a volume of their own.
    HasOwnSource,
    /// The user wants the new claims as they are.
    IsGivenUp,
}

#[derive(Default)]
pub(super) struct Pairing<'a> {
    pub links: Vec<Link<'a>>,
    /// The slots whose data the user has given up: all of it by `--map OLD=`, and by a waiver.
    pub unmapped: Vec<Slot<'a>>,
    pub waived: Vec<Slot<'a>>,
    /// What cannot be told, each with the `--map` that would settle it.
    pub doubts: Vec<Halt>,
}

impl<'a> Pairing<'a> {
    pub fn of(changes: &[&'a Change], consent: &Consent, cx: Context<'a>) -> Self {
        let slots = |side| changes.iter().flat_map(|change| Slot::all_of(change, side, cx)).collect::<Vec<_>>();
        let all = Candidates { old: slots(Side::Before), new: slots(Side::After) };
        let mut open = all.clone();
        let kept = open.pair_unchanged();
        let mut pairing = Self { doubts: doubts::about_mappings(&all, &open, &consent.mappings), ..Self::default() };
        let stays = kept.into_iter().filter(|(from, _)| from.series.is_some());
        pairing.links.extend(stays.map(|(from, to)| Link { from, to, fate: Fate::Stays, except: BTreeSet::new() }));

        let mut pairs = Vec::new();
        // One that names a claim says more than one that names its workload.
        let (of_claims, others): (Vec<_>, Vec<_>) = consent.mappings.iter().partition(|it| it.old.kind == Kind::Claim);
        for mapping in of_claims.into_iter().chain(others) {
            pairs.extend(open.pair_as_told(mapping));
        }
        let is_told = |slot: &Slot| consent.mappings.iter().any(|it| it.new.is_some() && slot.is_named_by(&it.old));
        let unplaced: Vec<_> = open.old.extract_if(.., |slot| is_told(slot)).collect();
        let workload = |slot: &Slot| slot.workload.object.to_string();
        // A workload that keeps its name keeps its data, whichever others run the same image.
        pairs.extend(open.pair(|slot| places(slot, &workload(slot)), Slot::is_same_place));

        let without_successor = |slot: &Slot| {
            let names = consent.mappings.iter().filter(|it| it.new.is_none() && slot.is_named_by(&it.old));
            BTreeSet::from_iter(names.map(|mapping| (mapping.old.kind, mapping.old.name.clone())))
        };
        let is_unmapped = |slot: &Slot| {
            let named = without_successor(slot);
            let has_all = || slot.claims(cx).into_iter().all(|(name, _)| named.contains(&(Kind::Claim, name)));
            named.iter().any(|(kind, _)| *kind != Kind::Claim) || (!named.is_empty() && has_all())
        };
        pairing.unmapped = all.old.iter().filter(|slot| is_unmapped(slot)).cloned().collect();
        // A set whose template is given up for another has to be deleted all the same.
        let is_replaced =
            |a: &Slot, b: &Slot| a.series.is_some() && b.series.is_some() && (is_unmapped(a) || is_unmapped(b));
        pairs.extend(open.pair(|slot| vec![workload(slot)], is_replaced));
        open.old.retain(|slot| !is_unmapped(slot));
        let unplaced = unplaced.iter().filter(|slot| !is_unmapped(slot));
        pairing.doubts.extend(unplaced.filter_map(|slot| doubts::unplaced(slot, cx)));
        open.drop_those_in_use(&all);
        pairs.extend(open.pair(|slot| places(slot, slot.namespace()), Slot::is_same_place));

        let is_waived = |slot: &Slot| is_waived(slot, consent, cx);
        for (from, to) in pairs.into_iter().filter(|(from, to)| from.source() != to.source()) {
            let fate = if is_unmapped(&from) {
                Fate::IsGivenUp
            } else if !is_told(&from) && (is_waived(&from) || is_waived(&to)) {
                pairing.waived.push(from.clone());
                Fate::IsGivenUp
            } else if has_own_source(&from, &to, cx) {
                Fate::HasOwnSource
            } else {
                Fate::Moves
            };
            let except = without_successor(&from).into_iter().map(|(_, claim)| claim).collect();
            pairing.links.push(Link { from, to, fate, except });
        }
        pairing.waived.extend(open.old.extract_if(.., |slot| is_waived(slot)));
        open.new.retain(|slot| !is_waived(slot));
        pairing.doubts.extend(doubts::about_leftovers(&open, cx));
        pairing
    }
}

impl Link<'_> {
    /// The name under which the new pods look for this claim's data. One claim can take only the first pod's.
    pub fn successor_of(&self, claim: &str) -> Option<String> {
        match (&self.from.series, &self.to.series) {
            _ if self.except.contains(claim) => None,
            (Some(old), Some(new)) => Some(new.name(old.ordinal_of(claim)?)),
            _ => (claim == self.from.claim).then(|| self.to.claim.clone()),
        }
    }
}

/// A source that the old claims had too would give the new ones the data of that day, and not of this one.
fn has_own_source(from: &Slot, to: &Slot, cx: Context) -> bool {
    let Some(new) = to.declared.as_ref().map(|claim| claim.at("spec")).filter(|spec| is_seeded(spec)) else {
        return false;
    };
    let has_that_volume =
        |claim: Object| !new["volumeName"].is_empty() && claim.at("spec.volumeName") == &new["volumeName"];
    if from.claims(cx).into_iter().filter_map(|(_, claim)| claim.found()).any(has_that_volume) {
        return false;
    }
    let Some(old) = from.declared.as_ref().map(|claim| claim.at("spec")) else { return true };
    // The server copies each of these two fields to the other.
    let source = |spec: &Json| {
        let source = if spec["dataSourceRef"].is_empty() { &spec["dataSource"] } else { &spec["dataSourceRef"] };
        [&source["kind"], &source["name"], &spec["selector"], &spec["volumeName"]].map(Clone::clone)
    };
    source(new).iter().zip(source(old)).any(|(new, old)| !new.is_empty() && *new != old)
}

fn is_waived(slot: &Slot, consent: &Consent, cx: Context) -> bool {
    let claim = cx.release().change(Kind::Claim, slot.namespace(), &slot.claim).map(Change::object);
    let has_waiver = |object: &Object| {
        let covers = |rule: &Rule| consent.waivers.iter().any(|waiver| waiver.covers_object(rule.id, &object.id()));
        EMPTY_STARTS.iter().any(|rule| rule.is_waived_on(object) || covers(rule))
    };
    [slot.change.object()].into_iter().chain(claim).any(has_waiver)
}
