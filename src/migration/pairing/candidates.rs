//! The slots that have yet to be paired, and the ways to pair some.

use std::collections::{BTreeMap, BTreeSet};

use crate::{
    migration::{mapping::Mapping, slot::Slot},
    model::series,
    release::{Index, grouped, or_empty},
};

/// Of the workloads that use one claim in the same way, only so many are told apart by their names.
const MOST_SHARERS: usize = 16;

#[derive(Clone)]
pub(super) struct Candidates<'a> {
    pub old: Vec<Slot<'a>>,
    pub new: Vec<Slot<'a>>,
}

impl<'a> Candidates<'a> {
    /// Takes out the pairs that share a key and fit, where no other claims would fit either side.
    pub fn pair(
        &mut self,
        keys: impl Fn(&Slot<'a>) -> Vec<String>,
        fits: impl Fn(&Slot<'a>, &Slot<'a>) -> bool,
    ) -> Vec<(Slot<'a>, Slot<'a>)> {
        let index = |slots: &[Slot<'a>]| {
            let mut counts = BTreeMap::new();
            let entries =
                slots.iter().enumerate().flat_map(|(at, slot)| keys(slot).into_iter().map(move |key| (key, at)));
            grouped(entries.filter(|(key, at)| {
                let count = counts.entry((key.clone(), slots[*at].source(), &slots[*at].places)).or_insert(0);
                *count += 1;
                *count <= MOST_SHARERS
            }))
        };
        let only_match = |slot: &Slot<'a>, others: &[Slot<'a>], index: &BTreeMap<String, Vec<usize>>| {
            let positions = keys(slot).into_iter().flat_map(|key| or_empty(index.get(&key)).iter().copied());
            let mut matches = positions.filter(|at| fits(slot, &others[*at]));
            let mut best = matches.next()?;
            // Several workloads may share one claim. Then names only say whose count and pods follow whose.
            let likeness = |at: usize| strsim::jaro(slot.workload.object.name(), others[at].workload.object.name());
            for at in matches {
                if others[at].source() != others[best].source() {
                    return None;
                }
                if likeness(at) > likeness(best) {
                    best = at;
                }
            }
            Some(best)
        };
        let (old_index, new_index) = (index(&self.old), index(&self.new));
        let partner = |from| {
            only_match(from, &self.new, &new_index)
                .filter(|to| only_match(&self.new[*to], &self.old, &old_index).is_some())
        };
        let partners: Vec<_> = self.old.iter().map(partner).collect();
        let taken: BTreeSet<_> = partners.iter().flatten().copied().collect();

        let mut pairs = Vec::new();
        for (from, partner) in std::mem::take(&mut self.old).into_iter().zip(partners) {
            match partner {
                Some(to) => pairs.push((from, self.new[to].clone())),
                None => self.old.push(from),
            }
        }
        let left = std::mem::take(&mut self.new).into_iter().enumerate().filter(|(at, _)| !taken.contains(at));
        self.new = left.map(|(_, slot)| slot).collect();
        pairs
    }

    /// Takes out the slots that keep their workload and their claims. One whose program or path changes is left in if
    /// other claims take its old place, as it is then no longer clear which data the program is to have.
    pub fn pair_unchanged(&mut self) -> Vec<(Slot<'a>, Slot<'a>)> {
        let identity = |slot: &Slot| vec![format!("{} {:?}", slot.workload.object, slot.source())];
        let mut pairs = self.pair(identity, Slot::is_same_place);
        let taken: BTreeSet<_> = self.new.iter().flat_map(|slot| places(slot, slot.namespace())).collect();
        let is_displaced = |slot: &mut Slot| places(slot, slot.namespace()).iter().all(|place| taken.contains(place));
        let displaced: Vec<_> = self.old.extract_if(.., is_displaced).collect();
        pairs.extend(self.pair(identity, |_, _| true));
        self.old.extend(displaced);
        pairs
    }

    /// Between two workloads that the user has paired, each weaker likeness will do in turn.
    pub fn pair_as_told(&mut self, mapping: &Mapping) -> Vec<(Slot<'a>, Slot<'a>)> {
        let Some(new) = &mapping.new else { return Vec::new() };
        let mut named = Self {
            old: self.old.extract_if(.., |slot| slot.is_named_by(&mapping.old)).collect(),
            new: self.new.extract_if(.., |slot| slot.is_named_by(new)).collect(),
        };
        let likenesses: [fn(&Slot) -> Vec<String>; 5] = [
            |slot| vec![format!("{:?}", slot.source())],
            |slot| places(slot, slot.namespace()),
            |slot| slot.places.iter().map(|(_, path)| format!("{} {path}", slot.namespace())).collect(),
            |slot| vec![format!("{} {}", slot.namespace(), slot.volume)],
            |slot| vec![slot.namespace().to_owned()],
        ];
        let pairs = likenesses.into_iter().flat_map(|keys| named.pair(keys, |_, _| true)).collect();
        self.old.append(&mut named.old);
        self.new.append(&mut named.new);
        pairs
    }

    /// Drops the slots on claims that the same program goes on using, under whichever workload.
    pub fn drop_those_in_use(&mut self, all: &Self) {
        let (old_users, new_users) = (Users::among(&all.old), Users::among(&all.new));
        self.old.retain(|slot| !new_users.has_same_program(slot));
        self.new.retain(|slot| !old_users.has_same_program(slot));
    }
}

/// The slots of one side, by the claims that they use.
struct Users<'s, 'a> {
    by_claim: Index<(&'s str, &'s str), &'s Slot<'a>>,
    /// A Deployment can mount any of a set's claims by its name.
    by_stem: Index<(&'s str, &'s str), &'s Slot<'a>>,
}

impl<'s, 'a> Users<'s, 'a> {
    fn among(slots: &'s [Slot<'a>]) -> Self {
        let with_stem = |slot: &'s Slot<'a>| Some(((slot.namespace(), slot.series.as_ref()?.stem.as_str()), slot));
        Self {
            by_claim: grouped(slots.iter().map(|slot| ((slot.namespace(), slot.claim.as_str()), slot))),
            by_stem: grouped(slots.iter().filter_map(with_stem)),
        }
    }

    fn has_same_program(&self, slot: &Slot) -> bool {
        let stem = series::split(&slot.claim).map_or("", |(stem, _)| stem);
        let sets = or_empty(self.by_stem.get(&(slot.namespace(), stem))).iter().filter(|set| {
            slot.series.is_some() || set.series.as_ref().is_some_and(|own| own.has_replica_on(&slot.claim))
        });
        or_empty(self.by_claim.get(&(slot.namespace(), &slot.claim)))
            .iter()
            .chain(sets)
            .any(|user| user.is_same_place(slot))
    }
}

pub(super) fn places(slot: &Slot, scope: &str) -> Vec<String> {
    slot.places.iter().map(|(program, path)| format!("{scope} {program:?} {path}")).collect()
}
