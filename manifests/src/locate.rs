//! Finds the file and line of each finding.

use std::ops::Range;

use rayon::prelude::*;
use serde::ser::{Serialize, SerializeMap, Serializer};
use statewarden::{Field, Finding, ObjectId};

use crate::excerpt::{Excerpt, excerpt};
use crate::manifests::Place;
use crate::parsed::ParsedObject;
use crate::yaml::{Member, Node, Tree};
use crate::{Manifests, Source};

/// Where a field is written or, if it is left to its default, the nearest ancestor that is.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Location {
    /// The name of the source.
    pub file: String,
    /// The line, from 1.
    pub line: usize,
    /// The column in characters, from 1.
    pub column: usize,
    /// The Helm template that rendered the object, from its `# Source:` comment.
    pub template: Option<String>,
    /// The line itself, if it is known to hold no secret.
    pub excerpt: Option<Excerpt>,
}

/// A finding with its place in the input. It serialises as one finding of `--format json`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LocatedFinding {
    /// The finding.
    pub finding: Finding,
    /// Where its field is, unless the object came from a cluster.
    pub location: Option<Location>,
    /// Where its related field is.
    pub related: Option<Location>,
    /// The field and its value as they are rendered, where `location` is a line that only leads to them.
    pub rendered: Option<String>,
    /// The clusters that have it, where several were judged.
    pub clusters: Vec<String>,
    /// For an error in a repository, how to get the change merged all the same. Later lines are to be copied.
    pub merge: Option<String>,
}

impl Location {
    /// A whole line of a file. `shown` is the text to show for it, if that holds no secret.
    pub fn of_line(file: String, line: usize, column: usize, shown: Option<String>) -> Self {
        let excerpt = shown.map(|text| Excerpt { highlight: text.len() - text.trim_start().len()..text.len(), text });
        Self { file, line, column, template: None, excerpt }
    }
}

/// A finding without a place.
impl From<Finding> for LocatedFinding {
    fn from(finding: Finding) -> Self {
        Self { finding, location: None, related: None, rendered: None, clusters: Vec::new(), merge: None }
    }
}

/// Locates each finding in the first of `inputs` that holds its object: give the new render, then the deployed one.
pub fn locate(findings: Vec<Finding>, inputs: &[&Manifests]) -> Vec<LocatedFinding> {
    let subjects = findings.iter().flat_map(|finding| {
        [
            Some((&finding.object, &finding.field)),
            finding.related.as_ref().map(|related| (&related.object, &related.field)),
        ]
    });
    let mut lookups: Vec<_> =
        subjects.enumerate().filter_map(|(position, subject)| Lookup::among(inputs, subject?, position)).collect();
    lookups.sort_by_key(Lookup::document);
    let found: Vec<_> = lookups.par_chunk_by(|a, b| a.document() == b.document()).flat_map_iter(in_document).collect();

    let mut located = vec![[None, None]; findings.len()];
    for (position, location) in found {
        located[position / 2][position % 2] = Some(location);
    }
    let placed =
        |(finding, [location, related]): (Finding, [_; 2])| LocatedFinding { location, related, ..finding.into() };
    findings.into_iter().zip(located).map(placed).collect()
}

/// A field to find.
struct Lookup<'a> {
    /// Among the fields of all findings: each one's own, then its related one.
    position: usize,
    input: usize,
    place: Place,
    source: &'a Source,
    entry: &'a ParsedObject,
    field: &'a Field,
}

impl<'a> Lookup<'a> {
    fn among(inputs: &[&'a Manifests], (id, field): (&ObjectId, &'a Field), position: usize) -> Option<Self> {
        let (input, place) = inputs.iter().enumerate().find_map(|(input, set)| Some((input, set.place(id)?)))?;
        let (source, entry) = inputs[input].entry(place);
        Some(Self { position, input, place, source, entry, field })
    }

    fn document(&self) -> (usize, usize, usize) {
        (self.input, self.place.source, self.entry.document)
    }

    fn locate(&self, tree: &Tree) -> Location {
        let Self { source, entry, .. } = self;
        let object = Node::at(tree, entry.node);
        let span = span_of(source, object, self.field);
        let (line, column) = source.position(span.start);
        Location {
            file: source.name().to_owned(),
            line,
            column,
            template: source.template(entry).map(str::to_owned),
            excerpt: excerpt(source, object, entry.object.kind(), span),
        }
    }
}

/// Parses a document once for all the fields in it, as it may be a long `List`.
fn in_document(lookups: &[Lookup]) -> Vec<(usize, Location)> {
    let Some(tree) = lookups[0].source.tree(lookups[0].entry.document) else { return Vec::new() };
    lookups.iter().map(|lookup| (lookup.position, lookup.locate(&tree))).collect()
}

/// The key and value of `field` where they share a line, and otherwise the key.
fn span_of(source: &Source, object: Node, field: &Field) -> Range<usize> {
    let first_entry = || object.entries().next().map(|(key, value)| Member { key: Some(key), value });
    let Some(member) = object.descend(field.segments()).pop().or_else(first_entry) else { return object.span() };
    match member.key {
        Some(key) if member.span().end > source.line(key.span().start).end => key.span(),
        _ => member.span(),
    }
}

impl Serialize for LocatedFinding {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let finding = &self.finding;
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("rule", finding.rule.id)?;
        map.serialize_entry("severity", &finding.severity.to_string())?;
        serialize_subject(&mut map, &finding.object, &finding.field)?;
        map.serialize_entry("message", &finding.message)?;
        map.serialize_entry("label", &finding.label)?;
        map.serialize_entry("fix", &finding.fix.to_string())?;
        map.serialize_entry("fixable", &!finding.fix.edits.is_empty())?;
        if let Some(yaml) = &finding.fix.yaml {
            map.serialize_entry("yaml", yaml)?;
        }
        if let Some(size) = finding.size {
            map.serialize_entry("size", &size.to_string())?;
        }
        if let Some(command) = &finding.fix.migration {
            map.serialize_entry("migrate", command)?;
        }
        serialize_location(&mut map, self.location.as_ref())?;
        if let Some(rendered) = &self.rendered {
            map.serialize_entry("rendered", rendered)?;
            map.serialize_entry("clusters", &self.clusters)?;
        }
        if let Some(merge) = &self.merge {
            map.serialize_entry("merge", merge)?;
        }
        map.serialize_entry(
            "related",
            &finding.related.as_ref().map(|related| Related(related, self.related.as_ref())),
        )?;
        map.end()
    }
}

struct Related<'a>(&'a statewarden::Related, Option<&'a Location>);

impl Serialize for Related<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self(related, location) = self;
        let mut map = serializer.serialize_map(None)?;
        serialize_subject(&mut map, &related.object, &related.field)?;
        map.serialize_entry("label", &related.label)?;
        serialize_location(&mut map, *location)?;
        map.end()
    }
}

fn serialize_subject<M: SerializeMap>(map: &mut M, object: &ObjectId, field: &Field) -> Result<(), M::Error> {
    map.serialize_entry("kind", &object.kind)?;
    map.serialize_entry("namespace", &object.namespace)?;
    map.serialize_entry("name", &object.name)?;
    map.serialize_entry("field", &field.to_string())
}

fn serialize_location<M: SerializeMap>(map: &mut M, location: Option<&Location>) -> Result<(), M::Error> {
    map.serialize_entry("file", &location.map(|location| &location.file))?;
    map.serialize_entry("line", &location.map(|location| location.line))?;
    map.serialize_entry("column", &location.map(|location| location.column))?;
    map.serialize_entry("template", &location.and_then(|location| location.template.as_ref()))
}
