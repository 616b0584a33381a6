//! The writes of a binding, in their order: retain the volume, reserve it, clear the name, and make the claim.

use statewarden::{
    Kind, Object,
    internals::{Json, Pod, is_merged, prose},
};

use super::{Bind, MODES, abroad};
use crate::migration::{
    Halt, Next, Write,
    steps::{Action, DONE, DeleteClaim, Permission, patching, volume},
    view::{NamespaceView, located},
};

/// The controller finishes a binding that only the volume has at its next resync, or when the claim changes. So the
/// claim is changed, once for each version of the volume.
fn reminder(volume_version: Json) -> Json {
    Json::Null.with("metadata.annotations", Json::map([("statewarden/binding", volume_version)]))
}

impl Action for Bind {
    fn next(&mut self, view: NamespaceView) -> Result<Next, Halt> {
        let volume = self.volume.read(view)?;
        match abroad(&volume, view) {
            Some(_) if self.gives_away() => return DONE,
            Some(other) => {
                return Ok(Next::wait(format!("the journal in namespace {other} to give up volume {}", volume.name())));
            }
            None => {}
        }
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
        if let Some(next) = self.reservation(&volume, live.as_ref(), view)? {
            return Ok(next);
        }

        match &live {
            // A claim that the controller sees before it has seen the reservation waits for its next resync.
            None if volume.at("status.phase") != "Available" => {
                Ok(Next::wait(format!("volume {} to become available", volume.name())))
            }
            None => Ok(Next::Write(Write::create(&self.to.object()))),
            Some(live) if self.is_outdated(live) => {
                DeleteClaim { claim: name.to_owned(), volume: self.former_volume().clone() }.next(view)
            }
            // Only now has it other owners. With none, an apply would take every field to be someone else's.
            Some(live) if volume::is_bound_to(&volume, live) => {
                patching(live, &reminder(Json::Null), &self.to.owners).map_or(DONE, Ok)
            }
            Some(live) => {
                let reminder = reminder(volume.at("metadata.resourceVersion").clone());
                if volume.at("spec.claimRef.uid").text() == live.uid() && !is_merged(&reminder, live.json()) {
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

impl Bind {
    /// The write that takes the volume from whoever has it, unless the new claim or its name has it already.
    fn reservation(&self, volume: &Object, live: Option<&Object>, view: NamespaceView) -> Result<Option<Next>, Halt> {
        let current = live.filter(|live| !self.is_outdated(live));
        let own = current.filter(|live| live.at("spec.volumeName") == volume.name());
        let [holder, uid] = ["name", "uid"].map(|key| volume.at("spec.claimRef")[key].text());
        let is_with_outdated = current.is_none() && uid.is_some() && uid == live.and_then(Object::uid);
        if holder == Some(self.new_name()) && !is_with_outdated {
            // The controller takes a mere reservation for a new claim only.
            let is_stale = match uid {
                Some(_) => current.and_then(Object::uid) != uid,
                None => own.is_some_and(|own| own.at("status.phase") != "Pending"),
            };
            let has_modes = self.to.modes.is_null() || self.to.modes == *volume.at(MODES);
            return Ok((is_stale || !has_modes).then(|| self.pointing(volume, own, view)));
        }
        let holder = holder.unwrap_or(self.old_name());
        if holder != self.old_name() && self.swap.as_ref().is_none_or(|swap| swap.holder != holder) {
            return Err(Halt(format!("{volume} now belongs to PVC {holder}, which is not in the plan.")));
        }
        let pods = view.pods_on(holder)?;
        if pods.is_empty() {
            return Ok(Some(self.pointing(volume, own, view)));
        }
        let names: Vec<_> = pods.iter().map(Object::name).collect();
        Ok(Some(view.awaiting_stop(&pods, format!("{} to let go of PVC {holder}", prose::named("pod", &names)))))
    }

    /// A reference without a uid reserves the volume for whichever claim next has that name.
    fn pointing(&self, volume: &Object, claim: Option<&Object>, view: NamespaceView) -> Next {
        let (namespace, name) = located(self.new_name(), view.namespace);
        let reference = Json::map([
            ("apiVersion", "v1".into()),
            ("kind", Kind::Claim.name().into()),
            ("namespace", namespace.into()),
            ("name", name.into()),
            ("uid", claim.and_then(Object::uid).map_or(Json::Null, Json::from)),
            ("resourceVersion", Json::Null),
        ]);
        let patch = Json::Null.with("spec.claimRef", reference);
        let patch = if self.to.modes.is_null() { patch } else { patch.with(MODES, self.to.modes.clone()) };
        Next::Write(Write::patch(volume, &patch))
    }
}
