//! The uses of claims that have yet to be paired, and the ways to pair some.

use std::collections::{BTreeMap, BTreeSet};

use crate::{
    model::series,
    release::{Index, grouped, or_empty},
    succession::{claim_use::ClaimUse, mapping::Mapping},
};

/// Of the workloads that use one claim in the same way, only so many are told apart by their names.
const MOST_SHARERS: usize = 16;

#[derive(Clone)]
pub(super) struct Candidates<'a> {
    pub old: Vec<ClaimUse<'a>>,
    pub new: Vec<ClaimUse<'a>>,
}

impl<'a> Candidates<'a> {
    /// Takes out the pairs that share a key and fit, where no other claims would fit either side.
    pub fn pair(
        &mut self,
        keys: impl Fn(&ClaimUse<'a>) -> Vec<String>,
        fits: impl Fn(&ClaimUse<'a>, &ClaimUse<'a>) -> bool,
    ) -> Vec<(ClaimUse<'a>, ClaimUse<'a>)> {
        let index = |usages: &[ClaimUse<'a>]| {
            let mut counts = BTreeMap::new();
            let entries =
                usages.iter().enumerate().flat_map(|(at, usage)| keys(usage).into_iter().map(move |key| (key, at)));
            grouped(entries.filter(|(key, at)| {
                let count = counts.entry((key.clone(), usages[*at].source(), &usages[*at].places)).or_insert(0);
                *count += 1;
                *count <= MOST_SHARERS
            }))
        };
        let only_match = |usage: &ClaimUse<'a>, others: &[ClaimUse<'a>], index: &BTreeMap<String, Vec<usize>>| {
            let positions = keys(usage).into_iter().flat_map(|key| or_empty(index.get(&key)).iter().copied());
            let mut matches = positions.filter(|at| fits(usage, &others[*at]));
            let mut best = matches.next()?;
            // Several workloads may share one claim. Then names only say whose count and pods follow whose.
            let likeness = |at: usize| strsim::jaro(usage.workload.object.name(), others[at].workload.object.name());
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
        self.new = left.map(|(_, usage)| usage).collect();
        pairs
    }

    /// Takes out the uses that keep their workload and their claims. One whose program or path changes is left in if
    /// other claims take its old place, as it is then no longer clear which data the program is to have.
    pub fn pair_unchanged(&mut self) -> Vec<(ClaimUse<'a>, ClaimUse<'a>)> {
        let identity = |usage: &ClaimUse| vec![format!("{} {:?}", usage.workload.object, usage.source())];
        let mut pairs = self.pair(identity, ClaimUse::is_same_place);
        let taken: BTreeSet<_> = self.new.iter().flat_map(|usage| places(usage, usage.namespace())).collect();
        let is_displaced =
            |usage: &mut ClaimUse| places(usage, usage.namespace()).iter().all(|place| taken.contains(place));
        let displaced: Vec<_> = self.old.extract_if(.., is_displaced).collect();
        pairs.extend(self.pair(identity, |_, _| true));
        self.old.extend(displaced);
        pairs
    }

    /// Between two workloads that the user has paired, each weaker likeness will do in turn.
    pub fn pair_as_told(&mut self, mapping: &Mapping) -> Vec<(ClaimUse<'a>, ClaimUse<'a>)> {
        let Some(new) = &mapping.new else { return Vec::new() };
        let mut named = Self {
            old: self.old.extract_if(.., |usage| usage.is_named_by(&mapping.old)).collect(),
            new: self.new.extract_if(.., |usage| usage.is_named_by(new)).collect(),
        };
        let likenesses: [fn(&ClaimUse) -> Vec<String>; 5] = [
            |usage| vec![format!("{} {}", usage.source().1, usage.source().2)],
            |usage| places(usage, ""),
            |usage| usage.places.iter().map(|(_, path)| path.to_string()).collect(),
            |usage| vec![usage.volume.clone()],
            |_| vec![String::new()],
        ];
        let mut pairs = Vec::new();
        for may_cross in [false, true] {
            let scoped = |usage: &ClaimUse, key| format!("{} {key}", if may_cross { "" } else { usage.namespace() });
            for keys in likenesses {
                pairs.extend(
                    named.pair(|usage| keys(usage).into_iter().map(|key| scoped(usage, key)).collect(), |_, _| true),
                );
            }
        }
        self.old.append(&mut named.old);
        self.new.append(&mut named.new);
        pairs
    }

    /// Drops the uses on claims that the same program goes on using, under whichever workload.
    pub fn drop_those_in_use(&mut self, all: &Self) {
        let (old_users, new_users) = (Users::among(&all.old), Users::among(&all.new));
        self.old.retain(|usage| !new_users.has_same_program(usage));
        self.new.retain(|usage| !old_users.has_same_program(usage));
    }
}

/// The uses of one side, by the claims that they use.
struct Users<'s, 'a> {
    by_claim: Index<(&'s str, &'s str), &'s ClaimUse<'a>>,
    /// A Deployment can mount any of a set's claims by its name.
    by_stem: Index<(&'s str, &'s str), &'s ClaimUse<'a>>,
}

impl<'s, 'a> Users<'s, 'a> {
    fn among(usages: &'s [ClaimUse<'a>]) -> Self {
        let with_stem =
            |usage: &'s ClaimUse<'a>| Some(((usage.namespace(), usage.series.as_ref()?.stem.as_str()), usage));
        Self {
            by_claim: grouped(usages.iter().map(|usage| ((usage.namespace(), usage.claim.as_str()), usage))),
            by_stem: grouped(usages.iter().filter_map(with_stem)),
        }
    }

    fn has_same_program(&self, usage: &ClaimUse) -> bool {
        let stem = series::split(&usage.claim).map_or("", |(stem, _)| stem);
        let sets = or_empty(self.by_stem.get(&(usage.namespace(), stem))).iter().filter(|set| {
            usage.series.is_some() || set.series.as_ref().is_some_and(|own| own.has_replica_on(&usage.claim))
        });
        or_empty(self.by_claim.get(&(usage.namespace(), &usage.claim)))
            .iter()
            .chain(sets)
            .any(|user| user.is_same_place(usage))
    }
}

pub(super) fn places(usage: &ClaimUse, scope: &str) -> Vec<String> {
    usage.places.iter().map(|(program, path)| format!("{scope} {program:?} {path}")).collect()
}
