//! Gathers the steps for one namespace, and puts them in order.

use std::collections::BTreeSet;

use super::{
    Consent, Halt, Migration, Write,
    scene::Scene,
    steps::{Deploy, Heir, Retain, Step, Volume},
    succession::Slot,
};
use crate::{
    Kind, Object, ObjectId,
    deployer::{Reconciler, helm},
    model::{Claim, Json, series},
};

/// What can fail comes before the outage, and nothing is deleted until the deploy has gone well.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Phase {
    Grow,
    AwaitGrowth,
    Retain,
    InPlace,
    Stop,
    Remove,
    Bind,
    Deploy,
    Start,
    AwaitReady,
    CleanUp,
    Reclaim,
}

pub(super) struct Draft<'a> {
    pub scene: Scene<'a>,
    pub consent: &'a Consent,
    steps: Vec<(Phase, Step)>,
    /// Set once the migration has to wait for the deploy.
    pub heirs: Option<Vec<Heir>>,
    pub warnings: Vec<String>,
    /// What the deploy will create during an outage, which had better be admitted.
    pub arrivals: Vec<Write>,
    /// The live objects that it changes.
    pub touched: Vec<Object>,
    /// The objects whose findings it mends.
    pub mended: BTreeSet<ObjectId>,
}

impl<'a> Draft<'a> {
    pub fn new(scene: Scene<'a>, consent: &'a Consent) -> Self {
        let (steps, warnings, arrivals, touched, mended) = Default::default();
        Self { scene, consent, steps, heirs: None, warnings, arrivals, touched, mended }
    }

    /// Two workloads that share a claim ask for the same steps on it.
    pub fn add(&mut self, phase: Phase, step: impl Into<Step>) {
        let entry = (phase, step.into());
        if !self.steps.contains(&entry) {
            self.steps.push(entry);
        }
    }

    pub fn warn(&mut self, warning: impl Into<String>) {
        let warning = warning.into();
        if !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }

    pub fn steps(&self) -> impl Iterator<Item = &Step> {
        self.steps.iter().map(|(_, step)| step)
    }

    /// The claims that exist for a slot, those of scaled-down replicas too, each with its ordinal.
    pub fn claims(&self, slot: &Slot) -> Result<Vec<(Option<i64>, Object)>, Halt> {
        let Some(own) = &slot.series else {
            return Ok(self.scene.find(Kind::Claim, &slot.claim)?.map(|claim| (None, claim)).into_iter().collect());
        };
        let member = |claim: &Object| {
            let (_, ordinal) = series::split(claim.name()).filter(|(stem, _)| *stem == own.stem)?;
            Some((Some(ordinal), claim.clone()))
        };
        let mut members: Vec<_> = self.scene.list(Kind::Claim)?.iter().filter_map(member).collect();
        members.sort_by_key(|(ordinal, _)| *ordinal);
        Ok(members)
    }

    /// The volume of a claim that is sound. None if it has never had one.
    pub fn volume_of(&self, claim: &Object) -> Result<Option<Object>, Halt> {
        let Some(name) = Claim::of(claim).and_then(Claim::volume_name) else { return Ok(None) };
        let is_bound = |volume: &Object| volume.at("spec.claimRef.uid").text() == claim.uid();
        let Some(volume) = self.scene.find(Kind::Volume, name)?.filter(is_bound) else {
            return Err(Halt(format!("{claim} is not bound to its volume {name}. Mend that first.")));
        };
        if claim.is_terminating() || volume.is_terminating() {
            return Err(Halt(format!(
                "{claim}, or its volume {name}, is being deleted. Retain the volume, and bind a new claim to it."
            )));
        }
        Ok(Some(volume))
    }

    /// Retains a volume until the end, by when it belongs to the claim `heir`.
    pub fn retain(&mut self, volume: &Object, claim: &str, heir: &str) -> Volume {
        if let Some(retain) = Retain::of(volume, claim) {
            self.add(Phase::Reclaim, retain.until(heir));
            self.add(Phase::Retain, retain);
        }
        Volume::of(volume)
    }

    /// What Helm wants on a claim before the release may take it over. `former` is a live object of the old release.
    pub fn release_marks(&self, manifest: &Object, former: &Object) -> Result<Json, Halt> {
        let told = helm::release_after(former, manifest);
        let release = self.consent.release.as_deref().or(told).ok_or_else(|| {
            Halt(format!("Nothing shows which Helm release is to own {manifest}: name it with --release."))
        })?;
        let namespace = self.consent.release_namespace.as_deref().or(helm::namespace_of(former));
        Ok(helm::OWNERSHIP.marks(release, namespace.unwrap_or(self.scene.namespace)))
    }

    /// None if there is nothing to do.
    pub fn finish(mut self, reconcilers: Vec<Reconciler>) -> Option<Migration> {
        if let Some(heirs) = self.heirs.take() {
            self.add(Phase::Deploy, Deploy { heirs, was_asked_for: false });
        }
        self.steps.sort_by_key(|(phase, _)| *phase);
        let steps: Vec<_> = self.steps.into_iter().map(|(_, step)| step).collect();
        let namespace = self.scene.namespace.to_owned();
        (!steps.is_empty()).then_some(Migration {
            steps,
            reconcilers,
            is_reversal: false,
            has_reached_deploy: false,
            namespace,
            done: 0,
        })
    }
}
