//! The volume controller and a storage driver.

use statewarden::{
    Answer, Cluster, Kind, Object,
    internals::{Claim, Json, normal},
};

use super::Simulation;
use crate::migration::steps::is_bound_to;

impl Simulation<'_> {
    pub(super) fn sync_volume(&mut self, volume: &Object) {
        let uid = volume.at("spec.claimRef.uid").text();
        let claim = volume.claim_reference().and_then(|(namespace, name)| self.find(Kind::Claim, namespace, name));
        let phase = match uid {
            None => "Available",
            Some(_) if claim.is_some_and(|claim| claim.uid() == uid) => "Bound",
            Some(_) if volume.is_retained() => "Released",
            Some(_) => return self.remove(volume),
        };
        self.set_phase(volume, phase);
    }

    pub(super) fn sync_claim(&mut self, claim: &Object) {
        let volume = match claim.at("spec.volumeName").text() {
            Some(name) => self.get(Kind::Volume, "", name),
            None => self.volume_for(claim).map_or(Answer::Absent, Answer::Found),
        };
        let is_new = claim.at("status.phase") == "Pending";
        let is_for_it = |volume: &Object| match volume.at("spec.claimRef.uid").text() {
            Some(uid) => claim.uid() == Some(uid),
            None => is_new && volume.claim_reference().is_none_or(|name| name == (claim.namespace(), claim.name())),
        };
        match volume {
            Answer::Found(volume) if is_for_it(&volume) && is_new => self.bind(claim, &volume),
            Answer::Found(volume) if is_for_it(&volume) => self.set_phase(claim, "Bound"),
            Answer::Found(_) | Answer::Absent if !is_new => self.set_phase(claim, "Lost"),
            _ => {}
        }
    }

    pub(super) fn provision(&mut self, claim: &Object) {
        if !claim.at("spec.volumeName").is_empty() || claim.is_terminating() || self.volume_for(claim).is_some() {
            return;
        }
        let spec = normal::only(claim.at("spec"), &["accessModes", "storageClassName"])
            .with("capacity", claim.at("spec.resources.requests").clone())
            .with("csi.driver", "simulated")
            .with("claimRef", reference_to(claim))
            .with("persistentVolumeReclaimPolicy", "Delete");
        let name = format!("pvc-{}", claim.uid().unwrap_or_default());
        self.create(&Object::of_kind(Kind::Volume, Json::map([("spec", spec)]).with("metadata.name", name.as_str())));
    }

    /// The kubelet checks that the volume is still the claim's.
    pub(super) fn can_mount(&self, namespace: &str, claim: &str) -> bool {
        let Some(claim) = self.find(Kind::Claim, namespace, claim).filter(|claim| !claim.is_terminating()) else {
            return false;
        };
        let volume = claim.at("spec.volumeName").text().and_then(|name| self.find(Kind::Volume, "", name));
        volume.is_some_and(|volume| is_bound_to(&volume, &claim))
    }

    pub(super) fn resize(&mut self, claim: &Object) {
        if !Claim::of(claim).is_some_and(|claim| claim.is_bound() && claim.size() > claim.capacity()) {
            return;
        }
        let capacity = claim.at("spec.resources.requests");
        self.update(claim, claim.json().with("status.capacity", capacity.clone()));
        if let Some(volume) = claim.at("spec.volumeName").text().and_then(|name| self.find(Kind::Volume, "", name)) {
            self.update(&volume, volume.json().with("spec.capacity", capacity.clone()));
        }
    }

    /// One that is reserved for the claim's name, or was made for it.
    fn volume_for(&self, claim: &Object) -> Option<Object> {
        let is_for_it = |volume: &&Object| {
            volume.claim_reference() == Some((claim.namespace(), claim.name()))
                && volume.at("spec.claimRef.uid").text().is_none_or(|uid| claim.uid() == Some(uid))
        };
        self.own_in(Kind::Volume, "").find(is_for_it).cloned()
    }

    fn bind(&mut self, claim: &Object, volume: &Object) {
        let status = Json::map([("phase", "Bound".into()), ("capacity", volume.at("spec.capacity").clone())]);
        self.update(volume, volume.json().with("spec.claimRef", reference_to(claim)).with("status.phase", "Bound"));
        self.update(claim, claim.json().with("spec.volumeName", volume.name()).with("status", status));
    }

    fn set_phase(&mut self, object: &Object, phase: &str) {
        if object.at("status.phase") != phase {
            self.update(object, object.json().with("status.phase", phase));
        }
    }
}

fn reference_to(claim: &Object) -> Json {
    normal::only(claim.at("metadata"), &["namespace", "name", "uid"])
}
