//! The releases that are judged together.

use std::collections::{HashMap, HashSet};

use statewarden::{Object, ObjectId};

use super::{race::Race, release::ReleaseDiff, takeover::ClusterDraft};

/// What is deployed together.
pub struct Cluster {
    /// Its folder, or its name in Argo CD.
    pub name: String,
    /// False for an overlay, a chart or a folder that is judged on its own, as nothing was found to deploy it.
    pub is_deployed: bool,
    /// It holds only what is made anew for each pull request.
    pub is_preview: bool,
    /// Nothing was found to deploy it, and all that changes in it was judged where it is deployed.
    pub is_spare: bool,
    /// The changed ones, and those that were rendered to judge them. Each comes before those that it held.
    pub releases: Vec<ReleaseDiff>,
    /// The units that may be synced with only a part of the change.
    pub races: Vec<Race>,
    /// For each object the position of its release, a changed one if there is any, and the object at both revisions.
    objects: HashMap<ObjectId, (usize, [Option<Object>; 2])>,
    /// For each unit the position of the release that it deploys.
    units: HashMap<ObjectId, usize>,
}

impl Cluster {
    pub(super) fn new(ClusterDraft { name, is_deployed, is_preview, is_spare, releases, races }: ClusterDraft) -> Self {
        let mut ordered: Vec<_> = releases.iter().enumerate().collect();
        ordered.sort_by_key(|(_, release)| release.is_changed);
        let (mut objects, mut units) = (HashMap::new(), HashMap::new());
        for (position, release) in ordered {
            let mut own: HashMap<_, [Option<Object>; 2]> = HashMap::new();
            for (side, all) in [&release.before, &release.after].into_iter().enumerate() {
                all.iter().for_each(|object| own.entry(object.id()).or_default()[side] = Some(object.clone()));
            }
            objects.extend(own.into_iter().map(|(id, versions)| (id, (position, versions))));
            units.extend(release.unit.iter().map(|unit| (unit.id(), position)));
        }
        Self { name, is_deployed, is_preview, is_spare, releases, races, objects, units }
    }

    /// The release that holds an object, and the object at the base and at the head.
    pub fn find(&self, id: &ObjectId) -> Option<(&ReleaseDiff, &[Option<Object>; 2])> {
        self.objects.get(id).map(|(position, versions)| (&self.releases[*position], versions))
    }

    /// The way to the head from a state in between. The objects whose update was `refused` are still as at the base.
    pub fn onward_from(&self, interim: &ReleaseDiff, refused: &HashSet<ObjectId>) -> Option<ReleaseDiff> {
        let mut onward = self.release_of_unit(&interim.unit.as_ref()?.id())?.clone();
        let unchanged = interim.before.iter().filter(|object| refused.contains(&object.id()));
        let applied = interim.after.iter().filter(|object| !refused.contains(&object.id()));
        onward.before = unchanged.chain(applied).cloned().collect();
        onward.reinstalls &= !interim.reinstalls;
        Some(onward)
    }

    pub(super) fn release_of_unit(&self, id: &ObjectId) -> Option<&ReleaseDiff> {
        self.units.get(id).map(|position| &self.releases[*position])
    }
}
