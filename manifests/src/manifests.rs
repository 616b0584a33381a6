//! The objects of several sources, as applying them in order would leave them.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use statewarden::{Object, ObjectId};

use crate::parsed::ParsedObject;
use crate::{InputError, Source};

/// One side of a check, such as the new render. Collect it from [`Source`]s.
///
/// Where an object is given twice the later one wins, as under `kubectl apply`.
#[derive(Debug, Default)]
pub struct Manifests {
    sources: Vec<Source>,
    objects: Vec<Object>,
    /// Where each of `objects` is written.
    places: Vec<Place>,
    positions: HashMap<ObjectId, usize>,
    overridden: Vec<InputError>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Place {
    pub source: usize,
    pub entry: usize,
}

impl Manifests {
    /// The sources, in the order given.
    pub fn sources(&self) -> &[Source] {
        &self.sources
    }

    /// Each object once, in the order of first appearance.
    pub fn objects(&self) -> &[Object] {
        &self.objects
    }

    /// Whether an object is among these.
    pub fn contains(&self, id: &ObjectId) -> bool {
        self.positions.contains_key(id)
    }

    /// What could not be read, in all sources.
    pub fn errors(&self) -> impl Iterator<Item = &InputError> {
        self.sources.iter().flat_map(Source::errors)
    }

    /// The objects that go unchecked because a later, different one has the same name.
    pub fn overridden(&self) -> &[InputError] {
        &self.overridden
    }

    /// A sentence for each source with objects that could not even be named.
    #[doc(hidden)]
    pub fn notes(&self) -> impl Iterator<Item = String> {
        self.sources.iter().filter_map(Source::note)
    }

    /// Each of [`objects`](Self::objects), as it was read.
    pub(crate) fn entries(&self) -> impl Iterator<Item = &ParsedObject> {
        self.places.iter().map(|place| self.entry(*place).1)
    }

    pub(crate) fn place(&self, id: &ObjectId) -> Option<Place> {
        self.positions.get(id).map(|&position| self.places[position])
    }

    pub(crate) fn entry(&self, place: Place) -> (&Source, &ParsedObject) {
        let source = &self.sources[place.source];
        (source, &source.entries[place.entry])
    }

    fn add(&mut self, place: Place) {
        let object = self.entry(place).1.object.clone();
        match self.positions.entry(object.id()) {
            Entry::Vacant(slot) => {
                slot.insert(self.objects.len());
                self.objects.push(object);
                self.places.push(place);
            }
            Entry::Occupied(slot) => {
                let position = *slot.get();
                if self.objects[position] != object {
                    self.overridden.push(self.describe_override(self.places[position], place));
                }
                self.objects[position] = object;
                self.places[position] = place;
            }
        }
    }

    fn describe_override(&self, earlier: Place, later: Place) -> InputError {
        let (source, entry) = self.entry(later);
        let (id, file, (line, _)) = (entry.object.id(), source.name(), source.position(entry.offset));
        let (source, entry) = self.entry(earlier);
        source.error_at(entry.offset, format!("{id} is given again at {file}:{line}, and only that one is checked"))
    }
}

impl FromIterator<Source> for Manifests {
    fn from_iter<I: IntoIterator<Item = Source>>(sources: I) -> Self {
        let mut manifests = Self { sources: sources.into_iter().collect(), ..Self::default() };
        for source in 0..manifests.sources.len() {
            for entry in 0..manifests.sources[source].entries.len() {
                manifests.add(Place { source, entry });
            }
        }
        manifests
    }
}

impl From<Source> for Manifests {
    fn from(source: Source) -> Self {
        Self::from_iter([source])
    }
}
