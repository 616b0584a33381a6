//! Says what a migration that stops short leaves in the cluster.

use std::collections::BTreeSet;

use super::{Halt, Migration, Migrations, scene::Scene, steps::Step};
use crate::{
    Cluster, Kind, Object,
    model::{Claim, Workload},
};

impl Migrations {
    /// A sentence on each workload that it has stopped or deleted, and that is not back.
    pub fn outages(&self, cluster: &dyn Cluster) -> Result<Vec<String>, Halt> {
        let outages = self.parts().iter().map(|part| part.outages(part.scene(cluster)));
        Ok(outages.collect::<Result<Vec<_>, _>>()?.concat())
    }
}

impl Migration {
    fn outages(&self, scene: Scene) -> Result<Vec<String>, Halt> {
        let mut sentences = Vec::new();
        for step in &self.steps {
            match step {
                Step::Scale(scale) if !scale.is_pending => {
                    let live = scale.workload.find(scene)?;
                    let stopped = live.filter(|live| Workload::of(live).is_some_and(|live| live.replicas() == 0));
                    sentences.extend(stopped.map(|live| format!("{live} is stopped: it is scaled to 0.")));
                }
                Step::Replace(replace)
                    if scene.find(Kind::StatefulSet, replace.name())?.is_none_or(|set| set.is_terminating()) =>
                {
                    let pods = if replace.only_deletes() { "its pods are stopped" } else { "any pods run without it" };
                    sentences.push(format!(
                        "StatefulSet {}/{} is deleted, and {pods}.",
                        self.namespace,
                        replace.name()
                    ));
                }
                _ => {}
            }
        }
        sentences.sort();
        sentences.dedup();
        Ok(sentences)
    }

    /// A sentence on each workload, volume and claim that nothing will put right once its journal has gone.
    pub fn remains(&self, cluster: &dyn Cluster) -> Result<Vec<String>, Halt> {
        let scene = self.scene(cluster);
        let mut sentences = self.outages(scene)?;
        let volumes: BTreeSet<_> = self.steps.iter().filter_map(Step::volume).map(|volume| &volume.name).collect();
        for name in volumes {
            sentences.push(match scene.find(Kind::Volume, name)? {
                Some(volume) => describe(&volume),
                None => format!("Volume {name} does not exist here."),
            });
        }
        for name in self.binds().flat_map(|bind| [bind.old_name(), bind.new_name()]) {
            let claim = scene.find(Kind::Claim, name)?;
            if claim.as_ref().and_then(Claim::of).is_some_and(|claim| claim.json().at("status.phase") == "Lost") {
                sentences.push(format!("Claim {name} is Lost: no pod can start on it."));
            }
        }
        let siblings = self.siblings().map(|other| format!("The journal in namespace {other} stays, if there is one."));
        Ok(sentences.into_iter().chain(siblings).collect())
    }
}

fn describe(volume: &Object) -> String {
    let [phase, policy] =
        ["status.phase", "spec.persistentVolumeReclaimPolicy"].map(|path| volume.at(path).text().unwrap_or("unknown"));
    let claim = volume.claim_reference().map(|(namespace, name)| format!(", for claim {namespace}/{name}"));
    format!("Volume {} is {phase}{}, and has the reclaim policy {policy}.", volume.name(), claim.unwrap_or_default())
}
