//! Makes the new volume and tries the copy out, while the workload still runs.

use std::fmt;

use serde::{Deserialize, Serialize};
use statewarden::{
    Kind, Object,
    internals::{Claim, ClassName, Json, Pod, prose},
};

use super::{
    Action, Permission,
    job::{self, Job},
    volume,
};
use crate::migration::{
    Halt, Next, Write,
    job::{pinned, without_source},
    view::{NamespaceView, is_own},
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(in crate::migration) struct Provision {
    pub claim: String,
    /// The claim of the new volume, as it is to be created.
    pub staging: Json,
    pub trial: Job,
    /// Whether the trial may run on the node of the workload's pod.
    pub may_share_node: bool,
    /// Whether only some nodes can reach the old volume, so that the new one has to be made near it.
    pub has_topology: bool,
}

impl Provision {
    pub fn staging(&self) -> Object {
        Object::of_kind(Kind::Claim, self.staging.clone())
    }

    /// It reads the old volume if it can, which beside a pod on ReadWriteOnce takes that pod's node.
    fn pod(&self, node: Option<&str>, view: NamespaceView) -> Result<Json, Halt> {
        let (pod, source) = (&self.trial.pod, view.find(Kind::Claim, &self.claim)?);
        let source = source.filter(|source| Claim::of(source).is_some_and(Claim::is_bound) && !source.is_terminating());
        let has =
            |mode: &str| source.iter().flat_map(|source| source.at("spec.accessModes").items()).any(|own| own == mode);
        Ok(match node {
            _ if source.is_none() => without_source(pod),
            None => pod.clone(),
            Some(_) if has("ReadWriteMany") => pod.clone(),
            Some(_) if !self.may_share_node => without_source(pod),
            Some(node) if has("ReadWriteOncePod") => pinned(&without_source(pod), node),
            Some(node) => pinned(pod, node),
        })
    }
}

impl Action for Provision {
    fn next(&mut self, view: NamespaceView) -> Result<Next, Halt> {
        let (staging, users) = (self.staging(), view.pods_on(&self.claim)?);
        let node = users.iter().filter(|pod| !is_own(pod)).find_map(|pod| Pod(pod).node());
        match view.find(Kind::Claim, staging.name())? {
            Some(live) if live.is_terminating() => Ok(Next::wait(format!("PVC {} to go", live.name()))),
            Some(_) => self.trial.next(&format!("the trial for PVC {}", self.claim), &self.pod(node, view)?, view),
            None => {
                // A class that binds at once would pick any zone.
                let near = node.filter(|_| self.has_topology && self.may_share_node);
                let near = Json::map(near.map(|node| ("volume.kubernetes.io/selected-node", node.into())));
                let annotations = staging.at("metadata.annotations").merged(&near);
                Ok(Next::Write(Write::create(
                    &staging.with_json(self.staging.with("metadata.annotations", annotations)),
                )))
            }
        }
    }

    fn permissions(&self) -> Vec<Permission> {
        [&job::PERMISSIONS[..], &[("get create delete", Kind::Claim), ("create", Kind::Pod), volume::PERMISSION]]
            .concat()
    }
}

impl fmt::Display for Provision {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let staging = self.staging();
        let (size, modes) = (staging.at("spec.resources.requests.storage"), staging.at("spec.accessModes").items());
        let class = match Claim::of(&staging).map(Claim::class_name) {
            Some(ClassName::Named(name)) => format!("class {name}"),
            Some(ClassName::Default) => "the default class".to_owned(),
            _ => "no class".to_owned(),
        };
        let (size, modes) = (size.scalar().unwrap_or_default(), prose::list(modes.iter().filter_map(Json::text)));
        write!(f, "Make a new volume for PVC {} ({size}, {modes}, {class}), and try it out in a Job", self.claim)
    }
}
