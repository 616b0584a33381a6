use std::fmt;

use crate::{
    Applier, Edit, Kind, Object,
    model::{Claim, Json, Workload, ownership},
};

/// What a request does to its object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Operation {
    /// `CREATE`
    Create,
    /// `UPDATE`
    Update,
    /// `DELETE`
    Delete,
}

impl fmt::Display for Operation {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Create => "CREATE",
            Self::Update => "UPDATE",
            Self::Delete => "DELETE",
        })
    }
}

/// What happens to one object: the unit that rules judge.
#[derive(Clone, Debug)]
pub struct Change {
    pub(crate) states: States,
    pub(crate) origin: Origin,
}

#[derive(Clone, Debug)]
pub(crate) enum States {
    Create(Object),
    Update {
        old: Object,
        new: Object,
    },
    /// A hook's run: the old object is deleted and a new one created, so no field is frozen.
    Replace {
        old: Object,
        new: Object,
    },
    Delete(Object),
}

#[derive(Clone, Debug)]
pub(crate) enum Origin {
    Request(Requester),
    /// Predicted from a manifest, which is null for a removal.
    Manifest {
        manifest: Json,
        applier: Applier,
    },
    /// Nothing changes: the object is judged as it stands.
    Stored,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Requester {
    pub user: String,
    pub field_manager: String,
    pub orphans_dependents: bool,
}

impl Change {
    /// An object that is judged as it stands in a cluster.
    pub fn stored(object: Object) -> Self {
        Self { states: States::Create(object), origin: Origin::Stored }
    }

    /// An object that an upgrade no longer renders.
    pub fn dropped(deployed: Object) -> Self {
        Self {
            states: States::Delete(deployed),
            origin: Origin::Manifest { manifest: Json::Null, applier: Applier::default() },
        }
    }

    /// A request, by nobody in particular, to create an object.
    pub(crate) fn requested_creation(object: Object) -> Self {
        Self { states: States::Create(object), origin: Origin::Request(Requester::default()) }
    }

    /// The object as it will be, unless it is deleted.
    pub fn after(&self) -> Option<&Object> {
        match &self.states {
            States::Create(new) | States::Update { new, .. } | States::Replace { new, .. } => Some(new),
            States::Delete(_) => None,
        }
    }

    /// The object as it was, unless it is new.
    pub fn before(&self) -> Option<&Object> {
        match &self.states {
            States::Delete(old) | States::Update { old, .. } | States::Replace { old, .. } => Some(old),
            States::Create(_) => None,
        }
    }

    /// The object as it will be or, if it is deleted, as it was.
    pub(crate) fn object(&self) -> &Object {
        match &self.states {
            States::Create(object) | States::Delete(object) => object,
            States::Update { new, .. } | States::Replace { new, .. } => new,
        }
    }

    pub(crate) fn updated(&self) -> Option<(&Object, &Object)> {
        match &self.states {
            States::Update { old, new } => Some((old, new)),
            _ => None,
        }
    }

    pub(crate) fn updated_claim(&self) -> Option<(Claim<'_>, Claim<'_>)> {
        let (old, new) = self.updated()?;
        Some((Claim::of(old)?, Claim::of(new)?))
    }

    pub(crate) fn updated_workload(&self) -> Option<(Workload<'_>, Workload<'_>)> {
        let (old, new) = self.updated()?;
        Some((Workload::of(old)?, Workload::of(new)?))
    }

    pub(crate) fn workload(&self) -> Option<Workload<'_>> {
        Workload::of(self.after()?)
    }

    /// The claims and claim templates that there will be.
    pub(crate) fn claims(&self) -> impl Iterator<Item = Claim<'_>> {
        self.after().into_iter().flat_map(Claim::all_in)
    }

    /// The object, if it really goes: a tool keeps some that it no longer renders.
    pub(crate) fn deleted(&self) -> Option<&Object> {
        let States::Delete(old) = &self.states else { return None };
        (self.requester().is_some() || old.is_pruned_when_dropped()).then_some(old)
    }

    pub(crate) fn edit(&mut self, edits: &[Edit]) {
        if let States::Create(new) | States::Update { new, .. } | States::Replace { new, .. } = &mut self.states {
            *new = new.edited(edits);
        }
    }

    pub(crate) fn is_of(&self, kind: Kind) -> bool {
        self.object().is(kind)
    }

    pub(crate) fn is_stored(&self) -> bool {
        matches!(self.origin, Origin::Stored)
    }

    pub(crate) fn has_manifest(&self) -> bool {
        matches!(self.origin, Origin::Manifest { .. })
    }

    pub(crate) fn requester(&self) -> Option<&Requester> {
        match &self.origin {
            Origin::Request(requester) => Some(requester),
            _ => None,
        }
    }

    pub(crate) fn orphans_dependents(&self) -> bool {
        self.requester().is_some_and(|requester| requester.orphans_dependents)
    }

    /// Whether the pods of an existing workload are replaced.
    pub(crate) fn starts_rollout(&self) -> bool {
        self.updated_workload().is_some_and(|(old, new)| new.rolls_from(old))
    }

    /// The fields that this change's author wrote, where that is known, as opposed to those left from the live object.
    pub(crate) fn authored(&self) -> Json {
        let recorded = match &self.origin {
            Origin::Manifest { manifest, .. } => Some(manifest.clone()),
            Origin::Request(requester) if requester.field_manager == "kubectl-client-side-apply" => {
                ownership::last_applied(self.object())
            }
            Origin::Request(requester) => ownership::managed_by(self.object(), |entry| {
                ownership::is_server_side_apply(entry) && entry["manager"] == requester.field_manager.as_str()
            }),
            Origin::Stored => None,
        };
        recorded.unwrap_or_default()
    }
}
