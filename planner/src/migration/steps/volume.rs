//! A volume's reclaim policy.

use std::fmt;

use serde::{Deserialize, Serialize};
use statewarden::{
    Kind, Object,
    internals::{Claim, ClaimSeries, Json, Workload, series},
};

use super::{Action, DONE, Permission, uid_of};
use crate::migration::{
    Halt, Next, Write,
    view::{NamespaceView, PLAN_AGAIN},
};

const POLICY: &str = "spec.persistentVolumeReclaimPolicy";
pub(super) const PERMISSION: Permission = ("get patch", Kind::Volume);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::migration) struct Volume {
    pub name: String,
    /// Empty while it has yet to be made. Until then it goes by the name of the claim that will make it.
    pub uid: String,
    /// The other namespace that it comes from or goes to.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub peer: Option<String>,
}

impl Volume {
    pub fn of(volume: &Object) -> Self {
        Self { name: volume.name().to_owned(), uid: uid_of(volume), peer: None }
    }

    pub fn to_be_made(claim: &str) -> Self {
        Self { name: claim.to_owned(), uid: String::new(), peer: None }
    }

    pub fn is_made(&self) -> bool {
        !self.uid.is_empty()
    }

    pub fn shared_with(&self, namespace: &str) -> Self {
        Self { peer: Some(namespace.to_owned()), ..self.clone() }
    }

    /// Whether a claim in this namespace may have it, by the journal in `own`.
    pub fn may_be_in(&self, namespace: &str, own: &str) -> bool {
        namespace == own || self.peer.as_deref() == Some(namespace)
    }

    pub fn in_words(&self) -> String {
        if self.is_made() { format!("volume {}", self.name) } else { "the new volume".to_owned() }
    }

    pub fn read(&self, view: NamespaceView) -> Result<Object, Halt> {
        let live = view.same(Kind::Volume, &self.name, &self.uid)?;
        let live = live.ok_or_else(|| Halt(format!("{self} no longer exists. {PLAN_AGAIN}")))?;
        match live.at("spec.claimRef.namespace").text().filter(|namespace| !self.may_be_in(namespace, view.namespace)) {
            Some(other) => Err(Halt(format!("{live} now belongs to a PVC in namespace {other}."))),
            None => Ok(live),
        }
    }
}

pub(in crate::migration) fn is_bound_to(volume: &Object, claim: &Object) -> bool {
    Claim::of(claim).is_some_and(Claim::is_bound) && volume.at("spec.claimRef.uid").text() == claim.uid()
}

/// A claim that binds to this volume, and to no other.
pub(in crate::migration) fn naming(claim: &Json, volume: &Object) -> Json {
    let class = volume.at("spec.storageClassName").text().unwrap_or_default();
    claim.with("spec.volumeName", volume.name()).with("spec.storageClassName", class)
}

/// The write that retains a volume, unless it is retained. Nothing is deleted until this has been asked.
pub(super) fn retention(volume: &Object) -> Option<Write> {
    (!volume.is_retained()).then(|| set_policy(volume, "Retain"))
}

fn set_policy(volume: &Object, policy: &str) -> Write {
    Write::patch(volume, &Json::Null.with(POLICY, policy))
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::migration) struct Retain {
    pub volume: Volume,
    pub claim: String,
    /// The policy that it had.
    pub was: String,
}

impl Retain {
    /// None if it is retained already.
    pub fn of(volume: &Object, claim: &str) -> Option<Self> {
        let was = volume.at(POLICY).text().filter(|policy| *policy != "Retain")?.to_owned();
        Some(Self { volume: Volume::of(volume), claim: claim.to_owned(), was })
    }

    /// The step that ends it, once the volume belongs to this claim.
    pub fn until(&self, claim: &str) -> Reclaim {
        Reclaim { volume: self.volume.clone(), claim: claim.to_owned(), policy: self.was.clone() }
    }
}

impl Action for Retain {
    fn next(&mut self, view: NamespaceView) -> Result<Next, Halt> {
        retention(&self.volume.read(view)?).map_or(DONE, |write| Ok(Next::Write(write)))
    }

    fn permissions(&self) -> Vec<Permission> {
        vec![PERMISSION]
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::migration) struct Reclaim {
    pub volume: Volume,
    claim: String,
    policy: String,
}

impl Action for Reclaim {
    fn next(&mut self, view: NamespaceView) -> Result<Next, Halt> {
        if view.find(Kind::Volume, &self.volume.name)?.is_none() {
            return Ok(Next::Done(Some(format!("{} no longer exists.", self.volume))));
        }
        let volume = self.volume.read(view)?;
        if volume.at(POLICY) == self.policy.as_str() {
            return DONE;
        }
        if self.is_held(&volume, view)? {
            return Ok(Next::Write(set_policy(&volume, &self.policy)));
        }
        let Self { volume, claim, policy } = self;
        Ok(Next::Done(Some(format!(
            "{volume} stays retained: PVC {claim} no longer holds it or is going, and {policy} would erase it."
        ))))
    }

    fn permissions(&self) -> Vec<Permission> {
        vec![PERMISSION, ("get", Kind::Claim), ("list", Kind::StatefulSet), ("list", Kind::Pod)]
    }
}

impl Reclaim {
    /// For a volume that has yet to be made, and whose policy is then noted down.
    pub fn of_new(volume: Volume, claim: &str) -> Self {
        Self { volume, claim: claim.to_owned(), policy: String::new() }
    }

    pub fn note(&mut self, volume: &Object) {
        self.policy = volume.at(POLICY).text().unwrap_or("Retain").to_owned();
    }

    /// Whether its claim is bound to it, and will not be collected with a StatefulSet or a pod that goes.
    fn is_held(&self, volume: &Object, view: NamespaceView) -> Result<bool, Halt> {
        let Some(claim) = view.find(Kind::Claim, &self.claim)? else { return Ok(false) };
        for owner in claim.at("metadata.ownerReferences").items() {
            let is_going = match owner["kind"].text() {
                Some("StatefulSet") => {
                    let set = view.find(Kind::StatefulSet, owner["name"].text().unwrap_or_default())?;
                    set.is_none_or(|set| set.uid() != owner["uid"].text() || set.is_terminating())
                }
                // A set gives a claim to its pod only to have both deleted.
                Some("Pod") => true,
                _ => false,
            };
            if is_going {
                return Ok(false);
            }
        }
        Ok(is_bound_to(volume, &claim) && !claim.is_terminating() && !is_scaled_away(&self.claim, view)?)
    }
}

/// Whether a set is about to stop the pod on a claim and delete both, which its controller may not have seen yet.
fn is_scaled_away(claim: &str, view: NamespaceView) -> Result<bool, Halt> {
    if series::split(claim).is_none() {
        return Ok(false);
    }
    let drops = |set: &Object| {
        let in_use = Workload::of(set).map(Workload::ordinals).unwrap_or_default();
        let is_beyond = |own: &ClaimSeries| own.ordinal_of(claim).is_some_and(|ordinal| !in_use.contains(&ordinal));
        set.deletes_claims_when_scaled() && set.series().iter().any(is_beyond)
    };
    Ok(view.list(Kind::StatefulSet)?.iter().any(drops) && !view.pods_on(claim)?.is_empty())
}

impl fmt::Display for Volume {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Volume {}", self.name)
    }
}

impl fmt::Display for Retain {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Retain volume {}, of PVC {}", self.volume.name, self.claim)
    }
}

impl fmt::Display for Reclaim {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if !self.volume.is_made() {
            return write!(f, "Give the new volume of PVC {} the reclaim policy of its class", self.claim);
        }
        write!(f, "Set the reclaim policy of volume {} back to {}", self.volume.name, self.policy)
    }
}
