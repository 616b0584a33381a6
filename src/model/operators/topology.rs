//! A resource as groups of replicas, each with its claims, and the version that they run.

use super::field_value::FieldValue;
use crate::model::{ClaimSeries, Field, Image, Json, Quantity, Version, normal, series::is_seeded};

/// A wild number of shards must cost little. A resource beyond these gets a note.
const MOST_GROUPS: usize = 128;
const MOST_VOLUMES: usize = 256;

#[derive(Clone, Default)]
pub(crate) struct Topology {
    pub program: Option<Program>,
    pub groups: Vec<Group>,
    /// Whether the resource has groups or claims that it does not show.
    pub is_partial: bool,
    /// Whether it has more groups than these, which are too many to list.
    pub is_cut_short: bool,
}

/// The database that the replicas run.
#[derive(Clone)]
pub(crate) struct Program {
    /// As the table of engines has it, if it does.
    pub title: &'static str,
    /// An image or a version. Null where the operator picks one.
    pub written: FieldValue,
    is_image: bool,
    pub version: Option<Version>,
    /// The version that the status shows the data to have.
    pub running: Option<Version>,
}

/// Replicas that are alike.
#[derive(Clone)]
pub(crate) struct Group {
    /// Such as `node set "hot"`, which tells it from the others. Empty for the only one.
    pub title: String,
    /// Where it is declared.
    pub source: FieldValue,
    pub replicas: FieldValue,
    /// The name of its StatefulSet, if it has just one.
    pub set: Option<String>,
    pub storage: Vec<Storage>,
}

/// One persistent volume of each replica in a group.
#[derive(Clone)]
pub(crate) struct Storage {
    pub series: ClaimSeries,
    pub size: FieldValue,
    pub class: FieldValue,
    /// The rest of its template, in normal form.
    pub(super) rest: FieldValue,
    /// Where it is mounted, if the resource says so.
    pub(super) mount_path: String,
    /// As a claim would have it.
    pub claim: Json,
    /// One of its claims that the status names, where their names cannot be worked out.
    pub example: Option<String>,
}

impl Topology {
    pub(super) fn new(program: Option<Program>, groups: impl IntoIterator<Item = Group>) -> Self {
        let (mut groups, mut listed, mut volumes) = (groups.into_iter().peekable(), Vec::new(), 0);
        while let Some(group) = groups.next_if(|_| listed.len() < MOST_GROUPS && volumes < MOST_VOLUMES) {
            volumes += group.storage.len();
            listed.push(group);
        }
        Self { program, groups: listed, is_partial: false, is_cut_short: groups.peek().is_some() }
    }

    pub(super) fn partial_if(self, is_partial: bool) -> Self {
        Self { is_partial, ..self }
    }

    pub fn storage(&self) -> impl Iterator<Item = &Storage> {
        self.groups.iter().flat_map(|group| &group.storage)
    }
}

impl Program {
    /// From a field that holds a version.
    pub(super) fn numbered(title: &'static str, written: FieldValue) -> Self {
        let version = written.scalar().and_then(|text| Version::leading(&text));
        Self { title, written, is_image: false, version, running: None }
    }

    /// From one that holds an image, whose tag starts with the version.
    pub(super) fn tagged(title: &'static str, written: FieldValue) -> Self {
        Self::read_by(Version::leading, title, written)
    }

    pub(super) fn read_by(read: fn(&str) -> Option<Version>, title: &'static str, written: FieldValue) -> Self {
        let version = read(Image::parse(written.word()).tag);
        Self { title, written, is_image: true, version, running: None }
    }

    pub(super) fn running(self, status: &Json) -> Self {
        let running = status.scalar().and_then(|text| Version::leading(&text));
        Self { running: running.filter(|version| version.major() > 0), ..self }
    }

    pub fn image(&self) -> Option<Image<'_>> {
        self.written.text().filter(|_| self.is_image).map(Image::parse)
    }
}

impl Group {
    pub(super) fn only(source: &FieldValue, replicas: FieldValue, storage: impl IntoIterator<Item = Storage>) -> Self {
        Self::titled(String::new(), source, replicas, storage)
    }

    /// `noun` is the operator's own word for it.
    pub(super) fn named(
        noun: &str,
        name: &str,
        source: &FieldValue,
        replicas: FieldValue,
        storage: impl IntoIterator<Item = Storage>,
    ) -> Self {
        Self::titled(format!("{noun} {name:?}"), source, replicas, storage)
    }

    pub(super) fn titled(
        title: String,
        source: &FieldValue,
        replicas: FieldValue,
        storage: impl IntoIterator<Item = Storage>,
    ) -> Self {
        Self { title, source: source.clone(), replicas, set: None, storage: storage.into_iter().collect() }
    }

    pub(super) fn in_set(self, name: String) -> Self {
        Self { set: Some(name), ..self }
    }

    /// With as many replicas as it really has.
    pub fn scaled_to(self, replicas: Json) -> Self {
        Self { replicas: FieldValue { json: replicas, ..self.replicas }, ..self }
    }

    /// Where a finding about all of it points.
    pub fn field(&self) -> Field {
        let name = ["name", "component"].into_iter().find(|key| !self.source[key].is_null());
        name.map_or_else(|| self.source.field.clone(), |key| self.source.field.key(key))
    }
}

impl Storage {
    /// From a PersistentVolumeClaim's spec.
    pub(super) fn of_spec(series: ClaimSeries, spec: &FieldValue) -> Self {
        Self::new(series, spec.then("resources.requests.storage"), spec.then("storageClassName")).with_rest(spec)
    }

    pub(super) fn new(series: ClaimSeries, size: FieldValue, class: FieldValue) -> Self {
        let rest = FieldValue { field: series.field.clone(), json: Json::Null };
        Self { series, size, class, rest: rest.clone(), mount_path: String::new(), claim: Json::Null, example: None }
            .with_rest(&rest)
    }

    /// Claims that a group has, and does not declare.
    pub fn undeclared(series: ClaimSeries, group: &Group) -> Self {
        Self::new(ClaimSeries::new(series.role, series.stem, group.field()), group.source.unset(), group.source.unset())
    }

    /// With the other fields of a PersistentVolumeClaim's spec.
    pub(super) fn with_rest(self, spec: &FieldValue) -> Self {
        let rest = normal::claim_spec(spec).without("resources").without("storageClassName");
        let rest = normal::or_default(rest, "accessModes", Json::from_iter(["ReadWriteOnce".into()]));
        let series = self.series.clone().seeded(self.series.is_seeded || is_seeded(spec));
        Self { series, rest: FieldValue { field: spec.field.clone(), json: rest }, ..self }.with_claim()
    }

    /// For an operator to which more of the template matters than its spec.
    pub(super) fn compared_as(self, template: &FieldValue, rest: Json) -> Self {
        Self { rest: FieldValue { field: template.field.clone(), json: normal::pruned(&rest) }, ..self }
    }

    pub(super) fn or_sized(self, default: &str) -> Self {
        Self { size: self.size.or(default), ..self }.with_claim()
    }

    pub(super) fn going_with_owner(self, goes: bool) -> Self {
        Self { series: self.series.going_with_owner(goes), ..self }
    }

    /// With the size and class that it really has.
    pub fn found_with(mut self, size: Json, class: Json) -> Self {
        (self.size.json, self.class.json) = (size, class);
        self.with_claim()
    }

    pub fn quantity(&self) -> Option<Quantity> {
        Quantity::of(&self.size)
    }

    fn with_claim(self) -> Self {
        let spec = self.rest.with("resources.requests.storage", self.size.json.clone());
        let spec = spec.with("storageClassName", self.class.json.clone());
        let metadata = Json::map([("name", self.series.first().as_str().into())]);
        Self { claim: Json::map([("metadata", metadata), ("spec", spec)]), ..self }
    }
}
