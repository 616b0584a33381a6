//! Objects that one release takes over from another, so that they are judged as updated, not as deleted and created.
//!
//! This pairs single objects. A new unit that replaces a whole overlay or folder has that as its base, `Root::Adopted`.

use std::collections::{BTreeSet, HashMap, HashSet};

use statewarden::{Kind, Object, ObjectId};

use super::{
    graph::{PlannedUnit, Predecessor},
    race::Race,
    release::{Origin, ReleaseDiff},
};
use crate::data::ObjectKey;

/// The releases of one cluster.
pub(super) struct ClusterDraft {
    pub name: String,
    pub is_deployed: bool,
    pub is_preview: bool,
    pub is_spare: bool,
    pub releases: Vec<ReleaseDiff>,
    pub races: Vec<Race>,
}

/// Within a cluster, an object may move out of what is applied by hand. Returns a note on each such move.
pub(super) fn within(releases: &mut [ReleaseDiff]) -> BTreeSet<String> {
    let mut successors = HashMap::new();
    for (position, release) in releases.iter().enumerate().filter(|(_, release)| release.is_changed) {
        successors.extend(only_in(&release.after, &release.before).map(|object| (object.id(), position)));
    }
    let (mut moves, mut notes) = (Vec::new(), BTreeSet::new());
    for (previous, release) in
        releases.iter().enumerate().filter(|(_, release)| release.is_changed && release.is_applied_by_hand())
    {
        for object in only_in(&release.before, &release.after) {
            // What an overlay drops into a folder that is new has more likely been archived.
            let is_archived = |successor: &usize| {
                release.origin == Origin::Overlay && !release.after.is_empty() && releases[*successor].is_new_root
            };
            let Some(successor) = successors.remove(&object.id()).filter(|successor| !is_archived(successor)) else {
                continue;
            };
            moves.push((previous, successor, object.clone()));
            notes.insert(format!(
                "objects move from {} to {}, which are assumed to be in the same cluster",
                release.title, releases[successor].title
            ));
        }
    }
    let moved: HashSet<_> = moves.iter().map(|(previous, _, object)| (*previous, object.id())).collect();
    for (position, release) in releases.iter_mut().enumerate().filter(|(_, release)| release.is_changed) {
        release.before.retain(|object| !moved.contains(&(position, object.id())));
    }
    moves.into_iter().for_each(|(_, successor, object)| releases[successor].before.push(object));
    notes
}

/// An object that a unit gains may run already: nothing was found to deploy it, or the other of Flux and Argo CD did.
pub(super) fn between(drafts: &mut Vec<ClusterDraft>, deployed: &Deployed) {
    let mut departures: HashMap<ObjectId, Vec<Departure>> = HashMap::new();
    for draft in drafts.iter().filter(|draft| !draft.is_preview) {
        for release in draft.releases.iter().filter(|release| release.is_changed) {
            let (origin, is_of_base) =
                (draft.is_deployed.then_some(release.origin), release.predecessor == Some(Predecessor::Base));
            for object in only_in(&release.before, &release.after) {
                let departure = Departure { object: object.clone(), origin, is_of_base };
                departures.entry(object.id()).or_default().push(departure);
            }
        }
    }
    let mut arrivals = HashSet::new();
    for draft in drafts.iter_mut().filter(|draft| draft.is_deployed && !draft.is_preview) {
        let held: HashSet<_> = draft.releases.iter().flat_map(|release| &release.before).map(Object::id).collect();
        for release in draft.releases.iter_mut().filter(|release| release.is_changed) {
            for new in release.after.iter().filter(|object| !held.contains(&object.id())) {
                let ids = [new.id(), in_default(new.id())];
                let may_be_it = |departure: &&Departure| match (departure.origin, release.origin) {
                    (None, _) => !departure.is_of_base || departure.object.id() == new.id(),
                    (Some(Origin::Flux), Origin::ArgoCd) | (Some(Origin::ArgoCd), Origin::Flux) => true,
                    _ => false,
                };
                let old = ids.iter().filter_map(|id| departures.get(id)).flatten().find(may_be_it);
                release.before.extend(old.and_then(|old| as_deployed_form(&old.object, new)));
                arrivals.extend(ids);
            }
        }
    }
    for draft in drafts.iter_mut().filter(|draft| !draft.is_deployed) {
        draft.releases.retain(|release| release.predecessor.is_none());
        for release in &mut draft.releases {
            // A file that is deleted may be a copy of what is deployed. An overlay or a chart that goes on is no copy.
            let may_be_copy =
                release.origin == Origin::Manifests || (release.is_applied_by_hand() && release.after.is_empty());
            let kept: HashSet<_> = release.after.iter().map(Object::id).collect();
            let lives_on = |id: &ObjectId| arrivals.contains(id) || (may_be_copy && deployed.holds(id));
            let (moved, own): (Vec<_>, Vec<_>) = std::mem::take(&mut release.before)
                .into_iter()
                .partition(|object| !kept.contains(&object.id()) && lives_on(&object.id()));
            // These still tell what becomes of the data in a PVC that is removed.
            let storage = moved.into_iter().filter(|it| matches!(it.kind(), Some(Kind::Volume | Kind::StorageClass)));
            let storage = Vec::from_iter(storage);
            release.before = [own, storage.clone()].concat();
            release.after.extend(storage);
        }
    }
    drafts.retain(|draft| draft.releases.iter().any(|release| release.is_changed));
}

struct Departure {
    object: Object,
    /// None if nothing was found to deploy it.
    origin: Option<Origin>,
    is_of_base: bool,
}

/// The objects that deployed units have at the head, as they are written or rendered.
#[derive(Default)]
pub(super) struct Deployed(HashMap<(String, String), HashSet<String>>);

impl Deployed {
    pub fn add(&mut self, plan: &PlannedUnit) {
        let keys = plan.summary().objects.iter().cloned().chain(plan.objects().iter().map(ObjectKey::of));
        for ObjectKey { kind, namespace, name } in keys {
            let namespace = if namespace.is_empty() { plan.recipe.namespace.clone() } else { namespace };
            self.0.entry((kind, name)).or_default().insert(namespace);
        }
    }

    fn holds(&self, ObjectId { kind, namespace, name, .. }: &ObjectId) -> bool {
        let namespaces = self.0.get(&(kind.clone(), name.clone()));
        namespaces.is_some_and(|all| all.contains(namespace) || matches!(namespace.as_str(), "" | "default"))
    }
}

/// `old` as the deployed form of `new`. None if it has no data to lose or is the same: that stays a first install.
fn as_deployed_form(old: &Object, new: &Object) -> Option<Object> {
    if !new.kind().is_some_and(|kind| kind.runs_pods_or_holds_data() && kind != Kind::Job) {
        return None;
    }
    let (mut value, mut later) = (old.to_value(), new.to_value());
    value["metadata"]["namespace"] = later["metadata"]["namespace"].take();
    let is_comparable = value["spec"] != later["spec"] && !value.to_string().contains("${");
    if is_comparable { Object::from_value(&value).ok() } else { None }
}

/// Without its deployer, the same manifest may be in no namespace.
fn in_default(mut id: ObjectId) -> ObjectId {
    "default".clone_into(&mut id.namespace);
    id
}

fn only_in<'a>(objects: &'a [Object], others: &[Object]) -> impl Iterator<Item = &'a Object> + use<'a> {
    let others: HashSet<_> = others.iter().map(Object::id).collect();
    objects.iter().filter(move |object| !others.contains(&object.id()))
}
