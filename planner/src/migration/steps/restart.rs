//! Gives the pods of a StatefulSet the claims of its new templates, which takes a new pod for each.

use std::fmt;

use serde::{Deserialize, Serialize};
use statewarden::{
    Kind, Object,
    internals::{Pod, Workload},
};

use super::{Action, DONE, Permission};
use crate::migration::{Halt, Next, Write, view::NamespaceView};

/// The controller stops at the first pod that lacks a claim, as it cannot add a volume to it. So they go from the first.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::migration) struct Restart {
    pub set: String,
    /// Those that are added or, on the way back, taken away again.
    pub templates: Vec<String>,
}

impl Restart {
    /// Whether any pod has a claim of these templates.
    pub fn has_begun(&self, view: NamespaceView) -> Result<bool, Halt> {
        let pods = view.find(Kind::StatefulSet, &self.set)?.map(|set| view.pods_of(&set)).transpose()?;
        Ok(pods.iter().flatten().any(|pod| self.templates.iter().any(|template| has_claim_of(pod, template))))
    }

    fn is_outdated(&self, pod: &Object, set: &Object) -> bool {
        let is_wanted =
            |name: &str| set.at("spec.volumeClaimTemplates").items().iter().any(|it| it.at("metadata.name") == name);
        self.templates.iter().any(|template| has_claim_of(pod, template) != is_wanted(template))
    }
}

fn has_claim_of(pod: &Object, template: &str) -> bool {
    Pod(pod).claims().any(|claim| claim == format!("{template}-{}", pod.name()))
}

impl Action for Restart {
    fn next(&mut self, view: NamespaceView) -> Result<Next, Halt> {
        let Some(set) = view.find(Kind::StatefulSet, &self.set)? else { return DONE };
        let pods = view.pods_of(&set)?;
        for ordinal in Workload::of(&set).map(Workload::ordinals).unwrap_or_default() {
            let name = format!("{}-{ordinal}", self.set);
            match pods.iter().find(|pod| pod.name() == name) {
                Some(pod) if pod.is_terminating() => {
                    return Ok(view.awaiting_stop(std::slice::from_ref(pod), format!("pod {name} to stop")));
                }
                Some(pod) if self.is_outdated(pod, &set) => return Ok(Next::Write(Write::delete(pod))),
                Some(pod) if !Pod(pod).is_unready() => {}
                _ => return Ok(Next::wait(format!("pod {name} to be ready"))),
            }
        }
        DONE
    }

    fn permissions(&self) -> Vec<Permission> {
        vec![("get", Kind::StatefulSet), ("list delete", Kind::Pod)]
    }
}

impl fmt::Display for Restart {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(
            f,
            "Restart the pods of StatefulSet {} one at a time, so that each has the PVCs of its templates",
            self.set
        )
    }
}
