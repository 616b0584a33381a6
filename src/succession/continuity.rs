//! Whether the new pods will be able to use the data that a migration brings them.

use std::rc::Rc;

use super::{Halt, Need, Succession};
use crate::{
    Change, Finding, Kind, Policy,
    change::States,
    context::Context,
    decision::{self, Evaluation},
    engines,
    model::{Json, Process},
    release::Side,
    rules::CHECKS,
};

const POD: &str = "spec.template.spec";

impl Succession<'_> {
    /// What the rules find in the old workload as it stands.
    pub fn old_findings(&self, evaluation: Evaluation) -> Vec<Finding> {
        let standing = self.departure.standing(self.old.object.clone());
        decision::on_prediction(standing, CHECKS, evaluation.before, evaluation.before)
    }

    /// What the rules on data find once the new pods have the old volumes.
    pub fn data_findings(&self, evaluation: Evaluation) -> Vec<Finding> {
        let mut findings = decision::on_prediction(self.as_if_in_place(), CHECKS, evaluation.before, evaluation.after);
        findings.retain(|finding| finding.rule.policy == Policy::DataContinuity);
        findings
    }

    /// Fails if the pods get other hostnames, and a program in them has written the old ones into its data.
    pub fn ensure_hostnames_may_change(&self, cx: Context) -> Result<(), Halt> {
        let (old, new) = (self.old.object, self.new.object);
        // A Deployment's pods have no lasting names of their own.
        let has_names = old.is(Kind::StatefulSet) || new.is(Kind::StatefulSet);
        let keeps_names = self.is_in_place() && old.at("spec.serviceName").text() == new.at("spec.serviceName").text();
        if keeps_names || !has_names {
            return Ok(());
        }
        let sources = move |kind, name: &str| cx.release().object(kind, old.namespace(), name, Side::Before);
        let processes = Process::all_in(self.old, &(Rc::new(sources) as _));
        let keeper =
            |process: &Process| engines::hostname_keeper(process, cx.settings().engine_in(process.container.image()));
        let Some(program) = processes.iter().find_map(keeper) else { return Ok(()) };
        Err(Halt(format!(
            "The pods of {old} will get other hostnames, and {program} keeps its members' names in its data: it may start \
         empty, or not find its peers. Keep the old names, or follow its own way of renaming a member and pass \
         --allow-new-hostnames."
        )))
    }

    /// The upgrade as it would be had the old pods always had the new names, which the rules on data can judge.
    pub(super) fn as_if_in_place(&self) -> Change {
        let (old, new) = (self.old, self.new);
        let renamed = |mount: &Json| match self.pairs.iter().find(|pair| mount["name"] == pair.from.volume.as_str()) {
            Some(pair) => mount.with("name", pair.to.volume.as_str()),
            None => mount.clone(),
        };
        let containers = |list: &str| -> Json {
            let remounted = |container: &Json| {
                container.with("volumeMounts", container["volumeMounts"].items().iter().map(renamed).collect::<Json>())
            };
            old.pod_spec()[list].items().iter().map(remounted).collect()
        };
        let is_left = |volume: &&Json| self.pairs.iter().any(|pair| volume["name"] == pair.from.volume.as_str());
        let is_taken = |volume: &&Json| self.pairs.iter().any(|pair| volume["name"] == pair.to.volume.as_str());
        let kept = old.pod_spec()["volumes"].items().iter().filter(|volume| !is_left(volume));
        let volumes: Json = kept.chain(new.pod_spec()["volumes"].items().iter().filter(is_taken)).cloned().collect();
        let pod = old
            .pod_spec()
            .with("containers", containers("containers"))
            .with("initContainers", containers("initContainers"));

        let dumps = self.needs.iter().flat_map(|needs| needs.values()).filter_map(Need::dump);
        let annotations =
            dumps.fold(old.object.at("metadata.annotations").clone(), |all, it| all.merged(&it.annotations()));
        let json = (new.object.json().with(POD, pod.with("volumes", volumes)))
            .with("metadata.annotations", annotations)
            .with("spec.replicas", old.replicas())
            .with("status", old.object.at("status").clone());
        Change {
            states: States::Update { old: new.object.with_json(json), new: new.object.clone() },
            ..self.arrival.clone()
        }
    }
}
