//! Gathers the steps for one namespace, and puts them in order.

use std::collections::{BTreeMap, BTreeSet};

use statewarden::{
    Kind, Object, ObjectId,
    internals::{Claim, Growth, Json, helm},
};

use super::{
    Choices, Halt, Migration, Write,
    scalable::Scalable,
    steps::{AwaitGrowth, Bind, Deploy, Grow, MigrationStep, Retain, Scale, Successor, Volume, uid_of},
    view::NamespaceView,
};

/// By namespace.
pub(super) type Drafts<'a> = BTreeMap<&'a str, Draft<'a>>;

pub(super) struct Draft<'a> {
    pub view: NamespaceView<'a>,
    pub choices: &'a Choices,
    steps: Vec<MigrationStep>,
    /// Set once the migration has to wait for the deploy.
    pub successors: Option<Vec<Successor>>,
    pub warnings: Vec<String>,
    /// What the deploy will create during an outage, which had better be admitted.
    pub arrivals: Vec<Write>,
    /// The live objects that it changes.
    pub touched: Vec<Object>,
    /// The claims whose data it hands over, and their successors, which may have the same names.
    pub moved: BTreeMap<String, String>,
    /// Each successor, with the rules that its predecessor broke already.
    pub inherited: BTreeSet<(ObjectId, &'static str)>,
    taken: BTreeSet<String>,
    /// By volume, the bindings that are to stay as they are.
    spares: BTreeMap<String, Bind>,
    /// The uid of each claim with a volume that it has looked at.
    seen: BTreeMap<String, String>,
}

impl<'a> Draft<'a> {
    pub fn new(view: NamespaceView<'a>, choices: &'a Choices) -> Self {
        let (steps, warnings, arrivals, touched, moved, inherited, taken, spares, seen) = Default::default();
        Self {
            view,
            choices,
            steps,
            successors: None,
            warnings,
            arrivals,
            touched,
            moved,
            inherited,
            taken,
            spares,
            seen,
        }
    }

    /// Two workloads that share a claim ask for the same steps on it.
    pub fn add(&mut self, step: impl Into<MigrationStep>) {
        let step = step.into();
        if !self.steps.contains(&step) {
            self.steps.push(step);
        }
    }

    pub fn warn(&mut self, warning: impl Into<String>) {
        let warning = warning.into();
        if !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }

    /// Takes out a workload's stop, as it may have several reasons for one.
    pub fn take_stop(&mut self, workload: &Scalable) -> Option<Scale> {
        let is_it = |step: &mut MigrationStep| matches!(step, MigrationStep::Scale(stop) if stop.workload == *workload);
        self.steps
            .extract_if(.., is_it)
            .find_map(|step| if let MigrationStep::Scale(stop) = step { Some(stop) } else { None })
    }

    pub fn steps(&self) -> impl Iterator<Item = &MigrationStep> {
        self.steps.iter()
    }

    /// Notes down the claims that a set has, so that a step can tell one that has come since.
    pub fn note_claims_of(&mut self, set: &Object) -> Result<Vec<Object>, Halt> {
        let mut claims = self.view.list(Kind::Claim)?.to_vec();
        claims.retain(|claim| claim.is_claim_of(set) && Claim::of(claim).and_then(Claim::volume_name).is_some());
        self.seen.extend(claims.iter().map(|claim| (claim.name().to_owned(), uid_of(claim))));
        Ok(claims)
    }

    /// Whether one claim can take the place of another: none is split in two, and no two are merged.
    pub fn note_move(&mut self, claim: &str, successor: &str) -> bool {
        match self.moved.get(claim) {
            Some(earlier) => earlier == successor,
            None => {
                self.moved.insert(claim.to_owned(), successor.to_owned());
                self.taken.insert(successor.to_owned())
            }
        }
    }

    /// Grows each claim that exists, and waits for that.
    pub fn grow(&mut self, growth: Vec<Growth>) {
        for Growth { state, size, .. } in growth {
            let Some(claim) = state.found() else { continue };
            self.add(Grow::of(&claim, size));
            self.add(AwaitGrowth(Grow::of(&claim, size)));
            self.warn("A PVC that has grown cannot shrink again, not even with --abort.");
        }
    }

    /// The volume of a claim that is sound. None if it has never had one.
    pub fn volume_of(&self, claim: &Object) -> Result<Option<Object>, Halt> {
        let Some(name) = Claim::of(claim).and_then(Claim::volume_name) else { return Ok(None) };
        let is_bound = |volume: &Object| volume.at("spec.claimRef.uid").text() == claim.uid();
        let Some(volume) = self.view.find(Kind::Volume, name)?.filter(is_bound) else {
            return Err(Halt(format!("{claim} is not bound to its volume {name}. Fix that first.")));
        };
        if claim.is_terminating() || volume.is_terminating() {
            return Err(Halt(format!(
                "{claim}, or its volume {name}, is being deleted. Retain the volume, and bind a new PVC to it."
            )));
        }
        Ok(Some(volume))
    }

    /// The same for a claim that has to have one.
    pub fn sound_volume_of(&self, claim: &Object) -> Result<Object, Halt> {
        let volume = if claim.is_stored() { self.volume_of(claim)? } else { None };
        volume.ok_or_else(|| Halt(format!("{claim} could not be read from the cluster, or has no volume.")))
    }

    /// Retains a volume until the end, by when it belongs to the claim `successor`.
    pub fn retain(&mut self, volume: &Object, claim: &Object, successor: &str) -> Volume {
        if successor == claim.name() {
            self.spares.insert(volume.name().to_owned(), Bind::keeping(volume, claim, &Json::Null));
        }
        if let Some(retain) = self.retain_as(&Volume::of(volume), volume, claim) {
            self.add(retain.until(successor));
        }
        Volume::of(volume)
    }

    /// Adds the step that retains a volume, unless it is retained, and leaves the one that ends that to the caller.
    pub fn retain_as(&mut self, known_as: &Volume, volume: &Object, claim: &Object) -> Option<Retain> {
        let retain = Retain { volume: known_as.clone(), ..Retain::of(volume, claim.name())? };
        self.add(retain.clone());
        Some(retain)
    }

    /// What Helm wants on a claim before the release may take it over. `former` is a live object of the old release.
    pub fn release_marks(&self, manifest: &Object, former: &Object) -> Result<Json, Halt> {
        let told = helm::release_after(former, manifest);
        let release = self.choices.release.as_deref().or(told).ok_or_else(|| {
            Halt(format!("Nothing shows which Helm release is to own {manifest}: name it with --release."))
        })?;
        // A release that is kept beside its objects moves with them.
        let former_namespace = helm::namespace_of(former).filter(|namespace| *namespace != former.namespace());
        let namespace = self.choices.release_namespace.as_deref().or(former_namespace);
        Ok(helm::OWNERSHIP.marks(release, namespace.unwrap_or(self.view.namespace)))
    }

    /// It has no steps if there is nothing to do.
    pub fn migration(&self) -> Migration {
        let deploy = self.successors.clone().map(|successors| Deploy { successors, was_asked_for: false }.into());
        let mut steps: Vec<_> = self.steps.iter().cloned().chain(deploy).collect();
        steps.sort_by_key(MigrationStep::phase);
        let (namespace, claims) = (self.view.namespace.to_owned(), Some(self.seen.clone()));
        let mut spares = self.spares.clone();
        for step in &steps {
            if let MigrationStep::Bind(bind) = step {
                spares.remove(&bind.former_volume().name);
            }
        }
        Migration { steps, namespace, claims, spares: spares.into_values().collect(), ..Migration::default() }
    }

    /// Retains a volume for good, as the deploy may delete its claim.
    pub fn retain_for_good(&mut self, volume: &Object, claim: &Object) {
        let retained = self.retain(volume, claim, claim.name());
        self.steps.retain(|step| !matches!(step, MigrationStep::Reclaim(reclaim) if reclaim.volume == retained));
    }
}
