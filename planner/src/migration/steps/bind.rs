//! Hands a volume from one claim to another.
//!
//! The volume is reserved for the new name before a claim of that name is made, so nothing else can take it. The old
//! claim is left in place, as Lost: a pod that a rollback starts on it stays Pending, where it would start empty on a
//! claim made anew.

use std::fmt;

use serde::{Deserialize, Serialize};
use statewarden::{
    Kind, Object,
    internals::{Claim, Json, Pod, is_merged, prose, series},
};

use super::{Action, DONE, Permission, Volume, as_manifest, patching, volume};
use crate::migration::{Halt, Next, Write, field_managers::FieldManagers, view::NamespaceView};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::migration) struct Bind {
    pub volume: Volume,
    from: End,
    to: End,
}

/// A claim, as it is to be created if it does not exist.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct End {
    claim: Json,
    owners: FieldManagers,
}

impl End {
    fn of(live: &Object) -> Self {
        // A new claim that says it has been bound would be taken for Lost.
        let annotations =
            live.at("metadata.annotations").entries().filter(|(key, _)| !key.starts_with("pv.kubernetes.io/"));
        let annotations = Json::map(annotations.map(|(key, value)| (key, value.clone())));
        Self { claim: as_manifest(live).with("metadata.annotations", annotations), owners: FieldManagers::of(live) }
    }

    fn object(&self) -> Object {
        Object::of_kind(Kind::Claim, self.claim.clone())
    }

    fn name(&self) -> &str {
        self.claim.at("metadata.name").text().unwrap_or_default()
    }
}

impl Bind {
    pub fn of(volume: &Object, from: &Object, to: &Object) -> Self {
        Self {
            volume: Volume::of(volume),
            from: End::of(from),
            to: End { claim: as_manifest(to), owners: FieldManagers::default() },
        }
    }

    /// For a claim that keeps its name, and is made again if something deletes it. By then a step has given it `marks`.
    pub fn keeping(volume: &Object, claim: &Object, marks: &Json) -> Self {
        let from = End::of(claim);
        Self { volume: Volume::of(volume), to: End { claim: from.claim.patched(marks), ..from.clone() }, from }
    }

    pub fn is_move(&self) -> bool {
        self.old_name() != self.new_name()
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
        Self { volume: self.volume.clone(), from: self.to.clone(), to: self.from.clone() }
    }

    pub fn old_name(&self) -> &str {
        self.from.name()
    }

    pub fn new_name(&self) -> &str {
        self.to.name()
    }

    /// The write that makes the new claim.
    pub fn creation(&self) -> Write {
        Write::create(&self.to.object())
    }

    /// Whether the new claim is bound to the volume, and is not being deleted.
    pub fn holds(&self, view: NamespaceView) -> Result<bool, Halt> {
        let (volume, claim) = (self.volume.read(view)?, view.find(Kind::Claim, self.new_name())?);
        Ok(claim.is_some_and(|claim| volume::is_bound_to(&volume, &claim) && !claim.is_terminating()))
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
        Err(Halt(format!(
            "{claim} is bound to volume {other}, and not to {}, which is retained and holds the data. A deploy may have \
             made that PVC again. If nothing on it matters, delete {first}that PVC. Deploy only when --resume says so.",
            self.volume.name
        )))
    }

    pub fn other_volume_of<'a>(&self, claim: &'a Object) -> Option<&'a str> {
        Claim::of(claim)?.volume_name().filter(|other| *other != self.volume.name)
    }

    /// A reference without a uid reserves the volume for whichever claim next has that name.
    fn pointing(&self, volume: &Object, uid: Option<&str>, view: NamespaceView) -> Next {
        let reference = Json::map([
            ("apiVersion", "v1".into()),
            ("kind", Kind::Claim.name().into()),
            ("namespace", view.namespace.into()),
            ("name", self.new_name().into()),
            ("uid", uid.map_or(Json::Null, Json::from)),
            ("resourceVersion", Json::Null),
        ]);
        Next::Write(Write::patch(volume, &Json::Null.with("spec.claimRef", reference)))
    }
}

/// The controller finishes a binding that only the volume has at its next resync, or when the claim changes. So the
/// claim is changed, once for each version of the volume.
fn reminder(volume_version: Json) -> Json {
    Json::Null.with("metadata.annotations", Json::map([("statewarden/binding", volume_version)]))
}

impl Action for Bind {
    fn next(&mut self, view: NamespaceView) -> Result<Next, Halt> {
        let volume = self.volume.read(view)?;
        if let Some(write) = volume::retention(&volume) {
            return Ok(Next::Write(write));
        }
        let (name, live) = (self.new_name(), view.find(Kind::Claim, self.new_name())?);
        if live.as_ref().is_some_and(Object::is_terminating) {
            // A pod that has run to its end holds a claim too.
            let mut pods = view.list(Kind::Pod)?.to_vec();
            pods.retain(|pod| Pod(pod).claims().any(|claim| claim == name));
            let holders = prose::list(pods.iter().map(Object::name));
            let what = format!("PVC {name} to go, which it does once the pods that mount it are deleted ({holders})");
            return Ok(view.awaiting_stop(&pods, what));
        }
        live.iter().try_for_each(|live| self.ensure_name_is_free(live, view))?;
        let own_uid = live.as_ref().filter(|live| live.at("spec.volumeName") == volume.name()).and_then(Object::uid);

        let reference = volume.at("spec.claimRef");
        match reference["name"].text() {
            Some(holder) if holder == name => {
                let is_stale =
                    reference["uid"].text().is_some_and(|uid| live.as_ref().and_then(Object::uid) != Some(uid));
                if is_stale {
                    return Ok(self.pointing(&volume, own_uid, view));
                }
            }
            Some(holder) if holder != self.old_name() => {
                return Err(Halt(format!("{volume} now belongs to PVC {holder}, which is not in the plan.")));
            }
            _ => {
                let pods = view.pods_on(self.old_name())?;
                if pods.is_empty() {
                    return Ok(self.pointing(&volume, own_uid, view));
                }
                let names: Vec<_> = pods.iter().map(Object::name).collect();
                let what = format!("{} to let go of PVC {}", prose::named("pod", &names), self.old_name());
                return Ok(view.awaiting_stop(&pods, what));
            }
        }

        match &live {
            // A claim that the controller sees before it has seen the reservation waits for its next resync.
            None if volume.at("status.phase") != "Available" => {
                Ok(Next::wait(format!("volume {} to become available", volume.name())))
            }
            None => Ok(Next::Write(self.creation())),
            // Only now has it other owners. With none, an apply would take every field to be someone else's.
            Some(live) if volume::is_bound_to(&volume, live) => {
                patching(live, &reminder(Json::Null), &self.to.owners).map_or(DONE, Ok)
            }
            Some(live) => {
                let reminder = reminder(volume.at("metadata.resourceVersion").clone());
                if reference["uid"].text() == live.uid() && !is_merged(&reminder, live.json()) {
                    return Ok(Next::Write(Write::patch(live, &reminder)));
                }
                Ok(Next::wait(format!("PVC {name} to be bound to volume {}", volume.name())))
            }
        }
    }

    fn permissions(&self) -> Vec<Permission> {
        vec![("get create patch delete", Kind::Claim), volume::PERMISSION, ("list", Kind::Pod)]
    }
}

impl fmt::Display for Bind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if !self.is_move() {
            return write!(f, "See that PVC {} is on volume {}", self.new_name(), self.volume.name);
        }
        write!(f, "Bind volume {} to PVC {}, in place of {}", self.volume.name, self.new_name(), self.old_name())
    }
}
