//! The result of comparing two revisions.

use std::collections::{BTreeSet, HashMap};

use statewarden::{Finding, Object, ObjectId};
use statewarden_manifests::LocatedFinding;

use super::{account::ChangedPath, blame::Blame, cluster::Cluster, failure::Failure, objects::pointer_to};
use crate::data::Data;

/// What a change does to the repository's releases.
pub struct Comparison {
    /// Those with a release that changes.
    pub clusters: Vec<Cluster>,
    /// How many releases changed and were rendered.
    pub examined: usize,
    /// How many the change does not reach.
    pub unchanged: usize,
    /// One for each changed release that could not be rendered.
    pub failures: Vec<Failure>,
    /// What was unknown, or left out.
    pub notes: Vec<String>,
    /// What became of each changed path.
    pub paths: Vec<ChangedPath>,
    pub(super) blame: Blame,
}

impl Comparison {
    /// Puts a finding at the line that most likely caused it.
    pub fn locate(&self, cluster: &Cluster, finding: Finding) -> LocatedFinding {
        let Some((release, [old, new])) = cluster.find(&finding.object) else { return finding.into() };
        let object = new.as_ref().or(old.as_ref()).map(Object::to_value).unwrap_or_default();
        let value = object.pointer(&pointer_to(&finding.field)).and_then(|value| value.scalar(""));

        // A finding on a unit is about its own definition, and one on an unchanged object about some other release.
        let cause = cluster.release_of_unit(&finding.object).unwrap_or(release);
        let provenance =
            if release.is_changed || cause.is_changed { &cause.provenance } else { &self.blame.whole_change };
        let location = self.blame.cause_of(provenance, &finding, value.as_deref());

        let shown = if finding.field.is_printable() { value.map(|value| format!(": {value}")) } else { None };
        let rendered = format!("{}, {}{}", finding.object, finding.field, shown.unwrap_or_default());
        let mut located = LocatedFinding::from(finding);
        (located.location, located.rendered) = (location, Some(rendered));
        located
    }

    /// The changed paths that lead to some objects.
    pub fn changes_behind<'a>(
        &self,
        cluster: &Cluster,
        objects: impl Iterator<Item = &'a ObjectId>,
    ) -> BTreeSet<String> {
        let releases: HashMap<_, _> =
            objects.filter_map(|id| cluster.find(id)).map(|(release, _)| (&release.title, release)).collect();
        releases.values().flat_map(|release| release.provenance.paths()).cloned().collect()
    }
}
