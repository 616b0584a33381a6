//! Says what a migration that stops short leaves in the cluster.

use std::collections::BTreeSet;

use statewarden::{
    Cluster, Kind, Object,
    internals::{Claim, Workload},
};

use super::{
    Halt, Migration, Migrations,
    steps::{MigrationStep, Retain},
    view::{NamespaceView, is_own},
};

impl Migrations {
    /// A sentence on each workload that it has stopped, paused or deleted, and that is not back.
    pub fn outages(&self, cluster: &dyn Cluster) -> Result<Vec<String>, Halt> {
        let outages = self.parts().iter().map(|part| part.outages(part.view(cluster)));
        Ok(outages.collect::<Result<Vec<_>, _>>()?.concat())
    }

    /// A sentence on each thing that the user has to see to, when it asks for the deploy or has ended.
    pub fn loose_ends(&self, cluster: &dyn Cluster) -> Result<Vec<String>, Halt> {
        if self.is_reversal() {
            let missing = self.missing_namespaces().into_iter().map(|namespace| {
                format!(
                    "Namespace {namespace} has no journal. Whatever was done there stays: statewarden scan shows it."
                )
            });
            let copies = self.parts().iter().map(|part| part.spare_volumes(part.view(cluster)));
            let copies = copies.collect::<Result<Vec<_>, _>>()?.concat();
            return Ok(self.outages(cluster)?.into_iter().chain(copies).chain(missing).collect());
        }
        let loose_ends = self.parts().iter().map(|part| part.loose_ends(part.view(cluster)));
        Ok(loose_ends.collect::<Result<Vec<_>, _>>()?.concat())
    }
}

impl Migration {
    fn outages(&self, view: NamespaceView) -> Result<Vec<String>, Halt> {
        let mut sentences = Vec::new();
        for step in &self.steps {
            match step {
                MigrationStep::Scale(scale) if !scale.is_pending => match view.workload(&scale.workload)? {
                    Some(live) if Workload::of(&live).is_some_and(|live| live.replicas() == 0) => {
                        let policy =
                            if scale.changes_policy() { ", with its retention policy set to Retain" } else { "" };
                        sentences.push(format!("{live} is stopped: it is scaled to 0{policy}."));
                    }
                    None if self.is_reversal => sentences.push(format!(
                        "{} no longer exists: deploy the old manifests to bring it back. Its count was {}.",
                        scale.workload,
                        scale.found()
                    )),
                    _ => {}
                },
                MigrationStep::Edit(edit) => {
                    sentences.extend(
                        edit.paused(view)?.map(|live| format!("{live} is paused: its operator leaves it alone.")),
                    );
                }
                MigrationStep::Replace(replace)
                    if view.find(Kind::StatefulSet, replace.name())?.is_none_or(|set| set.is_terminating()) =>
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

    fn loose_ends(&self, view: NamespaceView) -> Result<Vec<String>, Halt> {
        let (has_ended, mut sentences) = (self.phase().is_none(), Vec::new());
        if self.namespaces.is_empty() && !(has_ended && self.deploy().is_some()) {
            sentences.push(
                "An earlier statewarden began this, and did not record whether other namespaces have a part in it. If the \
                 release has PVCs elsewhere, do not deploy: take this back with --abort, and migrate again."
                    .to_owned(),
            );
        }
        for claim in view.list(Kind::Claim)?.iter() {
            let is_old = self.binds().any(|bind| bind.old_name() == claim.name());
            let was_planned = is_old || self.claims.as_ref().is_some_and(|planned| planned.contains_key(claim.name()));
            if !has_ended && is_old && claim.at("status.phase") == "Pending" {
                sentences.push(format!(
                    "A rollback has made {claim} again. If pods write to it, run --resume again before you deploy: that \
                     retains its volume."
                ));
            } else if has_ended && !was_planned && self.moves().any(|bind| bind.is_sibling_of_old(claim)) {
                sentences.push(format!("{claim} has come since the plan was made. Its data stays behind."));
            }
        }
        if !has_ended {
            return Ok(sentences);
        }
        let is_seen_to = |step: &MigrationStep| match step {
            MigrationStep::Reclaim(reclaim) => Some(reclaim.volume.name.clone()),
            MigrationStep::SetAside(set_aside) => Some(set_aside.0.volume.name.clone()),
            MigrationStep::Bind(bind) => bind.gives_away().then(|| bind.volume.name.clone()),
            _ => None,
        };
        let seen_to: BTreeSet<_> = self.steps.iter().filter_map(is_seen_to).collect();
        for step in &self.steps {
            if let MigrationStep::Retain(Retain { volume, claim, .. }) = step
                && !seen_to.contains(&volume.name)
            {
                sentences
                    .push(format!("{volume}, of PVC {claim}, stays retained. Delete it when you need it no more."));
            }
        }
        sentences.extend(self.spare_volumes(view)?);
        Ok(sentences)
    }

    /// A sentence on each workload, volume and claim that nothing will put right once its journal has gone.
    pub fn remains(&self, cluster: &dyn Cluster) -> Result<Vec<String>, Halt> {
        let view = self.view(cluster);
        let mut sentences = self.outages(view)?;
        let volumes: BTreeSet<_> =
            self.steps.iter().filter_map(MigrationStep::volume).map(|volume| &volume.name).collect();
        for name in volumes {
            sentences.push(match view.find(Kind::Volume, name)? {
                Some(volume) => describe(&volume),
                None => format!("Volume {name} does not exist here."),
            });
        }
        for name in self.binds().flat_map(|bind| [bind.old_name(), bind.new_name()]).collect::<BTreeSet<_>>() {
            let claim = view.find(Kind::Claim, name)?;
            if claim.as_ref().and_then(Claim::of).is_some_and(|claim| claim.json().at("status.phase") == "Lost") {
                sentences.push(format!(
                    "PVC {name} is Lost: no pod can start on it. `migrate` or `scan` then says how to mend that."
                ));
            }
        }
        for kind in [Kind::Job, Kind::Claim].into_iter().filter(|_| self.has_jobs()) {
            let own = view.list(kind)?;
            sentences
                .extend(own.iter().filter(|it| is_own(it)).map(|it| format!("{it} was made for a copy, and stays.")));
        }
        let siblings = self.siblings().map(|other| format!("The journal in namespace {other} stays, if there is one."));
        Ok(sentences.into_iter().chain(siblings).collect())
    }
}

fn describe(volume: &Object) -> String {
    let [phase, policy] =
        ["status.phase", "spec.persistentVolumeReclaimPolicy"].map(|path| volume.at(path).text().unwrap_or("unknown"));
    let claim = volume.claim_reference().map(|(namespace, name)| format!(", for PVC {namespace}/{name}"));
    format!("Volume {} is {phase}{}, and has the reclaim policy {policy}.", volume.name(), claim.unwrap_or_default())
}
