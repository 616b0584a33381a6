//! The PVCs that a namespace will have, for the name that a mistyped one was meant to be.

use std::collections::BTreeSet;

use crate::{
    model::series,
    release::{Index, grouped, or_empty},
    rules::prelude::*,
};

/// A name is compared with only so many on either side of it, and so many of a series are named.
const NEIGHBOURS: usize = 16;

/// That Kubernetes allows. Comparing two takes the square of it.
const LONGEST_NAME: usize = 253;

pub(super) struct NearNames {
    names: BTreeSet<String>,
    /// A typo leaves one end of a name as it is.
    reversed: BTreeSet<String>,
    by_words: Index<String, String>,
    /// Of the PVCs that controllers make, at any ordinal.
    stems: BTreeSet<String>,
}

impl NearNames {
    pub fn of(namespace: &str, cx: Context) -> Self {
        let release = cx.release();
        let claims = release.remaining(Kind::Claim, Some(namespace));
        let series: Vec<_> = release.changes_in(namespace).flat_map(|change| change.object().series()).collect();
        let generated = series.iter().flat_map(|series| series.names().take(NEIGHBOURS));
        let names: BTreeSet<_> = claims.iter().map(|claim| claim.name().to_owned()).chain(generated).collect();
        Self {
            reversed: names.iter().map(|name| reversed(name)).collect(),
            by_words: grouped(names.iter().map(|name| (sorted_words(name), name.clone()))),
            stems: series.into_iter().map(|series| series.stem).collect(),
            names,
        }
    }

    /// None if something makes a PVC of this very name.
    pub fn meant_by(&self, name: &str) -> Option<String> {
        if self.names.contains(name) || series::split(name).is_some_and(|(stem, _)| self.stems.contains(stem)) {
            return None;
        }
        if let Some(reordered) = or_empty(self.by_words.get(&sorted_words(name))).first() {
            return Some(reordered.clone());
        }
        let backwards = reversed(name);
        let candidates =
            around(&self.names, name).cloned().chain(around(&self.reversed, &backwards).map(|it| reversed(it)));
        candidates.into_iter().find(|candidate| is_typo_of(name, candidate))
    }
}

fn around<'a>(names: &'a BTreeSet<String>, name: &str) -> impl Iterator<Item = &'a String> + use<'a> {
    names.range(..name.to_owned()).rev().take(NEIGHBOURS).chain(names.range(name.to_owned()..).take(NEIGHBOURS))
}

/// One slip in a word of some length. `media-1` and `media-2`, or `zone-a` and `zone-b`, are two names on purpose.
fn is_typo_of(name: &str, candidate: &str) -> bool {
    let letters = |name: &str| name.replace(|c: char| c.is_ascii_digit(), "");
    let is_in_short_word =
        name.split('-').zip(candidate.split('-')).find(|(a, b)| a != b).is_some_and(|(a, b)| a.len().max(b.len()) < 4);
    name.len().abs_diff(candidate.len()) <= 1
        && name.len() <= LONGEST_NAME
        && letters(name) != letters(candidate)
        && !is_in_short_word
        && strsim::osa_distance(name, candidate) == 1
}

fn sorted_words(name: &str) -> String {
    let mut words: Vec<_> = name.split('-').collect();
    words.sort_unstable();
    words.join("-")
}

fn reversed(name: &str) -> String {
    name.chars().rev().collect()
}
