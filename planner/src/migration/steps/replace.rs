//! Deletes a StatefulSet from under its pods, and creates it again with other immutable fields.

use std::fmt;

use serde::{Deserialize, Serialize};
use statewarden::{
    Kind, KubeVersion, Object,
    internals::{
        Json, Obstacle, Workload, immutable, is_in_partitioned_rollout, normal, ownership, placement, prose, series,
    },
};

use super::{Action, DONE, Permission, Volume, as_manifest, uid_of, undoing, volume::retention};
use crate::migration::{
    Halt, Next, Write,
    field_managers::FieldManagers,
    view::{NamespaceView, replaced, restarted},
};

/// The last version in which every field of a [`SpecChange`] is immutable.
const STRICTEST: KubeVersion = KubeVersion::v1(32, 0);
const POD_LABELS: &str = "spec.template.metadata.labels";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(in crate::migration) struct Replace {
    /// The set that goes, as it was when it was deleted. The new one has its count and its pod template.
    set: Json,
    uid: String,
    owners: FieldManagers,
    /// None leaves the creation to the deploy.
    into: Option<SpecChange>,
    /// Those whose claims the set may take along.
    volumes: Vec<Volume>,
}

/// What differs in the new set.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(in crate::migration) struct SpecChange {
    /// Keys of the spec, each replaced whole. A null removes one.
    pub fields: Json,
    /// What the pods and their template need to match the new selector. A null removes a label.
    pub pod_labels: Json,
    /// Whether the manifest leaves the count to someone else.
    pub omits_replicas: bool,
}

impl Replace {
    pub fn of(live: &Object, into: Option<SpecChange>, volumes: Vec<Volume>) -> Self {
        Self { set: with_owners(live), uid: uid_of(live), owners: FieldManagers::of(live), into, volumes }
    }

    /// None if the old set is there with its pods.
    pub fn reversed(&self, view: NamespaceView) -> Result<Option<Self>, Halt> {
        let fields = |spec_change: &SpecChange| {
            Json::map(spec_change.fields.entries().map(|(key, _)| (key, self.set["spec"][key].clone())))
        };
        let back = SpecChange {
            fields: self.into.as_ref().map(fields).unwrap_or_default(),
            pod_labels: self
                .into
                .as_ref()
                .filter(|spec_change| !spec_change.pod_labels.is_empty())
                .map(|spec_change| undoing(&spec_change.pod_labels, self.set.at(POD_LABELS)))
                .unwrap_or_default(),
            omits_replicas: false,
        };
        let into = Some(back.clone());
        Ok(match view.find(Kind::StatefulSet, self.name())?.filter(|live| !live.is_terminating()) {
            None => Some(Self { into, ..self.clone() }),
            // A deployer that has made it again may have found some of them relabelled.
            Some(live) if has_immutable_fields_of(&live, &self.old()) => {
                self.relabelling(&back, view)?.map(|_| Self { into, ..self.clone() })
            }
            Some(live) if self.into.is_none() => {
                return Err(Halt(format!(
                    "{live} is the new one, so the deploy has happened. To finish, pass --resume. To go back, first delete \
                     it. The volumes that it had before are retained."
                )));
            }
            Some(live) => Some(Self { owners: self.owners.clone(), ..Self::of(&live, into, self.volumes.clone()) }),
        })
    }

    /// For a way back, in whose middle a deploy has made the set anew.
    pub fn retarget(&mut self, view: NamespaceView) -> Result<(), Halt> {
        if let Some((live, spec_change)) = view.find(Kind::StatefulSet, self.name())?.zip(self.into.as_ref())
            && !has_immutable_fields_of(&live, &self.new_set(spec_change))
        {
            self.uid = uid_of(&live);
        }
        Ok(())
    }

    pub fn only_deletes(&self) -> bool {
        self.into.is_none()
    }

    /// Fails if a rollback has brought back the set that it has deleted, which would refuse the deploy.
    pub fn ensure_is_gone(&self, view: NamespaceView) -> Result<(), Halt> {
        match view.find(Kind::StatefulSet, self.name())? {
            Some(live) if self.only_deletes() && has_immutable_fields_of(&live, &self.old()) => Err(replaced(&live)),
            _ => Ok(()),
        }
    }

    /// The set that goes, if it is still there.
    pub fn old_set(&self, view: NamespaceView) -> Result<Option<Object>, Halt> {
        let is_due = |live: &Object| live.uid() == Some(&self.uid) && !live.is_terminating();
        Ok(view.find(Kind::StatefulSet, self.name())?.filter(is_due))
    }

    pub fn restarts_pods(&self) -> bool {
        self.into.as_ref().is_some_and(|spec_change| !spec_change.pod_labels.is_empty())
    }

    pub fn name(&self) -> &str {
        series::name_of(&self.set)
    }

    fn old(&self) -> Object {
        Object::of_kind(Kind::StatefulSet, self.set.clone())
    }

    fn new_set(&self, spec_change: &SpecChange) -> Object {
        let set = self.set.with("spec", overlaid(&self.set["spec"], &spec_change.fields));
        let set = set.with(POD_LABELS, overlaid(set.at(POD_LABELS), &spec_change.pod_labels));
        let set = Object::of_kind(Kind::StatefulSet, set);
        if spec_change.omits_replicas { ownership::forgetting_applied(&set, "spec.replicas") } else { set }
    }

    fn delete(&mut self, live: &Object, view: NamespaceView) -> Result<Next, Halt> {
        if self.into.is_some() && is_in_partitioned_rollout(live) {
            return Err(Halt(format!("{live} cannot be replaced: {}.", Obstacle::PartitionedRollout)));
        }
        if self.into.is_none() && Workload::of(live).is_some_and(|set| set.replicas() > 0) {
            return Err(restarted(live));
        }
        for volume in &self.volumes {
            if let Some(write) = retention(&volume.read(view)?) {
                return Ok(Next::Write(write));
            }
        }
        self.set = with_owners(live);
        // A set of this program's own making may not have been given back yet.
        self.owners = self.owners.unless_superseded_in(live);
        Ok(Next::Write(Write::delete(live)))
    }

    /// A set can neither adopt a pod that its selector misses, nor create its own under that name.
    fn relabelling(&self, spec_change: &SpecChange, view: NamespaceView) -> Result<Option<Write>, Halt> {
        if spec_change.pod_labels.is_empty() {
            return Ok(None);
        }
        let set = self.new_set(spec_change);
        let is_missed = |pod: &&Object| {
            let own_name = pod.label("statefulset.kubernetes.io/pod-name").text().and_then(series::split);
            own_name.is_some_and(|(stem, _)| stem == self.name())
                && !placement::selects(set.at("spec.selector"), pod.at("metadata.labels"))
        };
        let relabel = |pod| Write::patch(pod, &Json::Null.with("metadata.labels", spec_change.pod_labels.clone()));
        Ok(view.list(Kind::Pod)?.iter().find(is_missed).map(relabel))
    }

    fn create(&self, spec_change: &SpecChange, view: NamespaceView) -> Result<Next, Halt> {
        Ok(Next::Write(
            self.relabelling(spec_change, view)?.unwrap_or_else(|| Write::create(&self.new_set(spec_change))),
        ))
    }

    fn hand_back(&self, spec_change: &SpecChange, live: &Object, view: NamespaceView) -> Result<Next, Halt> {
        if !has_immutable_fields_of(live, &self.new_set(spec_change)) {
            return Err(replaced(live));
        }
        let owners = if spec_change.omits_replicas { self.owners.without("replicas") } else { self.owners.clone() };
        match self.relabelling(spec_change, view)?.or_else(|| owners.restoration(live)) {
            Some(write) => Ok(Next::Write(write)),
            None if Workload::of(live).is_some_and(Workload::is_observed) => DONE,
            None => Ok(Next::wait(format!("StatefulSet {} to adopt its pods", self.name()))),
        }
    }
}

/// An operator's set has to go on being its resource's.
fn with_owners(set: &Object) -> Json {
    as_manifest(set).merged(&Json::map([("metadata", normal::only(set.at("metadata"), &["ownerReferences"]))]))
}

fn has_immutable_fields_of(live: &Object, wanted: &Object) -> bool {
    immutable::refused_edits(live, wanted, STRICTEST).is_empty()
}

fn overlaid(map: &Json, entries: &Json) -> Json {
    let kept = map.entries().filter(|(key, _)| entries.get(key).is_none());
    Json::map(
        kept.chain(entries.entries().filter(|(_, value)| !value.is_null())).map(|(key, value)| (key, value.clone())),
    )
}

impl Action for Replace {
    fn next(&mut self, view: NamespaceView) -> Result<Next, Halt> {
        match (view.find(Kind::StatefulSet, self.name())?, &self.into) {
            (Some(live), _) if live.is_terminating() => {
                Ok(Next::wait(format!("StatefulSet {} to let go of its pods and PVCs", self.name())))
            }
            (Some(live), _) if live.uid() == Some(&self.uid) => self.delete(&live, view),
            (Some(live), Some(spec_change)) => self.hand_back(spec_change, &live, view),
            (None, Some(spec_change)) => self.create(spec_change, view),
            (Some(live), None) if has_immutable_fields_of(&live, &self.old()) => Err(replaced(&live)),
            (_, None) => DONE,
        }
    }

    fn permissions(&self) -> Vec<Permission> {
        let on_pods = self.restarts_pods().then_some(("list patch", Kind::Pod));
        [("get create patch delete", Kind::StatefulSet)].into_iter().chain(on_pods).collect()
    }
}

impl fmt::Display for Replace {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let name = self.name();
        let Some(spec_change) = &self.into else { return write!(f, "Delete StatefulSet {name}, and keep its PVCs") };
        let fields: Vec<_> = spec_change.fields.entries().map(|(key, _)| key).collect();
        if fields.is_empty() {
            return write!(f, "Create StatefulSet {name} again");
        }
        let relabel = if self.restarts_pods() { ", and relabel them" } else { "" };
        write!(f, "Replace StatefulSet {name} under its pods to change {}{relabel}", prose::list(fields))
    }
}
