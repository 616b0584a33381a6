//! The steps that fill a new volume. Until it has been verified, each volume is under a claim that no workload mounts.

use std::fmt;

use serde::{Deserialize, Serialize};
use statewarden::{
    Kind, Object,
    internals::{Claim, Json, Pod, prose},
};

use super::{
    Action, Bind, DONE, Permission, Volume,
    job::{self, Job},
    volume::{self, is_bound_to, retention},
};
use crate::migration::{
    Halt, Next, Write,
    view::{NamespaceView, PLAN_AGAIN},
};

/// Takes the old volume from its claim, so that no pod can start on it and write what the copy would miss.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::migration) struct SetAside(pub Bind);

impl Action for SetAside {
    fn next(&mut self, view: NamespaceView) -> Result<Next, Halt> {
        self.0.next(view)
    }

    fn permissions(&self) -> Vec<Permission> {
        self.0.permissions()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(in crate::migration) struct Fill {
    pub claim: String,
    pub staging: String,
    /// The new one.
    pub volume: Volume,
    pub job: Job,
    /// PostgreSQL's old and new version, if it is dumped and restored.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub versions: Option<[String; 2]>,
}

impl Fill {
    /// The volume that has been made for it.
    pub fn target(&self, view: NamespaceView) -> Result<Object, Halt> {
        let claim = view.find(Kind::Claim, &self.staging)?;
        let name = claim.as_ref().and_then(Claim::of).and_then(Claim::volume_name);
        let volume = name.map(|name| view.find(Kind::Volume, name)).transpose()?.flatten();
        let is_it = |volume: &Object| {
            claim.as_ref().is_some_and(|claim| is_bound_to(volume, claim))
                && (!self.volume.is_made() || self.volume == Volume::of(volume))
        };
        volume
            .filter(is_it)
            .ok_or_else(|| Halt(format!("PVC {} no longer has the new volume. {PLAN_AGAIN}", self.staging)))
    }
}

impl Action for Fill {
    fn next(&mut self, view: NamespaceView) -> Result<Next, Halt> {
        if !self.job.has_succeeded {
            if let Some(write) = retention(&self.target(view)?) {
                return Ok(Next::Write(write));
            }
            // One that started just as its volume was set aside.
            let mut writers = view.pods_on(&self.claim)?;
            writers.retain(|pod| Pod(pod).node().is_some());
            if !writers.is_empty() {
                let names = prose::list(writers.iter().map(Object::name));
                return Ok(view.awaiting_stop(&writers, format!("the pods on PVC {} to stop ({names})", self.claim)));
            }
        }
        let task = format!("the {} of PVC {}", if self.versions.is_some() { "upgrade" } else { "copy" }, self.claim);
        self.job.next(&task, &self.job.pod.clone(), view)
    }

    fn permissions(&self) -> Vec<Permission> {
        [&job::PERMISSIONS[..], &[("get", Kind::Claim), volume::PERMISSION]].concat()
    }
}

/// On the way back, lets the new volume go. It is deleted only if it was made for this, and no copy has begun.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::migration) struct Discard {
    pub staging: String,
    pub volume: Volume,
}

impl Action for Discard {
    fn next(&mut self, view: NamespaceView) -> Result<Next, Halt> {
        let claim = view.find(Kind::Claim, &self.staging)?.filter(|claim| !claim.is_terminating());
        if let Some(claim) = &claim
            && let Some(name) = Claim::of(claim).and_then(Claim::volume_name).filter(|_| !self.volume.is_made())
            && let Some(volume) = view.find(Kind::Volume, name)?
            && (volume.is_retained() || !claim.uid().is_some_and(|uid| name.ends_with(uid)))
        {
            self.volume = Volume::of(&volume);
        }
        if self.volume.is_made()
            && let Some(volume) = view.same(Kind::Volume, &self.volume.name, &self.volume.uid)?
        {
            if let Some(write) = retention(&volume) {
                return Ok(Next::Write(write));
            }
            // While it is reserved, a later claim of that name would get this outdated copy. No claim has this uid.
            if volume.claim_reference().is_some_and(|(own, _)| own == view.namespace)
                && volume.at("spec.claimRef.uid").is_null()
            {
                let released =
                    Json::map([("name", self.staging.as_str().into()), ("uid", self.volume.uid.as_str().into())]);
                return Ok(Next::Write(Write::patch(&volume, &Json::Null.with("spec.claimRef", released))));
            }
        }
        claim.map_or(DONE, |claim| Ok(Next::Write(Write::delete(&claim))))
    }

    fn permissions(&self) -> Vec<Permission> {
        vec![("get delete", Kind::Claim), volume::PERMISSION]
    }
}

impl fmt::Display for SetAside {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Set volume {} aside under PVC {}, where no pod writes to it", self.0.volume.name, self.0.new_name())
    }
}

impl fmt::Display for Fill {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let claim = &self.claim;
        match &self.versions {
            Some([old, new]) => write!(
                f,
                "Dump PVC {claim} from PostgreSQL {old}, restore it into {new} on the new volume, and compare"
            ),
            None => write!(f, "Copy the files of PVC {claim} to the new volume, and verify them"),
        }
    }
}

impl fmt::Display for Discard {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Delete PVC {}, and keep its volume if a copy has begun", self.staging)
    }
}
