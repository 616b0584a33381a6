//! Finds the line that the author edited, behind a rendered field.
//!
//! Neither Helm nor kustomize can say where a value came from. So each changed line is scored by what ties it to the
//! finding, and the best one is taken.

mod edits;
mod index;
mod provenance;

use std::{
    cell::RefCell,
    collections::{BTreeSet, HashMap},
    rc::Rc,
    sync::Arc,
};

use statewarden::{Finding, Segment};
use statewarden_manifests::Location;

pub(super) use self::provenance::{Provenance, Provenances};
use self::{
    edits::{Edit, edits},
    index::{Index, Term},
    provenance::{Changes, Evidence},
};
use crate::source::Tree;

/// How many of a release's edits are scored for every finding, whatever they say.
const ALWAYS_SCORED: usize = 32;

pub(super) struct Blame {
    trees: [Arc<Tree>; 2],
    /// For a finding on a release that does not change.
    pub whole_change: Provenance,
    edits: RefCell<HashMap<String, Vec<Rc<Edit>>>>,
    /// These two are by the address of what they are for, which they keep alive.
    indexes: RefCell<HashMap<*const BTreeSet<String>, (Changes, Index)>>,
    likely_edits: RefCell<HashMap<*const Evidence, (Provenance, LikelyEdits)>>,
}

type LikelyEdits = Rc<[Rc<Edit>]>;

impl Blame {
    pub fn new(trees: [Arc<Tree>; 2], changed: &BTreeSet<String>) -> Self {
        let whole_change = Provenance(Rc::new(Evidence { own: Rc::new(changed.clone()), ..Evidence::default() }));
        Self {
            trees,
            whole_change,
            edits: RefCell::default(),
            indexes: RefCell::default(),
            likely_edits: RefCell::default(),
        }
    }

    /// `value` is what the finding's field is rendered as.
    pub fn cause_of(&self, provenance: &Provenance, finding: &Finding, value: Option<&str>) -> Option<Location> {
        let key = match finding.field.segments().last() {
            Some(Segment::Key(key)) => key.as_ref(),
            _ => "",
        };
        let mut terms = vec![Term::Key(key.to_owned()), Term::Storage];
        for name in index::parts_of(&finding.object.name) {
            terms.extend([
                Term::Object(name.to_owned()),
                Term::Field(name.to_owned(), key.to_owned()),
                Term::Value(name.to_owned()),
            ]);
        }
        terms.extend(index::parts_of(value.unwrap_or_default()).map(|part| Term::Value(part.to_owned())));
        let candidates =
            self.likely_edits(provenance).iter().cloned().chain(self.matching(provenance, &terms)).collect();
        best(candidates, |edit| provenance.0.score(edit) + relevance(edit, finding, value))
    }

    /// The edit that most likely changed a release, whatever that did to it.
    pub fn first_cause(&self, provenance: &Provenance) -> Option<Location> {
        best(self.likely_edits(provenance).to_vec(), |edit| provenance.0.score(edit))
    }

    fn likely_edits(&self, provenance: &Provenance) -> LikelyEdits {
        let find = || {
            let Evidence { objects, settings, .. } = &*provenance.0;
            let mut terms = BTreeSet::from([Term::Any]);
            for (_, name) in objects {
                terms.insert(Term::Object(name.clone()));
                terms.extend(settings.iter().map(|(key, _)| Term::Field(name.clone(), key.clone())));
            }
            terms.extend(settings.iter().map(|(_, value)| Term::Value(value.clone())));
            let mut found = self.matching(provenance, &Vec::from_iter(terms));
            found.sort_by_cached_key(|edit| {
                (-provenance.0.score(edit), edit.place.file.clone(), edit.place.line, Rc::as_ptr(edit))
            });
            found.dedup_by(|a, b| Rc::ptr_eq(a, b));
            found.into_iter().take(ALWAYS_SCORED).collect()
        };
        let mut cache = self.likely_edits.borrow_mut();
        cache.entry(Rc::as_ptr(&provenance.0)).or_insert_with(|| (provenance.clone(), find())).1.clone()
    }

    fn matching(&self, provenance: &Provenance, terms: &[Term]) -> Vec<Rc<Edit>> {
        let mut indexes = self.indexes.borrow_mut();
        let mut found = Vec::new();
        for changes in provenance.0.all() {
            let make = || (changes.clone(), changes.iter().flat_map(|path| self.edits_of(path)).collect());
            let (_, index) = indexes.entry(Rc::as_ptr(changes)).or_insert_with(make);
            found.extend(terms.iter().flat_map(|term| index.with(term)).cloned());
        }
        found
    }

    /// A link, or a file in which no line has anything to say, has one edit at its top.
    fn edits_of(&self, path: &str) -> Vec<Rc<Edit>> {
        let read = || {
            let text = |tree: &Arc<Tree>| {
                let is_link = tree.resolve(path).ok()? != path;
                if is_link { None } else { tree.text_of(path).ok()? }
            };
            let [old, new] = self.trees.each_ref().map(|tree| text(tree).unwrap_or_default());
            let mut all = edits(path, &old, &new);
            if all.is_empty() {
                let (place, (key, value, within)) =
                    (Location::of_line(path.to_owned(), 1, 1, None), Default::default());
                all.push(Edit { place, key, value, within, is_removal: true });
            }
            all.into_iter().map(Rc::new).collect()
        };
        self.edits.borrow_mut().entry(path.to_owned()).or_insert_with(read).clone()
    }
}

/// Of equals, the first.
fn best(candidates: Vec<Rc<Edit>>, score: impl Fn(&Edit) -> i32) -> Option<Location> {
    let best = candidates.iter().min_by_key(|edit| (-score(edit), &edit.place.file, edit.place.line, edit.is_removal));
    best.map(|edit| edit.place.clone())
}

/// How much an edit has to do with a finding, whose field is rendered as `value`.
fn relevance(edit: &Edit, finding: &Finding, value: Option<&str>) -> i32 {
    let object = &finding.object;
    let is_in_object =
        edit.within.0 == object.kind && !edit.within.1.is_empty() && object.name.contains(&edit.within.1);
    let is_in_another = !is_in_object && edit.within.0 == object.kind;
    let is_key = matches!(finding.field.segments().last(), Some(Segment::Key(key)) if *key == edit.key);
    let is_value = value.is_some_and(|value| {
        value == edit.value || (edit.value.len() > 1 && !is_name(&edit.value) && value.contains(&edit.value))
    });
    let is_storage = finding.rule.loses_data && index::is_about_storage(edit);
    let drops_it = edit.is_removal
        && edit.key.is_empty()
        && (edit.value.contains(&object.name) || object.name.contains(edit.value.trim_start_matches("./")));
    6 * i32::from(is_value) + 5 * i32::from(is_in_object) - 5 * i32::from(is_in_another)
        + 2 * i32::from(is_key)
        + 2 * i32::from(is_storage)
        + 2 * i32::from(drops_it)
}

/// A bare word is a part of too many values.
fn is_name(text: &str) -> bool {
    text.chars().all(|letter| letter.is_alphabetic())
}
