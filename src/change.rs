use std::fmt;

use crate::{
    Applier, Deployer, Edit, Field, Kind, KubeVersion, Object, ObjectId,
    deployer::{Deployers, Force, Forced, Hook, Pruning, Put},
    model::{Claim, ClaimSeries, Json, Workload, immutable, ownership},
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
    pub(crate) deployers: Deployers,
    /// The outermost unit whose removal takes this object along.
    pub(crate) goes_with: Option<ObjectId>,
    /// The Kustomization, HelmRelease or Application that applies the manifest.
    pub(crate) unit: Option<Object>,
}

#[derive(Clone, Debug)]
pub(crate) enum States {
    Create(Object),
    Update {
        old: Object,
        new: Object,
    },
    /// A hook's run, or force: the old object is deleted and a new one created, so no field is immutable.
    Replace {
        old: Object,
        new: Object,
        force: Option<Force>,
    },
    Delete(Object),
    /// The deployer leaves the object as it is.
    Skip(Object),
}

#[derive(Clone, Debug)]
pub(crate) enum Origin {
    Request(Requester),
    /// Predicted from a manifest, which is null for a removal.
    Manifest {
        manifest: Json,
        deployed: Option<Object>,
        /// Whether the old state was read from a cluster, and is not just what was last rendered.
        is_live: bool,
        applier: Applier,
        second_render: Option<Object>,
        /// The deployed manifest of an object that the cluster no longer has.
        vanished: Option<Object>,
        /// The fields whose values are unknown. They are taken to stay as they were.
        placeholders: Vec<Field>,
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

impl Origin {
    pub fn removal(deployed: Option<Object>) -> Self {
        Self::Manifest {
            manifest: Json::Null,
            deployed,
            is_live: false,
            applier: Applier::default(),
            second_render: None,
            vanished: None,
            placeholders: Vec::new(),
        }
    }
}

impl Change {
    pub(crate) fn new(states: States, origin: Origin) -> Self {
        let unmarked = Self { states, origin, deployers: Deployers::default(), goes_with: None, unit: None };
        let written = if unmarked.has_manifest() { None } else { unmarked.after() };
        let deployers = Deployers::marking([unmarked.before(), unmarked.deployed(), written].into_iter().flatten());
        Self { deployers, ..unmarked }
    }

    /// An object that is judged as it stands in a cluster.
    pub fn stored(object: Object) -> Self {
        Self::new(States::Create(object), Origin::Stored)
    }

    /// An object that an upgrade no longer renders. [`Deploy`](crate::Deploy) also takes its deployer and live form.
    pub fn dropped(deployed: Object) -> Self {
        Self::new(States::Delete(deployed), Origin::removal(None))
    }

    /// Adds the manifest as a second render of the same input has it, which tells a random value from an edit.
    #[must_use]
    pub fn with_second_render(mut self, manifest: Object) -> Self {
        if let Origin::Manifest { second_render, .. } = &mut self.origin {
            *second_render = Some(manifest);
        }
        self
    }

    /// Adds the deployed manifest of an object that the cluster no longer has, such as a hook that was cleaned up.
    #[must_use]
    pub fn with_vanished(mut self, manifest: Object) -> Self {
        if let Origin::Manifest { vanished, .. } = &mut self.origin {
            *vanished = Some(manifest);
        }
        self
    }

    /// Adds the Kustomization, HelmRelease or Application that applies the manifest, for what it does if that fails.
    #[must_use]
    pub fn with_unit(self, unit: Option<&Object>) -> Self {
        Self { unit: unit.cloned(), ..self }
    }

    /// The tools that may deploy the object.
    pub fn deployers(&self) -> Deployers {
        self.deployers
    }

    /// Names the deployer, unless one has been named already.
    pub fn or_by(self, deployer: Option<Deployer>) -> Self {
        Self { deployers: self.deployers.or_named(deployer), ..self }
    }

    /// An object as it stands, under the same deployer.
    pub(crate) fn standing(&self, object: Object) -> Self {
        Self {
            states: States::Create(object),
            origin: Origin::Stored,
            deployers: self.deployers,
            goes_with: None,
            unit: None,
        }
    }

    /// A request to create an object, by nobody in particular but under the same deployer.
    pub(crate) fn creating(&self, object: Object) -> Self {
        Self { origin: Origin::Request(Requester::default()), ..self.standing(object) }
    }

    /// The same to delete one.
    pub(crate) fn deleting(&self, object: Object) -> Self {
        Self { states: States::Delete(object.clone()), ..self.creating(object) }
    }

    /// Whether the object is sure to go. A deployer keeps some objects that it no longer renders.
    pub fn is_deletion(&self) -> bool {
        self.deleted().is_some()
    }

    /// The object as it will be, unless it is deleted.
    pub fn after(&self) -> Option<&Object> {
        match &self.states {
            States::Create(new) | States::Update { new, .. } | States::Replace { new, .. } => Some(new),
            States::Skip(object) => Some(object),
            States::Delete(_) => None,
        }
    }

    /// The object as it was, unless it is new.
    pub fn before(&self) -> Option<&Object> {
        match &self.states {
            States::Delete(old) | States::Update { old, .. } | States::Replace { old, .. } => Some(old),
            States::Skip(object) => Some(object),
            States::Create(_) => None,
        }
    }

    /// The object as it will be or, if it is deleted, as it was.
    pub fn object(&self) -> &Object {
        match &self.states {
            States::Create(object) | States::Delete(object) | States::Skip(object) => object,
            States::Update { new, .. } | States::Replace { new, .. } => new,
        }
    }

    /// The old object and the new, if it is edited in place.
    pub fn updated(&self) -> Option<(&Object, &Object)> {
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

    /// The object as it will be, if it runs pods.
    pub fn workload(&self) -> Option<Workload<'_>> {
        Workload::of(self.after()?)
    }

    /// The claims and claim templates that there will be.
    pub(crate) fn claims(&self) -> impl Iterator<Item = Claim<'_>> {
        self.after().into_iter().flat_map(Claim::all_in)
    }

    /// The object, if it really goes: a tool keeps some that it no longer renders.
    pub(crate) fn deleted(&self) -> Option<&Object> {
        let States::Delete(old) = &self.states else { return None };
        (self.requester().is_some() || self.pruning() == Pruning::Certain).then_some(old)
    }

    /// What becomes of an object that leaves the release: it is no longer rendered, or is now rendered as a hook.
    pub fn pruning(&self) -> Pruning {
        let leaves = match &self.states {
            States::Delete(_) => true,
            States::Replace { .. } => self.hook().is_some_and(|hook| !hook.runner.tool().saves_from_pruning(&hook)),
            States::Create(_) | States::Update { .. } | States::Skip(_) => false,
        };
        match self.before() {
            Some(live) if leaves && self.has_manifest() => {
                self.deployers.pruning(self.deployed().unwrap_or(live), live)
            }
            _ => Pruning::Kept,
        }
    }

    /// The force that deletes the object in this change. Unless the deployer is known, that may not happen.
    pub(crate) fn force(&self, version: KubeVersion) -> Option<Force> {
        match &self.states {
            States::Replace { force, .. } => force.clone(),
            States::Update { old, new } => {
                let force = self.deployers.force(&self.as_written(), Some(old))?;
                (force.when == Forced::Always || immutable::is_invalid(old, new, version)).then_some(force)
            }
            States::Create(_) | States::Delete(_) | States::Skip(_) => None,
        }
    }

    /// The force that deletes the object if a webhook refuses its update as Invalid.
    pub(crate) fn force_on_refusal(&self) -> Option<Force> {
        let (old, _) = self.updated()?;
        self.deployers.force(&self.as_written(), Some(old)).filter(|force| force.when == Forced::OnRefusal)
    }

    /// What replaces the object with its manifest. Unless that is the change's applier, it may not happen.
    pub(crate) fn put(&self) -> Option<Put> {
        let ((old, _), applier) = (self.updated()?, self.applier()?);
        let asked = self.deployers.put(&self.as_written(), old);
        asked.or_else(|| (applier == Applier::Replace).then(|| Put::by_flag(self.deployers.known())))
    }

    /// How a person has it deployed once the cluster is ready for it, as the end of a clause.
    pub(crate) fn retry(&self) -> &'static str {
        self.deployers.retry(self.before(), self.unit.as_ref())
    }

    /// The object as the manifest has it, where there is one.
    pub fn as_written(&self) -> Object {
        match &self.origin {
            Origin::Manifest { manifest, .. } if !manifest.is_null() => self.object().with_json(manifest.clone()),
            _ => self.object().clone(),
        }
    }

    /// How its manifest is applied, if it has one.
    pub fn applier(&self) -> Option<Applier> {
        match &self.origin {
            Origin::Manifest { applier, .. } => Some(*applier),
            Origin::Request(_) | Origin::Stored => None,
        }
    }

    pub(crate) fn deployed(&self) -> Option<&Object> {
        match &self.origin {
            Origin::Manifest { deployed, .. } => deployed.as_ref(),
            Origin::Request(_) | Origin::Stored => None,
        }
    }

    /// The object that a manifest meets in the cluster, if it is known to be there.
    pub(crate) fn live(&self) -> Option<&Object> {
        if let Origin::Manifest { is_live: true, .. } = self.origin { self.before() } else { None }
    }

    pub(crate) fn second_render(&self) -> Option<&Object> {
        match &self.origin {
            Origin::Manifest { second_render, .. } => second_render.as_ref(),
            Origin::Request(_) | Origin::Stored => None,
        }
    }

    pub(crate) fn vanished(&self) -> Option<&Object> {
        match &self.origin {
            Origin::Manifest { vanished, .. } => vanished.as_ref(),
            Origin::Request(_) | Origin::Stored => None,
        }
    }

    pub(crate) fn placeholders(&self) -> &[Field] {
        match &self.origin {
            Origin::Manifest { placeholders, .. } => placeholders,
            Origin::Request(_) | Origin::Stored => &[],
        }
    }

    /// A tool goes by the manifest, whatever annotations another manager keeps on the live object.
    pub fn hook(&self) -> Option<Hook> {
        self.deployers.hook(&self.as_written())
    }

    /// Whether the deployer leaves the object as it is, whatever the manifest says.
    pub fn is_skipped(&self) -> bool {
        matches!(self.states, States::Skip(_))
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

    /// What tells it from the other changes of its release. An object that is handed over has two.
    pub(crate) fn subject(&self) -> String {
        format!("{} {}", if self.after().is_some() { "write" } else { "remove" }, self.object())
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
        match self.requester() {
            Some(requester) => requester.orphans_dependents,
            None => self.after().is_none() && self.deployers.options.orphans,
        }
    }

    /// Whether these PVCs of the object go with it, if this change deletes it.
    pub(crate) fn takes_along(&self, series: &ClaimSeries) -> bool {
        series.is_lost_with_owner(self.orphans_dependents())
    }

    /// Whether the pods of an existing workload are replaced.
    pub(crate) fn starts_rollout(&self) -> bool {
        self.updated_workload().is_some_and(|(old, new)| new.rolls_from(old))
    }

    /// Whether its manifest leaves the count of replicas to someone else.
    pub fn omits_replicas(&self) -> bool {
        self.authored().at("spec.replicas").is_null()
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
