//! Finds the few edits that are worth scoring for a finding, so that the time does not grow with both their numbers.

use std::{collections::HashMap, rc::Rc};

use super::edits::Edit;

/// Of the edits that share a term, only the first so many are kept.
const MAX_PER_TERM: usize = 8;
/// A name or a value is looked up by its runs of at most so many words.
const MAX_RUN_WORDS: usize = 6;
const STORAGE: [&str; 6] = ["persist", "claim", "volume", "storage", "pvc", "enabled"];

#[derive(PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Term {
    Any,
    Storage,
    Key(String),
    Value(String),
    /// The name of the document that it is in.
    Object(String),
    /// That name, and its key.
    Field(String, String),
}

#[derive(Default)]
pub(super) struct Index(HashMap<Term, Vec<Rc<Edit>>>);

impl Index {
    pub fn with(&self, term: &Term) -> &[Rc<Edit>] {
        self.0.get(term).map_or(&[], Vec::as_slice)
    }
}

impl FromIterator<Rc<Edit>> for Index {
    fn from_iter<I: IntoIterator<Item = Rc<Edit>>>(edits: I) -> Self {
        let mut index = Self::default();
        for edit in edits {
            let (name, key) = (&edit.within.1, &edit.key);
            // An entry of a list may be the path of what it is about.
            let value = if key.is_empty() {
                edit.value.trim_start_matches("./").trim_end_matches(".yaml")
            } else {
                &edit.value
            };
            let mut terms = vec![
                Term::Any,
                Term::Key(key.clone()),
                Term::Value(value.to_owned()),
                Term::Object(name.clone()),
                Term::Field(name.clone(), key.clone()),
            ];
            if is_about_storage(&edit) {
                terms.push(Term::Storage);
            }
            for term in terms {
                let edits = index.0.entry(term).or_default();
                if edits.len() < MAX_PER_TERM {
                    edits.push(edit.clone());
                }
            }
        }
        index
    }
}

pub(super) fn is_about_storage(edit: &Edit) -> bool {
    let line = format!("{} {}", edit.key, edit.value).to_lowercase();
    STORAGE.iter().any(|word| line.contains(word))
}

/// The text, and each run of its words, to which a prefix, a suffix or a registry may have been added.
pub(super) fn parts_of(text: &str) -> impl Iterator<Item = &str> {
    let ends: Vec<_> =
        text.match_indices(['-', ':', '/', '@']).map(|(end, _)| end).take(64).chain([text.len()]).collect();
    let starts = [0].into_iter().chain(ends.iter().map(|end| end + 1));
    let runs = starts
        .zip(0..ends.len())
        .flat_map(|(start, first)| ends[first..].iter().take(MAX_RUN_WORDS).map(move |end| &text[start..*end]));
    runs.chain([text]).collect::<Vec<_>>().into_iter()
}
