//! Hands a volume from one claim to another.
//!
//! The volume is reserved for the new name before a claim of that name is made, so nothing else can take it. The old
//! claim is left in place, as Lost: a pod that a rollback starts on it stays Pending, where it would start empty on a
//! claim made anew. Only a claim whose name is needed goes at once.

mod action;
mod end;

use std::fmt;

use serde::{Deserialize, Serialize};
use statewarden::{
    Kind, Object,
    internals::{Claim, Json, is_merged, prose, series},
};

use self::end::End;
use super::{DeleteClaim, Volume, volume};
use crate::migration::{Halt, Write, view::NamespaceView};

const MODES: &str = "spec.accessModes";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::migration) struct Bind {
    pub volume: Volume,
    from: End,
    to: End,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub swap: Option<Swap>,
}

/// For a volume that takes the place of another: a copy or, on the way back, its original.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(in crate::migration) struct Swap {
    /// The claim that holds the volume during the copy.
    pub holder: String,
    pub other: Volume,
    pub other_holder: String,
}

impl Bind {
    pub fn of(volume: &Object, from: &Object, to: &Object) -> Self {
        Self { volume: Volume::of(volume), from: End::of(from), to: End::new(to), swap: None }
    }

    /// For a claim that keeps its name, and is made again if something deletes it. By then a step has given it `marks`.
    pub fn keeping(volume: &Object, claim: &Object, marks: &Json) -> Self {
        let from = End::of(claim);
        Self {
            volume: Volume::of(volume),
            to: End { claim: from.claim.patched(marks), ..from.clone() },
            from,
            swap: None,
        }
    }

    /// A claim that is made again has its old field managers, but not for what only its binding sets.
    pub fn keeping_owners(mut self) -> Self {
        if self.remakes_claim() {
            self.to.owners = self.from.owners.without("volumeName").without("storageClassName");
        }
        self
    }

    /// The volume gets the access modes of its new claim.
    pub fn with_modes(mut self, volume: &Object) -> Self {
        (self.from.modes, self.to.modes) = (volume.at(MODES).clone(), self.to.claim.at(MODES).clone());
        self
    }

    /// The new claim gets the copy that is made under the claim `staging`, while `source` holds this volume.
    pub fn with_copy(self, source: &str, staging: &str) -> Self {
        let swap = Swap { holder: staging.to_owned(), other: self.volume.clone(), other_holder: source.to_owned() };
        Self { volume: Volume::to_be_made(staging), swap: Some(swap), ..self }
    }

    /// The half that gives the volume up in namespace `from`, and the one that takes it in `to`.
    pub fn between(self, from: &str, to: &str) -> [Self; 2] {
        let giving =
            Self { volume: self.volume.shared_with(to), to: End::foreign(to, self.new_name()), ..self.clone() };
        [giving, Self { volume: self.volume.shared_with(from), from: End::foreign(from, self.old_name()), ..self }]
    }

    /// Writes a volume into the new claim, now that it has been made.
    pub fn note(&mut self, volume: &Object) {
        self.to.claim = volume::naming(&self.to.claim, volume);
    }

    pub fn is_move(&self) -> bool {
        self.old_name() != self.new_name()
    }

    /// Whether the volume leaves the namespace.
    pub fn gives_away(&self) -> bool {
        self.to.is_foreign()
    }

    /// Whether the claim keeps its name, and has to be made again.
    pub fn remakes_claim(&self) -> bool {
        !self.is_move() && (self.swap.is_some() || !self.to.modes.is_null())
    }

    /// Whether a claim has the labels of the old one and, up to its ordinal, the name that is given up.
    pub fn is_sibling_of_old(&self, claim: &Object) -> bool {
        let stem = |name| series::split(name).map(|(stem, _)| stem);
        let (labels, own) = (claim.at("metadata.labels"), self.from.claim.at("metadata.labels"));
        stem(claim.name()).is_some_and(|other| stem(self.old_name()) == Some(other))
            && stem(self.new_name()) != stem(self.old_name())
            && !labels.is_empty()
            && is_merged(labels, own)
    }

    pub fn reversed(&self) -> Self {
        let back =
            Self { volume: self.former_volume().clone(), from: self.to.clone(), to: self.from.clone(), swap: None };
        let swap = |swap: &Swap| Swap {
            holder: swap.other_holder.clone(),
            other: self.volume.clone(),
            other_holder: swap.holder.clone(),
        };
        Self { swap: self.swap.as_ref().map(swap), ..back }
    }

    pub fn old_name(&self) -> &str {
        self.from.name()
    }

    pub fn new_name(&self) -> &str {
        self.to.name()
    }

    /// The one that the old claim names.
    pub fn former_volume(&self) -> &Volume {
        self.swap.as_ref().map_or(&self.volume, |swap| &swap.other)
    }

    /// The steps that delete the claims which it leaves without a volume.
    pub fn leftovers(&self) -> Vec<DeleteClaim> {
        let old = (self.is_move() && !self.from.is_foreign()).then(|| (self.old_name(), self.former_volume()));
        let holder = self.swap.as_ref().map(|swap| (swap.holder.as_str(), &self.volume));
        let deletion =
            |(claim, volume): (&str, &Volume)| DeleteClaim { claim: claim.to_owned(), volume: volume.clone() };
        old.into_iter().chain(holder).map(deletion).collect()
    }

    /// The write that makes the new claim, unless that is another journal's.
    pub fn creation(&self) -> Option<Write> {
        (!self.gives_away()).then(|| Write::create(&self.to.object()))
    }

    /// Whether the new claim is bound to the volume, and is not being deleted.
    pub fn holds(&self, view: NamespaceView) -> Result<bool, Halt> {
        let (volume, claim) = (self.volume.read(view)?, view.find(Kind::Claim, self.new_name())?);
        let is_sound = |claim: Object| {
            volume::is_bound_to(&volume, &claim) && !claim.is_terminating() && !self.is_outdated(&claim)
        };
        Ok(if self.gives_away() { abroad(&volume, view).is_some() } else { claim.is_some_and(is_sound) })
    }

    /// Whether a claim is the old one, under the name that the new one needs.
    pub fn is_outdated(&self, claim: &Object) -> bool {
        self.remakes_claim()
            && claim.at("spec.volumeName") == self.former_volume().name.as_str()
            && (self.swap.is_some() || claim.at(MODES) != self.to.claim.at(MODES))
    }

    /// Fails if a claim under the new name has another volume.
    pub fn ensure_name_is_free(&self, claim: &Object, view: NamespaceView) -> Result<(), Halt> {
        let Some(other) = self.other_volume_of(claim) else { return Ok(()) };
        if claim.is_terminating() {
            return Ok(());
        }
        // A set would make the claim again at once.
        let users = view.users_of(claim.name(), &[])?;
        let first = if users.is_empty() { String::new() } else { format!("{} and then ", prose::list(users)) };
        let retained = if self.volume.is_made() { &self.volume } else { self.former_volume() };
        Err(Halt(format!(
            "{claim} is bound to volume {other}, and not to {}, which is retained and holds the data. A deploy may have \
             made that PVC again. If nothing on it matters, delete {first}that PVC. Deploy only when --resume says so.",
            retained.name
        )))
    }

    /// A claim's volume, if the plan does not know it.
    pub fn other_volume_of<'a>(&self, claim: &'a Object) -> Option<&'a str> {
        Claim::of(claim)?
            .volume_name()
            .filter(|other| *other != self.volume.name && *other != self.former_volume().name)
    }
}

/// The other namespace that has a volume.
fn abroad<'a>(volume: &'a Object, view: NamespaceView) -> Option<&'a str> {
    volume.claim_reference().map(|(namespace, _)| namespace).filter(|namespace| *namespace != view.namespace)
}

impl fmt::Display for Bind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (volume, name) = (self.volume.in_words(), self.new_name());
        if self.is_move() {
            write!(f, "Bind {volume} to PVC {name}, in place of {}", self.old_name())?;
        } else if self.remakes_claim() {
            write!(f, "Make PVC {name} again, on {volume}")?;
        } else {
            write!(f, "See that PVC {name} is on {volume}")?;
        }
        self.to.modes.items().iter().filter_map(Json::text).try_for_each(|mode| write!(f, ", as {mode}"))
    }
}
